#include "runtime/own_thread.h"

#include "base/alloc.h"
#include "base/bits.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define STACK_BYTES (8 * MIB)

struct OwnThread {
    pthread_t thread;
    sem_t has_work, is_done;
    void (*work)(void *context); // NULL to end the thread
    void *context;
};

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {
    } // interrupted by a signal
}

static void *serve(void *argument) {
    OwnThread *thread = argument;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    uselocale(plain);
    fesetenv(FE_DFL_ENV);
    for (wait_for(&thread->has_work); thread->work; wait_for(&thread->has_work)) {
        thread->work(thread->context);
        sem_post(&thread->is_done);
    }
    uselocale(LC_GLOBAL_LOCALE);
    freelocale(plain);
    return NULL;
}

OwnThread *own_thread_create(Error *error) {
    OwnThread *thread = xcalloc(1, sizeof *thread);
    sem_init(&thread->has_work, 0, 0);
    sem_init(&thread->is_done, 0, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, callers;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV); // so that a sanitizer or debugger still sees warpsim's own crash
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    int cause = pthread_create(&thread->thread, &attributes, serve, thread);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    if (!cause) return thread;
    error_set(error, "cannot start a thread: %s", strerror(cause));
    free(thread);
    return NULL;
}

void own_thread_destroy(OwnThread *thread) {
    if (!thread) return;
    thread->work = NULL;
    sem_post(&thread->has_work);
    pthread_join(thread->thread, NULL);
    free(thread);
}

void own_thread_call(OwnThread *thread, void (*work)(void *context), void *context) {
    thread->work = work;
    thread->context = context;
    sem_post(&thread->has_work);
    wait_for(&thread->is_done);
}
