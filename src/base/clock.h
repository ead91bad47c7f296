// Simulated time. Each clock counts its own cycles from the same start, and conversions are exact
// ratios of whole megahertz, so clocks cannot drift apart.
#pragma once

#include "base/bits.h"

// Later than any cycle, with room left to shift or add to it.
#define NEVER (UINT64_C(1) << 56)

// The cycles from `from` up to but not including `until`.
typedef struct Window {
    uint64_t from, until;
} Window;

typedef struct ClockCrossing {
    uint32_t from_mhz, to_mhz;
} ClockCrossing;

// The first cycle of the other clock that starts no earlier than `cycle` does.
ALWAYS_INLINE uint64_t clock_cross(ClockCrossing crossing, uint64_t cycle) {
    return divide_up(cycle * crossing.to_mhz, crossing.from_mhz);
}

// The cycle of the other clock during which `cycle` starts.
ALWAYS_INLINE uint64_t clock_during(ClockCrossing crossing, uint64_t cycle) {
    return cycle * crossing.to_mhz / crossing.from_mhz;
}

ALWAYS_INLINE Window window_cross(ClockCrossing crossing, Window window) {
    return (Window){clock_cross(crossing, window.from), clock_cross(crossing, window.until)};
}
