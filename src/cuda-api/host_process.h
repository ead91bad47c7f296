// What a preloaded library needs of the process that it finds itself in.
#pragma once

#include "base/error.h"

// The run folder (see runtime/run_folder.h) that this library was loaded from.
const char *host_run_folder(void);

// Writes "warpsim: warning: MESSAGE" to stderr, unless that was also the last warning.
PRINTF_LIKE(1, 2) void host_warn(const char *format, ...);

// These flush the program's files, but run none of its exit handlers: they would call CUDA again.
_Noreturn void host_exit_successfully(void);
// Reports the error, and makes `warpsim run` fail whatever becomes of this process's status.
_Noreturn void host_exit_failing(const Error *error);
