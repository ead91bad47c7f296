// Floating-point references, built on MPFR and on none of warpsim's own rounding.
#pragma once

#include "cuda-sim/exec/arithmetic/harness.h"

#include <mpfr.h>

typedef struct Layout {
    unsigned exponent_bits, fraction_bits; // zero for a type that is not floating point
} Layout;

// Of one element.
Layout layout_of(PtxType type);
unsigned layout_width(Layout layout);

// Every format's values are doubles. Encoding needs one that the format holds, and gives the GPU's
// canonical NaN.
double decode(uint64_t bits, Layout layout);
uint64_t encode(double value, Layout layout);

double least_normal(Layout layout);
double largest_finite(Layout layout);
double flush_if(bool flushes, double value, Layout layout);

// .sat and .relu.
double clamp_result(const Lane *lane, double value);

mpfr_rnd_t rounding_named(const Lane *lane);

// Finishes a result that MPFR rounded to the layout's precision: overflow and subnormals.
double fit_range(mpfr_t result, int ternary, Layout layout, mpfr_rnd_t rounding);

// An f64 instruction's NaN: the first of its sources that is one, quieted, or else the default.
uint64_t propagated_nan(const Lane *lane);
