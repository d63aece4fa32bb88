// Stands in for the CUDA module: the CPU back end, with no more memory than $GPU_BYTES.
#include "backend.h"

#include <stdlib.h>

sp_device *sp_cuda_open(const sp_hamiltonian *hamiltonian, int threads, int gpu) {
    sp_device *device = sp_cpu_open(hamiltonian, threads, gpu);
    const char *capacity = getenv("GPU_BYTES");
    if (device && capacity)
        device->capacity = strtoll(capacity, NULL, 10);
    return device;
}
