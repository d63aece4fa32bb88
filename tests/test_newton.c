// Newton's method for points that are all but stationary.
#include "solve/newton.h"
#include "support/back_ends.h"
#include "support/text_problem.h"

#include <math.h>

// The uniform state along x is a minimum, or with a negative Ku1 a saddle. The moments differ.
static const char WIRE[] = "mesh = { cells = (30, 1, 1); cell_size = (1e-9, 1e-9, 1e-9); }; demag = false;"
                           "material = { Ms = 8e5; A = 1e-11; Ku1 = 1e5; u_axis = (1, 0, 0); };"
                           "regions = ( { shape = \"box\"; size = (8e-9, 1e-9, 1e-9); material = { Ms = 3e5; }; } );"
                           "initial = { type = \"uniform\"; m = (1, 0, 0); };";

typedef struct {
    bool arrived;
    double torque_before, torque;
    double tilt; // the largest, from x
} outcome;

static outcome polish_from(double tilt, const char *const *overrides, bool saddle, bool double_only) {
    sp_problem problem = text_problem(WIRE, overrides);
    const int64_t sites = problem.hamiltonian.sites;
    double *m = problem.initial.m;
    for (int64_t site = 0; site < sites; site++) {
        m[site] = cos(tilt * cos(0.2 * (double)site));
        m[sites + site] = sin(tilt * cos(0.2 * (double)site));
    }
    sp_solver *solver =
        open_solver(&problem, (sp_solver_options){.backend = SP_BACKEND_CPU, .double_only = double_only});
    sp_block state = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_point point = {.m = state.memory};
    solver->device->upload(solver->device, point.m, m);
    sp_point_evaluate(solver, &point);
    outcome result = {.torque_before = point.torque};
    result.arrived = sp_newton_polish(solver, &point, (sp_newton_goal){1e-10, saddle});
    const sp_point reported = point;
    sp_point_evaluate(solver, &point);
    cr_expect(reported.energy == point.energy && reported.torque == point.torque);
    result.torque = point.torque;
    solver->device->download(solver->device, m, point.m);
    for (int64_t site = 0; site < sites; site++)
        result.tilt = fmax(result.tilt, hypot(m[sites + site], m[2 * sites + site]));
    sp_block_release(solver, &state);
    sp_solver_close(solver);
    sp_problem_free(&problem);
    return result;
}

Test(newton, arrives_at_a_minimum_or_a_saddle_nearby) {
    for (int variant = 0; variant < 4; variant++) {
        const bool saddle = variant % 2;
        const outcome result = polish_from(1e-3, saddle ? OVERRIDES("material.Ku1=-2e4") : NULL, saddle, variant >= 2);
        cr_expect(result.arrived, "variant %d", variant);
        cr_expect_leq(result.torque, 1e-10);
        cr_expect_lt(result.tilt, 1e-8);
    }
}

Test(newton, does_not_take_a_saddle_for_a_minimum) {
    cr_expect_not(polish_from(1e-3, OVERRIDES("material.Ku1=-2e4"), false, false).arrived);
}

Test(newton, leaves_a_distant_point_where_it_is) {
    const outcome result = polish_from(0.3, NULL, false, false);
    cr_expect_not(result.arrived);
    cr_expect_eq(result.torque, result.torque_before);
}
