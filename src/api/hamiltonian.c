// Energies, fields and Hessian products of the caller's arrays. They go through the device a batch at a time.
#include "api/problem.h"

#include "solve/device/energy.h"

#include <string.h>

enum { MOST_IN_BATCH = 64, NUMBERS_IN_BATCH = 1 << 22 };
static const double LENGTH_TOLERANCE = 1e-6; // a unit vector in single precision passes

// The fields of each item of a batch. A gradient that is not needed makes way for the product.
enum { STATE, FIELD, PRODUCT, VECTOR, FIELDS_EACH };

static void *work_field(const spinpass_problem *p, int item, int which) {
    return sp_block_field(&p->work, item * FIELDS_EACH + which);
}

static spinpass_status refuse(spinpass_problem *p, const char *remedy) {
    p->error = (sp_error){0};
    sp_error_set(&p->error, SPINPASS_BAD_INPUT, "%s", remedy);
    return SPINPASS_BAD_INPUT;
}

// Begins a call, and returns how many of its items go in one batch.
static int make_room(spinpass_problem *p, int64_t items) {
    const double most = sp_clamp(NUMBERS_IN_BATCH / (double)sp_grid_field_size(&p->problem.grid), 1, MOST_IN_BATCH);
    const int batch = (int)fmin((double)items, most);
    p->error = (sp_error){0};
    if (batch * FIELDS_EACH > p->work.count) {
        if (p->work.memory)
            sp_block_release(p->solver, &p->work);
        p->work = sp_block_allocate(p->solver, SP_DOUBLE, batch * FIELDS_EACH);
    }
    sp_solver_finish(p->solver, &p->error);
    return batch;
}

static double moment_of(const spinpass_problem *p, int64_t site) {
    return p->problem.hamiltonian.kinds[p->problem.hamiltonian.kind_of[site]].moment;
}

// sqrt(w), which the device's tangent fields carry; 0 where the spin cannot turn.
static double root_of(const spinpass_problem *p, int64_t site) {
    const sp_hamiltonian *h = &p->problem.hamiltonian;
    return sp_site_can_move(h, site) ? sqrt(moment_of(p, site) / h->mean_moment) : 0;
}

// Where a site's vector begins, among arrays that follow one another.
static int64_t offset_of(const spinpass_problem *p, int64_t array, int64_t site) {
    return (array * p->problem.grid.sites + p->places[site]) * sp_grid_components(&p->problem.grid);
}

static sp_spin load(const spinpass_problem *p, const double *arrays, int64_t array, int64_t site) {
    const double *own = arrays + offset_of(p, array, site);
    return (sp_spin){sp_vector_load(own, 1, 0), p->problem.grid.has_fourth ? own[3] : 0};
}

static void store(const spinpass_problem *p, double *arrays, int64_t array, int64_t site, sp_spin spin) {
    double *own = arrays + offset_of(p, array, site);
    sp_vector_store(own, 1, 0, spin.m);
    if (p->problem.grid.has_fourth)
        own[3] = spin.n;
}

static bool reject(spinpass_problem *p, const char *name, int64_t array, int64_t site, double length) {
    const int *cells = p->problem.grid.cells;
    const long long place = p->places[site];
    char fault[96] = "is not finite";
    if (isfinite(length))
        snprintf(fault, sizeof fault, "has the length %.9g, and must be a unit vector", length);
    return sp_fail(&p->error, SPINPASS_BAD_INPUT, "%s %lld: the vector at [%lld, %lld, %lld] %s", name,
                   (long long)array, place / cells[2] / cells[1], place / cells[2] % cells[1], place % cells[2], fault);
}

// Uploads a state, and gives the job that evaluates it.
static bool put_state(spinpass_problem *p, const double *m, int64_t state, int item, sp_evaluate_job *job) {
    const sp_grid *grid = &p->problem.grid;
    for (int64_t site = 0; site < grid->sites; site++) {
        const bool magnetic = moment_of(p, site) > 0;
        const sp_spin spin = magnetic ? load(p, m, state, site) : (sp_spin){0};
        const double length = sqrt(sp_spin_dot(spin, spin));
        if (magnetic && !(fabs(length - 1) <= LENGTH_TOLERANCE))
            return reject(p, "state", state, site, length);
        sp_spin_store(grid, p->host, site, magnetic ? sp_spin_mix(1 / length, spin, 0, spin) : spin);
    }
    sp_upload(p->solver, work_field(p, item, STATE), p->host);
    *job = sp_evaluate_job_for(p->solver, work_field(p, item, STATE), work_field(p, item, PRODUCT),
                               work_field(p, item, FIELD));
    return true;
}

// Uploads the part of a vector that lies across its state, as a tangent field.
static bool put_vector(spinpass_problem *p, const double *m, int64_t state, const double *v, int64_t vector, int item) {
    const sp_grid *grid = &p->problem.grid;
    for (int64_t site = 0; site < grid->sites; site++) {
        const double root = root_of(p, site);
        sp_spin across = {0};
        if (root > 0) {
            const sp_spin spin = load(p, m, state, site), turn = load(p, v, vector, site);
            if (!isfinite(sp_spin_dot(turn, turn)))
                return reject(p, "direction", vector, site, NAN);
            across = sp_spin_mix(root, turn, -root * sp_spin_dot(spin, turn) / sp_spin_dot(spin, spin), spin);
        }
        sp_spin_store(grid, p->host, site, across);
    }
    sp_upload(p->solver, work_field(p, item, VECTOR), p->host);
    return true;
}

static void take_field(spinpass_problem *p, int item, const double *m, int64_t state, double *field_T) {
    sp_download(p->solver, p->host, work_field(p, item, FIELD));
    for (int64_t site = 0; site < p->problem.grid.sites; site++) {
        sp_spin field = {0};
        if (moment_of(p, site) > 0)
            field =
                sp_spin_mix(1, sp_spin_load(&p->problem.grid, p->host, site),
                            sp_field_along_spin(&p->problem.hamiltonian, site), sp_spin_unit(load(p, m, state, site)));
        store(p, field_T, state, site, field);
    }
}

static void take_product(spinpass_problem *p, int item, int64_t vector, double *product_T) {
    sp_download(p->solver, p->host, work_field(p, item, PRODUCT));
    for (int64_t site = 0; site < p->problem.grid.sites; site++) {
        const double root = root_of(p, site);
        const sp_spin weighted = sp_spin_load(&p->problem.grid, p->host, site);
        store(p, product_T, vector, site, root > 0 ? sp_spin_mix(1 / root, weighted, 0, weighted) : (sp_spin){0});
    }
}

static bool evaluate_states(spinpass_problem *p, const double *m, int64_t first, int count, sp_evaluation *results) {
    sp_evaluate_job jobs[MOST_IN_BATCH];
    for (int k = 0; k < count; k++)
        if (!put_state(p, m, first + k, k, &jobs[k]))
            return false;
    sp_evaluate(p->solver, SP_DOUBLE, jobs, count, results);
    return sp_solver_finish(p->solver, &p->error);
}

spinpass_status spinpass_problem_evaluate(spinpass_problem *problem, int states, const double *m, double *energy_J,
                                          double *terms_J, double *field_T) {
    if (states < 0 || !m)
        return refuse(problem, "give an array, and a number of states that is not negative");
    const int batch = make_room(problem, states);
    for (int64_t first = 0; first < states && problem->error.status == SPINPASS_OK; first += batch) {
        const int count = (int)fmin(batch, (double)(states - first));
        sp_evaluation evaluations[MOST_IN_BATCH];
        if (!evaluate_states(problem, m, first, count, evaluations))
            break;
        for (int k = 0; k < count; k++) {
            const sp_observables observed = sp_observe(problem->solver, &evaluations[k], NULL);
            if (energy_J)
                energy_J[first + k] = observed.total_J;
            if (terms_J)
                memcpy(terms_J + (first + k) * SP_TERMS, observed.term_J, sizeof observed.term_J);
            if (field_T)
                take_field(problem, k, m, first + k, field_T);
        }
        sp_solver_finish(problem->solver, &problem->error);
    }
    return problem->error.status;
}

// Vectors that follow one another share the field of their state.
static void multiply(spinpass_problem *p, const double *m, int each, const double *v, int64_t first, int count,
                     double *product_T) {
    const int64_t first_state = first / each, last_state = (first + count - 1) / each;
    sp_evaluation unused[MOST_IN_BATCH];
    sp_hessian_job jobs[MOST_IN_BATCH];
    if (!evaluate_states(p, m, first_state, (int)(last_state - first_state + 1), unused))
        return;
    for (int k = 0; k < count; k++) {
        const int64_t state = (first + k) / each;
        const int at = (int)(state - first_state);
        if (!put_vector(p, m, state, v, first + k, k))
            return;
        jobs[k] = (sp_hessian_job){work_field(p, at, STATE), work_field(p, at, FIELD), work_field(p, k, VECTOR),
                                   work_field(p, k, PRODUCT)};
    }
    sp_hessian(p->solver, SP_DOUBLE, jobs, count);
    sp_wait(p->solver);
    for (int k = 0; k < count; k++)
        take_product(p, k, first + k, product_T);
    sp_solver_finish(p->solver, &p->error);
}

spinpass_status spinpass_problem_hessian(spinpass_problem *problem, int states, const double *m, int each,
                                         const double *v, double *product_T) {
    if (states < 0 || each < 0 || !m || !v || !product_T)
        return refuse(problem, "give three arrays, and numbers that are not negative");
    const int64_t vectors = (int64_t)states * each;
    const int batch = make_room(problem, vectors);
    for (int64_t first = 0; first < vectors && problem->error.status == SPINPASS_OK; first += batch)
        multiply(problem, m, each, v, first, (int)fmin(batch, (double)(vectors - first)), product_T);
    return problem->error.status;
}
