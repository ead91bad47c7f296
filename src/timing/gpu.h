// The timing model of a whole GPU, which runs one launch at a time.
//
// Time advances in windows no longer than the least latency between parts. Each part with work runs
// a window alone, on any thread, and their mail is then exchanged in a fixed order. So nothing
// depends on the number of threads, or on whether idle time is skipped.
#pragma once

#include "cuda-sim/exec/executor.h"
#include "cuda-sim/exec/grid.h"
#include "stats/counters.h"
#include "timing/occupancy.h"

typedef struct Gpu Gpu;

// Cold, at cycle 0. `config` must outlive it.
Gpu *gpu_create(const Config *config, unsigned threads, Error *error);
void gpu_destroy(Gpu *gpu);

// `grid` must last until the launch ends, and at least one of its blocks must fit an SM.
void gpu_start(Gpu *gpu, const Grid *grid, Occupancy occupancy);

// Runs whole windows until the launch is `cycles` old. False once it has finished, with nothing
// left in flight, or has a fault.
bool gpu_advance(Gpu *gpu, uint64_t cycles);

// The cycle at which the next launch would start. One that has not finished cannot be followed.
uint64_t gpu_now(const Gpu *gpu);

// Of the current or last launch, so far.
void gpu_read_counters(Gpu *gpu, Counters *counters);
// From 0 to 1, if the blocks to come are like those that have finished. 0 until one has.
double gpu_share_done(const Gpu *gpu);
const Fault *gpu_fault(const Gpu *gpu); // NULL if there is none

// Passes a host copy through the L2, between launches.
void gpu_host_access(Gpu *gpu, uint64_t physical, uint64_t bytes);
