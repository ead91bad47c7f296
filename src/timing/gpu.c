#include "timing/gpu.h"

#include "base/thread_team.h"
#include "mem/memory_system.h"
#include "timing/dispatcher.h"

#include <assert.h>
#include <math.h>

// With fewer parts due, waking other threads costs more than it saves.
#define LEAST_PARTS_TO_SHARE 8

typedef VECTOR(uint32_t) PartList;

struct Gpu {
    const Config *config;
    Sm *sms;
    uint64_t *sm_wakes;
    MemorySystem memory;
    Dispatcher dispatcher;

    uint32_t window_cycles;
    Window window; // the last one run
    MemoryWindow memory_window;
    PartList due_sms, due_memory_parts;
    VECTOR(AccessLog *) logs;
    ThreadTeam *team;
    unsigned threads;

    uint64_t started_at, ended_at;
    const Sm *faulted;
    bool *memory_part_has_run; // in this launch
};

static void run_share(void *context, unsigned share, unsigned shares) {
    Gpu *gpu = context;
    FOR_EACH (sm, &gpu->due_sms)
        if (shares == 1 || *sm % shares == share)
            gpu->sm_wakes[*sm] = sm_run(&gpu->sms[*sm], gpu->window);
    FOR_EACH (part, &gpu->due_memory_parts)
        if (shares == 1 || *part % shares == share)
            memory_part_run(&gpu->memory, *part, &gpu->memory_window);
}

static void run_team_share(void *context, unsigned share) {
    run_share(context, share, ((Gpu *)context)->threads);
}

Gpu *gpu_create(const Config *config, unsigned threads, Error *error) {
    Gpu *gpu = xcalloc(1, sizeof *gpu);
    gpu->config = config;
    gpu->window_cycles =
        min_u64(min_u64(config->engine_window_cycles, config->launch_block_latency_cycles),
                memory_system_longest_window(config));
    assert(gpu->window_cycles > 0 && gpu->window_cycles <= MAX_WINDOW_CYCLES);
    memory_system_init(&gpu->memory, config);
    gpu->memory_part_has_run = xcalloc(gpu->memory.part_count, sizeof(bool));
    gpu->sms = hot_alloc(config->sm_count, sizeof *gpu->sms);
    gpu->sm_wakes = xcalloc(config->sm_count, sizeof *gpu->sm_wakes);
    for (unsigned i = 0; i < config->sm_count; i++) {
        sm_init(&gpu->sms[i], config, i);
        gpu->sm_wakes[i] = NEVER;
        memory_system_join(&gpu->memory, &gpu->sms[i].port, &gpu->sm_wakes[i]);
    }
    dispatcher_init(&gpu->dispatcher, config, gpu->sms, gpu->sm_wakes);
    vector_reserve(&gpu->due_sms, config->sm_count);
    vector_reserve(&gpu->due_memory_parts, gpu->memory.part_count);
    gpu->threads = threads;
    if (threads <= 1) return gpu;
    gpu->team = thread_team_create(threads, run_team_share, gpu, error);
    if (gpu->team) return gpu;
    gpu_destroy(gpu);
    return NULL;
}

void gpu_destroy(Gpu *gpu) {
    if (!gpu) return;
    thread_team_destroy(gpu->team);
    memory_system_free(&gpu->memory);
    for (unsigned i = 0; i < gpu->config->sm_count; i++)
        sm_free(&gpu->sms[i]);
    dispatcher_free(&gpu->dispatcher);
    vector_free(&gpu->due_sms);
    vector_free(&gpu->due_memory_parts);
    vector_free(&gpu->logs);
    hot_free(gpu->sms);
    free(gpu->sm_wakes);
    free(gpu->memory_part_has_run);
    free(gpu);
}

// The first blocks go to the SMs in order, so those that a launch has used come first.
static unsigned sms_used(const Gpu *gpu) {
    return min_u64(gpu->dispatcher.dispatched, gpu->config->sm_count);
}

void gpu_start(Gpu *gpu, const Grid *grid, Occupancy occupancy) {
    for (unsigned i = 0; i < sms_used(gpu); i++)
        gpu->sms[i].counters = (Counters){0};
    for (unsigned part = 0; part < gpu->memory.part_count; part++) {
        if (gpu->memory_part_has_run[part])
            *memory_part_counters(&gpu->memory, part) = (Counters){0};
        gpu->memory_part_has_run[part] = false;
    }
    gpu->started_at = gpu->window.until;
    gpu->ended_at = NEVER;
    // The driver writes the parameters through the L2.
    gpu_host_access(gpu, PHYSICAL_CONSTANT_BANK, round_up(grid->bank_bytes, LINE_BYTES));
    dispatcher_start(&gpu->dispatcher, grid, occupancy, gpu->started_at);
}

static void find_due_parts(Gpu *gpu) {
    bool runs_all = !gpu->config->engine_skip_idle;
    size_t count = 0;
    for (unsigned sm = 0, used = sms_used(gpu); sm < used; sm++) {
        gpu->due_sms.items[count] = sm;
        count += runs_all | (gpu->sm_wakes[sm] < gpu->window.until);
    }
    gpu->due_sms.count = count;
    count = 0;
    for (unsigned part = 0; part < gpu->memory.part_count; part++) {
        gpu->due_memory_parts.items[count] = part;
        count += runs_all | memory_part_is_due(&gpu->memory, part, &gpu->memory_window);
    }
    gpu->due_memory_parts.count = count;
}

static void exchange(Gpu *gpu) {
    gpu->logs.count = 0;
    FOR_EACH (index, &gpu->due_sms) {
        Sm *sm = &gpu->sms[*index];
        if (sm->log.count) vector_push(&gpu->logs, &sm->log);
        if (sm->faulted_at < (gpu->faulted ? gpu->faulted->faulted_at : NEVER)) gpu->faulted = sm;
        if (sm->executor.output.stream) output_flush(&sm->executor.output, stdout);
        dispatcher_collect(&gpu->dispatcher, sm);
        memory_system_collect_sm(&gpu->memory, &sm->port, &gpu->memory_window);
    }
    FOR_EACH (part, &gpu->due_memory_parts) {
        gpu->memory_part_has_run[*part] = true;
        memory_system_collect_part(&gpu->memory, *part, &gpu->memory_window);
    }
    memory_system_exchange(&gpu->memory, &gpu->memory_window);
    if (gpu->logs.count)
        access_logs_apply(gpu->logs.items, gpu->logs.count, gpu->window.from, gpu->window_cycles);
}

static void run_window(Gpu *gpu, uint64_t from) {
    gpu->window = (Window){from, from + gpu->window_cycles};
    gpu->memory_window = memory_system_window(&gpu->memory, gpu->window);
    dispatcher_run(&gpu->dispatcher, gpu->window);
    find_due_parts(gpu);
    if (gpu->team && gpu->due_sms.count + gpu->due_memory_parts.count >= LEAST_PARTS_TO_SHARE)
        thread_team_run(gpu->team);
    else
        run_share(gpu, 0, 1);
    exchange(gpu);
}

static uint64_t next_work(const Gpu *gpu) {
    uint64_t next =
        min_u64(dispatcher_next_work(&gpu->dispatcher), memory_system_next_work(&gpu->memory));
    for (unsigned sm = 0, used = sms_used(gpu); sm < used; sm++)
        next = min_u64(next, gpu->sm_wakes[sm]);
    return next;
}

// A launch is over when the news of its last block, and the last answer from memory, have come.
static void finish(Gpu *gpu) {
    assert(gpu->dispatcher.finished == gpu->dispatcher.grid->block_count);
    gpu->ended_at = max_u64(gpu->dispatcher.last_heard, memory_system_last_active(&gpu->memory));
    for (unsigned i = 0; i < sms_used(gpu); i++)
        gpu->ended_at = max_u64(gpu->ended_at, gpu->sms[i].last_active);
}

bool gpu_advance(Gpu *gpu, uint64_t cycles) {
    uint64_t limit = round_up(gpu->started_at + min_u64(cycles, NEVER), gpu->window_cycles);
    while (!gpu->faulted) {
        uint64_t next = next_work(gpu), from = gpu->window.until;
        if (next == NEVER) {
            finish(gpu);
            break;
        }
        if (gpu->config->engine_skip_idle) from = max_u64(from, next - next % gpu->window_cycles);
        if (from >= limit) {
            gpu->window.until = max_u64(gpu->window.until, limit);
            return true;
        }
        run_window(gpu, from);
    }
    return false;
}

uint64_t gpu_now(const Gpu *gpu) {
    return gpu->window.until;
}

void gpu_read_counters(Gpu *gpu, Counters *counters) {
    *counters = (Counters){0};
    for (unsigned i = 0; i < sms_used(gpu); i++)
        sm_add_counters(&gpu->sms[i], gpu->window.until, counters);
    for (unsigned part = 0; part < gpu->memory.part_count; part++)
        if (gpu->memory_part_has_run[part])
            counters_add(counters, memory_part_counters(&gpu->memory, part));
    counters->of[COUNTER_CYCLES] =
        (gpu->ended_at == NEVER ? gpu->window.until : gpu->ended_at) - gpu->started_at;
}

// Blocks finish in waves, so their count alone would move in jumps.
double gpu_share_done(const Gpu *gpu) {
    double blocks = 0, their_instructions = 0, instructions = 0;
    for (const Sm *sm = gpu->sms; sm < gpu->sms + sms_used(gpu); sm++) {
        blocks += (double)sm->finished_blocks;
        their_instructions += (double)sm->finished_instructions;
        instructions += (double)sm->counters.of[COUNTER_WARP_INSTRUCTIONS];
    }
    double worth = blocks ? instructions / their_instructions * blocks : 0;
    return fmin(worth, (double)gpu->dispatcher.dispatched) /
           (double)gpu->dispatcher.grid->block_count;
}

const Fault *gpu_fault(const Gpu *gpu) {
    return gpu->faulted ? &gpu->faulted->executor.fault : NULL;
}

void gpu_host_access(Gpu *gpu, uint64_t physical, uint64_t bytes) {
    memory_system_host_access(&gpu->memory, physical, bytes);
}
