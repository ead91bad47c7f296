// A device's life and its memory.
#include "runtime/device_state.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct DeviceCall {
    Device *device;
    Error *error;
    bool succeeded;
} DeviceCall;

static void open_trace(void *context) {
    DeviceCall *call = context;
    const RunOptions *options = call->device->options;
    call->device->trace = trace_open(options->trace_descriptor, options->trace_path,
                                     &options->config, options->command, call->error);
    call->succeeded = call->device->trace != NULL;
}

Device *device_create(const RunOptions *options, Error *error) {
    Device *device = xcalloc(1, sizeof *device);
    device->options = options;
    device->config = &options->config;
    device->filter_matches = xcalloc(options->filter_count, sizeof *device->filter_matches);
    progress_init(&device->progress);
    device->thread = own_thread_create(error);
    DeviceCall call = {device, error, device->thread && code_map_init(&device->code, error)};
    if (options->trace_descriptor >= 0) {
        if (call.succeeded)
            own_thread_call(device->thread, open_trace, &call);
        else
            close(options->trace_descriptor);
    }
    if (call.succeeded) return device;
    device_destroy(device, error);
    return NULL;
}

void device_fail(Device *device) {
    device->outcome = STATUS_FAILED;
}

bool device_finish(Device *device, Error *error) {
    TraceWriter *trace = device->trace;
    device->trace = NULL;
    device->is_finished = true;
    return !trace || trace_close(trace,
                                 device->outcome == STATUS_FAILED    ? "failed"
                                 : device->outcome == STATUS_STOPPED ? "stopped"
                                                                     : "finished",
                                 error);
}

bool device_destroy(Device *device, Error *error) {
    bool finished = device_finish(device, error);
    gpu_destroy(device->gpu);
    own_thread_destroy(device->thread);
    FOR_EACH (module, &device->modules)
        module_free(*module);
    vector_free(&device->modules);
    code_map_free(&device->code);
    global_memory_free(&device->memory);
    free(device->filter_matches);
    free(device);
    return finished;
}

const Config *device_config(const Device *device) {
    return device->config;
}

uint64_t device_time_ns(const Device *device) {
    return device->cycles * 1000 / device->config->sm_clock_mhz;
}

Gpu *device_gpu(Device *device, Error *error) {
    if (!device->gpu) device->gpu = gpu_create(device->config, device->options->threads, error);
    return device->gpu;
}

void device_drop_gpu(Device *device) {
    gpu_destroy(device->gpu);
    device->gpu = NULL;
}

static uint64_t capacity_taken(uint64_t bytes, MemoryKind kind) {
    return kind == MEMORY_PINNED ? 0 : round_up(bytes, PHYSICAL_ALIGNMENT);
}

uint64_t device_free_bytes(const Device *device) {
    return device->config->dram_size_mib * MIB - device->used_bytes;
}

Status device_allocate(Device *device, uint64_t bytes, MemoryKind kind, const char *label,
                       DeviceAddress *address, Error *error) {
    if (kind != MEMORY_PINNED && bytes > device_free_bytes(device)) {
        error_set(error, "%" PRIu64 " bytes do not fit in the %" PRIu64 " left of dram.size_mib=%u",
                  bytes, device_free_bytes(device), device->config->dram_size_mib);
        return STATUS_OUT_OF_MEMORY;
    }
    const Allocation *allocation =
        global_memory_allocate(&device->memory, max_u64(bytes, 1), kind, label, error);
    if (!allocation) return STATUS_OUT_OF_MEMORY;
    device->used_bytes += capacity_taken(allocation->bytes, kind);
    *address = allocation->start;
    return STATUS_OK;
}

Status device_free(Device *device, DeviceAddress address, Error *error) {
    const Allocation *allocation = global_memory_find(&device->memory, address);
    if (!allocation || allocation->start != address || allocation->kind == MEMORY_VARIABLE) {
        error_set(error, "cannot free 0x%" PRIx64 ", ", address);
        global_memory_describe(&device->memory, address, error);
        return STATUS_INVALID_VALUE;
    }
    device->used_bytes -= capacity_taken(allocation->bytes, allocation->kind);
    global_memory_release(&device->memory, allocation);
    return STATUS_OK;
}

bool device_find_memory(const Device *device, DeviceAddress address, MemoryRange *range) {
    const Allocation *allocation = global_memory_find(&device->memory, address);
    if (allocation) *range = (MemoryRange){allocation->start, allocation->bytes, allocation->kind};
    return allocation != NULL;
}

static bool is_device_address(uint64_t address) {
    return address - GLOBAL_BASE < GLOBAL_BYTES;
}

static bool check_range(const Device *device, uint64_t address, uint64_t bytes, Error *error) {
    const Allocation *allocation = global_memory_find(&device->memory, address);
    if (allocation && bytes <= allocation->start + allocation->bytes - address) return true;
    error_set(error, "%" PRIu64 " bytes do not fit at 0x%" PRIx64 ", ", bytes, address);
    global_memory_describe(&device->memory, address, error);
    return false;
}

static void start_gpu(void *context) {
    DeviceCall *call = context;
    call->succeeded = device_gpu(call->device, call->error) != NULL;
}

static bool pass_through_l2(Device *device, uint64_t address, uint64_t bytes, Error *error) {
    const Allocation *allocation = global_memory_find(&device->memory, address);
    if (!allocation || allocation->kind == MEMORY_PINNED || device->options->functional ||
        device->config->launch_flush_caches)
        return true;
    // The model's threads must inherit our own thread's floating-point mode and signal mask.
    DeviceCall call = {device, error, true};
    if (!device->gpu) own_thread_call(device->thread, start_gpu, &call);
    if (call.succeeded)
        gpu_host_access(device->gpu, allocation->physical + address - allocation->start, bytes);
    return call.succeeded;
}

Status device_copy(Device *device, void *to, const void *from, uint64_t bytes, Error *error) {
    if (!bytes) return STATUS_OK;
    if (!to || !from) {
        error_set(error, "cannot copy %s a null pointer", to ? "from" : "to");
        return STATUS_INVALID_VALUE;
    }
    const uint64_t sides[] = {(uintptr_t)from, (uintptr_t)to};
    for (size_t i = 0; i < ARRAY_LENGTH(sides); i++)
        if (is_device_address(sides[i]) && !check_range(device, sides[i], bytes, error))
            return STATUS_INVALID_VALUE;
    memmove(to, from, bytes);
    for (size_t i = 0; i < ARRAY_LENGTH(sides); i++)
        if (!pass_through_l2(device, sides[i], bytes, error)) return STATUS_FAILED;
    return STATUS_OK;
}

Status device_fill(Device *device, DeviceAddress to, uint8_t value, uint64_t bytes, Error *error) {
    if (!bytes) return STATUS_OK;
    if (!check_range(device, to, bytes, error)) return STATUS_INVALID_VALUE;
    memset((void *)to, value, bytes);
    return pass_through_l2(device, to, bytes, error) ? STATUS_OK : STATUS_FAILED;
}
