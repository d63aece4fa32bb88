// The last axis of the demag convolution, in shared memory. cuFFT would pass over the padded spectrum seven times.
//
// The forward transform decimates in frequency and the inverse in time, both in place. The spectrum between them is in
// a scrambled order, which the tensor does not mind, so nothing is ever sorted.
#include "cuda/spectrum.cuh"

namespace VARIANT {
namespace {

// A multiprocessor has registers for this many. They are two blocks, unless shared memory has room for only one.
constexpr int MOST_THREADS = FOR_REAL(1024, 512), USUAL_THREADS = 512;

SITE complex operator+(complex a, complex b) {
    return {a.x + b.x, a.y + b.y};
}

SITE complex operator-(complex a, complex b) {
    return {a.x - b.x, a.y - b.y};
}

// a times w going forward, and times its conjugate going back.
template <bool BACK> SITE complex turn(complex a, complex w) {
    const real sine = BACK ? -w.y : w.y;
    return {a.x * w.x - a.y * sine, a.x * sine + a.y * w.x};
}

template <bool BACK> SITE complex quarter_turn(complex a) {
    return BACK ? complex{-a.y, a.x} : complex{a.y, -a.x};
}

// A transform of R numbers in registers. roots[k * step] is exp(-2 pi i k / R).
template <int R, bool BACK> SITE void butterfly(complex (&x)[R], const complex *roots, int step) {
    if constexpr (R % 2 == 1) {
        complex sums[R];
#pragma unroll
        for (int k = 0; k < R; k++) {
            sums[k] = x[0];
#pragma unroll
            for (int q = 1; q < R; q++)
                sums[k] = sums[k] + (k == 0 ? x[q] : turn<BACK>(x[q], __ldg(roots + k * q % R * step)));
        }
#pragma unroll
        for (int k = 0; k < R; k++)
            x[k] = sums[k];
    } else {
        complex even[R / 2], odd[R / 2];
#pragma unroll
        for (int k = 0; k < R / 2; k++) {
            even[k] = x[2 * k];
            odd[k] = x[2 * k + 1];
        }
        butterfly<R / 2, BACK>(even, roots, 2 * step);
        butterfly<R / 2, BACK>(odd, roots, 2 * step);
#pragma unroll
        for (int k = 0; k < R / 2; k++) {
            const complex eighth = {(real)(8 * k < 2 * R ? M_SQRT1_2 : -M_SQRT1_2), (real)-M_SQRT1_2};
            const complex turned = k == 0       ? odd[k]
                                   : 4 * k == R ? quarter_turn<BACK>(odd[k])
                                                : turn<BACK>(odd[k], eighth);
            x[k] = even[k] + turned;
            x[k + R / 2] = even[k] - turned;
        }
    }
}

// One thread's column: a component of one inner wave vector, along the axis.
struct column {
    complex *shared, *global; // global is NULL past the last wave vector
    int width;
    int64_t slice;
};

// Splits each stretch of `length` into R, or joins them again. The widest pass reads or writes global memory.
template <int R, bool BACK, bool WIDEST>
SITE void pass(const grid &g, const axis_plan &plan, const column &line, int length) {
    const unsigned part = length / R, stretches = g.outer / length;
    for (unsigned index = threadIdx.y; index < part * stretches; index += blockDim.y) {
        const unsigned stretch = WIDEST ? 0 : index / part, offset = index - stretch * part,
                       first = stretch * length + offset;
        complex x[R];
#pragma unroll
        for (int q = 0; q < R; q++) {
            const int at = (int)(first + q * part);
            if (WIDEST && !BACK)
                x[q] = line.global && at < g.filled ? line.global[at * line.slice] : complex{0, 0};
            else
                x[q] = line.shared[at * line.width];
        }
        if (!BACK)
            butterfly<R, BACK>(x, plan.roots, g.outer / R);
        if (part > 1)
#pragma unroll
            for (int q = 1; q < R; q++)
                x[q] = turn<BACK>(x[q], __ldg(plan.turns + q * part + offset));
        if (BACK)
            butterfly<R, BACK>(x, plan.roots, g.outer / R);
#pragma unroll
        for (int q = 0; q < R; q++) {
            const int at = (int)(first + q * part);
            if (!(WIDEST && BACK))
                line.shared[at * line.width] = x[q];
            else if (line.global && at < g.filled)
                line.global[at * line.slice] = x[q];
        }
    }
    __syncthreads();
}

template <bool BACK, bool WIDEST>
SITE void any_pass(int radix, const grid &g, const axis_plan &plan, const column &line, int length) {
    switch (radix) {
    case 8:
        return pass<8, BACK, WIDEST>(g, plan, line, length);
    case 4:
        return pass<4, BACK, WIDEST>(g, plan, line, length);
    case 2:
        return pass<2, BACK, WIDEST>(g, plan, line, length);
    case 3:
        return pass<3, BACK, WIDEST>(g, plan, line, length);
    case 5:
        return pass<5, BACK, WIDEST>(g, plan, line, length);
    default:
        return pass<7, BACK, WIDEST>(g, plan, line, length);
    }
}

// A block takes the three components of a tile of wave vectors of one image. Images are the fast index, so they share
// the tensor in the cache.
__global__ void __launch_bounds__(MOST_THREADS, 1)
    convolve(const __grid_constant__ grid g, const __grid_constant__ axis_plan plan, const real *tensor, int images,
             complex *spectrum) {
    extern __shared__ __align__(16) unsigned char space[];
    auto *lines = (complex *)space;
    const int width = 3 * plan.tile, image = (int)blockIdx.x % images, first = (int)blockIdx.x / images * plan.tile;
    const int component = (int)threadIdx.x / plan.tile, inner = first + ((int)threadIdx.x & (plan.tile - 1));
    const column line = {lines + threadIdx.x,
                         inner < g.inner ? spectrum + (int64_t)(3 * image + component) * g.inner + inner : nullptr,
                         width, (int64_t)3 * images * g.inner};
    any_pass<false, true>(plan.radices[0], g, plan, line, g.outer);
    int length = g.outer / plan.radices[0];
    for (int k = 1; k < plan.passes; length /= plan.radices[k++])
        any_pass<false, false>(plan.radices[k], g, plan, line, length);

    for (int at = 3 * (int)threadIdx.y + component; at < g.outer && inner < g.inner; at += 3 * (int)blockDim.y) {
        complex *x = lines + at * width + (inner - first);
        apply_tensor(g, tensor, __ldg(plan.frequencies + at), inner, x[0], x[plan.tile], x[2 * plan.tile]);
    }
    __syncthreads();

    for (int k = plan.passes - 1; k > 0; k--)
        any_pass<true, false>(plan.radices[k], g, plan, line, length *= plan.radices[k]);
    any_pass<true, true>(plan.radices[0], g, plan, line, g.outer);
}

size_t shared_bytes(const grid &g, int tile) {
    return sizeof(complex) * 3 * tile * g.outer;
}

int frequency_at(const axis_plan &plan, int length, int place) {
    int frequency = 0;
    for (int k = 0, weight = 1; k < plan.passes; weight *= plan.radices[k++]) {
        length /= plan.radices[k];
        frequency += place / length * weight;
        place %= length;
    }
    return frequency;
}

} // namespace

axis_plan plan_axis(cuda_device *device, const grid &g, scratch &tables) {
    // A tile as wide as leaves room for several blocks, but no narrower than a memory sector.
    axis_plan plan = {};
    plan.tile = 32;
    while (shared_bytes(g, plan.tile) > 24 << 10 && plan.tile * sizeof(complex) > 32)
        plan.tile /= 2;
    while (shared_bytes(g, plan.tile) > device->shared_bytes && plan.tile > 1) // a long axis must make do with less
        plan.tile /= 2;
    if (shared_bytes(g, plan.tile) > device->shared_bytes)
        return {};
    int rest = g.outer;
    for (const int radix : {8, 4, 2, 3, 5, 7})
        for (; rest % radix == 0; rest /= radix)
            plan.radices[plan.passes++] = radix;
    const size_t bytes = g.outer * (2 * sizeof(complex) + sizeof(int));
    auto *roots = rest == 1 ? (complex *)device->post(nullptr, bytes / sizeof(double) + 2) : nullptr;
    if (!roots || !device->reserve(tables, bytes))
        return {};
    roots = (complex *)(((uintptr_t)roots + 15) / 16 * 16); // NOLINT(performance-no-int-to-ptr)
    for (int k = 0; k < g.outer; k++) {
        roots[k] = {(real)cos(2 * M_PI * k / g.outer), (real)-sin(2 * M_PI * k / g.outer)};
        ((int *)(roots + 2 * g.outer))[k] = frequency_at(plan, g.outer, k);
    }
    // A pass over stretches of `length` has the places from length / radix up to that length.
    for (int k = 0, length = g.outer; k < plan.passes; length /= plan.radices[k++])
        for (int part = length / plan.radices[k], at = part; at < length; at++)
            roots[g.outer + at] = roots[g.outer / length * (at / part) * (at % part)];
    plan.roots = (const complex *)tables.memory;
    plan.turns = plan.roots + g.outer;
    plan.frequencies = (const int *)(plan.turns + g.outer);
    device->check(cudaMemcpyAsync(tables.memory, roots, bytes, cudaMemcpyHostToDevice, device->stream),
                  "copying roots");
    device->check(
        cudaFuncSetAttribute(convolve, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)device->shared_bytes),
        "planning a transform");
    return plan;
}

void convolve_axis(cuda_device *device, const grid &g, const axis_plan &plan, const real *tensor, int images,
                   complex *spectrum) {
    const size_t bytes = shared_bytes(g, plan.tile);
    const int threads = 2 * bytes > device->shared_bytes ? MOST_THREADS : USUAL_THREADS;
    const int width = 3 * plan.tile, butterflies = g.outer / plan.radices[0],
              rounds = (butterflies - 1) / (threads / width) + 1;
    const dim3 block(width, (butterflies + rounds - 1) / rounds);
    convolve<<<(g.inner + plan.tile - 1) / plan.tile * images, block, bytes, device->stream>>>(g, plan, tensor, images,
                                                                                               spectrum);
}

} // namespace VARIANT
