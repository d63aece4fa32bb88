// LOBPCG (Knyazev, SIAM J. Sci. Comput. 23, 517): the best vectors X within the span of the last ones, their last
// changes P, and their preconditioned residuals W.
#include "solve/modes.h"

#include "solve/precondition.h"
#include "solve/symmetric.h"

#include <math.h>
#include <string.h>

// The fields, in blocks of `count`. The effective field comes after them.
enum { X, P, W, HX, HP, HW, NEW_X, NEW_P, BLOCKS };

static void *field(const sp_modes *modes, int block, int index) {
    return sp_block_field(&modes->fields, block * modes->count + index);
}

sp_modes sp_modes_open(sp_solver *solver, int count, int guards) {
    const int all = (int)fmin(count + guards, 2 * (double)solver->scales.free_sites);
    return (sp_modes){.count = all,
                      .guards = all > count ? all - count : 0,
                      .fields = sp_block_allocate(solver, SP_DOUBLE, BLOCKS * all + 1)};
}

void sp_modes_close(sp_solver *solver, sp_modes *modes) {
    sp_block_release(solver, &modes->fields);
}

void *sp_modes_vector(const sp_modes *modes, int index) {
    return field(modes, X, index);
}

void sp_modes_move_to(sp_solver *solver, sp_modes *modes, const void *m) {
    const sp_evaluate_job job = sp_evaluate_job_for(solver, m, field(modes, NEW_X, 0), field(modes, BLOCKS, 0));
    modes->m = m;
    sp_evaluate(solver, SP_DOUBLE, &job, 1, NULL);
}

static void smooth(sp_solver *solver, const sp_modes *modes, int to, int from, int first) {
    sp_precondition_job jobs[SP_MAX_MODES];
    for (int k = first; k < modes->count; k++)
        jobs[k - first] =
            (sp_precondition_job){field(modes, to, k), field(modes, NEW_P, k), field(modes, from, k), modes->m, 0};
    sp_precondition(solver, SP_DOUBLE, jobs, modes->count - first);
}

void sp_modes_guess(sp_solver *solver, sp_modes *modes, int first) {
    for (int k = first; k < modes->count; k++)
        sp_field_randomise(solver, field(modes, X, k), k);
    smooth(solver, modes, W, X, first);
    smooth(solver, modes, X, W, first);
}

sp_hessian_job sp_modes_product(const sp_modes *modes, const void *v, void *out) {
    return (sp_hessian_job){modes->m, field(modes, BLOCKS, 0), v, out};
}

static void multiply(sp_solver *solver, const sp_modes *modes, int block, int count) {
    sp_hessian_job jobs[SP_MAX_MODES];
    for (int k = 0; k < count; k++)
        jobs[k] = sp_modes_product(modes, field(modes, block, k), field(modes, block + HX, k));
    sp_hessian(solver, SP_DOUBLE, jobs, count);
}

// Replaces X and P, and their products with H, by combinations of the first `size` fields of the basis.
static void rotate(sp_solver *solver, const sp_modes *modes, int size, const double *weights) {
    const sp_operations *operations = sp_operations_in(solver, SP_DOUBLE);
    for (int block = X; block <= HX; block += HX) {
        sp_sum_job copies[2 * SP_MAX_MODES];
        for (int k = 0; k < 2 * modes->count; k++)
            copies[k] = (sp_sum_job){field(modes, block, k), modes->m, {field(modes, NEW_X, k)}, {1}};
        operations->combine(solver->device, field(modes, NEW_X, 0), 2 * modes->count, field(modes, block, 0), size,
                            weights);
        operations->sum(solver->device, copies, 2 * modes->count, NULL);
    }
}

// Rayleigh-Ritz in the first `size` fields of the basis.
static bool improve(sp_solver *solver, sp_modes *modes, int size) {
    const sp_gram_job jobs[] = {{field(modes, X, 0), field(modes, X, 0)}, {field(modes, X, 0), field(modes, HX, 0)}};
    double grams[2 * size * size], values[size], vectors[(size + modes->count) * size];
    sp_operations_in(solver, SP_DOUBLE)->gram(solver->device, jobs, 2, size, size, grams);
    if (!solver->device->wait(solver->device) ||
        sp_symmetric_pencil(size, grams + size * size, grams, values, vectors) < modes->count)
        return false;
    memcpy(modes->values, values, modes->count * sizeof *values);
    double *changes = vectors + modes->count * size;
    for (int k = 0; k < modes->count; k++)
        for (int i = 0; i < size; i++)
            changes[k * size + i] = i < modes->count ? 0 : vectors[k * size + i];
    rotate(solver, modes, size, vectors);
    return true;
}

// Fills W with the preconditioned residuals of the modes that have not converged, and returns their number.
// Residuals are measured through the preconditioner, since their short waves hardly affect an eigenvalue.
static int find_corrections(sp_solver *solver, sp_modes *modes, double relative, double absolute) {
    const sp_operations *operations = sp_operations_in(solver, SP_DOUBLE);
    sp_sum_job sums[SP_MAX_MODES];
    sp_gram_job products[SP_MAX_MODES];
    for (int k = 0; k < modes->count; k++) {
        sums[k] = (sp_sum_job){
            field(modes, NEW_X, k), NULL, {field(modes, HX, k), field(modes, X, k)}, {1, -modes->values[k]}};
        products[k] = (sp_gram_job){field(modes, NEW_X, k), field(modes, HW, k)};
    }
    operations->sum(solver->device, sums, modes->count, NULL);
    smooth(solver, modes, HW, NEW_X, 0);
    operations->gram(solver->device, products, modes->count, 1, 1, modes->residuals);
    if (!solver->device->wait(solver->device))
        return 0;
    int active = 0;
    for (int k = 0; k < modes->count; k++) {
        modes->residuals[k] = sqrt(fabs(modes->residuals[k]) * sp_precondition_shift(solver));
        const double lenience = k < modes->count - modes->guards ? 1 : 5;
        // An eigenvalue's error is below residual^2 / gap, which lets a soft mode far below the guard finish early.
        const double allowed = lenience * (relative * fabs(modes->values[k]) + absolute);
        const double gap = modes->guards > 0 ? modes->values[modes->count - 1] - modes->values[k] : 0;
        if (modes->residuals[k] > fmax(allowed, 0.03 * sqrt(allowed * gap))) {
            sums[active] = (sp_sum_job){field(modes, W, active), NULL, {field(modes, HW, k)}, {1}};
            active++;
        }
    }
    operations->sum(solver->device, sums, active, NULL);
    return active;
}

bool sp_modes_solve(sp_solver *solver, sp_modes *modes, double relative, double absolute, int max_iterations) {
    sp_sum_job projections[SP_MAX_MODES];
    for (int k = 0; k < modes->count; k++)
        projections[k] = (sp_sum_job){field(modes, X, k), modes->m, {field(modes, X, k)}, {1}};
    sp_operations_in(solver, SP_DOUBLE)->sum(solver->device, projections, modes->count, NULL);
    multiply(solver, modes, X, modes->count);
    for (int iteration = 0, size = modes->count; improve(solver, modes, size); iteration++) {
        const int active = find_corrections(solver, modes, relative, absolute);
        if (active == 0)
            return sp_solver_running(solver);
        if (iteration == max_iterations || !sp_solver_report(solver, solver->progress.force_T))
            break;
        multiply(solver, modes, W, active);
        size = 2 * modes->count + active;
    }
    return false;
}

bool sp_modes_find(sp_solver *solver, sp_modes *modes, const void *m, int count) {
    *modes = sp_modes_open(solver, count, 2 + count / 20);
    sp_modes_move_to(solver, modes, m);
    sp_modes_guess(solver, modes, 0);
    return sp_modes_solve(solver, modes, 1e-6, 1e-10 * solver->scales.local + sp_torque_noise(solver, SP_DOUBLE), 3000);
}
