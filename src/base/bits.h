// Small integer helpers.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define HUGE_PAGE (2 * MIB) // the host's

// Visits the set bits of `mask` from the lowest up.
#define FOR_EACH_BIT(bit, mask)                                                                    \
    for (uint64_t bit##_left = (mask), (bit) = 0;                                                  \
         bit##_left && ((bit) = lowest_bit(bit##_left), true); bit##_left &= bit##_left - 1)

// These two need a mask that is not zero.
ALWAYS_INLINE unsigned lowest_bit(uint64_t mask) {
    return (unsigned)__builtin_ctzll(mask);
}

ALWAYS_INLINE unsigned highest_bit(uint64_t mask) {
    return 63 - (unsigned)__builtin_clzll(mask);
}

// Compilers turn this into one instruction where there is one, and never into a library call.
ALWAYS_INLINE unsigned count_bits(uint32_t mask) {
    mask -= (mask >> 1) & 0x55555555;
    mask = (mask & 0x33333333) + ((mask >> 2) & 0x33333333);
    return (((mask + (mask >> 4)) & 0x0f0f0f0f) * 0x01010101) >> 24;
}

ALWAYS_INLINE uint64_t single_bit(unsigned position) {
    return UINT64_C(1) << position;
}

// The lowest `count` bits, for a count from 0 to 64.
ALWAYS_INLINE uint64_t low_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : single_bit(count) - 1;
}

ALWAYS_INLINE uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

ALWAYS_INLINE uint64_t max_u64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

ALWAYS_INLINE uint64_t divide_up(uint64_t value, uint64_t divisor) {
    return (value + divisor - 1) / divisor;
}

ALWAYS_INLINE uint64_t round_up(uint64_t value, uint64_t multiple) {
    return divide_up(value, multiple) * multiple;
}

ALWAYS_INLINE bool is_power_of_two(uint64_t value) {
    return value && !(value & (value - 1));
}
