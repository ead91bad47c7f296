// Streams and events. Work runs as it is submitted, so every stream is always idle and the order is
// one that CUDA allows. These functions need the lock.
#pragma once

#include "cuda-api/context.h"

// Whether this is a default stream or a live one.
cudaError_t stream_check(cudaStream_t stream);

// Destroys every stream and event.
void streams_reset(void);
