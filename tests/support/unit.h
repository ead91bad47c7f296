// CUnit without the ceremony: a test file holds TEST(name) { ... } blocks and nothing else.
#pragma once

#include <CUnit/CUnit.h>
#include <stdbool.h>
#include <stdint.h>

void unit_register(const char *name, void (*test)(void));

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        unit_register(#name, name);                                                                \
    }                                                                                              \
    static void name(void)

// Each records one CUnit assertion, and prints the values when it fails.
#define CHECK(condition) unit_check(condition, #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(actual, expected)                                                              \
    unit_check_equal((uint64_t)(actual), (uint64_t)(expected), #actual, __FILE__, __LINE__)
#define CHECK_BETWEEN(actual, low, high)                                                           \
    unit_check_between((double)(actual), (double)(low), (double)(high), #actual, __FILE__, __LINE__)
#define CHECK_STRING(actual, expected) unit_check_text(actual, expected, true, __FILE__, __LINE__)
#define CHECK_CONTAINS(text, part) unit_check_text(text, part, false, __FILE__, __LINE__)

// Ends the test when the condition is false.
#define REQUIRE(condition) ((condition) ? (void)0 : unit_stop(#condition, __FILE__, __LINE__))

void unit_check(bool holds, const char *what, const char *file, unsigned line);
void unit_check_equal(uint64_t actual, uint64_t expected, const char *what, const char *file,
                      unsigned line);
void unit_check_between(double actual, double low, double high, const char *what, const char *file,
                        unsigned line);
void unit_check_text(const char *text, const char *expected, bool whole, const char *file,
                     unsigned line);
_Noreturn void unit_stop(const char *what, const char *file, unsigned line);

// A path in a folder that is removed when the tests end. The second also writes the file.
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *contents);
