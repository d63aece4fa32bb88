#include "solve/minimise/relax.h"

#include "solve/device/fourth.h"
#include "solve/minimise/valley.h"

#include <math.h>

// Near a switching field a minimum is soft and its barrier tiny, and which that is will only be known later. So a
// relaxation goes on past its tolerance, as long as that comes cheaply.
enum { EXTRA_ITERATIONS = 60 };

// Most relaxations are over in so many iterations, and gain nothing from a longer history, which doubles their cost.
enum { QUICK_ITERATIONS = 60, QUICK_DEPTH = 2 };

bool sp_flow(sp_solver *solver, sp_minimiser *minimiser, double target, sp_flow_watcher *watch, void *data) {
    bool followed = false;
    for (int iteration = 0; iteration <= SP_SEARCH_ITERATIONS; iteration++) {
        sp_minimisers_update_gradients(solver, &minimiser, 1);
        const double torque = sqrt(minimiser->evaluation.max_torque_squared);
        if (!sp_solver_report(solver, torque))
            return false;
        const sp_flow_order order = watch(solver, minimiser, torque, data);
        if (order == SP_FLOW_NO_MORE)
            return true;
        if (order == SP_FLOW_FROM_THERE || iteration == SP_SEARCH_ITERATIONS)
            continue;
        sp_minimisers_find_directions(solver, &minimiser, 1);
        sp_minimisers_flow(solver, &minimiser, 1);
        if (order == SP_FLOW_OR_FOLLOW_VALLEY && !followed && sp_is_in_valley(solver, minimiser)) {
            followed = true;
            iteration += sp_valley_follow(solver, minimiser, target);
        }
    }
    return false;
}

typedef struct {
    sp_precision precision;
    double stride;
    double tolerance, target; // torques: the one that must be reached, and the one at which to stop
    int max_iterations;
    int iterations, extra; // so far, and of them within the tolerance
} stage;

static sp_flow_order watch_relaxation(sp_solver *solver, sp_minimiser *minimiser, double torque, void *data) {
    (void)solver;
    stage *s = data;
    if (s->iterations == 0)
        minimiser->stiffening = torque / s->stride;
    if (!(torque > s->target) || s->iterations == s->max_iterations ||
        (torque <= s->tolerance && ++s->extra > EXTRA_ITERATIONS))
        return SP_FLOW_NO_MORE;
    s->iterations++;
    return s->precision == SP_DOUBLE && torque > s->tolerance ? SP_FLOW_OR_FOLLOW_VALLEY : SP_FLOW_ON;
}

static int flow_with_depth(sp_solver *solver, sp_point *point, stage s, int depth, int max_iterations) {
    sp_block block = sp_block_allocate(solver, s.precision, sp_minimiser_field_count(depth));
    sp_minimiser minimiser = sp_minimiser_in(&block, 0, depth);
    minimiser.stride = minimiser.max_stride = s.stride;
    s.max_iterations = max_iterations;
    sp_minimiser_place(solver, &minimiser, point->m, SP_DOUBLE);
    sp_flow(solver, &minimiser, s.target, watch_relaxation, &s);
    if (minimiser.trial.fraction > 0) // a state that never moved keeps its digits
        sp_state_copy(solver, point->m, SP_DOUBLE, sp_minimiser_state(&minimiser), s.precision);
    *point = (sp_point){point->m, minimiser.energy, sqrt(minimiser.evaluation.max_torque_squared)};
    sp_block_release(solver, &block);
    return s.iterations;
}

static int relax_to(sp_solver *solver, sp_point *point, stage s) {
    const int iterations = flow_with_depth(solver, point, s, QUICK_DEPTH, QUICK_ITERATIONS);
    if (point->torque <= s.target || !sp_solver_running(solver))
        return iterations;
    return iterations + flow_with_depth(solver, point, s, solver->memory.search_depth, SP_SEARCH_ITERATIONS);
}

// As far as single precision reaches, and the rest in double.
int sp_relax(sp_solver *solver, sp_point *point, double stride) {
    const double tolerance = sp_torque_tolerance(solver);
    const double rough = fmax(tolerance, 30 * sp_torque_noise(solver, SP_SINGLE));
    const double target = fmax(1e-3 * tolerance, 10 * sp_torque_noise(solver, SP_DOUBLE));
    const int iterations = relax_to(solver, point, (stage){solver->precision, stride, rough, .target = rough});
    sp_fold(solver, point->m, point->m, NULL);
    return iterations + relax_to(solver, point, (stage){SP_DOUBLE, stride, tolerance, .target = target});
}

void sp_point_evaluate(sp_solver *solver, sp_point *point) {
    const sp_evaluation evaluation = sp_evaluate_one(solver, point->m);
    *point = (sp_point){point->m, sp_energy_of(&evaluation), sqrt(evaluation.max_torque_squared)};
}
