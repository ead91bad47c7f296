// How a program or library is linked to NVIDIA's CUDA runtime, and so whether warpsim can take that
// runtime's place.
#pragma once

#include "runtime/binary/elf_file.h"

typedef enum LinkageKind {
    LINKAGE_NONE,
    LINKAGE_SHARED,
    LINKAGE_STATIC,
    LINKAGE_STRIPPED, // static, and without the symbols that say where the runtime is
} LinkageKind;

typedef struct CudaLinkage {
    LinkageKind kind;
    unsigned major; // of the runtime; 0 if unknown
} CudaLinkage;

CudaLinkage cuda_linkage(const ElfFile *elf);

// Whether a runtime of version `served_major` can stand in. If not, says how to rebuild `file`.
bool cuda_linkage_check(CudaLinkage linkage, unsigned served_major, const char *file, Error *error);
