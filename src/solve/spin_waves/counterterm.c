// C is half the trace of G times the Hessian, with the tangent planes of linked spins turned to match:
//   C(m) = sum_i G_ii t_i - sum_links G_ij nu_ij - sum_i m_i . S_i m_i / 2.
// All states take the same probes, so what they share cancels, noise included.
#include "solve/spin_waves/counterterm.h"

#include "model/measure/matrix.h"
#include "solve/device/energy.h"
#include "solve/spin_waves/local_terms.h"
#include "solve/spin_waves/probes.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PASSES = 6, MOST_COLOURS = 20000, SITES_A_POLL = 1 << 16 };

static const double GAP_FACTORS[SP_GAPS] = {1, 0.25, 4};

typedef struct {
    sp_solver *solver;
    const double *const *states;
    const double *targets;
    int count;
    sp_counterterm *terms;
    sp_probes probes;
    double *factors; // of G_ii and of each G_ij in a site's share, ordered (state, site)
    double *samples; // the sums over the sites of a colour, ordered (pass, state, colour)
    int passes;
} estimate;

// Two unit vectors across m, with e[0] x e[1] = m.
static void tangent_plane(sp_vector m, sp_vector e[2]) {
    e[0] = sp_vector_unit(sp_vector_cross(m, fabs(m.c[2]) < 0.7 ? (sp_vector){{0, 0, 1}} : (sp_vector){{1, 0, 0}}));
    e[1] = sp_vector_cross(m, e[0]);
}

// The largest trace of -H_ij between the two planes, over all turns of one of them. An antiferromagnetic link matches
// m_i with -m_j, whose plane is mirrored. Exchange and DMI give
//   nu = hypot(J (1 + m_i . m_j) + D . (m_i x m_j), D . (m_i + m_j)).
static double nu(const sp_vector own[2], sp_vector other, sp_matrix hessian, double J, bool fourth_order) {
    const double sign = J < 0 && !fourth_order ? -1 : 1;
    sp_vector e[2];
    tangent_plane(other, e);
    const sp_vector first = sp_matrix_apply(hessian, e[0]), second = sp_matrix_apply(hessian, e[1]);
    return (J < 0 ? -1 : 1) * hypot(sp_vector_dot(own[0], first) + sign * sp_vector_dot(own[1], second),
                                    sp_vector_dot(own[1], first) - sign * sp_vector_dot(own[0], second));
}

// With two sublattices, both sites of a cell take the first one's plane, carried along from m_1 to -m_2.
static void plane_of_cell(const sp_hamiltonian *h, const double *state, int64_t site, sp_vector e[2]) {
    const int64_t cells = h->sites / 2;
    const sp_vector first = sp_vector_load(state, h->sites, site % cells), own = sp_vector_load(state, h->sites, site);
    const sp_vector mirror = sp_vector_unit(sp_vector_mix(1, first, -1, own));
    tangent_plane(first, e);
    for (int k = 0; k < 2 && site >= cells; k++)
        e[k] = sp_vector_mix(1, e[k], -2 * sp_vector_dot(mirror, e[k]), mirror);
}

// For each of a site's links, the trace of H_ij between those planes, and as its imaginary part that after a quarter
// turn.
static void find_traces(const sp_hamiltonian *h, const double *state, int64_t site, double complex *traces) {
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    sp_matrix of_links[h->most_links];
    sp_vector own[2], e[2];
    sp_local_hessian(h, state, site, of_links);
    plane_of_cell(h, state, site, own);
    for (int l = 0; l < kind->link_count; l++) {
        plane_of_cell(h, state, site + h->links[kind->first_link + l].offset, e);
        const sp_vector first = sp_matrix_apply(of_links[l], e[0]), second = sp_matrix_apply(of_links[l], e[1]);
        traces[l] = sp_vector_dot(own[0], first) + sp_vector_dot(own[1], second) +
                    I * (sp_vector_dot(own[1], first) - sp_vector_dot(own[0], second));
    }
}

// nu for each of a site's links. The up to four links between two cells carry one wave, so they share one turn.
static void find_nu_of_sublattices(const sp_problem *problem, const double *state, int64_t site, double *nus) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    const int64_t cells = h->sites / 2, pair[2] = {site, (site + cells) % h->sites};
    const sp_kind *kinds[2] = {&h->kinds[h->kind_of[pair[0]]], &h->kinds[h->kind_of[pair[1]]]};
    double complex traces[2][h->most_links];
    for (int k = 0; k < 2; k++)
        find_traces(h, state, pair[k], traces[k]);
    for (int l = 0; l < kinds[0]->link_count; l++) {
        const int64_t cell = (site + h->links[kinds[0]->first_link + l].offset) % cells;
        double complex sum = 0;
        for (int k = 0; k < 2; k++)
            for (int n = 0; n < kinds[k]->link_count; n++) {
                const int64_t other = pair[k] + h->links[kinds[k]->first_link + n].offset;
                if (other % cells == cell)
                    sum += problem->sublattice[pair[k]] * problem->sublattice[other] * traces[k][n];
            }
        nus[l] = creal(traces[0][l] * cexp(-I * carg(sum)));
    }
}

static double *factors_of(const estimate *e, int state, int64_t site) {
    const sp_hamiltonian *h = &e->solver->problem->hamiltonian;
    return e->factors + (state * h->sites + site) * (1 + h->most_links);
}

// With half of each link. t_i = moment m_i . B_i + tr(P_i H_ii) / 2 is the site's mean curvature, less demag's H_ii.
static void find_factors(const sp_problem *problem, const double *state, const double *field, int64_t site,
                         double *factors) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    const sp_vector m = sp_vector_load(state, h->sites, site);
    sp_matrix of_links[h->most_links];
    sp_vector plane[2];
    tangent_plane(m, plane);
    factors[0] = kind->moment * sp_vector_dot(m, sp_vector_load(field, h->sites, site)) +
                 sp_trace_across(m, sp_local_hessian(h, state, site, of_links)) / 2;
    double nus[h->most_links];
    if (problem->grid.two_sublattices)
        find_nu_of_sublattices(problem, state, site, nus);
    for (int l = 0; l < kind->link_count; l++) {
        const sp_link *link = &h->links[kind->first_link + l];
        const sp_vector other = sp_vector_load(state, h->sites, site + link->offset);
        factors[1 + l] =
            -(problem->grid.two_sublattices ? nus[l] : nu(plane, other, of_links[l], link->J, h->fourth_order)) / 2;
    }
}

// The probes' products hold the local terms as well as S_i, which these factors take out again.
static void cancel_local_terms(const sp_hamiltonian *h, sp_vector m, int64_t site, double *factors) {
    sp_matrix of_links[h->most_links];
    factors[0] += sp_vector_dot(m, sp_matrix_apply(sp_local_hessian(h, NULL, site, of_links), m)) / 2;
    for (int l = 0; l < h->kinds[h->kind_of[site]].link_count; l++)
        factors[1 + l] += sp_vector_dot(m, sp_matrix_apply(of_links[l], m)) / 2;
}

static void find_all_factors(estimate *e) {
    sp_solver *solver = e->solver;
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    e->factors = sp_solver_allocate(solver, e->count * h->sites, (1 + h->most_links) * sizeof *e->factors);
    double *field = sp_solver_allocate(solver, sp_host_field_size(h), sizeof *field);
    for (int state = 0; state < e->count && sp_solver_running(solver); state++) {
        const double *m = e->states[state];
        sp_solve_energy(solver, m, &(sp_observables){0}, field, &(sp_error){0});
        for (int64_t first = 0; first < h->sites && sp_solver_poll(solver); first += SITES_A_POLL) {
            const int64_t end = first + SITES_A_POLL < h->sites ? first + SITES_A_POLL : h->sites;
#pragma omp parallel for if (end - first > SP_WORTH_THREADS)
            for (int64_t site = first; site < end; site++)
                if (e->probes.colour_of[site] >= 0) {
                    find_factors(solver->problem, m, field, site, factors_of(e, state, site));
                    if (e->probes.demag)
                        cancel_local_terms(h, sp_vector_load(m, h->sites, site), site, factors_of(e, state, site));
                }
        }
    }
    free(field);
}

static double share_of_site(const estimate *e, int state, int64_t site) {
    const sp_hamiltonian *h = &e->solver->problem->hamiltonian;
    const sp_probes *g = &e->probes;
    const sp_vector m = sp_vector_load(e->states[state], h->sites, site);
    const double *factors = factors_of(e, state, site);
    double share = factors[0] * g->own[site];
    for (int l = 0; l < h->kinds[h->kind_of[site]].link_count; l++)
        share += factors[1 + l] * g->links[site * h->most_links + l];
    for (int axis = 0; g->demag && axis < 3; axis++)
        share -= m.c[axis] * sp_vector_dot(m, sp_probes_demag_column(g, site, axis)) / 2;
    return share;
}

static double *samples_of(const estimate *e, int pass, int state) {
    return e->samples + ((size_t)pass * e->count + state) * e->probes.colours;
}

static double total_of(const estimate *e, int pass, int state) {
    double total = 0;
    for (int colour = 0; colour < e->probes.colours; colour++)
        total += samples_of(e, pass, state)[colour];
    return total;
}

static void take_samples(estimate *e, int pass, int gap) {
    sp_solver *solver = e->solver;
    sp_probes_pass(&e->probes, GAP_FACTORS[gap]);
    for (int state = 0; state < e->count && sp_solver_running(solver) && sp_solver_poll(solver); state++) {
        double *samples = memset(samples_of(e, pass, state), 0, e->probes.colours * sizeof *samples);
        for (int64_t site = 0; site < solver->problem->grid.sites; site++)
            if (e->probes.colour_of[site] >= 0)
                samples[e->probes.colour_of[site]] += share_of_site(e, state, site);
    }
}

// The colours are independent, so each one's scatter over the passes adds to the variance.
static double error_of(const estimate *e, int state) {
    double variance = 0;
    for (int colour = 0; colour < e->probes.colours && e->passes > 1; colour++) {
        double sum = 0, squares = 0;
        for (int pass = 0; pass < e->passes; pass++) {
            const double difference = samples_of(e, pass, state)[colour] - samples_of(e, pass, 0)[colour];
            sum += difference;
            squares += difference * difference;
        }
        variance += fmax(squares - sum * sum / e->passes, 0) / (e->passes * (e->passes - 1));
    }
    return sqrt(variance);
}

// Returns the largest error, as a part of its target.
static double conclude(const estimate *e) {
    double worst = 0;
    for (int state = 0; state < e->count; state++) {
        sp_counterterm *term = &e->terms[state];
        term->error = error_of(e, state);
        term->value[0] = 0;
        for (int pass = 0; pass < e->passes; pass++)
            term->value[0] += total_of(e, pass, state) / e->passes;
        worst = fmax(worst, term->error / e->targets[state]);
    }
    return worst;
}

// Probes with one pattern for as long as that promises to reach the target. Returns whether it did.
static bool probe_with_pattern(estimate *e) {
    free(e->samples);
    e->samples =
        sp_solver_allocate(e->solver, (size_t)(MOST_PASSES + 1) * e->count * e->probes.colours, sizeof(double));
    for (e->passes = 0; e->samples && sp_solver_running(e->solver);) {
        sp_probes_draw_signs(&e->probes);
        take_samples(e, e->passes++, 0);
        const double error = conclude(e);
        if (e->probes.exact || (e->passes > 1 && error <= 1))
            return true;
        if (e->passes > 1 && !(e->passes * error * error < MOST_PASSES))
            break;
    }
    return false;
}

// Leaves the change in value[gap]. The last pass is repeated with the same signs, so that its noise largely cancels.
static void vary_gap(estimate *e, int gap) {
    take_samples(e, e->passes, gap);
    for (int state = 0; state < e->count; state++)
        e->terms[state].value[gap] = total_of(e, e->passes, state) - total_of(e, e->passes - 1, state);
}

// The other gaps only give a range, for which the first pattern is enough.
static void probe(estimate *e) {
    bool reached = probe_with_pattern(e);
    for (int gap = 1; gap < SP_GAPS && sp_solver_running(e->solver); gap++)
        vary_gap(e, gap);
    while (!reached && e->probes.colours < MOST_COLOURS / 4 && sp_solver_running(e->solver)) {
        sp_probes_widen(&e->probes, 4 * e->probes.colours);
        reached = probe_with_pattern(e);
    }
    for (sp_counterterm *term = e->terms; term < e->terms + e->count; term++)
        for (int gap = 1; gap < SP_GAPS; gap++)
            term->value[gap] += term->value[0];
}

static void find_counterterms(estimate *e, const sp_pieces *pieces, int seed) {
    sp_solver *solver = e->solver;
    sp_gaps gaps = sp_gaps_find(solver, pieces);
    if (sp_solver_running(solver)) {
        sp_green green = sp_green_open(solver, pieces, &gaps);
        e->probes = sp_probes_open(&green, seed);
        find_all_factors(e);
        probe(e);
        free(e->factors);
        free(e->samples);
        sp_probes_close(&e->probes);
        sp_green_close(&green);
    }
    free(gaps.of_site);
}

bool sp_solve_counterterms(sp_solver *solver, const double *const *states, int count, const double *target_errors,
                           int seed, sp_counterterm *terms, sp_error *error) {
    memset(terms, 0, count * sizeof *terms);
    sp_pieces pieces = sp_grid_is_lattice(&solver->problem->grid) ? (sp_pieces){0} : sp_pieces_find(solver);
    bool has_waves = false;
    for (int32_t k = 0; k < pieces.count; k++)
        has_waves = has_waves || pieces.items[k].has_waves;
    if (has_waves && count > 0)
        find_counterterms(&(estimate){solver, states, target_errors, count, .terms = terms}, &pieces, seed);
    sp_pieces_free(&pieces);
    return sp_solver_finish(solver, error) && !solver->interrupted;
}
