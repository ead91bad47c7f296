// Generators and the bounds of element types.
#include "runtime/workload/data.h"
#include "support/unit.h"

#include <string.h>

// The first outputs of SplitMix64 from the seed 0.
static const uint64_t splitmix[] = {0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f};

// Makes three elements from `first` on. Gives false if the source is refused.
static bool produce(const char *type, const char *source, uint64_t first, void *to) {
    Error error;
    WorkloadReader reader = {.path = "w.json", .error = &error};
    cJSON *json = json_parse(source, strlen(source), reader.path, 1, &error);
    REQUIRE(json);
    Data data;
    bool made =
        data_read(&reader, (Field){json, "b"}, element_type_named(type), first + 3, &data) &&
        data_produce(&data, first, 3, to, &error);
    cJSON_Delete(json);
    arena_free(&reader.arena);
    return made;
}

TEST(random_elements_follow_the_documented_formulas) {
    uint64_t wide[3];
    int8_t dice[3];
    double reals[3];
    float singles[3];
    REQUIRE(produce("u64", "{\"random\": {\"seed\": 0}}", 0, wide));
    REQUIRE(produce("s8", "{\"random\": {\"seed\": 0, \"min\": -8, \"max\": 7}}", 0, dice));
    REQUIRE(produce("f64", "{\"random\": {\"seed\": 0, \"min\": -1}}", 0, reals));
    REQUIRE(produce("f32", "{\"random\": {\"seed\": 0}}", 0, singles));
    for (int i = 0; i < 3; i++) {
        double fraction = (double)(splitmix[i] >> 11) * 0x1p-53;
        CHECK_EQUAL(wide[i], splitmix[i]);
        CHECK(dice[i] == (int)(splitmix[i] >> 60) - 8);
        CHECK(reals[i] == 2 * fraction - 1);
        CHECK(singles[i] == (float)fraction);
    }
}

TEST(a_random_sequence_can_start_anywhere) {
    uint64_t wide[3];
    REQUIRE(produce("u64", "{\"random\": {\"seed\": 0}}", 2, wide));
    CHECK_EQUAL(wide[0], splitmix[2]);
    // The seed is the generator's state, and this is that state after one step.
    REQUIRE(produce("u64", "{\"random\": {\"seed\": 11400714819323198485}}", 0, wide));
    CHECK_EQUAL(wide[0], splitmix[1]);
}

TEST(linear_sequences_are_exact_and_may_fall_or_repeat) {
    uint64_t wide[3];
    REQUIRE(
        produce("u64", "{\"linear\": {\"start\": 18446744073709551615, \"step\": -1}}", 5, wide));
    CHECK_EQUAL(wide[2], UINT64_MAX - 7);
    float singles[3];
    REQUIRE(
        produce("f32", "{\"linear\": {\"start\": 1, \"step\": 0.5, \"period\": 4}}", 2, singles));
    CHECK(singles[0] == 2 && singles[1] == 2.5 && singles[2] == 1);
    CHECK(!produce("u64", "{\"linear\": {\"start\": 1, \"step\": -1}}", 0, wide));
    CHECK(!produce("f32", "{\"linear\": {\"step\": 3e38}}", 0, singles));
}

TEST(each_type_takes_its_bounds_and_nothing_beyond) {
    static const char *const cases[][3] = {
        {"u8", "255", "256"},
        {"u16", "0", "-1"},
        {"u32", "4294967295", "4294967296"},
        {"u64", "18446744073709551615", "18446744073709551616"},
        {"u64", "9007199254740993", "9007199254740993.5"},
        {"s8", "-128", "-129"},
        {"s16", "32767", "32768"},
        {"s32", "-2147483648", "0.5"},
        {"s64", "-9223372036854775808", "-9223372036854775809"},
        {"s64", "9223372036854775807", "9223372036854775808"},
        {"f32", "3.40282347e+38", "3.5e38"},
        {"f64", "1.7976931348623157e+308", "1e309"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        const ElementType *type = element_type_named(cases[i][0]);
        char *inside = xasprintf("{\"constant\": %s}", cases[i][1]);
        char *outside = xasprintf("{\"constant\": %s}", cases[i][2]);
        uint64_t stored[3] = {0};
        CHECK(produce(type->name, inside, 0, stored));
        CHECK_STRING(element_text(type, element_load(type, stored)).text, cases[i][1]);
        CHECK(!produce(type->name, outside, 0, stored));
        free(inside);
        free(outside);
    }
}
