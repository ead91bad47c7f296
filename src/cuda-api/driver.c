// libcuda.so.1, which stands between the program and a real GPU: every driver function ends the
// run.
#include "cuda-api/host_process.h"

#include <dlfcn.h>

static _Noreturn void refuse(const char *function, const void *return_address) {
    Dl_info caller;
    Error error;
    error_set(&error,
              "%s called the CUDA driver (%s), which warpsim does not simulate. Either it uses the "
              "driver API, or it has a static CUDA runtime that is stripped or was loaded by "
              "dlopen; in that case relink it with nvcc -cudart shared",
              dladdr(return_address, &caller) ? caller.dli_fname : "the program", function);
    host_exit_failing(&error);
}

#define FUNCTION(name)                                                                             \
    void name(void);                                                                               \
    void name(void) {                                                                              \
        refuse(#name, __builtin_return_address(0));                                                \
    }
#include "cuda-api/driver_functions.def"
