// The tags of a sectored, set-associative cache with LRU replacement. Caches hold no data.
#pragma once

#include "mem/packet.h"
#include "mem/spread.h"

#include <emmintrin.h>

typedef struct CacheLine {
    Packet *waiters; // for its pending sectors, the latest first
    uint32_t age;    // where its age is in the directory
    SectorMask valid, pending, dirty;
    SectorMask partial; // written in part, and never read from below
} CacheLine;

typedef struct Cache {
    // For each set, `stride` tags and then as many ages, so that a lookup and the choice of a
    // victim each read one host cache line. A tag is its key plus 1; all zero is an empty cache.
    uint32_t *directory;
    CacheLine *lines;
    Spread sets;
    uint32_t stride;
    uint32_t ways, wider_sets; // any capacity fits, since the first sets may have one more way
    uint32_t time;
    bool is_used;
} Cache;

// `capacity` is in lines, and at least `ways`.
void cache_init(Cache *cache, uint32_t capacity, uint32_t ways);
// Empties the cache, which has nothing pending, and gives it a capacity no more than its first.
void cache_reset(Cache *cache, uint32_t capacity, uint32_t ways);
void cache_free(Cache *cache);

// Where a key is, or would be.
typedef struct CacheSet {
    uint32_t *tags;
    CacheLine *lines;
    uint32_t key, index;
} CacheSet;

ALWAYS_INLINE CacheSet cache_set_of(const Cache *cache, uint32_t key) {
    size_t index = spread_place(cache->sets, key).place;
    return (CacheSet){cache->directory + index * 2 * cache->stride,
                      cache->lines + index * cache->stride, key, index};
}

ALWAYS_INLINE CacheLine *cache_find(const Cache *cache, CacheSet set) {
    __m128i tag = _mm_set1_epi32((int)(set.key + 1));
    uint64_t matches = 0;
    for (unsigned way = 0; way < cache->stride; way += 4) {
        __m128i equal = _mm_cmpeq_epi32(_mm_load_si128((const __m128i *)(set.tags + way)), tag);
        matches |= (uint64_t)_mm_movemask_ps(_mm_castsi128_ps(equal)) << way;
    }
    return matches ? set.lines + lowest_bit(matches) : NULL;
}

#define CACHE_PINNED INT32_MAX

void cache_restart_time(Cache *cache);

// Makes the line the most recently used. One with pending sectors cannot be evicted.
ALWAYS_INLINE void cache_touch(Cache *cache, CacheLine *line) {
    if (UNLIKELY(++cache->time == CACHE_PINNED)) cache_restart_time(cache);
    cache->directory[line->age] = line->pending ? CACHE_PINNED : cache->time;
}

typedef struct Victim {
    CacheLine *line; // NULL if every way is pending
    bool is_occupied;
    uint32_t key; // of what it holds
} Victim;

// Changes nothing.
Victim cache_choose_victim(const Cache *cache, CacheSet set);
// Gives the victim's place to the set's key, with no sectors. The caller touches it.
CacheLine *cache_replace(Cache *cache, CacheSet set, Victim victim);

// Notes the arrival of sectors, and moves the waiters that now have all theirs to `ready`.
void cache_fill(Cache *cache, CacheLine *line, SectorMask sectors, PacketQueue *ready);

// `packet` waits for those of `sectors` that are pending. False if none is.
ALWAYS_INLINE bool cache_wait_for(CacheLine *line, Packet *packet, SectorMask sectors) {
    packet->missing = sectors & line->pending;
    if (!packet->missing) return false;
    packet->next = line->waiters;
    line->waiters = packet;
    return true;
}

// Forgets every valid sector, and keeps what is pending.
void cache_invalidate(Cache *cache);
// Drops every line whose key is not from `first` up to `end`. Nothing may be pending.
void cache_keep_only(Cache *cache, uint32_t first, uint32_t end);
