// The order parameter of an antiferromagnet, for its passage: the mean of m with the second sublattice reversed.
#include "solve/dynamics/ensemble.h"

#include "model/problem/sublattice.h"

#include <stdlib.h>

void sp_neel_open(sp_dynamics *d) {
    const sp_problem *single = d->single;
    sp_neel *neel = &d->neel;
    neel->signs = single->dynamics.has_passage ? sp_sublattice_signs(&single->hamiltonian, d->error) : NULL;
    if (!neel->signs || !sp_order_is_staggered(single, neel->signs)) {
        sp_neel_close(d);
        return;
    }
    neel->last = sp_solver_allocate(d->solver, (size_t)d->stepper.count * d->copies, sizeof *neel->last);
    if (d->copies > 1)
        return;
    const sp_vector direction = single->dynamics.direction;
    for (int64_t site = 0; site < single->grid.sites; site++)
        sp_vector_store(
            d->host, single->grid.sites, site,
            sp_vector_mix(neel->signs[site] * sp_site_fill(&single->hamiltonian, site), direction, 0, direction));
    neel->pattern = sp_block_allocate(d->solver, d->solver->precision, 1);
    sp_field_upload(d->solver, neel->pattern.memory, d->solver->precision, d->host);
}

void sp_neel_close(sp_dynamics *d) {
    free(d->neel.signs);
    sp_block_release(d->solver, &d->neel.pattern);
    free(d->neel.last);
    d->neel = (sp_neel){0};
}

// A large sample stays on its device.
double sp_neel_total(sp_dynamics *d, const sp_trajectory *trajectory, int copy) {
    const int64_t sites = d->single->grid.sites;
    if (d->copies == 1)
        return sp_field_dot_in(d->solver, d->solver->precision, trajectory->m, d->neel.pattern.memory);
    double total = 0;
    for (int64_t site = 0; site < sites; site++)
        total += d->neel.signs[site] * sp_site_fill(&d->single->hamiltonian, site) *
                 sp_vector_dot(sp_vector_load(d->host, d->copies * sites, copy * sites + site),
                               d->single->dynamics.direction);
    return total;
}
