#include "base/bits.h"
#include "runtime/run_options.h"
#include "support/unit.h"

#include <stdlib.h>

TEST(a_filter_is_a_name_and_a_range) {
    static const struct {
        const char *text;
        LaunchFilter expected;
    } cases[] = {
        {"scale", {"scale", 1, UINT64_MAX}},
        {"scale:3", {"scale", 3, 3}},
        {"scale:3-12", {"scale", 3, 12}},
        {"*:3-", {"*", 3, UINT64_MAX}},
        {"outer::scale", {"outer::scale", 1, UINT64_MAX}},
        {"outer::scale:2", {"outer::scale", 2, 2}},
        {"pass[[:digit:]]", {"pass[[:digit:]]", 1, UINT64_MAX}},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        LaunchFilter filter;
        Error error;
        REQUIRE(launch_filter_parse(&filter, cases[i].text, &error));
        CHECK_STRING(filter.name, cases[i].expected.name);
        CHECK_EQUAL(filter.first, cases[i].expected.first);
        CHECK_EQUAL(filter.last, cases[i].expected.last);
        free((void *)filter.name);
    }
}

TEST(a_bad_filter_is_quoted_in_its_refusal) {
    static const char *const cases[] = {
        "",     ":1",    "k:",    "k:0",     "k:3-2",
        "k:-2", "k:two", "k:1-x", "k:1-2-3", "k:99999999999999999999"};
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        LaunchFilter filter;
        Error error;
        REQUIRE(!launch_filter_parse(&filter, cases[i], &error));
        CHECK_CONTAINS(error.message, cases[i]);
    }
}

static bool matches(const char *pattern, const char *name) {
    return launch_filter_matches(&(LaunchFilter){.name = pattern}, name, "_Z7mangledv");
}

TEST(a_pattern_matches_any_spelling_of_the_name) {
    const char *name = "void outer::inner::scale<other::Pair<int>, 4>(int*, void (*)(int))";
    CHECK(matches(name, name));
    CHECK(matches("_Z7mangledv", name));
    CHECK(matches("scale", name));
    CHECK(matches("sc?l*", name));
    CHECK(matches("inner::scale", name));
    CHECK(matches("outer::inner::scale", name));
    CHECK(matches("scale<other::Pair<int>, 4>", name));
    CHECK(matches("outer::inner::scale<*, 4>", name));
    CHECK(matches("hidden", "(anonymous namespace)::hidden(float)"));
    CHECK(matches("rows(int (*) [4])", "rows(int (*) [4])"));
    CHECK(matches("plain", "plain"));
}

TEST(a_pattern_matches_no_other_part_of_the_name) {
    const char *name = "void outer::scale<other::Pair>(int*)";
    static const char *const patterns[] = {"scal", "cale", "outer", "void", "Pair*", "scale<int>"};
    for (size_t i = 0; i < ARRAY_LENGTH(patterns); i++)
        CHECK(!matches(patterns[i], name));
}

TEST(a_limit_is_a_unit_and_an_exact_count) {
    static const struct {
        const char *text;
        StopUnit unit;
        uint64_t count;
    } cases[] = {
        {"launches=3", STOP_LAUNCHES, 3},
        {"cycles=1e6", STOP_CYCLES, 1000000},
        {"cycles=2.5E+9", STOP_CYCLES, 2500000000},
        {"instructions=18446744073709551615", STOP_INSTRUCTIONS, UINT64_MAX},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        RunOptions options = {0};
        Error error;
        REQUIRE(run_options_parse_stop(&options, cases[i].text, &error));
        CHECK_EQUAL(options.stop_unit, cases[i].unit);
        CHECK_EQUAL(options.stop_after, cases[i].count);
    }
}

TEST(a_bad_limit_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"100", "launches=N, cycles=N or instructions=N"},
        {"launches", "launches=N"},
        {"lanches=2", "did you mean 'launches'"},
        {"launches=0", "whole number"},
        {"launches=-1", "whole number"},
        {"launches=1.5", "whole number"},
        {"launches=1e30", "whole number"},
        {"launches=4O", "whole number"},
        {"cycles=10", "--functional"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        RunOptions options = {.functional = true};
        Error error;
        REQUIRE(!run_options_parse_stop(&options, cases[i][0], &error));
        CHECK_CONTAINS(error.message, cases[i][1]);
    }
}
