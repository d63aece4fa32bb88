// Three-vectors on the host, passed by value.
#pragma once

#include <math.h>
#include <stdint.h>

typedef struct {
    double c[3];
} sp_vector;

static inline double sp_vector_dot(sp_vector a, sp_vector b) {
    return a.c[0] * b.c[0] + a.c[1] * b.c[1] + a.c[2] * b.c[2];
}

static inline sp_vector sp_vector_cross(sp_vector a, sp_vector b) {
    return (sp_vector){
        {a.c[1] * b.c[2] - a.c[2] * b.c[1], a.c[2] * b.c[0] - a.c[0] * b.c[2], a.c[0] * b.c[1] - a.c[1] * b.c[0]}};
}

// p a + q b
static inline sp_vector sp_vector_mix(double p, sp_vector a, double q, sp_vector b) {
    return (sp_vector){{p * a.c[0] + q * b.c[0], p * a.c[1] + q * b.c[1], p * a.c[2] + q * b.c[2]}};
}

static inline double sp_vector_length(sp_vector a) {
    return hypot(hypot(a.c[0], a.c[1]), a.c[2]);
}

// Zero stays zero, and a vector of unit length to rounding keeps its bits.
static inline sp_vector sp_vector_unit(sp_vector a) {
    double square = sp_vector_dot(a, a), length = isnormal(square) ? sqrt(square) : sp_vector_length(a);
    if (length == 0 || fabs(square - 1) < 1e-15)
        return a;
    return (sp_vector){{a.c[0] / length, a.c[1] / length, a.c[2] / length}};
}

static inline sp_vector sp_vector_load(const double *field, int64_t sites, int64_t site) {
    return (sp_vector){{field[site], field[sites + site], field[2 * sites + site]}};
}

// |a - b|^2 on one site of two fields. A fourth component is left out: m decides it, but for a sign that means nothing.
static inline double sp_chord_squared(const double *a, const double *b, int64_t sites, int64_t site) {
    const sp_vector chord = sp_vector_mix(1, sp_vector_load(a, sites, site), -1, sp_vector_load(b, sites, site));
    return sp_vector_dot(chord, chord);
}

static inline void sp_vector_store(double *field, int64_t sites, int64_t site, sp_vector a) {
    for (int c = 0; c < 3; c++)
        field[c * sites + site] = a.c[c];
}

enum { SP_WORTH_THREADS = 4096 }; // sites, in one pass over a host field

// The largest angle between two host fields on any site.
static inline double sp_widest_turn(const double *a, const double *b, int64_t sites) {
    double most = 0;
#pragma omp parallel for reduction(max : most) if (sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < sites; site++)
        most = fmax(most, sp_chord_squared(a, b, sites, site));
    return 2 * asin(fmin(sqrt(most) / 2, 1));
}
