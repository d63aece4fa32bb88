// Hybrid eigenvector following (Munro and Wales, Phys. Rev. B 59, 3969). A step along the mode is taken only from the
// floor of the valley, since elsewhere the stiff modes swamp a soft one's slope and curvature.
#include "solve/stationary/saddle.h"

#include "solve/device/fourth.h"
#include "solve/eigen/modes.h"

#include <math.h>

enum { MAX_EVALUATIONS = 6000, MODE_ITERATIONS = 25, MAX_SLIPS = 3 };
enum { ROUGH_EVALUATIONS = 600, ROUGH_MODE_ITERATIONS = 4 };

// A rough saddle has this part of its height left to gain or lose; once half its evaluations are spent, the larger.
static const double ARRIVAL = 2e-6, LATE_ARRIVAL = 1e-3;
static const double LONG_SLIP = 0.25; // radians

typedef struct {
    sp_solver *solver;
    sp_minimiser minimiser;
    sp_modes lowest;
    void *start, *last_floor; // states: where it began, and where it last stepped along the mode
    double curvature;         // along the axis if that is the lowest mode, else 0
    double peak;              // the axis's largest vector
    double radius;
    bool rough;
    double last_step, last_slope;
    double drift, slip; // the turn of spins since the axis was updated, and across it since the last climb
    int slips;          // climbs after which the state slid far, so that the valley was not the one that it seemed
} follower;

// Takes the lowest mode as the axis if it resembles the axis so far. If not, the valley has no unstable mode here, or
// the lowest leads out of it; the way that the valley has just gone is then the better guide.
static void update_axis(follower *s) {
    void *axis = sp_minimiser_axis(&s->minimiser), *mode = sp_modes_vector(&s->lowest, 0);
    const void *m = sp_minimiser_state(&s->minimiser);
    sp_field_normalise(s->solver, axis, m);
    sp_field_copy(s->solver, mode, SP_DOUBLE, axis, SP_DOUBLE);
    sp_modes_move_to(s->solver, &s->lowest, m);
    sp_modes_refine(s->solver, &s->lowest, 0.15, 1e-6 * s->solver->scales.local,
                    s->rough ? ROUGH_MODE_ITERATIONS : MODE_ITERATIONS);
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
        sp_sum(s->solver, SP_DOUBLE, &turn, 1, NULL);
    s->peak = sp_field_normalise(s->solver, axis, m);
    s->drift = 0;
}

// Newton's step to the top along the axis, or the secant's, within the trust radius.
static double step_along(const follower *s) {
    const double slope = s->minimiser.slope;
    const double secant = s->last_step != 0 ? (slope - s->last_slope) / s->last_step : 0;
    const double curvature = s->curvature < 0 ? s->curvature : secant;
    // A state that has slid along the ridge has left the place where its top was bracketed.
    const double radius =
        fmin(s->slip > LONG_SLIP && s->curvature < 0 ? fmax(s->radius, 0.1 / s->peak) : s->radius, 0.3 / s->peak);
    return copysign(curvature < 0 ? fmin(fabs(slope / curvature), radius) : radius, slope);
}

// A long way across the mode, such as a skyrmion's round the edge, is taken in stages, each of which ends back on the
// ridge. Otherwise the state would slide off it.
static bool is_time_to_climb(const follower *s) {
    const sp_minimiser *minimiser = &s->minimiser;
    const double step = step_along(s), gain = step * minimiser->slope / 2;
    const bool off_ridge = s->curvature < 0 && s->slip > LONG_SLIP && fabs(step) * s->peak > 0.02;
    return minimiser->trial.state != SP_REJECTED && (off_ridge || minimiser->predicted_decrease <= 0.05 * gain);
}

static void climb(follower *s) {
    sp_minimiser *minimiser = &s->minimiser;
    if (s->last_step != 0) // having passed the top, stay between here and there
        s->radius =
            minimiser->slope * s->last_slope < 0 ? fabs(s->last_step) * 0.7 : fmax(s->radius, 2 * fabs(s->last_step));
    const double step = step_along(s);
    const sp_move_job move = {
        sp_minimiser_next_state(minimiser), sp_minimiser_state(minimiser), {sp_minimiser_axis(minimiser)}, {step}};
    sp_field_copy(s->solver, s->last_floor, SP_DOUBLE, move.m, SP_DOUBLE);
    sp_move(s->solver, SP_DOUBLE, &move, 1);
    sp_minimiser_jump(minimiser, false);
    s->slip = 0;
    s->last_step = step;
    s->last_slope = minimiser->slope;
    s->drift += fabs(step) * s->peak;
}

static bool follow(follower *s, sp_saddle_limits limits) {
    sp_solver *solver = s->solver;
    sp_minimiser *minimiser = &s->minimiser;
    const int most = s->rough ? ROUGH_EVALUATIONS : MAX_EVALUATIONS;
    const int64_t budget = solver->evaluations[solver->stage] +
                           (limits.evaluations > 0 && limits.evaluations < most ? limits.evaluations : most);
    update_axis(s);
    while (solver->evaluations[solver->stage] < budget) {
        const sp_sum_job carry = {
            sp_minimiser_axis(minimiser), sp_minimiser_state(minimiser), {sp_minimiser_axis(minimiser)}, {1}};
        sp_sum(solver, SP_DOUBLE, &carry, 1, NULL);
        sp_minimisers_update_gradients(solver, &minimiser, 1);
        const double torque = sqrt(minimiser->evaluation.max_torque_squared);
        if (!sp_solver_report(solver, torque) || minimiser->energy < limits.floor)
            return false;
        if (torque <= limits.tolerance)
            return minimiser->energy <= limits.ceiling;
        sp_minimisers_find_directions(solver, &minimiser, 1);
        const double left = fabs(step_along(s) * minimiser->slope) / 2 + minimiser->predicted_decrease;
        const bool late = budget - solver->evaluations[solver->stage] < ROUGH_EVALUATIONS / 2;
        if (s->rough && left < (late ? LATE_ARRIVAL : ARRIVAL) * (minimiser->energy - limits.floor))
            return true;
        if (limits.is_known && s->curvature < 0 && limits.is_known(&minimiser->evaluation, left, limits.data))
            return false;
        const bool on_floor = is_time_to_climb(s);
        if (minimiser->trial.state != SP_REJECTED && s->drift > (on_floor ? (s->rough ? 0.03 : 1e-3) : 0.5)) {
            if (limits.largest_displacement > 0 &&
                sp_gap_between(solver, s->start, sp_minimiser_state(minimiser), NULL).max_angle >
                    limits.largest_displacement)
                return false;
            update_axis(s);
        } else if (on_floor) {
            if (minimiser->energy > limits.ceiling)
                return false;
            climb(s);
        } else {
            sp_minimisers_step(solver, &minimiser, 1);
            s->drift += sp_minimiser_turn(minimiser);
            s->slip += sp_minimiser_turn(minimiser);
            if (s->slip > 1.5 && s->last_step != 0) {
                s->last_step = 0;
                s->radius = limits.reach;
                if (s->curvature >= 0 && ++s->slips > MAX_SLIPS) // along a ridge it may go far
                    return false;
            }
        }
    }
    return false;
}

bool sp_saddle_find(sp_solver *solver, sp_saddle *saddle, sp_saddle_limits limits) {
    sp_point *point = &saddle->point;
    void *mode = saddle->mode;
    const int minimiser_fields = sp_minimiser_field_count(solver->memory.search_depth);
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, minimiser_fields + 1);
    follower s = {.solver = solver,
                  .minimiser = sp_minimiser_in(&block, 0, solver->memory.search_depth),
                  .lowest = sp_modes_open(solver, 1, 0),
                  .start = point->m,
                  .last_floor = sp_block_field(&block, minimiser_fields),
                  .radius = limits.reach,
                  .rough = limits.rough};
    s.minimiser.has_axis = true;
    s.minimiser.angle_limit /= 2;
    sp_fold(solver, point->m, point->m, mode);
    sp_minimiser_place(solver, &s.minimiser, point->m, SP_DOUBLE);
    sp_field_copy(solver, sp_minimiser_axis(&s.minimiser), SP_DOUBLE, mode, SP_DOUBLE);
    const bool found = follow(&s, limits);
    sp_field_copy(solver, point->m, SP_DOUBLE, sp_minimiser_state(&s.minimiser), SP_DOUBLE);
    sp_field_copy(solver, mode, SP_DOUBLE, sp_minimiser_axis(&s.minimiser), SP_DOUBLE);
    point->energy = s.minimiser.energy;
    point->torque = sqrt(s.minimiser.evaluation.max_torque_squared);
    saddle->spectrum = (sp_spectrum){.values = {s.lowest.values[0]}};
    sp_modes_close(solver, &s.lowest);
    sp_block_release(solver, &block);
    return found;
}

void sp_saddle_copy(sp_solver *solver, sp_saddle *to, const sp_saddle *from) {
    sp_field_copy(solver, to->point.m, SP_DOUBLE, from->point.m, SP_DOUBLE);
    sp_field_copy(solver, to->mode, SP_DOUBLE, from->mode, SP_DOUBLE);
    *to = (sp_saddle){{to->point.m, from->point.energy, from->point.torque}, to->mode, from->spectrum, from->height};
}

bool sp_saddle_slide(sp_solver *solver, sp_saddle *saddle, const void *way_down, sp_saddle_limits limits, double flat) {
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 2);
    sp_saddle other = {.point.m = sp_block_field(&block, 0), .mode = sp_block_field(&block, 1)};
    sp_saddle_copy(solver, &other, saddle);
    const double peak = saddle->point.energy;
    sp_point *sides[] = {&saddle->point, &other.point};
    for (int side = 0; side < 2; side++) {
        sp_move(solver, SP_DOUBLE,
                &(sp_move_job){sides[side]->m, sides[side]->m, {way_down}, {side ? -SP_PUSH : SP_PUSH}}, 1);
        sp_point_evaluate(solver, sides[side]);
    }
    const bool sides_differ = fabs(sides[0]->energy - sides[1]->energy) > 0.01 * fabs(peak - sides[0]->energy);
    const bool found = sp_saddle_find(solver, saddle, limits);
    const bool other_wins = sides_differ && sp_saddle_find(solver, &other, limits) &&
                            (!found || other.point.energy < saddle->point.energy - flat);
    if (other_wins)
        sp_saddle_copy(solver, saddle, &other);
    sp_block_release(solver, &block);
    return found || other_wins;
}
