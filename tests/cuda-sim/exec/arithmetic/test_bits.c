// Logic, shifts and bit fields against references that work one bit at a time.
#include "cuda-sim/exec/arithmetic/harness.h"
#include "support/unit.h"

#define WARPS 40
#define NOT_FOUND UINT32_MAX

// Bit `i` of a result.
typedef bool BitRule(const Lane *lane, int64_t i);

// The first source, with zeros below it, and above it zeros or its sign.
static bool bit_of_a(const Lane *lane, int64_t i) {
    int64_t top = width_of(lane->type) - 1;
    if (i < 0 || (i > top && ptx_types[lane->type].class != CLASS_SIGNED)) return false;
    return lane->sources[0] >> (i > top ? top : i) & 1;
}

static uint64_t bit_by_bit(const Lane *lane, BitRule *rule) {
    uint64_t result = 0;
    for (unsigned i = 0; i < width_of(lane->type); i++)
        result |= (uint64_t)rule(lane, i) << i;
    return result;
}

static int64_t limited(const Lane *lane, uint64_t amount) {
    return amount < 32 ? amount : says(lane, "clamp") ? 32 : amount & 31;
}

static bool shl_bit(const Lane *lane, int64_t i) {
    return bit_of_a(lane, i - (int64_t)lane->sources[1]);
}

static bool shr_bit(const Lane *lane, int64_t i) {
    return bit_of_a(lane, i + (int64_t)lane->sources[1]);
}

static bool lop3_bit(const Lane *lane, int64_t i) {
    const uint64_t *in = lane->sources;
    return in[3] >> (4 * (in[0] >> i & 1) + 2 * (in[1] >> i & 1) + (in[2] >> i & 1)) & 1;
}

static uint64_t logic(const Lane *lane) {
    uint64_t a = lane->sources[0], b = lane->sources[1];
    if (says(lane, "lop3")) {
        uint64_t d = bit_by_bit(lane, lop3_bit);
        if (lane->result == 0) return d;
        return says(lane, "and") ? d && lane->sources[4] : d || lane->sources[4];
    }
    if (says(lane, "shf")) {
        int64_t count = limited(lane, lane->sources[2]);
        return (b << 32 | a) >> (says(lane, "l") ? 32 - count : count);
    }
    if (says(lane, "shl")) return bit_by_bit(lane, shl_bit);
    if (says(lane, "shr")) return bit_by_bit(lane, shr_bit);
    if (says(lane, "and")) return a & b;
    if (says(lane, "or")) return a | b;
    if (says(lane, "xor")) return a ^ b;
    return says(lane, "cnot") ? !a : ~a;
}

TEST(logic_and_shifts) {
    check_family(logic_opcodes, logic, WARPS);
}

static bool field_bit(const Lane *lane, int64_t position, int64_t length, int64_t i) {
    if (i < length) return bit_of_a(lane, position + i);
    return length && ptx_types[lane->type].class == CLASS_SIGNED &&
           bit_of_a(lane, position + length - 1);
}

static bool bfe_bit(const Lane *lane, int64_t i) {
    return field_bit(lane, (uint8_t)lane->sources[1], (uint8_t)lane->sources[2], i);
}

static bool szext_bit(const Lane *lane, int64_t i) {
    return field_bit(lane, 0, limited(lane, lane->sources[1]), i);
}

static bool bfi_bit(const Lane *lane, int64_t i) {
    int64_t within = i - (uint8_t)lane->sources[2];
    if (within >= 0 && within < (uint8_t)lane->sources[3]) return bit_of_a(lane, within);
    return lane->sources[1] >> i & 1;
}

static bool bmsk_bit(const Lane *lane, int64_t i) {
    int64_t within = i - limited(lane, lane->sources[0]);
    return within >= 0 && within < limited(lane, lane->sources[1]);
}

static bool brev_bit(const Lane *lane, int64_t i) {
    return bit_of_a(lane, width_of(lane->type) - 1 - i);
}

// The manual's table of modes, as formulas for the source of byte `i`.
static unsigned prmt_selector(const Lane *lane, unsigned i) {
    unsigned c = lane->sources[2] & 3;
    if (says(lane, "f4e")) return c + i;
    if (says(lane, "b4e")) return (c - i) % 8;
    if (says(lane, "rc8")) return c;
    if (says(lane, "ecl")) return max_u64(c, i);
    if (says(lane, "ecr")) return min_u64(c, i);
    if (says(lane, "rc16")) return c % 2 * 2 + i % 2;
    return lane->sources[2] >> 4 * i & 15;
}

static uint64_t prmt(const Lane *lane) {
    uint64_t bytes = lane->sources[1] << 32 | lane->sources[0], result = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned selector = prmt_selector(lane, i);
        uint8_t byte = bytes >> selector % 8 * 8;
        result |= (uint64_t)(selector < 8 ? byte : byte < 128 ? 0 : 255) << 8 * i;
    }
    return result;
}

static uint64_t fns(const Lane *lane) {
    int64_t base = (int64_t)lane->sources[1], offset = (int32_t)lane->sources[2], seen = 0;
    if (base > 31) return lane->actual; // undefined
    if (offset == 0) return bit_of_a(lane, base) ? base : NOT_FOUND;
    for (int64_t distance = 0; distance < 32; distance++) {
        int64_t position = offset > 0 ? base + distance : base - distance;
        seen += bit_of_a(lane, position);
        if (seen == offset || seen == -offset) return position;
    }
    return NOT_FOUND;
}

static uint64_t count_or_find(const Lane *lane) {
    unsigned width = width_of(lane->type), ones = 0, top = NOT_FOUND;
    for (unsigned i = 0; i < width; i++) {
        ones += bit_of_a(lane, i);
        if (bit_of_a(lane, i) != bit_of_a(lane, width)) top = i;
    }
    if (says(lane, "popc")) return ones;
    if (top == NOT_FOUND) return says(lane, "clz") ? width : NOT_FOUND;
    return says(lane, "clz") || says(lane, "shiftamt") ? width - 1 - top : top;
}

static uint64_t bit_field(const Lane *lane) {
    if (says(lane, "bfe")) return bit_by_bit(lane, bfe_bit);
    if (says(lane, "bfi")) return bit_by_bit(lane, bfi_bit);
    if (says(lane, "szext")) return bit_by_bit(lane, szext_bit);
    if (says(lane, "bmsk")) return bit_by_bit(lane, bmsk_bit);
    if (says(lane, "brev")) return bit_by_bit(lane, brev_bit);
    if (says(lane, "prmt")) return prmt(lane);
    return says(lane, "fns") ? fns(lane) : count_or_find(lane);
}

TEST(bit_fields) {
    check_family(bit_field_opcodes, bit_field, WARPS);
    check_spelling("fns.b32", fns, 20 * WARPS);
}

TEST(examples_in_the_manual) {
    CHECK_EQUAL(evaluate("fns.b32", 0xaaaaaaaa, 3, 1), 3);
    CHECK_EQUAL(evaluate("fns.b32", 0xaaaaaaaa, 2, -1), 1);
    CHECK_EQUAL(evaluate("bmsk.wrap.b32", 1, 2, 0), 6);
    CHECK_EQUAL(evaluate("szext.wrap.u32", 0xffffffff, 0, 0), 0);
}
