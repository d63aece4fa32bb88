#include "solve/explore/equivalent_ends.h"

#include "model/measure/equivalence.h"
#include "solve/device/symmetries.h"

enum { MOST_PAIRS = 4 };
// Radians. A given state that is further from a symmetry than this has been told which way to break it.
static const double EXACT = 1e-3;
// Radians. An end that has turned less as it relaxed has its copies next to it.
static const double MOVED = 0.5;

static double distance_of(const sp_path *pair, int64_t sites) {
    double sum = 0;
    for (int64_t site = 0; site < sites; site++)
        sum += sp_chord_squared(pair->images[0].m, pair->images[1].m, sites, site);
    return sum;
}

// Pairs that are copies of each other have their ends equally far apart.
static void add_pair(sp_paths *pairs, sp_path *pair, int64_t sites, sp_error *error) {
    const double distance = distance_of(pair, sites);
    bool is_new = sp_widest_turn(pair->images[0].m, pair->images[1].m, sites) > SP_SAME_STATE;
    int place = 0;
    for (int k = 0; k < pairs->count; k++) {
        const double other = distance_of(&pairs->items[k], sites);
        is_new = is_new && fabs(other - distance) > SP_ALIKE * distance;
        place += other < distance;
    }
    if (is_new)
        sp_paths_insert(pairs, place, pair, error);
    if (pairs->count > MOST_PAIRS)
        sp_paths_drop(pairs, MOST_PAIRS);
}

static void add_copies(sp_solver *solver, const double *given, const sp_path *own, int end, sp_paths *pairs,
                       sp_error *error) {
    const sp_problem *problem = solver->problem;
    sp_symmetries symmetries;
    const bool found = sp_symmetries_of_state(solver, given, EXACT, &symmetries);
    sp_operation operation;
    sp_path pair = {0};
    for (int cursor = 0; found && error->status == SPINPASS_OK && sp_solver_poll(solver) &&
                         sp_next_symmetry_of(&symmetries, given, EXACT, &cursor, &operation);) {
        if (!pair.images) // at first, or because it was new
            pair = sp_path_of_two_minima(own, 0, 1, problem, error);
        if (error->status == SPINPASS_OK) {
            sp_apply(&operation, own->images[end].m, pair.images[end].m);
            add_pair(pairs, &pair, problem->grid.sites, error);
        }
    }
    sp_path_free(&pair);
    sp_symmetries_close(&symmetries);
}

sp_paths sp_equivalent_ends(sp_solver *solver, const sp_path *given, const sp_path *path) {
    const sp_problem *problem = solver->problem;
    sp_error error = {0};
    sp_paths pairs = {0};
    sp_path own = sp_path_of_two_minima(path, 0, path->minimum_count - 1, problem, &error);
    sp_path first = sp_path_of_two_minima(path, 0, path->minimum_count - 1, problem, &error);
    sp_paths_insert(&pairs, 0, &first, &error);
    for (int end = 1; end >= 0 && error.status == SPINPASS_OK; end--) {
        const double *m = given->images[end ? given->image_count - 1 : 0].m;
        if (sp_widest_turn(m, own.images[end].m, problem->grid.sites) > MOVED)
            add_copies(solver, m, &own, end, &pairs, &error);
    }
    sp_path_free(&own);
    if (error.status != SPINPASS_OK)
        sp_solver_fail(solver, error.message);
    return pairs;
}
