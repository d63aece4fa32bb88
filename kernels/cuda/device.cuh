// The state of the CUDA back end, shared by its files.
#pragma once

#include "backend.h"
#include "cuda/session.cuh"

#include <cstdlib>
#include <cufft.h>

// Fields are a whole number of these long, so no kernel needs a bounds check and GEMM's chunks are all alike.
constexpr int SITE_GRANULE = 1024;
constexpr int BLOCK = 256;
constexpr int MAX_JOBS_A_LAUNCH = 128;

// Jobs travel as kernel arguments, of which a launch has 4 kB. That is 18 to 128 images; a longer chain takes
// several launches.
template <typename Job> struct job_list {
    static constexpr int capacity = 3936 / sizeof(Job) < MAX_JOBS_A_LAUNCH ? 3936 / sizeof(Job) : MAX_JOBS_A_LAUNCH;
    Job at[capacity];
};

// Device memory that grows to the largest request, and so stops allocating after the first iteration.
struct scratch {
    void *memory;
    size_t bytes;
};

struct launch_shape {
    dim3 blocks, threads;
    size_t shared_bytes;
};

// From compute capability 9.0 on, a kernel may start while the one before it still runs, which hides the launch. So
// every kernel calls this before it touches what another may write or read.
__device__ __forceinline__ void follow_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// The lists of chunks of the last few batches of Gram matrices (products.cu), since an iteration repeats its batches.
struct chunk_lists {
    static constexpr int COUNT = 8;
    scratch pointers; // in equal parts for the lists
    struct key {
        const void *products;
        int64_t precision, entries, count; // no padding, since keys are compared as bytes
        job_list<sp_gram_job> jobs;
    } keys[COUNT];
    int newest;
};

struct cuda_device : sp_device, gpu_session {
    const sp_hamiltonian *hamiltonian;
    scratch table[2][SP_PRECISIONS];        // site tables of all links and of the strong, made at first use
    void *demag[SP_PRECISIONS];             // likewise
    scratch partials, spectra[2], fft_work; // both precisions share them
    chunk_lists chunks;
    unsigned *blocks_done; // a counter for each job of a launch

    // `wait` hands the results in the mailbox to those who asked.
    static constexpr int MAX_DELIVERIES = 64;
    size_t mailbox_used;
    struct {
        double *to;
        const double *from;
        size_t count;
    } deliveries[MAX_DELIVERIES];
    int delivery_count;
    bool mailbox_is_read; // by queued work, which must then finish before the mailbox is used again

    bool ok() const {
        return failure[0] == '\0';
    }
    bool fail(const char *doing, const char *cause);
    bool check(cudaError_t status, const char *doing);
    bool check(cublasStatus_t status, const char *doing);
    bool check(cufftResult status, const char *doing);
    // cuBLAS takes a noticeable time to start, which `energy` need not pay.
    bool start_blas();
    void *reserve(scratch &space, size_t size);
    // Room in the mailbox until the next `wait`, which copies it to `to` unless that is NULL.
    double *post(double *to, size_t count);

    // Gives `space` what `fill` writes into zeroed memory on the host.
    template <typename Fill> void *keep(scratch &space, size_t bytes, Fill fill) {
        void *host = ok() ? calloc(bytes, 1) : nullptr;
        if (!host) {
            fail("preparing the sample", "out of host memory");
            return nullptr;
        }
        fill(host);
        if (reserve(space, bytes))
            check(cudaMemcpyAsync(space.memory, host, bytes, cudaMemcpyHostToDevice, stream), "copying to the GPU");
        check(cudaStreamSynchronize(stream), "copying to the GPU");
        free(host);
        return space.memory;
    }

    template <typename... Parameters, typename... Arguments>
    void launch(void (*kernel)(Parameters...), launch_shape shape, const Arguments &...arguments) {
        cudaLaunchAttribute early = {};
        early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        early.val.programmaticStreamSerializationAllowed = 1;
        const cudaLaunchConfig_t config = {shape.blocks, shape.threads, shape.shared_bytes,
                                           stream,       &early,        starts_early ? 1U : 0U};
        if (ok())
            check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
    }
};

struct cuda_variant {
    sp_operations operations;
    void (*close)(cuda_device *device);
};

// For spins of three and of four components.
namespace single_precision {
cuda_variant const &for_three();
cuda_variant const &for_four();
} // namespace single_precision
namespace double_precision {
cuda_variant const &for_three();
cuda_variant const &for_four();
} // namespace double_precision
