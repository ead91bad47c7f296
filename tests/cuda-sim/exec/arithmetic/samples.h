// Seeded operand values that favour the places where arithmetic goes wrong.
#pragma once

#include "cuda-sim/ptx/types.h"

#include <stdint.h>

uint64_t random_bits(void);
unsigned random_below(unsigned limit);

// A value of the type, with noise above its width. Some are close to `neighbour` or its negation.
uint64_t sample_value(PtxType type, uint64_t neighbour);
