// First come, first served.
#include "mem/dram_scheduler.h"

static Packet *choose(Packet *oldest, uint32_t open_row) {
    (void)open_row;
    return oldest;
}

const DramScheduler dram_scheduler_fcfs = {choose, .keeps_order = true};
