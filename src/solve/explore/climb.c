#include "solve/explore/climb.h"

#include "solve/eigen/modes.h"

#include <math.h>

enum { DEPTH = 4, PATIENCE = 100, MODE_ITERATIONS = 2 };

// Radians. The first push is short, since near a switching field the saddle is close by.
static const double FIRST_REACH = 0.02, MAX_REACH = 0.3;
// On a plateau, this part of the height is left to gain or lose.
static const double LEVEL = 2e-6;

// Turns the axis part of the way to the lowest mode, or all the way if that curves down. Returns its largest vector.
static double turn_axis(sp_solver *solver, const sp_minimiser *minimiser, sp_modes *lowest, double yielding) {
    void *axis = sp_minimiser_axis(minimiser), *mode = sp_modes_vector(lowest, 0);
    const void *m = sp_minimiser_state(minimiser);
    sp_field_normalise(solver, axis, m);
    sp_field_copy(solver, mode, SP_DOUBLE, axis, SP_DOUBLE);
    sp_modes_move_to(solver, lowest, m);
    sp_modes_refine(solver, lowest, 0.05, 0, MODE_ITERATIONS);
    // In proportion to what it has of the mode already, or rounding would turn any exact mode away.
    const double part = lowest->values[0] < 0 ? 1 : yielding, overlap = sp_field_dot(solver, axis, mode);
    sp_sum(solver, SP_DOUBLE, &(sp_sum_job){axis, NULL, {axis, mode}, {1 - part, part * overlap}}, 1, NULL);
    return sp_field_normalise(solver, axis, m);
}

static void update(sp_solver *solver, sp_minimiser *minimiser) {
    sp_minimisers_evaluate(solver, &minimiser, 1);
    sp_minimisers_update_gradients(solver, &minimiser, 1);
    sp_minimisers_find_directions(solver, &minimiser, 1);
}

// Pushes until the energy curves down or levels out. Returns the length of the last push, or 0 if the state slides back
// or has had the time to move a wall through the whole sample.
static double push_up(sp_solver *solver, sp_minimiser *minimiser, sp_modes *lowest, sp_push_style style, double base,
                      double ceiling) {
    const int *cells = solver->problem->hamiltonian.cells;
    const double least = sp_barrier_guess(solver), pushes = PATIENCE + 2 * fmax(cells[0], fmax(cells[1], cells[2]));
    double reach = FIRST_REACH, highest = 0;
    for (int push = 0; push < pushes && sp_solver_report(solver, minimiser->force); push++) {
        const double length = reach / turn_axis(solver, minimiser, lowest, style.yielding);
        // A lattice leaves shallow ripples in the way of a skyrmion or a wall. Near the minimum, these are pushed over.
        const double height = push > 0 ? minimiser->energy - base : 0;
        if (lowest->values[0] < (height < least ? -1e-3 * solver->scales.local : 0) ||
            (height > least && fabs(minimiser->slope * length) / 2 + minimiser->predicted_decrease < LEVEL * height))
            return length;
        highest = fmax(highest, height);
        if (!isfinite(length) || height < 0.1 * highest - 1e-2 * least || base + height > ceiling)
            break;
        const sp_move_job move = {sp_minimiser_next_state(minimiser),
                                  sp_minimiser_state(minimiser),
                                  {sp_minimiser_axis(minimiser)},
                                  {length}};
        sp_move(solver, SP_DOUBLE, &move, 1);
        sp_minimiser_jump(minimiser, false);
        update(solver, minimiser);
        for (int step = 0;
             step < style.relaxations || (minimiser->trial.state == SP_REJECTED && sp_solver_running(solver)); step++) {
            sp_minimisers_step(solver, &minimiser, 1);
            update(solver, minimiser);
        }
        reach = fmin(1.5 * reach, MAX_REACH);
    }
    return 0;
}

bool sp_climb(sp_solver *solver, const sp_point *minimum, sp_push_style style, double ceiling, sp_saddle *saddle) {
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, sp_minimiser_field_count(DEPTH));
    sp_modes lowest = sp_modes_open(solver, 1, 0);
    sp_minimiser minimiser = sp_minimiser_in(&block, 0, DEPTH);
    minimiser.has_axis = true;
    minimiser.angle_limit = MAX_REACH;
    minimiser.stiffening = style.stiffening * solver->scales.local;
    sp_minimiser_place(solver, &minimiser, minimum->m, SP_DOUBLE);
    sp_field_copy(solver, sp_minimiser_axis(&minimiser), SP_DOUBLE, saddle->mode, SP_DOUBLE);
    const double reach = push_up(solver, &minimiser, &lowest, style, minimum->energy, ceiling);
    sp_field_copy(solver, saddle->point.m, SP_DOUBLE, sp_minimiser_state(&minimiser), SP_DOUBLE);
    sp_field_copy(solver, saddle->mode, SP_DOUBLE, sp_minimiser_axis(&minimiser), SP_DOUBLE);
    sp_modes_close(solver, &lowest);
    sp_block_release(solver, &block);

    const double height = minimiser.energy - minimum->energy;
    const sp_saddle_limits limits = {minimum->energy + 0.02 * fmax(height, 0), ceiling, reach,
                                     sp_torque_tolerance(solver), .rough = true};
    const bool found = reach > 0 && sp_saddle_find(solver, saddle, limits);
    saddle->height = saddle->point.energy - minimum->energy;
    return found && saddle->height > 0;
}
