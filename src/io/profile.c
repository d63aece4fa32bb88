#include "io/profile.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_poly.h>

enum { ROWS_PER_SEGMENT = 20 };

double sp_energy_above_initial(const sp_path *path, int image) {
    return path->images[image].observables.total_J - path->images[0].observables.total_J;
}

static void add_row(sp_profile *profile, double distance, double energy) {
    profile->rows[profile->count][0] = distance;
    profile->rows[profile->count++][1] = energy;
}

// The rows after image `first`, up to the next image. Unlike GSL's splines, its divided differences never abort.
static void add_segment(sp_profile *profile, const sp_path *path, int first) {
    const sp_path_image *from = &path->images[first], *to = from + 1;
    const double length = to->distance_rad - from->distance_rad;
    if (!(length > 0))
        return;
    const double ends[2] = {0, 1};
    const double energies[2] = {sp_energy_above_initial(path, first), sp_energy_above_initial(path, first + 1)};
    const double slopes[2] = {from->slope_J_per_rad * length, to->slope_J_per_rad * length};
    double differences[4], nodes[4];
    const bool fitted = gsl_poly_dd_hermite_init(differences, nodes, ends, energies, slopes, 2) == GSL_SUCCESS;
    for (int row = 1; fitted && row < ROWS_PER_SEGMENT; row++) {
        const double t = (double)row / ROWS_PER_SEGMENT;
        add_row(profile, from->distance_rad + t * length, gsl_poly_dd_eval(differences, nodes, 4, t));
    }
    add_row(profile, to->distance_rad, energies[1]);
}

bool sp_profile_build(const sp_path *path, sp_profile *profile, sp_error *error) {
    *profile = (sp_profile){sp_allocate((size_t)path->image_count * ROWS_PER_SEGMENT, sizeof *profile->rows, error), 0};
    if (!profile->rows)
        return false;
    add_row(profile, path->images[0].distance_rad, 0);
    for (int image = 0; image + 1 < path->image_count; image++)
        add_segment(profile, path, image);
    return true;
}
