// From a band's top to a saddle, and down from it: sharp ridges, copies of a minimum, and closed valleys.
#include "solve/stationary/descent.h"
#include "support/back_ends.h"
#include "support/text_problem.h"

#include <math.h>

// Its easy axis is z, and its hard axis y.
static const char ONE_SPIN[] =
    "mesh = { cells = (1, 1, 1); cell_size = (5e-9, 5e-9, 5e-9); }; demag = false;"
    "material = { Ms = 1e6; A = 1e-11; Ku1 = 5e5; Ku1_second = -1e5; u_axis_second = (0, 1, 0); };";

typedef struct {
    bool landed;
    int64_t evaluations;
    int reached;
    double lowest_mode; // of that minimum
} outcome;

// From m = x along the mode, where only the minimum m = z is known, with a lowest mode that it does not have.
static outcome descend(sp_backend_choice backend, const char *const *overrides, const double mode[3],
                       double curvature) {
    sp_problem problem = text_problem(ONE_SPIN, overrides);
    sp_solver *solver = open_solver(&problem, (sp_solver_options){.backend = backend, .threads = 1});
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 3);
    sp_point minimum = {.m = sp_block_field(&block, 2)};
    sp_saddle saddle = {{.m = block.memory}, sp_block_field(&block, 1), {1, 0, {curvature}, {curvature / 2}}, 0.5};
    sp_upload(solver, saddle.point.m, (double[]){1, 0, 0});
    sp_upload(solver, saddle.mode, mode);
    sp_upload(solver, minimum.m, (double[]){0, 0, 1});
    sp_point_evaluate(solver, &saddle.point);
    sp_point_evaluate(solver, &minimum);
    const sp_known known = {&(sp_minimum){&minimum, &(sp_spectrum){2, -1, {7, 8}, {3.5, 4}}}, 1,
                            .precision = SP_DOUBLE};
    sp_descent descents[2];
    outcome got = {.landed = sp_descend_both_ways(solver, &known, &saddle, 1, 0.5, descents)};
    got.evaluations = sp_solver_evaluations(solver);
    got.reached = descents[0].reached;
    got.lowest_mode = descents[0].spectrum.values[0];
    sp_descent_free(solver, &descents[0]);
    sp_descent_free(solver, &descents[1]);
    sp_block_release(solver, &block);
    sp_solver_close(solver);
    sp_problem_free(&problem);
    return got;
}

TEST_BACK_ENDS(a_copy_of_a_known_minimum_has_its_modes_and_any_other_its_own) {
    const outcome copy = descend(backend, NULL, (double[]){0, 0, 1}, -1);
    cr_expect(copy.landed && copy.reached == SP_NEW_MINIMUM);
    cr_expect_eq(copy.lowest_mode, 7);
    const outcome other = descend(backend, OVERRIDES("field=(0, 0, 1e-6)"), (double[]){0, 0, 1}, -1);
    cr_expect(other.landed && other.reached == SP_NEW_MINIMUM);
    cr_expect_float_eq(other.lowest_mode, 2 * 5e5 / 1e6, 1e-4);
}

// An easy plane is level all the way round, which takes 16 hops.
TEST_BACK_ENDS(a_descent_does_not_circle_a_closed_valley_for_long) {
    const outcome got =
        descend(backend, OVERRIDES("material.Ku1=-5e5", "material.Ku1_second=0"), (double[]){0, 1, 0}, 0);
    cr_expect_not(got.landed);
    cr_expect_lt(got.evaluations, 1000, "%ld", got.evaluations);
}

// Its Bloch points open between two images, and every state has zero modes. No independent figure is known: bands that
// start at their highest image reach the same saddle, and the next mechanism is 2.2% higher.
TEST_BACK_ENDS(a_hopfion_collapses_over_its_sharp_ridge) {
    skip_if_sanitized();
    sp_problem problem = text_problem(
        "lattice = { type = \"sc\"; constant = 3e-10; cells = (20, 20, 20); periodic = (true, true, true); };"
        "material = { mu_s = 1; J = (1, 0.188, -0.274, -0.161); };"
        "initial = { type = \"hopfion\"; radius = 1.5e-9; }; final = { type = \"uniform\"; m = (0, 0, 1); };",
        NULL);
    sp_path path = solve_path(&problem, (sp_solver_options){.backend = backend, .threads = 1});
    cr_assert_eq(path.outcome, SP_CONVERGED, "%s", path.explanation);
    cr_expect_float_eq(barrier_from(&path, 0) / 6.67331e-22, 1, 2e-3);
    sp_path_free(&path);
    sp_problem_free(&problem);
}
