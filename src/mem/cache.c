#include "mem/cache.h"

#include <string.h>

static size_t directory_bytes(const Cache *cache) {
    return (size_t)cache->sets.count * 2 * cache->stride * sizeof(uint32_t);
}

static void set_geometry(Cache *cache, uint32_t capacity, uint32_t ways) {
    cache->sets = spread_over(divide_up(capacity, ways));
    cache->ways = capacity / cache->sets.count;
    cache->wider_sets = capacity % cache->sets.count;
    cache->stride = round_up(ways, 4);
}

void cache_init(Cache *cache, uint32_t capacity, uint32_t ways) {
    *cache = (Cache){0};
    set_geometry(cache, capacity, ways);
    size_t places = (size_t)cache->sets.count * cache->stride;
    cache->directory = hot_alloc(places, 2 * sizeof *cache->directory);
    cache->lines = hot_alloc(places, sizeof *cache->lines);
}

void cache_reset(Cache *cache, uint32_t capacity, uint32_t ways) {
    if (cache->is_used) memset(cache->directory, 0, directory_bytes(cache));
    cache->is_used = false;
    set_geometry(cache, capacity, ways);
}

void cache_free(Cache *cache) {
    hot_free(cache->directory);
    hot_free(cache->lines);
}

// Once in two billion uses, every line becomes equally old.
void cache_restart_time(Cache *cache) {
    for (size_t set = 0; set < cache->sets.count; set++) {
        uint32_t *ages = cache->directory + (set * 2 + 1) * cache->stride;
        for (unsigned way = 0; way < cache->stride; way++)
            if (ages[way] && ages[way] != CACHE_PINNED) ages[way] = 1;
    }
    cache->time = 2;
}

Victim cache_choose_victim(const Cache *cache, CacheSet set) {
    const uint32_t *ages = set.tags + cache->stride;
    unsigned ways = cache->ways + (set.index < cache->wider_sets);
    uint64_t oldest = UINT64_MAX; // the age, then the way
    for (unsigned way = 0; way < ways; way++)
        oldest = min_u64(oldest, (uint64_t)ages[way] << 32 | way);
    if (oldest >> 32 == CACHE_PINNED) return (Victim){0};
    uint32_t way = (uint32_t)oldest;
    return (Victim){set.lines + way, set.tags[way] != 0, set.tags[way] - 1};
}

CacheLine *cache_replace(Cache *cache, CacheSet set, Victim victim) {
    size_t way = victim.line - set.lines;
    cache->is_used = true;
    set.tags[way] = set.key + 1;
    *victim.line = (CacheLine){.age = set.tags - cache->directory + cache->stride + way};
    return victim.line;
}

void cache_fill(Cache *cache, CacheLine *line, SectorMask sectors, PacketQueue *ready) {
    line->valid |= sectors;
    line->pending &= ~sectors;
    line->partial &= ~sectors;
    cache_touch(cache, line);
    Packet *earliest_first = NULL;
    for (Packet **link = &line->waiters; *link;) {
        Packet *waiter = *link;
        waiter->missing &= ~sectors;
        if (waiter->missing) {
            link = &waiter->next;
            continue;
        }
        *link = waiter->next;
        waiter->next = earliest_first;
        earliest_first = waiter;
    }
    while (earliest_first) {
        Packet *waiter = earliest_first;
        earliest_first = waiter->next;
        queue_push(ready, waiter);
    }
}

void cache_invalidate(Cache *cache) {
    for (size_t i = 0; i < (size_t)cache->sets.count * cache->stride; i++)
        cache->lines[i].valid = 0;
}

void cache_keep_only(Cache *cache, uint32_t first, uint32_t end) {
    for (size_t set = 0; cache->is_used && set < cache->sets.count; set++) {
        uint32_t *tags = cache->directory + set * 2 * cache->stride, *ages = tags + cache->stride;
        for (unsigned way = 0; way < cache->stride; way++)
            if (tags[way] && tags[way] - 1 - first >= end - first) tags[way] = ages[way] = 0;
    }
}
