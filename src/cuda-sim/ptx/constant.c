#include "cuda-sim/ptx/constant.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

// An operator is known by its characters: '+', or PAIR('<', '<').
#define PAIR(first, second) ((first) << 8 | (second))

static int operator_of(PtxToken token) {
    return token.length == 1 ? token.text[0] : PAIR(token.text[0], token.text[1]);
}

// False when a digit is not of the base, or the value needs more than 64 bits.
static bool read_digits(const char *digit, const char *end, unsigned base, uint64_t *value) {
    for (*value = 0; digit < end; digit++) {
        unsigned next = isdigit((unsigned char)*digit) ? *digit - '0' : (*digit | ' ') - 'a' + 10;
        if (next >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, next, value))
            return false;
    }
    return true;
}

bool ptx_integer_literal(const PtxSource *source, PtxToken token, PtxConstant *result) {
    const char *digits = token.text, *end = token.text + token.length;
    bool has_suffix = end[-1] == 'U';
    end -= has_suffix;
    unsigned base = 10;
    if (digits[0] == '0' && end - digits > 1) {
        char letter = digits[1] | ' ';
        base = letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
        digits += base == 8 ? 1 : 2;
    }
    uint64_t value;
    if (!read_digits(digits, end, base, &value))
        return fail_at(source, token.position, "'%.*s' does not fit in 64 bits", TOKEN_TEXT(token));
    bool is_unsigned = has_suffix || value > INT64_MAX;
    *result = (PtxConstant){is_unsigned ? CONSTANT_UNSIGNED : CONSTANT_SIGNED, token.position,
                            .bits = value};
    return true;
}

bool ptx_decimal_float_literal(const PtxSource *source, PtxToken token, PtxConstant *result) {
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!c_locale) out_of_host_memory();
    char *text = xstrndup(token.text, token.length);
    *result =
        (PtxConstant){CONSTANT_FLOAT64, token.position, .real = strtod_l(text, NULL, c_locale)};
    free(text);
    freelocale(c_locale);
    return isfinite(result->real) ||
           fail_at(source, token.position, "'%.*s' is too large for .f64", TOKEN_TEXT(token));
}

PtxConstant ptx_hex_float_literal(PtxToken token) {
    bool is_single = (token.text[1] | ' ') == 'f';
    PtxConstant result = {is_single ? CONSTANT_FLOAT32 : CONSTANT_FLOAT64, token.position};
    read_digits(token.text + 2, token.text + token.length, 16, &result.bits);
    return result;
}

bool ptx_require_integer(const PtxSource *source, PtxConstant constant) {
    return ptx_constant_is_integer(constant) ||
           fail_at(source, constant.position, "expected an integer, not a floating-point number");
}

static bool require_computable(const PtxSource *source, PtxConstant constant) {
    return constant.kind != CONSTANT_FLOAT32 ||
           fail_at(source, constant.position,
                   "a 0f literal cannot be part of an expression; write the result's own bits");
}

static bool require_alike(const PtxSource *source, PtxConstant left, PtxConstant right) {
    if (!require_computable(source, left) || !require_computable(source, right)) return false;
    return ptx_constant_is_integer(left) == ptx_constant_is_integer(right) ||
           fail_at(source, right.position,
                   "an expression cannot mix integers with floating-point numbers");
}

static bool set_truth(PtxConstant *value, bool truth) {
    value->kind = CONSTANT_SIGNED;
    value->bits = truth;
    return true;
}

bool ptx_unary(const PtxSource *source, PtxToken operation, PtxConstant *value) {
    int sign = operator_of(operation);
    bool takes_floats = sign == '+' || sign == '-';
    if (!(takes_floats ? require_computable : ptx_require_integer)(source, *value)) return false;
    value->position = operation.position;
    if (sign == '!') return set_truth(value, !value->bits);
    if (sign == '~')
        *value = (PtxConstant){CONSTANT_UNSIGNED, value->position, .bits = ~value->bits};
    if (sign == '-' && value->kind == CONSTANT_FLOAT64)
        value->real = -value->real;
    else if (sign == '-')
        value->bits = -value->bits;
    return true;
}

bool ptx_cast(const PtxSource *source, PtxToken type, PtxConstant *value) {
    bool to_signed = ptx_token_is(type, ".s64");
    if (!to_signed && !ptx_token_is(type, ".u64"))
        return fail_at(source, type.position, "the only casts are (.s64) and (.u64)");
    if (!ptx_require_integer(source, *value)) return false;
    value->kind = to_signed ? CONSTANT_SIGNED : CONSTANT_UNSIGNED;
    return true;
}

// False when the operator is not a comparison.
static bool compare(PtxConstant *value, int sign, bool less, bool equal, bool greater) {
    switch (sign) {
    case '<': return set_truth(value, less);
    case '>': return set_truth(value, greater);
    case PAIR('<', '='): return set_truth(value, less || equal);
    case PAIR('>', '='): return set_truth(value, greater || equal);
    case PAIR('=', '='): return set_truth(value, equal);
    case PAIR('!', '='): return set_truth(value, !equal);
    default: return false;
    }
}

// False when the operator takes only integers.
static bool combine_floats(PtxConstant *value, int sign, double right) {
    double left = value->real;
    switch (sign) {
    case '+': value->real = left + right; return true;
    case '-': value->real = left - right; return true;
    case '*': value->real = left * right; return true;
    case '/': value->real = left / right; return true;
    default: return compare(value, sign, left < right, left == right, right < left);
    }
}

static uint64_t divide_signed(uint64_t dividend, uint64_t divisor) {
    // The host traps on INT64_MIN / -1.
    return (int64_t)divisor == -1 ? -dividend : (uint64_t)((int64_t)dividend / (int64_t)divisor);
}

static void combine_integers(PtxConstant *value, int sign, PtxConstant right) {
    bool is_shift = sign == PAIR('<', '<') || sign == PAIR('>', '>');
    if (sign == '%' || (right.kind == CONSTANT_UNSIGNED && !is_shift))
        value->kind = CONSTANT_UNSIGNED;
    bool is_signed = value->kind == CONSTANT_SIGNED;
    uint64_t a = value->bits, b = right.bits;
    bool less = is_signed ? (int64_t)a < (int64_t)b : a < b;
    switch (sign) {
    case '+': value->bits = a + b; break;
    case '-': value->bits = a - b; break;
    case '*': value->bits = a * b; break;
    case '/': value->bits = is_signed ? divide_signed(a, b) : a / b; break;
    case '%': value->bits = a % b; break;
    case '&': value->bits = a & b; break;
    case '|': value->bits = a | b; break;
    case '^': value->bits = a ^ b; break;
    case PAIR('<', '<'): value->bits = a << b % 64; break;
    case PAIR('>', '>'):
        value->bits = is_signed ? (uint64_t)((int64_t)a >> b % 64) : a >> b % 64;
        break;
    case PAIR('&', '&'): set_truth(value, a && b); break;
    case PAIR('|', '|'): set_truth(value, a || b); break;
    default: compare(value, sign, less, a == b, !less && a != b);
    }
}

bool ptx_binary(const PtxSource *source, PtxConstant *value, PtxToken operation,
                PtxConstant right) {
    if (!require_alike(source, *value, right)) return false;
    int sign = operator_of(operation);
    bool is_integer = ptx_constant_is_integer(right);
    if ((sign == '/' || sign == '%') && (is_integer ? right.bits == 0 : right.real == 0))
        return fail_at(source, operation.position, "division by zero in a constant expression");
    if (is_integer) {
        combine_integers(value, sign, right);
        return true;
    }
    return combine_floats(value, sign, right.real) ||
           fail_at(source, operation.position, "'%.*s' takes only integers", TOKEN_TEXT(operation));
}

bool ptx_conditional(const PtxSource *source, PtxConstant *value, PtxConstant if_true,
                     PtxConstant if_false) {
    if (!ptx_require_integer(source, *value) || !require_alike(source, if_true, if_false))
        return false;
    value->bits = value->bits ? if_true.bits : if_false.bits;
    value->kind = if_false.kind == CONSTANT_UNSIGNED ? CONSTANT_UNSIGNED : if_true.kind;
    return true;
}
