// Runs work on a thread of warpsim's own. A caller's stack may be tiny, its floating-point mode odd
// and its locale anything, and its signal handlers must not run in the middle of the model.
#pragma once

#include "base/error.h"

typedef struct OwnThread OwnThread;

OwnThread *own_thread_create(Error *error);
void own_thread_destroy(OwnThread *thread);

// Returns when the work is done. Calls must not overlap.
void own_thread_call(OwnThread *thread, void (*work)(void *context), void *context);
