// Hands a launch's blocks to the SMs that have room, in turn. Like any other part, it hears from an
// SM and reaches one only after a latency of at least a window.
#pragma once

#include "timing/sm.h"

typedef struct Vacancy {
    uint64_t cycle;
    uint32_t sm;
} Vacancy;

typedef struct Dispatcher {
    const Config *config;
    Sm *sms;
    uint64_t *sm_wakes;
    const Grid *grid;
    Occupancy occupancy;
    uint64_t dispatched, finished;
    uint64_t free_at, last_heard;
    uint32_t *room; // in blocks, for each SM
    uint64_t total_room;
    uint32_t next_sm;
    VECTOR(Vacancy) vacancies; // on their way here, the latest first
} Dispatcher;

void dispatcher_init(Dispatcher *dispatcher, const Config *config, Sm *sms, uint64_t *sm_wakes);
void dispatcher_free(Dispatcher *dispatcher);
void dispatcher_start(Dispatcher *dispatcher, const Grid *grid, Occupancy occupancy,
                      uint64_t cycle);

// Runs before the SMs in each window.
void dispatcher_run(Dispatcher *dispatcher, Window window);
// After a window, takes the news of an SM's finished blocks.
void dispatcher_collect(Dispatcher *dispatcher, Sm *sm);
uint64_t dispatcher_next_work(const Dispatcher *dispatcher);
