// Which modes of a point are integrated along, and which part of each valley belongs to the point and not to a copy.
#include "solve/rate/landscape.h"

#include <stdlib.h>

// Where the energy is a cosine of the turn, this rms turn in radians makes the harmonic width 2% too small.
static const double HARMONIC_TURN = 0.2;
// A texture has moved by more than its own size once the spins on its way have turned by so many radians.
static const double FAR = 8;

static bool heat_turns_far(const sp_harmonic_mode *mode, double tau) {
    return mode->flat || mode->eigenvalue_T * HARMONIC_TURN * HARMONIC_TURN < tau * mode->peak * mode->peak;
}

// A texture that the grid pins can be free to move though heat hardly turns a spin.
bool sp_mode_is_soft(const sp_analysis *a, const sp_harmonic_mode *mode) {
    return heat_turns_far(mode, 2 * sp_tau_of(a)) || mode->nearly_zero;
}

static int ends_of_kind(const sp_harmonic_mode *mode, sp_floor_end end) {
    return (mode->floors[0].end == end) + (mode->floors[1].end == end);
}

// A rotation's copies are evenly spread, and a translation in an open sample has at most its mirror image.
static double copies_met(const sp_harmonic_mode *mode) {
    const int shared = ends_of_kind(mode, SP_FLOOR_SHARED);
    if (mode->symmetry == SP_TRANSLATION)
        return shared > 0 ? 2 : 1;
    return shared == 2 ? fmax(1, round(mode->range_rad / (mode->floors[0].length + mode->floors[1].length))) : 1;
}

// In the solver's units. Below a barrier of a few kT it must shrink, or a walk would wander from well to well.
static double ripple_of(const sp_analysis *a) {
    const sp_barrier barrier = sp_path_barrier(a->paths->items);
    return fmin(SP_RIPPLE_KT * sp_tau_of(a),
                fmax(barrier.forward_J, barrier.backward_J) / 2 / a->landscape->mean_moment);
}

// The walk across a top must end in the wells next to it on a route, even in one that is as shallow as a ripple.
static double ripple_of_top(const sp_analysis *a, const sp_harmonic_point *saddle) {
    const sp_landscape *landscape = a->landscape;
    const sp_harmonic_point *points = landscape->points;
    double ripple = ripple_of(a);
    for (int r = 0; r < landscape->paths * SP_DIRECTIONS; r++) {
        const sp_route *route = &landscape->routes[r / SP_DIRECTIONS][r % SP_DIRECTIONS];
        for (int k = 2; k < route->count; k += 2) {
            const int *well = route->points + k;
            const sp_harmonic_point *before = &points[well[-1]], *after = &points[well[1]];
            const double depth =
                (fmin(before->energy_J, after->energy_J) - points[*well].energy_J) / landscape->mean_moment;
            if ((before == saddle || after == saddle) && depth < ripple_of(a))
                ripple = fmin(ripple, depth / 2);
        }
    }
    return ripple;
}

// No ridge between the two ends is much lower than the lowest path's top, so a walk that gets lower has slid off it.
static double depth_of_ridge(const sp_analysis *a, const sp_harmonic_point *saddle) {
    const double above = (saddle->energy_J - sp_path_top_J(a->paths->items)) / a->landscape->mean_moment;
    return sp_clamp(above + sp_tau_of(a), sp_tau_of(a), SP_DEEPER_KT * sp_tau_of(a));
}

static bool walk(const sp_analysis *a, sp_harmonic_point *point, const sp_modes *modes, int k, int tracked) {
    sp_harmonic_mode *mode = &point->modes[k];
    mode->weights[k] = mode->symmetry ? mode->weights[k] : 1;
    const sp_walk spec = {.modes = modes,
                          .mode = k,
                          .weights = mode->weights,
                          .tracked = tracked,
                          .unstable = point->unstable,
                          .circumference = mode->symmetry > SP_TRANSLATION ? mode->range_rad : INFINITY,
                          .tau = sp_tau_of(a),
                          .depth = point->is_saddle && k != point->unstable ? depth_of_ridge(a, point)
                                                                            : SP_DEEPER_KT * sp_tau_of(a),
                          .ripple = k == point->unstable ? ripple_of_top(a, point) : ripple_of(a),
                          .meets = k == point->unstable || mode->spans_region ? NULL : sp_meets_a_copy,
                          .mirrors = sp_mirrors_about_point,
                          .context = &(sp_walk_origin){a, point}};
    sp_floor_free(&mode->floors[0]);
    sp_floor_free(&mode->floors[1]);
    sp_walk_valley(a->solver, &spec, mode->floors);
    mode->copies_along = copies_met(mode);
    return ends_of_kind(mode, SP_FLOOR_ENDLESS) == 0;
}

// A well between two ridges fills at most half of a ring.
static bool is_wide(const sp_harmonic_mode *mode) {
    const double length = mode->floors[0].length + mode->floors[1].length;
    return ends_of_kind(mode, SP_FLOOR_SHARED) > 0 || length * mode->peak > FAR ||
           (mode->symmetry > SP_TRANSLATION && length > 0.7 * mode->range_rad);
}

// Copies need not lie on the lines that are walked, once a texture moves freely in two ways: a skyrmion in a film, or a
// wall with its helicity in a small disc. If any does, the region is taken whole, with all copies in it.
static void mark_region(sp_harmonic_point *point) {
    int wide = 0, shared = 0;
    bool repeats = false;
    for (sp_harmonic_mode *mode = point->modes; mode < point->modes + point->mode_count; mode++) {
        mode->spans_region = mode->symmetry && mode->floors[0].rows && is_wide(mode);
        wide += mode->spans_region;
        shared += mode->spans_region && ends_of_kind(mode, SP_FLOOR_SHARED) > 0;
        repeats = repeats || (mode->periodic && mode->symmetry == SP_TRANSLATION);
    }
    for (int k = 0; k < point->mode_count; k++)
        point->modes[k].spans_region &= wide > 1 && shared > 0 && !repeats;
}

bool sp_integrate_soft_modes(const sp_analysis *a, int p, const sp_modes *modes) {
    sp_harmonic_point *point = &a->landscape->points[p];
    sp_find_symmetries(a, p);
    sp_find_periodic_modes(a, point);
    int tracked = point->unstable + 1;
    for (int k = tracked; k < point->mode_count; k++) {
        const sp_harmonic_mode *mode = &point->modes[k];
        if (mode->symmetry == SP_TRANSLATION || (mode->symmetry && mode->nearly_zero) ||
            heat_turns_far(mode, sp_tau_of(a)))
            tracked = k + 1;
    }
    bool ended = true;
    for (int k = 0; ended && k < tracked && sp_is_on_a_route(a->landscape, p); k++)
        if (k == point->unstable ? a->landscape->damped : !point->modes[k].periodic)
            ended = walk(a, point, modes, k, tracked);
    mark_region(point);
    for (int k = 0; ended && k < tracked; k++)
        if (point->modes[k].spans_region && ends_of_kind(&point->modes[k], SP_FLOOR_SHARED) > 0)
            ended = walk(a, point, modes, k, tracked);
    return ended;
}

static int region_dimensions(const sp_harmonic_point *point) {
    int count = 0;
    for (int k = 0; k < point->mode_count; k++)
        count += point->modes[k].spans_region;
    return count;
}

// Points of one name and nearly one energy are one texture in different places.
void sp_share_regions(const sp_analysis *a) {
    const sp_landscape *landscape = a->landscape;
    for (int p = 0; p < landscape->count; p++) {
        sp_harmonic_point *point = &landscape->points[p];
        const int dimensions = region_dimensions(point);
        int kinds = 0;
        for (int q = 0; q < landscape->count && dimensions > 0; q++) {
            const sp_harmonic_point *other = &landscape->points[q];
            kinds += other->is_saddle == point->is_saddle && other->name == point->name &&
                     region_dimensions(other) == dimensions &&
                     fabs(sp_barrier_in_kT(landscape, p, q, landscape->options.temperature)) < 1 &&
                     (point->is_saddle ||
                      sp_only_moves(a->solver->problem, sp_state_of(a, point), sp_state_of(a, other)) || p == q);
        }
        for (int k = 0; k < point->mode_count; k++)
            if (point->modes[k].spans_region)
                point->modes[k].copies_along = pow(point->all_copies * kinds, 1.0 / dimensions);
    }
}
