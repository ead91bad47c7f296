#include "cuda-sim/ptx/parsing.h"

#include <string.h>

static const PtxVariable *variable_x(const char *items) {
    const PtxVariable *x = ptx_find_variable(parse_items(items), "x");
    REQUIRE(x);
    return x;
}

static bool starts_as(const PtxVariable *variable, const void *values, size_t bytes) {
    return variable->initial_bytes == bytes && memcmp(variable->initial, values, bytes) == 0;
}

#define CHECK_INITIAL(variable, Type, ...)                                                         \
    CHECK(starts_as(variable, (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__})))

TEST(sizes_and_alignments) {
    const PtxVariable *x = variable_x(".visible .shared .v4 .u16 w[7], x[19][3];");
    CHECK_EQUAL(x->space, SPACE_SHARED);
    CHECK_EQUAL(x->linkage, LINKAGE_VISIBLE);
    CHECK_EQUAL(x->vector_length, 4);
    CHECK_EQUAL(x->bytes, 19 * 3 * 8);
    CHECK_EQUAL(x->alignment, 8);
    CHECK_EQUAL(x->index, 1);
    CHECK_EQUAL(variable_x(".align 64 .const .b8 x;")->alignment, 64);
    CHECK_EQUAL(variable_x(".extern .shared .align 16 .b8 x[];")->bytes, 0);
    CHECK_EQUAL(variable_x(".common .global .b8 x[1 << 39] = {1};")->initial_bytes, 1);
    CHECK(variable_x(".global .attribute(.managed) .align 4 .u32 x;")->is_managed);
    CHECK(!variable_x(".global .attribute(.unified(19, 95)) .f32 x;")->is_managed);
}

TEST(initial_values) {
    CHECK_INITIAL(variable_x(".global .s16 x = -2;"), int16_t, -2);
    CHECK_INITIAL(variable_x(".const .f32 x[4] = {0.1, 0f40000000};"), float, 0.1F, 2);
    CHECK_INITIAL(variable_x(".const .f64 x = 1.0 / 4.0;"), double, 0.25);
    CHECK_INITIAL(variable_x(".global .u8 x[] = {257, 0xff00(0x1234)};"), uint8_t, 1, 0x12);
    CHECK_INITIAL(variable_x(".global .b128 x = 5;"), uint64_t, 5, 0);
    CHECK_INITIAL(variable_x(".global .v2 .u32 x[2] = {{1, 2}, {3, 4}};"), uint32_t, 1, 2, 3, 4);
    const PtxVariable *x = variable_x(".global .u32 x[][3] = {{1}, {}, {2, 3}};");
    CHECK_EQUAL(x->bytes, 3 * 3 * 4);
    CHECK_INITIAL(x, uint32_t, 1, 0, 0, 0, 0, 0, 2, 3);
    x = variable_x(".global .samplerref x = {addr_mode_0 = clamp_to_border, width = 4};");
    CHECK_EQUAL(x->type, TYPE_samplerref);
}

TEST(addresses_in_initialisers) {
    const PtxVariable *x = variable_x(".const .u32 generic[4]; .func f;"
                                      ".global .u64 x[] = {7, generic, generic(generic)+8, f};");
    REQUIRE(x->relocations.count == 3);
    const PtxRelocation *found = x->relocations.items;
    CHECK_INITIAL(x, uint64_t, 7, 0, 0, 0);
    CHECK_STRING(found[0].variable->name, "generic");
    CHECK(found[0].offset == 8 && found[0].bytes == 8 && !found[0].generic && !found[0].addend);
    CHECK(found[1].offset == 16 && found[1].generic && found[1].addend == 8);
    CHECK_STRING(found[2].function->name, "f");

    x = variable_x(".global .u32 a; .global .u8 x[] = {0xff(a), 0xFF0000(generic(a)+4)};");
    REQUIRE(x->relocations.count == 2);
    found = x->relocations.items;
    CHECK(found[0].bytes == 1 && found[0].shift == 0);
    CHECK(found[1].offset == 1 && found[1].shift == 16 && found[1].generic && found[1].addend == 4);
}

TEST(an_extern_variable_and_its_definition_are_one) {
    const PtxModule *module =
        parse_items(".extern .global .u64 x[]; .global .u64 early = x;"
                    ".visible .global .u64 x[2] = {x}; .extern .global .u64 x[];");
    const PtxVariable *x = ptx_find_variable(module, "x");
    CHECK_EQUAL(module->variables.count, 2);
    CHECK(module->variables.items[x->index] == x);
    CHECK_EQUAL(x->bytes, 16);
    CHECK_EQUAL(x->linkage, LINKAGE_VISIBLE);
    CHECK(ptx_find_variable(module, "early")->relocations.items[0].variable == x);
}

TEST(bad_variables) {
    CHECK_STRING(items_error(".global x;"), "t.ptx:2:9: 'x' needs a type, such as .b32");
    CHECK_CONTAINS(items_error(".global .u33 x;"), "2:9: '.u33' is not a type");
    CHECK_CONTAINS(items_error(".global .u32 .f32 x;"), "2:14: a variable has only one type");
    CHECK_CONTAINS(items_error(".global .const .u32 x;"),
                   "2:9: a variable has only one state space");
    CHECK_CONTAINS(items_error(".global .align 3 .u32 x;"), "2:16: an alignment must be a power");
    CHECK_CONTAINS(items_error(".global .pred x;"), "2:15: 'x' is a predicate");
    CHECK_CONTAINS(items_error(".global .v4 .f64 x;"), "'x' is a vector of more than 128 bits");
    CHECK_CONTAINS(items_error(".reg .u32 x;"), "exists only inside a function");
    CHECK_CONTAINS(items_error(".global .u32 x[];"), "2:14: the array 'x' needs a size");
    CHECK_CONTAINS(items_error(".global .u32 x[2][];"), "2:19: only an array's first dimension");
    CHECK_CONTAINS(items_error(".global .u32 x[-1];"), "2:16: an array's size cannot be negative");
    CHECK_CONTAINS(items_error(".extern .global .u32 x; .global .u64 x;"),
                   "another state space, type");
    CHECK_CONTAINS(body_error(".reg .u32 x[4];"),
                   "2:11: 'x' is a register, so it cannot be an array");
}

TEST(bad_initialisers) {
    CHECK_STRING(items_error(".global .u8 x[2] = {1, 2, 3};"),
                 "t.ptx:2:27: too many values: this list has room for 2");
    CHECK_CONTAINS(items_error(".global .u8 x[2][2] = {1};"), "2:24: expected a { } list here");
    CHECK_CONTAINS(items_error(".global .u8 x = {1};"), "2:17: expected a single value here");
    CHECK_CONTAINS(items_error(".global .f32 x = 1;"), "2:18: an integer cannot initialise a .f32");
    CHECK_CONTAINS(items_error(".global .u32 x = 1.0;"), "number cannot initialise a .u32");
    CHECK_CONTAINS(items_error(".shared .u32 x = 1;"), "only .global and .const variables can");
    CHECK_CONTAINS(items_error(".extern .global .u32 x = 1;"), "an .extern variable cannot have");
    CHECK_CONTAINS(items_error(".global .u64 x = y;"), "2:18: 'y' is not declared");
    CHECK_CONTAINS(items_error(".shared .u8 s; .global .u64 x = s;"),
                   "'s' is not .global or .const");
    CHECK_CONTAINS(items_error(".global .u8 a, x = a;"),
                   "2:20: a .u8 variable cannot hold an address");
    CHECK_CONTAINS(items_error(".global .u8 x = 0xf0(1);"),
                   "2:17: a mask must select one whole byte");
    CHECK_CONTAINS(items_error(".global .texref x = {wdith = 1};"), "2:22: 'wdith' is not a field");
}

TEST(parameters_and_directives) {
    const PtxModule *module = parse_items(
        ".visible .entry k(.param .u64 .ptr.global.align 256 p, .param .align 16 .b8 s[32])\n"
        ".maxntid 16, 8 .pragma \"nounroll\"; .minnctapersm 3 .maxnreg 40 .maxclusterrank 8 {}\n"
        ".entry c .reqntid 1, 2, 3 .reqnctapercluster 2 .explicitcluster .blocksareclusters {}\n"
        ".func .attribute(.unified(1, 2)) f() .noreturn .abi_preserve 8 .abi_preserve_control 4 "
        "{}");
    const PtxFunction *k = ptx_find_function(module, "k"), *c = ptx_find_function(module, "c");
    REQUIRE(k->parameters.count == 2);
    CHECK(k->is_kernel && k->is_defined && !k->needs_cluster);
    CHECK_EQUAL(k->parameters.items[0]->space, SPACE_PARAM);
    CHECK_EQUAL(k->parameters.items[0]->alignment, 8);
    CHECK_EQUAL(k->parameters.items[1]->alignment, 16);
    CHECK(k->max_threads[0] == 16 && k->max_threads[1] == 8 && k->max_threads[2] == 1);
    CHECK(k->min_blocks_per_sm == 3 && k->max_registers == 40 && k->required_threads[0] == 0);
    CHECK(c->needs_cluster && c->required_threads[2] == 3 && c->required_cluster[0] == 2);
    CHECK(!ptx_find_function(module, "f")->is_kernel);
    CHECK(!ptx_find_function(module, "absent"));
}

TEST(a_declaration_and_its_definition_are_one_function) {
    const PtxModule *module =
        parse_items(".func (.param .b32 a) f(.reg .b64 b); .entry k { call f; }"
                    ".func (.param .b32 out) f(.reg .b64 in) { .reg .b32 t; call f; }"
                    ".func (.param .b32 c) f(.reg .b64 d); .extern .func g");
    const PtxFunction *f = ptx_find_function(module, "f");
    CHECK_EQUAL(module->functions.count, 3);
    REQUIRE(f->is_defined && f->results.count == 1 && f->parameters.count == 1);
    CHECK_STRING(f->results.items[0]->name, "out");
    CHECK_STRING(f->parameters.items[0]->name, "in");
    CHECK(f->variables.count == 3 && f->parameters.items[0]->owner == f);
    CHECK(ptx_find_function(module, "k")->instructions.items[0].operands.items[0].function == f);
    CHECK(!ptx_find_function(module, "g")->is_defined);
}

TEST(a_body_may_declare_a_function) {
    const PtxFunction *k = parse_body("nop; .extern .func f(.param .b32 a); call f, (%r1);");
    REQUIRE(k->instructions.count == 2);
    CHECK_EQUAL(k->variables.count, 2);
    CHECK_EQUAL(k->instructions.items[1].operands.items[0].function->parameters.count, 1);
}

TEST(an_alias_is_replaced_even_in_earlier_uses) {
    const PtxModule *module = parse_items(".func other; .global .u64 x = other;"
                                          ".func real { call other; } .alias other, real;");
    const PtxFunction *real = ptx_find_function(module, "real");
    CHECK(module->functions.count == 1 && real->index == 0);
    CHECK(ptx_find_function(module, "other") == real);
    CHECK(real->instructions.items[0].operands.items[0].function == real);
    CHECK(ptx_find_variable(module, "x")->relocations.items[0].function == real);
}

TEST(bad_functions) {
    CHECK_STRING(items_error(".func f(.reg .b32 a);\n.func f(.reg .b64 a) {}"),
                 "t.ptx:3:7: 'f' does not match its declaration on line 2");
    CHECK_CONTAINS(items_error(".extern .func f {}"),
                   "2:15: 'f' is .extern, so it cannot have a body");
    CHECK_CONTAINS(items_error(".entry k(.reg .b32 a) {}"),
                   "2:20: the parameter 'a' must be .param");
    CHECK_CONTAINS(items_error(".entry k(.b32 a) {}"), "2:10: expected a state space");
    CHECK_STRING(
        items_error(".entry k .maxtnid 4 {}"),
        "t.ptx:2:10: '.maxtnid' is not a directive for a function; did you mean '.maxntid'?");
    CHECK_CONTAINS(items_error(".entry k .maxntid 1,2,3,4 {}"), "takes one to three numbers");
    CHECK_CONTAINS(items_error(".entry k .maxnreg 0 {}"), "2:19: .maxnreg takes numbers from 1");
    CHECK_CONTAINS(items_error(".func f; .alias f, g;"), "2:20: 'g' must first be declared");
    CHECK_CONTAINS(items_error(".func f; .alias f, f;"),
                   "this module does not define that function");
    CHECK_CONTAINS(items_error(".func f {} .func g {} .alias f, g;"), "it has a body of its own");
}
