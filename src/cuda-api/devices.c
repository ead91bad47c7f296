// Choosing, configuring and resetting the one device.
#include "cuda-api/host_process.h"
#include "cuda-api/memory.h"
#include "cuda-api/registry.h"
#include "cuda-api/streams.h"

#include <stdatomic.h>

// Hints that are remembered for the program to read back, and change nothing.
static _Atomic unsigned device_flags;
static _Atomic enum cudaFuncCache cache_preference;

cudaError_t cudaRuntimeGetVersion(int *version) {
    return context_record(ANSWER(version, CUDART_VERSION));
}

cudaError_t cudaDriverGetVersion(int *version) {
    return cudaRuntimeGetVersion(version);
}

cudaError_t cudaGetDeviceCount(int *count) {
    return API_CALL(CALL_QUERY, ANSWER(count, 1));
}

cudaError_t cudaGetDevice(int *device) {
    return API_CALL(CALL_QUERY, ANSWER(device, 0));
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) {
    return wanted ? cudaGetDevice(device) : context_record(cudaErrorInvalidValue);
}

cudaError_t cudaSetDevice(int device) {
    return API_CALL(CALL_QUERY, check_device_number(device));
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    if (flags & ~cudaDeviceMask) return context_record(cudaErrorInvalidValue);
    device_flags = flags;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    return context_record(ANSWER(flags, device_flags | cudaDeviceMapHost));
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference) {
    if (preference > cudaFuncCachePreferEqual) return context_record(cudaErrorInvalidValue);
    cache_preference = preference;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference) {
    return context_record(ANSWER(preference, cache_preference));
}

static cudaError_t get_limit(size_t *value, enum cudaLimit limit) {
    if (limit != cudaLimitStackSize)
        return context_refuse(cudaErrorUnsupportedLimit, "cudaLimit %d is not implemented", limit);
    return ANSWER(value, device_config(simulation_device())->launch_stack_bytes);
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    return API_CALL(CALL_SUBMIT, get_limit(value, limit));
}

static cudaError_t set_limit(enum cudaLimit limit, size_t value) {
    size_t stack_bytes = 0;
    cudaError_t result = get_limit(&stack_bytes, limit);
    if (result != cudaSuccess || value <= stack_bytes) return result;
    return context_refuse(cudaErrorUnsupportedLimit,
                          "the stack cannot grow; run with --set launch.stack_bytes=%zu", value);
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    return API_CALL(CALL_SUBMIT, set_limit(limit, value));
}

cudaError_t cudaDeviceSynchronize(void) {
    return API_CALL(CALL_WAIT, cudaSuccess);
}

static cudaError_t reset(void) {
    memory_reset();
    streams_reset();
    registry_reset();
    device_flags = 0;
    cache_preference = cudaFuncCachePreferNone;
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void) {
    return API_CALL(CALL_WAIT, reset());
}

// These succeed on hardware when no profiler is attached. The toolkit declares them in a header
// that its pip packages ship separately.
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

cudaError_t cudaProfilerStart(void) {
    static atomic_bool reported;
    if (!atomic_exchange(&reported, true))
        host_warn("cudaProfilerStart and cudaProfilerStop have no effect; --launches chooses what "
                  "is timed");
    return cudaSuccess;
}

cudaError_t cudaProfilerStop(void) {
    return cudaProfilerStart();
}
