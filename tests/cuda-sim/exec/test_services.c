#include "cuda-sim/modes.h"

#include <stdio.h>

#define DECLARATIONS                                                                               \
    ".extern .func (.param .b32 used) vprintf(.param .b64 format, .param .b64 arguments);\n"       \
    ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d,"       \
    " .param .b64 e);\n"

// The format is at the start of `in`, and its arguments follow at byte 512.
static const char prints[] =
    DECLARATIONS KERNEL("add.u64 %d0, %in, 512; call (%r0), vprintf, (%in, %d0);");

#define ARGUMENTS_AT 512

// Gives the status, and leaves what the kernel printed in `printed`.
static Status launch(Bench *bench, uint32_t blocks, uint32_t threads, char printed[static 512]) {
    FILE *usual = stdout;
    printed[0] = '\0';
    stdout = fmemopen(printed, 512, "w");
    Status status = bench_try(bench, blocks, threads);
    fclose(stdout);
    stdout = usual;
    return status;
}

static void place(Bench *bench, size_t offset, const void *bytes, size_t count) {
    memcpy((char *)bench->in + offset, bytes, count);
}

static void check_prints(const char *format, const void *arguments, size_t bytes,
                         const char *expected, int used) {
    FOR_EACH_MODE (bench, prints) {
        char printed[512];
        place(bench, 0, format, strlen(format) + 1);
        place(bench, ARGUMENTS_AT, arguments, bytes);
        CHECK_EQUAL(launch(bench, 1, 1, printed), STATUS_OK);
        CHECK_STRING(printed, expected);
        CHECK_EQUAL(bench->out[0], used);
    }
}

TEST(each_argument_lies_at_its_own_alignment) {
    struct {
        int32_t small;
        int64_t big;
        uint32_t bits;
        double real;
        int32_t letter, narrow;
        uint64_t size;
    } values = {-7, -(INT64_C(1) << 40), 255, 2.5, 'w', 0x12345, UINT64_MAX};
    check_prints("%d %lld %#x %.2f %c %hx %zu\n", &values, sizeof values,
                 "-7 -1099511627776 0xff 2.50 w 2345 18446744073709551615\n", 7);
}

TEST(flags_widths_and_precisions_are_the_hosts) {
    struct {
        int32_t a, b, width, c, precision;
        double real;
    } values = {42, 42, -4, 1, 1, 1234.5678};
    check_prints("[%+05d|%-4d|%*d|%10.*e]", &values, sizeof values, "[+0042|42  |1   |   1.2e+03]",
                 6);
}

TEST(what_is_not_a_conversion_is_printed_as_it_stands) {
    check_prints("100%% %n %y %", "", 1, "100% %n %y %", 0);
}

TEST(only_32_arguments_are_used) {
    char format[33 * 2 + 1] = "", expected[32 + 3] = "";
    for (size_t i = 0; i < 33; i++)
        memcpy(format + i * 2, "%d", sizeof "%d");
    snprintf(expected, sizeof expected, "%032d%%d", 0);
    check_prints(format, (int32_t[33]){0}, 33 * 4, expected, 32);
}

TEST(a_string_is_read_no_further_than_its_precision) {
    FOR_EACH_MODE (bench, prints) {
        char printed[512];
        uint64_t end = (uintptr_t)(bench->in + BUFFER_WORDS), pointers[] = {end - 3, 0, end - 3};
        place(bench, BUFFER_WORDS * 4 - 3, "abc", 3);
        place(bench, ARGUMENTS_AT, pointers, sizeof pointers);
        place(bench, 0, "%.3s %s|%s", sizeof "%.3s %s|%s");
        CHECK_EQUAL(launch(bench, 1, 1, printed), STATUS_ILLEGAL_ADDRESS);
        CHECK_STRING(printed, "abc (null)|");
        CHECK_CONTAINS(bench->error.message, "(vprintf)\n  by thread (0,0,0)");
        CHECK_CONTAINS(bench->error.message, "just past the end of the nearest allocation");
    }
}

TEST(each_thread_prints_its_own_local_arguments_and_sees_what_it_has_just_stored) {
    FOR_EACH_MODE (
        bench, DECLARATIONS KERNEL(
                   ".local .b32 values[1]; st.local.u32 [values], %t; cvta.local.u64 %d0, values;"
                   "st.global.u32 [%in], 0x206425;" // "%d "
                   "setp.ne.u32 %p0, %t, 1; @%p0 call (%r0), vprintf, (%in, %d0);")) {
        char printed[512];
        CHECK_EQUAL(launch(bench, 2, 4, printed), STATUS_OK);
        CHECK_STRING(printed, "0 2 3 0 2 3 ");
    }
}

TEST(a_failed_assertion_names_its_place_and_its_thread) {
    FOR_EACH_MODE (bench, DECLARATIONS KERNEL(
                              "add.u64 %d0, %in, 6; add.u64 %d1, %in, 11; setp.ge.u32 %p0, %t, 37;"
                              "@%p0 call __assertfail, (%in, %d0, 12, %d1, 1);")) {
        place(bench, 0, "i < n\0a.cu\0void k()", sizeof "i < n\0a.cu\0void k()");
        CHECK_EQUAL(bench_try(bench, 1, 37), STATUS_OK);
        CHECK_EQUAL(bench_try(bench, 1, 64), STATUS_ASSERTION);
        CHECK_CONTAINS(bench->error.message, "a.cu:12: void k(): Assertion `i < n` failed");
        CHECK_CONTAINS(bench->error.message, "by thread (37,0,0)");
    }
}

TEST(a_service_that_is_declared_wrongly_is_refused) {
    CHECK_FAILURE(".extern .func vprintf(.param .b32 format);\n" KERNEL("call vprintf, (%r1);"), 1,
                  STATUS_FAILED, "'vprintf' is not called as the system defines it");
}
