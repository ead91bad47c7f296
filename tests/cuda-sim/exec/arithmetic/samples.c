#include "cuda-sim/exec/arithmetic/samples.h"

#include "base/bits.h"
#include "cuda-sim/exec/arithmetic/exact_float.h"

#include <stdlib.h>

uint64_t random_bits(void) {
    static unsigned short seed[3] = {1, 2, 3};
    uint64_t high = (uint32_t)jrand48(seed);
    return high << 32 | (uint32_t)jrand48(seed);
}

unsigned random_below(unsigned limit) {
    return (random_bits() >> 32) % limit;
}

static uint64_t sample_integer(unsigned width) {
    uint64_t nearby = (uint64_t)random_below(3) - 1;
    switch (random_below(8)) {
    case 0: return nearby;
    case 1: return single_bit(width - 1) + nearby;
    case 2: return single_bit(random_below(width)) + nearby;
    case 3: return -single_bit(random_below(width)) + nearby;
    case 4: return random_below(70);
    case 5: return random_bits() >> random_below(64) << random_below(width);
    default: return random_bits();
    }
}

static uint64_t sample_exponent(Layout layout) {
    // Where some float or integer format begins or ends.
    static const int limits[] = {-150, -149, -127, -126, -25, -24, -15, -14, -1,  7,  8,
                                 15,   16,   23,   31,   32,  63,  64,  126, 127, 128};
    uint64_t top = low_bits(layout.exponent_bits), bias = top / 2;
    switch (random_below(8)) {
    case 0: return random_below(3) / 2;
    case 1: return top - random_below(2);
    case 2: return bias + limits[random_below(ARRAY_LENGTH(limits))];
    case 3: return bias + random_below(60) - 30;
    case 4: return random_bits();
    default: return bias + random_below(8) - 3;
    }
}

// Runs of zeros or ones at the end of a fraction make ties and carries.
static uint64_t sample_float(Layout layout) {
    uint64_t fraction = random_bits(), tail = low_bits(random_below(layout.fraction_bits + 1));
    switch (random_below(6)) {
    case 0: fraction = 0; break;
    case 1: fraction = UINT64_MAX; break;
    case 2: fraction |= tail; break;
    case 3: break;
    default: fraction &= ~tail;
    }
    uint64_t exponent = sample_exponent(layout) & low_bits(layout.exponent_bits);
    uint64_t top = (uint64_t)random_below(2) << layout.exponent_bits | exponent;
    return top << layout.fraction_bits | (fraction & low_bits(layout.fraction_bits));
}

uint64_t sample_value(PtxType type, uint64_t neighbour) {
    if (type == TYPE_pred) return random_below(2);
    Layout layout = layout_of(type);
    unsigned width = 8 * ptx_types[type].bytes;
    unsigned element = layout.exponent_bits ? layout_width(layout) : width;
    uint64_t value = random_bits() & ~low_bits(width);
    for (unsigned at = 0; at + element <= width; at += element) {
        uint64_t part = layout.exponent_bits ? sample_float(layout) : sample_integer(width);
        if (random_below(6) == 0)
            part = ((neighbour >> at) + random_below(3) - 1) ^ (uint64_t)random_below(2)
                                                                   << (element - 1);
        value |= (part & low_bits(element)) << at;
    }
    return value;
}
