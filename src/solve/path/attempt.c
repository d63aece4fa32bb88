#include "solve/path/attempt.h"

#include "solve/path/join.h"
#include "solve/path/ways.h"

#include <math.h>

enum { MAX_SLIDES = 6, MOST_LAYINGS = 2 * SP_MAX_BYPASSES };
// Parts of the barrier, by which a saddle must lie below a known one to be worth having.
static const double NO_GAIN = 1e-4, RIPPLE = 2 * SP_ALIKE;
// A geodesic that rises by this part of the barrier above the highest image crosses a ridge. One that only cuts a bend
// of the valley, as between two places of a wall, rises less.
static const double SLIPPED = 0.1;
static const double WIDE_GAP = 1.5; // radians, for any spin
static const double ACROSS = 0.25;  // the overlap of two modes

typedef struct {
    sp_solver *solver;
    sp_refinement *refinement;
    sp_chain *chain;
    int first, last;
    double barrier;
    double ceiling; // for the saddle in the end
    double base;    // the energy of the higher of the two minima
    sp_saddle saddle;
    sp_saddle_limits limits;
    double lowest_at_first; // the energy below which the first refinement has left the band
    void *way_down, *scratch;
    bool known;
    // The first saddle of higher order that was met, for the band to be pushed off if all else fails.
    bool higher_order;
    sp_saddle peak;
    void *off_peak;
} attempt;

// Of those beside the highest image, and those that are wide. Returns its peak.
static double highest_gap(const attempt *a, int top, int *gap) {
    double highest = -INFINITY;
    for (int k = a->first; k < a->last; k++) {
        if (k != top - 1 && k != top && a->chain->images[k].gap.max_angle < WIDE_GAP)
            continue;
        const double peak = sp_peak_of_gap(a->solver, a->chain, k, NULL, NULL);
        *gap = peak > highest ? k : *gap;
        highest = fmax(highest, peak);
    }
    return highest;
}

// A sharp ridge, as where a core flips, slips between two images, and the follower would fall from either. It then
// starts on the geodesic between them.
static bool start_at_top(attempt *a) {
    const int top = sp_chain_highest(a->chain, a->first + 1, a->last - 1);
    const sp_image *image = &a->chain->images[top];
    sp_point *point = &a->saddle.point;
    sp_chain_get(a->solver, a->chain, top, point->m);
    sp_point_evaluate(a->solver, point);
    if (point->energy < a->base)
        return false;
    const double rise = point->energy - a->base;
    a->limits.floor = fmax(a->limits.floor, a->base - rise);
    sp_field_copy(a->solver, a->saddle.mode, SP_DOUBLE, sp_minimiser_axis(&image->minimiser), a->chain->precision);
    a->limits.reach = fmin(image[-1].gap.length, image->gap.length) / 2;
    // The path crosses the ridge between images, so its top may lie well above the highest of them.
    const double hidden = fabs(image->minimiser.slope) * fmax(image[-1].gap.length, image->gap.length);
    a->limits.ceiling =
        point->energy + hidden + rise + fmin(SP_DOUBTFUL * a->barrier, 10 * rise + SP_RESOLUTION * a->barrier);
    a->lowest_at_first = point->energy - 0.03 * rise - 3 * image->minimiser.predicted_decrease;
    int gap = top;
    const double peak = fmax(highest_gap(a, top, &gap), point->energy);
    const double just_above = peak + 0.1 * rise + SP_RESOLUTION * a->barrier;
    // The geodesics lead over the ridge, so a saddle well above them is a detour, if there is a choice.
    if (a->refinement->misses + a->refinement->pushes < 2)
        a->limits.ceiling = fmin(a->limits.ceiling, just_above);
    if (peak > point->energy + SLIPPED * fmax(rise, a->barrier)) {
        sp_peak_of_gap(a->solver, a->chain, gap, point->m, a->saddle.mode);
        sp_point_evaluate(a->solver, point);
        a->limits.reach = a->chain->images[gap].gap.length / 4;
        a->limits.ceiling = fmax(a->limits.ceiling, just_above);
    }
    return true;
}

// No image is above the higher minimum, so the barrier that holds it lies before the first image.
static bool start_at_hidden_barrier(attempt *a) {
    const sp_image *images = a->chain->images;
    const bool forward = images[a->first].point.energy > images[a->last].point.energy;
    const sp_image *minimum = &images[forward ? a->first : a->last];
    if (minimum->spectrum.count == 0) // an end that is no minimum needs no barrier
        return false;
    sp_chain_get(a->solver, a->chain, forward ? a->first + 1 : a->last - 1, a->scratch);
    sp_point *point = &a->saddle.point;
    for (int halvings = 1, closer = a->refinement->misses; halvings < 16 + a->refinement->misses; halvings++) {
        const sp_interpolate_job job = {point->m, minimum->point.m, a->scratch, ldexp(1, -halvings)};
        sp_interpolate(a->solver, SP_DOUBLE, &job, 1);
        sp_point_evaluate(a->solver, point);
        if (point->energy > a->base && closer-- == 0) {
            const double length =
                sp_gap_between(a->solver, point->m, forward ? a->scratch : minimum->point.m, a->saddle.mode).length;
            a->limits.reach = (forward ? length * job.fraction / (1 - job.fraction) : length) / 2;
            a->limits.ceiling = point->energy + 100 * a->barrier;
            return true;
        }
    }
    return false;
}

// The smaller barrier of the path if a saddle of this energy were on it.
static double barrier_with(const attempt *a, double energy) {
    const sp_image *first = a->chain->images, *last = first + a->chain->count - 1;
    for (const sp_image *image = first; image < last; image++)
        if (image->role == SP_SADDLE)
            energy = fmax(energy, image->point.energy);
    const double barrier = energy - fmax(first->point.energy, last->point.energy);
    return barrier > sp_energy_resolution(a->solver) ? barrier : a->barrier;
}

// A saddle that is like the top of a known path has nothing to add, unless it is lower. Where either path has other
// saddles, it need only be level with that top to within a ripple, or each rival would go over every ripple.
static bool repeats_top(const attempt *a, const sp_path *path, const sp_observables *saddle, double left_J) {
    const double barrier_J = sp_smaller_barrier_J(path), above = (saddle->total_J - sp_path_top_J(path)) / barrier_J;
    const bool rippled =
        (path->saddle_count > 1 || isfinite(sp_top_saddle_energy(a->chain))) && !a->refinement->guess->continued;
    return left_J < NO_GAIN / 3 * barrier_J &&
           (rippled ? fabs(above) < RIPPLE : above > -NO_GAIN && above < SP_ALIKE && sp_resembles_top(path, saddle));
}

static bool is_known(const sp_evaluation *evaluation, double left, void *data) {
    attempt *a = data;
    const sp_paths *paths = a->refinement->known;
    const sp_observables saddle = sp_observe(a->solver, evaluation, NULL);
    bool known = false;
    for (int k = 0; a->refinement->competes && k < paths->count && !known; k++)
        known = repeats_top(a, &paths->items[k], &saddle, left * a->solver->problem->hamiltonian.mean_moment);
    a->known = a->known || known;
    return known;
}

// Converges the saddle from where it is, or slides it down a way, if that is not NULL.
static bool refine(attempt *a, const void *way_down, double floor, double fineness) {
    sp_saddle *saddle = &a->saddle;
    sp_saddle_limits limits = a->limits;
    limits.evaluations = sp_evaluations_left(a->solver, a->refinement);
    if (a->known || limits.evaluations == 0)
        return false;
    limits.is_known = is_known;
    limits.data = a;
    limits.floor = fmax(limits.floor, floor);
    limits.tolerance = fmax(fineness * sp_torque_tolerance(a->solver), 10 * sp_torque_noise(a->solver, SP_DOUBLE));
    a->solver->stage = SP_COST_SADDLE;
    bool found = way_down ? sp_saddle_slide(a->solver, saddle, way_down, limits, SP_FLAT * a->barrier)
                          : sp_saddle_find(a->solver, saddle, limits);
    a->known = a->known && !found;
    limits.tolerance = sp_stability_tolerance(a->solver, barrier_with(a, saddle->point.energy));
    if (found && saddle->point.torque > limits.tolerance)
        found = sp_saddle_find(a->solver, saddle, limits);
    return found;
}

static void note_peak(attempt *a) {
    if (a->higher_order)
        return;
    a->higher_order = true;
    sp_saddle_copy(a->solver, &a->peak, &a->saddle);
    sp_field_copy(a->solver, a->off_peak, SP_DOUBLE, a->way_down, SP_DOUBLE);
}

static bool slide(attempt *a) {
    return refine(a, a->higher_order ? a->way_down : NULL, -INFINITY, 1);
}

// Once a slide has led nowhere, the band itself must leave the peak, though a slide still gets every third turn.
static bool may_slide(const attempt *a) {
    return a->refinement->pushes % 3 == 0;
}

// If the refinement sinks well below the band, the band may lie on a ridge. Which way it sinks would be left to
// rounding, so it starts again, and the lowest mode on the ridge chooses: that is the simplest mechanism.
static bool refine_from_band(attempt *a) {
    sp_saddle_copy(a->solver, &a->peak, &a->saddle);
    if (refine(a, NULL, a->lowest_at_first, 1))
        return true;
    if (a->known)
        return false;
    const bool sank = a->saddle.point.energy < a->lowest_at_first;
    sp_saddle_copy(a->solver, &a->saddle, &a->peak);
    const double barrier = barrier_with(a, a->saddle.point.energy);
    if (sp_stability_of_ridge(a->solver, a->saddle.point.m, a->saddle.mode, barrier, a->way_down) == SP_UNSTABLE)
        note_peak(a);
    return (a->higher_order ? may_slide(a) : sank) && slide(a);
}

// On a plateau the torque is below the tolerance anywhere, even in a shallow minimum of the grid. The saddle is on its
// rim.
static bool leave_shallow_minimum(attempt *a, double barrier) {
    sp_saddle *saddle = &a->saddle;
    if (saddle->spectrum.values[saddle->spectrum.path_mode] < 1e-7 * a->solver->scales.local)
        return true;
    const double peak = sp_field_normalise(a->solver, saddle->mode, saddle->point.m);
    const sp_move_job nudge = {saddle->point.m, saddle->point.m, {saddle->mode}, {0.1 / peak}};
    sp_move(a->solver, SP_DOUBLE, &nudge, 1);
    return refine(a, NULL, -INFINITY, 1e-3) && sp_stability_check(a->solver, &saddle->point, saddle->mode, barrier,
                                                                  &saddle->spectrum, a->way_down) == SP_STABLE;
}

// Slides the saddle down its extra modes until it has none. One image is far cheaper than the band.
static bool find_first_order(attempt *a) {
    sp_saddle *saddle = &a->saddle;
    for (int slides = 0; slides < MAX_SLIDES && (slides == 0 ? refine_from_band(a) : slide(a)); slides++) {
        const double barrier = barrier_with(a, saddle->point.energy);
        const sp_verdict verdict =
            sp_stability_check(a->solver, &saddle->point, saddle->mode, barrier, &saddle->spectrum, a->way_down);
        if (verdict != SP_UNSTABLE)
            return verdict == SP_STABLE && saddle->spectrum.changes[saddle->spectrum.path_mode] < SP_FLAT * barrier &&
                   leave_shallow_minimum(a, barrier);
        a->limits.ceiling = saddle->point.energy;
        note_peak(a);
        if (!may_slide(a))
            break;
    }
    return false;
}

// Pushes each image in proportion to its height, so that the band leaves the peak on one side.
static void push_band(attempt *a) {
    sp_chain *chain = a->chain;
    const double height = chain->images[sp_chain_highest(chain, a->first, a->last)].minimiser.energy - a->base;
    sp_field_copy(a->solver, a->scratch, chain->precision, a->off_peak, SP_DOUBLE);
    sp_move_job jobs[chain->count];
    int count = 0;
    for (int k = a->first + 1; k < a->last; k++) {
        sp_minimiser *minimiser = &chain->images[k].minimiser;
        const double share = sp_clamp((minimiser->energy - a->base) / (fabs(height) + 1e-300), 0.1, 1);
        jobs[count++] = (sp_move_job){
            sp_minimiser_next_state(minimiser), sp_minimiser_state(minimiser), {a->scratch}, {SP_PUSH * share}};
        sp_minimiser_jump(minimiser, true);
        sp_chain_disturb(chain, k);
    }
    sp_move(a->solver, chain->precision, jobs, count);
}

// After the last push, the band is left on that saddle for the user to see.
static void keep_peak(attempt *a) {
    sp_gap gap;
    const int top = sp_chain_nearest(a->solver, a->chain, a->first + 1, a->last - 1, a->peak.point.m, SP_DOUBLE, &gap);
    if (a->peak.spectrum.count > 0)
        sp_chain_fix(a->solver, a->chain, top, SP_SADDLE, &a->peak.point, &a->peak.spectrum);
}

// Whether the way over this energy is level, from both minima and from any well that the band shows between them: as
// between two places of a skyrmion on a fine grid.
static bool is_flat(const attempt *a, double energy) {
    const sp_image *images = a->chain->images;
    const double noise = sp_energy_noise(a->solver, a->chain->precision, &images[a->first].minimiser.evaluation);
    double lowest = fmin(images[a->first].point.energy, images[a->last].point.energy);
    for (int k = a->first + 1; k < a->last; k++)
        lowest = fmin(lowest, images[k].minimiser.energy + noise);
    return fmax(energy, a->base) - lowest < SP_FLAT * barrier_with(a, energy);
}

static double widest_turn(const attempt *a) {
    double turn = 0;
    for (int k = a->first; k < a->last; k++)
        turn = fmax(turn, a->chain->images[k].gap.max_angle);
    return turn;
}

// With no barrier between two minima, the higher is no minimum of its own, and becomes part of the next step's slope.
static void join_without_saddle(attempt *a) {
    sp_chain *chain = a->chain;
    sp_image *first = &chain->images[a->first], *last = &chain->images[a->last];
    const double flat = SP_FLAT * barrier_with(a, -INFINITY);
    if (a->last + 1 < chain->count && last->point.energy > first->point.energy - flat) {
        first->joined = last->joined;
        sp_chain_release(a->solver, chain, a->last);
    } else if (a->first > 0 && first->point.energy > last->point.energy - flat) {
        sp_chain_release(a->solver, chain, a->first);
    } else {
        first->joined = true;
    }
}

// The smaller barrier of the lowest path so far, if this refinement is a rival of one; otherwise 0.
static double barrier_to_beat(const attempt *a) {
    const sp_paths *known = a->refinement->known;
    return a->refinement->competes && known->count > 0
               ? sp_smaller_barrier_J(known->items) / a->solver->problem->hamiltonian.mean_moment
               : 0;
}

// Below this, the follower could take a minimum's zero mode for its own. A rival also skips the ripples beside one.
static double floor_of_saddle(const attempt *a) {
    const double rise = a->saddle.point.energy - a->base;
    return a->base + fmax(fmin(SP_FLAT * a->barrier, 1e-3 * rise), SP_DOUBTFUL * fmin(rise, barrier_to_beat(a)));
}

// Whether the follower has strayed into a well, and rests on a ripple or a zero mode that leads across the band's way.
static bool has_strayed(const attempt *a, double barrier) {
    const sp_spectrum *spectrum = &a->saddle.spectrum;
    const void *way = a->peak.mode;
    return spectrum->changes[spectrum->path_mode] > -SP_RESOLUTION * barrier &&
           fabs(sp_field_dot(a->solver, a->saddle.mode, way)) < ACROSS * sqrt(sp_field_dot(a->solver, way, way));
}

// A point without a negative mode that is level with one of the two minima is that minimum, shifted or turned.
static bool is_in_valley_of_minimum(const attempt *a, double barrier) {
    const sp_spectrum *spectrum = &a->saddle.spectrum;
    const double energy = a->saddle.point.energy, flat = SP_FLAT * barrier;
    return spectrum->changes[spectrum->path_mode] > -flat &&
           fmin(fabs(energy - a->chain->images[a->first].point.energy),
                fabs(energy - a->chain->images[a->last].point.energy)) < flat;
}

// Starts at the top of the band, converges a saddle of first order, and follows it down.
static sp_attempt_result seek_and_join(attempt *a) {
    // A band that looks level may still hide bumps between its images. If it has many, they are under twice as high.
    const bool dense = widest_turn(a) < 0.3, has_top = start_at_top(a);
    if (dense && is_flat(a, has_top ? 2 * a->saddle.point.energy - a->base : a->base))
        return SP_LEVEL;
    if (has_top && !is_flat(a, a->saddle.point.energy))
        a->limits.floor = floor_of_saddle(a);
    if (!has_top && !start_at_hidden_barrier(a))
        return SP_LEVEL;
    if (!find_first_order(a))
        return a->known ? SP_KNOWN : SP_MISSED;
    const double energy = a->saddle.point.energy, barrier = barrier_with(a, energy);
    if (energy > a->ceiling || (barrier_to_beat(a) > 0 && has_strayed(a, barrier)))
        return SP_MISSED;
    if (is_flat(a, energy))
        return dense ? SP_LEVEL : SP_MISSED;
    if (is_in_valley_of_minimum(a, barrier))
        return SP_MISSED;
    a->saddle.height = energy > a->base ? fmin(barrier, 100 * (energy - a->base)) : barrier;
    return sp_join(a->solver, a->refinement, a->first, a->last, &a->saddle, barrier,
                   !a->higher_order && a->refinement->bypasses < SP_MAX_BYPASSES);
}

// A saddle that slid far from the band falls to a minimum of its own, such as a wall, which the rest of the band
// reaches only by a detour. So a front may take the place of such a way if that is much lower. Its energy is only
// sampled, so this may be in vain, and is not repeated for ever.
static bool lay_anew(attempt *a) {
    const double top = sp_top_of_way(a->chain, a->first);
    return a->refinement->bypasses < MOST_LAYINGS && a->ceiling == INFINITY &&
           (a->first > 0 || a->last + 1 < a->chain->count) &&
           sp_chain_lay_anew(a->solver, a->chain, a->first, a->last, top - 0.1 * a->barrier);
}

sp_attempt_result sp_attempt(sp_solver *solver, sp_refinement *refinement, int first, double ceiling) {
    sp_chain *chain = &refinement->band.chain;
    const int last = sp_chain_next_minimum(chain, first, 1);
    if (last == first + 1) // a way that was left unrefined may have no image
        return SP_MISSED;
    const double energies[] = {chain->images[first].point.energy, chain->images[last].point.energy};
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 7);
    attempt a = {.solver = solver,
                 .refinement = refinement,
                 .chain = chain,
                 .first = first,
                 .last = last,
                 .barrier = sp_refinement_barrier(solver, refinement),
                 .ceiling = ceiling,
                 .base = fmax(energies[0], energies[1]) + sp_energy_resolution(solver),
                 .saddle = {.point.m = sp_block_field(&block, 0), .mode = sp_block_field(&block, 1)},
                 .limits.floor = fmin(energies[0], energies[1]),
                 .lowest_at_first = -INFINITY,
                 .way_down = sp_block_field(&block, 2),
                 .scratch = sp_block_field(&block, 3),
                 .peak = {.point.m = sp_block_field(&block, 4), .mode = sp_block_field(&block, 5)},
                 .off_peak = sp_block_field(&block, 6)};
    solver->stage = SP_COST_SADDLE;
    sp_attempt_result result = lay_anew(&a) ? SP_BYPASSED : seek_and_join(&a);
    result = result == SP_MISSED && a.higher_order ? SP_HIGHER_ORDER : result;
    if (result == SP_LEVEL && sp_solver_running(solver))
        join_without_saddle(&a);
    if (result == SP_HIGHER_ORDER && sp_solver_running(solver))
        (refinement->pushes < SP_MAX_PUSHES ? push_band : keep_peak)(&a);
    sp_block_release(solver, &block);
    return result;
}
