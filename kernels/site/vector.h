// Three-vectors of `lanes`: one real in a CUDA thread, a SIMD register of neighbouring sites on the CPU.
// The back end's own lanes header comes first. It defines real, lanes, tally, SITE and the functions on lanes.
#pragma once

#include <stdint.h>

typedef struct {
    lanes x, y, z;
} vec;

// Keeps a division by a vanishing length finite.
#define TINY ((real)(sizeof(real) == sizeof(float) ? 1e-18 : 1e-100))

SITE vec vec_of(lanes x, lanes y, lanes z) {
    const vec v = {x, y, z};
    return v;
}

SITE vec vec_zero(void) {
    return vec_of(splat(0), splat(0), splat(0));
}

SITE vec vec_splat(const real v[3]) {
    return vec_of(splat(v[0]), splat(v[1]), splat(v[2]));
}

SITE vec vec_load(const void *field, int64_t stride, int64_t site) {
    const real *x = (const real *)field + site;
    return vec_of(load(x), load(x + stride), load(x + 2 * stride));
}

// The same at site + offset.
SITE vec vec_load_beside(const void *field, int64_t stride, int64_t site, int32_t offset) {
    const real *x = (const real *)field + site, *y = x + stride, *z = y + stride;
    return vec_of(load_beside(x, offset), load_beside(y, offset), load_beside(z, offset));
}

SITE void vec_store(void *field, int64_t stride, int64_t site, vec v) {
    real *x = (real *)field + site;
    store(x, v.x);
    store(x + stride, v.y);
    store(x + 2 * stride, v.z);
}

SITE vec add(vec a, vec b) {
    return vec_of(a.x + b.x, a.y + b.y, a.z + b.z);
}

SITE vec subtract(vec a, vec b) {
    return vec_of(a.x - b.x, a.y - b.y, a.z - b.z);
}

SITE vec scale(lanes s, vec a) {
    return vec_of(s * a.x, s * a.y, s * a.z);
}

// a + s b
SITE vec add_scaled(vec a, lanes s, vec b) {
    return vec_of(a.x + s * b.x, a.y + s * b.y, a.z + s * b.z);
}

SITE lanes dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

SITE vec cross(vec a, vec b) {
    return vec_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// The part of v across the unit vector m.
SITE vec across(vec m, vec v) {
    return add_scaled(v, -dot(m, v), m);
}

// Vacuum stays zero.
SITE vec normalise(vec v) {
    return scale((real)1 / (lanes_sqrt(dot(v, v)) + TINY), v);
}
