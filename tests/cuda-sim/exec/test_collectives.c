// Shuffles, votes, matches and reductions.
#include "cuda-sim/modes.h"

// %r0 is the source lane, plus 100 if the shuffle says that it was in range.
#define SHUFFLE(mode, operands)                                                                    \
    KERNEL("shfl.sync." mode ".b32 %r0|%p0, %t, " operands ", -1; @%p0 add.u32 %r0, %r0, 100;")
#define HALVES "setp.lt.u32 %p7, %t, 16; selp.b32 %r10, 0xffff, 0xffff0000, %p7;"

TEST(shuffles_of_a_whole_warp) {
    CHECK_THREADS(SHUFFLE("up", "3, 0"), 32, t < 3 ? t : t - 3 + 100);
    CHECK_THREADS(SHUFFLE("down", "3, 31"), 32, t > 28 ? t : t + 3 + 100);
    CHECK_THREADS(SHUFFLE("bfly", "5, 31"), 32, (t ^ 5) + 100);
    CHECK_THREADS(SHUFFLE("idx", "39, 31"), 32, 7 + 100);
}

TEST(shuffles_within_segments_of_eight) {
    CHECK_THREADS(SHUFFLE("up", "3, 0x1800"), 32, t % 8 < 3 ? t : t - 3 + 100);
    CHECK_THREADS(SHUFFLE("down", "3, 0x181f"), 32, t % 8 > 4 ? t : t + 3 + 100);
    CHECK_THREADS(SHUFFLE("bfly", "8, 0x181f"), 32, t & 8 ? t - 8 + 100 : t);
    CHECK_THREADS(SHUFFLE("idx", "10, 0x181f"), 32, t / 8 * 8 + 2 + 100);
}

TEST(a_shuffle_may_overwrite_its_sources) {
    CHECK_THREADS(KERNEL("not.b32 %r0, %t; shfl.sync.idx.b32 %r0, %r0, %r0, 31, -1;"), 32,
                  ~(31 - t));
}

TEST(votes) {
    CHECK_THREADS(KERNEL("setp.lt.u32 %p0, %t, 5; vote.sync.ballot.b32 %r0, !%p0, -1;"), 20,
                  0xfffe0);
    // The warps vote all, some and none.
    CHECK_THREADS(KERNEL("setp.lt.u32 %p0, %t, 40; mov.u32 %r0, 0;"
                         "vote.sync.all.pred %p1, %p0, -1; @%p1 or.b32 %r0, %r0, 1;"
                         "vote.sync.any.pred %p1, %p0, -1; @%p1 or.b32 %r0, %r0, 2;"
                         "vote.sync.uni.pred %p1, %p0, -1; @%p1 or.b32 %r0, %r0, 4;"),
                  96,
                  t < 32   ? 7
                  : t < 64 ? 2
                           : 4);
}

TEST(matches) {
    CHECK_THREADS(KERNEL("and.b32 %r1, %t, 3; match.any.sync.b32 %r0, %r1, -1;"), 32,
                  0x11111111u << t % 4);
    CHECK_THREADS(KERNEL("shr.u32 %r1, %t, 3; mov.b64 %d0, {7, %r1};"
                         "match.any.sync.b64 %r0, %d0, -1;"),
                  32, 0xffu << t / 8 * 8);
    CHECK_THREADS(KERNEL("max.u32 %r1, %t, 40; match.all.sync.b32 %r0|%p0, %r1, -1;"
                         "@!%p0 add.u32 %r0, %r0, 5;"),
                  64, t < 32 ? UINT32_MAX : 5);
}

#define REDUCE(operation) KERNEL("sub.s32 %r1, %t, 4; redux.sync." operation " %r0, %r1, -1;")

TEST(reductions) {
    CHECK_THREADS(REDUCE("add.s32"), 32, 31 * 32 / 2 - 4 * 32);
    CHECK_THREADS(REDUCE("min.s32"), 32, -4);
    CHECK_THREADS(REDUCE("min.u32"), 32, 0);
    CHECK_THREADS(REDUCE("max.s32"), 32, 27);
    CHECK_THREADS(REDUCE("max.u32"), 32, -1);
    CHECK_THREADS(REDUCE("and.b32"), 3, -4 & -3 & -2);
    CHECK_THREADS(REDUCE("or.b32"), 2, -4 | -3);
    CHECK_THREADS(REDUCE("xor.b32"), 3, -4 ^ -3 ^ -2);
}

TEST(one_instruction_may_serve_several_masks) {
    CHECK_THREADS(KERNEL(HALVES "redux.sync.add.u32 %r0, %t, %r10;"), 32, t < 16 ? 120 : 376);
    CHECK_THREADS(KERNEL(HALVES "vote.sync.ballot.b32 %r0, 1, %r10;"), 32,
                  t < 16 ? 0xffff : 0xffff0000);
    // Each half also waits for lanes that come by another path.
    CHECK_THREADS(KERNEL(HALVES "and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0; @%p0 bra A;"
                                "redux.sync.add.u32 %r0, %t, %r10; bra END;"
                                "A: redux.sync.add.u32 %r0, 0, %r10; END:"),
                  32, t < 16 ? 64 : 64 + 8 * 16);
}

TEST(paths_meet_at_different_places_with_their_own_operands) {
    CHECK_THREADS(KERNEL(HALVES
                         "add.u32 %r1, %t, 100; add.u32 %r2, %t, 200; @%p7 bra A;"
                         "shfl.sync.bfly.b32 %r0, %r1, 16, 31, -1; bra END;"
                         "A: shfl.sync.bfly.b32 %r3, %r2, 17, 31, -1; neg.s32 %r0, %r3; END:"),
                  32, t < 16 ? -((t ^ 17) + 100) : (t ^ 16) + 200);
    CHECK_THREADS(KERNEL(HALVES "setp.eq.u32 %p0, %t, 3; setp.ne.u32 %p1, %t, 20;"
                                "@%p7 vote.sync.ballot.b32 %r0, %p0, -1;"
                                "@!%p7 vote.sync.ballot.b32 %r0, !%p1, -1;"),
                  32, 1 << 3 | 1 << 20);
}

TEST(paths_meet_with_different_call_stacks) {
    CHECK_THREADS(".func (.reg .b32 y) swap(.reg .b32 x) { shfl.sync.bfly.b32 y, x, 16, 31, -1; }"
                  ".func (.reg .b32 y) deeper(.reg .b32 x) { call (y), swap, (x); add.u32 y, y, "
                  "100; }" KERNEL(HALVES "@%p7 bra A; call (%r0), deeper, (%t); bra END;"
                                         "A: call (%r0), swap, (%t); END:"),
                  32, (t ^ 16) + (t < 16 ? 0 : 100));
    // The same function and depth, but each path must return to its own call.
    CHECK_THREADS(".func wait() { bar.warp.sync -1; }" KERNEL(
                      HALVES "@%p7 bra A; call wait; mov.u32 %r0, 1; bra END;"
                             "A: call wait; mov.u32 %r0, 2; END:"),
                  32, t < 16 ? 2 : 1);
}

TEST(lanes_that_exit_are_not_waited_for) {
    CHECK_THREADS(
        KERNEL(HALVES "mov.u32 %r0, 1; @%p7 bra END; vote.sync.ballot.b32 %r0, 1, -1; END:"), 32,
        t < 16 ? 1 : 0xffff0000);
}

TEST(a_warp_barrier_orders_its_paths) {
    CHECK_THREADS(KERNEL(HALVES ".shared .u32 a, b; @%p7 bra A;"
                                "st.shared.u32 [a], 1; bar.warp.sync -1; ld.shared.u32 %r0, [b];"
                                "bra END; A: st.shared.u32 [b], 2; bar.warp.sync -1;"
                                "ld.shared.u32 %r0, [a]; END:"),
                  32, t < 16 ? 1 : 2);
}

TEST(the_active_mask_follows_branches_and_guards) {
    CHECK_THREADS(KERNEL(HALVES "mov.u32 %r0, 0; @%p7 bra END; setp.lt.u32 %p0, %t, 24;"
                                "@%p0 activemask.b32 %r0; END:"),
                  32, t / 8 == 2 ? 0xff0000 : 0);
}
