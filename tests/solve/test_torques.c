// The rate dm/dt that a back end gives, against the equation of motion as docs/dynamics.md writes it out.
#include "base/constants.h"
#include "solve/dynamics/drive.h"
#include "support/back_ends.h"
#include "support/text_problem.h"

#include <stdlib.h>

enum { JOBS = 41 }; // more than two CUDA launches hold

#define CURRENTS                                                                                                       \
    "current = { zhang_li = { J = (3e12, -2e12, 1e12); polarization = 0.7; xi = 0.2;"                                  \
    "                         regions = ({ shape = \"box\"; size = (1, 1, 1); center = (0, 0.5, 0);"                   \
    "                                      J = (0, 4e12, -1e12); polarization = -0.4; xi = 0.05; }); };"               \
    "  slonczewski = { J = 2e11; p = (2, 1, 2); polarization = 0.6; lambda = 1.7; epsilon_prime = 0.3; };"             \
    "  spin_orbit = { J = (3e11, 4e11, 0); damping_like = 0.2; field_like = -0.1; thickness = 1e-9; }; };"             \
    "field = (0.1, 0, 0.2); initial = { type = \"random\"; };"

static const char MESH[] =
    "mesh = { cells = (7, 6, 3); cell_size = (2e-9, 3e-9, 1e-9); };"
    "material = { Ms = 8e5; A = 1e-13; alpha = 0.3; };"
    "regions = ({ shape = \"box\"; size = (5e-9, 1, 1); center = (-5e-9, 0, 0); material = { Ms = 3e5; alpha = 0.02; "
    "gamma = 2e11; }; },"
    "           { shape = \"box\"; size = (1e-9, 4e-9, 1); material = { Ms = 0; }; },"
    "           { shape = \"box\"; size = (1e-9, 4e-9, 1); center = (4e-9, 0, 0); pinned = true; });" CURRENTS;

static const char LATTICE[] =
    "lattice = { type = \"bcc\"; constant = 3e-10; cells = (5, 4, 2); periodic = (true, false, false); };"
    "material = { mu_s = 2; J = 0.1; alpha = 0.2; };" CURRENTS;

static sp_vector mix3(double a, sp_vector u, double b, sp_vector v, sp_vector sum) {
    return sp_vector_mix(1, sum, 1, sp_vector_mix(a, u, b, v));
}

static sp_vector beside(const sp_problem *p, int64_t site, int axis, int side) {
    int cell[3];
    const int atom = sp_grid_cell(&p->grid, site, cell), next = cell[axis] + side;
    cell[axis] = (next + p->grid.cells[axis]) % p->grid.cells[axis];
    const sp_vector other = sp_vector_load(p->initial.m, p->grid.sites, sp_grid_site(&p->grid, cell, atom));
    const bool inside = (cell[axis] == next || p->grid.periodic[axis]) && sp_vector_length(other) > 0;
    return inside ? other : sp_vector_load(p->initial.m, p->grid.sites, site);
}

static sp_vector expected_rate(const sp_problem *p, const double *field, int64_t site, double scale) {
    const sp_grid *grid = &p->grid;
    const sp_kind *kind = &p->hamiltonian.kinds[p->hamiltonian.kind_of[site]];
    if (!sp_kind_can_move(kind))
        return (sp_vector){{0}};
    const double *size = grid->cell_size,
                 Ms = kind->moment * sp_grid_sites_per_cell(grid) / (kind->extent * size[0] * size[1] * size[2]);
    const double alpha = kind->alpha, slowed = 1 / (1 + alpha * alpha), gamma = kind->gamma * slowed;
    const sp_vector m = sp_vector_load(p->initial.m, grid->sites, site),
                    torque = sp_vector_cross(m, sp_vector_load(field, grid->sites, site));
    sp_vector rate = sp_vector_mix(-gamma, torque, -gamma * alpha, sp_vector_cross(m, torque));

    const bool upper = sp_grid_offset(grid, (sp_vector){{0}}, site).c[1] > 0;
    const double xi = upper ? 0.05 : 0.2, P = upper ? -0.4 : 0.7;
    const sp_vector J = upper ? (sp_vector){{0, 4e12, -1e12}} : (sp_vector){{3e12, -2e12, 1e12}};
    sp_vector v = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        const double u = scale * P * SP_BOHR_MAGNETON * J.c[axis] / (SP_ELEMENTARY_CHARGE * Ms * (1 + xi * xi));
        v = mix3(u / (2 * size[axis]), beside(p, site, axis, 1), -u / (2 * size[axis]), beside(p, site, axis, -1), v);
    }
    rate = mix3(-slowed * (1 + xi * alpha), sp_vector_cross(m, sp_vector_cross(m, v)), -slowed * (xi - alpha),
                sp_vector_cross(m, v), rate);

    const double per_charge = scale * SP_REDUCED_PLANCK / (SP_ELEMENTARY_CHARGE * Ms), L2 = 1.7 * 1.7;
    const double beta[] = {per_charge * 2e11 / (grid->cells[2] * size[2]), per_charge * 5e11 / (2 * 1e-9)};
    const sp_vector spins[] = {{{2. / 3, 1. / 3, 2. / 3}}, {{-0.8, 0.6, 0}}};
    const double a[] = {beta[0] * 0.6 * L2 / (L2 + 1 + (L2 - 1) * sp_vector_dot(m, spins[0])), beta[1] * 0.2},
                 b[] = {beta[0] * 0.3, beta[1] * -0.1};
    for (int k = 0; k < 2; k++)
        rate = mix3(gamma * (a[k] + alpha * b[k]), sp_vector_cross(m, sp_vector_cross(spins[k], m)),
                    gamma * (b[k] - alpha * a[k]), sp_vector_cross(spins[k], m), rate);
    return rate;
}

// The rates are read from the states that one step of Euler's method leads to.
static void expect_rates(sp_backend_choice backend, sp_precision precision, sp_problem problem) {
    const int64_t sites = problem.grid.sites;
    const double step = 1e-12, allowed = precision == SP_SINGLE ? 2e-6 : 1e-13;
    sp_solver *solver = open_solver(&problem, (sp_solver_options){.backend = backend, .threads = 1});
    double *field = calloc(6 * sites, sizeof *field), *next = field + 3 * sites;
    cr_assert(field && sp_solve_energy(solver, problem.initial.m, &(sp_observables){0}, field, &(sp_error){0}));
    sp_block factors = sp_drive_factors(solver, precision), fields = sp_block_allocate(solver, precision, 2 * JOBS + 1),
             exact = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_field_upload(solver, fields.memory, precision, problem.initial.m);
    sp_advance_job jobs[JOBS];
    sp_advance results[JOBS];
    for (int k = 0; k < JOBS; k++) {
        jobs[k] = sp_drive_at(&problem, &(sp_case){{{0.1, 0, 0.2}}, .current_scale = 0.05 * (k - 5)}, 0, 0);
        jobs[k].at.m = jobs[k].start = fields.memory;
        jobs[k].at.gradient = sp_block_field(&fields, 1 + k);
        jobs[k].next = sp_block_field(&fields, 1 + JOBS + k);
        jobs[k].factors = factors.memory;
        jobs[k].weight[0] = step;
    }
    sp_advance_stage(solver, precision, jobs, JOBS, results);
    cr_assert(solver->device->wait(solver->device), "%s", solver->device->failure);
    for (int k = 0; k < JOBS; k++) {
        sp_field_copy(solver, exact.memory, SP_DOUBLE, jobs[k].next, precision);
        solver->device->download(solver->device, next, exact.memory);
        double worst = 0, fastest = 0, total = 0;
        for (int64_t site = 0; site < sites; site++) {
            const sp_vector rate = expected_rate(&problem, field, site, 0.05 * (k - 5));
            const sp_vector moved =
                sp_vector_unit(sp_vector_mix(1, sp_vector_load(problem.initial.m, sites, site), step, rate));
            worst = fmax(worst, sp_vector_length(sp_vector_mix(1, moved, -1, sp_vector_load(next, sites, site))));
            fastest = fmax(fastest, step * sp_vector_length(rate));
            total += sp_site_fill(&problem.hamiltonian, site) * moved.c[1];
        }
        cr_expect_lt(worst, allowed * fmax(fastest, 1), "job %d is off by %g", k, worst);
        cr_expect_float_eq(sqrt(results[k].max_sum_squared) / fastest, 1, 10 * allowed);
        cr_expect_float_eq(results[k].m[1], total, (double)sites * allowed);
    }
    sp_block_release(solver, &factors);
    sp_block_release(solver, &fields);
    sp_block_release(solver, &exact);
    free(field);
    sp_solver_close(solver);
    sp_problem_free(&problem);
}

TEST_BACK_ENDS(every_torque_has_its_formula) {
    for (sp_precision precision = SP_SINGLE; precision < SP_PRECISIONS; precision++) {
        expect_rates(backend, precision, text_problem(MESH, NULL));
        expect_rates(backend, precision,
                     text_problem(MESH, OVERRIDES("mesh.periodic=(true, true, true)", "demag=false")));
        expect_rates(backend, precision,
                     text_problem(MESH, OVERRIDES("mesh.cells=(37, 4, 1)", "mesh.periodic=(false, true, false)")));
        expect_rates(backend, precision, text_problem(LATTICE, NULL));
    }
}

Test(cpu, a_map_gives_the_current_cell_by_cell) {
    const char *plain = "mesh = { cells = (7, 6, 1); cell_size = (2e-9, 3e-9, 1e-9); }; material = { Ms = 8e5; };"
                        "field_map = { path = \"tests/data/field_map.ovf\"; resample = true; scale = 1; };"
                        "current = { zhang_li = { maps = ({ constant = \"J\"; path = \"tests/data/field_map.ovf\"; "
                        "resample = true; scale = 1e12; }); }; };";
    sp_problem problem = text_problem(plain, NULL);
    const double per_value = 1e12 * SP_BOHR_MAGNETON / (SP_ELEMENTARY_CHARGE * 8e5 * SP_GYROMAGNETIC_RATIO * 2 * 2e-9);
    for (int64_t site = 0; site < problem.grid.sites; site++)
        cr_expect_float_eq(problem.currents[SP_ZHANG_LI].factors[site], per_value * problem.hamiltonian.field_map[site],
                           1e-12);
    sp_problem_free(&problem);
}
