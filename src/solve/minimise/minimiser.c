// A minimiser's fields, and how it takes and judges steps. The directions come from lbfgs.c.
#include "solve/minimise/minimiser_fields.h"

#include <math.h>

int sp_minimiser_field_count(int depth) {
    return depth == 0 ? 5 : 2 * depth + 6;
}

sp_minimiser sp_minimiser_in(const sp_block *block, int index, int depth) {
    const int count = sp_minimiser_field_count(depth);
    return (sp_minimiser){
        .fields = {sp_block_field(block, index * count), block->field_bytes, count, block->precision},
        .depth = depth,
        .angle_limit = 0.4,
        .max_stride = SP_STRIDE,
        .trust = 1,
    };
}

void *sp_minimiser_state(const sp_minimiser *minimiser) {
    return sp_block_field(&minimiser->fields, minimiser->flipped);
}

void *sp_minimiser_next_state(const sp_minimiser *minimiser) {
    return sp_block_field(&minimiser->fields, !minimiser->flipped);
}

void *sp_minimiser_axis(const sp_minimiser *minimiser) {
    return sp_block_field(&minimiser->fields, 2 + minimiser->depth);
}

void *sp_minimiser_gradient(const sp_minimiser *minimiser) {
    return sp_block_field(&minimiser->fields, 3 + minimiser->depth + minimiser->swapped);
}

void *sp_minimiser_extra(const sp_minimiser *minimiser) {
    return sp_block_field(&minimiser->fields, 4 + minimiser->depth - minimiser->swapped);
}

void sp_minimiser_jump(sp_minimiser *minimiser, bool forget) {
    minimiser->flipped = !minimiser->flipped;
    minimiser->evaluated = false;
    if (minimiser->trial.state != SP_NO_TRIAL) // its pair will never be completed
        minimiser->history.newest = (minimiser->history.newest + minimiser->depth - 1) % minimiser->depth;
    minimiser->trial.state = SP_NO_TRIAL;
    minimiser->trust = forget ? 1 : minimiser->trust;
    if (forget)
        minimiser->history.count = 0;
}

void sp_minimiser_place(sp_solver *solver, sp_minimiser *minimiser, const void *m, sp_precision precision) {
    sp_state_copy(solver, sp_minimiser_next_state(minimiser), minimiser->fields.precision, m, precision);
    sp_minimiser_jump(minimiser, true);
}

double sp_minimiser_turn(const sp_minimiser *minimiser) {
    return minimiser->trial.fraction * sqrt(minimiser->trial.direction.max_site_squared);
}

int sp_minimisers_queue_evaluations(sp_solver *solver, sp_minimiser *const *minimisers, int count,
                                    sp_evaluation *results) {
    sp_evaluate_job jobs[count + 1];
    int moved = 0;
    for (int k = 0; k < count; k++)
        if (!minimisers[k]->evaluated)
            jobs[moved++] = sp_evaluate_job_for(solver, sp_minimiser_state(minimisers[k]),
                                                sp_minimiser_gradient(minimisers[k]), minimisers[k]->field);
    if (moved > 0)
        sp_evaluate(solver, minimisers[0]->fields.precision, jobs, moved, results);
    return moved;
}

void sp_minimisers_take_evaluations(sp_minimiser *const *minimisers, int count, const sp_evaluation *results) {
    for (int k = 0; k < count; k++)
        if (!minimisers[k]->evaluated) {
            minimisers[k]->evaluation = *results++;
            minimisers[k]->energy = sp_energy_of(&minimisers[k]->evaluation);
            minimisers[k]->evaluated = true;
        }
}

void sp_minimisers_evaluate(sp_solver *solver, sp_minimiser *const *minimisers, int count) {
    sp_evaluation results[count + 1];
    if (sp_minimisers_queue_evaluations(solver, minimisers, count, results) > 0 && sp_wait(solver))
        sp_minimisers_take_evaluations(minimisers, count, results);
}

bool sp_minimiser_judge(const sp_solver *solver, sp_minimiser *minimiser, double slope_at_end) {
    sp_trial *trial = &minimiser->trial;
    const double t = trial->fraction, angle = sp_minimiser_turn(minimiser);
    // The energy change of a small step drowns in rounding, but the trapezoid rule on the slopes then gives it well.
    const double noise = sp_energy_noise(solver, minimiser->fields.precision, &minimiser->evaluation);
    const double change =
        angle < 0.02 ? t * (trial->descent + slope_at_end) / 2 : minimiser->energy - trial->energy - noise;
    const double rise = change + trial->stiffening * t * t * trial->direction.squared / 2;
    if (rise <= 0) {
        trial->state = SP_NO_TRIAL;
        minimiser->trust = fmin(1, minimiser->trust * (trial->rejections ? 1 : 2));
        return true;
    }
    if (++trial->rejections > 6) { // nothing but noise is left along this direction
        trial->state = SP_NO_TRIAL;
        minimiser->history.count = 0;
        return false;
    }
    // Back to the minimum of the parabola through the start, its slope and the end.
    trial->state = SP_REJECTED;
    trial->fraction *= sp_clamp(-t * trial->descent / (2 * (rise - t * trial->descent)), 0.1, 0.5);
    minimiser->trust = fmax(0.05, fmin(minimiser->trust, angle / minimiser->angle_limit) / 2);
    return false;
}

static void begin_trial(sp_minimiser *minimiser, sp_norm direction) {
    double fraction = fmin(1, minimiser->trust * minimiser->angle_limit / sqrt(direction.max_site_squared + 1e-300));
    if (minimiser->max_length > 0)
        fraction = fmin(fraction, minimiser->max_length / sqrt(direction.squared + 1e-300));
    minimiser->trial =
        (sp_trial){SP_ON_TRIAL,           0,        minimiser->energy, -2 * minimiser->predicted_decrease, fraction,
                   minimiser->stiffening, direction};
    minimiser->flipped = !minimiser->flipped;
    minimiser->swapped = !minimiser->swapped;
}

void sp_minimisers_step(sp_solver *solver, sp_minimiser *const *minimisers, int count) {
    if (count <= 0 || solver->interrupted)
        return;
    const sp_precision precision = minimisers[0]->fields.precision;
    sp_long_sum directions[count];
    sp_norm norms[count];
    int fresh = 0;
    for (int k = 0; k < count; k++)
        if (minimisers[k]->trial.state != SP_REJECTED)
            directions[fresh++] = sp_lbfgs_take_direction(minimisers[k]);
    sp_sum_all(solver, precision, directions, fresh, norms);
    if (!sp_wait(solver))
        return;

    sp_move_job moves[count];
    for (int k = 0, job = 0; k < count; k++) {
        sp_minimiser *minimiser = minimisers[k];
        if (minimiser->trial.state != SP_REJECTED)
            begin_trial(minimiser, norms[job++]);
        minimiser->trial.state = SP_ON_TRIAL;
        minimiser->evaluated = false;
        moves[k] = (sp_move_job){sp_minimiser_state(minimiser),
                                 sp_minimiser_next_state(minimiser), // where the step started
                                 {field_s(minimiser, minimiser->history.newest)},
                                 {minimiser->trial.fraction}};
    }
    sp_move(solver, precision, moves, count);
}

// The minimum of E + stiffening |step|^2 / 2 is an implicit Euler step of the gradient flow, over the time
// 1 / stiffening. The stiffening is steered so that a step turns spins by about a stride, and fades near a minimum.
// It fades slowly, or a step would outrun a slow bend of the flow, and miss a shallow well.
void sp_minimisers_flow(sp_solver *solver, sp_minimiser *const *minimisers, int count) {
    for (int k = 0; k < count; k++)
        minimisers[k]->angle_limit = 1.5 * minimisers[k]->stride;
    sp_minimisers_step(solver, minimisers, count);
    for (int k = 0; k < count; k++) {
        sp_minimiser *minimiser = minimisers[k];
        if (minimiser->trial.rejections > 0)
            continue;
        const double wanted = sqrt(minimiser->trial.direction.max_site_squared);
        minimiser->stiffening *= sp_clamp(sqrt(wanted / minimiser->stride), 0.9, 3);
        if (wanted > minimiser->angle_limit)
            minimiser->stiffening =
                fmax(minimiser->stiffening, -minimiser->trial.descent / minimiser->trial.direction.squared);
        minimiser->stride = fmin(minimiser->max_stride, minimiser->stride + 0.3 * sp_minimiser_turn(minimiser));
    }
}
