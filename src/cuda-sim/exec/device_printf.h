// Formats one thread's call to printf.
#pragma once

#include "cuda-sim/exec/guest_reader.h"

#include <stdio.h>

// `arguments` points to the values, each at its natural alignment. Gives how many it used, as the
// device's printf does. What it has written by a bad address stays written.
int device_printf(const GuestReader *reader, const char *format, uint64_t arguments, FILE *out);
