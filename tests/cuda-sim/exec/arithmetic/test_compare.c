// Comparison and selection against the host's comparisons.
#include "cuda-sim/exec/arithmetic/exact_float.h"
#include "support/unit.h"

#include <math.h>

// A long double holds every 64-bit integer.
static long double number(const Lane *lane, uint64_t bits, PtxType type) {
    Layout layout = layout_of(type);
    if (!layout.exponent_bits) return value_of(bits, type);
    return flush_if(says(lane, "ftz"), decode(bits, layout), layout);
}

static bool compare(const Lane *lane, PtxType type, unsigned at) {
    long double a = number(lane, lane->sources[0] >> at, type),
                b = number(lane, lane->sources[1] >> at, type);
    const struct {
        const char *name;
        bool holds;
    } comparisons[] = {
        {"eq", a == b},
        {"ne", a < b || a > b},
        {"lt", a < b},
        {"le", a <= b},
        {"gt", a > b},
        {"ge", a >= b},
        {"lo", a < b},
        {"ls", a <= b},
        {"hi", a > b},
        {"hs", a >= b},
        {"neu", a != b},
        {"equ", !(a < b || a > b)},
        {"ltu", !(a >= b)},
        {"leu", !(a > b)},
        {"gtu", !(a <= b)},
        {"geu", !(a < b)},
        {"num", !isunordered(a, b)},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(comparisons); i++)
        if (says(lane, comparisons[i].name)) return comparisons[i].holds;
    return isunordered(a, b);
}

static bool combined(const Lane *lane, bool test) {
    bool c = lane->sources[2];
    return says(lane, "and")   ? test && c
           : says(lane, "or")  ? test || c
           : says(lane, "xor") ? test != c
                               : test;
}

static bool is_pair(PtxType type) {
    return type == TYPE_f16x2 || type == TYPE_bf16x2;
}

static uint64_t setp(const Lane *lane) {
    if (is_pair(lane->type)) return combined(lane, compare(lane, lane->type, 16 * lane->result));
    return combined(lane, compare(lane, lane->type, 0) != lane->result);
}

static uint64_t set(const Lane *lane) {
    Layout layout = layout_of(lane->type);
    uint64_t truth = layout.exponent_bits ? encode(1, layout) : UINT32_MAX;
    uint64_t low = combined(lane, compare(lane, lane->source_type, 0)) ? truth : 0;
    if (!is_pair(lane->source_type)) return low;
    return (combined(lane, compare(lane, lane->source_type, 16)) ? truth << 16 : 0) | (uint16_t)low;
}

static uint64_t testp(const Lane *lane) {
    double a = decode(lane->sources[0], layout_of(lane->type));
    bool subnormal = a != 0 && fabs(a) < least_normal(layout_of(lane->type));
    if (says(lane, "finite")) return isfinite(a) != 0;
    if (says(lane, "infinite")) return isinf(a) != 0;
    if (says(lane, "normal")) return isfinite(a) && !subnormal;
    if (says(lane, "subnormal")) return subnormal;
    return (isnan(a) != 0) == says(lane, "notanumber");
}

static uint64_t reference(const Lane *lane) {
    if (says(lane, "setp")) return setp(lane);
    if (says(lane, "set")) return set(lane);
    if (says(lane, "testp")) return testp(lane);
    bool first = says(lane, "selp") ? lane->sources[2]
                                    : number(lane, lane->sources[2], lane->source_type) >= 0;
    return lane->sources[first ? 0 : 1];
}

TEST(every_comparison_and_selection) {
    check_family(compare_opcodes, reference, 3);
}

TEST(rare_operands_of_the_vector_handlers_and_of_testp) {
    static const char *const spellings[] = {
        "setp.le.s16",      "setp.lt.u16",         "setp.le.s64",  "setp.gt.u64",
        "setp.eq.ftz.f32",  "setp.ne.f32",         "setp.geu.f64", "slct.ftz.b32.f32",
        "testp.normal.f32", "testp.subnormal.f64",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++)
        check_spelling(spellings[i], reference, 100);
}
