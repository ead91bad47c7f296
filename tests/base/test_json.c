#include "base/json.h"
#include "support/unit.h"

#include <string.h>
#include <unistd.h>

static Error error;

static cJSON *parse(const char *text) {
    return json_parse(text, strlen(text), "f", 1, &error);
}

static const char *refusal(const char *text) {
    cJSON *root = parse(text);
    bool accepted = root;
    cJSON_Delete(root);
    return accepted ? "accepted" : error.message;
}

static bool whole(const char *text, uint64_t *result) {
    cJSON *value = parse(text);
    REQUIRE(value);
    bool valid = json_get_whole(value, "n", 0, UINT64_MAX, result, &error);
    cJSON_Delete(value);
    return valid;
}

TEST(a_file_saved_on_windows_is_read) {
    cJSON *root =
        json_read_file(scratch_file("é f.json", "\xef\xbb\xbf{\r\n\"a\": 1\r\n}\r\n"), &error);
    CHECK_EQUAL(cJSON_GetNumberValue(json_member(root, "a")), 1);
    CHECK(!json_member(root, "A"));
    cJSON_Delete(root);
}

TEST(errors_give_line_and_column) {
    CHECK_STRING(refusal("{\n \"é\": tru\n}"), "f:2:7: invalid JSON at 'tru'");
    CHECK_STRING(refusal("{\"a\": 1\n \"b\": 2}"), "f:2:2: invalid JSON at '\"b\": 2}'");
    CHECK_STRING(refusal("{\"a\": 4O}"), "f:1:8: invalid JSON at 'O}'");
    CHECK_STRING(refusal("{a: 1}"), "f:1:2: invalid JSON at 'a: 1}'");
    CHECK_STRING(refusal("{\"a\": 1,\n}"), "f:2:1: JSON allows no comma before '}'");
    CHECK_STRING(refusal("[1,]"), "f:1:4: JSON allows no comma before ']'");
    CHECK_STRING(refusal("{\n  // why\n}"), "f:2:3: JSON allows no comments");
    CHECK_STRING(refusal("{\"a\": [1"), "f:1:9: the JSON ends too soon");
    CHECK_STRING(refusal("{"), "f:1:2: the JSON ends too soon");
    CHECK_STRING(refusal(""), "f:1:1: there is no JSON here");
    CHECK_STRING(refusal("{}\n x"), "f:2:2: there is more text after the end of the JSON");
}

TEST(a_key_may_appear_once_in_each_object) {
    CHECK_STRING(refusal("{\"a\": {\"a\": 1}, \"b\": {\"a\": \"a\"}}"), "accepted");
    CHECK_STRING(refusal("[-1e5, \"\\\"2\", {\"a\": 1,\n \"\\u0061\": 2}]"),
                 "f:2:2: the key 'a' appears twice in one object");
}

TEST(what_cjson_would_misread_is_refused) {
    CHECK_CONTAINS(refusal("{\"count\\u0000er\": 1}"), "f:1:8: a string cannot hold");
    CHECK_STRING(refusal("\"\\\\u0000\""), "accepted");
    CHECK_CONTAINS(refusal("\"caf\xe9\""), "f:1:5: this is not UTF-8");
    CHECK_CONTAINS(refusal("[010]"), "f:1:2: JSON allows no leading zero");
    CHECK_CONTAINS(refusal("1."), "bare point");
    CHECK_STRING(refusal("[0, -0.5, 10, 1E+2]"), "accepted");
    CHECK(!json_parse("\xff\xfe{\0}\0", 6, "f", 1, &error));
    CHECK_CONTAINS(error.message, "not UTF-8");
}

TEST(size_and_depth_have_limits) {
    char deep[5000] = "";
    memset(deep, '[', sizeof deep - 1);
    CHECK_CONTAINS(refusal(deep), "may nest at most");
    const char *path = scratch_file("huge.json", "{}");
    REQUIRE(truncate(path, JSON_MOST_BYTES + 1) == 0);
    CHECK(!json_read_file(path, &error));
    CHECK_CONTAINS(error.message, "at most 64 MiB");
}

TEST(whole_numbers_are_exact_over_64_bits) {
    uint64_t value = 0;
    CHECK(whole("9007199254740993", &value) && value == (UINT64_C(1) << 53) + 1);
    CHECK(whole("18446744073709551615", &value) && value == UINT64_MAX);
    CHECK(whole("4e3", &value) && value == 4000);
    CHECK(!whole("18446744073709551616", &value));
    CHECK_CONTAINS(error.message, "not 18446744073709551616");
    CHECK(!whole("-1", &value) && !whole("1.5", &value) && !whole("1e999", &value));
    CHECK(!whole("\"1\"", &value));
}

TEST(accessors_name_what_is_wrong) {
    cJSON *root = parse("{\"gird\": 7}");
    CHECK(json_expect_object(root, "a launch", (const char *[]){"gird", NULL}, &error));
    CHECK(!json_expect_object(root, "a launch", (const char *[]){"block", "grid", NULL}, &error));
    CHECK_STRING(error.message, "unknown key 'gird' in a launch; did you mean 'grid'?");
    CHECK(!json_expect_object(root, "a launch", (const char *[]){"x", "y", NULL}, &error));
    CHECK_CONTAINS(error.message, "; the keys are x, y");
    uint64_t number;
    CHECK(json_get_whole(root->child, "n", 7, 7, &number, &error));
    CHECK(!json_get_whole(root->child, "n", 1, 6, &number, &error));
    CHECK_STRING(error.message, "n must be a whole number from 1 to 6, not 7");
    CHECK(!json_expect_array(json_member(root, "buffers"), "buffers", &error));
    CHECK_STRING(error.message, "buffers is missing; it must be an array");
    cJSON_Delete(root);
}
