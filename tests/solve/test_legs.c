// The states of first guesses, against their formulas.
#include "solve/guess/carry.h"
#include "solve/guess/fronts.h"
#include "support/back_ends.h"
#include "support/text_problem.h"

typedef struct {
    sp_problem problem;
    sp_solver *solver;
    sp_change change;
    double *m;
} bench;

static void open_bench(bench *b, const char *config, sp_backend_choice backend) {
    *b = (bench){.problem = text_problem(config, NULL)};
    b->solver = open_solver(&b->problem, (sp_solver_options){.backend = backend});
    cr_assert(sp_change_open(b->solver, b->problem.initial.m, b->problem.final.m, &b->change));
}

static void close_bench(bench *b) {
    free(b->m);
    sp_change_close(b->solver, &b->change);
    sp_solver_close(b->solver);
    sp_problem_free(&b->problem);
}

static const double *state_at(bench *b, const sp_leg *leg, double t) {
    free(b->m);
    b->m = sp_field_download(b->solver, sp_leg_state(b->solver, leg, t));
    cr_assert(sp_solver_running(b->solver));
    return b->m;
}

TEST_BACK_ENDS(a_front_is_a_wall_of_the_order_parameter) {
    enum { SITES = 41 };
    bench b;
    open_bench(&b,
               "lattice = { type = \"square\"; constant = 3e-10; cells = (41, 1, 1); }; demag = false;"
               "material = { mu_s = 1; J = (-10); Ku1 = 1; };"
               "initial = { type = \"uniform\"; m = (0, 0, 1); staggered = true; };"
               "final = { type = \"uniform\"; m = (0, 0, -1); staggered = true; };",
               backend);
    const sp_leg leg = sp_flat_front(&b.change, (sp_vector){{1, 0, 0}}, 9e-10);
    const double *m = state_at(&b, &leg, 0.5), *from = b.problem.initial.m;
    for (int site = 0; site < SITES; site++) {
        const double u = (site - 20) / 3.0, sign = from[2 * SITES + site];
        cr_assert_eq(sign, (site % 2 ? -1 : 1) * from[2 * SITES]);
        cr_expect(fabs(sign * m[2 * SITES + site] - tanh(u)) < 1e-12, "site %d", site);
        cr_expect(fabs(b.change.signs[site] * m[site] - 1 / cosh(u)) < 1e-12, "site %d", site);
    }
    close_bench(&b);
}

static const char TRACK[] =
    "mesh = { cells = (40, 24, 1); cell_size = (1e-9, 1e-9, 1e-9); periodic = (false, true, false); }; demag = false;"
    "material = { Ms = 1e6; A = 1e-11; Ku1 = 3e6; D_interfacial = 4e-3; };"
    "initial = { type = \"skyrmion\"; radius = 3e-9; }; final = { type = \"uniform\"; m = (0, 0, 1); };";

// Whether a state is the initial one, so many cells further along x and y.
static void expect_shifted(const bench *b, int x, int y) {
    for (int site = 0; site < 960; site++) {
        const int source = site % 40 - x + (site / 40 - y + 24) % 24 * 40;
        for (int c = 0; c < 3 && site % 40 >= x; c++)
            cr_assert(fabs(b->m[c * 960 + site] - b->problem.initial.m[c * 960 + source]) < 1e-12, "site %d", site);
    }
}

TEST_BACK_ENDS(a_texture_moves_by_whole_cells) {
    bench b;
    open_bench(&b, TRACK, backend);
    sp_texture texture;
    sp_find_texture(&b.change, &texture);
    cr_expect_eq(sp_exit_along(&b.change, &texture, (sp_vector){{0, 1, 0}}).steps, 0, "no edge lies that way");
    const sp_leg exit = sp_exit_along(&b.change, &texture, (sp_vector){{1, 0, 0}});
    state_at(&b, &exit, 7 / exit.shift.c[0]);
    expect_shifted(&b, 7, 0);

    const sp_leg collapse = sp_collapse_at(&b.change, &texture, (sp_vector){{5e-9, 11e-9, 0}});
    const double *m = state_at(&b, &collapse, 1 - (double)SP_STEPS_TO_SHRINK / collapse.steps);
    cr_expect(m[2 * 960 + 25 + 23 * 40] < -0.9 && m[2 * 960 + 20 + 12 * 40] > 0.9);
    cr_expect(sp_widest_turn(state_at(&b, &collapse, 1), b.problem.final.m, 960) < 1e-5);

    const sp_leg unwinding = sp_unwinding_towards(&b.change, (sp_vector){{1, 0, 0}});
    cr_expect(sp_widest_turn(state_at(&b, &unwinding, 0), b.problem.initial.m, 960) < 1e-7);
    cr_expect(sp_widest_turn(state_at(&b, &unwinding, 1), b.problem.final.m, 960) < 1e-7);
    close_bench(&b);
}

// Where it is, the skyrmion's collapse costs twenty times the ripple on its way to the vacancy.
TEST_BACK_ENDS(a_skyrmion_collapses_at_a_vacancy) {
    skip_if_sanitized();
    static const char FILM[] =
        "lattice = { type = \"hexagonal\"; constant = 3.67e-10; cells = (22, 22, 1); periodic = (true, true, false); };"
        "vacancies = { sites = ({ cell = (5, 7, 0); atom = 0; }); }; demag = false; field = (0, 0, 3.38);"
        "material = { mu_s = 1.57; J = (10.24); Ku1 = 3.21; D_bulk = 4.1; };"
        "initial = { type = \"skyrmion\"; radius = 1.15e-9; center = (1.52e-9, 1.13e-9, 0); };"
        "final = { type = \"uniform\"; m = (0, 0, 1); };";
    double barriers[2];
    for (int explores = 0; explores < 2; explores++) {
        sp_problem problem = text_problem(FILM, OVERRIDES(explores ? "path.explore=true" : "path.explore=false"));
        sp_path path = solve_path(&problem, (sp_solver_options){.backend = backend});
        cr_assert_eq(path.outcome, SP_CONVERGED);
        barriers[explores] = barrier_from(&path, 0);
        sp_path_free(&path);
        sp_problem_free(&problem);
    }
    cr_expect(barriers[1] < 0.1 * barriers[0], "%g and %g J", barriers[1], barriers[0]);
}
