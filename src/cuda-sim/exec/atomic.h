// What an atomic does to memory.
#pragma once

#include "cuda-sim/exec/span.h"

// Lane by lane, from the lowest. `data` holds the operands and receives the old values;
// `replacements` is what a compare-and-swap stores.
void atomic_apply(const Instruction *instruction, const Span *span, LaneBytes *data,
                  const LaneBytes *replacements);
