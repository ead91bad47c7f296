#include "base/vector.h"

#include "base/bits.h"

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    *capacity = max_u64(needed, max_u64(*capacity * 2, 8));
    return xrealloc(items, *capacity, item_size);
}
