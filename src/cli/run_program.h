// Runs a CUDA program with warpsim's libraries in place of NVIDIA's.
#pragma once

#include "cli/run_trace.h"

// Looks the name up as a shell would. The result is the caller's to free().
char *program_find(const char *name, Error *error);

// Runs `path` with `options->command`, and reports on its traces. If a process under it found that
// warpsim could not do the job, and has said so, `wait_status` is that of EXIT_WARPSIM_FAILED.
bool program_run(const char *path, RunOptions *options, const TracePlan *trace, int *wait_status,
                 Error *error);
