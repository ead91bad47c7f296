// Reads a fat binary: the PTX and the machine code (cubins) of one source file, each for several
// GPUs and perhaps compressed.
#pragma once

#include "base/bits.h"
#include "base/error.h"
#include "runtime/binary/bytes.h"

#define FATBIN_MAX_INFLATED_BYTES GIB

typedef struct FatbinEntry {
    unsigned target; // 75 for sm_75; 0 if there is no entry
    uint64_t flags;
    Bytes stored;
    uint64_t inflated_size;
} FatbinEntry;

// What a GPU would use of a fat binary.
typedef struct FatbinChoice {
    FatbinEntry ptx;   // the newest not above the GPU, else the oldest
    FatbinEntry cubin; // the newest of the GPU's major version and no higher minor
} FatbinChoice;

// Reads the fat binary at the front of `rest`, and moves `rest` past it and any padding.
bool fatbin_choose(Bytes *rest, unsigned compute_capability, FatbinChoice *choice, Error *error);

// The entry's `inflated_size` bytes and then a NUL, for the caller to free().
char *fatbin_inflate(const FatbinEntry *entry, Error *error);
