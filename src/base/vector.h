// Growable arrays. A zeroed vector is empty and ready; growing one moves its items.
#pragma once

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        __typeof__(Type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

NEVER_NULL void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

// Makes room for `needed` items in all.
#define vector_reserve(vector, needed)                                                             \
    ((needed) > (vector)->capacity                                                                 \
         ? (void)((vector)->items = vector_grow((vector)->items, &(vector)->capacity, needed,      \
                                                sizeof *(vector)->items))                          \
         : (void)0)

// Variadic so that the item may be a compound literal.
#define vector_push(vector, ...)                                                                   \
    (vector_reserve(vector, (vector)->count + 1),                                                  \
     (vector)->items[(vector)->count] = (__VA_ARGS__), (void)(vector)->count++)

#define vector_last(vector) ((vector)->items[(vector)->count - 1])

#define vector_free(vector)                                                                        \
    (free((vector)->items), (vector)->items = NULL,                                                \
     (void)((vector)->count = (vector)->capacity = 0))

// Points `item` at each element of anything that has `items` and `count`.
#define FOR_EACH(item, vector)                                                                     \
    for (__typeof__(*(vector)->items) *(item) = (vector)->items;                                   \
         (item) && (item) < (vector)->items + (vector)->count; (item)++)

// Both keep the order of the other items.
#define vector_insert(vector, index, ...)                                                          \
    (vector_reserve(vector, (vector)->count + 1),                                                  \
     memmove((vector)->items + (index) + 1, (vector)->items + (index),                             \
             ((vector)->count - (index)) * sizeof *(vector)->items),                               \
     (vector)->items[index] = (__VA_ARGS__), (void)(vector)->count++)

#define vector_remove(vector, index)                                                               \
    ((vector)->count--, (void)memmove((vector)->items + (index), (vector)->items + (index) + 1,    \
                                      ((vector)->count - (index)) * sizeof *(vector)->items))
