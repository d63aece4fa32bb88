#include "solve/path/refinement.h"

#include "solve/path/attempt.h"
#include "solve/path/ways.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { MAX_MISSES = 6, MAX_ATTEMPTS = 200, MAX_OPTIONAL = 8 };
enum { FAILURE_COUNTS = 3 };               // for so many of those optional attempts
static const double OPTIONAL_WORK = 1.5e8; // sites times evaluations, for each of which one counts once more

// An image's predicted decrease, as a part of the barrier: before the first saddle is tried, after that, in the end,
// and before the top image climbs. The prediction can miss soft modes, hence the margin below SP_RESOLUTION in the end.
static const double ROUGH = 1e-3, FAIR = 1e-4, FINE = 1e-6, CLIMBING = 3e-2;
// Lower down, it may be this part of the image's depth: below the top that is sought, which a lower image cannot move,
// and in the end below both the top and the higher end.
static const double BELOW_TOP = 3e-2, RIVAL = 1e-2, DEEP = 1e-4;

void sp_refinement_end(sp_refinement *refinement, sp_outcome outcome, sp_reason reason, const char *format, ...) {
    refinement->finished = true;
    refinement->outcome = outcome;
    refinement->reason = reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refinement->explanation, sizeof refinement->explanation, format, arguments);
    va_end(arguments);
}

int sp_evaluations_left(const sp_solver *solver, const sp_refinement *refinement) {
    const int64_t left = refinement->allowance > 0 ? refinement->allowance - sp_solver_evaluations(solver) : INT_MAX;
    return (int)sp_clamp((double)left, 0, INT_MAX);
}

static double energy_of(const sp_image *image) {
    return sp_image_is_fixed(image) ? image->point.energy : image->minimiser.energy;
}

double sp_refinement_barrier(const sp_solver *solver, const sp_refinement *refinement) {
    const sp_chain *chain = &refinement->band.chain;
    const double end = fmax(energy_of(&chain->images[0]), energy_of(&chain->images[chain->count - 1]));
    double highest = end, lowest = end;
    bool has_saddle = false;
    for (int k = 0; k < chain->count; k++) {
        const sp_image *image = &chain->images[k];
        has_saddle = has_saddle || (image->role == SP_SADDLE && image->point.energy > end);
        if (sp_image_is_fixed(image) || (refinement->phase < SP_POLISHING && image->minimiser.energy != 0)) {
            highest = fmax(highest, energy_of(image));
            lowest = fmin(lowest, energy_of(image));
        }
    }
    // A small barrier may still hide between the first images.
    return fmax(fmax(highest - end, has_saddle ? 0 : 1e-2 * (highest - lowest)), sp_energy_resolution(solver));
}

// No way may rise above this energy.
static double ceiling_of(const sp_solver *solver, const sp_refinement *refinement) {
    return sp_top_saddle_energy(&refinement->band.chain) +
           SP_RESOLUTION / 2 * sp_refinement_barrier(solver, refinement);
}

bool sp_refinement_is_complete(const sp_solver *solver, const sp_refinement *refinement) {
    const sp_chain *chain = &refinement->band.chain;
    const sp_paths *known = refinement->known;
    if (!refinement->competes)
        return true;
    return sp_highest_open_way(chain, -INFINITY, -INFINITY) < 0 &&
           (known->count == 0 || sp_to_joules(solver, sp_top_saddle_energy(chain)) < sp_path_top_J(known->items));
}

// The minimum whose way to the next is to be joined now; -1 if there is none.
static int most_urgent(const sp_solver *solver, const sp_refinement *refinement) {
    const double ceiling = ceiling_of(solver, refinement);
    const bool all = refinement->optional < MAX_OPTIONAL && !refinement->competes;
    return sp_highest_open_way(&refinement->band.chain, all ? -INFINITY : ceiling, ceiling);
}

// The height of the band above the two minima that are to be joined next.
static double rise_to_be_found(const sp_chain *chain, int first) {
    const int last = sp_chain_next_minimum(chain, first, 1);
    const double rise =
        sp_top_of_way(chain, first) - fmax(chain->images[first].minimiser.energy, chain->images[last].minimiser.energy);
    return rise > 0 ? rise : INFINITY;
}

// Once there is a saddle, the images alone tell which ways rise above it. A climbing one would overshoot on ripples.
static bool needs_climber(const sp_refinement *refinement, int first) {
    const sp_chain *chain = &refinement->band.chain;
    return !isfinite(sp_top_saddle_energy(chain)) || refinement->misses > 0 ||
           chain->images[first].standing == SP_DECISIVE_WAY;
}

// Each failed attempt asks more of the band.
static void set_rough_tolerances(sp_refinement *refinement, int first, double barrier) {
    sp_band *band = &refinement->band;
    const sp_chain *chain = &band->chain;
    const double rise = sp_clamp(rise_to_be_found(chain, first), 1e-3 * barrier, barrier);
    const double care = pow(0.1, refinement->misses + refinement->pushes / 2.0);
    // The slack of its images must not lift a way above a saddle that is known.
    band->tolerance_elsewhere = isfinite(sp_top_saddle_energy(chain)) ? FAIR * barrier : ROUGH * barrier;
    band->energy_tolerance = fmin(rise * fmax(ROUGH * care, FINE), band->tolerance_elsewhere);
    band->way = sp_chain_way_of(chain, first);
    band->climbing_tolerance = needs_climber(refinement, first) ? CLIMBING * rise : 0;
    band->level = sp_top_of_way(chain, first);
    band->leniency = BELOW_TOP * care;
}

static void set_tolerances(sp_solver *solver, sp_refinement *refinement) {
    sp_band *band = &refinement->band;
    const sp_image *ends[] = {band->chain.images, band->chain.images + band->chain.count - 1};
    sp_chain_evaluate(solver, &band->chain);
    const double barrier = sp_refinement_barrier(solver, refinement);
    const bool polishing = refinement->phase == SP_POLISHING;
    const int first = polishing ? -1 : most_urgent(solver, refinement);
    band->way = -1;
    band->energy_tolerance = barrier * (polishing && sp_refinement_is_complete(solver, refinement) ? FINE : FAIR);
    band->level = fmax(ends[0]->point.energy, ends[1]->point.energy) - barrier;
    band->leniency = DEEP;
    band->force_tolerance = polishing ? solver->problem->path.tolerance : 0;
    if (polishing && !sp_refinement_is_complete(solver, refinement)) {
        band->level = sp_top_saddle_energy(&band->chain);
        band->leniency = RIVAL;
    }
    if (first >= 0)
        set_rough_tolerances(refinement, first, barrier);
    if (band->chain.precision == SP_DOUBLE)
        return;
    const double torque_noise = sp_torque_noise(solver, SP_SINGLE);
    const double decrease_noise =
        torque_noise * torque_noise * (double)solver->scales.free_sites / solver->scales.stiffest / 20;
    const bool force_lost =
        band->force_tolerance > 0 && band->force_tolerance < 3 * torque_noise && band->force < 30 * torque_noise;
    const bool energy_lost =
        1e-2 * barrier < sp_energy_noise(solver, SP_SINGLE, &band->chain.images[0].minimiser.evaluation);
    if (force_lost || energy_lost || band->energy_tolerance < decrease_noise)
        sp_chain_promote(solver, &band->chain);
}

static void conclude(sp_solver *solver, sp_refinement *refinement) {
    sp_chain *chain = &refinement->band.chain;
    const double barrier = sp_refinement_barrier(solver, refinement);
    const sp_gap_verdict verdict = sp_check_open_ways(
        solver, chain, ceiling_of(solver, refinement) + SP_RESOLUTION / 4 * barrier, &refinement->checked);
    if (verdict == SP_SPLIT || !sp_solver_running(solver))
        return;
    const sp_image *ends[] = {&chain->images[0], &chain->images[chain->count - 1]};
    const double higher_end = fmax(ends[0]->point.energy, ends[1]->point.energy);
    const sp_image *top = ends[0]->point.energy == higher_end ? ends[0] : ends[1];
    for (const sp_image *image = ends[0]; image < ends[1]; image++)
        top = image->role == SP_SADDLE && image->point.energy > top->point.energy ? image : top;
    const int highest = sp_chain_highest(chain, 0, chain->count - 1);
    const double allowed =
        SP_RESOLUTION * barrier + sp_energy_noise(solver, chain->precision, &top->minimiser.evaluation);
    if (verdict == SP_RISES_ABOVE)
        refinement->phase = SP_ATTEMPTING;
    else if (chain->images[highest].minimiser.energy > top->minimiser.energy + allowed)
        sp_refinement_end(refinement, SP_NOT_CONVERGED, SP_REASON_NO_SADDLE,
                          "Image %d lies above every saddle that was found. Give way-points or more images.", highest);
    else if (top->role != SP_SADDLE)
        sp_refinement_end(refinement, SP_NO_BARRIER, SP_REASON_MONOTONIC,
                          "The energy along the path never rises above that of the higher end.");
    else if (sp_spectrum_negative(&ends[0]->spectrum, barrier) + sp_spectrum_negative(&ends[1]->spectrum, barrier) > 0)
        refinement->lower_barrier = barrier;
    else
        refinement->finished = true;
}

// In iterations. A band that will not rest may still be near enough to a saddle, and no barrier depends on the polish.
static int patience_of(const sp_solver *solver, const sp_refinement *refinement) {
    const sp_path_settings *settings = &solver->problem->path;
    const bool plain = settings->optimizer == SP_OPTIMIZER_VP;
    if (refinement->phase == SP_RELAXING_BAND)
        return (plain ? 20000 : 60) * (1 + refinement->misses);
    if (plain || settings->tolerance > 0)
        return SP_MOST_ITERATIONS;
    return sp_refinement_is_complete(solver, refinement)
               ? (int)sp_clamp(8000.0 / refinement->band.chain.count, 100, 400)
               : 60;
}

static bool iterate_band(sp_solver *solver, sp_refinement *refinement) {
    const sp_path_settings *settings = &solver->problem->path;
    const bool plain = settings->optimizer == SP_OPTIMIZER_VP;
    const int max_iterations = settings->max_iterations > 0 ? settings->max_iterations : plain ? 1000000 : 10000;
    if (refinement->iterations >= max_iterations) {
        sp_refinement_end(refinement, SP_NOT_CONVERGED, SP_REASON_ITERATIONS,
                          "The band had not converged after %d iterations; the force across the path is %.2g T.",
                          refinement->iterations, refinement->band.force);
        return false;
    }
    solver->stage = SP_COST_BAND;
    if (!refinement->band.aiming)
        set_tolerances(solver, refinement);
    const bool rests = sp_band_iterate(solver, &refinement->band);
    if (refinement->band.aiming)
        return false;
    const bool waited = ++refinement->iterations - refinement->round_start >= patience_of(solver, refinement);
    if (rests || waited)
        refinement->phase = refinement->phase == SP_RELAXING_BAND ? SP_ATTEMPTING : SP_CONCLUDING;
    return true;
}

static void take_note(sp_refinement *refinement, sp_attempt_result result, int first) {
    sp_band *band = &refinement->band;
    switch (result) {
    case SP_JOINED:
    case SP_KEPT:
        refinement->misses = refinement->pushes = refinement->bypasses = 0;
        break;
    case SP_BYPASSED:
        refinement->bypasses++;
        break;
    case SP_HIGHER_ORDER:
        if (++refinement->pushes > SP_MAX_PUSHES)
            sp_refinement_end(
                refinement, SP_NOT_CONVERGED, SP_REASON_HIGHER_ORDER,
                "The path keeps returning to a saddle of higher order, so the true barrier is lower. Give "
                "way-points that break its symmetry.");
        break;
    case SP_MISSED:
        if (++refinement->misses > MAX_MISSES)
            sp_refinement_end(
                refinement, SP_NOT_CONVERGED, SP_REASON_NO_SADDLE,
                "No saddle was found that joins the minima on either side of image %d. Give way-points or "
                "more images.",
                sp_chain_highest(&band->chain, first, sp_chain_next_minimum(&band->chain, first, 1)));
        break;
    case SP_KNOWN:
        refinement->repeats = true;
        break;
    case SP_LEVEL:
        break;
    }
    for (int k = 0; k < band->chain.count; k++)
        if (band->chain.images[k].role == SP_CLIMBING)
            band->chain.images[k].role = SP_FREE;
    // After a failure the next attempt starts from more images, which are relaxed further.
    const int failures = (int)fmin(refinement->misses + refinement->pushes, MAX_MISSES);
    band->open_gaps = failures > 0 ? 4 + 4 * failures : 0;
    band->spacings = result == SP_KEPT;
    if (++refinement->attempts == MAX_ATTEMPTS && !refinement->finished)
        sp_refinement_end(refinement, SP_NOT_CONVERGED, SP_REASON_TOO_MANY_MINIMA,
                          "The path has too many minima: %d saddles did not join them all.", MAX_ATTEMPTS);
}

static void leave_unrefined(sp_chain *chain) {
    for (sp_image *image = chain->images; image + 1 < chain->images + chain->count; image++)
        if (image->role == SP_MINIMUM && !image->joined)
            image->standing = SP_UNREFINED_WAY;
}

// A way that cannot change the barrier is given up after a few misses, and never exchanged for a higher one.
static void attempt_most_urgent(sp_solver *solver, sp_refinement *refinement) {
    sp_chain *chain = &refinement->band.chain;
    const int first = most_urgent(solver, refinement);
    const double ceiling = ceiling_of(solver, refinement);
    const bool optional = sp_highest_open_way(chain, ceiling, ceiling) < 0;
    const int64_t before = sp_solver_evaluations(solver);
    const sp_attempt_result result =
        first < 0 ? SP_LEVEL : sp_attempt(solver, refinement, first, optional ? ceiling : INFINITY);
    if (!sp_solver_running(solver))
        return;
    solver->stage = SP_COST_BAND;
    sp_chain_evaluate(solver, chain);
    const double work = (double)(sp_solver_evaluations(solver) - before) * (double)solver->scales.free_sites;
    if (optional)
        refinement->optional += (result <= SP_KEPT ? 1 : FAILURE_COUNTS) + (int)(work / OPTIONAL_WORK);
    if (first >= 0)
        take_note(refinement, result, first);
    if (optional && refinement->misses + refinement->pushes > 2) {
        chain->images[first].standing = SP_UNREFINED_WAY;
        refinement->misses = refinement->pushes = refinement->band.open_gaps = 0;
    }
    for (int k = 0; k < chain->count && result <= SP_KEPT; k++)
        chain->images[k].standing =
            chain->images[k].standing == SP_DECISIVE_WAY ? SP_UNDECIDED_WAY : chain->images[k].standing;
    refinement->phase = most_urgent(solver, refinement) < 0 ? SP_POLISHING : SP_RELAXING_BAND;
    if (refinement->phase == SP_POLISHING)
        leave_unrefined(chain);
    refinement->round_start = refinement->iterations;
}

bool sp_refinement_advance(sp_solver *solver, sp_refinement *refinement) {
    if (refinement->phase == SP_RELAXING_BAND || refinement->phase == SP_POLISHING)
        return iterate_band(solver, refinement);
    if (refinement->phase == SP_ATTEMPTING)
        attempt_most_urgent(solver, refinement);
    else
        conclude(solver, refinement);
    return false;
}
