#include "base/bits.h"
#include "cuda-sim/exec/global_memory.h"
#include "support/unit.h"

static Allocation allocate(GlobalMemory *memory, uint64_t bytes) {
    Error error;
    const Allocation *allocation = global_memory_allocate(memory, bytes, 0, NULL, &error);
    REQUIRE(allocation);
    return *allocation;
}

static void release(GlobalMemory *memory, Allocation allocation) {
    size_t rank = global_memory_rank(memory, allocation.start);
    REQUIRE(rank > 0);
    global_memory_release(memory, &memory->allocations.items[rank - 1]);
}

TEST(allocations_are_zeroed_apart_and_the_same_on_every_run) {
    uint64_t second_start[2];
    for (int run = 0; run < 2; run++) {
        GlobalMemory memory = {0};
        Allocation first = allocate(&memory, 64 * KIB), second = allocate(&memory, 100);
        CHECK_EQUAL(first.start, GLOBAL_BASE);
        CHECK_EQUAL(second.start % 256, 0);
        CHECK_EQUAL(((uint8_t *)second.start)[99]++, 0);
        CHECK(global_memory_find(&memory, second.start + 99) == &memory.allocations.items[1]);
        CHECK(!global_memory_find(&memory, second.start + 100));
        CHECK(!global_memory_find(&memory, first.start + first.bytes));
        CHECK(!global_memory_find(&memory, first.start - 1));
        second_start[run] = second.start;
        global_memory_free(&memory);
    }
    CHECK_EQUAL(second_start[0], second_start[1]);
}

TEST(physical_holes_are_merged_and_used_again) {
    GlobalMemory memory = {0};
    Allocation parts[4];
    for (size_t i = 0; i < 4; i++) {
        parts[i] = allocate(&memory, i);
        CHECK_EQUAL(parts[i].physical, i * PHYSICAL_ALIGNMENT);
    }
    release(&memory, parts[0]);
    release(&memory, parts[2]);
    Allocation too_large = allocate(&memory, PHYSICAL_ALIGNMENT + 1);
    CHECK_EQUAL(too_large.physical, 4 * PHYSICAL_ALIGNMENT);
    release(&memory, parts[1]);
    CHECK_EQUAL(allocate(&memory, 3 * PHYSICAL_ALIGNMENT).physical, 0);
    release(&memory, parts[3]);
    release(&memory, too_large);
    CHECK_EQUAL(allocate(&memory, MIB).physical, 3 * PHYSICAL_ALIGNMENT);
    global_memory_free(&memory);
}

TEST(addresses_are_used_again_only_when_they_run_out) {
    GlobalMemory memory = {0};
    Allocation kept = allocate(&memory, 1);
    uint64_t starts[4];
    for (size_t i = 0; i < 4; i++) {
        Allocation large = allocate(&memory, GLOBAL_BYTES / 4);
        starts[i] = large.start;
        release(&memory, large);
    }
    CHECK(kept.start < starts[0] && starts[0] < starts[1] && starts[1] < starts[2]);
    CHECK_EQUAL(starts[3], starts[0]);

    Error error;
    CHECK(!global_memory_allocate(&memory, UINT64_MAX, 0, NULL, &error));
    CHECK_CONTAINS(error.message, "no room for 18446744073709551615 bytes");
    global_memory_free(&memory);
}
