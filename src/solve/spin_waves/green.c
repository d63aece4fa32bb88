// On the device, sqrt(w) y is a tangent field at a state that is zero and so projects nothing away. Then G's equation
// is symmetric and in tesla, and conjugate gradients solve it with the solvers' own preconditioner.
#include "solve/spin_waves/green.h"

#include "solve/device/precondition.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ITERATIONS = 10000 };

static const double TOLERANCE = 1e-4; // of the residual, as a part of the source
static const double EFFORT = 1.5;     // of the preconditioner

enum {
    NO_STATE,
    GAP,
    UNIT, // for each axis, its unit vector on all sites
    CONSTANTS = UNIT + 3,
    SOLUTION = CONSTANTS,
    RESIDUAL,
    DIRECTION,
    EXCHANGE_PART, // of the operator times the direction; this and the next are a block
    GAP_PART,
    PRODUCTS, // three columns
    FIELDS = PRODUCTS + 3
};

static const sp_hamiltonian *hamiltonian(const sp_green_work *g) {
    return &g->solver->problem->hamiltonian;
}

static void *field(const sp_green_work *g, int index) {
    return index < CONSTANTS ? sp_block_field(&g->green->constants, index)
                             : sp_block_field(&g->fields, index - CONSTANTS);
}

// Where `turn` reads this component of a field as its first factor. It reads the next one too.
static const void *component(const sp_green_work *g, int index, int c) {
    return g->fields.memory ? (char *)field(g, index) + c * g->fields.field_bytes / hamiltonian(g)->components : NULL;
}

// The host field that all contexts share. It is this one's until it next queues an operation and waits.
static double *borrow_host(const sp_green_work *g) {
    sp_wait(g->solver);
    return g->green->host;
}

static void upload(sp_green_work *g, int index, const double *host) {
    sp_upload(g->solver, g->staging.memory, host);
    sp_field_copy(g->solver, field(g, index), g->fields.precision, g->staging.memory, SP_DOUBLE);
}

static void download(sp_green_work *g, double *host, int index) {
    sp_field_copy(g->solver, g->staging.memory, SP_DOUBLE, field(g, index), g->fields.precision);
    sp_download(g->solver, host, g->staging.memory);
}

static void sum(sp_green_work *g, sp_sum_job job, sp_norm *norm) {
    sp_sum(g->solver, g->fields.precision, &job, 1, norm);
}

// out = a scalar on each site times v.
static void multiply(sp_green_work *g, int out, const void *scalars, int v) {
    const sp_turn_job job = {field(g, out), field(g, NO_STATE), field(g, v), .factors = scalars};
    sp_turn(g->solver, g->fields.precision, &job, 1);
}

// A piece's uniform mode is staggered where it has two sublattices.
static void weigh_sites(sp_green *g) {
    const sp_hamiltonian *h = &g->solver->problem->hamiltonian;
    const int32_t *piece = g->pieces->of_site;
    for (int64_t i = 0; i < h->sites; i++)
        if (piece[i] >= 0) {
            g->sums[piece[i]] += g->gaps->of_site[i];
            g->host[i] = g->gaps->of_site[i] / h->kinds[h->kind_of[i]].moment;
        }
    for (int64_t i = 0; i < h->sites; i++)
        if (sp_site_has_waves(g->pieces, i)) {
            g->roots[i] = sqrt(h->kinds[h->kind_of[i]].moment / h->mean_moment);
            g->modes[i] = sp_problem_sublattice(g->solver->problem, i);
            g->means[i] = g->modes[i] * g->gaps->of_site[i] / g->sums[piece[i]];
        }
}

sp_green sp_green_open(sp_solver *solver, const sp_pieces *pieces, const sp_gaps *gaps) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    sp_green g = {solver,
                  pieces,
                  gaps,
                  sp_block_allocate(solver, solver->precision, CONSTANTS),
                  sp_solver_allocate(solver, sp_host_field_size(h), sizeof *g.host),
                  sp_solver_allocate(solver, h->sites, sizeof *g.roots),
                  sp_solver_allocate(solver, h->sites, sizeof *g.modes),
                  sp_solver_allocate(solver, h->sites, sizeof *g.means),
                  sp_solver_allocate(solver, 3 * (size_t)pieces->count, sizeof *g.sums)};
    if (!g.host || !g.roots || !g.modes || !g.means || !g.sums)
        return g;
    weigh_sites(&g);
    sp_field_upload(solver, sp_block_field(&g.constants, GAP), solver->precision, g.host);
    for (int axis = 0; axis < 3; axis++) {
        for (int64_t i = 0; i < 3 * h->sites; i++)
            g.host[i] = i / h->sites == axis;
        sp_field_upload(solver, sp_block_field(&g.constants, UNIT + axis), solver->precision, g.host);
    }
    return g;
}

void sp_green_close(sp_green *green) {
    sp_block_release(green->solver, &green->constants);
    free(green->host);
    free(green->roots);
    free(green->modes);
    free(green->means);
    free(green->sums);
}

sp_green_work sp_green_work_open(const sp_green *green) {
    sp_solver *solver = green->solver;
    return (sp_green_work){
        solver, green, sp_block_allocate(solver, solver->precision, FIELDS - CONSTANTS),
        sp_block_allocate(solver, SP_DOUBLE, 1),
        sp_solver_allocate(solver, sp_host_field_size(&solver->problem->hamiltonian), sizeof(double))};
}

void sp_green_work_close(sp_green_work *work) {
    sp_block_release(work->solver, &work->fields);
    sp_block_release(work->solver, &work->staging);
    free(work->y);
}

// Approximates (shift + L)^-1 times the residual, in EXCHANGE_PART. A shift below the solver's own needs more effort.
static void precondition(sp_green_work *g, double shift) {
    const double own = sp_precondition_shift(g->solver), stiffest = g->solver->scales.exchange_max;
    const sp_precondition_job job = {field(g, EXCHANGE_PART), field(g, GAP_PART), field(g, RESIDUAL),
                                     field(g, NO_STATE), shift - own};
    sp_invert_exchange(g->solver, g->fields.precision,
                       EFFORT * sqrt((1 + stiffest / fmin(shift, own)) / (1 + stiffest / own)), &job);
}

// Applies both parts of the operator to the direction p, and returns p . A p. A diagonal shift of 2 gives the
// antiferromagnetic links |J|; the negative ones of fourth order stay so.
static double curvature_along(sp_green_work *g, double factor) {
    const sp_chebyshev_job job = {
        field(g, EXCHANGE_PART), NULL,
        field(g, DIRECTION),     field(g, NO_STATE),
        .of_exchange = -1,       .diagonal_shift = g->solver->problem->hamiltonian.fourth_order ? 0 : 2};
    sp_chebyshev(g->solver, g->fields.precision, &job, 1);
    multiply(g, GAP_PART, field(g, GAP), DIRECTION);
    double parts[2] = {0};
    sp_gram(g->solver, g->fields.precision, &(sp_gram_job){field(g, EXCHANGE_PART), field(g, DIRECTION)}, 1, 2, 1,
            parts);
    sp_wait(g->solver);
    return parts[0] + factor * parts[1];
}

// From the source, in RESIDUAL, to SOLUTION.
static void conjugate_gradients(sp_green_work *g, double factor) {
    sp_solver *solver = g->solver;
    void *x = field(g, SOLUTION), *r = field(g, RESIDUAL), *p = field(g, DIRECTION), *q = field(g, EXCHANGE_PART);
    const double source = sp_field_dot_in(solver, g->fields.precision, r, r);
    sp_norm residual = {.squared = source};
    double last = INFINITY;
    sum(g, (sp_sum_job){.out = x}, NULL);
    for (int k = 0; sp_solver_running(solver) && sp_solver_poll(solver); k++) {
        if (residual.squared <= TOLERANCE * TOLERANCE * source)
            return;
        if (k == MOST_ITERATIONS)
            sp_solver_fail(solver, "the spin waves' Green function did not converge; use --constants cell");
        precondition(g, factor * g->green->gaps->softest_T);
        const double product = sp_field_dot_in(solver, g->fields.precision, r, q);
        sum(g, (sp_sum_job){p, NULL, {q, p}, {1, product / last}}, NULL);
        const double step = product / curvature_along(g, factor);
        sum(g, (sp_sum_job){x, NULL, {x, p}, {1, step}}, NULL);
        sum(g, (sp_sum_job){r, NULL, {r, q, field(g, GAP_PART)}, {1, -step, -step * factor}}, &residual);
        last = product;
    }
}

// source = Q z / sqrt(w).
static void make_source(const sp_green *g, const sp_probe *z, double *source) {
    const int32_t *piece = g->pieces->of_site;
    memset(g->sums, 0, g->pieces->count * sizeof *g->sums);
    for (const int64_t *i = z->sites; i < z->sites + z->count; i++)
        g->sums[piece[*i]] += g->modes[*i] * z->signs[*i];
    const int64_t sites = g->solver->problem->grid.sites;
#pragma omp parallel for if (sites > SP_WORTH_THREADS)
    for (int64_t i = 0; i < sites; i++)
        source[i] = g->roots[i] > 0 ? -g->means[i] * g->sums[piece[i]] / g->roots[i] : 0;
    for (const int64_t *i = z->sites; i < z->sites + z->count; i++)
        source[*i] += z->signs[*i] / g->roots[*i];
}

// The mean of a scalar field over each piece.
static void find_means(const sp_green *g, const double *y, double *means) {
    const int32_t *piece = g->pieces->of_site;
    memset(means, 0, g->pieces->count * sizeof *means);
    for (int64_t i = 0, sites = g->solver->problem->grid.sites; i < sites;) { // a run of sites in one piece
        const int32_t own = piece[i];
        double mean = 0;
        for (; i < sites && piece[i] == own; i++)
            mean += g->means[i] * y[i];
        if (own >= 0)
            means[own] += mean;
    }
}

// y = Q^T solution / (sqrt(w) mean moment), in place, for all three components.
static void read_solutions(const sp_green *g, double *y) {
    const int64_t sites = g->solver->problem->grid.sites, pieces = g->pieces->count;
    const double moment = g->solver->problem->hamiltonian.mean_moment;
    const int32_t *piece = g->pieces->of_site;
#pragma omp parallel if (sites > SP_WORTH_THREADS)
    {
#pragma omp for
        for (int64_t i = 0; i < sites; i++) {
            const double factor = g->roots[i] > 0 ? 1 / (g->roots[i] * moment) : 0;
            for (int c = 0; c < 3; c++)
                y[c * sites + i] *= factor;
        }
#pragma omp for
        for (int c = 0; c < 3; c++)
            find_means(g, y + c * sites, g->sums + c * pieces);
#pragma omp for
        for (int64_t i = 0; i < sites; i++)
            for (int c = 0; c < 3 && piece[i] >= 0; c++)
                y[c * sites + i] -= g->modes[i] * g->sums[c * pieces + piece[i]];
    }
}

void sp_green_apply(sp_green_work *work, double factor, const sp_probe z[3]) {
    const int64_t sites = hamiltonian(work)->sites;
    double *source = borrow_host(work);
    for (int c = 0; c < 3; c++)
        make_source(work->green, &z[c], source + c * sites);
    upload(work, RESIDUAL, source);
    conjugate_gradients(work, factor);
    download(work, work->y, SOLUTION);
    read_solutions(work->green, work->y);
}

// As tangent fields, in SOLUTION and RESIDUAL.
static void upload_y_and_z(sp_green_work *g, const sp_probe z[3]) {
    const sp_hamiltonian *h = hamiltonian(g);
    const double *roots = g->green->roots, moment = h->mean_moment;
    double *host = borrow_host(g);
#pragma omp parallel for if (h->sites > SP_WORTH_THREADS)
    for (int64_t i = 0; i < h->sites; i++)
        for (int c = 0; c < 3; c++)
            host[c * h->sites + i] = moment * roots[i] * g->y[c * h->sites + i];
    upload(g, SOLUTION, host);
    host = memset(borrow_host(g), 0, sp_host_field_size(h) * sizeof *host);
    for (int c = 0; c < 3; c++)
        for (const int64_t *i = z[c].sites; i < z[c].sites + z[c].count; i++)
            host[c * h->sites + *i] = roots[*i] * z[c].signs[*i];
    upload(g, RESIDUAL, host);
}

// At a state that is zero, the back end's Hessian is d2E / dm dm itself.
void sp_green_add_products(sp_green_work *work, const sp_probe z[3]) {
    upload_y_and_z(work, z);
    void *none = field(work, NO_STATE), *product = field(work, EXCHANGE_PART), *part = field(work, GAP_PART);
    for (int c = 0; c < 3; c++)
        for (int axis = 0; axis < 3; axis++) {
            void *column = field(work, PRODUCTS + axis);
            multiply(work, DIRECTION, component(work, SOLUTION, c), UNIT + axis);
            sp_hessian(work->solver, work->fields.precision,
                       &(sp_hessian_job){none, none, field(work, DIRECTION), product}, 1);
            multiply(work, GAP_PART, component(work, RESIDUAL, c), EXCHANGE_PART);
            sum(work, (sp_sum_job){column, NULL, {column, part}, {1, 1}}, NULL);
        }
}

void sp_green_collect_products(sp_green_work *works, int count, double *columns) {
    for (int axis = 0; axis < 3; axis++) {
        void *column = field(works, PRODUCTS + axis);
        for (int k = 1; k < count; k++)
            sum(works, (sp_sum_job){column, NULL, {column, field(&works[k], PRODUCTS + axis)}, {1, 1}}, NULL);
        download(works, columns + axis * sp_host_field_size(hamiltonian(works)), PRODUCTS + axis);
    }
}
