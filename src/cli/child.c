#include "cli/child.h"

#include "base/bits.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static const int forwarded[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

// How signals stood when warpsim started, which is how the program must find them.
typedef struct SignalState {
    sigset_t blocked;
    struct sigaction on_child;
} SignalState;

static void restore_signals(const SignalState *state) {
    sigaction(SIGCHLD, &state->on_child, NULL);
    sigprocmask(SIG_SETMASK, &state->blocked, NULL);
}

// If the program cannot start, errno goes down `failure_pipe`.
static _Noreturn void become_program(const char *path, const char *const *arguments,
                                     int failure_pipe) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); // the one signal that cannot be forwarded
    execvp(path, (char *const *)arguments);
    int cause = errno;
    _exit(write(failure_pipe, &cause, sizeof cause) < 0 ? EXIT_WARPSIM_FAILED : 0);
}

static int wait_forwarding(pid_t child, const sigset_t *awaited) {
    int wait_status = 0;
    while (waitpid(child, &wait_status, WNOHANG) == 0) {
        siginfo_t sent;
        int number = sigwaitinfo(awaited, &sent);
        if (number < 0 || number == SIGCHLD || sent.si_pid == child) continue;
        // The terminal sends Ctrl-C and Ctrl-\ to the program too.
        bool typed = sent.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
        if (!typed) kill(child, number);
    }
    // A signal that the program has had must not also end warpsim before its summary.
    while (sigtimedwait(awaited, NULL, &(struct timespec){0}) > 0) {
    }
    return wait_status;
}

bool child_run(const char *path, const char *const *arguments, int *wait_status, Error *error) {
    int failure_pipe[2];
    if (pipe2(failure_pipe, O_CLOEXEC) != 0)
        return fail(error, "cannot run %s: %s", path, strerror(errno));
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < ARRAY_LENGTH(forwarded); i++)
        sigaddset(&awaited, forwarded[i]);
    SignalState original;
    sigprocmask(SIG_BLOCK, &awaited, &original.blocked);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original.on_child);

    pid_t child = fork();
    if (child == 0) {
        restore_signals(&original);
        become_program(path, arguments, failure_pipe[1]);
    }
    int cause = errno;
    close(failure_pipe[1]);
    bool started = child > 0 && read(failure_pipe[0], &cause, sizeof cause) == 0;
    close(failure_pipe[0]);
    if (child > 0) *wait_status = wait_forwarding(child, &awaited);
    restore_signals(&original);
    if (started) return true;
    return fail(
        error, "cannot run %s: %s", path,
        cause == ENOENT
            ? "the interpreter that it names does not exist (a script needs LF line endings)"
            : strerror(cause));
}

int child_pass_on_status(int wait_status) {
    if (!WIFSIGNALED(wait_status)) return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    prctl(PR_SET_DUMPABLE, 0); // the core file is the program's
    signal(number, SIG_DFL);
    raise(number);
    return 128 + number;
}
