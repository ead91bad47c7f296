// Loose round robin.
#include "timing/warp_scheduler.h"

static unsigned choose(const SchedulerView *view) {
    uint64_t after_last = view->ready & ~low_bits(view->last + 1);
    return lowest_bit(after_last ? after_last : view->ready);
}

const WarpScheduler warp_scheduler_lrr = {choose};
