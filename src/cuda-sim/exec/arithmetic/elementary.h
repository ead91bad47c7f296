// Elementary functions as polynomials. Unlike libm's, they become vector code, and give the same
// bits on every host. Each is a Taylor series, long enough for the PTX manual's error bound.
#pragma once

#include "cuda-sim/exec/arithmetic/lanewise.h"

#include <float.h>

#define F32_BIAS 127
#define F32_FRACTION_BITS 23

// The coefficients start with the highest power's.
ALWAYS_INLINE f32 horner(f32 x, const f32 *coefficients, size_t count) {
    f32 sum = coefficients[0];
#pragma GCC unroll 8
    for (size_t i = 1; i < count; i++)
        sum = sum * x + coefficients[i];
    return sum;
}

ALWAYS_INLINE f32 power_of_two(s32 exponent) {
    return f32_from_bits((u32)(exponent + F32_BIAS) << F32_FRACTION_BITS);
}

ALWAYS_INLINE f32 approximate_ex2(f32 a) {
    static const f32 exp_series[] = {1 / 5040.f, 1 / 720.f, 1 / 120.f, 1 / 24.f,
                                     1 / 6.f,    0.5f,      1,         1};
    // Beyond these the result is zero or infinity.
    f32 bounded = a > -152 ? a : -152;
    bounded = bounded < 129 ? bounded : 129;
    f32 nearest = rintf(bounded);
    f32 power = horner((bounded - nearest) * (f32)M_LN2, exp_series, ARRAY_LENGTH(exp_series));
    // In two steps, since 2^whole need not be a normal number.
    s32 whole = (s32)nearest, half = whole >> 1;
    return isnan(a) ? a : power * power_of_two(half) * power_of_two(whole - half);
}

// With a = m * 2^exponent and m near one, ln m = 2 atanh((m - 1) / (m + 1)).
ALWAYS_INLINE f32 approximate_lg2(f32 a) {
    static const f32 atanh_series[] = {1 / 9.f, 1 / 7.f, 1 / 5.f, 1 / 3.f, 1};
    bool subnormal = a < FLT_MIN;
    u32 bits = f32_bits(a * (subnormal ? 0x1p24f : 1));
    s32 exponent = (s32)(bits - f32_bits((f32)M_SQRT1_2)) >> F32_FRACTION_BITS;
    f32 m = f32_from_bits(bits - ((u32)exponent << F32_FRACTION_BITS)), s = (m - 1) / (m + 1);
    f32 fraction = s * (f32)(2 / M_LN2) * horner(s * s, atanh_series, ARRAY_LENGTH(atanh_series));
    f32 logarithm = (f32)(exponent - (subnormal ? 24 : 0)) + fraction;
    logarithm = a < INFINITY ? logarithm : a;
    logarithm = a == 0 ? -INFINITY : logarithm;
    return a < 0 ? NAN : logarithm;
}

// The sine of an angle that is not negative, given in half turns.
ALWAYS_INLINE f32 sine_of_half_turns(f64 angle) {
    static const f32 sine_series[] = {
        1 / 6227020800.f, -1 / 39916800.f, 1 / 362880.f, -1 / 5040.f, 1 / 120.f, -1 / 6.f, 1};
    f64 reduced = angle - 2 * rint(angle / 2); // from -1 to 1
    f64 mirrored = copysign(1, reduced) - reduced;
    f32 x = (f32)(M_PI * (fabs(reduced) > 0.5 ? mirrored : reduced));
    f32 sine = x * horner(x * x, sine_series, ARRAY_LENGTH(sine_series));
    return fabsf(sine) > 1 ? copysignf(1, sine) : sine;
}

ALWAYS_INLINE f32 approximate_sin(f32 a) {
    return copysignf(1, a) * sine_of_half_turns(fabsf(a) * M_1_PI);
}

ALWAYS_INLINE f32 approximate_cos(f32 a) {
    f32 cosine = sine_of_half_turns(fabsf(a) * M_1_PI + 0.5);
    return fabsf(a) < 0x1p-12f ? 1 : cosine;
}

// Near zero the quotient cancels, and tanh a is a.
ALWAYS_INLINE f32 approximate_tanh(f32 a) {
    f32 decay = approximate_ex2(fabsf(a) * (f32)(-2 / M_LN2));
    return fabsf(a) < 0x1p-7f ? a : copysignf((1 - decay) / (1 + decay), a);
}
