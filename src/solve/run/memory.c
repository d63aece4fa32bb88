#include "solve/run/memory.h"

#include "solve/device/memory.h"
#include "solve/eigen/modes.h"
#include "solve/minimise/minimiser.h"

#include <math.h>

// Fields in double precision beside the chain: the fixed images, an attempt's own, and a block of four modes or a
// minimiser with the trails of two falls.
static double search_fields(int depth) {
    return 3 + 9 + fmax(sp_modes_field_count(4) + 1, sp_minimiser_field_count(depth) + 10);
}

// A race has bands of up to 17 images, at least one at a time, and about six survive it.
enum { RACING_IMAGES = 17, SURVIVORS = 6, MECHANISMS = 3 };

static double peak_bytes(const sp_hamiltonian *h, const sp_path_settings *path, bool double_only, sp_memory_plan plan) {
    const int images = path->images;
    const double real = double_only ? 8 : 4, sites = (double)h->sites, each = h->components;
    const double room = images + fmax(2, images / 8.0); // a path usually gains a few images
    const double tables = 3 * (8 + 4 * !double_only) + 14;
    const double race =
        path->explore * each * real * (RACING_IMAGES + 2) * sp_minimiser_field_count((int)fmax(plan.band_depth, 1));
    return sites * (each * real * room * sp_minimiser_field_count(plan.band_depth) +
                    fmax(race, each * 8 * search_fields(plan.search_depth)) + tables) +
           sp_demag_bytes(&h->long_range, images, real) + sp_cut_cell_bytes(h, double_only);
}

sp_memory_plan sp_memory_plan_for(const sp_hamiltonian *hamiltonian, const sp_path_settings *path, bool double_only,
                                  double capacity) {
    const bool plain = path->optimizer == SP_OPTIMIZER_VP;
    sp_memory_plan plan = {plain ? 0 : 2, SP_MAX_DEPTH}; // a deeper band saves less time than it costs
    while (plan.band_depth > 1 && peak_bytes(hamiltonian, path, double_only, plan) > 0.85 * capacity)
        plan = (sp_memory_plan){plan.band_depth - 1, plan.search_depth / 2};
    return plan;
}

void sp_plan_memory(sp_solver *solver) {
    solver->memory = sp_memory_plan_for(&solver->problem->hamiltonian, &solver->problem->path,
                                        solver->options.double_only, sp_planned_capacity(solver->device));
}

double sp_path_bytes(const sp_hamiltonian *hamiltonian, const sp_path_settings *path, bool double_only,
                     double capacity) {
    return peak_bytes(hamiltonian, path, double_only, sp_memory_plan_for(hamiltonian, path, double_only, capacity));
}

double sp_exploration_bytes(const sp_hamiltonian *hamiltonian, const sp_path_settings *path) {
    return path->explore * 8 * (double)sp_host_field_size(hamiltonian) *
           (SURVIVORS * RACING_IMAGES + MECHANISMS * path->images);
}
