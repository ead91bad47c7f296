#include "cuda-sim/exec/arithmetic/exact_float.h"

#include <math.h>

Layout layout_of(PtxType type) {
    switch (type) {
    case TYPE_f64: return (Layout){11, 52};
    case TYPE_f32: return (Layout){8, 23};
    case TYPE_tf32: return (Layout){8, 10};
    case TYPE_f16:
    case TYPE_f16x2: return (Layout){5, 10};
    case TYPE_bf16:
    case TYPE_bf16x2: return (Layout){8, 7};
    case TYPE_e5m2x2: return (Layout){5, 2};
    case TYPE_e4m3x2: return (Layout){4, 3};
    default: return (Layout){0};
    }
}

unsigned layout_width(Layout layout) {
    return 1 + layout.exponent_bits + layout.fraction_bits;
}

static int bias(Layout layout) {
    return (int)low_bits(layout.exponent_bits - 1);
}

static bool is_e4m3(Layout layout) {
    return layout.exponent_bits == 4;
}

double least_normal(Layout layout) {
    return ldexp(1, 1 - bias(layout));
}

double largest_finite(Layout layout) {
    return is_e4m3(layout) ? 448 : ldexp(2 - ldexp(1, -(int)layout.fraction_bits), bias(layout));
}

double decode(uint64_t bits, Layout layout) {
    double fraction = ldexp(bits & low_bits(layout.fraction_bits), -(int)layout.fraction_bits);
    int exponent = bits >> layout.fraction_bits & low_bits(layout.exponent_bits);
    double value =
        exponent ? ldexp(1 + fraction, exponent - bias(layout)) : fraction * least_normal(layout);
    if (value > largest_finite(layout)) value = fraction == 0 ? INFINITY : NAN;
    return bits >> (layout_width(layout) - 1) & 1 ? -value : value;
}

uint64_t encode(double value, Layout layout) {
    uint64_t sign_bit = single_bit(layout_width(layout) - 1), sign = signbit(value) ? sign_bit : 0;
    if (isnan(value)) return sign_bit - 1;
    if (isinf(value)) return sign | low_bits(layout.exponent_bits) << layout.fraction_bits;
    bool normal = fabs(value) >= least_normal(layout);
    int exponent = normal ? ilogb(value) : 1 - bias(layout);
    uint64_t significand = ldexp(fabs(value), (int)layout.fraction_bits - exponent);
    uint64_t biased = normal ? exponent + bias(layout) : 0;
    return sign | biased << layout.fraction_bits | (significand & low_bits(layout.fraction_bits));
}

double flush_if(bool flushes, double value, Layout layout) {
    return flushes && fabs(value) < least_normal(layout) ? copysign(0, value) : value;
}

double clamp_result(const Lane *lane, double value) {
    if (says(lane, "sat")) return isnan(value) || signbit(value) ? 0 : fmin(value, 1);
    return says(lane, "relu") && !isnan(value) && signbit(value) ? 0 : value;
}

mpfr_rnd_t rounding_named(const Lane *lane) {
    if (says(lane, "rz") || says(lane, "rzi")) return MPFR_RNDZ;
    if (says(lane, "rm") || says(lane, "rmi")) return MPFR_RNDD;
    return says(lane, "rp") || says(lane, "rpi") ? MPFR_RNDU : MPFR_RNDN;
}

double fit_range(mpfr_t result, int ternary, Layout layout, mpfr_rnd_t rounding) {
    mpfr_exp_t least = mpfr_get_emin(), most = mpfr_get_emax();
    mpfr_set_emin(2 - bias(layout) - (int)layout.fraction_bits);
    mpfr_set_emax(ilogb(largest_finite(layout)) + 1);
    mpfr_subnormalize(result, mpfr_check_range(result, ternary, rounding), rounding);
    mpfr_set_emin(least);
    mpfr_set_emax(most);
    return mpfr_get_d(result, MPFR_RNDN);
}

uint64_t propagated_nan(const Lane *lane) {
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        if (isnan(decode(lane->sources[i], layout_of(TYPE_f64))))
            return lane->sources[i] | single_bit(51);
    return 0xfff8000000000000;
}
