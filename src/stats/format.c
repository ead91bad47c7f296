#include "stats/format.h"

#include "base/bits.h"
#include "base/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

PRINTF_LIKE(1, 2) static Formatted formatted(const char *format, ...) {
    Formatted out;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out.text, sizeof out.text, format, arguments);
    va_end(arguments);
    return out;
}

Formatted format_count(uint64_t count) {
    if (count < 1000) return formatted("%" PRIu64, count);
    return formatted("%s,%03" PRIu64, format_count(count / 1000).text, count % 1000);
}

Formatted format_decimal(double value) {
    int places = 0;
    while (value > 0 && places < 6 && value * pow(10, places) < 99.95)
        places++;
    return formatted("%.*f", places, value);
}

// `units` ends with NULL, and each is `step` times the one before.
static Formatted scaled(double value, double step, const char *const *units) {
    for (; value >= step - 0.5 && units[1]; units++)
        value /= step;
    return formatted("%s %s", format_decimal(value).text, *units);
}

Formatted format_bytes(uint64_t bytes) {
    if (bytes < KIB) return formatted("%" PRIu64 " B", bytes);
    return scaled((double)bytes / KIB, KIB, (const char *[]){"KiB", "MiB", "GiB", "TiB", NULL});
}

Formatted format_duration(double nanoseconds) {
    return scaled(nanoseconds, 1000, (const char *[]){"ns", "us", "ms", "s", NULL});
}

Formatted format_percent(double part, double whole) {
    return whole > 0 ? formatted("%.1f%%", 100 * part / whole) : formatted("n/a");
}

Formatted format_dimensions(const uint32_t dimensions[3]) {
    uint32_t x = dimensions[0], y = dimensions[1], z = dimensions[2];
    if (z != 1) return formatted("%ux%ux%u", x, y, z);
    return y != 1 ? formatted("%ux%u", x, y) : formatted("%u", x);
}
