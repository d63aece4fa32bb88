// Sums and maxima over all threads of a job, in one launch. Jobs count along blockIdx.x, and their blocks along y.
#pragma once

#include "cuda/variant.cuh"

namespace VARIANT {

constexpr int WARPS = BLOCK / 32;

struct reduction {
    double *partials;      // (job, value, block)
    unsigned *blocks_done; // (job)
    double *results;       // on the host
};

inline reduction reduction_for(cuda_device *device, size_t partials, double *results, size_t count) {
    return {(double *)device->reserve(device->partials, partials * sizeof(double)), device->blocks_done,
            device->post(results, count)};
}

// Every thread of a warp gets the sum, or the maximum, over the warp.
SITE double over_warp(double value, bool maximum) {
    for (int distance = 16; distance > 0; distance /= 2) {
        const double other = __shfl_xor_sync(~0U, value, distance);
        value = maximum ? fmax(value, other) : value + other;
    }
    return value;
}

// Each block leaves its totals, and the block that finishes last adds them up in order: the sum does not depend on
// which one that is. The first `wanted` values go to the results from `place` on.
template <int SUMS, int MAXIMA>
SITE void reduce(const real *sums, const real *maxima, const reduction &to, unsigned place,
                 unsigned wanted = SUMS + MAXIMA) {
    constexpr int VALUES = SUMS + MAXIMA;
    __shared__ double of_warp[VALUES][WARPS];
    __shared__ bool last;
    const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    double *partials = to.partials + (size_t)blockIdx.x * VALUES * gridDim.y;
#pragma unroll
    for (int k = 0; k < VALUES; k++) {
        const double value = k < wanted ? over_warp(k < SUMS ? sums[k] : maxima[k - SUMS], k >= SUMS) : 0;
        if (lane == 0)
            of_warp[k][warp] = value;
    }
    __syncthreads();
    if (threadIdx.x < wanted) {
        double total = 0;
        for (const double value : of_warp[threadIdx.x])
            total = threadIdx.x < SUMS ? total + value : fmax(total, value);
        partials[threadIdx.x * gridDim.y + blockIdx.y] = total;
        __threadfence();
    }
    __syncthreads();
    if (threadIdx.x == 0)
        last = atomicInc(&to.blocks_done[blockIdx.x], gridDim.y - 1) == gridDim.y - 1;
    __syncthreads();
    if (!last)
        return;
    __threadfence();
#pragma unroll 1
    for (unsigned k = warp; k < wanted; k += WARPS) {
        double total = 0;
        for (unsigned block = lane; block < gridDim.y; block += 32) {
            const double value = ((const volatile double *)partials)[k * gridDim.y + block];
            total = k < SUMS ? total + value : fmax(total, value);
        }
        total = over_warp(total, k >= SUMS);
        if (lane == 0)
            to.results[place + k] = total;
    }
}

} // namespace VARIANT
