// cvt against 128-bit integers and MPFR.
#include "cuda-sim/exec/arithmetic/exact_float.h"
#include "support/unit.h"

#include <math.h>

static __int128 clamp_to_type(__int128 value, PtxType type) {
    return clamp_to_width(value, width_of(type), ptx_types[type].class == CLASS_SIGNED);
}

static uint64_t pack(const Lane *lane) {
    unsigned width = says(lane, "u2") || says(lane, "s2")   ? 2
                     : says(lane, "u4") || says(lane, "s4") ? 4
                                                            : width_of(lane->type);
    bool has_sign = says(lane, "s2") || says(lane, "s4") || says(lane, "s8") || says(lane, "s16");
    uint64_t a = clamp_to_width((int32_t)lane->sources[0], width, has_sign) & low_bits(width);
    uint64_t b = clamp_to_width((int32_t)lane->sources[1], width, has_sign) & low_bits(width);
    return lane->sources[2] << 2 * width | a << width | b;
}

static uint64_t between_integers(const Lane *lane) {
    if (says(lane, "pack")) return pack(lane);
    __int128 a = value_of(lane->sources[0], lane->source_type);
    return says(lane, "sat") ? clamp_to_type(a, lane->type) : value_of(a, lane->type);
}

TEST(conversions_between_integers) {
    check_family(convert_integer_opcodes, between_integers, 30);
}

// The source, after .ftz and any rounding to an integer. A long double holds every one.
static long double source_number(const Lane *lane, uint64_t bits) {
    Layout layout = layout_of(lane->source_type);
    if (!layout.exponent_bits) return value_of(bits, lane->source_type);
    double value =
        flush_if(says(lane, "ftz") && lane->source_type == TYPE_f32, decode(bits, layout), layout);
    if (!(says(lane, "rni") || says(lane, "rzi") || says(lane, "rmi") || says(lane, "rpi")))
        return value;
    MPFR_DECL_INIT(whole, 53);
    mpfr_set_d(whole, value, MPFR_RNDN);
    mpfr_rint(whole, whole, rounding_named(lane));
    return mpfr_get_d(whole, MPFR_RNDN);
}

static uint64_t to_integer(const Lane *lane) {
    long double a = source_number(lane, lane->sources[0]);
    if (!isnan(a)) return clamp_to_type((__int128)fmaxl(fminl(a, 0x1p70), -0x1p70), lane->type);
    if (lane->source_type != TYPE_f64 && width_of(lane->type) != 64) return 0;
    return value_of(single_bit(width_of(lane->type) - 1), lane->type);
}

static double rounded(long double a, Layout layout, mpfr_rnd_t rounding) {
    mpfr_t d;
    mpfr_init2(d, layout.fraction_bits + 1);
    double value = fit_range(d, mpfr_set_ld(d, a, rounding), layout, rounding);
    mpfr_clear(d);
    return value;
}

static uint64_t to_float(const Lane *lane, uint64_t bits) {
    Layout layout = layout_of(lane->type);
    long double a = source_number(lane, bits);
    // A nudge far below an f32's last place moves only the ties.
    if (says(lane, "rna")) a *= 1 + 0x1p-40;
    double value = clamp_result(lane, rounded(a, layout, rounding_named(lane)));
    if (says(lane, "satfinite") && fabs(value) > largest_finite(layout))
        value = copysign(largest_finite(layout), value);
    if (isnan(value) && lane->type == TYPE_f64) {
        Layout from = layout_of(lane->source_type);
        uint64_t payload = (bits & low_bits(from.fraction_bits)) << (52 - from.fraction_bits);
        return bits >> (layout_width(from) - 1) << 63 | 0x7ff8000000000000 | payload;
    }
    return encode(flush_if(says(lane, "ftz") && lane->type == TYPE_f32, value, layout), layout);
}

static uint64_t with_floats(const Lane *lane) {
    Layout layout = layout_of(lane->type);
    uint64_t a = lane->sources[0], b = lane->sources[1];
    if (!layout.exponent_bits) return to_integer(lane);
    if (lane->type == TYPE_tf32) return to_float(lane, a) << 13;
    if (ptx_types[lane->type].class != CLASS_PACKED) return to_float(lane, a);
    if (lane->source_type != TYPE_f32) {
        b = a;
        a >>= layout_width(layout_of(lane->source_type));
    }
    return to_float(lane, a) << layout_width(layout) | to_float(lane, b);
}

TEST(conversions_with_floats) {
    check_family(convert_float_opcodes, with_floats, 6);
}

TEST(rare_operands_of_the_common_conversions) {
    static const char *const spellings[] = {
        "cvt.rzi.s32.f32",     "cvt.rni.s32.f32", "cvt.rzi.u32.f32",  "cvt.rzi.u64.f64",
        "cvt.rn.f32.u32",      "cvt.rn.f32.u64",  "cvt.rn.f32.f64",   "cvt.rp.f32.f64",
        "cvt.rn.f16.f32",      "cvt.f32.f16",     "cvt.rna.tf32.f32", "cvt.rn.satfinite.e4m3x2.f32",
        "cvt.rmi.ftz.f32.f32",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++)
        check_spelling(spellings[i], with_floats, 150);
}

TEST(known_encodings) {
    CHECK_EQUAL(evaluate("cvt.rn.f16.f32", 0x477fefff, 0, 0), 0x7bff); // just under 65520
    CHECK_EQUAL(evaluate("cvt.rn.f16.f32", 0x477ff000, 0, 0), 0x7c00);
    CHECK_EQUAL(evaluate("cvt.rn.bf16x2.f32", 0x3f800000, 0xc0000000, 0), 0x3f80c000);
    CHECK_EQUAL(evaluate("cvt.rn.satfinite.e4m3x2.f32", 0x7f800000, 0xffc00000, 0), 0x7e7f);
    CHECK_EQUAL(evaluate("cvt.rn.f16x2.e4m3x2", 0x7e01, 0, 0), 0x5f001800); // 448 and 2^-9
}
