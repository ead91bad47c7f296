// The state of a running warp.
#pragma once

#include "cuda-sim/exec/instruction.h"

struct Warp {
    uint32_t *banks[BANK_COUNT]; // where the running function's operands are
};
