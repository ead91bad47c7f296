// The program's allocations. These functions need the lock.
#pragma once

#include "cuda-api/context.h"

// Frees what cudaDeviceReset does: everything but stream-ordered allocations.
void memory_reset(void);
