#include "cuda-sim/ptx/parsing.h"

#include <fenv.h>

static const PtxOperand *operand_of(const char *expression) {
    char *body = xasprintf("op %s;", expression);
    const PtxFunction *kernel = parse_body(body);
    free(body);
    return kernel->instructions.items[0].operands.items;
}

static int64_t value_of(const char *expression, PtxOperandKind kind) {
    const PtxOperand *operand = operand_of(expression);
    CHECK_EQUAL(operand->kind, kind);
    return operand->integer;
}

#define CHECK_INTEGER(expression, value) CHECK_EQUAL(value_of(expression, OPERAND_INTEGER), value)
#define CHECK_DOUBLE(expression, bits) CHECK_EQUAL(value_of(expression, OPERAND_FLOAT64), bits)

TEST(integer_literals) {
    CHECK_INTEGER("0", 0);
    CHECK_INTEGER("0U", 0);
    CHECK_INTEGER("017", 15);
    CHECK_INTEGER("0XfF", 255);
    CHECK_INTEGER("0b101U", 5);
    CHECK_INTEGER("18446744073709551615", UINT64_MAX);
    CHECK_INTEGER("WARP_SZ", 32);
}

TEST(operators_bind_as_in_c) {
    CHECK_INTEGER("2 + 3 * 4", 14);
    CHECK_INTEGER("(2 + 3) * 4", 20);
    CHECK_INTEGER("20 - 5 - 3", 12);
    CHECK_INTEGER("1 << 2 + 1", 8);
    CHECK_INTEGER("1 | 6 ^ 3 & 2", 5);
    CHECK_INTEGER("2 & 2 == 2", 0);
    CHECK_INTEGER("1 || 0 && 0", 1);
    CHECK_INTEGER("3 > 2 != 2 >= 3", 1);
    CHECK_INTEGER("2 <= 2", 1);
    CHECK_INTEGER("1 ? 2 : 0 ? 3 : 4", 2);
    CHECK_INTEGER("!5 + ~0 + +3 - -4", 6);
}

TEST(signedness_follows_the_operands) {
    CHECK_INTEGER("-7 / 2", -3);
    CHECK_INTEGER("-8 / 2U", INT64_MAX - 3);
    CHECK_INTEGER("-8 >> 1U", -4);
    CHECK_INTEGER("(.u64)-1 >> 63", 1);
    CHECK_INTEGER("(.s64)0xffffffffffffffff < 0", 1);
    CHECK_INTEGER("0x8000000000000000 < 0", 0);
    CHECK_INTEGER("-1 < 0U", 0);
    CHECK_INTEGER("~0 < 0", 0);
    CHECK_INTEGER("-7 % 5", 4); // 2^64 - 7 leaves 4
    CHECK_INTEGER("(1 ? -1 : 0U) < 0", 0);
    CHECK_INTEGER("(-9223372036854775807 - 1) / -1", INT64_MIN);
}

TEST(open_questions_are_settled_as_ptxas_13_does) {
    CHECK_INTEGER("1 << 65", 2);
    CHECK_INTEGER("7 % 4 - 4 < 0", 0);
    CHECK_INTEGER("(1 & 1) - 2 < 0", 1);
}

TEST(floats) {
    CHECK_EQUAL(value_of("0F7fc00001", OPERAND_FLOAT32), 0x7fc00001);
    CHECK_DOUBLE("0dBFF0000000000001", 0xbff0000000000001);
    CHECK_DOUBLE("1.", 0x3ff0000000000000);
    CHECK_DOUBLE(".5e1", 0x4014000000000000);
    CHECK_DOUBLE("25E-2", 0x3fd0000000000000);
    CHECK_DOUBLE("-0.0", 0x8000000000000000);
    CHECK_DOUBLE("(1.5 + 0.5) * 3.0 / 4.0 - 0.5", 0x3ff0000000000000);
    CHECK_DOUBLE("1.0 < 2.0 ? 2.0 : 4.0", 0x4000000000000000);
}

TEST(the_callers_rounding_mode_is_neither_used_nor_lost) {
    fesetround(FE_DOWNWARD);
    CHECK_DOUBLE("0.1", 0x3fb999999999999a);
    CHECK_EQUAL(fegetround(), FE_DOWNWARD);
    fesetround(FE_TONEAREST);
}

TEST(bad_constants) {
    CHECK_STRING(body_error("op 1 / 0;"), "t.ptx:2:6: division by zero in a constant expression");
    CHECK_CONTAINS(body_error("op 1 % 0;"), "2:6: division by zero");
    CHECK_CONTAINS(body_error("op 1.0 / 0.0;"), "2:8: division by zero");
    CHECK_CONTAINS(body_error("op 1 + 2.0;"), "2:8: an expression cannot mix integers with");
    CHECK_CONTAINS(body_error("op 1.0 << 2.0;"), "2:8: '<<' takes only integers");
    CHECK_CONTAINS(body_error("op ~1.0;"), "2:5: expected an integer");
    CHECK_CONTAINS(body_error("op -0f3f800000;"), "2:5: a 0f literal cannot be part of");
    CHECK_CONTAINS(body_error("op (.u32)1;"), "2:5: the only casts are (.s64) and (.u64)");
    CHECK_CONTAINS(body_error("op 18446744073709551616;"), "does not fit in 64 bits");
    CHECK_CONTAINS(body_error("op 1e999;"), "2:4: '1e999' is too large for .f64");
    CHECK_CONTAINS(body_error("op 09;"), "2:4: '09' is not a number");
    CHECK_CONTAINS(body_error("op 0f3f80;"), "2:4: '0f3f80' is not a number");
    CHECK_CONTAINS(body_error("op 1.5f;"), "2:4: '1.5f' is not a number");
}
