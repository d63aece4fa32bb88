#include "solve/device/fourth.h"

#include "model/sample/kappa.h"
#include "solve/device/energy.h"
#include "solve/device/fields.h"

#include <stdlib.h>

// The seed of a uniform state, and what a singularity adds to it.
static const double LEAST_SEED = 1e-3, MOST_SEED = 0.3;
// Less is no core, but what is left of a seed that faded.
static const double CORE = 0.02;

// n can grow where the exchange energy is above kappa, and does at about three times kappa in a skyrmion's centre. The
// seed is small until well beyond that, so that it carries no state over a barrier.
static double seed_at(const sp_problem *problem, const double *m, int64_t site) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    const sp_spin own = sp_spin_load(&problem->grid, m, site);
    double exchange = 0;
    for (const sp_link *link = h->links + kind->first_link; link < h->links + kind->first_link + kind->link_count;
         link++)
        exchange += fmax(link->J, 0) * (1 - sp_spin_dot(own, sp_spin_load(&problem->grid, m, site + link->offset))) / 2;
    return LEAST_SEED + MOST_SEED * exchange / (exchange + 10 * sp_kind_kappa(h, kind));
}

// One for each site, and 0 for those that cannot move. NULL after a failure.
static double *seeds_for(sp_solver *solver, const double *m) {
    const sp_problem *problem = solver->problem;
    double *seeds = m ? sp_solver_allocate(solver, problem->grid.sites, sizeof *seeds) : NULL;
    for (int64_t site = 0; seeds && site < problem->grid.sites; site++)
        seeds[site] = sp_site_can_move(&problem->hamiltonian, site) ? seed_at(problem, m, site) : 0;
    return seeds;
}

void sp_seed_host(sp_solver *solver, double *m) {
    const sp_grid *grid = &solver->problem->grid;
    double *seeds = grid->has_fourth ? seeds_for(solver, m) : NULL;
    for (int64_t site = 0; seeds && site < grid->sites; site++) {
        sp_spin spin = sp_spin_load(grid, m, site);
        if (fabs(spin.n) < seeds[site])
            spin = (sp_spin){sp_vector_mix(sqrt(1 - seeds[site] * seeds[site]), sp_vector_unit(spin.m), 0, spin.m),
                             seeds[site]};
        if (seeds[site] > 0)
            sp_spin_store(grid, m, site, (sp_spin){spin.m, fabs(spin.n)});
    }
    free(seeds);
}

// NULL without kappa, or after a failure.
static double *download(sp_solver *solver, const void *field) {
    return solver->problem->grid.has_fourth && field ? sp_field_download(solver, field) : NULL;
}

static double *fourth_of(const sp_solver *solver, double *field) {
    return field + 3 * solver->problem->grid.sites;
}

void sp_seed(sp_solver *solver, void *m) {
    double *host = download(solver, m);
    if (!host)
        return;
    sp_seed_host(solver, host);
    sp_upload(solver, m, host);
    free(host);
}

void sp_add_seed(sp_solver *solver, void *tangent, const void *m) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    double *state = download(solver, m), *seeds = seeds_for(solver, state), *host = download(solver, tangent);
    if (seeds && host) {
        double squared = 1e-300;
        for (int64_t site = 0; site < h->sites; site++)
            squared += seeds[site] * seeds[site];
        for (int64_t site = 0; site < h->sites; site++)
            fourth_of(solver, host)[site] += seeds[site] * sqrt((double)solver->scales.free_sites / squared);
        sp_upload(solver, tangent, host);
    }
    free(state);
    free(seeds);
    free(host);
}

static bool is_mirrored(const sp_solver *solver, const double *n, int64_t site, double least) {
    return n[site] < -least && sp_site_can_move(&solver->problem->hamiltonian, site);
}

// Reverses the fourth component of a field where n is negative.
static void mirror(const sp_solver *solver, double *field, const double *n) {
    for (int64_t site = 0; site < solver->problem->grid.sites; site++)
        fourth_of(solver, field)[site] *= is_mirrored(solver, n, site, 0) ? -1 : 1;
}

// Folding never costs energy unless some exchange is negative, as between layers, and then opposite signs are real.
bool sp_fold(sp_solver *solver, void *folded, const void *m, void *tangent) {
    double *host = download(solver, m);
    bool folds = false;
    for (int64_t site = 0; host && site < solver->problem->grid.sites; site++)
        folds = folds || is_mirrored(solver, fourth_of(solver, host), site, CORE);
    double *along = folds ? download(solver, tangent) : NULL;
    if (along)
        mirror(solver, along, fourth_of(solver, host));
    if (folds) {
        const double before = sp_energy_of_state(solver, host);
        mirror(solver, host, fourth_of(solver, host));
        folds = sp_energy_of_state(solver, host) <= before + sp_energy_resolution(solver);
    }
    if (folds)
        sp_upload(solver, folded, host);
    if (folds && along)
        sp_upload(solver, tangent, along);
    free(host);
    free(along);
    return folds;
}

void sp_orient(sp_solver *solver, void *tangent) {
    double *host = download(solver, tangent), sum = 0;
    for (int64_t site = 0; host && site < solver->problem->grid.sites; site++)
        sum += fourth_of(solver, host)[site];
    if (sum < 0)
        sp_field_scale(solver, tangent, -1);
    free(host);
}
