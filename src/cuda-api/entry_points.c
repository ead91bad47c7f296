#include "cuda-api/entry_points.h"

#include "base/bits.h"
#include "cuda-api/host_process.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static int refuse(const char *name, atomic_bool *reported) {
    if (!atomic_exchange(reported, true))
        host_warn("%s is not implemented, and returns cudaErrorNotSupported", name);
    return entry_point_unsupported();
}

// Weak, so that an implementation takes its place.
#define FUNCTION(name)                                                                             \
    int name(void);                                                                                \
    __attribute__((weak)) int name(void) {                                                         \
        static atomic_bool reported;                                                               \
        return refuse(#name, &reported);                                                           \
    }
// All streams run in one order, so a thread's default stream is like any other. A bare jump passes
// on whatever arguments the function has.
#define VARIANT(name, plain)                                                                       \
    void name(void);                                                                               \
    __attribute__((naked)) void name(void) {                                                       \
        __asm__("jmp " #plain "@PLT");                                                             \
    }
#include "cuda-api/runtime_functions.def"
#undef FUNCTION
#undef VARIANT

typedef struct NamedEntryPoint {
    const char *name;
    EntryPoint *function;
} NamedEntryPoint;

static const NamedEntryPoint entry_points[] = {
#define FUNCTION(name) {#name, (EntryPoint *)(name)},
#define VARIANT(name, plain) FUNCTION(name)
#include "cuda-api/runtime_functions.def"
};

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, ((const NamedEntryPoint *)entry)->name);
}

EntryPoint *entry_point_find(const char *name) {
    const NamedEntryPoint *found =
        bsearch(name, entry_points, ARRAY_LENGTH(entry_points), sizeof *found, compare_name);
    return found ? found->function : NULL;
}
