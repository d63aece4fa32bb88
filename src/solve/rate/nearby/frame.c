#include "solve/rate/nearby/frame.h"

#include <stdlib.h>
#include <string.h>

static sp_frame allocate(sp_solver *solver, const double *m) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    double *fields = m ? sp_solver_allocate(solver, 6 * h->sites, sizeof *fields) : NULL;
    if (fields)
        memcpy(fields, m, 3 * h->sites * sizeof *fields);
    return (sp_frame){h, 2 * solver->scales.free_sites, fields, fields ? fields + 3 * h->sites : NULL};
}

static sp_vector any_across(sp_vector m) {
    return sp_vector_unit(sp_vector_cross(m, fabs(m.c[2]) < 0.9 ? (sp_vector){{0, 0, 1}} : (sp_vector){{1, 0, 0}}));
}

sp_frame sp_frame_at(sp_solver *solver, const double *m) {
    const sp_frame frame = allocate(solver, m);
    const int64_t sites = frame.hamiltonian->sites;
    for (int64_t i = 0; frame.m && i < sites; i++)
        sp_vector_store(frame.e, sites, i, any_across(sp_vector_load(m, sites, i)));
    return frame;
}

sp_frame sp_frame_copy(sp_solver *solver, const sp_frame *frame) {
    const sp_frame copy = allocate(solver, frame->m);
    if (copy.m)
        memcpy(copy.e, frame->e, 3 * frame->hamiltonian->sites * sizeof *copy.e);
    return copy;
}

void sp_frame_free(sp_frame *frame) {
    free(frame->m);
    *frame = (sp_frame){0};
}

// The rotation from a to b takes e to e - (e . b) (a + b) / (1 + a . b).
void sp_frame_carry(sp_frame *frame, const double *m) {
    const int64_t sites = frame->hamiltonian->sites;
    for (int64_t i = 0; frame->m && i < sites; i++) {
        const sp_vector a = sp_vector_load(frame->m, sites, i), b = sp_vector_load(m, sites, i);
        const double nearness = 1 + sp_vector_dot(a, b);
        sp_vector e = sp_vector_load(frame->e, sites, i);
        if (nearness > 1e-6)
            e = sp_vector_mix(1, e, -sp_vector_dot(e, b) / nearness, sp_vector_mix(1, a, 1, b));
        sp_vector_store(frame->e, sites, i, sp_vector_unit(sp_vector_mix(1, e, -sp_vector_dot(e, b), b)));
        sp_vector_store(frame->m, sites, i, b);
    }
}

void sp_frame_to_field(const sp_frame *frame, const double *coordinates, double *field) {
    const sp_hamiltonian *h = frame->hamiltonian;
    for (int64_t i = 0; i < h->sites; i++)
        if (sp_site_can_move(h, i)) {
            const sp_vector e = sp_vector_load(frame->e, h->sites, i);
            const sp_vector other = sp_vector_cross(sp_vector_load(frame->m, h->sites, i), e);
            sp_vector_store(field, h->sites, i, sp_vector_mix(coordinates[0], e, coordinates[1], other));
            coordinates += 2;
        }
}

void sp_frame_project(const sp_frame *frame, int64_t site, sp_vector v, double coordinates[2]) {
    const int64_t sites = frame->hamiltonian->sites;
    const sp_vector e = sp_vector_load(frame->e, sites, site);
    coordinates[0] = sp_vector_dot(v, e);
    coordinates[1] = sp_vector_dot(v, sp_vector_cross(sp_vector_load(frame->m, sites, site), e));
}

void sp_frame_from_field(const sp_frame *frame, const double *field, double *coordinates) {
    const sp_hamiltonian *h = frame->hamiltonian;
    for (int64_t i = 0; i < h->sites; i++)
        if (sp_site_can_move(h, i)) {
            sp_frame_project(frame, i, sp_vector_load(field, h->sites, i), coordinates);
            coordinates += 2;
        }
}
