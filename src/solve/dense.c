// The exact determinant: the Hessian as a matrix, a product for each column, and its Cholesky factor.
#include "solve/harmonic.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 16 };
enum { STATE, FIELD, UNITS, PRODUCTS = UNITS + BATCH, FIELDS = PRODUCTS + BATCH };

// The matrix starts as zeros, and `host` is a field of zeros.
static void fill_columns(sp_solver *solver, const sp_frame *frame, double *matrix, double *host) {
    sp_device *device = solver->device;
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, FIELDS);
    const sp_evaluate_job state = sp_evaluate_job_for(solver, sp_block_field(&block, STATE),
                                                      sp_block_field(&block, UNITS), sp_block_field(&block, FIELD));
    device->upload(device, sp_block_field(&block, STATE), frame->m);
    sp_evaluate(solver, SP_DOUBLE, &state, 1, NULL);
    for (int64_t first = 0; first < frame->size && sp_solver_report(solver, solver->progress.force_T); first += BATCH) {
        const int count = (int)fmin(BATCH, (double)(frame->size - first));
        sp_hessian_job jobs[BATCH];
        for (int k = 0; k < count; k++) {
            double *column = matrix + (first + k) * frame->size;
            column[first + k] = 1;
            sp_frame_to_field(frame, column, host);
            device->upload(device, sp_block_field(&block, UNITS + k), host);
            jobs[k] = (sp_hessian_job){state.m, state.field, sp_block_field(&block, UNITS + k),
                                       sp_block_field(&block, PRODUCTS + k)};
        }
        solver->progress.iteration += count;
        sp_hessian(solver, SP_DOUBLE, jobs, count);
        for (int k = 0; k < count; k++) {
            device->download(device, host, jobs[k].out);
            sp_frame_from_field(frame, host, matrix + (first + k) * frame->size);
        }
    }
    sp_block_release(solver, &block);
}

// Gives each low mode the eigenvalue `scale`, in the lower triangle.
static void deflate(const sp_low_modes *low, double scale, double *matrix) {
    const int64_t size = low->frame.size;
    for (int64_t j = 0; j < size; j++)
        for (int k = 0; k < low->count; k++) {
            const double *u = sp_low_mode(low, k), weight = (scale - low->values[k]) * u[j];
            for (int64_t i = j; i < size; i++)
                matrix[j * size + i] += weight * u[i];
        }
}

double sp_dense_log_determinant(sp_solver *solver, const sp_low_modes *low, double scale) {
    const int64_t size = low->frame.size;
    double *matrix = sp_solver_allocate(solver, size * size + 3 * low->frame.hamiltonian->sites, sizeof *matrix);
    if (!matrix)
        return NAN;
    fill_columns(solver, &low->frame, matrix, matrix + size * size);
    deflate(low, scale, matrix);
    const bool positive = sp_solver_running(solver) &&
                          LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (lapack_int)size, matrix, (lapack_int)size) == 0;
    double sum = positive ? 0 : NAN;
    for (int64_t i = 0; positive && i < size; i++)
        sum += log(matrix[i * size + i] * matrix[i * size + i] / scale);
    free(matrix);
    return sum;
}
