// Operand access for arithmetic, so that a handler states only what happens in one lane.
//
//     LANEWISE_2(add_32, u32, u32, u32, a + b)
//
// defines a handler from its name, the types of its result and sources, and an expression of the
// sources a, b and c. The expression is evaluated in every lane, active or not, so it must be
// defined for all inputs. It becomes vector code if it has no calls and no branches but `?:`.
#pragma once

#include "cuda-sim/exec/handler.h"

#include <math.h>

#define SINCE_SM(capability) .least_capability = (capability)

typedef uint16_t u16;
typedef int16_t s16;
typedef uint32_t u32;
typedef int32_t s32;
typedef uint64_t u64;
typedef int64_t s64;
typedef float f32;
typedef double f64;

// A 64-bit value as registers hold it. Working on the words apart saves interleaving two rows.
typedef struct Words {
    u32 low, high;
} Words;

#define F32_SIGN 0x80000000u
#define F32_EXPONENT 0x7f800000u
#define F32_CANONICAL_NAN 0x7fffffffu
#define F64_SIGN (UINT64_C(1) << 63)
#define F64_QUIET (UINT64_C(1) << 51)
#define F64_DEFAULT_NAN UINT64_C(0xfff8000000000000)

#define BIT_CAST(To, From, value)                                                                  \
    ((union {                                                                                      \
         From from;                                                                                \
         To to;                                                                                    \
     }){value}                                                                                     \
         .to)
#define f32_bits(value) BIT_CAST(u32, f32, value)
#define f64_bits(value) BIT_CAST(u64, f64, value)
#define f32_from_bits(bits) BIT_CAST(f32, u32, bits)
#define f64_from_bits(bits) BIT_CAST(f64, u64, bits)

ALWAYS_INLINE u32 ones_if(bool condition) {
    return -(u32)condition;
}

ALWAYS_INLINE bool lane_is_set(LaneMask mask, size_t lane) {
    return (mask & lane_bit[lane]) != 0;
}

// Any count past 31, such as a negative difference, shifts everything out.
ALWAYS_INLINE u32 shift_left(u32 value, u32 count) {
    return value << count % 32 & ones_if(count < 32);
}

ALWAYS_INLINE u32 shift_right(u32 value, u32 count) {
    return value >> count % 32 & ones_if(count < 32);
}

ALWAYS_INLINE Words words_of(u64 value) {
    return (Words){(u32)value, (u32)(value >> 32)};
}

ALWAYS_INLINE Words add_words(Words a, Words b) {
    u32 low = a.low + b.low;
    return (Words){low, a.high + b.high + (low < a.low)};
}

// Makes get_TYPE and put_TYPE, which move one lane's value between rows and a C type.
#define ONE_ROW_TYPE(Type, from_word, to_word)                                                     \
    ALWAYS_INLINE Type get_##Type(const u32 *rows, size_t lane) {                                  \
        u32 word = rows[lane];                                                                     \
        return from_word;                                                                          \
    }                                                                                              \
    ALWAYS_INLINE void put_##Type(u32 *rows, size_t lane, Type value) {                            \
        rows[lane] = to_word;                                                                      \
    }

#define TWO_ROW_TYPE(Type, from_rows, to_words)                                                    \
    ALWAYS_INLINE Type get_##Type(const u32 *rows, size_t lane) {                                  \
        return from_rows;                                                                          \
    }                                                                                              \
    ALWAYS_INLINE void put_##Type(u32 *rows, size_t lane, Type value) {                            \
        Words words = to_words;                                                                    \
        rows[lane] = words.low;                                                                    \
        rows[WARP_SIZE + lane] = words.high;                                                       \
    }

ONE_ROW_TYPE(u16, (u16)word, value)
ONE_ROW_TYPE(s16, (s16)word, (u32)value)
ONE_ROW_TYPE(u32, word, value)
ONE_ROW_TYPE(s32, (s32)word, (u32)value)
ONE_ROW_TYPE(f32, f32_from_bits(word), isnan(value) ? F32_CANONICAL_NAN : f32_bits(value))
TWO_ROW_TYPE(Words, ((Words){rows[lane], rows[WARP_SIZE + lane]}), value)
TWO_ROW_TYPE(u64, lane_64(rows, lane), words_of(value))
TWO_ROW_TYPE(s64, (s64)lane_64(rows, lane), words_of((u64)value))
TWO_ROW_TYPE(f64, f64_from_bits(lane_64(rows, lane)), words_of(f64_bits(value)))

// Evaluates `expression` in each lane after `reads`, and writes the instruction's first operand.
#define MAP_LANES(D, reads, expression)                                                            \
    do {                                                                                           \
        u32 results[2 * WARP_SIZE];                                                                \
        FOR_EACH_LANE (lane) {                                                                     \
            reads put_##D(results, lane, expression);                                              \
        }                                                                                          \
        u32 *result_rows = operand_row(warp, instruction->operands[0]);                            \
        write_row(result_rows, results, lanes);                                                    \
        if (sizeof(D) == 8) write_row(result_rows + WARP_SIZE, results + WARP_SIZE, lanes);        \
    } while (0)

#define READ_LANE(Type, name, position)                                                            \
    const Type name = get_##Type(operand_row(warp, instruction->operands[position]), lane);

// The statement forms, for a handler that first decides something for the whole warp.
#define MAP_1(D, A, expression) MAP_LANES(D, READ_LANE(A, a, 1), expression)
#define MAP_2(D, A, B, expression) MAP_LANES(D, READ_LANE(A, a, 1) READ_LANE(B, b, 2), expression)
#define MAP_3(D, A, B, C, expression)                                                              \
    MAP_LANES(D, READ_LANE(A, a, 1) READ_LANE(B, b, 2) READ_LANE(C, c, 3), expression)

#define LANEWISE_1(name, ...)                                                                      \
    DEFINE_HANDLER(name) {                                                                         \
        MAP_1(__VA_ARGS__);                                                                        \
    }
#define LANEWISE_2(name, ...)                                                                      \
    DEFINE_HANDLER(name) {                                                                         \
        MAP_2(__VA_ARGS__);                                                                        \
    }
#define LANEWISE_3(name, ...)                                                                      \
    DEFINE_HANDLER(name) {                                                                         \
        MAP_3(__VA_ARGS__);                                                                        \
    }
