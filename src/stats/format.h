// Quantities as people read them. Each result is a value, so that several can go in one printf.
#pragma once

#include <stdint.h>

typedef struct Formatted {
    char text[48];
} Formatted;

Formatted format_count(uint64_t count);                    // 1,234,567
Formatted format_bytes(uint64_t bytes);                    // 1.50 MiB
Formatted format_duration(double nanoseconds);             // 89.5 us
Formatted format_decimal(double value);                    // at least three significant digits
Formatted format_percent(double part, double whole);       // 12.5%, or "n/a" when whole is 0
Formatted format_dimensions(const uint32_t dimensions[3]); // 32x32, without trailing ones
