#include "solve/device/energy.h"

#include "solve/device/fields.h"

#include <math.h>

// The kernels take exchange as J |m_i - m_j|^2 / 2. On a lattice it is -J m_i . m_j, which lowers a site's energy by
// half of this sum, and adds the sum over its moment to its field along m.
static double sum_of_J(const sp_hamiltonian *h, int64_t site) {
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    double sum = 0;
    for (int l = 0; l < kind->link_count; l++)
        sum += h->links[kind->first_link + l].J;
    return sum;
}

double sp_field_along_spin(const sp_hamiltonian *h, int64_t site) {
    return h->heisenberg ? sum_of_J(h, site) / h->kinds[h->kind_of[site]].moment : 0;
}

// Each such link has 2 J, and is listed twice.
double sp_exchange_between_sublattices(const sp_problem *problem) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    long double sum = 0;
    for (int64_t site = 0; problem->sublattice && site < h->sites; site++) {
        const sp_kind *kind = &h->kinds[h->kind_of[site]];
        const int64_t own = site % problem->grid.sites; // within its copy, if replicas are joined
        for (int64_t l = kind->first_link; l < kind->first_link + kind->link_count; l++)
            sum += problem->sublattice[own] != problem->sublattice[own + h->links[l].offset] ? h->links[l].J : 0;
    }
    return (double)sum;
}

double sp_exchange_offset(const sp_problem *problem) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    if (problem->grid.two_sublattices)
        return -sp_exchange_between_sublattices(problem);
    long double offset = 0;
    for (int64_t first = 0, end = 0; h->heisenberg && first < h->sites; first = end) { // a run of one kind
        while (end < h->sites && h->kind_of[end] == h->kind_of[first])
            end++;
        offset -= (long double)(end - first) * sum_of_J(h, first) / 2;
    }
    return (double)offset;
}

double sp_to_joules(const sp_solver *solver, double energy) {
    return energy * solver->problem->hamiltonian.mean_moment + solver->exchange_offset_J;
}

double sp_from_joules(const sp_solver *solver, double total_J) {
    return (total_J - solver->exchange_offset_J) / solver->problem->hamiltonian.mean_moment;
}

sp_observables sp_observe(const sp_solver *solver, const sp_evaluation *evaluation, const double *m) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    sp_observables observables = {.max_torque_T = sqrt(evaluation->max_torque_squared)};
    observables.term_J[SP_EXCHANGE] = solver->exchange_offset_J;
    for (int term = 0; term < SP_TERMS; term++) {
        observables.term_J[term] += evaluation->energy[term] * h->mean_moment;
        observables.total_J += observables.term_J[term];
    }
    sp_vector sum = {0};
    for (int64_t i = 0; m && i < h->sites; i++)
        sum = sp_vector_mix(1, sum, sp_site_fill(h, i), sp_vector_load(m, h->sites, i));
    for (int c = 0; c < 3; c++)
        observables.mean_m[c] = sum.c[c] / h->filled_sites;
    return observables;
}

bool sp_solve_energy(sp_solver *solver, const double *m, sp_observables *observables, double *field_T,
                     sp_error *error) {
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 3);
    const sp_evaluate_job job =
        sp_evaluate_job_for(solver, sp_block_field(&block, 0), sp_block_field(&block, 1), sp_block_field(&block, 2));
    sp_evaluation evaluation = {0};
    sp_upload(solver, sp_block_field(&block, 0), m);
    sp_evaluate(solver, SP_DOUBLE, &job, 1, &evaluation);
    sp_wait(solver);
    if (field_T)
        sp_download(solver, field_T, job.field);
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    for (int64_t i = 0; field_T && h->heisenberg && i < (int64_t)sp_host_field_size(h); i++)
        if (m[i] != 0)
            field_T[i] += m[i] * sp_field_along_spin(h, i % h->sites);
    sp_block_release(solver, &block);
    *observables = sp_observe(solver, &evaluation, m);
    return sp_solver_finish(solver, error);
}

double sp_energy_of_state(void *solver, const double *m) {
    sp_block state = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_upload(solver, state.memory, m);
    const sp_evaluation evaluation = sp_evaluate_one(solver, state.memory);
    sp_block_release(solver, &state);
    return sp_energy_of(&evaluation);
}
