// Shows how far a long launch has come and how long it has left, on a terminal and only there.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Progress {
    bool has_terminal, is_shown;
    double run_started, launch_started, last_drawn; // in host seconds
    uint64_t launch;
    const char *name;
} Progress;

void progress_init(Progress *progress);
void progress_begin(Progress *progress, uint64_t launch, const char *name);
// Cheap enough to call every millisecond. A share of 0 means that it is not known.
void progress_update(Progress *progress, double share_done, uint64_t instructions);
// Clears the line, so that the program's own output never mixes with it.
void progress_end(Progress *progress);
