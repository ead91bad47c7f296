// Where the GPU's floating point is more particular than C's: .ftz, .sat, NaNs, min and max.
#pragma once

#include "cuda-sim/exec/arithmetic/float_format.h"
#include "cuda-sim/exec/arithmetic/scalar.h"

// The bits of an f32 subnormal that an instruction keeps. As a mask, .ftz costs no branch.
ALWAYS_INLINE u32 subnormal_mask(const Instruction *instruction) {
    return has_modifier(instruction, MOD_ftz) ? F32_SIGN : UINT32_MAX;
}

ALWAYS_INLINE f32 flush(f32 value, u32 kept) {
    u32 bits = f32_bits(value);
    return f32_from_bits(bits & (kept | ones_if(bits & F32_EXPONENT)));
}

// Like MAP_n, for f32 with .ftz applied to the sources and the result.
#define READ_FLUSHED(name, position)                                                               \
    const f32 name = flush(get_f32(operand_row(warp, instruction->operands[position]), lane), kept);
#define READ_FLUSHED_1 READ_FLUSHED(a, 1)
#define READ_FLUSHED_2 READ_FLUSHED_1 READ_FLUSHED(b, 2)
#define READ_FLUSHED_3 READ_FLUSHED_2 READ_FLUSHED(c, 3)
#define MAP_FLUSHED(source_count, expression)                                                      \
    do {                                                                                           \
        const u32 kept = subnormal_mask(instruction);                                              \
        MAP_LANES(f32, READ_FLUSHED_##source_count, flush(expression, kept));                      \
    } while (0)

#define LANEWISE_FLUSHED(name, source_count, expression)                                           \
    DEFINE_HANDLER(name) {                                                                         \
        MAP_FLUSHED(source_count, expression);                                                     \
    }

// Makes clamp_to_unit_f32, minimum_f32 and maximum_f32, or the same for f64. .sat turns NaN into
// +0. min and max prefer a number to a NaN, and put -0 below +0.
#define DEFINE_ORDERING(Type)                                                                      \
    ALWAYS_INLINE Type clamp_to_unit_##Type(Type a) {                                              \
        Type positive = a > 0 ? a : 0;                                                             \
        return positive < 1 ? positive : 1;                                                        \
    }                                                                                              \
    ALWAYS_INLINE Type minimum_##Type(Type a, Type b) {                                            \
        Type lesser = (a < b) | isnan(b) ? a : b;                                                  \
        return a == b ? Type##_from_bits(Type##_bits(a) | Type##_bits(b)) : lesser;                \
    }                                                                                              \
    ALWAYS_INLINE Type maximum_##Type(Type a, Type b) {                                            \
        Type greater = (a > b) | isnan(b) ? a : b;                                                 \
        return a == b ? Type##_from_bits(Type##_bits(a) & Type##_bits(b)) : greater;               \
    }

DEFINE_ORDERING(f32)
DEFINE_ORDERING(f64)

// The bits of an f64 result. Which NaN the host makes depends on how the compiler ordered the
// operands, so it is replaced by the first NaN source, quieted, or else the default one.
ALWAYS_INLINE u64 settle_nan(f64 result, f64 a, f64 b, f64 c) {
    f64 nan = isnan(c) ? c : f64_from_bits(F64_DEFAULT_NAN);
    nan = isnan(b) ? b : nan;
    nan = isnan(a) ? a : nan;
    return isnan(result) ? f64_bits(nan) | F64_QUIET : f64_bits(result);
}

#define MAP_F64_1(expression) MAP_1(u64, f64, settle_nan(expression, a, 0, 0))
#define MAP_F64_2(expression) MAP_2(u64, f64, f64, settle_nan(expression, a, b, 0))
#define MAP_F64_3(expression) MAP_3(u64, f64, f64, f64, settle_nan(expression, a, b, c))

// One element of a source of any floating-point type, after .ftz.
ALWAYS_INLINE f64 element_value(const Instruction *instruction, const FloatFormat *format,
                                u64 bits) {
    return float_to_double(format,
                           has_modifier(instruction, MOD_ftz) ? float_flush(format, bits) : bits);
}

// .sat and .relu. Rounding keeps order, zero and one, so they may come before it.
ALWAYS_INLINE f64 clamp_as_asked(const Instruction *instruction, f64 value) {
    if (has_modifier(instruction, MOD_sat)) return clamp_to_unit_f64(value);
    return has_modifier(instruction, MOD_relu) && value <= 0 ? 0 : value;
}
