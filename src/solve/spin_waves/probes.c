#include "solve/spin_waves/probes.h"

#include "solve/spin_waves/local_terms.h"

#include <stdlib.h>

enum { LEAST_COLOURS = 64, EXACT_SITES = 1000 }; // up to which the determinants are exact too

static const sp_problem *problem_of(const sp_probes *p) {
    return p->green->solver->problem;
}

// Lengthens the pattern's shortest side. False if it already covers the mesh.
static bool lengthen(int period[3], const sp_grid *grid) {
    int shortest = -1;
    for (int axis = 0; axis < 3; axis++)
        if (period[axis] < grid->cells[axis] &&
            (shortest < 0 || period[axis] * grid->cell_size[axis] < period[shortest] * grid->cell_size[shortest]))
            shortest = axis;
    if (shortest >= 0)
        period[shortest]++;
    return shortest >= 0;
}

void sp_probes_widen(sp_probes *probes, int colours) {
    const sp_grid *grid = &problem_of(probes)->grid;
    const int64_t free_sites = probes->green->solver->scales.free_sites;
    int *period = probes->period, count = 0;
    while (period[0] * period[1] * period[2] < colours && lengthen(period, grid))
        continue;
    // Noise takes two passes to measure.
    probes->exact = free_sites <= EXACT_SITES || free_sites <= 2 * period[0] * period[1] * period[2];
    for (int64_t site = 0; site < grid->sites; site++) {
        int cell[3];
        const int sublattice = sp_grid_cell(grid, site, cell);
        const int place =
            cell[0] % period[0] +
            period[0] * (cell[1] % period[1] + period[1] * (cell[2] % period[2] + period[2] * sublattice));
        probes->colour_of[site] = !sp_site_has_waves(probes->green->pieces, site) ? -1
                                  : probes->exact                                 ? count++
                                                                                  : place;
    }
    probes->colours = probes->exact ? count : period[0] * period[1] * period[2] * sp_grid_sites_per_cell(grid);
}

sp_probes sp_probes_open(sp_green *green, int seed) {
    sp_solver *solver = green->solver;
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    sp_error error = {0};
    sp_probes p = {.green = green,
                   .generator = sp_random_generator(gsl_rng_mt19937, seed, &error),
                   .period = {1, 1, 1},
                   .colour_of = sp_solver_allocate(solver, h->sites, sizeof *p.colour_of),
                   .signs = sp_solver_allocate(solver, h->sites, sizeof *p.signs),
                   .z = sp_solver_allocate(solver, sp_host_field_size(h), sizeof *p.z),
                   .y = sp_solver_allocate(solver, sp_host_field_size(h), sizeof *p.y),
                   .own = sp_solver_allocate(solver, h->sites, sizeof *p.own),
                   .links = sp_solver_allocate(solver, h->sites, h->most_links * sizeof *p.links)};
    if (sp_long_range_is_built(&h->long_range))
        p.demag = sp_solver_allocate(solver, 3 * sp_host_field_size(h), sizeof *p.demag);
    if (!p.generator.state)
        sp_solver_fail(solver, error.message);
    if (p.colour_of)
        sp_probes_widen(&p, LEAST_COLOURS);
    return p;
}

void sp_probes_close(sp_probes *probes) {
    free(probes->generator.state);
    free(probes->colour_of);
    free(probes->signs);
    free(probes->z);
    free(probes->y);
    free(probes->own);
    free(probes->links);
    free(probes->demag);
}

void sp_probes_draw_signs(sp_probes *probes) {
    for (int64_t site = 0; site < problem_of(probes)->grid.sites; site++)
        probes->signs[site] = gsl_rng_get(&probes->generator) & 1 ? 1 : -1;
}

static void read_site(sp_probes *p, int64_t site, const double *y) {
    const sp_hamiltonian *h = &problem_of(p)->hamiltonian;
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    p->own[site] = p->signs[site] * y[site];
    for (int l = 0; l < kind->link_count; l++)
        p->links[site * h->most_links + l] = p->signs[site] * y[site + h->links[kind->first_link + l].offset];
}

static void probe_three_colours(sp_probes *p, int first, double factor) {
    const int64_t sites = problem_of(p)->grid.sites;
    for (int c = 0; c < 3; c++)
        for (int64_t site = 0; site < sites; site++)
            p->z[c * sites + site] = p->colour_of[site] == first + c ? p->signs[site] : 0;
    sp_green_apply(p->green, factor, p->z, p->y);
    for (int64_t site = 0; site < sites; site++)
        if (p->colour_of[site] >= first && p->colour_of[site] < first + 3)
            read_site(p, site, p->y + (p->colour_of[site] - first) * sites);
    if (p->demag)
        sp_green_add_products(p->green, p->z, p->y);
}

// The back end's products hold the local terms as well.
static void keep_demag_alone(sp_probes *p, int64_t site) {
    const sp_hamiltonian *h = &problem_of(p)->hamiltonian;
    sp_matrix of_links[h->most_links];
    const sp_matrix own = sp_local_hessian(h, NULL, site, of_links);
    for (int b = 0; b < 3; b++)
        for (int a = 0; a < 3; a++) {
            double *entry = p->demag + b * sp_host_field_size(h) + a * h->sites + site;
            *entry -= p->own[site] * own.row[a].c[b];
            for (int l = 0; l < h->kinds[h->kind_of[site]].link_count; l++)
                *entry -= p->links[site * h->most_links + l] * of_links[l].row[a].c[b];
        }
}

void sp_probes_pass(sp_probes *probes, double factor) {
    sp_solver *solver = probes->green->solver;
    for (int first = 0; first < probes->colours && sp_solver_running(solver); first += 3)
        probe_three_colours(probes, first, factor);
    if (!probes->demag)
        return;
    sp_green_collect_products(probes->green, probes->demag);
    for (int64_t site = 0; site < solver->problem->grid.sites && sp_solver_poll(solver); site++)
        if (probes->colour_of[site] >= 0)
            keep_demag_alone(probes, site);
}
