// Windows of a sample, and paths that are first found in one.
#include "model/window.h"
#include "support/back_ends.h"
#include "support/text_problem.h"

#include <math.h>
#include <stdlib.h>

static const sp_solver_options ON_CPU = {.backend = SP_BACKEND_CPU, .threads = 1};

static sp_observables observe(sp_problem *problem, const double *m) {
    sp_solver *solver = open_solver(problem, ON_CPU);
    sp_observables observables;
    cr_assert(sp_solve_energy(solver, m, &observables, NULL, &(sp_error){0}));
    sp_solver_close(solver);
    return observables;
}

// Moves the sites within the rim from `initial` to `final`.
static void expect_same_change_of_energy(const char *text, sp_box box) {
    sp_problem whole = text_problem(text, NULL);
    sp_error error = {0};
    sp_window window;
    cr_assert(sp_window_open(&whole, box, &window, &error), "%s", error.message);
    double *before = sp_window_cut(&window, whole.initial.m, &error);
    double *moved = sp_window_cut(&window, whole.final.m, &error);
    double change = -observe(&whole, whole.initial.m).total_J;
    sp_window_paste(&window, moved, whole.initial.m);
    change += observe(&whole, whole.initial.m).total_J;
    double *after = sp_window_cut(&window, whole.initial.m, &error);
    cr_expect_gt(fabs(change), 1e-22);
    cr_expect_float_eq((observe(&window.problem, after).total_J - observe(&window.problem, before).total_J) / change, 1,
                       1e-10);
    cr_expect_gt(sp_window_miss(&window, before, whole.initial.m), 0.1);
    cr_expect_eq(sp_window_miss(&window, after, whole.initial.m), 0);
    free(before);
    free(moved);
    free(after);
    sp_window_close(&window);
    sp_problem_free(&whole);
}

#define TWO_STATES                                                                                                     \
    "field = (0.1, 0, 0.4); demag = false; initial = { type = \"skyrmion\"; radius = 2e-9; };"                         \
    "final = { type = \"vortex\"; };"

Test(window, has_the_energy_of_the_whole_sample_but_for_a_constant) {
    const char *lattice = "lattice = { type = \"hexagonal\"; constant = 3e-10; cells = (20, 18, 1);"
                          "            periodic = (true, true, false); };"
                          "material = { mu_s = 3; J = (28, -5, -4); D_interfacial = 2; biquadratic = 1; };" TWO_STATES;
    expect_same_change_of_energy(lattice, (sp_box){{3, 2, 0}, {12, 13, 1}});
    expect_same_change_of_energy(lattice, (sp_box){{0, 0, 0}, {20, 11, 1}}); // keeps the period along x
    expect_same_change_of_energy("lattice = { type = \"bcc\"; constant = 3e-10; cells = (9, 8, 7); };"
                                 "material = { mu_s = 2; J = (10, 3); D_bulk = 2; };" TWO_STATES,
                                 (sp_box){{2, 0, 1}, {7, 6, 5}});
    expect_same_change_of_energy(
        "mesh = { cells = (16, 14, 3); cell_size = (1e-9, 1e-9, 1e-9); };"
        "geometry = { shape = \"cylinder\"; size = (16e-9, 14e-9, 3e-9); };"
        "regions = ( { shape = \"box\"; size = (4e-9, 4e-9, 3e-9); material = { Ms = 3e5; Kc1 = 1e5; }; } );"
        "material = { Ms = 8e5; A = 1e-11; Ku1 = 5e5; D_interfacial = 2e-3; };" TWO_STATES,
        (sp_box){{0, 1, 0}, {10, 9, 3}});
}

Test(window, reaches_as_far_as_a_tail_takes_to_fade) {
    enum { CELLS = 400, MIDDLE = 150 };
    const sp_grid chain = {.cells = {CELLS, 1, 1}, .sites = CELLS};
    double motion[CELLS] = {0};
    cr_expect_eq(sp_volume_of(sp_box_for_motion(&chain, motion).cells), 0);
    for (int core = 0; core <= 60; core += 60)
        for (int decay = 2; decay <= 8; decay *= 2) {
            for (int x = 0; x < CELLS; x++)
                motion[x] = fmin(2, exp((double)(core - abs(x - MIDDLE)) / decay));
            const sp_box box = sp_box_for_motion(&chain, motion);
            cr_expect_eq(2 * box.first[0] + box.cells[0] - 1, 2 * MIDDLE);
            cr_expect_float_eq(log10(motion[box.first[0]]), -4, 0.7);
        }
}

// Spirit 2.2.0 gives 38.83 meV for this collapse on 128 x 128 spins.
static const char SKYRMION[] =
    "lattice = { type = \"square\"; constant = 5e-10; cells = (96, 88, 1); };"
    "material = { mu_s = 2; J = 10; D_interfacial = 6; }; field = (0, 0, 25); path = { images = 10; };"
    "initial = { type = \"skyrmion\"; radius = 1.5e-9; center = (-5e-9, 5e-9, 0); };"
    "final = { type = \"uniform\"; m = (0, 0, 1); };";

static void expect_same_points(const sp_stationary_point *found, const sp_stationary_point *wanted, int count) {
    for (int point = 0; point < count; point++) {
        cr_expect_eq(found[point].negative_modes, wanted[point].negative_modes);
        cr_assert_eq(found[point].eigenvalue_count, wanted[point].eigenvalue_count);
        for (int k = 0; k < wanted[point].eigenvalue_count; k++)
            cr_expect_float_eq(found[point].eigenvalues_T[k] / wanted[point].eigenvalues_T[k], 1, 2e-3,
                               "mode %d of point %d", k, point);
    }
}

// Returns the path that was free to use a window.
static sp_path expect_as_on_the_whole_sample(const char *text, const char *const *overrides) {
    sp_problem problem = text_problem(text, overrides);
    sp_solver_options options = ON_CPU;
    const sp_path path = solve_path(&problem, options);
    options.whole_sample = true;
    sp_path whole = solve_path(&problem, options);
    cr_expect_eq(whole.window_sites, 0);
    cr_assert_eq(path.outcome, whole.outcome, "%s", path.explanation);
    cr_assert_eq(path.reason, whole.reason);
    cr_assert_eq(path.saddle_count, whole.saddle_count);
    cr_assert_eq(path.minimum_count, whole.minimum_count);
    if (path.outcome == SP_CONVERGED) {
        cr_expect_float_eq(barrier_from(&path, 0) / barrier_from(&whole, 0), 1, 1e-8);
        expect_same_points(path.saddles, whole.saddles, path.saddle_count);
        expect_same_points(path.minima, whole.minima, path.minimum_count);
    }
    sp_path_free(&whole);
    sp_problem_free(&problem);
    return path;
}

Test(rehearsal, gives_the_collapse_of_a_small_skyrmion) {
    sp_path path = expect_as_on_the_whole_sample(SKYRMION, NULL);
    cr_expect_gt(path.window_sites, 0);
    cr_expect_float_eq(barrier_from(&path, 0) / 1.602176634e-22, 38.83, 0.01);
    cr_expect_leq(path.images[path.saddles[0].image].observables.max_torque_T, 5e-7);
    sp_path_free(&path);
}

// The uniform state's lowest mode, at 22 T, is the saddle's guard. It must not hide the saddle's own at 6.5 T.
Test(rehearsal, gives_the_same_modes_from_the_other_end) {
    skip_if_sanitized();
    sp_path path = expect_as_on_the_whole_sample(
        SKYRMION, OVERRIDES("initial={type=\"uniform\"; m=(0,0,1)}",
                            "final={type=\"skyrmion\"; radius=1.5e-9; core=-1; center=(1e-10,0.5e-10,0)}"));
    cr_expect_gt(path.window_sites, 0);
    cr_expect_float_eq(path.saddles[0].eigenvalues_T[2], 6.472, 0.01);
    sp_path_free(&path);
}

#define WALL_AT(x)                                                                                                     \
    "{ type = \"wall\"; center = (" x ", 0, 0); normal = (1, 0, 0); from = (0, 0, 1); to = (0, 0, -1);"                \
    "  through = (-1, 0, 0); width = 4e-9; }"
#define SPOT_AT(x, width, Ku1)                                                                                         \
    "{ shape = \"box\"; size = (" width ", 2e-9, 1e-9); center = (" x ", 0, 0); material = { Ku1 = " Ku1 "; }; }"
#define NOTCHES SPOT_AT("-20e-9", "8e-9", "3e5") "," SPOT_AT("0", "8e-9", "4e5") "," SPOT_AT("20e-9", "8e-9", "2e5")

#define WALL_ENDS "initial = " WALL_AT("-20e-9") "; final = " WALL_AT("20e-9") ";"
#define WALL_WAY "via = (" WALL_AT("-10e-9") "," WALL_AT("0") "," WALL_AT("10e-9") ");"

// A wall hops from one notch over a second to a third.
static const char WIRE[] = "mesh = { cells = (600, 1, 1); cell_size = (2e-9, 2e-9, 1e-9); }; demag = false;"
                           "material = { Ms = 7e5; A = 1.5e-11; Ku1 = 8e5; D_interfacial = 2e-3; };"
                           "regions = (" NOTCHES ");" WALL_ENDS WALL_WAY;

Test(rehearsal, keeps_the_minima_on_the_way) {
    sp_path path = expect_as_on_the_whole_sample(WIRE, NULL);
    cr_expect_gt(path.window_sites, 0);
    cr_expect_eq(path.saddle_count, 2);
    sp_path_free(&path);
}

#define SOFT_PATCH(x, y, Ku1)                                                                                          \
    "{ shape = \"box\"; size = (14e-9, 14e-9, 1e-9); center = (" x "," y ", 0); material = { Ku1 = " Ku1 "; }; }"

// An easy plane takes 23 T off the field's 25 T, which leaves these patches softer than the saddle's 6.5 T.
Test(rehearsal, finds_all_the_lower_modes_that_lie_outside_the_window) {
    skip_if_sanitized();
    sp_path path = expect_as_on_the_whole_sample(
        SKYRMION,
        OVERRIDES("lattice.periodic=(true,true,false)",
                  "regions=(" SOFT_PATCH("16e-9", "-14e-9", "-1.35") "," SOFT_PATCH("16e-9", "10e-9", "-1.3") ")"));
    cr_expect_gt(path.window_sites, 0);
    cr_expect_lt(path.saddles[0].eigenvalues_T[2], 6);
    sp_path_free(&path);
}

Test(rehearsal, does_not_hide_an_instability_outside_the_window) {
    sp_path path =
        expect_as_on_the_whole_sample(WIRE, OVERRIDES("regions=(" NOTCHES "," SPOT_AT("300e-9", "80e-9", "-3e5") ")"));
    cr_expect_eq(path.reason, SP_REASON_UNSTABLE_END);
    sp_path_free(&path);
}

// Four distant spins are just unstable along the field, and are still sliding off when the rough relaxation ends.
Test(rehearsal, lets_both_ends_slide_off_a_distant_ridge) {
    skip_if_sanitized();
    sp_problem problem =
        text_problem(SKYRMION, OVERRIDES("lattice.cells=(100,100,1)", "initial.center=(-5.1e-9,4.05e-9,0)",
                                         "regions=({shape=\"box\"; size=(1e-9,1e-9,2e-9); center=(15e-9,-15e-9,0); "
                                         "material={Ku1=-8.01002}})"));
    sp_path path = solve_path(&problem, ON_CPU);
    cr_expect_gt(path.window_sites, 0);
    cr_expect_eq(path.saddle_count, 1);
    sp_path_free(&path);
    sp_problem_free(&problem);
}

Test(rehearsal, is_left_out_with_demag) {
    sp_problem problem = text_problem(WIRE, OVERRIDES("demag=true"));
    sp_path path = solve_path(&problem, ON_CPU);
    cr_expect_eq(path.outcome, SP_CONVERGED, "%s", path.explanation);
    cr_expect_eq(path.window_sites, 0);
    sp_path_free(&path);
    sp_problem_free(&problem);
}

static bool count_down(const sp_progress *progress, void *left) {
    (void)progress;
    return --*(int *)left > 0;
}

Test(rehearsal, can_be_interrupted_at_any_time) {
    sp_problem problem = text_problem(WIRE, NULL);
    int left = INT32_MAX;
    sp_solver_options options = {.backend = SP_BACKEND_CPU, .threads = 1, .on_progress = count_down, .context = &left};
    sp_path path = solve_path(&problem, options);
    sp_path_free(&path);
    const int reports = INT32_MAX - left;
    for (int at = 1; at < reports; at += 1 + reports / 40) {
        left = at;
        path = solve_path(&problem, options);
        cr_expect_eq(path.outcome, SP_INTERRUPTED, "at report %d", at);
        sp_path_free(&path);
    }
    sp_problem_free(&problem);
}
