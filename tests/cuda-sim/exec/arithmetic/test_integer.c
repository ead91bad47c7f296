// Integer arithmetic against 128-bit integers.
#include "cuda-sim/exec/arithmetic/harness.h"
#include "support/unit.h"

#define WARPS 60

typedef __int128 Wide;
typedef unsigned __int128 UnsignedWide;

static Wide source(const Lane *lane, unsigned i) {
    return value_of(lane->sources[i], lane->type);
}

static uint64_t finish(const Lane *lane, Wide value) {
    return says(lane, "sat") ? clamp_to_width(value, 32, true) : value;
}

static uint64_t simple_operation(const Lane *lane) {
    if (lane->type == TYPE_u16x2 || lane->type == TYPE_s16x2) {
        Lane low = *lane;
        low.type = lane->type == TYPE_u16x2 ? TYPE_u16 : TYPE_s16;
        Lane high = low;
        high.sources[0] >>= 16;
        high.sources[1] >>= 16;
        return simple_operation(&high) << 16 | (uint16_t)simple_operation(&low);
    }
    Wide a = source(lane, 0), b = source(lane, 1);
    if (says(lane, "add")) return finish(lane, a + b);
    if (says(lane, "sub")) return finish(lane, a - b);
    if (says(lane, "neg")) return -a;
    if (says(lane, "abs")) return a > 0 ? a : -a;
    if (says(lane, "sad")) return source(lane, 2) + (a > b ? a - b : b - a);
    Wide chosen = says(lane, "min") == (a < b) ? a : b;
    return says(lane, "relu") && chosen < 0 ? 0 : chosen;
}

TEST(sums_and_orderings) {
    check_family(integer_opcodes, simple_operation, WARPS);
}

static uint64_t dot_product(const Lane *lane) {
    bool four = says(lane, "dp4a"), signed_a = lane->type == TYPE_s32;
    PtxType a_type = four ? (signed_a ? TYPE_s8 : TYPE_u8) : (signed_a ? TYPE_s16 : TYPE_u16);
    PtxType b_type = lane->source_type == TYPE_s32 ? TYPE_s8 : TYPE_u8;
    Wide sum = lane->sources[2];
    for (unsigned i = 0; i < (four ? 4 : 2); i++)
        sum += value_of(lane->sources[0] >> i * width_of(a_type), a_type) *
               value_of(lane->sources[1] >> 8 * (i + 2 * says(lane, "hi")), b_type);
    return sum;
}

// The part of a * b that .lo, .hi or .wide keeps, as a value of the instruction's type.
static Wide product_part(const Lane *lane) {
    Wide a = source(lane, 0), b = source(lane, 1);
    unsigned high_part = width_of(lane->type);
    if (says(lane, "mul24") || says(lane, "mad24")) {
        a = value_of(lane->sources[0] << 8, lane->type) / 256;
        b = value_of(lane->sources[1] << 8, lane->type) / 256;
        high_part = 16;
    }
    UnsignedWide product = (UnsignedWide)a * b;
    if (says(lane, "wide")) return (uint64_t)product;
    return value_of(product >> (says(lane, "hi") ? high_part : 0), lane->type);
}

static uint64_t product(const Lane *lane) {
    if (says(lane, "dp4a") || says(lane, "dp2a")) return dot_product(lane);
    return finish(lane,
                  product_part(lane) + (says(lane, "wide") ? lane->sources[2] : source(lane, 2)));
}

TEST(products) {
    check_family(multiply_opcodes, product, WARPS);
}

static uint64_t division(const Lane *lane) {
    Wide a = source(lane, 0), b = source(lane, 1);
    if (b == 0) return UINT64_MAX;
    return says(lane, "div") ? a / b : a % b;
}

TEST(quotients_and_remainders) {
    check_family(divide_opcodes, division, 4 * WARPS);
    CHECK_EQUAL(evaluate("div.s32", 0x80000000, -1, 0), 0x80000000);
    CHECK_EQUAL(evaluate("div.s64", single_bit(63), -1, 0), single_bit(63));
    CHECK_EQUAL(evaluate("rem.s32", -7, 2, 0), 0xffffffff);
    CHECK_EQUAL(evaluate("div.u32", 0xfffffffe, 0xffffffff, 0), 0);
}

// After a subtraction the flag is set if there was no borrow.
static uint64_t carry_chain(const Lane *lane) {
    uint64_t mask = low_bits(width_of(lane->type));
    const uint64_t *sources = lane->sources;
    if (says(lane, "sub") || says(lane, "subc")) {
        Wide difference = (Wide)sources[0] - sources[1] - (says(lane, "subc") && !sources[2]);
        return lane->result ? difference >= 0 : difference;
    }
    Wide sum = says(lane, "mad") || says(lane, "madc")
                   ? (product_part(lane) & mask) + sources[2] + sources[3]
                   : (Wide)sources[0] + sources[1] + sources[2];
    return lane->result ? sum > mask : sum;
}

TEST(carry_chains) {
    check_family(carry_opcodes, carry_chain, WARPS);
}
