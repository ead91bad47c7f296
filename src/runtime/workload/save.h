// Writes a workload's buffers to the files that its "save" list names.
#pragma once

#include "runtime/workload/workload.h"

// Fails if a file could not be written, or is one of the reader's inputs, the trace or another
// save's. No file is changed.
bool workload_check_saves(const Workload *workload, const char *trace_path, Error *error);

// The workload must be staged.
bool workload_save(const Workload *workload, Error *error);
