// Runs a workload file, in this process.
#pragma once

#include "runtime/run_options.h"

// Whether the operand of `warpsim run` is a workload file rather than a program.
bool names_workload(const char *operand);

// Runs `options->command[0]`, and reports on its trace. `gpu` and `output` are the values of --gpu
// and -o; the second may be NULL. `passed` is false after a mismatch or a kernel's fault.
bool run_workload(RunOptions *options, const char *gpu, const char *output, bool *passed,
                  Error *error);
