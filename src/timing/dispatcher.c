#include "timing/dispatcher.h"

void dispatcher_init(Dispatcher *dispatcher, const Config *config, Sm *sms, uint64_t *sm_wakes) {
    *dispatcher = (Dispatcher){config, sms};
    dispatcher->sm_wakes = sm_wakes;
    dispatcher->room = xcalloc(config->sm_count, sizeof *dispatcher->room);
}

void dispatcher_free(Dispatcher *dispatcher) {
    free(dispatcher->room);
    vector_free(&dispatcher->vacancies);
}

void dispatcher_start(Dispatcher *dispatcher, const Grid *grid, Occupancy occupancy,
                      uint64_t cycle) {
    const Config *config = dispatcher->config;
    dispatcher->grid = grid;
    dispatcher->occupancy = occupancy;
    dispatcher->dispatched = dispatcher->finished = dispatcher->next_sm = 0;
    dispatcher->free_at = cycle + config->launch_overhead_cycles;
    for (unsigned sm = 0; sm < config->sm_count; sm++)
        dispatcher->room[sm] = occupancy.blocks_per_sm;
    dispatcher->total_room = (uint64_t)config->sm_count * occupancy.blocks_per_sm;
}

static uint64_t next_vacancy(const Dispatcher *dispatcher) {
    return dispatcher->vacancies.count ? vector_last(&dispatcher->vacancies).cycle : NEVER;
}

static uint64_t next_dispatch(const Dispatcher *dispatcher) {
    bool can = dispatcher->total_room && dispatcher->dispatched < dispatcher->grid->block_count;
    return can ? max_u64(dispatcher->free_at, dispatcher->last_heard) : NEVER;
}

uint64_t dispatcher_next_work(const Dispatcher *dispatcher) {
    return min_u64(next_vacancy(dispatcher), next_dispatch(dispatcher));
}

static void dispatch(Dispatcher *dispatcher, uint64_t now) {
    const Config *config = dispatcher->config;
    unsigned index = dispatcher->next_sm;
    while (!dispatcher->room[index])
        index = (index + 1) % config->sm_count;
    dispatcher->next_sm = (index + 1) % config->sm_count;
    dispatcher->room[index]--;
    dispatcher->total_room--;
    dispatcher->free_at = now + config->launch_block_interval_cycles;

    // The first blocks go to each SM once, so this finds it idle.
    Sm *sm = &dispatcher->sms[index];
    if (dispatcher->dispatched < config->sm_count)
        sm_begin_launch(sm, dispatcher->grid, dispatcher->occupancy);
    uint64_t arrival = now + config->launch_block_latency_cycles;
    vector_push(&sm->arrivals, (BlockArrival){arrival, dispatcher->dispatched++});
    dispatcher->sm_wakes[index] = min_u64(dispatcher->sm_wakes[index], arrival);
}

void dispatcher_run(Dispatcher *dispatcher, Window window) {
    for (uint64_t now; (now = dispatcher_next_work(dispatcher)) < window.until;) {
        if (next_vacancy(dispatcher) > now) {
            dispatch(dispatcher, now);
            continue;
        }
        dispatcher->room[dispatcher->vacancies.items[--dispatcher->vacancies.count].sm]++;
        dispatcher->total_room++;
        dispatcher->finished++;
        dispatcher->last_heard = now;
    }
}

void dispatcher_collect(Dispatcher *dispatcher, Sm *sm) {
    FOR_EACH (departure, &sm->departures) {
        Vacancy vacancy = {*departure + dispatcher->config->launch_block_latency_cycles, sm->index};
        size_t place = 0;
        while (place < dispatcher->vacancies.count &&
               dispatcher->vacancies.items[place].cycle > vacancy.cycle)
            place++;
        vector_insert(&dispatcher->vacancies, place, vacancy);
    }
    sm->departures.count = 0;
}
