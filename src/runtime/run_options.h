// What the user asked of one run.
#pragma once

#include "config/config.h"

// Chooses launches by kernel name, and by their place among the launches that match.
typedef struct LaunchFilter {
    const char *name;     // a shell pattern; see launch_filter_matches
    uint64_t first, last; // from 1, inclusive
} LaunchFilter;

typedef enum StopUnit { STOP_NEVER, STOP_LAUNCHES, STOP_CYCLES, STOP_INSTRUCTIONS } StopUnit;

typedef struct RunOptions {
    Config config;
    bool functional;
    unsigned threads;
    const LaunchFilter *filters; // with none, every launch is timed
    size_t filter_count;
    StopUnit stop_unit;
    uint64_t stop_after;
    const char *const *command; // for the trace's header; ends with NULL
    int trace_descriptor;       // open for writing, and then the device's to close; -1 for no trace
    const char *trace_path;
} RunOptions;
