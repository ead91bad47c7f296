#include "cuda-sim/exec/arithmetic/float_format.h"

#include "cuda-sim/exec/arithmetic/lanewise.h"

#include <float.h>

static const FloatFormat formats[TYPE_COUNT] = {
    [TYPE_f64] = {11, 52},  [TYPE_f32] = {8, 23},   [TYPE_tf32] = {8, 10},
    [TYPE_f16] = {5, 10},   [TYPE_f16x2] = {5, 10}, [TYPE_bf16] = {8, 7},
    [TYPE_bf16x2] = {8, 7}, [TYPE_e5m2x2] = {5, 2}, [TYPE_e4m3x2] = {4, 3, .lacks_infinity = true},
};

#define DOUBLE (&formats[TYPE_f64])

// The magnitude of a finite number, significand * 2^exponent.
typedef struct Magnitude {
    u64 significand;
    int exponent;
} Magnitude;

const FloatFormat *float_format(PtxType type) {
    return &formats[type];
}

ALWAYS_INLINE u64 sign_bit(const FloatFormat *format) {
    return single_bit(format->exponent_bits + format->fraction_bits);
}

// The encoding that follows the largest number: infinity, or the NaN of a format without it.
ALWAYS_INLINE u64 overflow_bits(const FloatFormat *format) {
    return sign_bit(format) - (format->lacks_infinity ? 1 : single_bit(format->fraction_bits));
}

// The exponent of the least subnormal.
ALWAYS_INLINE int least_exponent(const FloatFormat *format) {
    return 2 - (1 << (format->exponent_bits - 1)) - (int)format->fraction_bits;
}

ALWAYS_INLINE Magnitude unpack(const FloatFormat *format, u64 unsigned_bits) {
    u64 biased = unsigned_bits >> format->fraction_bits, steps = biased ? biased - 1 : 0;
    return (Magnitude){unsigned_bits - (steps << format->fraction_bits),
                       least_exponent(format) + (int)steps};
}

// `dropped` is the part that does not fit, as a fraction of 2^64.
ALWAYS_INLINE bool rounds_away(Rounding rounding, bool negative, u64 kept, u64 dropped) {
    const u64 half = single_bit(63);
    switch (rounding) {
    case ROUND_NEAREST_EVEN: return dropped > half - (kept & 1);
    case ROUND_NEAREST_AWAY: return dropped >= half;
    case ROUND_DOWN: return negative && dropped;
    case ROUND_UP: return !negative && dropped;
    default: return false;
    }
}

static u64 round_to_format(const FloatFormat *format, bool negative, Magnitude value,
                           Rounding rounding) {
    u64 sign = negative ? sign_bit(format) : 0;
    if (!value.significand) return sign;

    // The exponent of the result's last place.
    int least = least_exponent(format);
    int place = value.exponent + (int)highest_bit(value.significand) - (int)format->fraction_bits;
    if (place < least) place = least;

    int excess = place - value.exponent;
    u64 kept = 0, dropped = 1;
    if (excess <= 0) {
        kept = value.significand << -excess;
        dropped = 0;
    } else if (excess < 64) {
        kept = value.significand >> excess;
        dropped = value.significand << (64 - excess);
    }
    kept += rounds_away(rounding, negative, kept, dropped);

    // The leading one, and any carry out of the fraction, add themselves to the exponent.
    u64 bits = ((u64)(place - least) << format->fraction_bits) + kept;
    if (bits < overflow_bits(format)) return sign | bits;
    return sign | (overflow_bits(format) - !rounds_away(rounding, negative, 0, UINT64_MAX));
}

double float_to_double(const FloatFormat *format, u64 bits) {
    u64 sign = bits & sign_bit(format) ? F64_SIGN : 0;
    bits &= sign_bit(format) - 1;
    if (bits >= overflow_bits(format)) {
        u64 payload = (bits & low_bits(format->fraction_bits))
                      << (DOUBLE->fraction_bits - format->fraction_bits);
        return f64_from_bits(sign | overflow_bits(DOUBLE) | payload | (payload ? F64_QUIET : 0));
    }
    if (format == DOUBLE) return f64_from_bits(sign | bits);
    Magnitude value = unpack(format, bits);
    u64 scale = (u64)(value.exponent + DBL_MAX_EXP - 1) << DOUBLE->fraction_bits;
    return (double)(u32)value.significand * f64_from_bits(sign | scale);
}

u64 float_from_double(const FloatFormat *format, double value, Rounding rounding) {
    u64 bits = f64_bits(value);
    bool negative = bits & F64_SIGN;
    if (isnan(value)) return format == DOUBLE ? bits | F64_QUIET : sign_bit(format) - 1;
    if (isinf(value)) return (negative ? sign_bit(format) : 0) | overflow_bits(format);
    return round_to_format(format, negative, unpack(DOUBLE, bits & ~F64_SIGN), rounding);
}

u64 float_from_integer(const FloatFormat *format, bool negative, u64 magnitude, Rounding rounding) {
    return round_to_format(format, negative, (Magnitude){magnitude, 0}, rounding);
}

// An inexact double sum moves to the neighbour whose last bit is odd. That one is never a tie of
// the narrower format, so rounding again is harmless.
double sum_for_narrowing(double x, double y) {
    double sum = x + y, y_part = sum - x;
    double error = (x - (sum - y_part)) + (y - y_part);
    u64 bits = f64_bits(sum);
    if (isfinite(sum) && error != 0 && bits % 2 == 0) bits += (error > 0) == (sum > 0) ? 1 : -1;
    return f64_from_bits(bits);
}

double float_largest(const FloatFormat *format) {
    return float_to_double(format, overflow_bits(format) - 1);
}
