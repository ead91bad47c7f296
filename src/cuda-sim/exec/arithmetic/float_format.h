// Floating-point formats as data, and the one routine that rounds to any of them. It works on
// integers, so the host's rounding mode plays no part.
#pragma once

#include "cuda-sim/exec/instruction.h"

typedef enum Rounding {
    ROUND_NEAREST_EVEN,
    ROUND_TO_ZERO,
    ROUND_DOWN,
    ROUND_UP,
    ROUND_NEAREST_AWAY,
} Rounding;

typedef struct FloatFormat {
    unsigned exponent_bits, fraction_bits;
    bool lacks_infinity; // the top exponent holds numbers, except for one NaN of all ones
} FloatFormat;

// The format of a type, or of each element of a packed one. Its tf32 is the 19 bits that count.
const FloatFormat *float_format(PtxType type);

ALWAYS_INLINE unsigned float_width(const FloatFormat *format) {
    return 1 + format->exponent_bits + format->fraction_bits;
}

// Exact. Bits above the format's are ignored, and a NaN is quieted and keeps its payload.
double float_to_double(const FloatFormat *format, uint64_t bits);

// A NaN becomes the GPU's canonical one, all ones but the sign, except in f64, where it is quieted.
uint64_t float_from_double(const FloatFormat *format, double value, Rounding rounding);
uint64_t float_from_integer(const FloatFormat *format, bool negative, uint64_t magnitude,
                            Rounding rounding);

// A double that rounds to nearest, in any narrower format, just as the exact x + y does.
double sum_for_narrowing(double x, double y);

double float_largest(const FloatFormat *format);

// Turns a subnormal into a zero of its sign.
ALWAYS_INLINE uint64_t float_flush(const FloatFormat *format, uint64_t bits) {
    bool has_exponent = bits >> format->fraction_bits & low_bits(format->exponent_bits);
    return has_exponent ? bits : bits & ~low_bits(format->fraction_bits);
}

// What an instruction names, as .rz or as .rzi; to nearest even if it names nothing.
ALWAYS_INLINE Rounding rounding_of(const Instruction *instruction) {
    if (has_modifier(instruction, MOD_rz) || has_modifier(instruction, MOD_rzi))
        return ROUND_TO_ZERO;
    if (has_modifier(instruction, MOD_rm) || has_modifier(instruction, MOD_rmi)) return ROUND_DOWN;
    if (has_modifier(instruction, MOD_rp) || has_modifier(instruction, MOD_rpi)) return ROUND_UP;
    return has_modifier(instruction, MOD_rna) ? ROUND_NEAREST_AWAY : ROUND_NEAREST_EVEN;
}
