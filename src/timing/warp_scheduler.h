// A warp scheduling policy. To add one, write policies/NAME.c and a row in config/policies.def.
#pragma once

#include "base/bits.h"

#define MAX_SUB_CORE_WARPS 64

// What one sub-core's scheduler sees. Its warps are numbered by their slots in the sub-core.
typedef struct SchedulerView {
    uint64_t ready;                       // the warps that can issue this cycle; never none
    unsigned last;                        // the warp that issued most recently
    uint64_t arrival[MAX_SUB_CORE_WARPS]; // a lower number came to the SM earlier
} SchedulerView;

typedef struct WarpScheduler {
    // One of the ready warps. It may depend on nothing but the view.
    unsigned (*choose)(const SchedulerView *view);
} WarpScheduler;
