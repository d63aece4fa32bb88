// Stands in for the CUDA module: the CPU back end, with no more memory than $GPU_BYTES.
#include "backend.h"

#include <stdio.h>
#include <stdlib.h>

static void *(*allocate_on_host)(sp_device *device, size_t bytes);

static void *allocate(sp_device *device, size_t bytes) {
    if (!device->failure[0] && device->bytes + (int64_t)bytes > device->capacity)
        snprintf(device->failure, sizeof device->failure, "the small GPU is out of memory");
    return allocate_on_host(device, bytes);
}

sp_device *sp_cuda_open(const sp_hamiltonian *hamiltonian, int threads, int gpu) {
    sp_device *device = sp_cpu_open(hamiltonian, threads, gpu);
    const char *capacity = getenv("GPU_BYTES");
    if (device && capacity) {
        allocate_on_host = device->allocate;
        device->allocate = allocate;
        device->capacity = strtoll(capacity, NULL, 10);
    }
    return device;
}
