// From a band's top to a saddle, and down from it: sharp ridges, plateaus, and closed valleys.
#include "solve/stationary/descent.h"
#include "support/back_ends.h"
#include "support/text_problem.h"

#include <math.h>
#include <string.h>

// An easy plane is level all the way round, which takes 16 hops.
TEST_BACK_ENDS(a_descent_does_not_circle_a_closed_valley_for_long) {
    sp_problem problem = text_problem("mesh = { cells = (1, 1, 1); cell_size = (5e-9, 5e-9, 5e-9); }; demag = false;"
                                      "material = { Ms = 1e6; A = 1e-11; Ku1 = -5e5; };",
                                      NULL);
    sp_solver *solver = open_solver(&problem, (sp_solver_options){.backend = backend, .threads = 1});
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 2);
    sp_saddle saddle = {{.m = block.memory}, sp_block_field(&block, 1), {.count = 1}, .height = 0.5};
    sp_upload(solver, saddle.point.m, (double[]){1, 0, 0});
    sp_upload(solver, saddle.mode, (double[]){0, 1, 0});
    sp_point_evaluate(solver, &saddle.point);
    sp_descent descents[2];
    cr_expect_not(sp_descend_both_ways(solver, &(sp_known){.precision = SP_DOUBLE}, &saddle, 1, 0.5, descents));
    cr_expect_lt(sp_solver_evaluations(solver), 1000, "%ld", sp_solver_evaluations(solver));
    sp_descent_free(solver, &descents[0]);
    sp_descent_free(solver, &descents[1]);
    sp_block_release(solver, &block);
    sp_solver_close(solver);
    sp_problem_free(&problem);
}

static double barrier_of(sp_backend_choice backend, const char *config) {
    sp_problem problem = text_problem(config, NULL);
    sp_path path = solve_path(&problem, (sp_solver_options){.backend = backend, .threads = 1});
    cr_assert_eq(path.outcome, SP_CONVERGED, "%s", path.explanation);
    const double barrier = barrier_from(&path, 0);
    sp_path_free(&path);
    sp_problem_free(&problem);
    return barrier;
}

// Nine legs of 41 atoms, joined at alternate ends, have the wall of a straight chain.
TEST_BACK_ENDS(a_wall_crosses_a_meander_that_is_far_longer_than_its_box) {
    static const char REST[] =
        "material = { mu_s = 2; J = 10; Ku1 = 0.4; Ku1_second = -0.1; }; initial = { type = \"uniform\"; m = (0, 0, "
        "1); }; final = { type = \"uniform\"; m = (0, 0, -1); }; path = { explore = false; };";
    char config[4096] = "lattice = { type = \"square\"; constant = 3e-10; cells = (41, 17, 1); }; geometry = { shape = "
                        "\"union\"; shapes = (";
    for (int row = 0; row < 17; row++) {
        const size_t used = strlen(config);
        snprintf(config + used, sizeof config - used,
                 "{ shape = \"box\"; size = (%g, 3e-10, 1e-8); center = (%g, %g, 0); }%s%s", row % 2 ? 3e-10 : 1.23e-8,
                 row % 2 ? (2 - row % 4) * 6e-9 : 0, (row - 8) * 3e-10, row < 16 ? "," : "); };", row < 16 ? "" : REST);
    }
    const double bent = barrier_of(backend, config);
    snprintf(config, sizeof config, "lattice = { type = \"square\"; constant = 3e-10; cells = (100, 1, 1); }; %s",
             REST);
    cr_expect_float_eq(bent / barrier_of(backend, config), 1, 1e-4);
}

// The skyrmion's escape starts from a well at the edge, to which the band at first leads only over a collapse, which is
// 24% higher.
TEST_BACK_ENDS(a_way_to_a_new_minimum_is_laid_anew_before_its_saddle_is_sought) {
    skip_if_sanitized();
    const double barrier = barrier_of(
        backend, "lattice = { type = \"hexagonal\"; constant = 3e-10; cells = (31, 31, 1); };"
                 "material = { mu_s = 1; J = (1, -0.4); Ku1 = 0.03; }; field = (0, 0, 1.2);"
                 "initial = { type = \"skyrmion\"; radius = 9e-10; }; final = { type = \"uniform\"; m = (0, 0, 1); };");
    cr_expect_float_eq(barrier / (1.1426 * 1.602177e-22), 1, 2e-3);
}

// Its Bloch points open between two images, and every state has zero modes. No independent figure is known: bands that
// start at their highest image reach the same saddle, and the next mechanism is 2.2% higher.
TEST_BACK_ENDS(a_hopfion_collapses_over_its_sharp_ridge) {
    skip_if_sanitized();
    const double barrier = barrier_of(
        backend, "lattice = { type = \"sc\"; constant = 3e-10; cells = (20, 20, 20); periodic = (true, true, true); };"
                 "material = { mu_s = 1; J = (1, 0.188, -0.274, -0.161); };"
                 "initial = { type = \"hopfion\"; radius = 1.5e-9; }; final = { type = \"uniform\"; m = (0, 0, 1); };");
    cr_expect_float_eq(barrier / 6.67331e-22, 1, 2e-3);
}
