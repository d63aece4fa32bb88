// The start of a GPU, and the sessions that are not in use.
#include "cuda/device.cuh"

#include <algorithm>
#include <atomic>
#include <mutex>

namespace {

constexpr int MOST_IDLE = 8;

std::mutex idle_lock;
gpu_session idle[MOST_IDLE];
int idle_count;

__global__ void probe() {}

// The solvers take and return fields at every turn, which a pool serves without waiting for the GPU.
bool open_pool(cuda_device *device) {
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device->gpu};
    uint64_t kept = device->properties.totalGlobalMem / 4;
    return device->check(cudaMemPoolCreate(&device->pool, &properties), "starting the GPU") &&
           device->check(cudaMemPoolSetAttribute(device->pool, cudaMemPoolAttrReleaseThreshold, &kept),
                         "starting the GPU");
}

bool open_session(cuda_device *device) {
    cudaFuncAttributes attributes;
    if (!device->check(cudaGetDeviceProperties(&device->properties, device->gpu), "looking for a GPU") ||
        !device->check(cudaFuncGetAttributes(&attributes, probe), "loading the kernels"))
        return false;
    device->starts_early = attributes.ptxVersion >= 90;
    return device->check(cudaStreamCreateWithFlags(&device->stream, cudaStreamNonBlocking), "starting the GPU") &&
           open_pool(device) &&
           device->check(cudaMallocHost(&device->mailbox, gpu_session::MAILBOX_SIZE * sizeof(double)),
                         "pinning memory");
}

void close_session(cuda_device *device) {
    if (device->pool)
        device->check(cudaMemPoolDestroy(device->pool), "freeing GPU memory");
    if (device->blas)
        device->check(cublasDestroy(device->blas), "closing cuBLAS");
    if (device->mailbox)
        device->check(cudaFreeHost(device->mailbox), "freeing pinned memory");
    if (device->stream)
        device->check(cudaStreamDestroy(device->stream), "closing the stream");
}

bool take_idle(gpu_session &session) {
    const std::lock_guard<std::mutex> guard(idle_lock);
    for (int k = idle_count - 1; k >= 0; k--)
        if (idle[k].gpu == session.gpu) {
            session = idle[k];
            idle[k] = idle[--idle_count];
            return true;
        }
    return false;
}

bool keep_idle(const gpu_session &session) {
    const std::lock_guard<std::mutex> guard(idle_lock);
    if (idle_count == MOST_IDLE)
        return false;
    idle[idle_count++] = session;
    return true;
}

// cuBLAS loads its kernels at their first use.
void multiply_once(sp_device *device, sp_precision precision) {
    constexpr int FIELDS = 8;
    const size_t block_bytes = FIELDS * 3 * device->stride * sizeof(double);
    double numbers[FIELDS * FIELDS] = {};
    auto *a = (char *)device->allocate(device, 2 * block_bytes);
    const sp_gram_job jobs[] = {{a, a}, {a, a}, {a, a}};
    device->operations[precision]->gram(device, jobs, 3, 3, 5, numbers);
    device->wait(device);
    if (a)
        device->operations[precision]->combine(device, a + block_bytes, FIELDS, a, FIELDS, numbers);
    device->release(device, a, 2 * block_bytes);
}

} // namespace

bool take_session(cuda_device *device, int gpu) {
    int count = 1, driver = 0;
    if (cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0)
        return device->fail("looking for a GPU", "NVIDIA's driver is not installed");
    if (!device->check(cudaGetDeviceCount(&count), "looking for a GPU"))
        return false;
    device->gpu = gpu % count;
    return device->check(cudaSetDevice(device->gpu), "looking for a GPU") &&
           (take_idle(*device) || open_session(device));
}

// An idle session holds at most a hundredth of the GPU's memory. After a failure it is not used again.
void return_session(cuda_device *device) {
    if (device->stream)
        device->check(cudaStreamSynchronize(device->stream), "running on the GPU");
    if (!device->ok() ||
        !device->check(cudaMemPoolTrimTo(device->pool, device->properties.totalGlobalMem / 100),
                       "freeing GPU memory") ||
        !keep_idle(*device))
        close_session(device);
}

void sp_cuda_warm_up(int gpu, bool multiplies) {
    static std::atomic_flag done = ATOMIC_FLAG_INIT;
    if (done.test_and_set())
        return;
    sp_hamiltonian sample = {};
    sample.components = 3;
    sample.sites = SITE_GRANULE;
    sp_device *device = sp_cuda_open(&sample, 0, gpu);
    if (!device)
        return;
    for (int precision = 0; multiplies && precision < SP_PRECISIONS; precision++)
        multiply_once(device, (sp_precision)precision);
    device->close(device);
}
