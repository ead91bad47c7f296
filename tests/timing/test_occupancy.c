#include "support/unit.h"
#include "timing/occupancy.h"

static void check(const char *gpu, BlockNeeds needs, Occupancy expected) {
    Config config;
    Error error;
    REQUIRE(config_load(&config, gpu, NULL, 0, &error));
    Occupancy occupancy = occupancy_of(&config, needs);
    CHECK_EQUAL(occupancy.blocks_per_sm, expected.blocks_per_sm);
    CHECK_STRING(occupancy.limit, expected.limit);
    CHECK_EQUAL(occupancy.carveout_kib, expected.carveout_kib);
}

TEST(threads_count_in_whole_warps) {
    check("v100", (BlockNeeds){256, 32}, (Occupancy){8, "threads"});
    check("v100", (BlockNeeds){257, 16}, (Occupancy){64 / 9, "threads"});
}

TEST(small_blocks_meet_the_limit_on_blocks) {
    check("v100", (BlockNeeds){32, 16}, (Occupancy){32, "blocks"});
}

TEST(registers_are_given_out_in_units_from_each_sub_core) {
    // 33 registers round up to 1280 a warp, and 12 such warps fit in each quarter of 65536.
    check("v100", (BlockNeeds){128, 33}, (Occupancy){12, "registers"});
    check("v100", (BlockNeeds){1024, 65}, (Occupancy){0, "registers"});
}

TEST(shared_memory_takes_the_least_carveout_that_serves) {
    check("v100", (BlockNeeds){256, 32, 2048}, (Occupancy){8, "threads", 16});
    check("v100", (BlockNeeds){256, 32, 2049}, (Occupancy){8, "threads", 32});
    check("v100", (BlockNeeds){64, 32, 40000}, (Occupancy){2, "shared memory", 96});
    // The A100 adds 1 KiB to every block.
    check("a100", (BlockNeeds){256, 32, 0}, (Occupancy){8, "threads", 8});
    check("a100", (BlockNeeds){64, 32, 41 * 1024}, (Occupancy){3, "shared memory", 132});
}
