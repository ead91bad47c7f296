// Compares a staged workload's buffers with what it expects of them.
#pragma once

#include "runtime/workload/workload.h"

#include <stdio.h>

// Writes a FAIL line for each expectation that does not hold, or else one line of success. Gives
// false only if it could not compare.
bool workload_judge(const Workload *workload, FILE *out, bool *passed, Error *error);
