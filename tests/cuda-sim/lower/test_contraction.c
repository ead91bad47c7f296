// Which multiplies are fused. Each case is as ptxas 13.0 compiles it for sm_80.
#include "cuda-sim/modes.h"

// With a = 1 + 2^-12, a * a is 1 + 2^-11 + 2^-24, and rounding loses the last term.
#define FLOATS(body)                                                                               \
    KERNEL(".reg .f32 a, b, c, x, y, z; mov.f32 a, 0f3F800800; mov.f32 b, 0fBF800800;"             \
           "mov.f32 c, 0f3F801000;" body "mov.b32 %r0, z;")
#define LOST_TERM 0x33800000
#define NEGATIVE 0x80000000

TEST(a_product_is_fused_with_either_side_of_a_sum) {
    CHECK_THREADS(FLOATS("mul.f32 x, a, a; sub.f32 z, x, c;"), 1, LOST_TERM);
    CHECK_THREADS(FLOATS("mul.f32 x, a, a; sub.f32 z, c, x;"), 1, NEGATIVE | LOST_TERM);
    CHECK_THREADS(FLOATS("mul.f32 x, a, b; add.f32 z, c, x;"), 1, NEGATIVE | LOST_TERM);
    CHECK_THREADS(KERNEL("mov.f64 %d0, 0d3FF0000002000000; mul.f64 %d1, %d0, %d0;"
                         "sub.f64 %d1, %d1, 0d3FF0000004000000; mov.b64 {_, %r0}, %d1;"),
                  1, (1023 - 54) << 20);
}

TEST(it_is_followed_through_moves_negations_and_reused_registers) {
    CHECK_THREADS(FLOATS("mul.f32 x, a, a; mov.f32 y, x; sub.f32 z, y, c;"), 1, LOST_TERM);
    CHECK_THREADS(FLOATS("mul.f32 x, a, a; neg.f32 y, x; add.f32 z, y, c;"), 1,
                  NEGATIVE | LOST_TERM);
    CHECK_THREADS(FLOATS("mul.f32 x, a, b; neg.f32 y, x; sub.f32 z, c, y;"), 1,
                  NEGATIVE | LOST_TERM);
    CHECK_THREADS(FLOATS("mul.f32 a, a, a; sub.f32 a, a, c; mov.f32 z, a;"), 1, LOST_TERM);
}

TEST(of_two_products_the_first_is_fused_unless_it_has_other_uses) {
    CHECK_THREADS(FLOATS("mul.f32 x, a, a; mul.f32 y, a, b; add.f32 z, x, y;"), 1, LOST_TERM);
    CHECK_THREADS(FLOATS("mul.f32 x, a, a; mul.f32 y, a, b; add.f32 z, y, x;"), 1,
                  NEGATIVE | LOST_TERM);
    CHECK_THREADS(FLOATS("mul.f32 x, a, a; mul.f32 y, a, b; add.f32 z, x, y;"
                         "sub.f32 y, x, c; add.f32 z, z, y;"),
                  1, NEGATIVE | LOST_TERM);
}

TEST(a_product_is_fused_into_all_its_uses_or_none) {
    CHECK_THREADS(FLOATS("mul.f32 x, a, a; sub.f32 y, x, c; sub.f32 z, x, c; add.f32 z, z, y;"), 1,
                  LOST_TERM + (1 << 23));
    CHECK_THREADS(FLOATS("mul.f32 x, a, a; sub.f32 z, x, c; st.global.f32 [%in], x;"), 1, 0);
    CHECK_THREADS(FLOATS("mul.f32 x, a, a; sub.f32 z, x, x;"), 1, 0);
    CHECK_THREADS(FLOATS("mul.f32 x, a, a; sub.f32 z, x, c; setp.eq.u32 %p0, %t, 0; @%p0 bra L;"
                         "mov.f32 z, x; L:"),
                  2, t ? 0x3f801000 : 0);
}

TEST(a_guard_keeps_what_it_does_not_write) {
    CHECK_THREADS(FLOATS("setp.eq.u32 %p0, %t, 0; mov.f32 z, c; mul.f32 x, a, a;"
                         "@%p0 sub.f32 z, x, c;"),
                  2, t ? 0x3f801000 : LOST_TERM);
    CHECK_THREADS(FLOATS("setp.eq.u32 %p0, %t, 0; mul.f32 x, a, a; @%p0 mov.f32 x, 0f40001000;"
                         "sub.f32 z, x, c;"),
                  2, t ? 0 : 0x3f801000);
}

TEST(an_overwritten_factor_is_not_read_again) {
    CHECK_THREADS(FLOATS("mov.f32 a, 3.0; mul.f32 x, a, a; mov.f32 a, 1.0; add.f32 z, x, a;"), 1,
                  0x41200000);
}

TEST(roundings_mixed_flushing_and_debug_builds_prevent_it) {
    CHECK_THREADS(FLOATS("mul.rn.f32 x, a, a; sub.f32 z, x, c;"), 1, 0);
    CHECK_THREADS(FLOATS("mul.f32 x, a, a; sub.rn.f32 z, x, c;"), 1, 0);
    CHECK_THREADS(FLOATS("mul.ftz.f32 x, a, a; sub.f32 z, x, c;"), 1, 0);
    CHECK_THREADS(FLOATS("mul.ftz.f32 x, a, a; sub.ftz.f32 z, x, c;"), 1, LOST_TERM);
    CHECK_THREADS(".target sm_70, debug\n" FLOATS("mul.f32 x, a, a; sub.f32 z, x, c;"), 1, 0);
}
