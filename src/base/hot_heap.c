#include "base/hot_heap.h"

#include "base/bits.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __has_feature
#define HAS_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#elif defined __SANITIZE_ADDRESS__
#define HAS_ADDRESS_SANITIZER 1
#else
#define HAS_ADDRESS_SANITIZER 0
#endif

#define REGION_BYTES (32 * MIB)
#define LARGEST_SHARED (4 * MIB) // anything larger has a mapping to itself
#define SIZES_IN_OCTAVE 4
#define SIZE_CLASSES (24 * SIZES_IN_OCTAVE)

// Precedes each piece.
typedef struct Header {
    _Alignas(HOST_CACHE_LINE) size_t bytes; // with the header
    struct Header *next_free;
} Header;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Header *free_pieces[SIZE_CLASSES];
static char *region;
static size_t region_left;

static void *map_huge(size_t bytes) {
    char *mapped = mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) out_of_host_memory();
    size_t lead = -(uintptr_t)mapped % HUGE_PAGE;
    if (lead) munmap(mapped, lead);
    munmap(mapped + lead + bytes, HUGE_PAGE - lead);
    madvise(mapped + lead, bytes, MADV_HUGEPAGE); // only a hint
    return mapped + lead;
}

static size_t size_step(size_t bytes) {
    return max_u64(single_bit(highest_bit(bytes)) / SIZES_IN_OCTAVE, HOST_CACHE_LINE);
}

static Header **free_list(size_t bytes) {
    return &free_pieces[highest_bit(bytes) * SIZES_IN_OCTAVE +
                        bytes / size_step(bytes) % SIZES_IN_OCTAVE];
}

static Header *take_shared(size_t bytes, size_t wanted) {
    pthread_mutex_lock(&lock);
    Header *reused = *free_list(bytes), *piece = reused;
    if (reused) {
        *free_list(bytes) = reused->next_free;
    } else {
        if (bytes > region_left) region = map_huge(region_left = REGION_BYTES);
        piece = (Header *)region;
        region += bytes;
        region_left -= bytes;
    }
    pthread_mutex_unlock(&lock);
    if (reused) memset(piece + 1, 0, wanted);
    return piece;
}

// The sanitizer finds overruns and leaks only in its own heap.
static void *take_from_libc(size_t bytes) {
    void *memory;
    if (posix_memalign(&memory, HOST_CACHE_LINE, bytes) != 0) out_of_host_memory();
    return memset(memory, 0, bytes);
}

void *hot_alloc(size_t count, size_t size) {
    if (HAS_ADDRESS_SANITIZER) return take_from_libc(count * size);
    size_t wanted = count * size, bytes = wanted + sizeof(Header);
    bytes = round_up(bytes, bytes > LARGEST_SHARED ? HUGE_PAGE : size_step(bytes));
    Header *piece = bytes > LARGEST_SHARED ? map_huge(bytes) : take_shared(bytes, wanted);
    piece->bytes = bytes;
    return piece + 1;
}

void hot_free(void *memory) {
    if (HAS_ADDRESS_SANITIZER || !memory) {
        free(memory);
        return;
    }
    Header *piece = (Header *)memory - 1;
    if (piece->bytes > LARGEST_SHARED) {
        munmap(piece, piece->bytes);
        return;
    }
    pthread_mutex_lock(&lock);
    piece->next_free = *free_list(piece->bytes);
    *free_list(piece->bytes) = piece;
    pthread_mutex_unlock(&lock);
}
