// The spectrum of a batch of images, the tensor that acts on it, and the two ways to transform.
#pragma once

#include "cuda/variant.cuh"

namespace VARIANT {

using complex = FOR_REAL(cufftComplex, cufftDoubleComplex);

constexpr int MAX_BATCH = 128;

// The kx are cut into strips. A spectrum is ordered (field, strip, kz, ky, kx within the strip), where `field` counts
// (image, component, plane). An axis that is yet to be transformed has no padding.
struct grid {
    int nx, ny, nz, px, py, pz;
    int planes, copies; // each copy in a job counts as an image
    int strips, strip_width;
    int64_t stride; // of the device's fields
};

inline __host__ __device__ int64_t wave_count(const grid &g) {
    return (int64_t)g.strips * g.pz * g.py * g.strip_width;
}

struct field_list {
    real *at[MAX_BATCH];
};

// The first site of one component of one plane.
SITE real *start_of(const grid &g, const field_list &images, unsigned field) {
    const unsigned component = field / g.planes, image = component / 3, job = g.copies > 1 ? image / g.copies : image;
    const unsigned plane = (image - job * g.copies) * g.planes + field % g.planes;
    return images.at[job] + component % 3 * g.stride + (int64_t)plane * g.nx * g.ny * g.nz;
}

// The folded tensor is ordered like a spectrum, with a wave vector's components innermost, in pairs. A single layer
// has no xz and yz.
inline __host__ __device__ int tensor_pairs(const grid &g) {
    return (g.pz > 1 ? SP_TENSOR_COMPONENTS : SP_XZ) / 2;
}

inline __host__ __device__ int64_t tensor_index(const grid &g, int strip, int kz, int ky, int kx) {
    return ((int64_t)((strip * (g.pz / 2 + 1) + kz) * (g.py / 2 + 1) + ky) * g.strip_width + kx) * tensor_pairs(g);
}

SITE int folded(int k, int length) {
    return min(k, length - k);
}

// Replaces the moments of one wave vector by their field, given the tensor at its |ky| and |kz|.
SITE void apply_tensor(const grid &g, const complex *pairs, int kz, int ky, complex &x, complex &y, complex &z) {
    const complex a = __ldg(pairs), b = __ldg(pairs + 1), c = g.pz > 1 ? __ldg(pairs + 2) : complex{0, 0};
    const real K[SP_TENSOR_COMPONENTS] = {a.x, a.y, b.x, b.y, c.x, c.y};
    const real sign_y = 2 * ky > g.py ? -1 : 1, sign_z = 2 * kz > g.pz ? -1 : 1;
    const vec re = tensor_field(K, sign_y, sign_z, vec_of(x.x, y.x, z.x));
    const vec im = tensor_field(K, sign_y, sign_z, vec_of(x.y, y.y, z.y));
    x = {re.x, im.x};
    y = {re.y, im.y};
    z = {re.z, im.z};
}

// transforms.cu: an axis at a time in shared memory, so that padding is neither stored nor transformed.

constexpr int STRIP = 4; // its strips' width

// Division of a number under 2^15, by a multiplication.
struct divisor {
    unsigned value, inverse;
};

// A line is transformed in passes, each of which splits its stretches into `radix` parts.
struct axis_plan {
    int passes; // at least 2; 0 if the axis does not suit these kernels
    int radix[12];
    divisor part[12]; // the length of those
    int first_turn[12];
    int length, filled;   // with and without padding
    int tile, width;      // neighbouring lines that are taken together, and the same with their components
    int gap, slots;       // in shared memory: left after each part of the first pass, and taken by a tile
    const complex *turns; // exp(-2 pi i q offset / (radix part)) of each pass, at its turn_index
    const int *places;    // the slot of each frequency up to `length`, which is 0 again, after the forward passes
};

// With `convolves`, the plan is for convolve_axis.
axis_plan plan_axis(cuda_device *device, const grid &g, int axis, bool convolves, scratch &tables);
void rows_forward(cuda_device *device, const grid &g, const axis_plan &plan, const field_list &in, int images,
                  const real *scale, complex *spectrum);
void rows_back(cuda_device *device, const grid &g, const axis_plan &plan, const field_list &out, int images,
               complex *spectrum);
// Between two arrays that are ordered (set, place along the axis, inner).
void transform_axis(cuda_device *device, const axis_plan &plan, bool back, int64_t sets, int inner, complex *cells,
                    complex *waves);
// Along the last axis: the transform, the folded tensor and the inverse transform.
void convolve_axis(cuda_device *device, const grid &g, const axis_plan &plan, const complex *tensor, int images,
                   complex *spectrum);

// padded.cu: cuFFT on the whole padded grid, for any lengths. All kx are one strip.

struct padded_plans {
    int count; // that have been made
    cufftHandle forward, back;
};

void padded_forward(cuda_device *device, const grid &g, padded_plans &plans, const field_list &in, int images,
                    const real *scale, real *cells, complex *spectrum);
void padded_back(cuda_device *device, const grid &g, const padded_plans &plans, const field_list &out, int images,
                 real *cells, complex *spectrum);
void padded_close(cuda_device *device, const padded_plans &plans);

} // namespace VARIANT
