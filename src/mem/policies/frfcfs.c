// First ready, first come, first served (Rixner et al., ISCA 2000).
#include "mem/dram_scheduler.h"

static Packet *choose(Packet *oldest, uint32_t open_row) {
    for (Packet *request = oldest; request; request = request->next)
        if (request->row == open_row) return request;
    return oldest;
}

const DramScheduler dram_scheduler_frfcfs = {choose, .keeps_order = false};
