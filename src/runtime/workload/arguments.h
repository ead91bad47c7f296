// Turns a launch's arguments, as a workload file spells them, into a kernel's parameter values.
#pragma once

#include "runtime/workload/workload.h"

// The result suits LaunchRequest, and belongs to the workload, whose buffers must have their
// addresses. On failure, gives NULL and sets the reader's error.
void **arguments_convert(Workload *workload, Field list, const KernelInfo *kernel);
