// cudaGetDeviceProperties and cudaDeviceGetAttribute, both from device_properties.def.
#include "base/bits.h"
#include "cuda-api/context.h"

#include <stdio.h>

static uint64_t most_shared_bytes(const Config *config) {
    const ConfigList *carveouts = &config->shared_carveouts_kib;
    return carveouts->items[carveouts->count - 1] * KIB;
}

static cudaError_t get_properties(struct cudaDeviceProp *properties) {
    if (!properties) return cudaErrorInvalidValue;
    const Config *config = device_config(simulation_device());
    *properties = (struct cudaDeviceProp){.totalGlobalMem = config->dram_size_mib * MIB};
    snprintf(properties->name, sizeof properties->name, "%s", config->gpu_name.text);
#define PROPERTY(attribute, member, value) properties->member = (value);
#if CUDART_VERSION < 13000
#define OLD_PROPERTY PROPERTY
#else
#define OLD_PROPERTY(...)
#endif
#include "cuda-api/device_properties.def"
#undef PROPERTY
#undef OLD_PROPERTY
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    return API_CALL(CALL_QUERY, check_device_number(device) ?: get_properties(properties));
}

static cudaError_t get_attribute(int *answer, enum cudaDeviceAttr wanted) {
    if (wanted < 1 || wanted >= cudaDevAttrMax) return cudaErrorInvalidValue;
    const Config *config = device_config(simulation_device());
    const int values[cudaDevAttrMax] = {
#define PROPERTY(attribute, member, value) [attribute] = (int)(value),
#define OLD_PROPERTY PROPERTY
#include "cuda-api/device_properties.def"
    };
    return ANSWER(answer, values[wanted]);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    return API_CALL(CALL_QUERY, check_device_number(device) ?: get_attribute(value, attribute));
}
