// The CUDA back end's memory, results and errors.
#include "cuda/device.cuh"

#include <atomic>
#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <new>

constexpr int UNWRITTEN = 0xff; // in every byte: a NaN that no arithmetic gives

bool cuda_device::fail(const char *doing, const char *cause) {
    if (ok())
        snprintf(failure, sizeof failure, "%s: %s", doing, cause);
    return false;
}

bool cuda_device::check(cudaError_t status, const char *doing) {
    return status == cudaSuccess ? ok() : fail(doing, cudaGetErrorString(status));
}

bool cuda_device::check(cublasStatus_t status, const char *doing) {
    return status == CUBLAS_STATUS_SUCCESS ? ok() : fail(doing, cublasGetStatusString(status));
}

bool cuda_device::check(cufftResult status, const char *doing) {
    if (status == CUFFT_SUCCESS)
        return ok();
    char cause[32];
    snprintf(cause, sizeof cause, "cuFFT status %d", (int)status);
    return fail(doing, status == CUFFT_ALLOC_FAILED ? "out of memory" : cause);
}

bool cuda_device::start_blas() {
    if (ok() && !blas && check(cublasCreate(&blas), "starting cuBLAS"))
        check(cublasSetStream(blas, stream), "starting cuBLAS");
    return ok();
}

void *cuda_device::reserve(scratch &space, size_t size) {
    if (size > space.bytes) {
        release(this, space.memory, space.bytes);
        space = {allocate(this, size), size};
    }
    return space.memory;
}

double *cuda_device::post(double *to, size_t count) {
    if (count > MAILBOX_SIZE)
        fail("queueing an operation", "too many results at once");
    if (mailbox_used + count > MAILBOX_SIZE || delivery_count == MAX_DELIVERIES)
        wait(this);
    if (!ok())
        return nullptr;
    double *slot = mailbox + mailbox_used;
    mailbox_used += count;
    mailbox_is_read = mailbox_is_read || !to;
    if (to) {
        memset(slot, UNWRITTEN, count * sizeof(double));
        deliveries[delivery_count++] = {to, slot, count};
    }
    return slot;
}

namespace {

cuda_device *own(sp_device *device) {
    return static_cast<cuda_device *>(device);
}

// Results are seen to arrive some microseconds before the stream says that it is done.
void watch_mailbox(cuda_device *device) {
    const auto *words = (const volatile int64_t *)device->mailbox;
    for (size_t k = 0, looks = 1; k < device->mailbox_used; looks++)
        if (words[k] != -1) {
            k++;
        } else if (looks % 65536 == 0 && cudaStreamQuery(device->stream) != cudaErrorNotReady) {
            device->check(cudaStreamSynchronize(device->stream), "running on the GPU");
            return;
        }
    std::atomic_thread_fence(std::memory_order_acquire);
}

bool wait_for(sp_device *base) {
    cuda_device *device = own(base);
    if (device->ok() && device->delivery_count > 0 && !device->mailbox_is_read)
        watch_mailbox(device);
    else if (device->ok())
        device->check(cudaStreamSynchronize(device->stream), "running on the GPU");
    if (device->ok())
        for (int k = 0; k < device->delivery_count; k++)
            memcpy(device->deliveries[k].to, device->deliveries[k].from, device->deliveries[k].count * sizeof(double));
    device->delivery_count = 0;
    device->mailbox_used = 0;
    device->mailbox_is_read = false;
    return device->ok();
}

void *allocate(sp_device *base, size_t bytes) {
    cuda_device *device = own(base);
    if (!device->ok())
        return nullptr;
    void *memory = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, device->pool, device->stream);
    if (status != cudaSuccess) {
        char doing[128];
        snprintf(doing, sizeof doing, "allocating %.3g MB on the GPU, on top of %.3g MB", (double)bytes / 1e6,
                 (double)device->bytes / 1e6);
        device->check(status, doing);
        (void)cudaGetLastError(); // or the next device's first launch would report it
        return nullptr;
    }
    sp_device_count_bytes(device, (int64_t)bytes);
    device->check(cudaMemsetAsync(memory, 0, bytes, device->stream), "clearing GPU memory");
    return memory;
}

void release(sp_device *device, void *memory, size_t bytes) {
    if (!memory)
        return;
    own(device)->check(cudaFreeAsync(memory, own(device)->stream), "freeing GPU memory");
    sp_device_count_bytes(device, -(int64_t)bytes);
}

void copy_components(cuda_device *device, double *to, int64_t to_stride, const double *from, int64_t from_stride) {
    for (int c = 0; c < device->hamiltonian->components && device->ok(); c++)
        device->check(cudaMemcpyAsync(to + c * to_stride, from + c * from_stride,
                                      device->hamiltonian->sites * sizeof(double), cudaMemcpyDefault, device->stream),
                      "copying a field");
    device->check(cudaStreamSynchronize(device->stream), "copying a field");
    wait_for(device);
}

void upload(sp_device *device, void *field, const double *host) {
    copy_components(own(device), (double *)field, device->stride, host, own(device)->hamiltonian->sites);
}

void download(sp_device *device, double *host, const void *field) {
    copy_components(own(device), host, own(device)->hamiltonian->sites, (const double *)field, device->stride);
}

cuda_variant const &variant_for(const sp_hamiltonian *hamiltonian, sp_precision precision) {
    if (hamiltonian->components == 4)
        return precision == SP_SINGLE ? single_precision::for_four() : double_precision::for_four();
    return precision == SP_SINGLE ? single_precision::for_three() : double_precision::for_three();
}

void close_device(sp_device *base) {
    cuda_device *device = own(base);
    variant_for(device->hamiltonian, SP_SINGLE).close(device);
    variant_for(device->hamiltonian, SP_DOUBLE).close(device);
    for (const scratch &space :
         {device->partials, device->chunks.pointers, device->spectra[0], device->spectra[1], device->fft_work,
          device->table[0][0], device->table[0][1], device->table[1][0], device->table[1][1]})
        release(device, space.memory, space.bytes);
    release(device, device->blocks_done, MAX_JOBS_A_LAUNCH * sizeof(unsigned));
    return_session(device);
    delete device;
}

void start(cuda_device *device, int gpu) {
    size_t free_bytes = 0, total_bytes = 0;
    if (!take_session(device, gpu) || !device->check(cudaMemGetInfo(&free_bytes, &total_bytes), "starting the GPU"))
        return;
    snprintf(device->name, sizeof device->name, "%s", device->properties.name);
    device->capacity = (int64_t)device->properties.totalGlobalMem;
    device->taken = device->capacity - (int64_t)free_bytes;
    device->blocks_done = (unsigned *)allocate(device, MAX_JOBS_A_LAUNCH * sizeof(unsigned));
}

} // namespace

sp_device *sp_cuda_open(const sp_hamiltonian *hamiltonian, int /*threads*/, int gpu) {
    auto *device = new (std::nothrow) cuda_device();
    if (!device)
        return nullptr;
    device->operations[SP_SINGLE] = &variant_for(hamiltonian, SP_SINGLE).operations;
    device->operations[SP_DOUBLE] = &variant_for(hamiltonian, SP_DOUBLE).operations;
    device->allocate = allocate;
    device->release = release;
    device->upload = upload;
    device->download = download;
    device->wait = wait_for;
    device->close = close_device;
    device->stride = (hamiltonian->sites + SITE_GRANULE - 1) / SITE_GRANULE * SITE_GRANULE;
    device->hamiltonian = hamiltonian;
    start(device, gpu);
    return device;
}
