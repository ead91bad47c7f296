#include "cuda-sim/ptx/parsing.h"

#include <inttypes.h>

static void describe_list(Error *text, const PtxOperand *items, uint32_t count,
                          const char *between);

// Writes an operand back as text, with a prefix that tells each kind of name from the others.
static void describe(Error *text, const PtxOperand *operand) {
    static const char *const brackets[] = {
        [OPERAND_ADDRESS] = "[]", [OPERAND_VECTOR] = "{}", [OPERAND_LIST] = "()"};
    error_append(text, "%s%s", operand->inverted ? "!" : "", operand->negated ? "-" : "");
    switch (operand->kind) {
    case OPERAND_VARIABLE:
        error_append(text, "%s", operand->variable->name);
        if (operand->variable->range) error_append(text, "#%u", operand->number);
        if (operand->selector) error_append(text, "/%s", operand->selector);
        break;
    case OPERAND_SPECIAL: error_append(text, "special:%s", operand->special); break;
    case OPERAND_LABEL: error_append(text, "label:%s", operand->label->name); break;
    case OPERAND_FUNCTION: error_append(text, "function:%s", operand->function->name); break;
    case OPERAND_INTEGER: error_append(text, "%" PRId64, operand->integer); return;
    case OPERAND_FLOAT32:
    case OPERAND_FLOAT64: error_append(text, "float:%" PRIx64, operand->integer); return;
    case OPERAND_SINK: error_append(text, "_"); break;
    case OPERAND_PAIR: describe_list(text, operand->items, operand->count, "|"); break;
    default:
        error_append(text, "%c", brackets[operand->kind][0]);
        describe_list(text, operand->items, operand->count, " ");
        error_append(text, "%c", brackets[operand->kind][1]);
    }
    if (operand->integer) error_append(text, "%+" PRId64, operand->integer);
}

static void describe_list(Error *text, const PtxOperand *items, uint32_t count,
                          const char *between) {
    for (uint32_t i = 0; i < count; i++) {
        if (i) error_append(text, "%s", between);
        describe(text, &items[i]);
    }
}

static const char *operands_of(const char *body) {
    static Error text;
    const PtxInstruction *instruction = parse_body(body)->instructions.items;
    text.message[0] = '\0';
    describe_list(&text, instruction->operands.items, instruction->operands.count, " ");
    return text.message;
}

static const char *opcode_of(const char *body) {
    return parse_body(body)->instructions.items[0].opcode;
}

TEST(any_mnemonic_takes_any_modifiers) {
    CHECK_STRING(opcode_of("frobnicate.f32.global;"), "frobnicate.f32.global");
    CHECK_STRING(opcode_of("ld.weak.shared::cta.L2::128B.v2.b32 %r1;"),
                 "ld.weak.shared::cta.L2::128B.v2.b32");
    CHECK_STRING(opcode_of("tex.2d.32x32b.1d.collector::a::fill{%r1};"),
                 "tex.2d.32x32b.1d.collector::a::fill");
    CHECK_STRING(opcode_of("fence.proxy.alias;"), "fence.proxy.alias");
    CHECK_STRING(opcode_of("barrier.aligned.param::entry;"), "barrier.aligned.param::entry");
    CHECK_STRING(opcode_of("ld .global /* gap */\n\t.u32 %r1;"), "ld.global.u32");
    CHECK_STRING(opcode_of("call .uni k;"), "call.uni");
}

TEST(equal_spellings_share_a_pointer) {
    const PtxInstruction *code = parse_body("add.s32; add.u32; add .s32;")->instructions.items;
    CHECK(code[0].opcode == code[2].opcode);
    CHECK(code[0].opcode != code[1].opcode);
}

TEST(guards_and_positions) {
    const PtxInstruction *code =
        parse_body("ret;\n  @!%p2 mov %r1, 5; @%p1 ret;")->instructions.items;
    CHECK(!code[0].guard);
    CHECK_EQUAL(code[0].operands.count, 0);
    CHECK(code[1].guard->inverted);
    CHECK_EQUAL(code[1].guard->number, 2);
    CHECK_EQUAL(code[1].position.line, 3);
    CHECK_EQUAL(code[1].position.column, 9);
    CHECK_EQUAL(code[1].operands.count, 2);
    CHECK_EQUAL(code[1].operands.items[1].position.column, 18);
    CHECK(!code[2].guard->inverted);
}

TEST(names) {
    CHECK_STRING(operands_of("op %r0, !%p3, table, table+4*2, k, _;"),
                 "%r#0 !%p#3 table table+8 function:k _");
    CHECK_STRING(operands_of("op %tid.x, %ctaid .y, %r20;"),
                 "special:%tid.x special:%ctaid.y special:%r20");
    CHECK_STRING(operands_of("vmad %r1.h0, -%r2.b3210, -%r3, -4, !0;"),
                 "%r#1/h0 -%r#2/b3210 -%r#3 -4 1");
    CHECK_STRING(operands_of(".reg .v4 .f32 v, w<2>; op v.x, w1.a, v;"), "v/x w#1/a v");
    CHECK_STRING(operands_of(".reg .b32 add, call; add add, call;"), "add call");
}

TEST(addresses) {
    CHECK_STRING(operands_of("op [%r1], [%r1+-4], [table + 2*8], [100], [%r2].unified;"),
                 "[%r#1] [%r#1-4] [table+16] [100] [%r#2]");
    CHECK_STRING(operands_of("op table[2], table[%r1], table[%r1+3];"),
                 "[table+8] [table %r#1] [table+12 %r#1]");
    CHECK_STRING(operands_of("tex [table, %r1, {%r2, 0}], [%r3, {%r4}];"),
                 "[table %r#1 {%r#2 0}] [%r#3 {%r#4}]");
}

TEST(vectors_and_pairs) {
    CHECK_STRING(operands_of("op {%r1}, {_, %tid.x, 0f3F800000};"),
                 "{%r#1} {_ special:%tid.x float:3f800000}");
    CHECK_STRING(operands_of("op %r1|%p1, _|%p2, {%r1, %r2}|%p0, 1|2;"),
                 "%r#1|%p#1 _|%p#2 {%r#1 %r#2}|%p#0 3");
}

TEST(calls) {
    CHECK_STRING(operands_of("call (%r1), k, (5);"), "(%r#1) function:k (5)");
    CHECK_STRING(operands_of("call.uni k, ();"), "function:k ()");
    CHECK_STRING(operands_of("p: .callprototype (.param .b32 _) _ (.param .align 8 .b8 _[12], "
                             ".reg .b32 x) .abi_preserve 8; call (_), %r1, (%r2, (1+2)), p;"),
                 "(_) %r#1 (%r#2 3) label:p");
}

TEST(bad_operands) {
    CHECK_STRING(body_error("mov %r1, %r2\nret;"), "t.ptx:3:1: expected ';' but found 'ret'");
    CHECK_STRING(body_error("mov %r1,;"), "t.ptx:2:9: expected a name or a number but found ';'");
    CHECK_STRING(body_error("ld [%r1;"), "t.ptx:2:8: expected ']' or ',' but found ';'");
    CHECK_CONTAINS(body_error("ld [%r1-4];"), "2:8: PTX writes a negative offset with +-");
    CHECK_CONTAINS(body_error("ld [%r1+1.0];"), "2:9: expected an integer");
    CHECK_CONTAINS(body_error("ld [%r1].unfied;"), "2:9: expected '.unified' but found '.unfied'");
    CHECK_CONTAINS(body_error("ld %r1[2];"), "2:4: only a variable in memory takes an index");
    CHECK_CONTAINS(body_error("mov tid.x;"), "2:5: 'tid' is not declared");
    CHECK_CONTAINS(body_error("mov k.x;"), "2:6: a function has no '.x'");
}
