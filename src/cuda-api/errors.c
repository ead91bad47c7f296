// The runtime's error handling functions.
#include "base/bits.h"
#include "cuda-api/context.h"
#include "cuda-api/entry_points.h"

typedef struct ErrorText {
    cudaError_t error;
    const char *text;
} ErrorText;

static const ErrorText names[] = {
#define ERROR_NAME(name) {name, #name},
    ERROR_NAME(cudaSuccess)
#include "cuda-api/error_names.def"
};

// The errors that warpsim returns, as CUDA 13's cudaGetErrorString has them: scripts match on
// these.
static const ErrorText descriptions[] = {
    {cudaSuccess, "no error"},
    {cudaErrorInvalidValue, "invalid argument"},
    {cudaErrorMemoryAllocation, "out of memory"},
    {cudaErrorInitializationError, "initialization error"},
    {cudaErrorInvalidConfiguration, "invalid configuration argument"},
    {cudaErrorInvalidPitchValue, "invalid pitch argument"},
    {cudaErrorInvalidSymbol, "invalid device symbol"},
    {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
    {cudaErrorMissingConfiguration, "__global__ function call is not configured"},
    {cudaErrorInvalidDeviceFunction, "invalid device function"},
    {cudaErrorInvalidDevice, "invalid device ordinal"},
    {cudaErrorUnsupportedLimit, "limit is not supported on this architecture"},
    {cudaErrorInvalidResourceHandle, "invalid resource handle"},
    {cudaErrorIllegalAddress, "an illegal memory access was encountered"},
    {cudaErrorLaunchOutOfResources, "too many resources requested for launch"},
    {cudaErrorLaunchTimeout, "the launch timed out and was terminated"},
    {cudaErrorHardwareStackError, "hardware stack error"},
    {cudaErrorIllegalInstruction, "an illegal instruction was encountered"},
    {cudaErrorMisalignedAddress, "misaligned address"},
    {cudaErrorLaunchFailure, "unspecified launch failure"},
    {cudaErrorNotSupported, "operation not supported"},
};

static const char *find_text(const ErrorText *table, size_t count, cudaError_t error) {
    for (size_t i = 0; i < count; i++)
        if (table[i].error == error) return table[i].text;
    return NULL;
}

const char *cudaGetErrorName(cudaError_t error) {
    return find_text(names, ARRAY_LENGTH(names), error) ?: "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t error) {
    return find_text(descriptions, ARRAY_LENGTH(descriptions), error) ?: cudaGetErrorName(error);
}

cudaError_t cudaGetLastError(void) {
    return context_last_error(true);
}

cudaError_t cudaPeekAtLastError(void) {
    return context_last_error(false);
}

int entry_point_unsupported(void) {
    return context_record(cudaErrorNotSupported);
}
