// Hybrid eigenvector following (Munro and Wales, Phys. Rev. B 59, 3969). A step along the mode is taken only from the
// floor of the valley, since elsewhere the stiff modes swamp a soft one's slope and curvature.
#include "solve/saddle.h"

#include "solve/modes.h"

#include <math.h>

enum { MAX_EVALUATIONS = 6000, MODE_ITERATIONS = 25, MAX_SLIPS = 3 };

typedef struct {
    sp_solver *solver;
    sp_walker walker;
    sp_modes lowest;
    void *start, *last_floor; // states: where the search began, and where it last stepped along the mode
    double curvature;         // along the axis if that is the lowest mode, else 0
    double peak;              // the axis's largest vector
    double radius;
    double last_step, last_slope;
    double drift, slip; // the turn of spins since the axis was updated, and across it since the last climb
    int slips;          // climbs after which the state slid far, so that the valley was not the one that it seemed
} search;

// Takes the lowest mode as the axis if it resembles the axis so far. If not, the valley has no unstable mode here, or
// the lowest leads out of it; the way that the valley has just gone is then the better guide.
static void update_axis(search *s) {
    void *axis = sp_walker_axis(&s->walker), *mode = sp_modes_vector(&s->lowest, 0);
    const void *m = sp_walker_state(&s->walker);
    sp_field_normalise(s->solver, axis, m);
    sp_field_copy(s->solver, mode, SP_DOUBLE, axis, SP_DOUBLE);
    sp_modes_move_to(s->solver, &s->lowest, m);
    sp_modes_refine(s->solver, &s->lowest, 0.15, 1e-6 * s->solver->scales.local, MODE_ITERATIONS);
    double overlap = sp_field_dot(s->solver, axis, mode);
    s->curvature = s->lowest.values[0];
    if (fabs(overlap) < (s->curvature < 0 ? 0.3 : 0.8)) {
        s->curvature = 0;
        overlap = 0;
        if (s->last_step != 0) {
            sp_gap_between(s->solver, m, s->last_floor, mode);
            sp_field_normalise(s->solver, mode, m);
            overlap = sp_field_dot(s->solver, axis, mode);
            overlap = fabs(overlap) > 0.5 ? overlap : 0;
        }
    }
    const sp_sum_job turn = {.out = axis, .in = {mode}, .weight = {copysign(1, overlap)}};
    if (overlap != 0)
        sp_operations_in(s->solver, SP_DOUBLE)->sum(s->solver->device, &turn, 1, NULL);
    s->peak = sp_field_normalise(s->solver, axis, m);
    s->drift = 0;
}

// Newton's step to the top along the axis, or the secant's, within the trust radius.
static double step_along(const search *s) {
    const double slope = s->walker.slope;
    const double secant = s->last_step != 0 ? (slope - s->last_slope) / s->last_step : 0;
    const double curvature = s->curvature < 0 ? s->curvature : secant;
    const double radius = fmin(s->radius, 0.3 / s->peak);
    return copysign(curvature < 0 ? fmin(fabs(slope / curvature), radius) : radius, slope);
}

// A long way across the mode, such as a skyrmion's round the edge, is taken in stages, each of which ends back on the
// ridge. Otherwise the state would slide off it.
static bool is_time_to_climb(const search *s) {
    const sp_walker *walker = &s->walker;
    const double step = step_along(s), gain = step * walker->slope / 2;
    const bool off_ridge = s->curvature < 0 && s->slip > 0.25 && fabs(step) * s->peak > 0.02;
    return walker->trial.state != SP_REJECTED && (off_ridge || walker->excess <= 0.05 * gain);
}

static void climb(search *s) {
    sp_walker *walker = &s->walker;
    if (s->last_step != 0) // having passed the top, stay between here and there
        s->radius =
            walker->slope * s->last_slope < 0 ? fabs(s->last_step) * 0.7 : fmax(s->radius, 2 * fabs(s->last_step));
    const double step = step_along(s);
    const sp_move_job move = {sp_walker_next_state(walker), sp_walker_state(walker), {sp_walker_axis(walker)}, {step}};
    sp_field_copy(s->solver, s->last_floor, SP_DOUBLE, move.m, SP_DOUBLE);
    sp_operations_in(s->solver, SP_DOUBLE)->move(s->solver->device, &move, 1);
    sp_walker_jump(walker, false);
    s->slip = 0;
    s->last_step = step;
    s->last_slope = walker->slope;
    s->drift += fabs(step) * s->peak;
}

static bool follow(search *s, sp_saddle_limits limits) {
    sp_solver *solver = s->solver;
    sp_walker *walker = &s->walker;
    const int64_t budget = solver->evaluations[solver->stage] + MAX_EVALUATIONS;
    update_axis(s);
    while (solver->evaluations[solver->stage] < budget) {
        const sp_sum_job carry = {sp_walker_axis(walker), sp_walker_state(walker), {sp_walker_axis(walker)}, {1}};
        sp_operations_in(solver, SP_DOUBLE)->sum(solver->device, &carry, 1, NULL);
        sp_walkers_evaluate(solver, &walker, 1);
        sp_walkers_measure(solver, &walker, 1);
        const double torque = sqrt(walker->evaluation.max_torque_squared);
        if (!sp_solver_report(solver, torque) || walker->energy < limits.floor)
            return false;
        if (torque <= limits.tolerance)
            return walker->energy <= limits.ceiling;
        sp_walkers_aim(solver, &walker, 1);
        const bool on_floor = is_time_to_climb(s);
        if (walker->trial.state != SP_REJECTED && s->drift > (on_floor ? 1e-3 : 0.5)) {
            if (limits.leash > 0 &&
                sp_gap_between(solver, s->start, sp_walker_state(walker), NULL).max_angle > limits.leash)
                return false;
            update_axis(s);
        } else if (on_floor) {
            if (walker->energy > limits.ceiling)
                return false;
            climb(s);
        } else {
            sp_walkers_step(solver, &walker, 1);
            s->drift += sp_walker_turn(walker);
            s->slip += sp_walker_turn(walker);
            if (s->slip > 1.5 && s->last_step != 0) {
                s->last_step = 0;
                s->radius = limits.reach;
                if (++s->slips > MAX_SLIPS)
                    return false;
            }
        }
    }
    return false;
}

bool sp_saddle_find(sp_solver *solver, sp_point *point, void *mode, sp_saddle_limits limits) {
    const int walker_fields = sp_walker_field_count(solver->memory.search_depth);
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, walker_fields + 1);
    search s = {.solver = solver,
                .walker = sp_walker_in(&block, 0, solver->memory.search_depth),
                .lowest = sp_modes_open(solver, 1, 0),
                .start = point->m,
                .last_floor = sp_block_field(&block, walker_fields),
                .radius = limits.reach};
    s.walker.has_axis = true;
    s.walker.angle_limit /= 2;
    sp_walker_place(solver, &s.walker, point->m, SP_DOUBLE);
    sp_field_copy(solver, sp_walker_axis(&s.walker), SP_DOUBLE, mode, SP_DOUBLE);
    const bool found = follow(&s, limits);
    sp_field_copy(solver, point->m, SP_DOUBLE, sp_walker_state(&s.walker), SP_DOUBLE);
    sp_field_copy(solver, mode, SP_DOUBLE, sp_walker_axis(&s.walker), SP_DOUBLE);
    point->energy = s.walker.energy;
    point->torque = sqrt(s.walker.evaluation.max_torque_squared);
    sp_modes_close(solver, &s.lowest);
    sp_block_release(solver, &block);
    return found;
}
