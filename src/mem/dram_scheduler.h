// A DRAM scheduling policy. To add one, write policies/NAME.c and a row in config/policies.def.
#pragma once

#include "mem/packet.h"

#define NO_ROW UINT32_MAX

typedef struct DramScheduler {
    // Which request a bank serves next, of the reads or of the writes that wait for it. `oldest` is
    // never NULL, and `next` leads from it to ever younger ones. It is asked again whenever they or
    // the open row change, and may change nothing.
    Packet *(*choose)(Packet *oldest, uint32_t open_row);

    // If set, data moves only for the oldest of the banks' choices. Otherwise it moves for the
    // oldest that the timing rules allow. Either way, banks open their rows ahead of time.
    bool keeps_order;
} DramScheduler;
