// Between nearly opposite spins, rounding or a slight canting picks the way round, differently from site to site, and
// the geodesic is full of singularities. So these sites take their way round from their neighbours, in a flood that
// starts from the sites where it is well defined, or else from one site of each connected piece.
#include "solve/guess/midpoint.h"

#include "model/geometry/vector.h"

#include <math.h>
#include <stdlib.h>

// |a + b| below which spins count as opposite: about 0.3 rad from it.
static const double OPPOSITE = 0.3;

typedef struct {
    const sp_hamiltonian *h;
    const sp_grid *grid;
    const double *a, *b;
    double *middle;
    int32_t *wave; // of the flood in which a site was reached; 0 if it has not been, or not yet
    int64_t *queue, head, tail;
} flood;

static sp_vector at(const flood *f, const double *field, int64_t site) {
    return sp_vector_load(field, f->h->sites, site);
}

static sp_vector plus(sp_vector u, double s, sp_vector v) {
    return sp_vector_mix(1, u, s, v);
}

static sp_vector unit(sp_vector v) {
    return plus((sp_vector){{0}}, 1 / sqrt(sp_vector_dot(v, v) + 1e-300), v);
}

static sp_vector own_way(const flood *f, int64_t site) {
    return plus(at(f, f->a, site), 1, at(f, f->b, site));
}

static void set(const flood *f, int64_t site, sp_vector direction) {
    sp_spin_store(f->grid, f->middle, site, (sp_spin){direction, 0});
}

// The direction nearest to `wanted` that is as far from a as from b. With no preference it is oblique to the axes, so
// that the guess sits on no mirror plane.
static sp_vector equidistant(const flood *f, int64_t site, sp_vector wanted) {
    const sp_vector axis = unit(plus(at(f, f->a, site), -1, at(f, f->b, site)));
    const sp_vector choices[] = {wanted, {{0.62, 0.74, 0.26}}, {{0.74, -0.62, 0}}};
    sp_vector way = {{0}};
    for (int k = 0; k < 3 && sp_vector_dot(way, way) < 1e-8; k++)
        way = plus(choices[k], -sp_vector_dot(choices[k], axis), axis);
    return unit(way);
}

static const sp_kind *kind_at(const flood *f, int64_t site) {
    return &f->h->kinds[f->h->kind_of[site]];
}

static void reach_neighbours(flood *f, int64_t site) {
    const sp_kind *kind = kind_at(f, site);
    for (int l = 0; l < kind->link_count; l++) {
        const int64_t other = site + f->h->links[kind->first_link + l].offset;
        if (f->wave[other] == 0) {
            f->wave[other] = f->wave[site] + 1;
            f->queue[f->tail++] = other;
        }
    }
}

// A site follows the neighbours of earlier waves (antiparallel ones in reverse), or its own geodesic if that agrees.
static void spread(flood *f, bool trust_own_way) {
    for (; f->head < f->tail; f->head++) {
        const int64_t site = f->queue[f->head];
        const sp_kind *kind = kind_at(f, site);
        sp_vector sum = {{0}};
        for (int l = 0; l < kind->link_count; l++) {
            const int64_t other = site + f->h->links[kind->first_link + l].offset;
            if (f->wave[other] > 0 && f->wave[other] < f->wave[site])
                sum = plus(sum, copysign(1, sp_vector_dot(at(f, f->a, site), at(f, f->a, other))),
                           at(f, f->middle, other));
        }
        const sp_vector way = equidistant(f, site, sum), own = own_way(f, site);
        set(f, site,
            trust_own_way && sp_vector_dot(own, own) > 1e-8 && sp_vector_dot(unit(own), way) > 0.7 ? unit(own) : way);
        reach_neighbours(f, site);
    }
}

// Marks the sites that turn by a well-defined large angle as wave 1, and those that hardly turn as out of the flood.
static int64_t mark_defined(flood *f, sp_vector *mean_way) {
    int64_t opposite = 0;
    for (int64_t site = 0; site < f->h->sites; site++) {
        const sp_spin way = sp_spin_mix(1, sp_spin_load(f->grid, f->a, site), 1, sp_spin_load(f->grid, f->b, site));
        const double squared = sp_spin_dot(way, way), size = sqrt(squared);
        sp_spin_store(f->grid, f->middle, site, sp_spin_mix(1, (sp_spin){0}, 1 / sqrt(squared + 1e-300), way));
        f->wave[site] = kind_at(f, site)->moment == 0 || size > 1.9 ? -1 : size >= OPPOSITE;
        if (f->wave[site] == 0) {
            opposite++;
            *mean_way = plus(*mean_way, 1 / (double)opposite, plus(way.m, -1, *mean_way));
        }
    }
    return opposite;
}

double *sp_midpoint_of_opposites(sp_solver *solver, const double *a, const double *b) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    flood f = {.h = h, .grid = &solver->problem->grid, .a = a, .b = b};
    f.middle = sp_solver_allocate(solver, sp_host_field_size(h), sizeof *f.middle);
    f.wave = sp_solver_allocate(solver, (size_t)h->sites, sizeof *f.wave);
    f.queue = sp_solver_allocate(solver, (size_t)h->sites, sizeof *f.queue);
    sp_vector mean_way = {{0}};
    if (f.middle && f.wave && f.queue && mark_defined(&f, &mean_way) > 0) {
        for (int64_t site = 0; site < h->sites; site++)
            if (f.wave[site] == 1)
                reach_neighbours(&f, site);
        spread(&f, true);
        for (int64_t site = 0; site < h->sites; site++)
            if (f.wave[site] == 0) {
                f.wave[site] = 1;
                set(&f, site, equidistant(&f, site, mean_way));
                reach_neighbours(&f, site);
                spread(&f, false);
            }
    } else {
        free(f.middle);
        f.middle = NULL;
    }
    free(f.wave);
    free(f.queue);
    return f.middle;
}
