#include "solve/stationary/minimum.h"

#include "solve/device/fourth.h"
#include "solve/eigen/modes.h"
#include "solve/stationary/fate.h"

#include <math.h>

// Relaxes the point from a push either way along `way_down`, and returns the better of the two landings.
static sp_point fall_both_ways(sp_solver *solver, const sp_point *point, void *way_down, const void *other, double flat,
                               const sp_block *room) {
    sp_point landings[2];
    double distances[2] = {0};
    for (int side = 0; side < 2; side++) {
        landings[side] = (sp_point){.m = sp_block_field(room, side)};
        sp_push(solver, landings[side].m, point->m, way_down);
        sp_relax(solver, &landings[side], SP_STRIDE);
        if (other)
            distances[side] = sp_gap_between(solver, landings[side].m, other, NULL).length;
        sp_field_scale(solver, way_down, -1);
    }
    const double lower_by = landings[0].energy - landings[1].energy;
    return landings[fabs(lower_by) > flat ? lower_by > 0 : distances[1] < 0.99 * distances[0]];
}

// False if neither way leads down.
static bool fall(sp_solver *solver, sp_point *point, void *way_down, const void *other, double barrier) {
    const double flat = fmax(SP_FLAT * barrier, 1e-13 * fabs(point->energy)); // rounding is no gain
    sp_block room = sp_block_allocate(solver, SP_DOUBLE, 2);
    const sp_point landing = fall_both_ways(solver, point, way_down, other, flat, &room);
    const bool lower = landing.energy < point->energy - flat;
    if (lower) {
        sp_field_copy(solver, point->m, SP_DOUBLE, landing.m, SP_DOUBLE);
        *point = (sp_point){point->m, landing.energy, landing.torque};
    }
    sp_block_release(solver, &room);
    return lower;
}

sp_verdict sp_settle(sp_solver *solver, sp_point *point, const void *other, double barrier, sp_spectrum *spectrum) {
    sp_block way_down = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_verdict verdict;
    do
        verdict = point->torque <= sp_torque_tolerance(solver) && sp_solver_running(solver)
                      ? sp_stability_check(solver, point, NULL, barrier, spectrum, way_down.memory)
                      : SP_UNDECIDED;
    while (verdict == SP_UNSTABLE && fall(solver, point, way_down.memory, other, barrier));
    sp_block_release(solver, &way_down);
    if (verdict == SP_UNDECIDED || !sp_solver_running(solver))
        return SP_UNDECIDED;
    // What is left of the torque can make a zero mode of very many sites look negative.
    for (int k = 0; k < spectrum->count && verdict == SP_UNSTABLE; k++)
        spectrum->changes[k] = fmax(spectrum->changes[k], 0);
    return SP_STABLE;
}

sp_reason sp_explain_undecided(const sp_solver *solver, const sp_point *point, const char *name, char *explanation,
                               size_t size) {
    if (point->torque <= sp_torque_tolerance(solver)) {
        snprintf(explanation, size, "`%s` is at rest, but its modes did not converge, so it may be no minimum.", name);
        return SP_REASON_MODES;
    }
    snprintf(explanation, size, "`%s` did not come to rest in %d iterations of relaxing: a torque of %.2g T is left.",
             name, SP_SEARCH_ITERATIONS, point->torque);
    return SP_REASON_ITERATIONS;
}

// One state has no barrier by which to call a mode flat. That of a texture is about its exchange energy, and that of
// one among many textures about the energy of a reversed site.
static double barrier_of_texture(sp_solver *solver, const sp_point *point) {
    const double least = sp_barrier_guess(solver),
                 uniform = sp_exchange_between_sublattices(solver->problem) / solver->problem->hamiltonian.mean_moment;
    return sp_clamp(sp_evaluate_one(solver, point->m).energy[SP_EXCHANGE] - uniform, least, 100 * least);
}

sp_relaxation sp_find_minimum(sp_solver *solver, double *m, sp_point *point, sp_spectrum *spectrum,
                              sp_warnings *warnings) {
    const sp_character given = sp_character_of(solver->problem, m);
    solver->stage = SP_COST_ENDS;
    sp_upload(solver, point->m, m);
    sp_seed(solver, point->m);
    sp_relaxation relaxation = {.iterations = sp_relax(solver, point, SP_STRIDE)};
    const sp_verdict verdict = sp_settle(solver, point, NULL, barrier_of_texture(solver, point), spectrum);
    sp_download(solver, m, point->m);
    if (solver->interrupted) {
        relaxation.outcome = SP_INTERRUPTED;
        snprintf(relaxation.explanation, sizeof relaxation.explanation,
                 "The relaxation was interrupted after %d iterations, at a torque of %.3g T.", relaxation.iterations,
                 point->torque);
    } else if (verdict != SP_STABLE) {
        relaxation.outcome = SP_NOT_CONVERGED;
        relaxation.reason =
            sp_explain_undecided(solver, point, "initial", relaxation.explanation, sizeof relaxation.explanation);
    } else {
        sp_warn_of_change("initial", given, sp_character_of(solver->problem, m), warnings);
    }
    return relaxation;
}

// The modes of its check, while a doubtful one is tried.
int sp_fields_for_minimum(void) {
    return sp_modes_field_count(3) + 2 + sp_minimiser_field_count(SP_MAX_DEPTH);
}

bool sp_solve_relax(sp_solver *solver, double *m, sp_relaxation *relaxation, sp_warnings *warnings, sp_error *error) {
    sp_block state = sp_block_allocate(solver, SP_DOUBLE, 1);
    *relaxation = sp_find_minimum(solver, m, &(sp_point){.m = state.memory}, &(sp_spectrum){0}, warnings);
    sp_block_release(solver, &state);
    const bool evaluated = sp_solve_energy(solver, m, &relaxation->observables, NULL, error);
    relaxation->evaluations = sp_solver_evaluations(solver);
    return evaluated;
}
