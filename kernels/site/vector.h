// Spins and fields of `lanes`: one real in a CUDA thread, a SIMD register of neighbouring sites on the CPU.
// The back end's own lanes header comes first. It defines real, lanes, tally, SITE and the functions on lanes.
#pragma once

#include "hamiltonian.h"

#if SP_COMPONENTS == 4
#define FOURTH(...) __VA_ARGS__
#else
#define FOURTH(...)
#endif

typedef struct {
    lanes x, y, z;
    FOURTH(lanes w;)
} vec;

// Keeps a division by a vanishing length finite.
#define TINY ((real)(sizeof(real) == sizeof(float) ? 1e-18 : 1e-100))

// A vector in space.
SITE vec vec_of(lanes x, lanes y, lanes z) {
    const vec v = {x, y, z, FOURTH(splat(0))};
    return v;
}

SITE vec vec_zero(void) {
    return vec_of(splat(0), splat(0), splat(0));
}

// The first three components alone, and the fourth alone.
SITE vec in_space(vec v) {
    return vec_of(v.x, v.y, v.z);
}

SITE vec beyond_space(vec v) {
    v.x = v.y = v.z = splat(0);
    return v;
}

SITE vec vec_splat(const real v[3]) {
    return vec_of(splat(v[0]), splat(v[1]), splat(v[2]));
}

SITE vec vec_load_in_space(const void *field, int64_t stride, int64_t site) {
    const real *x = (const real *)field + site;
    return vec_of(load(x), load(x + stride), load(x + 2 * stride));
}

SITE vec vec_load(const void *field, int64_t stride, int64_t site) {
    vec v = vec_load_in_space(field, stride, site);
    FOURTH(v.w = load((const real *)field + site + 3 * stride);)
    return v;
}

// The same at site + offset.
SITE vec vec_load_beside(const void *field, int64_t stride, int64_t site, int32_t offset) {
    const real *x = (const real *)field + site, *y = x + stride, *z = y + stride;
    const vec v = {load_beside(x, offset), load_beside(y, offset), load_beside(z, offset),
                   FOURTH(load_beside(z + stride, offset))};
    return v;
}

SITE void vec_store(void *field, int64_t stride, int64_t site, vec v) {
    real *x = (real *)field + site;
    store(x, v.x);
    store(x + stride, v.y);
    store(x + 2 * stride, v.z);
    FOURTH(store(x + 3 * stride, v.w);)
}

SITE vec add(vec a, vec b) {
    const vec v = {a.x + b.x, a.y + b.y, a.z + b.z, FOURTH(a.w + b.w)};
    return v;
}

SITE vec subtract(vec a, vec b) {
    const vec v = {a.x - b.x, a.y - b.y, a.z - b.z, FOURTH(a.w - b.w)};
    return v;
}

SITE vec scale(lanes s, vec a) {
    const vec v = {s * a.x, s * a.y, s * a.z, FOURTH(s * a.w)};
    return v;
}

// a + s b
SITE vec add_scaled(vec a, lanes s, vec b) {
    const vec v = {a.x + s * b.x, a.y + s * b.y, a.z + s * b.z, FOURTH(a.w + s * b.w)};
    return v;
}

SITE lanes dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z FOURTH(+a.w * b.w);
}

SITE vec cross(vec a, vec b) {
    return vec_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

SITE vec to_axes(const real axes[3][3], vec v) {
    return vec_of(dot(vec_splat(axes[0]), v), dot(vec_splat(axes[1]), v), dot(vec_splat(axes[2]), v));
}

SITE vec from_axes(const real axes[3][3], lanes a, lanes b, lanes c) {
    return add_scaled(add_scaled(scale(a, vec_splat(axes[0])), b, vec_splat(axes[1])), c, vec_splat(axes[2]));
}

// The part of v across the unit vector m.
SITE vec across(vec m, vec v) {
    return add_scaled(v, -dot(m, v), m);
}

// Vacuum stays zero.
SITE vec normalise(vec v) {
    return scale((real)1 / (lanes_sqrt(dot(v, v)) + TINY), v);
}
