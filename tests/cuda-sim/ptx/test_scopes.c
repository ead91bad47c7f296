#include "cuda-sim/ptx/parsing.h"

static const PtxOperand *operand_at(const PtxFunction *function, unsigned instruction,
                                    unsigned operand) {
    REQUIRE(instruction < function->instructions.count);
    REQUIRE(operand < function->instructions.items[instruction].operands.count);
    return &function->instructions.items[instruction].operands.items[operand];
}

static const PtxLabel *label_at(const PtxFunction *function, unsigned instruction) {
    const PtxOperand *operand = operand_at(function, instruction, 0);
    REQUIRE(operand->kind == OPERAND_LABEL);
    return operand->label;
}

TEST(a_block_hides_names_only_while_it_is_open) {
    const PtxFunction *k = parse_body(".reg .b32 t; op t; { .reg .b64 t, table; op t, table; }"
                                      "{ .reg .b16 t; op t; } op t, table;");
    CHECK_EQUAL(operand_at(k, 0, 0)->variable->type, TYPE_b32);
    CHECK_EQUAL(operand_at(k, 1, 0)->variable->type, TYPE_b64);
    CHECK(operand_at(k, 1, 1)->variable->owner == k);
    CHECK_EQUAL(operand_at(k, 2, 0)->variable->type, TYPE_b16);
    CHECK(operand_at(k, 3, 0)->variable == operand_at(k, 0, 0)->variable);
    CHECK(operand_at(k, 3, 1)->variable->owner == NULL);
    CHECK_EQUAL(k->variables.count, 6);
    for (uint32_t i = 0; i < k->variables.count; i++)
        CHECK_EQUAL(k->variables.items[i]->index, i);
}

TEST(a_range_hides_only_the_names_it_has) {
    const PtxFunction *k =
        parse_body(".reg .b16 x1; { .reg .b64 %r<3>, %r9, x<2>; op %r2, %r3, %r9, x1;"
                   "{ op %r9; } } op %r2, %r9, x1;");
    CHECK_EQUAL(operand_at(k, 0, 0)->variable->range, 3);
    CHECK_EQUAL(operand_at(k, 0, 1)->variable->range, 20);
    CHECK_STRING(operand_at(k, 0, 2)->variable->name, "%r9");
    CHECK_EQUAL(operand_at(k, 0, 2)->number, 0);
    CHECK_EQUAL(operand_at(k, 0, 3)->variable->range, 2);
    CHECK_STRING(operand_at(k, 1, 0)->variable->name, "%r9");
    CHECK_EQUAL(operand_at(k, 2, 0)->variable->range, 20);
    CHECK_EQUAL(operand_at(k, 2, 1)->number, 9);
    CHECK_EQUAL(operand_at(k, 2, 2)->variable->type, TYPE_b16);
}

TEST(a_stem_may_end_in_digits) {
    const PtxFunction *k = parse_body(".reg .b16 %b16<12>; op %b160, %b1611, %b1612, %r16;");
    CHECK_STRING(operand_at(k, 0, 0)->variable->name, "%b16");
    CHECK_EQUAL(operand_at(k, 0, 0)->number, 0);
    CHECK_EQUAL(operand_at(k, 0, 1)->number, 11);
    CHECK_EQUAL(operand_at(k, 0, 2)->kind, OPERAND_SPECIAL);
    CHECK_EQUAL(operand_at(k, 0, 3)->number, 16);
}

TEST(only_registers_stay_a_range) {
    const PtxFunction *k = parse_body(".reg .b32 many<16000000>, none<0>; .local .u32 slot<3>;"
                                      "op many15999999, slot2;");
    CHECK_EQUAL(k->variables.count, 2 + 1 + 3);
    CHECK_EQUAL(operand_at(k, 0, 0)->number, 15999999);
    CHECK_STRING(operand_at(k, 0, 1)->variable->name, "slot2");
    CHECK_EQUAL(operand_at(k, 0, 1)->variable->range, 0);
}

TEST(labels_are_found_forwards_backwards_and_outwards) {
    const PtxFunction *k = parse_body("top: bra %end; { { bra top; bra add; } add: } ret; %end:");
    CHECK_EQUAL(label_at(k, 0)->instruction, 4);
    CHECK_EQUAL(label_at(k, 1)->instruction, 0);
    CHECK_EQUAL(label_at(k, 2)->instruction, 3);
}

TEST(a_blocks_own_label_wins_even_when_it_comes_later) {
    const PtxFunction *k = parse_body("L: bra L; { bra L; L: } { bra L; nop; L: } bra L;");
    CHECK_EQUAL(label_at(k, 0)->instruction, 0);
    CHECK_EQUAL(label_at(k, 1)->instruction, 2);
    CHECK_EQUAL(label_at(k, 2)->instruction, 4);
    CHECK_EQUAL(label_at(k, 4)->instruction, 0);
}

TEST(target_lists) {
    const PtxFunction *k = parse_body("b: .branchtargets last, N<2>; c: .calltargets k, k;"
                                      "N0: op b; N1: op c; last:");
    const PtxLabel *branches = label_at(k, 0), *calls = label_at(k, 1);
    CHECK_EQUAL(branches->kind, LABEL_BRANCH_TARGETS);
    REQUIRE(branches->targets.count == 3);
    CHECK_EQUAL(branches->targets.items[0].label->instruction, 2);
    CHECK_EQUAL(branches->targets.items[1].label->instruction, 0);
    CHECK_EQUAL(branches->targets.items[2].label->instruction, 1);
    CHECK_EQUAL(calls->kind, LABEL_CALL_TARGETS);
    REQUIRE(calls->targets.count == 2);
    CHECK(calls->targets.items[1].function == k);
    CHECK_CONTAINS(body_error("b: .branchtargets %r1;"), "2:19: a branch target must be the label");
    CHECK_CONTAINS(body_error("b: .branchtargets b;"), "2:19: a branch target must be the label");
    CHECK_CONTAINS(body_error("c: .calltargets f;"), "2:17: 'f' is not a function declared before");
}

TEST(undeclared_names) {
    CHECK_STRING(body_error("bra DNOE; DONE:"),
                 "t.ptx:2:5: 'DNOE' is not declared before this use, and is not a label of this "
                 "block or of one around it; did you mean 'DONE'?");
    CHECK_CONTAINS(body_error("{ L: } bra L;"), "2:12: 'L' is not declared");
    CHECK_CONTAINS(body_error("{ .reg .b32 t; } op t;"), "2:21: 't' is not declared");
    CHECK_CONTAINS(body_error("op t; .reg .b32 t;"), "2:4: 't' is not declared");
    CHECK_CONTAINS(body_error("@p ret;"), "2:2: 'p' is not declared");
    CHECK_CONTAINS(items_error(".func f { L: }\n.func g { bra L; }"), "3:15: 'L' is not declared");
}

TEST(duplicates) {
    CHECK_STRING(body_error(".reg .b32 t;\nt:"), "t.ptx:3:1: 't' is already defined on line 2");
    CHECK_CONTAINS(body_error("L: L:"), "2:4: 'L' is already defined");
    CHECK_CONTAINS(body_error(".reg .b64 %r<30>;"), "2:11: '%r' is already defined on line 1");
    CHECK_STRING(body_error(".reg .b64 %r5;"),
                 "t.ptx:2:11: '%r5' is also defined by %r<20> on line 1");
    CHECK_CONTAINS(body_error(".reg .b64 z5, z<9>;"), "2:11: 'z5' is also defined by z<9>");
    CHECK_STRING(body_error(".reg .b64 %r, %r20;"), "accepted");
    CHECK_CONTAINS(items_error(".func f(.reg .b32 a) { .reg .b32 a; }"), "2:34: 'a' is already");
    CHECK_CONTAINS(items_error(".func f {} .func f {}"), "2:18: 'f' is already defined");
    CHECK_CONTAINS(items_error(".global .b8 f; .func f;"), "2:22: 'f' is already defined");
    CHECK_CONTAINS(items_error(".func f; .global .b8 f;"), "2:22: 'f' is already defined");
    CHECK_CONTAINS(items_error(".global .b8 x, x;"), "2:16: 'x' is already defined");
}
