// Comparison and selection.
#include "cuda-sim/exec/arithmetic/combine.h"
#include "cuda-sim/exec/arithmetic/float_rules.h"

// A comparison is the set of outcomes for which it holds.
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

ALWAYS_INLINE unsigned accepted_outcomes(const Instruction *instruction) {
    static const uint8_t outcomes[] = {
        [MOD_eq] = EQUAL,
        [MOD_ne] = LESS | GREATER,
        [MOD_lt] = LESS,
        [MOD_le] = LESS | EQUAL,
        [MOD_gt] = GREATER,
        [MOD_ge] = GREATER | EQUAL,
        [MOD_lo] = LESS,
        [MOD_ls] = LESS | EQUAL,
        [MOD_hi] = GREATER,
        [MOD_hs] = GREATER | EQUAL,
        [MOD_equ] = UNORDERED | EQUAL,
        [MOD_neu] = UNORDERED | LESS | GREATER,
        [MOD_ltu] = UNORDERED | LESS,
        [MOD_leu] = UNORDERED | LESS | EQUAL,
        [MOD_gtu] = UNORDERED | GREATER,
        [MOD_geu] = UNORDERED | GREATER | EQUAL,
        [MOD_num] = LESS | EQUAL | GREATER,
        [MOD_nan] = UNORDERED,
    };
    return outcomes[lowest_bit(instruction->modifiers.bits[0])];
}

#define ORDER(a, b) ((a) < (b) ? LESS : (a) == (b) ? EQUAL : GREATER)
#define FLOAT_ORDER(a, b) (isunordered(a, b) ? UNORDERED : ORDER(a, b))

ALWAYS_INLINE u32 order_words(Words a, Words b, u32 sign) {
    u32 low = ORDER(a.low, b.low), high = ORDER(a.high ^ sign, b.high ^ sign);
    return a.high == b.high ? low : high;
}

// setp's operands are p, q, a, b and c.
ALWAYS_INLINE void write_tests(Warp *warp, const Instruction *instruction, LaneMask lanes,
                               LaneMask p, LaneMask q) {
    const Operand *operands = instruction->operands;
    LaneMask c = read_predicate(warp, operands[4]);
    write_predicate(warp, operands[0], combine(instruction, p, c), lanes);
    write_predicate(warp, operands[1], combine(instruction, q, c), lanes);
}

// One loop serves every comparison of a type, so that there is no branch for the host to miss.
#define SETP(name, Type, outcome)                                                                  \
    DEFINE_HANDLER(name) {                                                                         \
        const u32 accepted = accepted_outcomes(instruction);                                       \
        UNUSED const u32 kept = subnormal_mask(instruction);                                       \
        LaneMask holds = 0;                                                                        \
        FOR_EACH_LANE (lane) {                                                                     \
            READ_LANE(Type, a, 2);                                                                 \
            READ_LANE(Type, b, 3);                                                                 \
            holds |= ones_if(accepted & (outcome)) & lane_bit[lane];                               \
        }                                                                                          \
        write_tests(warp, instruction, lanes, holds, ~holds);                                      \
    }

SETP(setp_u16, u32, ORDER(a << 16, b << 16))
SETP(setp_s16, u32, ORDER((s32)(a << 16), (s32)(b << 16)))
SETP(setp_u32, u32, ORDER(a, b))
SETP(setp_s32, s32, ORDER(a, b))
SETP(setp_u64, Words, order_words(a, b, 0))
SETP(setp_s64, Words, order_words(a, b, 1u << 31))
SETP(setp_f32, f32, FLOAT_ORDER(a, b))
SETP(setp_ftz_f32, f32, FLOAT_ORDER(flush(a, kept), flush(b, kept)))
SETP(setp_f64, f64, FLOAT_ORDER(a, b))

ALWAYS_INLINE bool is_pair(PtxType type) {
    return ptx_types[type].class == CLASS_PACKED;
}

// Compares the operand at `position` with the next, for any type. `at` is the element's first bit.
static LaneMask compare_any(const Warp *warp, const Instruction *instruction, LaneMask lanes,
                            unsigned position, PtxType type, unsigned at) {
    const FloatFormat *format = float_format(type);
    LaneMask holds = 0;
    FOR_EACH_BIT (lane, lanes) {
        Integer a = read_integer(warp, instruction, position, lane, type);
        Integer b = read_integer(warp, instruction, position + 1, lane, type);
        unsigned outcome = ORDER(a, b);
        if (is_pair(type) || ptx_types[type].class == CLASS_FLOAT) {
            f64 x = element_value(instruction, format, a >> at);
            f64 y = element_value(instruction, format, b >> at);
            outcome = FLOAT_ORDER(x, y);
        }
        if (outcome & accepted_outcomes(instruction)) holds |= lane_bit[lane];
    }
    return holds;
}

DEFINE_SCALAR_HANDLER(setp_half) {
    PtxType type = instruction->type;
    LaneMask p = compare_any(warp, instruction, lanes, 2, type, 0);
    LaneMask q = is_pair(type) ? compare_any(warp, instruction, lanes, 2, type, 16) : ~p;
    write_tests(warp, instruction, lanes, p, q);
}

DEFINE_SCALAR_HANDLER(set) {
    PtxType type = instruction->type, source = instruction->source_type;
    bool is_float = is_pair(type) || ptx_types[type].class == CLASS_FLOAT;
    u32 truth = is_float ? float_from_double(float_format(type), 1, ROUND_NEAREST_EVEN)
                         : low_bits(is_pair(source) ? 16 : 32);
    LaneMask c = read_predicate(warp, instruction->operands[3]), high = 0;
    LaneMask low = combine(instruction, compare_any(warp, instruction, lanes, 1, source, 0), c);
    if (is_pair(source))
        high = combine(instruction, compare_any(warp, instruction, lanes, 1, source, 16), c);
    FOR_EACH_BIT (lane, lanes)
        write_lane(warp, instruction, lane,
                   truth * lane_is_set(low, lane) | truth * lane_is_set(high, lane) << 16);
}

// The manual counts zero as normal.
DEFINE_SCALAR_HANDLER(testp) {
    LaneMask infinite = 0, nan = 0, subnormal = 0;
    FOR_EACH_BIT (lane, lanes) {
        u64 bits = read_lane(warp, instruction, 1, lane);
        int class = instruction->type == TYPE_f32 ? fpclassify(f32_from_bits((u32)bits))
                                                  : fpclassify(f64_from_bits(bits));
        infinite |= ones_if(class == FP_INFINITE) & lane_bit[lane];
        nan |= ones_if(class == FP_NAN) & lane_bit[lane];
        subnormal |= ones_if(class == FP_SUBNORMAL) & lane_bit[lane];
    }
    LaneMask holds = has_modifier(instruction, MOD_finite)       ? ~(infinite | nan)
                     : has_modifier(instruction, MOD_infinite)   ? infinite
                     : has_modifier(instruction, MOD_number)     ? ~nan
                     : has_modifier(instruction, MOD_notanumber) ? nan
                     : has_modifier(instruction, MOD_subnormal)  ? subnormal
                                                                 : ~(infinite | nan | subnormal);
    write_predicate(warp, instruction->operands[0], holds, lanes);
}

ALWAYS_INLINE u32 choose(LaneMask c, size_t lane, u32 a, u32 b) {
    return b ^ ((a ^ b) & ones_if(lane_is_set(c, lane)));
}

DEFINE_HANDLER(selp_32) {
    LaneMask c = read_predicate(warp, instruction->operands[3]);
    MAP_2(u32, u32, u32, choose(c, lane, a, b));
}

DEFINE_HANDLER(selp_64) {
    LaneMask c = read_predicate(warp, instruction->operands[3]);
    MAP_2(Words, Words, Words,
          ((Words){choose(c, lane, a.low, b.low), choose(c, lane, a.high, b.high)}));
}

DEFINE_SCALAR_HANDLER(slct) {
    FOR_EACH_BIT (lane, lanes) {
        u32 c = read_lane(warp, instruction, 3, lane);
        bool first = instruction->source_type == TYPE_s32
                         ? (s32)c >= 0
                         : flush(f32_from_bits(c), subnormal_mask(instruction)) >= 0;
        write_lane(warp, instruction, lane, read_lane(warp, instruction, first ? 1 : 2, lane));
    }
}

// The comparisons that each class of type allows.
#define BITWISE " eq|ne [and|or|xor] "
#define SIGNED " eq|ne|lt|le|gt|ge [and|or|xor] "
#define UNSIGNED " eq|ne|lt|le|gt|ge|lo|ls|hi|hs [and|or|xor] "
#define FLOAT " eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan [and|or|xor] "

#define SETP_OPERANDS "=p |p t t p?"
#define SET_ROW(syntax, slots, capability)                                                         \
    { "set" syntax, "=t s s p?", slots, SCALAR_HANDLER(set), SINCE_SM(capability) }

const Opcode compare_opcodes[] = {
    {"setp" BITWISE "b16", SETP_OPERANDS, "i", HANDLER(setp_u16)},
    {"setp" BITWISE "b32", SETP_OPERANDS, "i", HANDLER(setp_u32)},
    {"setp" BITWISE "b64", SETP_OPERANDS, "iI", HANDLER(setp_u64)},
    {"setp" UNSIGNED "u16", SETP_OPERANDS, "i", HANDLER(setp_u16)},
    {"setp" UNSIGNED "u32", SETP_OPERANDS, "i", HANDLER(setp_u32)},
    {"setp" UNSIGNED "u64", SETP_OPERANDS, "iI", HANDLER(setp_u64)},
    {"setp" SIGNED "s16", SETP_OPERANDS, "i", HANDLER(setp_s16)},
    {"setp" SIGNED "s32", SETP_OPERANDS, "i", HANDLER(setp_s32)},
    {"setp" SIGNED "s64", SETP_OPERANDS, "iI", HANDLER(setp_s64)},
    {"setp" FLOAT "f32", SETP_OPERANDS, "i", HANDLER(setp_f32)},
    {"setp" FLOAT "ftz f32", SETP_OPERANDS, "i", HANDLER(setp_ftz_f32)},
    {"setp" FLOAT "f64", SETP_OPERANDS, "d", HANDLER(setp_f64)},
    {"setp" FLOAT "[ftz] f16|f16x2", SETP_OPERANDS, "h", SCALAR_HANDLER(setp_half), SINCE_SM(53)},
    {"setp" FLOAT "bf16|bf16x2", SETP_OPERANDS, "h", SCALAR_HANDLER(setp_half), SINCE_SM(90)},

    SET_ROW(BITWISE "u32|s32|f32|f16 b16|b32", "iI", 0),
    SET_ROW(BITWISE "u32|s32|f32|f16 b64", "iII", 0),
    SET_ROW(UNSIGNED "u32|s32|f32|f16 u16|u32", "iI", 0),
    SET_ROW(UNSIGNED "u32|s32|f32|f16 u64", "iII", 0),
    SET_ROW(SIGNED "u32|s32|f32|f16 s16|s32", "iI", 0),
    SET_ROW(SIGNED "u32|s32|f32|f16 s64", "iII", 0),
    SET_ROW(FLOAT "[ftz] u32|s32|f32|f16 f32", "iI", 0),
    SET_ROW(FLOAT "u32|s32|f32|f16 f64", "dI", 0),
    SET_ROW(FLOAT "[ftz] u16|s16|u32|s32|f16 f16", "h", 53),
    SET_ROW(FLOAT "[ftz] u32|s32|f16x2 f16x2", "h", 53),
    SET_ROW(FLOAT "u16|s16|u32|s32|bf16 bf16", "h", 90),
    SET_ROW(FLOAT "u32|s32|bf16x2 bf16x2", "h", 90),
    SET_ROW(BITWISE "bf16 b16|b32|b64", "iI", 90),
    SET_ROW(UNSIGNED "bf16 u16|u32|u64", "iI", 90),
    SET_ROW(SIGNED "bf16 s16|s32|s64", "iI", 90),
    SET_ROW(FLOAT "bf16 f16|f32|f64", "iI", 90),

    {"testp finite|infinite|number|notanumber|normal|subnormal f32", "=p t", "iI",
     SCALAR_HANDLER(testp)},
    {"testp finite|infinite|number|notanumber|normal|subnormal f64", "=p t", "iiI",
     SCALAR_HANDLER(testp)},

    {"selp b16|u16|s16|b32|u32|s32|f32", "=t t t p", "i", HANDLER(selp_32)},
    {"selp b64|u64|s64|f64", "=t t t p", "ii", HANDLER(selp_64)},
    {"slct b16|u16|s16|b32|u32|s32|f32 s32", "=t t t s", "iI", SCALAR_HANDLER(slct)},
    {"slct b64|u64|s64|f64 s32", "=t t t s", "iIi", SCALAR_HANDLER(slct)},
    {"slct [ftz] b16|u16|s16|b32|u32|s32|f32 f32", "=t t t s", "iI", SCALAR_HANDLER(slct)},
    {"slct [ftz] b64|u64|s64|f64 f32", "=t t t s", "iIi", SCALAR_HANDLER(slct)},
    {0},
};
