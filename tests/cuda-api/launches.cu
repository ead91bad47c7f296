// Launches a kernel for each letter of its argument, and prints the total that they make:
// a adds 1, b adds 10, and k kills the process.
#include <csignal>
#include <cstdio>

__device__ int total;

__global__ void add_one() {
    total += 1;
}

namespace maths {
template <int amount> __global__ void add() {
    total += amount;
}
} // namespace maths

int main(int argc, char **argv) {
    printf("started\n");
    int result = -1;
    cudaFree(nullptr);
    for (const char *letter = argc > 1 ? argv[1] : ""; *letter; letter++) {
        if (*letter == 'a') add_one<<<1, 1>>>();
        if (*letter == 'b') maths::add<10><<<1, 1>>>();
        cudaDeviceSynchronize();
        if (*letter == 'k') raise(SIGKILL);
    }
    cudaMemcpyFromSymbol(&result, total, sizeof result);
    printf("total %d\n", result);
}
