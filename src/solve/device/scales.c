#include "solve/device/scales.h"

#include "solve/device/fields.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

static double length_of(const double v[3]) {
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

// The strongest demag field that a site feels from moments like its own, over its weight: mu0 Ms on a mesh.
static double demag_strength(const sp_long_range *range, int plane) {
    const int *p = range->padded;
    const int64_t kxs = p[0] / 2 + 1, channels = 3 * range->planes;
    double strongest = 0;
    for (int64_t k = 0; range->tensor && k < 3 * kxs * (p[1] / 2 + 1) * (p[2] / 2 + 1); k++)
        strongest = fabs(range->tensor[k]) > strongest ? fabs(range->tensor[k]) : strongest;
    // Of the matrices, the wave vectors along x suffice for a scale.
    for (int64_t kx = 0; range->matrices && kx < kxs; kx++)
        for (int64_t target = plane; target < channels; target += range->planes) {
            double sum = 0;
            for (int64_t source = 0; source < channels; source++) {
                const double *entry = range->matrices + 2 * ((kx * channels + source) * channels + target);
                sum += hypot(entry[0], entry[1]);
            }
            strongest = fmax(strongest, sum);
        }
    return strongest * p[0] * p[1] * p[2];
}

static double strongest_field(const sp_problem *problem) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    double strongest = length_of(problem->field);
    for (int64_t i = 0; h->field_map && i < h->sites; i++)
        strongest = fmax(strongest, length_of((double[]){problem->field[0] + h->field_map[i],
                                                         problem->field[1] + h->field_map[h->sites + i],
                                                         problem->field[2] + h->field_map[2 * h->sites + i]}));
    return strongest;
}

sp_link_sums sp_sum_links(const sp_hamiltonian *h, const sp_kind *kind) {
    sp_link_sums sums = {0};
    for (const sp_link *link = h->links + kind->first_link; link < h->links + kind->first_link + kind->link_count;
         link++) {
        sums.aligning += fmax(link->J, 0) / kind->moment;
        sums.opposing += fmax(-link->J, 0) / kind->moment;
        sums.twisting += length_of(link->D) / kind->moment;
    }
    for (int64_t s = kind->first_stencil; s < kind->first_stencil + kind->stencil_count; s++)
        if (h->stencils[s].term == SP_STENCIL_kappa) // the preconditioner holds it with exchange
            sums.fourth += 2 * h->stencils[s].stiffness / kind->moment;
        else
            *(h->stencils[s].sites == 1 ? &sums.on_site : &sums.higher_order) +=
                h->stencils[s].stiffness / kind->moment;
    return sums;
}

enum { MAX_STEPS = 400 };

// Lanczos on tangent fields, in which L is symmetric. Its error falls as stiffest / steps^2.
static double lowest_eigenvalue(sp_solver *solver, double diagonal_shift) {
    const int steps = (int)fmin(MAX_STEPS, 10 + 4 * sqrt(solver->scales.stiffest / solver->scales.local));
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 5);
    void *v[3] = {sp_block_field(&block, 0), sp_block_field(&block, 1), sp_block_field(&block, 2)};
    void *noise = sp_block_field(&block, 3), *no_state = sp_block_field(&block, 4); // projects nothing away
    sp_field_randomise(solver, noise, 0);
    sp_chebyshev(solver, SP_DOUBLE, &(sp_chebyshev_job){.out = v[1], .source = noise, .onto = no_state, .of_source = 1},
                 1);
    sp_field_normalise(solver, v[1], no_state);
    double diagonal[MAX_STEPS], beside[MAX_STEPS + 1] = {0};
    int size = 0;
    while (size < steps && sp_solver_poll(solver) && sp_solver_running(solver)) {
        void *previous = v[size % 3], *current = v[(size + 1) % 3], *next = v[(size + 2) % 3];
        const sp_chebyshev_job product = {
            next, NULL, current, no_state, .of_exchange = -1, .diagonal_shift = diagonal_shift};
        sp_chebyshev(solver, SP_DOUBLE, &product, 1);
        diagonal[size] = sp_field_dot(solver, current, next);
        const sp_sum_job rest = {next, NULL, {next, current, previous}, {1, -diagonal[size], -beside[size]}};
        sp_sum(solver, SP_DOUBLE, &rest, 1, NULL);
        beside[++size] = sqrt(sp_field_dot(solver, next, next));
        if (!(beside[size] > 1e-8 * solver->scales.stiffest))
            break;
        sp_field_normalise(solver, next, no_state);
    }
    sp_block_release(solver, &block);
    return size > 0 && LAPACKE_dsterf(size, diagonal, beside + 1) == 0 ? diagonal[0] : -solver->scales.stiffest;
}

// The diagonal shift that makes L positive: 0 for a frustrated ferromagnet, 2 for an antiferromagnet without
// frustration. L is then softest for the waves that exchange favours, as the Hessian is. Its lowest eigenvalue is
// concave in the shift and not negative at 2, so the chord's zero is on the safe side.
static double frustration_shift(sp_solver *solver) {
    const double bare = lowest_eigenvalue(solver, 0);
    return bare >= 0 ? 0 : 2 * bare / (bare - fmax(0, lowest_eigenvalue(solver, 2)));
}

// The largest part of a cell's moment that its two sublattices leave when they are opposite; 1 if it has only one.
static double net_part(const sp_problem *problem) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    if (!problem->grid.two_sublattices)
        return 1;
    double net = 0;
    for (int64_t cell = 0; cell < h->sites / 2; cell++) {
        const double first = h->kinds[h->kind_of[cell]].moment,
                     second = h->kinds[h->kind_of[h->sites / 2 + cell]].moment;
        net = first > 0 ? fmax(net, fabs(first - second) / (first + second)) : net;
    }
    return net;
}

// The exchange field between the two sublattices of a cell, which a long wave does not feel.
static double exchange_within_cell(const sp_problem *problem, const sp_kind *kind) {
    const sp_link *links = problem->hamiltonian.links + kind->first_link;
    for (int l = 0; problem->grid.two_sublattices && l < kind->link_count; l++)
        if (llabs(links[l].offset) == sp_grid_cell_count(&problem->grid))
            return -links[l].J / kind->moment;
    return 0;
}

// Gershgorin's discs, for each kind of site.
void sp_scales_estimate(sp_solver *solver) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    const double applied = strongest_field(solver->problem), net = net_part(solver->problem);
    sp_scales *scales = &solver->scales;
    double demag = 0, opposing = 0, shortest_wave = 1e-9;
    for (int plane = 0; plane < h->long_range.planes; plane++)
        demag = fmax(demag, demag_strength(&h->long_range, plane));
    for (const sp_kind *kind = h->kinds; kind < h->kinds + h->kind_count; kind++) {
        if (!sp_kind_can_move(kind))
            continue;
        const sp_link_sums links = sp_sum_links(h, kind);
        const double coupling = links.aligning + links.opposing + links.twisting;
        const double own_demag = demag * kind->moment / h->mean_moment;
        // DMI acts at the wave length where it rivals exchange, and there it is about D^2 / J strong.
        const double spiral = links.twisting > 0 ? links.twisting * links.twisting / coupling : 0;
        opposing = fmax(opposing, links.opposing);
        // A smooth mode of two sublattices feels fields through their net moment, and through their canting.
        const double zeeman = net < 1 ? applied * fmin(1, net + applied / links.opposing) : applied;
        scales->local =
            fmax(scales->local, fmax(links.on_site, net * net * own_demag) + zeeman + spiral / 2 + links.higher_order);
        const double stiffest =
            2 * (coupling + links.higher_order + links.on_site) + own_demag + applied + links.fourth;
        scales->stiffest = fmax(scales->stiffest, stiffest);
        shortest_wave = fmax(shortest_wave, stiffest - 2 * exchange_within_cell(solver->problem, kind));
    }
    for (int64_t i = 0; i < h->sites; i++)
        scales->free_sites += sp_site_can_move(h, i);
    // With exchange alone, the softest mode is the longest wave that fits.
    const double longest = fmax(h->cells[0], fmax(h->cells[1], h->cells[2]));
    scales->stiffest = fmax(scales->stiffest, 1e-9);
    scales->physical = scales->local;
    scales->local = fmax(scales->local, shortest_wave / (4 * longest * longest));

    scales->diagonal_shift = opposing > 0.1 * scales->local ? frustration_shift(solver) : 2;
    for (const sp_kind *kind = h->kinds; kind < h->kinds + h->kind_count; kind++) {
        const sp_link_sums links = sp_kind_can_move(kind) ? sp_sum_links(h, kind) : (sp_link_sums){0};
        scales->exchange_max =
            fmax(scales->exchange_max, 2 * links.aligning + scales->diagonal_shift * links.opposing + links.fourth);
    }
    // Such a texture is some ten sites across, and its exchange goes as k^4.
    scales->competing =
        scales->diagonal_shift < 1 && 20 * opposing > scales->exchange_max ? scales->exchange_max / 300 : 0;
}

static double epsilon(sp_precision precision) {
    return precision == SP_SINGLE ? FLT_EPSILON : DBL_EPSILON;
}

double sp_torque_noise(const sp_solver *solver, sp_precision precision) {
    return 4 * epsilon(precision) * solver->scales.stiffest;
}

double sp_torque_tolerance(const sp_solver *solver) {
    const double scale = solver->scales.physical > 0 ? solver->scales.physical : solver->scales.local;
    return fmax(SP_STATIONARY * fmin(1, scale), 10 * sp_torque_noise(solver, SP_DOUBLE));
}

bool sp_is_at_rest(const sp_solver *solver, double torque) {
    return torque <= SP_AT_REST * solver->scales.local;
}

// The sites' rounding errors add up like a random walk; a second part is the exchange energy of the rounded spins.
double sp_energy_noise(const sp_solver *solver, sp_precision precision, const sp_evaluation *evaluation) {
    const double sites = (double)solver->problem->hamiltonian.magnetic_sites, e = epsilon(precision);
    double magnitude = 0;
    for (int term = 0; term < SP_TERMS; term++)
        magnitude += fabs(evaluation->energy[term]);
    return magnitude * (4 * e / sqrt(sites) + 8 * DBL_EPSILON) + e * e * sites * solver->scales.stiffest;
}

double sp_barrier_guess(const sp_solver *solver) {
    const sp_scales *scales = &solver->scales;
    return fmin(scales->local * (double)scales->free_sites, scales->local + scales->exchange_max) / 100;
}

double sp_energy_resolution(const sp_solver *solver) {
    return SP_ROUNDING * solver->scales.local * (double)solver->scales.free_sites;
}
