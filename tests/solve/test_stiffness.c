// Samples whose stiffnesses differ by many orders: the preconditioner, the eigensolver and the relaxation.
#include "base/constants.h"
#include "solve/device/precondition.h"
#include "solve/eigen/modes.h"
#include "support/back_ends.h"
#include "support/text_problem.h"

#include <math.h>
#include <string.h>

enum { CELLS = 1000 };

// Exchange is 60,000 times the shift, which takes a polynomial of degree 245.
static const char FINE_WIRE[] = "mesh = { cells = (1000, 1, 1); cell_size = (1e-10, 1e-9, 1e-9); }; demag = false;"
                                "material = { Ms = 8e5; A = 1.5e-11; Ku1 = 2e5; };";

// The factor by which the preconditioner multiplies a standing wave across m = z.
static double response(sp_solver *solver, sp_precision precision, int nodes) {
    enum { STATE, WAVE, OUT, SCRATCH, FIELDS };
    double m[3][CELLS] = {{0}}, wave[3][CELLS] = {{0}}, products[2] = {0};
    for (int i = 0; i < CELLS; i++) {
        m[2][i] = 1;
        wave[0][i] = cos(SP_PI * nodes * (i + 0.5) / CELLS);
    }
    sp_block block = sp_block_allocate(solver, precision, FIELDS);
    void *state = sp_block_field(&block, STATE), *in = sp_block_field(&block, WAVE), *out = sp_block_field(&block, OUT);
    sp_field_upload(solver, state, precision, (double *)m);
    sp_field_upload(solver, in, precision, (double *)wave);
    sp_precondition(solver, precision, SP_CLOSE_INVERSE,
                    &(sp_precondition_job){out, sp_block_field(&block, SCRATCH), in, state, 0}, 1);
    sp_gram(solver, precision, (sp_gram_job[]){{in, in}, {out, out}}, 2, 1, 1, products);
    cr_assert(sp_solver_running(solver));
    sp_block_release(solver, &block);
    return sqrt(products[1] / products[0]);
}

TEST_BACK_ENDS(a_preconditioner_of_high_degree_keeps_its_bound_in_single_precision) {
    sp_problem problem = text_problem(FINE_WIRE, NULL);
    sp_solver *solver = open_solver(&problem, (sp_solver_options){.backend = backend, .threads = 1});
    for (int nodes = 0; nodes < CELLS; nodes = 3 * nodes + 1) {
        const double exchange = 2 * 1.5e-11 / 8e5 * pow(2 * sin(SP_PI * nodes / (2 * CELLS)) / 1e-10, 2);
        const double exact = 1 / (sp_precondition_shift(solver) + exchange), found = response(solver, SP_DOUBLE, nodes);
        cr_expect_float_eq(found / exact, 1, 1 / cosh(2 * SP_CLOSE_INVERSE), "%d nodes", nodes);
        cr_expect_float_eq(response(solver, SP_SINGLE, nodes) / found, 1, 0.02, "%d nodes", nodes);
    }
    sp_solver_close(solver);
    sp_problem_free(&problem);
}

static const char FILM[] =
    "mesh = { cells = (64, 64, 1); cell_size = (2.3e-9, 2.3e-9, 1.4e-9); periodic = (true, true, false); };"
    "material = { Ms = 7e5; A = 1.8e-11; Ku1 = 6.5e5; D_interfacial = 4e-3; }; demag = false;"
    "initial = { type = \"skyrmion\"; radius = 8e-9; }; final = { type = \"uniform\"; m = (0, 0, 1); };";

// At the saddle of a collapse, three modes a few cells wide lie below the spin waves, which begin near 2 Ku1 / Ms.
TEST_BACK_ENDS(small_modes_are_found_before_the_spin_waves_have_roughly_converged) {
    skip_if_sanitized();
    const sp_solver_options options = {.backend = backend, .threads = 1};
    sp_problem problem = text_problem(FILM, NULL);
    sp_path path = solve_path(&problem, options);
    cr_assert_eq(path.outcome, SP_CONVERGED, "%s", path.explanation);
    sp_solver *solver = sp_solver_open(&problem, &options, &(sp_error){0});
    sp_block state = sp_block_allocate(solver, SP_DOUBLE, 1);
    solver->device->upload(solver->device, state.memory, path.images[path.saddles[0].image].m);
    sp_modes modes = sp_modes_open(solver, 3, 1);
    sp_modes_move_to(solver, &modes, state.memory);
    cr_assert(sp_modes_solve(solver, &modes, 0, 0.05, 0, 100));
    cr_expect_lt(modes.values[0], 0);
    cr_expect(modes.values[1] > 0 && modes.values[2] < 0.1, "%g and %g T", modes.values[1], modes.values[2]);
    cr_expect_float_eq(modes.values[3], 2 * 6.5e5 / 7e5, 0.2);
    sp_modes_close(solver, &modes);
    sp_block_release(solver, &state);
    sp_solver_close(solver);
    sp_path_free(&path);
    sp_problem_free(&problem);
}

// The lattice hardly pins this skyrmion, which starts off its place.
static const char PINNED[] =
    "lattice = { type = \"square\"; constant = 5e-10; cells = (32, 32, 1); periodic = (true, true, false); };"
    "material = { mu_s = 2; J = 10; D_interfacial = 6; }; field = (0, 0, 20);"
    "initial = { type = \"skyrmion\"; radius = 1.5e-9; core = -1; center = (2e-10, 1e-10, 0); };";

static sp_relaxation relax_with_room(sp_backend_choice backend, double fields) {
    sp_problem problem = text_problem(PINNED, NULL);
    sp_solver *solver = open_solver(&problem, (sp_solver_options){.backend = backend, .threads = 1});
    solver->device->taken = 0;
    solver->device->capacity = solver->device->bytes + (int64_t)(fields * 24 * (double)solver->device->stride);
    sp_relaxation relaxation;
    sp_error error = {0};
    cr_assert(sp_solve_relax(solver, problem.initial.m, &relaxation, &(sp_warnings){0}, &error), "%s", error.message);
    cr_expect_eq(relaxation.outcome, SP_CONVERGED);
    sp_solver_close(solver);
    sp_problem_free(&problem);
    return relaxation;
}

TEST_BACK_ENDS(a_valley_is_followed_if_there_is_room_and_leads_to_the_same_minimum) {
    const sp_relaxation followed = relax_with_room(backend, 1000), crawled = relax_with_room(backend, 50);
    cr_expect_float_eq(followed.observables.total_J / crawled.observables.total_J, 1, 1e-12);
    cr_expect_lt(followed.evaluations, crawled.evaluations, "%ld against %ld", followed.evaluations,
                 crawled.evaluations);
}

Test(cpu, memory_beyond_the_capacity_is_refused) {
    sp_problem problem = text_problem(PINNED, NULL);
    sp_solver *solver = open_solver(&problem, (sp_solver_options){.backend = SP_BACKEND_CPU, .threads = 1});
    solver->device->capacity = solver->device->bytes + 100000;
    sp_error error = {0};
    cr_expect_not(sp_solve_relax(solver, problem.initial.m, &(sp_relaxation){0}, &(sp_warnings){0}, &error));
    cr_expect(error.status == SPINPASS_MACHINE_FAILED && strstr(error.message, "out of memory"), "%s", error.message);
    sp_solver_close(solver);
    sp_problem_free(&problem);
}

// A combination that had shrunk to nothing would have no residual, and so pass for a mode.
TEST_BACK_ENDS(modes_stay_orthonormal_however_long_they_are_iterated) {
    enum { COUNT = 6 };
    sp_problem problem = text_problem(PINNED, OVERRIDES("lattice.cells=(20,20,1)"));
    sp_solver *solver = open_solver(&problem, (sp_solver_options){.backend = backend, .threads = 1});
    sp_block state = sp_block_allocate(solver, SP_DOUBLE, 1);
    solver->device->upload(solver->device, state.memory, problem.initial.m);
    sp_modes modes = sp_modes_open(solver, COUNT - 1, 1);
    sp_modes_move_to(solver, &modes, state.memory);
    cr_assert(sp_modes_solve(solver, &modes, 0, 1e-6, 1e-8, 1000));
    const sp_modes converged = modes;
    sp_modes_solve(solver, &modes, 0, 0, 0, 300);
    for (int j = 0; j < COUNT; j++) {
        cr_expect_float_eq(modes.values[j], converged.values[j], 1e-6, "mode %d", j);
        for (int i = 0; i <= j; i++)
            cr_expect_float_eq(sp_field_dot(solver, sp_modes_vector(&modes, i), sp_modes_vector(&modes, j)), i == j,
                               1e-8);
    }
    sp_modes_close(solver, &modes);
    sp_block_release(solver, &state);
    sp_solver_close(solver);
    sp_problem_free(&problem);
}

enum { SIDE = 24, ATOMS = SIDE * SIDE * SIDE };

// The shells cancel the stiffness of long waves to 1%, so exchange goes as k^4.
static const char COMPETING[] =
    "lattice = { type = \"sc\"; constant = 3e-10; cells = (24, 24, 24); periodic = (true, true, true); };"
    "material = { mu_s = 1; J = (1, 0.188, -0.274, -0.161); }; demag = false;";

// In tesla: the sum of J (1 - cos k . r) over the four shells.
static double competing_exchange(const double k[3]) {
    const double x = cos(k[0]), y = cos(k[1]), z = cos(k[2]), meV = 1.602176634e-22 / SP_BOHR_MAGNETON;
    return meV * (2 * (3 - x - y - z) + 0.188 * 4 * (3 - x * y - y * z - z * x) - 0.274 * 8 * (1 - x * y * z) -
                  0.161 * 4 * (3 - x * x - y * y - z * z));
}

// The factor by which the preconditioner multiplies a plane wave across m = z.
static double response_to_wave(sp_solver *solver, sp_precision precision, double stiffening, const double k[3]) {
    enum { STATE, WAVE, OUT, SCRATCH, FIELDS };
    static double m[3][ATOMS], wave[3][ATOMS];
    for (int i = 0; i < ATOMS; i++) {
        const int x = i % SIDE, y = i / SIDE % SIDE, z = i / (SIDE * SIDE);
        m[2][i] = 1;
        wave[0][i] = cos(k[0] * x + k[1] * y + k[2] * z);
    }
    sp_block block = sp_block_allocate(solver, precision, FIELDS);
    void *state = sp_block_field(&block, STATE), *in = sp_block_field(&block, WAVE), *out = sp_block_field(&block, OUT);
    sp_field_upload(solver, state, precision, (double *)m);
    sp_field_upload(solver, in, precision, (double *)wave);
    sp_precondition(solver, precision, SP_CLOSE_INVERSE,
                    &(sp_precondition_job){out, sp_block_field(&block, SCRATCH), in, state, stiffening}, 1);
    const double factor = sp_field_dot_in(solver, precision, in, out) / sp_field_dot_in(solver, precision, in, in);
    sp_block_release(solver, &block);
    return factor;
}

TEST_BACK_ENDS(the_nearest_neighbours_invert_the_exchange_of_four_shells) {
    static const int waves[][3] = {{0, 0, 0},  {1, 0, 0},  {1, 1, 1}, {3, 1, 0},   {4, 4, 4},
                                   {12, 0, 0}, {12, 5, 2}, {6, 6, 6}, {12, 12, 0}, {12, 12, 12}};
    static const double stiffenings[] = {0, 0.7, 40, 1e5};
    sp_problem problem = text_problem(COMPETING, NULL);
    sp_solver *solver = open_solver(&problem, (sp_solver_options){.backend = backend, .threads = 1});
    cr_assert_not_null(solver->fitted);
    cr_expect_eq(solver->device->strong->most_links, 6);
    for (size_t w = 0; w < sizeof waves / sizeof *waves; w++)
        for (size_t s = 0; s < sizeof stiffenings / sizeof *stiffenings; s++) {
            const double unit = 2 * SP_PI / SIDE, k[3] = {unit * waves[w][0], unit * waves[w][1], unit * waves[w][2]};
            const double found = response_to_wave(solver, SP_DOUBLE, stiffenings[s], k);
            const double product = found * (sp_precondition_shift(solver) + stiffenings[s] + competing_exchange(k));
            cr_expect_float_eq(product, 1, 0.6, "wave %zu at %g T: %g", w, stiffenings[s], product);
            cr_expect_float_eq(response_to_wave(solver, SP_SINGLE, stiffenings[s], k) / found, 1, 0.01);
        }
    sp_solver_close(solver);
    sp_problem_free(&problem);
}

// Its strongest links are along x alone, and tell nothing of a wave along y.
TEST_BACK_ENDS(the_strongest_links_are_not_taken_if_weaker_ones_hold_the_sample_together) {
    sp_problem problem = text_problem("lattice = { type = \"square\"; constant = 3e-10; cells = (24, 24, 1); };"
                                      "material = { mu_s = 1; Ku1 = 0.01; }; demag = false;"
                                      "pairs = { table = ({ i = 0; j = 0; cell = (1, 0, 0); J = 10; },"
                                      "{ i = 0; j = 0; cell = (0, 1, 0); J = 3; },"
                                      "{ i = 0; j = 0; cell = (1, 1, 0); J = 1; },"
                                      "{ i = 0; j = 0; cell = (1, -1, 0); J = 1; }); };",
                                      NULL);
    sp_solver *solver = open_solver(&problem, (sp_solver_options){.backend = backend, .threads = 1});
    cr_expect_not_null(solver->device->strong);
    cr_expect_null(solver->fitted);
    sp_solver_close(solver);
    sp_problem_free(&problem);
}
