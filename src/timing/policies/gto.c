// Greedy then oldest (Rogers et al., MICRO 2012).
#include "timing/warp_scheduler.h"

static unsigned choose(const SchedulerView *view) {
    if (view->ready >> view->last & 1) return view->last;
    unsigned oldest = lowest_bit(view->ready);
    FOR_EACH_BIT (warp, view->ready & (view->ready - 1))
        oldest = view->arrival[warp] < view->arrival[oldest] ? warp : oldest;
    return oldest;
}

const WarpScheduler warp_scheduler_gto = {choose};
