// A shared library with its own static runtime, which launches a kernel as it is loaded.
#include <cstdio>

__global__ void answer(int *result) {
    *result = 42;
}

static struct Startup {
    Startup() {
        int *result;
        if (cudaMallocManaged(&result, sizeof *result) != cudaSuccess) return;
        answer<<<1, 1>>>(result);
        cudaDeviceSynchronize();
        printf("library computed %d\n", *result);
    }
} startup;
