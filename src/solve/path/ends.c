#include "solve/path/ends.h"

#include "solve/device/fourth.h"
#include "solve/device/together.h"
#include "solve/stationary/fate.h"
#include "solve/stationary/minimum.h"

#include <math.h>
#include <stdlib.h>

static const char *const END_NAMES[] = {"initial", "final"};

static const double *given_end(const sp_path *guess, int end) {
    return guess->images[end == 0 ? 0 : guess->image_count - 1].m;
}

static bool are_same(sp_solver *solver, const sp_point ends[2]) {
    return sp_gap_between(solver, ends[0].m, ends[1].m, NULL).max_angle < SP_SAME_STATE;
}

typedef struct {
    const sp_path *guess;
    sp_point *ends;
    double stride;
} relaxation;

static void relax_end(sp_solver *solver, int end, void *data) {
    const relaxation *r = data;
    sp_upload(solver, r->ends[end].m, given_end(r->guess, end));
    if (r->guess->as_given[end]) {
        sp_point_evaluate(solver, &r->ends[end]);
        return;
    }
    sp_seed(solver, r->ends[end].m);
    sp_relax(solver, &r->ends[end], r->stride);
}

sp_block sp_relax_ends(sp_solver *solver, const sp_path *guess, sp_point ends[2]) {
    sp_block states = sp_block_allocate(solver, SP_DOUBLE, 2);
    solver->stage = SP_COST_ENDS;
    for (int end = 0; end < 2; end++)
        ends[end] = (sp_point){.m = sp_block_field(&states, end)};
    sp_together(solver, 2, 2, relax_end, &(relaxation){guess, ends, SP_STRIDE});
    if (sp_solver_running(solver) && are_same(solver, ends)) // a step may have passed over a very shallow minimum
        sp_together(solver, 2, 2, relax_end, &(relaxation){guess, ends, SP_STRIDE / 4});
    return states;
}

// From an end that is not at rest, the path first falls to a minimum, and it is that minimum which has a barrier.
static void add_minimum_below(sp_solver *solver, sp_chain *chain, const sp_point *given, int end, double barrier) {
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_point below = {.m = block.memory};
    sp_spectrum spectrum;
    sp_field_copy(solver, below.m, SP_DOUBLE, given->m, SP_DOUBLE);
    sp_relax(solver, &below, SP_STRIDE);
    bool is_new = sp_settle(solver, &below, NULL, barrier, &spectrum) == SP_STABLE;
    for (const sp_image *image = chain->images; image < chain->images + chain->count; image++)
        if (image->role == SP_MINIMUM && image != &chain->images[end == 0 ? 0 : chain->count - 1])
            is_new = is_new && !are_same(solver, (sp_point[]){below, image->point});
    if (is_new) {
        const int index = end == 0 ? 1 : chain->count - 1;
        sp_chain_insert(solver, chain, index, below.m, SP_DOUBLE);
        sp_chain_fix(solver, chain, index, SP_MINIMUM, &below, &spectrum);
        chain->images[end == 0 ? 0 : index].joined = true;
    }
    sp_block_release(solver, &block);
}

static sp_verdict check_as_given(sp_solver *solver, const sp_point *point, double barrier, sp_spectrum *spectrum) {
    sp_block way_down = sp_block_allocate(solver, SP_DOUBLE, 1);
    const sp_verdict verdict = sp_stability_check(solver, point, NULL, barrier, spectrum, way_down.memory);
    sp_block_release(solver, &way_down);
    return verdict;
}

// An end that is relaxed goes on to a minimum if it is none.
static void check_end(sp_solver *solver, sp_refinement *refinement, sp_point ends[2], int end, double barrier,
                      sp_warnings *warnings) {
    sp_chain *chain = &refinement->band.chain;
    sp_point *point = &ends[end];
    const bool relaxed = !refinement->guess->as_given[end];
    if (!relaxed && !sp_is_at_rest(solver, point->torque)) {
        sp_warn(warnings,
                "`%s` is taken as given, with a torque of %.2g T, so the barrier is not measured from a minimum",
                END_NAMES[end], point->torque);
        add_minimum_below(solver, chain, point, end, barrier);
        refinement->band.spacings = 0;
        return;
    }
    sp_spectrum spectrum = {0};
    const sp_verdict verdict = relaxed ? sp_settle(solver, point, ends[!end].m, barrier, &spectrum)
                                       : check_as_given(solver, point, barrier, &spectrum);
    sp_chain_fix(solver, chain, end == 0 ? 0 : chain->count - 1, SP_MINIMUM, point, &spectrum);
    char cause[sizeof refinement->explanation];
    if (verdict == SP_UNSTABLE)
        sp_refinement_end(refinement, SP_NO_BARRIER, SP_REASON_UNSTABLE_END,
                          "`%s` is taken as given, and is not stable: it has a mode of %.3g T. Let it relax.",
                          END_NAMES[end], spectrum.values[0]);
    else if (verdict == SP_UNDECIDED)
        sp_refinement_end(
            refinement, SP_NOT_CONVERGED,
            sp_explain_undecided(solver, relaxed ? point : &(sp_point){0}, END_NAMES[end], cause, sizeof cause), "%s",
            cause);
}

// Lays out the first guess, and checks the ends. False if that moved one, so that the guess no longer fits.
static bool guess_and_check(sp_solver *solver, sp_refinement *refinement, sp_point ends[2], double highest_barrier,
                            sp_warnings *warnings) {
    const double energy = ends[0].energy + ends[1].energy;
    sp_chain_close(solver, &refinement->band.chain);
    solver->stage = SP_COST_BAND;
    *refinement = (sp_refinement){refinement->guess, sp_band_open(solver, refinement->guess, ends),
                                  .iterations = refinement->iterations, .round_start = refinement->iterations};
    solver->stage = SP_COST_ENDS;
    for (int end = 0; end < 2 && !refinement->finished && sp_solver_running(solver); end++) {
        // The barrier is not known yet, and the first guess may overstate it many times.
        const double barrier =
            are_same(solver, ends) ? sp_barrier_guess(solver) : sp_refinement_barrier(solver, refinement) / 30;
        check_end(solver, refinement, ends, end, fmin(barrier, highest_barrier), warnings);
    }
    return refinement->finished || !sp_solver_running(solver) || ends[0].energy + ends[1].energy == energy;
}

// Says what became of the ends, and stops the refinement if they are one.
static void tell_fates(sp_solver *solver, sp_refinement *refinement, const sp_point ends[2], sp_warnings *warnings) {
    const sp_problem *problem = solver->problem;
    sp_character given[2], relaxed[2];
    double turns[2];
    sp_block start = sp_block_allocate(solver, SP_DOUBLE, 1);
    for (int end = 0; end < 2; end++) {
        double *m = sp_field_download(solver, ends[end].m);
        given[end] = sp_character_of(problem, given_end(refinement->guess, end));
        relaxed[end] = sp_solver_running(solver) ? sp_character_of(problem, m) : given[end];
        free(m);
        sp_upload(solver, start.memory, given_end(refinement->guess, end));
        turns[end] = sp_gap_between(solver, start.memory, ends[end].m, NULL).max_angle;
    }
    sp_block_release(solver, &start);
    if (!are_same(solver, ends)) {
        for (int end = 0; end < 2; end++)
            sp_warn_of_change(END_NAMES[end], given[end], relaxed[end], warnings);
    } else if (sp_solver_running(solver)) {
        char cause[sizeof refinement->explanation];
        sp_explain_same_ends(given, relaxed[0], turns, cause, sizeof cause);
        sp_chain_remove(solver, &refinement->band.chain, 1, refinement->band.chain.count - 1);
        sp_refinement_end(refinement, SP_NO_BARRIER, SP_REASON_SAME_ENDS, "%s", cause);
    }
}

void sp_refinement_begin(sp_solver *solver, sp_refinement *refinement, sp_warnings *warnings) {
    const double asked = solver->problem->path.tolerance, finest = sp_torque_noise(solver, SP_DOUBLE);
    if (asked > 0 && asked < finest)
        sp_warn(warnings, "path.tolerance may be out of reach: rounding hides forces below about %.0e T", finest);
    const double highest_barrier = refinement->lower_barrier > 0 ? refinement->lower_barrier / 2 : INFINITY;
    sp_point ends[2];
    sp_block states = sp_relax_ends(solver, refinement->guess, ends);
    while (!guess_and_check(solver, refinement, ends, highest_barrier, warnings))
        continue;
    if (sp_solver_running(solver))
        tell_fates(solver, refinement, ends, warnings);
    sp_block_release(solver, &states);
}

void sp_refinement_begin_between(sp_solver *solver, sp_refinement *refinement, const sp_path *guess,
                                 const sp_paths *known) {
    sp_block states = sp_block_allocate(solver, SP_DOUBLE, 2);
    sp_point ends[2];
    solver->stage = SP_COST_BAND;
    for (int end = 0; end < 2; end++) {
        ends[end].m = sp_block_field(&states, end);
        sp_upload(solver, ends[end].m, given_end(guess, end));
        sp_point_evaluate(solver, &ends[end]);
    }
    *refinement = (sp_refinement){guess, sp_band_open(solver, guess, ends), .competes = true, .known = known};
    sp_chain *chain = &refinement->band.chain;
    for (int end = 0; end < 2 && !sp_solver_failed(solver); end++)
        chain->images[end ? chain->count - 1 : 0].spectrum = sp_spectrum_of_minimum(&guess->minima[end]);
    sp_block_release(solver, &states);
}

void sp_refinement_complete(sp_solver *solver, sp_refinement *refinement, const sp_path *path) {
    solver->stage = SP_COST_BAND;
    *refinement = (sp_refinement){path, sp_band_of_path(solver, path), .iterations = path->iterations,
                                  .round_start = path->iterations};
}
