// A step solves H step = -gradient by preconditioned conjugate gradients. Only the gradient needs double precision:
// the step is small, and its own rounding is smaller still.
#include "solve/newton.h"

#include "solve/precondition.h"

#include <math.h>

enum { MAX_STEPS = 3, MAX_PRODUCTS = 40 };

static const double MAX_TURN = 0.01; // radians; beyond this the energy may not be quadratic

enum { GRADIENT, FIELD, TRIAL, EXACT_FIELDS };                                        // in double precision
enum { STATE, OWN_FIELD, STEP, RESIDUAL, GUESS, DIRECTION, PRODUCT, WORKING_FIELDS }; // in the solver's precision

// to = keep * to + weight * from
static sp_sum_job update(const sp_block *work, int to, double keep, double weight, int from) {
    void *out = sp_block_field(work, to);
    return (sp_sum_job){.out = out, .in = {out, sp_block_field(work, from)}, .weight = {keep, weight}};
}

// Solves H STEP = RESIDUAL as far as the goal needs, or MAX_PRODUCTS allow. False if the step may not be taken. While
// every length is positive, no part of the residual along a negative mode has shrunk.
static bool solve(sp_solver *solver, const sp_block *work, sp_newton_goal goal) {
    const sp_operations *operations = sp_operations_in(solver, work->precision);
    const void *m = sp_block_field(work, STATE);
    const sp_precondition_job guess = {sp_block_field(work, GUESS), sp_block_field(work, PRODUCT),
                                       sp_block_field(work, RESIDUAL), m, 0};
    const sp_hessian_job product = {m, sp_block_field(work, OWN_FIELD), sp_block_field(work, DIRECTION),
                                    sp_block_field(work, PRODUCT)};
    double last = INFINITY;
    for (int k = 0; k < MAX_PRODUCTS; k++) {
        sp_precondition(solver, work->precision, SP_ROUGH_INVERSE, &guess, 1);
        const double size = sp_field_dot_in(solver, work->precision, guess.source, guess.out);
        const sp_sum_job conjugate = update(work, DIRECTION, size / last, 1, GUESS);
        operations->sum(solver->device, &conjugate, 1, NULL);
        sp_hessian(solver, work->precision, &product, 1);
        const double length = size / sp_field_dot_in(solver, work->precision, product.v, product.out);
        if (!isfinite(length) || (length < 0 && !goal.saddle))
            return false;
        const sp_sum_job advance[] = {update(work, STEP, k > 0, length, DIRECTION),
                                      update(work, RESIDUAL, 1, -length, PRODUCT)};
        sp_norm norms[2] = {0};
        operations->sum(solver->device, advance, 2, norms);
        if (!sp_solver_running(solver) || sqrt(norms[0].max_site_squared) > MAX_TURN)
            return false;
        if (sqrt(norms[1].max_site_squared) <= goal.tolerance / 2)
            break;
        last = size;
    }
    return true;
}

// The gradient and the field must be the point's. False, and the point stays, unless the step lowers its torque.
static bool take_step(sp_solver *solver, sp_point *point, const sp_block *exact, const sp_block *work,
                      sp_newton_goal goal) {
    void *gradient = sp_block_field(exact, GRADIENT), *trial = sp_block_field(exact, TRIAL);
    sp_field_copy(solver, sp_block_field(work, STATE), work->precision, point->m, SP_DOUBLE);
    sp_field_copy(solver, sp_block_field(work, OWN_FIELD), work->precision, sp_block_field(exact, FIELD), SP_DOUBLE);
    sp_field_copy(solver, sp_block_field(work, RESIDUAL), work->precision, gradient, SP_DOUBLE);
    if (!solve(solver, work, goal))
        return false;
    sp_field_copy(solver, gradient, SP_DOUBLE, sp_block_field(work, STEP), work->precision);
    sp_operations_in(solver, SP_DOUBLE)->move(solver->device, &(sp_move_job){trial, point->m, {gradient}, {-1}}, 1);
    const sp_point moved = sp_point_at(solver, trial, gradient, sp_block_field(exact, FIELD));
    if (!(moved.torque < point->torque))
        return false;
    sp_field_copy(solver, point->m, SP_DOUBLE, trial, SP_DOUBLE);
    *point = (sp_point){point->m, moved.energy, moved.torque};
    return true;
}

bool sp_newton_polish(sp_solver *solver, sp_point *point, sp_newton_goal goal) {
    sp_block exact = sp_block_allocate(solver, SP_DOUBLE, EXACT_FIELDS);
    sp_block work = sp_block_allocate(solver, solver->precision, WORKING_FIELDS);
    *point = sp_point_at(solver, point->m, sp_block_field(&exact, GRADIENT), sp_block_field(&exact, FIELD));
    for (int step = 0; step < MAX_STEPS && sp_solver_report(solver, point->torque) && point->torque > goal.tolerance;
         step++)
        if (!take_step(solver, point, &exact, &work, goal))
            break;
    sp_block_release(solver, &work);
    sp_block_release(solver, &exact);
    return sp_solver_running(solver) && point->torque <= goal.tolerance;
}
