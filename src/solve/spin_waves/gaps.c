// kappa = the mean curvature of a uniform state's energy density at its lowest minimum + 2 A pi^2 (1 / w^2 - 1 / L^2).
// The second term vanishes for a compact particle and grows for a thin wire, which gives Brown's and Braun's limits.
#include "solve/spin_waves/gaps.h"

#include "base/constants.h"
#include "solve/device/fields.h"
#include "solve/spin_waves/local_terms.h"

#include <stdlib.h>

enum { STARTS = 24, MOST_STEPS = 200, KINDS_A_POLL = 512 };

static const double LEAST_GAP = 0.01; // of the longest wave's exchange stiffness; it keeps G's equation regular

// What a uniform state feels beside its anisotropy: e = -moment m . field + (moment^2 / V) m . demag m / 2.
typedef struct {
    sp_vector field; // tesla, the mean over the free cells
    sp_matrix demag; // mu0 times the mean demag tensor
} surroundings;

typedef struct {
    const sp_hamiltonian *h;
    const sp_kind *kind;
    const surroundings *around;
    double moment, volume; // of two sublattices, each has half of the net moment and of the cell
} cell;

static double magnetic_volume(const sp_problem *problem, int64_t site) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    return h->kinds[h->kind_of[site]].extent * sp_grid_cell_volume(&problem->grid, site);
}

// That of the other sublattice in the site's cell, or 0.
static double other_moment(const sp_problem *problem, int64_t site) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    return problem->grid.two_sublattices ? h->kinds[h->kind_of[(site + h->sites / 2) % h->sites]].moment : 0;
}

static sp_vector mean_field(const sp_solver *solver) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    sp_vector mean = sp_vector_load(solver->problem->field, 1, 0);
    for (int64_t site = 0; h->field_map && site < h->sites; site++)
        if (sp_site_can_move(h, site))
            mean = sp_vector_mix(1, mean, 1 / (double)solver->scales.free_sites,
                                 sp_vector_load(h->field_map, h->sites, site));
    return mean;
}

// The demag energy of the free cells with the vector m in each, over the sum of their Ms^2 V / 2.
static double demag_along(sp_solver *solver, sp_vector m) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    double *host = sp_solver_allocate(solver, sp_host_field_size(h), sizeof *host), scale = 0;
    if (!host)
        return 0;
    for (int64_t site = 0; site < h->sites; site++)
        if (sp_site_can_move(h, site)) {
            sp_vector_store(host, h->sites, site, m);
            const double moment = h->kinds[h->kind_of[site]].moment;
            scale +=
                moment * (moment + other_moment(solver->problem, site)) / (2 * magnetic_volume(solver->problem, site));
        }
    sp_block state = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_upload(solver, state.memory, host);
    const double energy = sp_evaluate_one(solver, state.memory).energy[SP_DEMAG] * h->mean_moment;
    sp_block_release(solver, &state);
    free(host);
    return energy / scale;
}

// That is a quadratic form in m.
static sp_matrix mean_demag(sp_solver *solver) {
    const sp_matrix axes = sp_matrix_identity();
    sp_matrix n = {0};
    for (int a = 0; a < 3 && sp_long_range_is_built(&solver->problem->hamiltonian.long_range); a++) {
        n.row[a].c[a] = demag_along(solver, axes.row[a]);
        for (int b = 0; b < a; b++) {
            const double both = demag_along(solver, sp_vector_mix(1, axes.row[a], 1, axes.row[b]));
            n.row[a].c[b] = n.row[b].c[a] = (both - n.row[a].c[a] - n.row[b].c[b]) / 2;
        }
    }
    return n;
}

typedef struct {
    sp_vector m, gradient;
    double energy;
} uniform_state;

static uniform_state uniform_along(const cell *c, sp_vector direction) {
    const double moment = c->moment;
    uniform_state s = {.m = sp_vector_unit(direction)};
    const sp_vector demag = sp_matrix_apply(c->around->demag, s.m);
    s.energy = sp_anisotropy_energy(c->h, c->kind, s.m, &s.gradient) +
               moment * sp_vector_dot(s.m, sp_vector_mix(moment / (2 * c->volume), demag, -1, c->around->field));
    s.gradient = sp_vector_mix(1, s.gradient, moment, sp_vector_mix(moment / c->volume, demag, -1, c->around->field));
    return s;
}

// Steepest descent, by an angle that grows while it gains.
static uniform_state descend(const cell *c, uniform_state s) {
    double angle = 0.25;
    for (int step = 0; step < MOST_STEPS && angle > 1e-4; step++) {
        const sp_vector uphill = sp_vector_unit(sp_vector_mix(1, s.gradient, -sp_vector_dot(s.m, s.gradient), s.m));
        const uniform_state next = uniform_along(c, sp_vector_mix(1, s.m, -angle, uphill));
        angle *= next.energy < s.energy ? 1.2 : 0.3;
        s = next.energy < s.energy ? next : s;
    }
    return s;
}

// The starts lie on Fibonacci's spiral, which covers the sphere evenly and shares no symmetry with a crystal.
static uniform_state lowest_minimum(const cell *c) {
    uniform_state lowest = {.energy = INFINITY};
    for (int k = 0; k < STARTS; k++) {
        const double z = 1 - (2 * k + 1.0) / STARTS, r = sqrt(1 - z * z), turn = SP_PI * (3 - sqrt(5)) * (k + 0.5);
        const uniform_state s = descend(c, uniform_along(c, (sp_vector){{r * cos(turn), r * sin(turn), z}}));
        lowest = s.energy < lowest.energy ? s : lowest;
    }
    return lowest;
}

// In joules. The last term is the curvature of the sphere.
static double mean_curvature(const cell *c) {
    const uniform_state s = lowest_minimum(c);
    const double anisotropy = sp_trace_across(s.m, sp_anisotropy_hessian(c->h, c->kind, s.m)),
                 demag = pow(c->moment, 2) / c->volume * sp_trace_across(s.m, c->around->demag);
    return (anisotropy + demag) / 2 - sp_vector_dot(s.m, s.gradient);
}

// 2 A V k^2 of the wave whose half fits in this length.
static double wave_stiffness(double AV, double length) {
    return length > 0 ? 2 * AV * pow(SP_PI / length, 2) : 0;
}

// For each kind, at its first site. Cut cells and maps make thousands of kinds.
static double *curvatures_of_kinds(sp_solver *solver, const sp_pieces *pieces) {
    const sp_problem *problem = solver->problem;
    const sp_hamiltonian *h = &problem->hamiltonian;
    const surroundings around = {mean_field(solver), mean_demag(solver)};
    const double each = sp_grid_sites_per_cell(&problem->grid);
    double *curvatures = sp_solver_allocate(solver, h->kind_count, sizeof *curvatures);
    int64_t *firsts = sp_solver_allocate(solver, h->kind_count, sizeof *firsts); // counted from 1
    for (int64_t site = h->sites - 1; firsts && site >= 0; site--)
        if (pieces->of_site[site] >= 0)
            firsts[h->kind_of[site]] = site + 1;
    for (int32_t start = 0; curvatures && firsts && start < h->kind_count && sp_solver_poll(solver);
         start += KINDS_A_POLL) {
        const int32_t end = (int32_t)fmin(start + KINDS_A_POLL, h->kind_count);
#pragma omp parallel for schedule(dynamic) if (end - start > 32)
        for (int32_t k = start; k < end; k++)
            if (firsts[k] > 0) {
                const int64_t site = firsts[k] - 1;
                const double net = fabs(h->kinds[k].moment - other_moment(problem, site));
                curvatures[k] = mean_curvature(
                    &(cell){h, &h->kinds[k], &around, net / each, magnetic_volume(problem, site) / each});
            }
    }
    free(firsts);
    return curvatures;
}

sp_gaps sp_gaps_find(sp_solver *solver, const sp_pieces *pieces) {
    const sp_problem *problem = solver->problem;
    const sp_hamiltonian *h = &problem->hamiltonian;
    sp_gaps gaps = {sp_solver_allocate(solver, h->sites, sizeof *gaps.of_site), 0};
    double *curvatures = curvatures_of_kinds(solver, pieces), logarithms = 0, count = 0;
    for (int64_t site = 0; gaps.of_site && curvatures && site < h->sites && sp_solver_poll(solver); site++) {
        if (pieces->of_site[site] < 0)
            continue;
        const sp_piece *piece = &pieces->items[pieces->of_site[site]];
        const int32_t k = h->kind_of[site];
        const double AV = sp_cell_stiffness(problem, site), longest = wave_stiffness(AV, piece->span);
        const double shape = wave_stiffness(AV, piece->width) - wave_stiffness(AV, piece->length);
        gaps.of_site[site] = fmax(curvatures[k] + (piece->has_waves ? shape : 0), LEAST_GAP * longest);
        if (piece->has_waves) {
            logarithms += log((gaps.of_site[site] + longest) / h->kinds[k].moment);
            count++;
        }
    }
    gaps.softest_T = exp(logarithms / count);
    free(curvatures);
    return gaps;
}
