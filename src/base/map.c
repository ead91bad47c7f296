#include "base/map.h"

#include "base/alloc.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct MapEntry {
    const void *key;
    void *value;
    uint32_t length, hash;
} MapEntry;

// FNV-1a.
static uint32_t hash_bytes(const unsigned char *bytes, size_t length) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3;
    return (uint32_t)(hash ^ hash >> 32);
}

// The entry that holds the key, or the empty one where it belongs.
static MapEntry *find(const Map *map, const void *key, size_t length, uint32_t hash) {
    for (size_t i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key) return entry;
        if (entry->hash == hash && entry->length == length && memcmp(entry->key, key, length) == 0)
            return entry;
    }
}

static void grow(Map *map) {
    Map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = xcalloc(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        const MapEntry *entry = &old.entries[i];
        if (entry->key) *find(map, entry->key, entry->length, entry->hash) = *entry;
    }
    free(old.entries);
}

void *map_get(const Map *map, const void *key, size_t length) {
    return map->count ? find(map, key, length, hash_bytes(key, length))->value : NULL;
}

void map_put(Map *map, const void *key, size_t length, void *value) {
    if (map->count * 4 >= map->capacity * 3) grow(map);
    uint32_t hash = hash_bytes(key, length);
    MapEntry *entry = find(map, key, length, hash);
    map->count += !entry->key;
    *entry = (MapEntry){key, value, (uint32_t)length, hash};
}

void *map_get_string(const Map *map, const char *key) {
    return map_get(map, key, strlen(key));
}

void map_put_string(Map *map, const char *key, void *value) {
    map_put(map, key, strlen(key), value);
}

void map_free(Map *map) {
    free(map->entries);
    *map = (Map){0};
}
