#include "cuda-api/simulation.h"

#include "cuda-api/host_process.h"
#include "runtime/run_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static char **command;
static RunOptions options;
static Device *device;
static bool inherited, trace_has_file, finished;

void simulation_lock(void) {
    pthread_mutex_lock(&lock);
}

void simulation_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static bool finish(Error *error) {
    if (!device || inherited || finished) return true;
    finished = true;
    return device_finish(device, error);
}

static void finish_at_exit(int status, void *unused) {
    (void)status, (void)unused;
    // This thread has the lock already if a signal handler calls exit() in the middle of a call.
    if (pthread_mutex_lock(&lock) != 0) return;
    Error error;
    if (!finish(&error)) host_exit_failing(&error);
    simulation_unlock();
}

static void disown_after_fork(void) {
    inherited = pthread_mutex_trylock(&lock) != 0 || device;
    lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
}

void simulation_prepare(int argc, char **argv) {
    // A copy, because programs rearrange their arguments.
    command = xcalloc((size_t)argc + 1, sizeof *command);
    for (int i = 0; i < argc; i++)
        command[i] = xstrdup(argv[i]);
    // Registered first, so it runs after every exit handler and destructor. atexit() would tie it
    // to this library's own destructors, which come earlier.
    on_exit(finish_at_exit, NULL);
    pthread_atfork(NULL, NULL, disown_after_fork);
}

bool simulation_is_inherited(void) {
    return inherited;
}

// Holds the trace's header until there is a file. It is never one of the standard streams, which a
// program may have closed.
static int create_trace_in_memory(Error *error) {
    int first = memfd_create("warpsim trace", MFD_CLOEXEC);
    int descriptor = first < 0 ? -1 : fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (descriptor < 0) error_set(error, "cannot start the trace: %s", strerror(errno));
    if (first >= 0) close(first);
    return descriptor;
}

Device *simulation_device(void) {
    if (device) return device;
    Error error;
    if (!run_folder_read_options(host_run_folder(), &options, &error)) {
        error_prepend(&error, "this process needs a `warpsim run` that is still running: ");
        host_exit_failing(&error);
    }
    options.command = (const char *const *)command;
    options.trace_descriptor = create_trace_in_memory(&error);
    if (options.trace_descriptor >= 0) device = device_create(&options, &error);
    if (!device) host_exit_failing(&error);
    return device;
}

// The device goes on writing to the same descriptor, which now leads to `file`.
static bool move_trace_to(int file) {
    char bytes[1024];
    ssize_t count;
    for (off_t at = 0; (count = pread(options.trace_descriptor, bytes, sizeof bytes, at)) > 0;
         at += count)
        if (write(file, bytes, (size_t)count) != count) return false;
    return count == 0 && dup3(file, options.trace_descriptor, O_CLOEXEC) >= 0;
}

void simulation_begin_launch(void) {
    if (trace_has_file) return;
    Error error;
    int file = run_folder_create_trace(host_run_folder(), options.trace_path, &error);
    if (file < 0) simulation_fail(&error);
    if (!move_trace_to(file)) {
        error_set(&error, "cannot write the trace %s: %s", options.trace_path, strerror(errno));
        simulation_fail(&error);
    }
    close(file);
    trace_has_file = true;
}

void simulation_stop(void) {
    Error error;
    if (!finish(&error)) host_exit_failing(&error);
    host_exit_successfully();
}

void simulation_fail(const Error *error) {
    Error follow_on;
    if (device && !inherited) device_fail(device);
    finish(&follow_on);
    host_exit_failing(error);
}
