// Which modes of a point are integrated along, and which part of each valley belongs to the point and not to a copy.
#include "solve/rate/landscape.h"

#include "solve/device/together.h"

#include <stdlib.h>

// Where the energy is a cosine of the turn, this rms turn in radians makes the harmonic width 2% too small.
static const double HARMONIC_TURN = 0.2;
// A texture has moved by more than its own size once the spins on its way have turned by so many radians.
static const double FAR = 8;
// kT. What lies further below a saddle belongs to another, or is off the ridge. Each of two walks would count its
// depth.
static const double OWN_RIDGE = 1;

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

// Some modes of a point, whose valleys are walked together.
typedef struct {
    const sp_analysis *analysis;
    sp_harmonic_point *point;
    const sp_modes *modes;
    int tracked; // so many of the lowest are soft or unstable
    int chosen[SP_RATE_MODES], count;
} walks;

static int ways_at_once(const walks *w) {
    return (int)sp_clamp(w->analysis->room / sp_fields_for_walk(w->tracked), 1, 2 * SP_RATE_MODES);
}

static void walk(sp_solver *context, int index, void *data) {
    const walks *w = data;
    const sp_analysis *a = w->analysis;
    sp_harmonic_point *point = w->point;
    const int k = w->chosen[index];
    sp_harmonic_mode *mode = &point->modes[k];
    mode->weights[k] = mode->symmetry ? mode->weights[k] : 1;
    const sp_walk spec = {.modes = w->modes,
                          .mode = k,
                          .weights = mode->weights,
                          .tracked = w->tracked,
                          .unstable = point->unstable,
                          .circumference = mode->symmetry > SP_TRANSLATION ? mode->range_rad : INFINITY,
                          .tau = sp_tau_of(a),
                          .depth = (point->is_saddle && k != point->unstable ? OWN_RIDGE : SP_DEEPER_KT) * sp_tau_of(a),
                          .ripple = k == point->unstable ? ripple_of_top(a, point) : ripple_of(a),
                          .is_symmetry = mode->symmetry,
                          .meets = k == point->unstable || mode->spans_region ? NULL : sp_meets_a_copy,
                          .passes = sp_passes_on_top,
                          .mirrors = sp_mirrors_about_point,
                          .context = &(sp_walk_origin){a, point}};
    sp_floor_free(&mode->floors[0]);
    sp_floor_free(&mode->floors[1]);
    sp_walk_valley(context, &spec, ways_at_once(w), mode->floors);
    mode->copies_along = copies_met(mode);
}

static void walk_chosen(walks *w) {
    sp_together(w->analysis->solver, w->count, (int)fmax(1, ways_at_once(w) / 2.0), walk, w);
    w->count = 0;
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

static int region_dimensions(const sp_harmonic_point *point) {
    int count = 0;
    for (int k = 0; k < point->mode_count; k++)
        count += point->modes[k].spans_region;
    return count;
}

void sp_forget_floors(sp_harmonic_point *point) {
    for (int k = 0; k < 2 * point->mode_count; k++)
        sp_floor_free(&point->modes[k / 2].floors[k % 2]);
}

// With this mode as the one along the path. Returns how many of the lowest modes a walk has to track.
static int classify_modes(const sp_analysis *a, int p, int unstable) {
    sp_harmonic_point *point = &a->landscape->points[p];
    sp_forget_floors(point);
    for (sp_harmonic_mode *mode = point->modes; mode < point->modes + point->mode_count; mode++)
        *mode = (sp_harmonic_mode){mode->eigenvalue_T, mode->peak, mode->flat, .nearly_zero = mode->nearly_zero};
    point->unstable = unstable;
    sp_find_symmetries(a, p);
    sp_find_periodic_modes(a, point);
    int tracked = unstable + 1;
    for (int k = tracked; k < point->mode_count; k++) {
        const sp_harmonic_mode *mode = &point->modes[k];
        if (mode->symmetry == SP_TRANSLATION || (mode->symmetry && mode->nearly_zero) ||
            heat_turns_far(mode, sp_tau_of(a)))
            tracked = k + 1;
    }
    return tracked;
}

static int wells_reached(const sp_harmonic_mode *across) {
    return ends_of_kind(across, SP_FLOOR_RISES) + ends_of_kind(across, SP_FLOOR_RIDGE);
}

// The highest ripple of a flat top may lie athwart the way, as between two helicities of a wall. Its unstable mode then
// leads round a ring or up a side, and the way across is the soft mode that falls to both wells. If none does, the
// first stays. A mode that reaches even one well is no such ripple's, and a walk along any other would slide down it.
static void find_way_across(walks *w, int p) {
    const int first = w->point->unstable, candidates = w->tracked;
    for (int turn = 1; turn <= candidates; turn++) {
        const int k = (first + turn) % candidates;
        w->tracked = classify_modes(w->analysis, p, k);
        w->chosen[w->count++] = k;
        walk_chosen(w);
        if (wells_reached(&w->point->modes[k]) == 2)
            return;
    }
}

// Those that have no floor yet. Without damping, the top's is needed only to tell it from the other soft modes.
static void walk_soft_modes(walks *w) {
    const sp_harmonic_point *point = w->point;
    for (int k = 0; k < w->tracked; k++)
        if (!point->modes[k].floors[0].rows &&
            (k == point->unstable ? w->analysis->landscape->damped || w->tracked > 1 : !point->modes[k].periodic))
            w->chosen[w->count++] = k;
    walk_chosen(w);
}

// A trough has no unstable mode, so the first to be tried is its softest that is no rotation. A walk round a ring could
// drift until it fell to a well.
static int way_through_trough(const sp_analysis *a, int p) {
    const int tracked = classify_modes(a, p, -1);
    for (int k = 0; k < tracked; k++)
        if (a->landscape->points[p].modes[k].symmetry <= SP_TRANSLATION)
            return k;
    return 0;
}

bool sp_integrate_soft_modes(const sp_analysis *a, int p, const sp_modes *modes) {
    sp_harmonic_point *point = &a->landscape->points[p];
    const int unstable = point->is_saddle && point->m ? way_through_trough(a, p) : point->unstable;
    walks w = {a, point, modes, .tracked = classify_modes(a, p, unstable)};
    if (!sp_directions_through(a->landscape, p))
        return true;
    walk_soft_modes(&w);
    if (point->is_saddle && w.tracked > 1 && wells_reached(&point->modes[point->unstable]) == 0) {
        find_way_across(&w, p);
        walk_soft_modes(&w);
    }
    mark_region(point);
    for (int k = 0; k < w.tracked; k++)
        if (point->modes[k].spans_region && ends_of_kind(&point->modes[k], SP_FLOOR_SHARED) > 0)
            w.chosen[w.count++] = k;
    walk_chosen(&w);
    for (int k = 0; k < w.tracked; k++)
        if (point->modes[k].spans_region)
            point->modes[k].copies_along = pow(point->all_copies, 1.0 / region_dimensions(point));
    for (int k = 0; k < w.tracked; k++)
        if (ends_of_kind(&point->modes[k], SP_FLOOR_ENDLESS) > 0 && (k != point->unstable || a->landscape->damped))
            return false;
    return true;
}

// Points of one name and nearly one energy are one texture in different places.
static bool lies_in_region_of(const sp_analysis *a, int p, int q) {
    const sp_harmonic_point *point = &a->landscape->points[p], *other = &a->landscape->points[q];
    return sp_is_alike(a, point, q) && other->name == point->name &&
           region_dimensions(other) == region_dimensions(point) &&
           fabs(sp_barrier_in_kT(a->landscape, p, q, a->landscape->options.temperature)) < 1 &&
           (point->is_saddle || sp_only_moves(a->solver->problem, sp_state_of(a, point), sp_state_of(a, other)));
}

// Each point measures the whole region, but in its own way. The first on the lowest route stands for it, so that it
// does not matter which others the paths have come across.
void sp_join_regions(const sp_analysis *a) {
    const sp_landscape *landscape = a->landscape;
    for (int r = 0; r < landscape->paths * SP_DIRECTIONS; r++) {
        const sp_route *route = &landscape->routes[r / SP_DIRECTIONS][r % SP_DIRECTIONS];
        for (const int *p = route->points; p < route->points + route->count; p++)
            for (int q = 0; q < landscape->count && region_dimensions(&landscape->points[*p]) > 0; q++)
                if (q != *p && lies_in_region_of(a, *p, q))
                    sp_reroute(landscape, q, *p);
    }
}
