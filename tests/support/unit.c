#include "support/unit.h"

#include "base/vector.h"

#include <CUnit/Basic.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct Test {
    const char *name;
    void (*run)(void);
} Test;

static VECTOR(Test) tests;
static VECTOR(char *) scratch_paths;
static char scratch_folder[] = "/tmp/warpsim-test-XXXXXX";

void unit_register(const char *name, void (*test)(void)) {
    vector_push(&tests, (Test){name, test});
}

void unit_check(bool holds, const char *what, const char *file, unsigned line) {
    CU_assertImplementation(holds, line, what, file, "", CU_FALSE);
}

static void check_and_free(bool holds, char *what, const char *file, unsigned line) {
    unit_check(holds, what ? what : "", file, line);
    free(what);
}

void unit_check_equal(uint64_t actual, uint64_t expected, const char *what, const char *file,
                      unsigned line) {
    char *message = NULL;
    if (actual != expected)
        message = xasprintf("%s is %" PRIu64 " (%#" PRIx64 "), expected %" PRIu64 " (%#" PRIx64 ")",
                            what, actual, actual, expected, expected);
    check_and_free(!message, message, file, line);
}

void unit_check_between(double actual, double low, double high, const char *what, const char *file,
                        unsigned line) {
    check_and_free(actual >= low && actual <= high,
                   xasprintf("%s is %.10g, expected %.10g to %.10g", what, actual, low, high), file,
                   line);
}

void unit_check_text(const char *text, const char *expected, bool whole, const char *file,
                     unsigned line) {
    bool holds = text && (whole ? strcmp(text, expected) == 0 : strstr(text, expected) != NULL);
    check_and_free(holds,
                   xasprintf("\"%s\" should %s \"%s\"", text ? text : "(null)",
                             whole ? "be" : "contain", expected),
                   file, line);
}

void unit_stop(const char *what, const char *file, unsigned line) {
    CU_assertImplementation(CU_FALSE, line, what, file, "", CU_TRUE);
    abort(); // CUnit has jumped out of the test
}

const char *scratch_path(const char *name) {
    vector_push(&scratch_paths, xasprintf("%s/%s", scratch_folder, name));
    return vector_last(&scratch_paths);
}

const char *scratch_file(const char *name, const char *contents) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(contents, file) >= 0 && fclose(file) == 0);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

// With an argument, runs only the tests whose names contain it.
int main(int argc, char **argv) {
    if (!mkdtemp(scratch_folder) || CU_initialize_registry() != CUE_SUCCESS) return EXIT_FAILURE;
    CU_pSuite suite = CU_add_suite(argv[0], NULL, NULL);
    FOR_EACH (test, &tests)
        if (argc < 2 || strstr(test->name, argv[1])) CU_add_test(suite, test->name, test->run);
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
