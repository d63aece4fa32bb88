// The spectrum of a batch of images just before the last axis is transformed, and the tensor that acts on it.
#pragma once

#include "cuda/variant.cuh"

namespace VARIANT {

using complex = FOR_REAL(cufftComplex, cufftDoubleComplex);

// The spectrum is ordered (outer, field, inner): (z, field, kx, ky), or (y, field, kx) for a single layer.
struct grid {
    int nx, ny, nz, px, py, pz;
    int kxs; // px / 2 + 1
    int planes;
    int filled, outer, inner; // the last axis before and after padding, and the wave vectors of the others
};

struct __align__(16) layer_entry {
    real K[SP_XZ];
};

// Replaces the moments of one wave vector by their field. The folded tensor is ordered (component, kz, kx, ky), or
// (ky, kx, component) for a single layer, which has no xz and yz, and so one wide load for each wave vector.
SITE void apply_tensor(const grid &g, const real *tensor, int outer, int inner, complex &x, complex &y, complex &z) {
    const bool layered = g.pz > 1;
    const int kz = layered ? outer : 0, kx = layered ? inner / g.py : inner, ky = layered ? inner - kx * g.py : outer;
    const int64_t kys = g.py / 2 + 1, size = (g.pz / 2 + 1) * kys * g.kxs;
    const int64_t fy = min(ky, g.py - ky), fz = min(kz, g.pz - kz);
    real K[SP_TENSOR_COMPONENTS] = {};
    if (layered) {
#pragma unroll
        for (int c = 0; c < SP_TENSOR_COMPONENTS; c++)
            K[c] = __ldg(tensor + c * size + (fz * g.kxs + kx) * kys + fy);
    } else {
        const layer_entry entry = ((const layer_entry *)tensor)[fy * g.kxs + kx];
#pragma unroll
        for (int c = 0; c < SP_XZ; c++)
            K[c] = entry.K[c];
    }
    const real sign_y = 2 * ky > g.py ? -1 : 1, sign_z = 2 * kz > g.pz ? -1 : 1;
    const vec re = tensor_field(K, sign_y, sign_z, vec_of(x.x, y.x, z.x));
    const vec im = tensor_field(K, sign_y, sign_z, vec_of(x.y, y.y, z.y));
    x = {re.x, im.x};
    y = {re.y, im.y};
    z = {re.z, im.z};
}

// The last axis's transform, the tensor and the inverse transform in one kernel, which never stores the padding.
struct axis_plan {
    int passes; // 0 if the axis does not suit it
    int radices[16];
    int tile;               // inner wave vectors for a block
    const complex *roots;   // exp(-2 pi i k / outer)
    const complex *turns;   // the same in the order in which the passes read them
    const int *frequencies; // of each place in the line after the forward passes
};

axis_plan plan_axis(cuda_device *device, const grid &g, scratch &tables);
void convolve_axis(cuda_device *device, const grid &g, const axis_plan &plan, const real *tensor, int images,
                   complex *spectrum);

} // namespace VARIANT
