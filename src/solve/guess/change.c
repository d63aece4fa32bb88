#include "solve/guess/change.h"

#include "model/problem/sublattice.h"

#include <stdlib.h>

sp_vector sp_centre_of(const sp_grid *grid, const double *weights) {
    int64_t peak = 0;
    for (int64_t site = 0; site < grid->sites; site++)
        peak = weights[site] > weights[peak] ? site : peak;
    const sp_vector origin = sp_grid_offset(grid, (sp_vector){{0}}, peak);
    sp_vector sum = {{0}};
    double total = 1e-300;
    for (int64_t site = 0; site < grid->sites; site++)
        if (weights[site] > 1e-3 * weights[peak]) {
            sum = sp_vector_mix(1, sum, weights[site], sp_grid_wrap(grid, sp_grid_offset(grid, origin, site)));
            total += weights[site];
        }
    return sp_vector_mix(1, origin, 1 / total, sum);
}

double sp_twist_at(const sp_change *change, const double *m, int64_t site) {
    const sp_hamiltonian *h = &change->problem->hamiltonian;
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    const sp_vector own = sp_order_at(change, m, site);
    double sum = 0;
    for (const sp_link *link = h->links + kind->first_link; link < h->links + kind->first_link + kind->link_count;
         link++)
        sum += 2 - 2 * sp_vector_dot(own, sp_order_at(change, m, site + link->offset));
    return sum;
}

static double step_of(const sp_grid *grid) {
    double step = INFINITY;
    for (int axis = 0; axis < 3; axis++)
        step = grid->cells[axis] > 1 && !(axis == 2 && grid->layers) ? fmin(step, grid->cell_size[axis]) : step;
    return isfinite(step) ? step : grid->cell_size[2];
}

void sp_upload_offsets(sp_solver *solver, const sp_change *change, sp_vector centre, void *field) {
    const sp_grid *grid = &change->problem->grid;
#pragma omp parallel for if (grid->sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < grid->sites; site++) {
        const sp_vector r = sp_grid_wrap(grid, sp_grid_offset(grid, centre, site));
        sp_vector_store(change->scratch, grid->sites, site, sp_vector_mix(1 / change->step, r, 0, r));
    }
    sp_upload(solver, field, change->scratch);
}

bool sp_change_open(sp_solver *solver, const double *from, const double *to, sp_change *change) {
    const sp_problem *problem = solver->problem;
    const sp_grid *grid = &problem->grid;
    const int64_t sites = grid->sites;
    sp_error error = {0};
    *change = (sp_change){problem,
                          {from, to},
                          sp_sublattice_signs(&problem->hamiltonian, &error),
                          sp_allocate(sites, sizeof(double), &error),
                          sp_allocate(3 * sites, sizeof(double), &error),
                          .step = step_of(grid),
                          .scratch = sp_allocate(sp_grid_field_size(grid), sizeof(double), &error),
                          .fields = sp_block_allocate(solver, SP_DOUBLE, SP_CHANGE_FIELDS)};
    if (error.status != SPINPASS_OK)
        sp_solver_fail(solver, error.message);
    if (sp_solver_failed(solver))
        return false;
    sp_vector sum = {{0, 0, 1e-9}};
    for (int64_t site = 0; site < sites; site++) {
        change->weights[site] = sp_chord_squared(from, to, sites, site) / 4;
        change->share += change->weights[site] / (double)problem->hamiltonian.magnetic_sites;
        sum = sp_vector_mix(1, sum, 1,
                            sp_vector_mix(1, sp_order_at(change, from, site), -1, sp_order_at(change, to, site)));
    }
    change->axis = sp_vector_unit(sum);
    change->centre = sp_centre_of(grid, change->weights);
    for (int end = 0; end < 2; end++)
        sp_upload(solver, sp_block_field(&change->fields, SP_CHANGE_FROM + end), change->states[end]);
    for (int64_t site = 0; site < sites; site++)
        change->scratch[site] = change->signs[site];
    sp_upload(solver, sp_block_field(&change->fields, SP_CHANGE_SIGNS), change->scratch);
    sp_upload_offsets(solver, change, change->centre, sp_block_field(&change->fields, SP_CHANGE_OFFSETS));
    for (int64_t i = 0; i < 3 * sites; i++)
        change->offsets[i] = change->scratch[i] * change->step;
    return true;
}

void sp_change_close(sp_solver *solver, sp_change *change) {
    sp_block_release(solver, &change->fields);
    free(change->signs);
    free(change->weights);
    free(change->offsets);
    free(change->scratch);
}
