#include "mem/packet.h"

#define PACKETS_IN_CHUNK 63

_Static_assert(sizeof(Packet) == HOST_CACHE_LINE, "a packet is one line of the host's cache");

void pool_grow(PacketPool *pool) {
    Packet *chunk = hot_alloc(PACKETS_IN_CHUNK, sizeof *chunk);
    chunk->next = pool->chunks;
    pool->chunks = chunk;
    for (size_t i = PACKETS_IN_CHUNK - 1; i > 0; i--) {
        chunk[i].next = pool->free;
        pool->free = &chunk[i];
    }
}

void pool_free(PacketPool *pool) {
    while (pool->chunks) {
        Packet *chunk = pool->chunks;
        pool->chunks = chunk->next;
        hot_free(chunk);
    }
}
