#pragma once

#include "stats/counters.h"

// Checks every sum that the counters of a finished launch must satisfy.
void check_balance(const Counters *counters);
// Those that hold for a sample, or a launch that was cut short, too.
void check_stalls_balance(const Counters *counters);
