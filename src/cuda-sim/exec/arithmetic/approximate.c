// The approximate f32 and f64 instructions. They keep the manual's error bounds and special cases;
// their last bits need not be hardware's.
#include "cuda-sim/exec/arithmetic/elementary.h"
#include "cuda-sim/exec/arithmetic/float_rules.h"

// div.approx multiplies by a reciprocal, which is flushed to zero if it would be subnormal.
LANEWISE_FLUSHED(div_approx, 2, fabsf(b) > 0x1p126f ? a * copysignf(0, b) : a / b)
LANEWISE_FLUSHED(div_full, 2, a / b)
LANEWISE_FLUSHED(rcp_approx, 1, 1 / a)
LANEWISE_FLUSHED(sqrt_approx, 1, sqrtf(a))
LANEWISE_FLUSHED(rsqrt_approx, 1, 1 / sqrtf(a))
LANEWISE_FLUSHED(sin_approx, 1, approximate_sin(a))
LANEWISE_FLUSHED(cos_approx, 1, approximate_cos(a))
LANEWISE_FLUSHED(lg2_approx, 1, approximate_lg2(a))
LANEWISE_FLUSHED(ex2_approx, 1, approximate_ex2(a))
LANEWISE_1(tanh_approx, f32, f32, approximate_tanh(a))

DEFINE_HANDLER(rsqrt_approx_f64) {
    MAP_F64_1(1 / sqrt(a));
}

// The gross f64 forms read and write only a high word, and flush subnormals.
ALWAYS_INLINE f64 high_word_only(f64 value) {
    u64 kept = fabs(value) < DBL_MIN ? F64_SIGN : ~(u64)UINT32_MAX;
    return f64_from_bits(isnan(value) ? UINT64_C(0x7fffffff00000000) : f64_bits(value) & kept);
}

LANEWISE_1(rcp_gross_f64, f64, f64, high_word_only(1 / high_word_only(a)))
LANEWISE_1(rsqrt_gross_f64, f64, f64, high_word_only(1 / sqrt(high_word_only(a))))

// The special function unit has no subnormals, so without .ftz it is wrapped in a test and scaling.
#define SCALED_SLOTS "iFSF"

const Opcode approximate_opcodes[] = {
    {"div approx ftz f32", "=t t t", "sF", HANDLER(div_approx)},
    {"div approx f32", "=t t t", "iFfSF", HANDLER(div_approx)},
    {"div full ftz f32", "=t t t", "iFfSF", HANDLER(div_full)},
    {"div full f32", "=t t t", "iiFfFfSF", HANDLER(div_full)},
    {"rcp approx ftz f32", "=t t", "s", HANDLER(rcp_approx)},
    {"rcp approx f32", "=t t", "fiiIIFSF", HANDLER(rcp_approx)},
    {"sqrt approx ftz f32", "=t t", "s", HANDLER(sqrt_approx)},
    {"sqrt approx f32", "=t t", SCALED_SLOTS, HANDLER(sqrt_approx)},
    {"rsqrt approx ftz f32", "=t t", "s", HANDLER(rsqrt_approx)},
    {"rsqrt approx f32", "=t t", SCALED_SLOTS, HANDLER(rsqrt_approx)},
    {"lg2 approx ftz f32", "=t t", "s", HANDLER(lg2_approx)},
    {"lg2 approx f32", "=t t", SCALED_SLOTS, HANDLER(lg2_approx)},
    {"ex2 approx ftz f32", "=t t", "s", HANDLER(ex2_approx)},
    {"ex2 approx f32", "=t t", SCALED_SLOTS, HANDLER(ex2_approx)},
    {"sin approx [ftz] f32", "=t t", "fS", HANDLER(sin_approx)},
    {"cos approx [ftz] f32", "=t t", "fS", HANDLER(cos_approx)},
    {"tanh approx f32", "=t t", "s", HANDLER(tanh_approx), SINCE_SM(75)},

    {"rcp approx ftz f64", "=t t", "si", HANDLER(rcp_gross_f64)},
    {"rsqrt approx ftz f64", "=t t", "si", HANDLER(rsqrt_gross_f64)},
    {"rsqrt approx f64", "=t t", "fifsiIdDDdDc", HANDLER(rsqrt_approx_f64)},
    {0},
};
