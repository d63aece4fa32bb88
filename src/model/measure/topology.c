#include "model/measure/topology.h"

#include "model/measure/background.h"
#include "model/measure/hopf.h"
#include "model/problem/charge.h"
#include "model/problem/sublattice.h"

#include <stdlib.h>

static void measure(const sp_problem *problem, const double *n, sp_topology *found) {
    const sp_vector background = sp_background(&problem->grid, n);
    const bool exists = sp_vector_length(background) > 0;
    if (exists)
        found->hopf_index = sp_hopf_index(&problem->grid, n, background);
    if (isfinite(found->charge))
        found->skyrmions = exists ? sp_find_skyrmions(problem, n, background) : (sp_skyrmions){.known = true};
}

// Of the order parameter's direction. The signs may be NULL.
static void measure_order(const sp_problem *problem, const double *m, const int8_t *signs, sp_topology *found) {
    const int64_t sites = problem->grid.sites;
    double *n = sp_allocate(3 * sites, sizeof *n, &(sp_error){0});
    for (int64_t site = 0; n && site < sites; site++) {
        const sp_vector direction = sp_direction_load(&problem->grid, m, site);
        sp_vector_store(n, sites, site, sp_vector_mix(signs ? signs[site] : 1, direction, 0, direction));
    }
    if (n)
        measure(problem, n, found);
    free(n);
}

sp_topology sp_topology_of(const sp_problem *problem, const double *m) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    sp_topology found = {.charge = sp_topological_charge(problem, m), .hopf_index = NAN};
    int8_t *layer_signs = problem->grid.layers ? sp_sublattice_signs(h, &(sp_error){0}) : NULL;
    const int8_t *signs = layer_signs && sp_sublattices_oppose(h, layer_signs, m) ? layer_signs : problem->sublattice;
    if (signs || problem->grid.has_fourth)
        measure_order(problem, m, signs, &found);
    else if (layer_signs || !problem->grid.layers)
        measure(problem, m, &found);
    free(layer_signs);
    return found;
}
