#include "solve/device/operations.h"

#include "solve/device/batch.h"

#include <string.h>

typedef struct {
    void *out;
    const void *in;
    double weights[];
} combine_job;

static void launch(sp_solver *solver, sp_batch b) {
    sp_device *device = solver->device;
    const sp_operations *back_end = device->operations[b.precision];
    switch (b.operation) {
    case SP_EVALUATE:
        back_end->evaluate(device, b.jobs, b.count, b.results);
        break;
    case SP_HESSIAN:
        back_end->hessian(device, b.jobs, b.count);
        break;
    case SP_TANGENT:
        back_end->tangent(device, b.jobs, b.count, b.results);
        break;
    case SP_SUM:
        back_end->sum(device, b.jobs, b.count, b.results);
        break;
    case SP_MOVE:
        back_end->move(device, b.jobs, b.count);
        break;
    case SP_INTERPOLATE:
        back_end->interpolate(device, b.jobs, b.count);
        break;
    case SP_LEG:
        back_end->leg(device, b.jobs, b.count);
        break;
    case SP_CHEBYSHEV:
        if (sp_solver_poll(solver)) // the many steps of one polynomial can take seconds
            back_end->chebyshev(device, b.jobs, b.count);
        break;
    case SP_TURN:
        back_end->turn(device, b.jobs, b.count);
        break;
    case SP_ADVANCE:
        back_end->advance(device, b.jobs, b.count, b.results);
        break;
    case SP_CONVERT:
        back_end->convert(device, b.jobs, b.count);
        break;
    case SP_GRAM:
        back_end->gram(device, b.jobs, b.count, b.fields[0], b.fields[1], b.results);
        break;
    case SP_COMBINE:
        for (int k = 0; k < b.count; k++) {
            const combine_job *job = (const combine_job *)((const char *)b.jobs + k * b.job_bytes);
            back_end->combine(device, job->out, b.fields[0], job->in, b.fields[1], job->weights);
        }
    }
}

void sp_submit(sp_solver *solver, sp_batch batch) {
    if (batch.count > 0)
        (solver->queue ? sp_queue_add : launch)(solver, batch);
}

#define BATCH(kind, ...)                                                                                               \
    (sp_batch) {                                                                                                       \
        kind, precision, jobs, count, .job_bytes = sizeof *jobs, __VA_ARGS__                                           \
    }

void sp_evaluate(sp_solver *solver, sp_precision precision, const sp_evaluate_job *jobs, int count,
                 sp_evaluation *results) {
    solver->evaluations[solver->stage] += count;
    sp_submit(solver, BATCH(SP_EVALUATE, results, sizeof *results));
}

void sp_hessian(sp_solver *solver, sp_precision precision, const sp_hessian_job *jobs, int count) {
    solver->evaluations[solver->stage] += count;
    sp_submit(solver, BATCH(SP_HESSIAN, NULL));
}

void sp_tangent(sp_solver *solver, sp_precision precision, const sp_tangent_job *jobs, int count,
                sp_separation *results) {
    sp_submit(solver, BATCH(SP_TANGENT, results, sizeof *results));
}

void sp_sum(sp_solver *solver, sp_precision precision, const sp_sum_job *jobs, int count, sp_norm *results) {
    sp_submit(solver, BATCH(SP_SUM, results, sizeof *results));
}

void sp_move(sp_solver *solver, sp_precision precision, const sp_move_job *jobs, int count) {
    sp_submit(solver, BATCH(SP_MOVE, NULL));
}

void sp_interpolate(sp_solver *solver, sp_precision precision, const sp_interpolate_job *jobs, int count) {
    sp_submit(solver, BATCH(SP_INTERPOLATE, NULL));
}

void sp_leg_states(sp_solver *solver, sp_precision precision, const sp_leg_job *jobs, int count) {
    sp_submit(solver, BATCH(SP_LEG, NULL));
}

void sp_chebyshev(sp_solver *solver, sp_precision precision, const sp_chebyshev_job *jobs, int count) {
    sp_submit(solver, BATCH(SP_CHEBYSHEV, .fields = {count > 0 && jobs->strong}));
}

void sp_turn(sp_solver *solver, sp_precision precision, const sp_turn_job *jobs, int count) {
    sp_submit(solver, BATCH(SP_TURN, NULL));
}

void sp_advance_stage(sp_solver *solver, sp_precision precision, const sp_advance_job *jobs, int count,
                      sp_advance *results) {
    sp_submit(solver, BATCH(SP_ADVANCE, results, sizeof *results));
}

void sp_convert(sp_solver *solver, sp_precision precision, const sp_convert_job *jobs, int count) {
    sp_submit(solver, BATCH(SP_CONVERT, NULL));
}

void sp_gram(sp_solver *solver, sp_precision precision, const sp_gram_job *jobs, int count, int a_fields, int b_fields,
             double *results) {
    sp_submit(solver, BATCH(SP_GRAM, results, sizeof(double[a_fields][b_fields]), {a_fields, b_fields}));
}

void sp_combine(sp_solver *solver, sp_precision precision, void *out, int out_fields, const void *in, int in_fields,
                const double *weights) {
    const size_t weight_bytes = sizeof(double[out_fields][in_fields]);
    _Alignas(combine_job) char job[sizeof(combine_job) + weight_bytes];
    memcpy(job, &(combine_job){out, in}, sizeof(combine_job));
    memcpy(job + sizeof(combine_job), weights, weight_bytes);
    sp_submit(solver, (sp_batch){SP_COMBINE, precision, job, 1, sizeof job, .fields = {out_fields, in_fields}});
}

bool sp_wait(sp_solver *solver) {
    if (!solver->queue)
        return solver->device->wait(solver->device);
    sp_queue_wait(solver->queue);
    return !sp_solver_failed(solver);
}

void sp_upload(sp_solver *solver, void *field, const double *host) {
    sp_wait(solver);
    solver->device->upload(solver->device, field, host);
}

void sp_download(sp_solver *solver, double *host, const void *field) {
    sp_wait(solver);
    solver->device->download(solver->device, host, field);
}
