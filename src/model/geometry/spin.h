// Spins on the host, passed by value. With kappa they have a fourth component n; without it, n is 0.
#pragma once

#include "model/geometry/grid.h"

#include <stddef.h>

typedef struct {
    sp_vector m;
    double n;
} sp_spin;

static inline double sp_spin_dot(sp_spin a, sp_spin b) {
    return sp_vector_dot(a.m, b.m) + a.n * b.n;
}

// p a + q b
static inline sp_spin sp_spin_mix(double p, sp_spin a, double q, sp_spin b) {
    return (sp_spin){sp_vector_mix(p, a.m, q, b.m), p * a.n + q * b.n};
}

// Zero stays zero, and a spin of unit length to rounding keeps its bits.
static inline sp_spin sp_spin_unit(sp_spin a) {
    if (a.n == 0)
        return (sp_spin){sp_vector_unit(a.m), 0};
    const double length = hypot(sp_vector_length(a.m), a.n);
    if (fabs(length - 1) < 5e-16)
        return a;
    return (sp_spin){{{a.m.c[0] / length, a.m.c[1] / length, a.m.c[2] / length}}, a.n / length};
}

static inline int sp_grid_components(const sp_grid *grid) {
    return 3 + grid->has_fourth;
}

// The number of doubles in a host field.
static inline size_t sp_grid_field_size(const sp_grid *grid) {
    return (size_t)sp_grid_components(grid) * (size_t)grid->sites;
}

static inline sp_spin sp_spin_load(const sp_grid *grid, const double *field, int64_t site) {
    return (sp_spin){sp_vector_load(field, grid->sites, site), grid->has_fourth ? field[3 * grid->sites + site] : 0};
}

static inline void sp_spin_store(const sp_grid *grid, double *field, int64_t site, sp_spin a) {
    sp_vector_store(field, grid->sites, site, a.m);
    if (grid->has_fourth)
        field[3 * grid->sites + site] = a.n;
}

// Where a state's m points, however short it is.
static inline sp_vector sp_direction_load(const sp_grid *grid, const double *m, int64_t site) {
    const sp_vector own = sp_vector_load(m, grid->sites, site);
    return grid->has_fourth ? sp_vector_unit(own) : own;
}
