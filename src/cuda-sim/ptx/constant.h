// Literals and constant expressions (PTX ISA 4.5). Where the manual is silent or contradicts
// itself, the result is the one that ptxas gives.
#pragma once

#include "cuda-sim/ptx/source.h"

typedef enum PtxConstantKind {
    CONSTANT_SIGNED,
    CONSTANT_UNSIGNED,
    CONSTANT_FLOAT64,
    CONSTANT_FLOAT32, // 0fXXXXXXXX, which no operator takes
} PtxConstantKind;

typedef struct PtxConstant {
    PtxConstantKind kind;
    PtxPosition position;
    union {
        uint64_t bits;
        double real; // CONSTANT_FLOAT64
    };
} PtxConstant;

static inline bool ptx_constant_is_integer(PtxConstant constant) {
    return constant.kind == CONSTANT_SIGNED || constant.kind == CONSTANT_UNSIGNED;
}

// The tokens are ones that the lexer has matched as such.
bool ptx_integer_literal(const PtxSource *source, PtxToken token, PtxConstant *result);
bool ptx_decimal_float_literal(const PtxSource *source, PtxToken token, PtxConstant *result);
PtxConstant ptx_hex_float_literal(PtxToken token);

bool ptx_require_integer(const PtxSource *source, PtxConstant constant);

// Each replaces `value`, its first operand, with the result.
bool ptx_unary(const PtxSource *source, PtxToken operation, PtxConstant *value);
bool ptx_cast(const PtxSource *source, PtxToken type, PtxConstant *value);
bool ptx_binary(const PtxSource *source, PtxConstant *value, PtxToken operation, PtxConstant right);
bool ptx_conditional(const PtxSource *source, PtxConstant *value, PtxConstant if_true,
                     PtxConstant if_false);
