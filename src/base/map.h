// A hash map from byte strings to pointers. A zeroed Map is empty and ready. Keys are borrowed, and
// must outlive the map. There is no iteration, so that no result can depend on the table's order.
#pragma once

#include <stddef.h>

typedef struct Map {
    struct MapEntry *entries;
    size_t count, capacity;
} Map;

// NULL when the key is absent.
void *map_get(const Map *map, const void *key, size_t length);
// Adds the key, or replaces its value.
void map_put(Map *map, const void *key, size_t length, void *value);
void *map_get_string(const Map *map, const char *key);
void map_put_string(Map *map, const char *key, void *value);
void map_free(Map *map);
