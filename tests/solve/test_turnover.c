// The losses of orbits from a saddle, against closed forms, and the turnover factor.
#include "base/constants.h"
#include "solve/rate/nearby/turnover.h"
#include "support/back_ends.h"
#include "support/text_problem.h"

#include <math.h>
#include <stdlib.h>

TestSuite(cpu, .timeout = 300);
TestSuite(cuda, .timeout = 300);

// Its saddle is near x, and its anisotropy field is B_K.
static const char SPIN[] = "mesh = { cells = (1, 1, 1); cell_size = (1e-8, 1e-8, 1e-8); }; demag = false;"
                           "material = { Ms = 1e6; A = 1e-11; Ku1 = 1e5; u_axis_second = (0, 1, 0); alpha = 0.001; };";
static const double KV = 1e-19, B_K = 0.2, ALPHA = 0.001, ENOUGH = KV;

typedef struct {
    double losses_J[2];
    int64_t evaluations;
} orbits;

// All spins at this angle from z towards x, but for those of a second sublattice.
static double *uniform(const sp_problem *problem, double angle) {
    const int64_t sites = problem->hamiltonian.sites;
    double *m = calloc(3 * sites, sizeof *m);
    for (int64_t i = 0; i < sites; i++) {
        m[i] = sp_problem_sublattice(problem, i) * sin(angle);
        m[2 * sites + i] = sp_problem_sublattice(problem, i) * cos(angle);
    }
    return m;
}

// From a uniform saddle. The side of `before` is that of +z. The mode points along the path, or with a sense of -1
// against it.
static orbits from_angle(sp_problem problem, sp_solver_options options, double angle, int sense, double enough_J) {
    sp_solver *solver = open_solver(&problem, options);
    double *fields[] = {uniform(&problem, angle), uniform(&problem, angle + sense * SP_PI / 2),
                        uniform(&problem, angle - 0.2), uniform(&problem, angle + 0.2)};
    orbits found = {.evaluations = -sp_solver_evaluations(solver)};
    for (int side = 0; side < 2; side++)
        found.losses_J[side] =
            sp_orbit_loss(solver, fields[0], fields[1], fields[3 - side], fields[2 + side], enough_J);
    found.evaluations += sp_solver_evaluations(solver);
    cr_expect_not(sp_solver_failed(solver));
    for (int k = 0; k < 4; k++)
        free(fields[k]);
    sp_solver_close(solver);
    sp_problem_free(&problem);
    return found;
}

static orbits from_x(sp_backend_choice backend, const char *const *overrides) {
    return from_angle(text_problem(SPIN, overrides), (sp_solver_options){.backend = backend}, SP_PI / 2, 1, ENOUGH);
}

static void expect_both(orbits found, double loss_J, double tolerance) {
    for (int side = 0; side < 2; side++)
        cr_expect(fabs(found.losses_J[side] / loss_J - 1) < tolerance, "%g J, not %g", found.losses_J[side], loss_J);
}

// With a hard axis of d times the easy one's constant, the orbit is half a great circle, and S = 4 K V sqrt(d).
TEST_BACK_ENDS(a_biaxial_spin_loses_alpha_times_its_action) {
    expect_both(from_x(backend, OVERRIDES("material.Ku1_second=-1e3")), ALPHA * 4 * KV * 0.1, 0.03);
    expect_both(from_x(backend, OVERRIDES("material.Ku1_second=-1e5")), ALPHA * 4 * KV, 0.01);
    expect_both(from_x(backend, OVERRIDES("material.Ku1_second=-1e7")), ALPHA * 4 * KV * 10, 0.01);
    expect_both(from_x(backend, OVERRIDES("material.Ku1_second=-1e5", "material.alpha=0.1", "material.gamma=1e10")),
                0.1 * 4 * KV, 0.02);
}

// On the orbit m_z^2 = 2 h (1 - m_x), with h = B / B_K. The integral of |grad E| along it is this series in h.
TEST_BACK_ENDS(so_does_a_spin_in_a_transverse_field) {
    static const double fields[] = {0.004, 0.1, 0.5};
    for (int k = 0; k < 3; k++) {
        const double h = fields[k];
        char field[64];
        snprintf(field, sizeof field, "field[0]=%g", h * B_K);
        const double series = 1 - 13 * h / 6 + 11 * h * h / 8 - 3 * pow(h, 3) / 16 + 7 * pow(h, 4) / 384;
        expect_both(from_x(backend, OVERRIDES(field)), ALPHA * 16 * KV * sqrt(h) * series, 0.02);
    }
}

// This field holds the saddle at sin(angle) = 0.8 and cos(angle) = -0.6, so that the well at +z is the deeper.
Test(cpu, the_sides_are_the_paths_whichever_way_the_mode_points) {
    const char *const *oblique = OVERRIDES("field=(0.04, 0, 0.09)");
    const sp_solver_options options = {.backend = SP_BACKEND_CPU};
    const orbits along = from_angle(text_problem(SPIN, oblique), options, acos(-0.6), 1, ENOUGH),
                 against = from_angle(text_problem(SPIN, oblique), options, acos(-0.6), -1, ENOUGH);
    cr_expect_gt(along.losses_J[0], 2 * along.losses_J[1]);
    for (int side = 0; side < 2; side++)
        cr_expect(fabs(against.losses_J[side] / along.losses_J[side] - 1) < 1e-6);
}

// The halves turn as one, and each loses by its own damping, whatever its moment.
TEST_BACK_ENDS(each_site_has_its_own_damping) {
    static const char half[] = "regions=({shape=\"box\"; size=(5e-9, 1e-8, 1e-8); center=(2.5e-9, 0, 0);"
                               "material={Ms=3e6; Ku1=3e5; Ku1_second=-3e5; alpha=0.01}})";
    const orbits found =
        from_x(backend, OVERRIDES("material.Ku1_second=-1e5", "mesh.cells[0]=2", "mesh.cell_size[0]=5e-9", half));
    expect_both(found, (ALPHA + 3 * 0.01) / 2 * 4 * KV, 0.01);
}

// Its shortest wave is 5,000 times as fast as its precession.
TEST_BACK_ENDS(a_fine_mesh_loses_what_one_cell_does) {
    const orbits found = from_x(
        backend, OVERRIDES("material.Ku1_second=-1e5", "mesh.cells[0]=40", "mesh.cell_size=(2.5e-10, 1e-8, 1e-8)"));
    expect_both(found, ALPHA * 4 * KV, 0.02);
}

// The steps run out early on. This is a fifth of the volume.
Test(cpu, an_orbit_too_slow_to_follow_is_estimated) {
    const orbits found = from_x(SP_BACKEND_CPU, OVERRIDES("material.Ku1_second=-1e3", "material.A=1e-7",
                                                          "mesh.cells[0]=2", "mesh.cell_size[0]=1e-9"));
    expect_both(found, ALPHA * 4 * KV * 0.1 / 5, 0.05);
    cr_expect(found.evaluations > 8000 && found.evaluations < 8100);
}

// A push along the mode also starts the fast half's own precession, whose dips in speed are no approach to a saddle.
Test(cpu, waves_from_the_push_do_not_end_the_orbit) {
    static const char half[] = "regions=({shape=\"box\"; size=(5e-9, 1e-8, 1e-8); center=(2.5e-9, 0, 0);"
                               "material={gamma=2e13}})";
    const orbits found = from_x(
        SP_BACKEND_CPU, OVERRIDES("material.Ku1_second=-1e5", "mesh.cells[0]=2", "mesh.cell_size[0]=5e-9", half));
    cr_expect(found.losses_J[0] > ALPHA * 4 * KV && found.losses_J[1] > ALPHA * 4 * KV);
}

// The Neel vector swings like a pendulum, with the canting e for its momentum: 2 |J| e^2 = 2 K cos^2(angle). Each spin
// feels a gradient of 2 |J| e, so S = 8 sqrt(|J| K) for K << |J|.
TEST_BACK_ENDS(an_antiferromagnet_swings_through_its_well) {
    static const char pair[] = "lattice = { type = \"sc\"; constant = 3e-10; cells = (2, 1, 1); };"
                               "material = { mu_s = 2; J = -100; Ku1 = 1; Ku1_second = -0.5; u_axis_second = (0, 1, 0);"
                               "alpha = 0.001; };";
    const orbits found =
        from_angle(text_problem(pair, NULL), (sp_solver_options){.backend = backend}, SP_PI / 2, 1, SP_MEV);
    expect_both(found, ALPHA * 8 * sqrt(100 * 1) * SP_MEV, 0.02);
}

Test(cpu, an_orbit_along_a_ridge_loses_little_and_ends_soon) {
    const orbits ridge = from_x(SP_BACKEND_CPU, NULL), nearly = from_x(SP_BACKEND_CPU, OVERRIDES("field[0]=1e-7"));
    expect_both(nearly, ridge.losses_J[0], 0.01);
    cr_expect(ridge.losses_J[0] > 0 && ridge.losses_J[0] < ALPHA * 4 * KV / 10);
    cr_expect_lt(ridge.evaluations, 500);
}

Test(cpu, strong_damping_and_a_flat_saddle_lose_enough) {
    const orbits damped = from_x(SP_BACKEND_CPU, OVERRIDES("material.Ku1_second=-1e5", "material.alpha=1")),
                 flat = from_x(SP_BACKEND_CPU, OVERRIDES("material.Ku1_second=-1e5", "material.Ku1=1"));
    for (int side = 0; side < 2; side++)
        cr_expect(damped.losses_J[side] >= ENOUGH && flat.losses_J[side] >= ENOUGH);
}

// A nucleus at the end of a chain sheds spin waves as it shrinks. Damping alone would take under 1e-4 of the barrier.
Test(cpu, spin_waves_take_what_damping_does_not) {
    sp_problem problem = text_problem("lattice = { type = \"sc\"; constant = 3e-10; cells = (30, 1, 1); };"
                                      "material = { mu_s = 2; J = 5; Ku1 = 1; alpha = 1e-6; }; field = (3, 0, -3);"
                                      "initial = { type = \"uniform\"; m = (0, 0, 1); };"
                                      "final = { type = \"uniform\"; m = (0, 0, -1); };",
                                      NULL);
    const sp_solver_options options = {.backend = SP_BACKEND_CPU};
    sp_path path = solve_path(&problem, options);
    const sp_path_image *saddle = path.images + path.saddles[0].image;
    double mode[3 * 30];
    for (int i = 0; i < 3 * 30; i++)
        mode[i] = saddle[1].m[i] - saddle[-1].m[i];
    sp_solver *solver = open_solver(&problem, options);
    cr_expect_gt(sp_orbit_loss(solver, saddle->m, mode, saddle[1].m, saddle[-1].m, INFINITY),
                 0.01 * barrier_from(&path, 0));
    cr_expect_lt(sp_solver_evaluations(solver), 11000);
    sp_solver_close(solver);
    sp_path_free(&path);
    sp_problem_free(&problem);
}

// The integral that defines A, by SciPy's adaptive quadrature.
Test(cpu, the_factor_has_its_values_and_its_limits) {
    static const double values[][2] = {{0.001, 0.00097428225}, {0.1, 0.07708692}, {1, 0.44297831}, {10, 0.9741715}};
    for (int k = 0; k < 4; k++) {
        cr_expect(fabs(sp_turnover_factor(values[k][0], INFINITY) / values[k][1] - 1) < 1e-6);
        cr_expect(fabs(sp_turnover_factor(INFINITY, values[k][0]) / values[k][1] - 1) < 1e-6);
    }
    cr_expect(fabs(sp_turnover_factor(1e-12, 3e-12) / 0.75e-12 - 1) < 1e-4); // A(x) tends to x
    cr_expect_eq(sp_turnover_factor(INFINITY, INFINITY), 1);
    cr_expect_eq(sp_turnover_factor(0, 0), 0);
    cr_expect_eq(sp_turnover_factor(0, INFINITY), 0);
}
