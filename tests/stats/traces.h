// Small traces for tests, on a GPU with round figures: 10 SMs of 2048 threads at 2000 MHz, and DRAM
// pins that move 320 GB/s.
#pragma once

#include "stats/trace_reader.h"

#include <stdio.h>

// The least that a reader needs, for traces written as text. KERNEL_LINE's launch is functional.
#define HEADER_LINE                                                                                \
    "{\"type\":\"header\",\"version\":1,\"config\":{\"gpu\":{\"name\":\"G\"},\"sm\":{\"count\":1," \
    "\"clock_mhz\":1,\"max_threads\":32},\"dram\":{\"channels\":1,\"bus_bytes\":1,"                \
    "\"clock_mhz\":1}}}"
#define KERNEL_LINE(counters)                                                                      \
    "{\"type\":\"kernel\",\"launch\":1,\"name\":\"k\",\"grid\":[1,1,1],\"block\":[1,1,1],"         \
    "\"registers\":1,\"ptx_target\":75,\"shared_bytes\":0,\"blocks_per_sm\":1,\"timed\":false,"    \
    "\"partial\":false,\"counters\":{" counters "}}"
#define END_LINE "{\"type\":\"end\",\"reason\":\"finished\"}"

// A timed launch, whose 3 resident blocks of 8 warps fill 37.5% of an SM.
KernelRecord example_kernel(uint64_t launch, const char *name, uint64_t cycles);

TraceWriter *example_trace_open(const char *path, const char *const *command);
// Writes a finished trace and returns its path.
const char *example_trace(const KernelRecord *kernels, size_t count);

// What `print` makes of a trace. The text lasts until the next call.
const char *printed_trace(const char *path, bool (*print)(TraceReader *, FILE *, Error *));
