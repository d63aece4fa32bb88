// The state of the CUDA back end, shared by its files.
#pragma once

#include "backend.h"

#include <cublas_v2.h>
#include <cuda_runtime.h>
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

struct cuda_device : sp_device {
    const sp_hamiltonian *hamiltonian;
    cudaStream_t stream;
    cudaMemPool_t pool;
    cublasHandle_t blas;
    void *table[SP_PRECISIONS];                                        // site tables, made at first use
    void *demag[SP_PRECISIONS];                                        // likewise
    size_t shared_bytes;                                               // the most that a block may have
    scratch partials, pointers, half_way, spectrum, by_wave, fft_work; // both precisions share them
    unsigned *blocks_done;                                             // a counter for each job of a launch

    // Kernels write their results straight into this pinned host memory; `wait` hands them to those who asked.
    static constexpr size_t MAILBOX_SIZE = 1 << 16;
    static constexpr int MAX_DELIVERIES = 64;
    double *mailbox;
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
