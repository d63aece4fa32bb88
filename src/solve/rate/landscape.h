// The steps from some paths to their landscape, and what those share.
#pragma once

#include "model/measure/symmetries.h"
#include "solve/rate/nearby/frame.h"
#include "solve/rate/rate.h"

#define SP_LEAST_WELL_KT 0.5 // a shallower well is part of a flat top, however the path turns

typedef struct {
    sp_frame frame;
    int count;
    double values[SP_RATE_MODES]; // tesla, ascending
    double *vectors;              // their coordinates in the frame, one mode after another
} sp_low_modes;

static inline double *sp_low_mode(const sp_low_modes *low, int index) {
    return low->vectors + index * low->frame.size;
}

typedef struct {
    sp_solver *solver;
    sp_paths *paths;
    sp_landscape *landscape;
    sp_symmetries symmetries;
    const double *(*kept)[SP_DIRECTIONS]; // for each path, the end whose symmetries make the copies
    sp_low_modes *low;                    // for each point
    bool *same_top;                       // for each two points
    double barrier;                       // the smaller of the first path's two
    double room;                          // fields that the walks from one point may take at once
    sp_error *error;
} sp_analysis;

// The same analysis in one of several contexts.
static inline sp_analysis sp_analysis_in(const sp_analysis *a, sp_solver *context) {
    sp_analysis own = *a;
    own.solver = context;
    return own;
}

static inline const sp_path *sp_path_of(const sp_analysis *a, const sp_harmonic_point *point) {
    return &a->paths->items[point->path];
}

static inline const double *sp_state_of(const sp_analysis *a, const sp_harmonic_point *point) {
    return point->m ? point->m : sp_path_of(a, point)->images[point->image].m;
}

static inline double sp_tau_of(const sp_analysis *a) {
    return sp_tau(a->landscape, a->landscape->options.temperature);
}

// The factor on the error that is allowed to the prefactors from a well or over a saddle. Where that lies hundreds of
// kT below the start, as the late steps of a reversal in a strong field do, no lifetime has use for a precise one.
static inline double sp_leniency(const sp_landscape *landscape, int point) {
    return fmax(1, sp_barrier_in_kT(landscape, point, 0, landscape->options.temperature) / 100);
}

// reversed_paths.c

// Appends those that a symmetry which exchanges the ends makes of the paths, unless they are mere copies.
bool sp_add_reversed_paths(const sp_analysis *a);

// routes.c

// Lists the points and the routes, from the energies of the images.
bool sp_choose_routes(sp_analysis *a);
bool sp_ends_in_a_minimum(const sp_path *path);
// A bit for each direction in which a route leads through the point.
unsigned sp_directions_through(const sp_landscape *landscape, int point);
bool sp_share_a_route(const sp_landscape *landscape, int p, int q);
// Leads all routes through one point in place of another.
void sp_reroute(const sp_landscape *landscape, int from, int to);
// Those that no route leads through any more are of no use, unless the first path lists them.
void sp_drop_bypassed_points(const sp_landscape *landscape);

// pinning.c

// The texture of the host field m in the deepest of its pinning sites in a periodic sample, to be released with free.
// That gets the energy; NULL if none is deeper than the energy given.
double *sp_deeper_pinning_site(const sp_analysis *a, const double *m, double *energy_J);

// copies.c

// Whether a symmetry that keeps an end of the point's path takes it to the host field m.
bool sp_is_copy_of(const sp_analysis *a, const sp_harmonic_point *point, const double *m, double tolerance,
                   sp_operation *operation);
// Whether another point counts for the same lifetime, so that its copies share the valleys of this one if they are
// near.
bool sp_is_alike(const sp_analysis *a, const sp_harmonic_point *point, int other);
bool sp_choose_kept_ends(sp_analysis *a);
void sp_count_point_copies(const sp_analysis *a);
// Whether the energy stays the same as all spins turn about this unit vector.
bool sp_is_free_axis(const sp_symmetries *symmetries, sp_vector axis);
// Whether a placement shifts the sites without turning them.
bool sp_is_translation(const sp_symmetries *symmetries, const sp_placement *placement);
// Whether a shift by one cell along an axis is a symmetry of the sample, and whether the mode moves along one.
bool sp_is_uniform_along(const sp_symmetries *symmetries, int axis);
bool sp_mode_is_periodic(const sp_symmetries *symmetries, const sp_harmonic_mode *mode);
// How often the sample repeats along an axis of its unit cell.
int sp_repeats_along(const sp_symmetries *symmetries, int axis);
// Marks the modes along which the sample repeats, and counts the copies on their range.
void sp_find_periodic_modes(const sp_analysis *a, sp_harmonic_point *point);

// The context of the functions that a walk from a point calls.
typedef struct {
    const sp_analysis *analysis;
    const sp_harmonic_point *point;
} sp_walk_origin;

sp_meeting sp_meets_a_copy;
sp_mirroring sp_mirrors_about_point;

// flat_tops.c

// Marks the saddles of other routes that lie on the same top.
sp_passing sp_passes_on_top;
// Once the points are expanded: leads all routes over one point of each top, which may be a new one. False if they
// stay.
bool sp_reroute_flat_tops(const sp_analysis *a);

// harmonic.c

// A point to second order but for its determinant, and the integrals along its soft modes.
void sp_expand_point(const sp_analysis *a, int point);
// Then the energy that the orbit on one side of a saddle loses, if that can matter.
void sp_find_loss(const sp_analysis *a, int point, int side);
// Both for the image of an expanded point on a reversed path.
void sp_copy_expansion(const sp_analysis *a, int point, int original);

// soft_modes.c

// Whether a mode is too soft for its parabola to be trusted without a look.
bool sp_mode_is_soft(const sp_analysis *a, const sp_harmonic_mode *mode);
void sp_forget_floors(sp_harmonic_point *point);
// Finds the symmetries among a point's soft modes, and the floors of their valleys. False if one has no end.
bool sp_integrate_soft_modes(const sp_analysis *a, int point, const sp_modes *modes);
// Once that is done for all: leads all routes through one point of each wide region.
void sp_join_regions(const sp_analysis *a);

// symmetry.c

// Marks those of the point's soft modes that are translations or rotations, and gives each its range.
void sp_find_symmetries(const sp_analysis *a, int point);

// spin_axis.c

// Where all spins lie near one line, axes that differ by a part along it turn them alike at first. Of those axes, this
// is the one whose rotation stays at the bottom of the valley.
sp_vector sp_true_spin_axis(sp_solver *solver, const double *m, sp_vector axis);

// dense.c

// The sum of ln(lambda / scale) over all but the low modes; NAN if one of those is not positive.
double sp_dense_log_determinant(sp_solver *solver, const sp_low_modes *low, double scale);

// probing.c

// Gives the points their determinants, and the landscape its errors. The counterterms must be known. A
// point takes the samples of its original.
void sp_probe_determinants(const sp_analysis *a, const int *originals, double target_error);
