#include "solve/device/fields.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>

size_t sp_field_bytes(const sp_solver *solver, sp_precision precision) {
    return solver->problem->hamiltonian.components * (size_t)solver->device->stride * (precision == SP_SINGLE ? 4 : 8);
}

sp_block sp_block_allocate(sp_solver *solver, sp_precision precision, int count) {
    const size_t field_bytes = sp_field_bytes(solver, precision);
    return (sp_block){solver->device->allocate(solver->device, field_bytes * count), field_bytes, count, precision};
}

void sp_block_release(sp_solver *solver, sp_block *block) {
    if (solver->queue && block->memory)
        sp_wait(solver);
    solver->device->release(solver->device, block->memory, block->field_bytes * block->count);
    *block = (sp_block){0};
}

double sp_energy_of(const sp_evaluation *evaluation) {
    double total = 0;
    for (int term = 0; term < SP_TERMS; term++)
        total += evaluation->energy[term];
    return total;
}

sp_evaluate_job sp_evaluate_job_for(const sp_solver *solver, const void *m, void *gradient, void *field) {
    const double *applied = solver->problem->field;
    return (sp_evaluate_job){m, gradient, field, {applied[0], applied[1], applied[2]}};
}

sp_evaluation sp_evaluate_one(sp_solver *solver, const void *m) {
    sp_block gradient = sp_block_allocate(solver, SP_DOUBLE, 1);
    const sp_evaluate_job job = sp_evaluate_job_for(solver, m, gradient.memory, NULL);
    sp_evaluation evaluation = {0};
    sp_evaluate(solver, SP_DOUBLE, &job, 1, &evaluation);
    sp_wait(solver);
    sp_block_release(solver, &gradient);
    return evaluation;
}

void sp_field_copy(sp_solver *solver, void *to, sp_precision to_precision, const void *from, sp_precision precision) {
    if (to_precision == precision)
        sp_sum(solver, to_precision, &(sp_sum_job){.out = to, .in = {from}, .weight = {1}}, 1, NULL);
    else
        sp_convert(solver, to_precision, &(sp_convert_job){to, from}, 1);
}

void sp_state_copy(sp_solver *solver, void *to, sp_precision to_precision, const void *from, sp_precision precision) {
    sp_field_copy(solver, to, to_precision, from, precision);
    if (to_precision > precision)
        sp_move(solver, to_precision, &(sp_move_job){.out = to, .m = to}, 1);
}

void sp_field_upload(sp_solver *solver, void *to, sp_precision precision, const double *host) {
    sp_block staging = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_upload(solver, staging.memory, host);
    sp_field_copy(solver, to, precision, staging.memory, SP_DOUBLE);
    sp_block_release(solver, &staging);
}

double *sp_field_download(sp_solver *solver, const void *field) {
    const size_t size = sp_host_field_size(&solver->problem->hamiltonian);
    double *host = sp_solver_allocate(solver, size, sizeof *host);
    // The first touch of each page takes several times as long as the copy.
#pragma omp parallel for if (size > 8 * SP_WORTH_THREADS)
    for (size_t i = 0; i < (host ? size : 0); i += 512)
        host[i] = 0;
    sp_download(solver, host, field);
    return host;
}

void sp_field_scale(sp_solver *solver, void *field, double factor) {
    const sp_sum_job job = {.out = field, .in = {field}, .weight = {factor}};
    sp_sum(solver, SP_DOUBLE, &job, 1, NULL);
}

void sp_field_randomise(sp_solver *solver, void *field, int seed) {
    const size_t size = sp_host_field_size(&solver->problem->hamiltonian);
    double *noise = sp_solver_allocate(solver, size, sizeof *noise);
    sp_error error = {0};
    gsl_rng generator = sp_random_generator(gsl_rng_taus2, seed, &error);
    if (!generator.state)
        sp_solver_fail(solver, error.message);
    else if (noise) {
        for (size_t i = 0; i < size; i++)
            noise[i] = gsl_rng_uniform(&generator) - 0.5;
        sp_upload(solver, field, noise);
    }
    free(noise);
    free(generator.state);
}

double sp_field_dot_in(sp_solver *solver, sp_precision precision, const void *a, const void *b) {
    double product = 0;
    sp_gram(solver, precision, &(sp_gram_job){a, b}, 1, 1, 1, &product);
    sp_wait(solver);
    return product;
}

double sp_field_dot(sp_solver *solver, const void *a, const void *b) {
    return sp_field_dot_in(solver, SP_DOUBLE, a, b);
}

double sp_field_normalise(sp_solver *solver, void *field, const void *m) {
    sp_sum_job job = {.out = field, .onto = m, .in = {field}, .weight = {1}};
    sp_norm norm = {0};
    sp_sum(solver, SP_DOUBLE, &job, 1, &norm);
    if (!sp_wait(solver) || norm.squared == 0)
        return 0;
    job.weight[0] = 1 / sqrt(norm.squared);
    sp_sum(solver, SP_DOUBLE, &job, 1, NULL);
    return sqrt(norm.max_site_squared / norm.squared);
}

sp_gap sp_gap_between(sp_solver *solver, const void *a, const void *b, void *direction) {
    sp_separation separation = {0};
    const sp_tangent_job job = {.previous = a, .m = a, .next = b, .out = direction, .forward = 1};
    sp_tangent(solver, SP_DOUBLE, &job, 1, &separation);
    sp_wait(solver);
    return (sp_gap){sqrt(separation.distance_squared[1]), sqrt(separation.max_angle_squared[1])};
}

// A sum of more terms than the back end takes goes in passes, each of which starts from the last one's total. Short
// sums wait for the last pass.
void sp_sum_all(sp_solver *solver, sp_precision precision, const sp_long_sum *sums, int count, sp_norm *norms) {
    enum { MORE = SP_SUM_TERMS - 1 }; // terms that each further pass takes
    int passes = 0;
    for (int k = 0; k < count; k++)
        passes = passes > (sums[k].count - 2) / MORE ? passes : 1 + (sums[k].count - 2) / MORE;
    for (int left = passes - 1; left >= 0; left--) {
        sp_sum_job jobs[count];
        int busy = 0;
        for (const sp_long_sum *sum = sums; sum < sums + count; sum++) {
            const int pass = (sum->count - 2) / MORE - left;
            if (pass < 0)
                continue;
            sp_sum_job *job = &jobs[busy++];
            *job = (sp_sum_job){
                sum->out, left == 0 ? sum->onto : NULL, {pass ? sum->out : sum->in[0]}, {pass ? 1 : sum->weight[0]}};
            for (int k = 1; k <= MORE && pass * MORE + k < sum->count; k++) {
                job->in[k] = sum->in[pass * MORE + k];
                job->weight[k] = sum->weight[pass * MORE + k];
            }
        }
        sp_sum(solver, precision, jobs, busy, left == 0 ? norms : NULL);
    }
}
