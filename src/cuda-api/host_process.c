#include "cuda-api/host_process.h"

#include "runtime/run_folder.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char run_folder[PATH_MAX];

static void find_run_folder(void) {
    Dl_info library;
    if (!dladdr(run_folder, &library)) return;
    int length = (int)(basename(library.dli_fname) - library.dli_fname) - 1;
    snprintf(run_folder, sizeof run_folder, "%.*s", length, library.dli_fname);
}

const char *host_run_folder(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_run_folder);
    return run_folder;
}

void host_warn(const char *format, ...) {
    static Error last;
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    flockfile(stderr);
    if (strcmp(warning.message, last.message) != 0)
        fprintf(stderr, "warpsim: warning: %s\n", warning.message);
    last = warning;
    funlockfile(stderr);
}

static _Noreturn void exit_at_once(int status) {
    fcloseall();
    _exit(status);
}

void host_exit_successfully(void) {
    exit_at_once(EXIT_SUCCESS);
}

void host_exit_failing(const Error *error) {
    fflush(stdout);
    error_report(error);
    int folder = open(host_run_folder(), O_PATH | O_DIRECTORY);
    // A library that was loaded without `warpsim run` leaves no mark in its own folder.
    if (folder >= 0 && faccessat(folder, RUN_FOLDER_OPTIONS, F_OK, 0) == 0)
        close(openat(folder, RUN_FOLDER_FAILURE_MARK, O_WRONLY | O_CREAT, 0600));
    exit_at_once(EXIT_WARPSIM_FAILED);
}
