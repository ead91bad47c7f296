#include "mem/cache.h"
#include "support/unit.h"

static const uint32_t odd_counts[] = {1, 2, 3, 40, 64, 80, 127, 1000};

TEST(a_spread_divides_exactly_and_can_be_undone) {
    static const uint32_t values[] = {0, 1, 39, 40, 12345678, UINT32_MAX - 1, UINT32_MAX};
    for (size_t i = 0; i < ARRAY_LENGTH(odd_counts); i++) {
        Spread spread = spread_over(odd_counts[i]);
        for (size_t j = 0; j < ARRAY_LENGTH(values); j++) {
            Placed placed = spread_place(spread, values[j]);
            CHECK(placed.place < odd_counts[i]);
            CHECK_EQUAL(placed.round, values[j] / odd_counts[i]);
            CHECK_EQUAL(spread_value(spread, placed), values[j]);
        }
    }
}

TEST(no_power_of_two_stride_keeps_to_a_few_places) {
    enum { PLACES = 64, EACH = 256 };
    for (uint32_t stride = 1; stride <= 1 << 16; stride *= 2) {
        unsigned load[PLACES] = {0};
        for (uint32_t i = 0; i < PLACES * EACH; i++)
            load[spread_place(spread_over(PLACES), i * stride).place]++;
        for (unsigned place = 0; place < PLACES; place++)
            CHECK_BETWEEN(load[place], EACH * 0.6, EACH * 1.4);
    }
}

static CacheLine *find(const Cache *cache, uint32_t key) {
    return cache_find(cache, cache_set_of(cache, key));
}

static CacheLine *use(Cache *cache, uint32_t key, SectorMask pending) {
    CacheLine *line = cache_obtain(cache, cache_set_of(cache, key));
    REQUIRE(line);
    line->pending = pending;
    return line;
}

TEST(a_cache_holds_exactly_its_capacity) {
    for (uint32_t ways = 1; ways <= 64; ways += 9) {
        for (size_t i = 0; i < ARRAY_LENGTH(odd_counts); i++) {
            uint32_t capacity = odd_counts[i] + ways, held = 0;
            Cache cache;
            cache_init(&cache, capacity, ways);
            for (uint32_t key = 0; key < 3 * capacity; key++)
                use(&cache, key, 0);
            for (uint32_t key = 0; key < 3 * capacity; key++)
                held += find(&cache, key) != NULL;
            CHECK_EQUAL(held, capacity);
            cache_free(&cache);
        }
    }
}

TEST(the_least_recently_used_line_goes_unless_it_is_pending) {
    Cache cache;
    cache_init(&cache, 3, 3);
    use(&cache, 10, 1);
    use(&cache, 11, 0);
    use(&cache, 12, 0);
    use(&cache, 11, 0);
    CHECK_EQUAL(cache_choose_victim(&cache, cache_set_of(&cache, 13)).key, 12);
    use(&cache, 11, 1);
    use(&cache, 12, 1);
    CHECK(cache_choose_victim(&cache, cache_set_of(&cache, 13)).line == NULL);
    cache_free(&cache);
}

TEST(dropping_lines_keeps_the_order_of_the_rest) {
    Cache cache;
    cache_init(&cache, 4, 4);
    for (const uint32_t *key = (uint32_t[]){2, 1, 50, 60, 0}; *key; key++)
        use(&cache, *key, 0);
    cache_keep_only(&cache, 1, 50);
    CHECK(!find(&cache, 50) && !find(&cache, 60));
    use(&cache, 7, 0);
    use(&cache, 8, 0);
    CHECK_EQUAL(cache_choose_victim(&cache, cache_set_of(&cache, 9)).key, 2);
    cache_free(&cache);
}

TEST(a_waiter_goes_on_when_all_its_sectors_have_come) {
    Cache cache;
    cache_init(&cache, 4, 4);
    CacheLine *line = use(&cache, 7, 0x3);
    Packet both = {0}, first = {0}, again = {0}, other = {0};
    CHECK(cache_wait_for(&cache, line, &both, 0x3));
    CHECK(cache_wait_for(&cache, line, &first, 0x1));
    CHECK(cache_wait_for(&cache, line, &again, 0x1));
    CHECK(!cache_wait_for(&cache, line, &other, 0x4));
    PacketQueue ready = {0};
    cache_fill(&cache, line, &(Packet){.sectors = 0x1}, &ready);
    CHECK(ready.head == &first && first.next == &again && !again.next);
    cache_fill(&cache, line, &(Packet){.sectors = 0x2}, &ready);
    CHECK(ready.tail == &both);
    CHECK_EQUAL(line->valid, 0x3);
    cache_free(&cache);
}
