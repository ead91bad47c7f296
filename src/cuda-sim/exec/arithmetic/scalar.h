// Operand access for the rarer forms. One handler serves every type, one active lane at a time, and
// has a single build.
#pragma once

#include "cuda-sim/exec/arithmetic/lanewise.h"

#define UNUSED __attribute__((unused))

#define DEFINE_SCALAR_HANDLER(name) static void name(HANDLER_PARAMETERS)
#define SCALAR_HANDLER(name)                                                                       \
    { name, name }

// Holds any PTX integer as its mathematical value.
typedef __int128 Integer;

ALWAYS_INLINE unsigned type_bits(PtxType type) {
    return 8 * ptx_types[type].bytes;
}

ALWAYS_INLINE bool is_signed(PtxType type) {
    return ptx_types[type].class == CLASS_SIGNED;
}

// The value of the lowest `width` bits, for a width from 1 to 64.
ALWAYS_INLINE Integer extend(u64 bits, unsigned width, bool has_sign) {
    u64 mask = low_bits(width), sign = has_sign ? mask ^ mask >> 1 : 0;
    return (Integer)((bits & mask) ^ sign) - sign;
}

ALWAYS_INLINE Integer saturate(Integer value, unsigned width, bool has_sign) {
    Integer most = low_bits(width) >> has_sign, least = has_sign ? -most - 1 : 0;
    return value < least ? least : value > most ? most : value;
}

// Zero for a position past the last operand.
ALWAYS_INLINE u64 read_lane(const Warp *warp, const Instruction *instruction, unsigned position,
                            size_t lane) {
    if (position >= instruction->operand_count) return 0;
    Operand operand = instruction->operands[position];
    const u32 *rows = operand_row(warp, operand);
    return operand.rows == 2 ? lane_64(rows, lane) : rows[lane];
}

ALWAYS_INLINE Integer read_integer(const Warp *warp, const Instruction *instruction,
                                   unsigned position, size_t lane, PtxType type) {
    return extend(read_lane(warp, instruction, position, lane), type_bits(type), is_signed(type));
}

// Writes the first operand, as wide as its register is.
ALWAYS_INLINE void write_lane(Warp *warp, const Instruction *instruction, size_t lane, u64 value) {
    u32 *rows = operand_row(warp, instruction->operands[0]);
    rows[lane] = (u32)value;
    if (instruction->operands[0].rows == 2) rows[WARP_SIZE + lane] = (u32)(value >> 32);
}

#define READ_INTEGER(name, position)                                                               \
    UNUSED const Integer name = read_integer(warp, instruction, position, lane, type)

// Defines a handler from an expression of the sources a to d, as Integers of the instruction's
// `type`. That cuts a u32 source of a 16-bit instruction. The result wraps.
#define ANY_INTEGER(name, expression)                                                              \
    DEFINE_SCALAR_HANDLER(name) {                                                                  \
        const PtxType type = instruction->type;                                                    \
        FOR_EACH_BIT (lane, lanes) {                                                               \
            READ_INTEGER(a, 1);                                                                    \
            READ_INTEGER(b, 2);                                                                    \
            READ_INTEGER(c, 3);                                                                    \
            READ_INTEGER(d, 4);                                                                    \
            write_lane(warp, instruction, lane, (u64)(expression));                                \
        }                                                                                          \
    }

// Multiplies modulo 2^128, since the product of two u64 need not fit an Integer.
ALWAYS_INLINE u64 product_from_bit(Integer a, Integer b, unsigned first_bit) {
    return (u64)((unsigned __int128)a * (unsigned __int128)b >> first_bit);
}
