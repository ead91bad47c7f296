// Runs one launch, timed or functional, and records it.
#include "cuda-sim/exec/functional.h"
#include "runtime/device_state.h"

#include <inttypes.h>

// How much is simulated between two looks at the progress line and the --stop-after limit.
#define CYCLES_IN_STEP 4096
#define INSTRUCTIONS_IN_STEP (1u << 20)

#define SAMPLES_BEFORE_DOUBLING 256

typedef struct Launch {
    Device *device;
    Grid grid;
    Occupancy occupancy;
    KernelRecord record;
    Fault fault;
    Error *error;
    Status status;
} Launch;

// What is left of the --stop-after limit if it counts `unit`, of which `used` is gone.
static uint64_t allowance(const Device *device, StopUnit unit, uint64_t used) {
    const RunOptions *options = device->options;
    if (options->stop_unit != unit) return UINT64_MAX;
    return options->stop_after - min_u64(options->stop_after, used);
}

static void run_functionally(Launch *launch) {
    Device *device = launch->device;
    uint64_t limit = allowance(device, STOP_INSTRUCTIONS, device->instructions);
    launch->grid.clock_offset = device->clock;
    FunctionalRun run;
    functional_start(&run, &launch->grid,
                     (size_t)launch->occupancy.blocks_per_sm * device->config->sm_count,
                     device->config->engine_vectorize);
    const FunctionalTotals *totals = &run.totals;
    bool is_running = true;
    while (is_running && totals->warp_instructions < limit) {
        is_running = functional_advance(
            &run, min_u64(limit - totals->warp_instructions, INSTRUCTIONS_IN_STEP));
        progress_update(&device->progress,
                        (double)totals->blocks_finished / (double)launch->grid.block_count,
                        totals->warp_instructions);
    }
    uint64_t *counters = launch->record.counters.of;
    counters[COUNTER_WARP_INSTRUCTIONS] = totals->warp_instructions;
    counters[COUNTER_THREAD_INSTRUCTIONS] = totals->thread_instructions;
    counters[COUNTER_BLOCKS] = totals->blocks_started;
    counters[COUNTER_WARPS] = totals->blocks_started * launch->grid.warps_per_block;
    launch->record.partial = is_running;
    if (run.executor.fault.kind) launch->fault = run.executor.fault;
    device->clock += run.executor.cycle;
    functional_free(&run);
}

typedef struct Sampler {
    uint64_t interval, due_at, count;
    Counters previous;
} Sampler;

static bool take_sample(Launch *launch, Sampler *sampler) {
    const Counters *totals = &launch->record.counters;
    Counters change;
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        change.of[counter] = totals->of[counter] - sampler->previous.of[counter];
    sampler->previous = *totals;
    if (++sampler->count % SAMPLES_BEFORE_DOUBLING == 0) sampler->interval *= 2;
    uint64_t elapsed = totals->of[COUNTER_CYCLES];
    sampler->due_at = round_up(elapsed + 1, sampler->interval);
    return trace_write_sample(launch->device->trace, launch->record.launch,
                              launch->record.start_cycle + elapsed, &change, launch->error);
}

static bool run_timed(Launch *launch) {
    Device *device = launch->device;
    if (device->config->launch_flush_caches) device_drop_gpu(device);
    Gpu *gpu = device_gpu(device, launch->error);
    if (!gpu) return false;
    uint64_t cycle_limit = allowance(device, STOP_CYCLES, device->cycles);
    uint64_t instruction_limit = allowance(device, STOP_INSTRUCTIONS, device->instructions);
    uint64_t interval = device->trace ? device->config->trace_sample_cycles : 0;
    Sampler sampler = {interval, interval ? interval : UINT64_MAX};
    const uint64_t *counters = launch->record.counters.of;

    launch->grid.clock_offset = device->clock - gpu_now(gpu);
    gpu_start(gpu, &launch->grid, launch->occupancy);
    for (bool is_over = false; !is_over;) {
        uint64_t step = instruction_limit == UINT64_MAX ? CYCLES_IN_STEP : 1;
        uint64_t until =
            min_u64(min_u64(sampler.due_at, cycle_limit), counters[COUNTER_CYCLES] + step);
        bool is_running = gpu_advance(gpu, until);
        gpu_read_counters(gpu, &launch->record.counters);
        is_over = !is_running || counters[COUNTER_CYCLES] >= cycle_limit ||
                  counters[COUNTER_WARP_INSTRUCTIONS] >= instruction_limit;
        launch->record.partial = is_running || gpu_fault(gpu);
        bool is_due = interval && (is_over || counters[COUNTER_CYCLES] >= sampler.due_at);
        if (is_due && !take_sample(launch, &sampler)) return false;
        progress_update(&device->progress, gpu_share_done(gpu),
                        counters[COUNTER_WARP_INSTRUCTIONS]);
    }
    device->clock += counters[COUNTER_CYCLES];
    if (gpu_fault(gpu)) launch->fault = *gpu_fault(gpu);
    if (launch->record.partial) device_drop_gpu(device);
    return true;
}

static bool is_chosen_for_timing(Device *device, const KernelRecord *record) {
    const RunOptions *options = device->options;
    bool is_chosen = options->filter_count == 0;
    for (size_t i = 0; i < options->filter_count; i++) {
        const LaunchFilter *filter = &options->filters[i];
        if (!launch_filter_matches(filter, record->name, record->mangled_name)) continue;
        uint64_t place = ++device->filter_matches[i];
        is_chosen |= place >= filter->first && place <= filter->last;
    }
    return is_chosen && !options->functional;
}

static Status report_fault(Launch *launch) {
    static const Status statuses[] = {
        [FAULT_ILLEGAL_ADDRESS] = STATUS_ILLEGAL_ADDRESS,
        [FAULT_MISALIGNED_ADDRESS] = STATUS_MISALIGNED_ADDRESS,
        [FAULT_STACK_OVERFLOW] = STATUS_STACK_OVERFLOW,
        [FAULT_ILLEGAL_INSTRUCTION] = STATUS_ILLEGAL_INSTRUCTION,
        [FAULT_TRAP] = STATUS_TRAP,
        [FAULT_ASSERTION] = STATUS_ASSERTION,
        [FAULT_DEADLOCK] = STATUS_DEADLOCK,
    };
    launch->record.partial = true;
    launch->record.fault = launch->fault.report.message;
    error_set(launch->error, "%s\n  in launch %" PRIu64 ", kernel %s", launch->record.fault,
              launch->record.launch, launch->record.name);
    return statuses[launch->fault.kind];
}

static Status run_and_record(Launch *launch) {
    Device *device = launch->device;
    KernelRecord *record = &launch->record;
    record->timed = is_chosen_for_timing(device, record);
    if (!record->timed)
        run_functionally(launch);
    else if (!run_timed(launch))
        return STATUS_FAILED;
    device->cycles += record->counters.of[COUNTER_CYCLES];
    device->instructions += record->counters.of[COUNTER_WARP_INSTRUCTIONS];
    Status status = launch->fault.kind ? report_fault(launch) : STATUS_OK;
    if (device->trace && !trace_write_kernel(device->trace, record, launch->error))
        return STATUS_FAILED;
    bool has_reached_limit = !allowance(device, STOP_LAUNCHES, device->launches) ||
                             !allowance(device, STOP_CYCLES, device->cycles) ||
                             !allowance(device, STOP_INSTRUCTIONS, device->instructions);
    return status == STATUS_OK && has_reached_limit ? STATUS_STOPPED : status;
}

static void run(void *context) {
    Launch *launch = context;
    Progress *progress = &launch->device->progress;
    progress_begin(progress, launch->record.launch, launch->record.name);
    launch->status = run_and_record(launch);
    progress_end(progress);
}

static void describe(Launch *launch, const Kernel *kernel, const LaunchRequest *request) {
    Device *device = launch->device;
    const Config *config = device->config;
    BlockNeeds needs = launch_block_needs(kernel, request);
    launch->occupancy = occupancy_of(config, needs);
    launch->record = (KernelRecord){.launch = ++device->launches,
                                    .name = kernel->info.name,
                                    .mangled_name = kernel->info.mangled_name,
                                    .registers_source = kernel_registers_source(kernel),
                                    .registers = needs.registers,
                                    .ptx_target = kernel->info.ptx_target,
                                    .shared_bytes = needs.shared_bytes,
                                    .blocks_per_sm = launch->occupancy.blocks_per_sm,
                                    .occupancy_limit = launch->occupancy.limit,
                                    .start_cycle = device->cycles};
    launch->grid = (Grid){&device->code,
                          kernel->code,
                          &device->memory,
                          {.dynamic_shared_bytes = request->dynamic_shared_bytes,
                           .sm_count = config->sm_count,
                           .warps_per_sm = config->sm_max_threads / WARP_SIZE,
                           .launch = device->launches},
                          config->sm_clock_mhz};
    for (unsigned axis = 0; axis < 3; axis++) {
        launch->record.grid[axis] = launch->grid.constants.grid[axis] = request->grid[axis];
        launch->record.block[axis] = launch->grid.constants.block[axis] = request->block[axis];
    }
}

Status device_launch(Device *device, Kernel *kernel, const LaunchRequest *request, Error *error) {
    if (device->outcome == STATUS_STOPPED) return STATUS_STOPPED;
    if (device->is_finished) {
        error_set(error, "%s was launched after the trace was closed", kernel->info.name);
        return STATUS_FAILED;
    }
    Launch launch = {device, .error = error, .status = kernel_check_launch(kernel, request, error)};
    if (launch.status != STATUS_OK) return launch.status;
    describe(&launch, kernel, request);
    grid_init(&launch.grid, request->arguments);
    own_thread_call(device->thread, run, &launch);
    grid_free(&launch.grid);
    if (launch.status >= STATUS_STOPPED) device->outcome = launch.status;
    return launch.status;
}
