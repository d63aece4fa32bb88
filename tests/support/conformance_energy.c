#include "conformance.h"

#include "direct_demag.h"
#include "direct_energy.h"
#include "direct_kernel.h"

#include <criterion/criterion.h>
#include <stdlib.h>

// Beyond this, sums over all pairs of sites take too long, and the field is checked along one direction only.
enum { MOST_SITES_FOR_PAIRS = 400 };

static const double STEP = 1e-5;             // of central differences
static const double DIFFERENCE_ERROR = 1e-8; // what they can resolve

static double *new_field(const test_rig *rig) {
    double *field = calloc(rig->size, sizeof *field);
    cr_assert(field);
    return field;
}

static void open_lattice_field(const sp_grid *grid, const double *moments, double *field) {
    double basis[SP_MAX_ATOMS][3];
    dipole_lattice lattice = {.atoms = grid->atoms, .basis = (const double(*)[3])basis};
    memcpy(lattice.cells, grid->cells, sizeof lattice.cells);
    memcpy(lattice.vectors, grid->vectors, sizeof lattice.vectors);
    memcpy(basis, grid->basis, sizeof basis);
    direct_dipole_field(&lattice, moments, field);
}

static void add_own_demag(const sp_hamiltonian *h, const double *m, double *field) {
    static const int component[3][3] = {{SP_XX, SP_XY, SP_XZ}, {SP_XY, SP_YY, SP_YZ}, {SP_XZ, SP_YZ, SP_ZZ}};
    for (int64_t site = 0; h->own_demag && site < h->sites; site++)
        for (int k = 0; k < 9; k++)
            field[k / 3 * h->sites + site] +=
                h->own_demag[component[k / 3][k % 3] * h->sites + site] * m[k % 3 * h->sites + site];
}

// A periodic sample, a stack or a cut body uses the stored kernel, which the tests in tests/model check.
static void host_demag(test_rig *rig, const double *m, double *field) {
    const sp_grid *grid = &rig->problem.grid;
    const sp_hamiltonian *h = &rig->problem.hamiltonian;
    const bool stored = grid->periodic[0] || grid->periodic[1] || grid->periodic[2] || grid->layers || h->fourth_order;
    const double *edge = grid->cell_size, volume = sp_grid_is_lattice(grid) ? 1 : edge[0] * edge[1] * edge[2];
    for (int64_t i = 0; i < rig->size; i++)
        rig->work[i] = (stored ? 1 : h->mean_moment / volume) * rig_weight(rig, i % rig->sites) * m[i];
    if (stored)
        direct_kernel_apply(&h->long_range, rig->work, field);
    else if (sp_grid_is_lattice(grid))
        open_lattice_field(grid, rig->work, field);
    else
        direct_demag_field(h->cells, edge, rig->work, field);
    add_own_demag(h, m, field);
}

static double total(const double terms[SP_TERMS]) {
    double sum = 0;
    for (int term = 0; term < SP_TERMS; term++)
        sum += terms[term];
    return sum;
}

// Adds -dE/dm / moment of the short-range terms, by differences of their energy.
static void add_local_field(test_rig *rig, const double *m, double *field) {
    const sp_hamiltonian *h = &rig->problem.hamiltonian;
    memcpy(rig->work, m, rig->size * sizeof *m);
    for (int64_t i = 0; i < rig->size; i++) {
        const double moment = rig_weight(rig, i % rig->sites) * h->mean_moment;
        for (int side = -1; side <= 1 && moment > 0; side += 2) {
            double terms[SP_TERMS];
            rig->work[i] = m[i] + side * STEP;
            direct_energy(h, (double[3]){0}, rig->work, terms);
            field[i] -= side * total(terms) / (2 * STEP * moment);
        }
        rig->work[i] = m[i];
    }
}

static void check_field(test_rig *rig, const sp_evaluate_job *job, const double *m, const double *internal_field) {
    const double *got = job->field ? rig_get(rig, job->field) : NULL;
    const double tolerance = fmax(rig->tolerance, DIFFERENCE_ERROR), scale = rig->solver->scales.stiffest;
    const sp_spin applied = {{{job->applied[0], job->applied[1], job->applied[2]}}, 0};
    for (int64_t site = 0; site < rig->sites; site++) {
        const sp_spin field = sp_spin_mix(1, rig_at(rig, internal_field, site), 1, applied);
        for (int c = 0; c < rig->problem.hamiltonian.components && got && rig_weight(rig, site) > 0; c++)
            rig_expect_number(rig, "the field", got[c * rig->sites + site], c < 3 ? field.m.c[c] : field.n,
                              tolerance * scale);
        rig_set(rig, rig->expected, site, times(-rig_root(rig, site), across(rig_at(rig, m, site), field)));
    }
    rig_expect_field(rig, "the gradient", job->gradient, tolerance);
}

static void check_torque(test_rig *rig, const sp_evaluate_job *job, const sp_evaluation *result) {
    const double *gradient = rig_get(rig, job->gradient);
    double largest = 0;
    for (int64_t site = 0; site < rig->sites; site++) {
        const sp_spin torque = times(rig_inverse_root(rig, site), rig_at(rig, gradient, site));
        largest = fmax(largest, sp_spin_dot(torque, torque));
    }
    rig_expect_number(rig, "the largest torque", result->max_torque_squared, largest, rig->tolerance * largest);
}

// A NULL demag field leaves that term unchecked.
static void check_energies(test_rig *rig, const sp_evaluate_job *job, const sp_evaluation *result, const double *m,
                           const double *demag) {
    static const char *const names[SP_TERMS] = {SP_ENERGIES(SP_ENERGY_NAME)};
    const sp_hamiltonian *h = &rig->problem.hamiltonian;
    double terms[SP_TERMS];
    direct_energy(h, job->applied, m, terms);
    for (int64_t i = 0; i < rig->size && demag; i++)
        terms[SP_DEMAG] -= h->mean_moment * rig_weight(rig, i % rig->sites) * m[i] * demag[i] / 2;
    for (int term = 0; term < (demag ? SP_TERMS : SP_DEMAG); term++) {
        const double expected = terms[term] / h->mean_moment;
        const double tolerance = fmax(rig->tolerance, term == SP_DEMAG ? 1e-10 : 1e-12); // the host's own sums
        rig_expect_number(rig, names[term], result->energy[term], expected,
                          tolerance * (fabs(expected) + sqrt((double)rig->sites)));
    }
}

// The energy a step along v from state 0, in double precision. Its gradient goes to rig->got.
static double evaluate_moved(test_rig *rig, const double *v, double step, const double applied[3]) {
    for (int64_t site = 0; site < rig->sites; site++)
        rig_set(rig, rig->work, site,
                sp_spin_unit(sp_spin_mix(1, rig_at(rig, rig->state[0].host, site), step * rig_inverse_root(rig, site),
                                         rig_at(rig, v, site))));
    const sp_evaluate_job job = {
        rig->doubles.memory, sp_block_field(&rig->doubles, 1), NULL, {applied[0], applied[1], applied[2]}};
    sp_evaluation result = {0};
    rig->device->upload(rig->device, rig->doubles.memory, rig->work);
    rig->device->operations[SP_DOUBLE]->evaluate(rig->device, &job, 1, &result);
    rig->device->download(rig->device, rig->got, job.gradient);
    return total(result.energy);
}

static void check_slope(test_rig *rig, const sp_evaluate_job *job) {
    const double *v = rig->tangent[0].host;
    const double rise = evaluate_moved(rig, v, STEP, job->applied) - evaluate_moved(rig, v, -STEP, job->applied);
    const double *gradient = rig_get(rig, job->gradient);
    rig_expect_number(rig, "the slope", rig_dot(rig, gradient, v), rise / (2 * STEP),
                      DIFFERENCE_ERROR * rig->sites + rig->tolerance * sqrt(rig_dot(rig, gradient, gradient)));
}

// The jobs alternate between states 0 and 1.
static void check_jobs_of_state(test_rig *rig, int state, const sp_evaluate_job *jobs, const sp_evaluation *results) {
    const double *m = rig->state[state].host;
    const bool small = rig->sites <= MOST_SITES_FOR_PAIRS;
    const bool has_demag = sp_long_range_is_built(&rig->problem.hamiltonian.long_range);
    double *field = new_field(rig);
    if (small && has_demag)
        host_demag(rig, m, field);
    for (int j = state; j < rig->jobs; j += 2) {
        check_energies(rig, &jobs[j], &results[j], m, small || !has_demag ? field : NULL);
        check_torque(rig, &jobs[j], &results[j]);
    }
    if (small)
        add_local_field(rig, m, field);
    for (int j = state; j < rig->jobs && small; j += 2)
        check_field(rig, &jobs[j], m, field);
    free(field);
}

void check_evaluate(test_rig *rig) {
    sp_evaluate_job jobs[MOST_JOBS] = {0};
    sp_evaluation results[MOST_JOBS] = {0};
    for (int j = 0; j < rig->jobs; j++) {
        jobs[j] = (sp_evaluate_job){
            rig->state[j % 2].device, rig_poison(rig, 2 * j), j % 3 == 2 ? NULL : rig_poison(rig, 2 * j + 1), {0}};
        for (int c = 0; c < 3; c++)
            jobs[j].applied[c] = coefficient(j, c) * rig->problem.field[c];
    }
    rig->operations->evaluate(rig->device, jobs, rig->jobs, results);
    rig_wait(rig);
    for (int state = 0; state < 2 && state < rig->jobs; state++)
        check_jobs_of_state(rig, state, jobs, results);
    check_slope(rig, &jobs[0]);
}

static void expect_gradient_change(test_rig *rig, const double *v) {
    evaluate_moved(rig, v, STEP, rig->problem.field);
    memcpy(rig->expected, rig->got, rig->size * sizeof(double));
    evaluate_moved(rig, v, -STEP, rig->problem.field);
    for (int64_t site = 0; site < rig->sites; site++) {
        const sp_spin change = sp_spin_mix(1, rig_at(rig, rig->expected, site), -1, rig_at(rig, rig->got, site));
        rig_set(rig, rig->expected, site, times(0.5 / STEP, across(rig_at(rig, rig->state[0].host, site), change)));
    }
}

static void check_symmetry(test_rig *rig, const sp_hessian_job jobs[2]) {
    const double *u = rig->tangent[0].host, *v = rig->tangent[1].host;
    const double v_H_u = rig_dot(rig, v, rig_get(rig, jobs[0].out));
    const double u_H_v = rig_dot(rig, u, rig_get(rig, jobs[1].out));
    rig_expect_number(rig, "u . H v", u_H_v, v_H_u, rig->tolerance * sqrt(rig_dot(rig, rig->got, rig->got)));
}

void check_hessian(test_rig *rig) {
    const double *applied = rig->problem.field;
    const sp_evaluate_job at = {rig->state[0].device,
                                rig_poison(rig, rig->jobs),
                                rig_poison(rig, rig->jobs + 1),
                                {applied[0], applied[1], applied[2]}};
    sp_hessian_job jobs[MOST_JOBS] = {0};
    for (int j = 0; j < rig->jobs; j++)
        jobs[j] = (sp_hessian_job){at.m, at.field, rig->tangent[j % 3].device, rig_poison(rig, j)};
    rig->operations->evaluate(rig->device, &at, 1, NULL);
    rig->operations->hessian(rig->device, jobs, rig->jobs);
    for (int direction = 0; direction < 3 && direction < rig->jobs; direction++) {
        expect_gradient_change(rig, rig->tangent[direction].host);
        for (int j = direction; j < rig->jobs; j += 3)
            rig_expect_field(rig, "H v", jobs[j].out, fmax(rig->tolerance, DIFFERENCE_ERROR));
    }
    if (rig->jobs > 1)
        check_symmetry(rig, jobs);
}
