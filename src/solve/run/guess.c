#include "solve/run/guess.h"

#include "base/constants.h"
#include "formats/file.h"
#include "model/geometry/field_file.h"
#include "model/states/states.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_set(sp_spin spin) {
    return spin.m.c[0] != 0 || spin.m.c[1] != 0 || spin.m.c[2] != 0 || spin.n != 0;
}

// Gives each magnetic site without a direction that of its neighbours, or else that in `last_resort`, which may be
// NULL, and empties the vacuum. Returns whether any gap is left.
static bool fill_from_neighbours(const sp_problem *problem, double *m, bool backwards, const double *last_resort) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    const sp_grid *grid = &problem->grid;
    bool gaps = false;
    for (int64_t k = 0; k < h->sites; k++) {
        const int64_t site = backwards ? h->sites - 1 - k : k;
        const sp_kind *kind = &h->kinds[h->kind_of[site]];
        if (kind->moment > 0 && is_set(sp_spin_load(grid, m, site)))
            continue;
        sp_spin sum = {0};
        for (const sp_link *link = h->links + kind->first_link; link < h->links + kind->first_link + kind->link_count;
             link++)
            sum = sp_spin_mix(1, sum, link->J, sp_spin_load(grid, m, site + link->offset));
        if (last_resort && !is_set(sum))
            sum = sp_spin_load(grid, last_resort, site);
        sp_spin_store(grid, m, site, sp_spin_unit(sum));
        gaps = gaps || (kind->moment > 0 && !is_set(sp_spin_load(grid, m, site)));
    }
    return gaps;
}

// Passes forwards and then backwards, which carries the nearest spins outwards. What no link reaches is as in
// `initial`.
static double *fill_gaps(const sp_problem *problem, double *m) {
    if (m && fill_from_neighbours(problem, m, false, NULL) && fill_from_neighbours(problem, m, true, NULL))
        fill_from_neighbours(problem, m, false, problem->initial.m);
    return m;
}

bool sp_guess_from_config(sp_path *guess, const sp_problem *problem, sp_error *error) {
    *guess = sp_path_for(problem);
    bool ok = sp_path_add(guess, sp_state_duplicate(problem, problem->initial.m, error), error);
    for (int k = 0; ok && k < problem->via_count; k++)
        ok = sp_path_add(guess, sp_state_duplicate(problem, problem->via[k].m, error), error);
    return ok && sp_path_add(guess, sp_state_duplicate(problem, problem->final.m, error), error);
}

static void hold_what_is_given(const sp_path *guess, const sp_problem *problem) {
    const size_t bytes = sp_grid_field_size(&problem->grid) * sizeof(double);
    for (int k = 0; k < guess->image_count; k++)
        sp_hold_pinned_sites(problem, guess->images[k].m);
    if (guess->as_given[0])
        memcpy(guess->images[0].m, problem->initial.m, bytes);
    if (guess->as_given[1])
        memcpy(guess->images[guess->image_count - 1].m, problem->final.m, bytes);
}

bool sp_guess_from_path(sp_path *guess, const sp_problem *problem, const sp_path *other, sp_error *error) {
    *guess = sp_path_for(problem);
    for (int k = 0; k < other->image_count; k++) {
        double *m =
            sp_goes_on(error) ? sp_field_stretch(other->images[k].m, other->cells, &problem->grid, error) : NULL;
        if (!sp_path_add(guess, fill_gaps(problem, m), error))
            return false;
    }
    hold_what_is_given(guess, problem);
    return true;
}

// Stretching would mix the atoms of a basis, the two halves of an antiferromagnet, or the layers of a stack.
static bool can_fit(const sp_problem *problem, const sp_ovf_segment *image) {
    return sp_segment_has_nodes_of(image, &problem->grid) ||
           (problem->grid.atoms <= 1 && !problem->sublattice &&
            (!problem->grid.layers || image->nodes[2] == problem->grid.cells[2]));
}

static sp_path read_folder(const sp_problem *problem, const char *folder, sp_error *error) {
    sp_path path = sp_path_for(problem);
    for (bool more = true; more;) {
        char *file = sp_format(error, "%s/" SP_IMAGE_FILE, folder, path.image_count);
        sp_ovf ovf = {0};
        more = file && sp_goes_on(error) && access(file, F_OK) == 0 && sp_ovf_read(file, &ovf, error) &&
               can_fit(problem, ovf.segments);
        double *m =
            more ? sp_field_from_segment(ovf.segments, &problem->grid, SP_RESAMPLE_LINEAR, "", &(sp_warnings){0}, error)
                 : NULL;
        more = sp_path_add(&path, fill_gaps(problem, m), error);
        sp_ovf_free(&ovf);
        free(file);
    }
    return path;
}

// The sum goes into the first.
static void combine(const sp_path *paths, const double *weights, int count, const sp_grid *grid) {
    for (int image = 0; image < paths->image_count; image++)
        for (int64_t site = 0; site < grid->sites; site++) {
            sp_spin sum = {0};
            for (int k = 0; k < count; k++)
                sum = sp_spin_mix(1, sum, weights[k], sp_spin_load(grid, paths[k].images[image].m, site));
            if (sp_spin_dot(sum, sum) > 0.01)
                sp_spin_store(grid, paths->images[image].m, site, sp_spin_unit(sum));
        }
}

bool sp_guess_from_folders(sp_path *guess, const sp_problem *problem, const char *const *folders, const double *weights,
                           int count, sp_error *error) {
    sp_path paths[count];
    bool alike = count > 1;
    *paths = read_folder(problem, *folders, error);
    for (int k = 1; k < count; k++) {
        paths[k] = read_folder(problem, folders[k], error);
        alike = alike && paths[k].image_count == paths->image_count;
    }
    if (alike)
        combine(paths, weights, count, &problem->grid);
    for (int k = 1; k < count; k++)
        sp_path_free(&paths[k]);
    *guess = *paths;
    if (guess->image_count >= 2)
        hold_what_is_given(guess, problem);
    else
        sp_path_free(guess);
    return error->status == SPINPASS_OK;
}

double sp_guess_miss(const sp_path *guess, const double *m, int64_t sites) {
    double least = SP_PI;
    for (int k = 1; k + 1 < guess->image_count; k++)
        least = fmin(least, sp_widest_turn(m, guess->images[k].m, sites));
    return least;
}
