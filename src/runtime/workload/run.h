// Runs a workload from start to end.
#pragma once

#include "runtime/workload/workload.h"

#include <stdio.h>

// The workload must have passed workload_check. Writes the verdict to `out`. `passed` is false
// after a mismatch or a kernel's fault; the result is false if warpsim could not do the job.
bool workload_run(Workload *workload, const RunOptions *options, FILE *out, bool *passed,
                  Error *error);
