#include "solve/sampling/engine.h"

#include "base/constants.h"
#include "model/problem/copies.h"
#include "solve/dynamics/drive.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { STAGES = 4, STATE = 0, HALF_WAY, RATES = HALF_WAY + 2, FIELDS = RATES + STAGES };
enum { MOVED, SMOOTHED, GRADIENT, RESULTS };
enum { MOST_SMOOTHING = 100 }; // steps, unless a driver asks for more

// A processor takes few sites through many steps, within its cache, and gains from joining only what fills its lanes.
// A GPU pays for each launch, which has room for few jobs.
static void choose_sizes(sp_engine *e) {
    const sp_hamiltonian *h = &e->single->problem->hamiltonian;
    const bool on_gpu = strcmp(e->single->backend, "cuda") == 0;
    const double sites = (double)h->sites, threads = omp_get_max_threads();
    e->copies = (int)sp_clamp((on_gpu ? 65536 : 320) / sites, 1, 4096);
    const double each = sites * e->copies;
    e->jobs = (int)(on_gpu ? sp_clamp((1 << 21) / each, 1, 1024) : sp_clamp(threads * 4096 / each, 1, 1024));
}

bool sp_engine_open(sp_engine *e, sp_solver *single, bool pulsed_field, sp_error *error) {
    *e =
        (sp_engine){single, .smoothing = (int)fmin(single->scales.exchange_max / single->scales.local, MOST_SMOOTHING)};
    choose_sizes(e);
    if (!sp_copies_join(single->problem, e->copies, &e->joined, error))
        return false;
    e->joined.dynamics.pulses.count *= pulsed_field;
    const sp_solver_options options = {strcmp(single->backend, "cuda") == 0 ? SP_BACKEND_CUDA : SP_BACKEND_CPU,
                                       single->options.double_only, .energy_only = true,
                                       .threads = single->options.threads, .gpu = single->options.gpu};
    sp_solver *solver = e->solver = sp_solver_open(&e->joined, &options, error);
    if (!solver)
        return false;
    solver->scales = single->scales;
    e->factors = sp_drive_factors(solver, solver->precision);
    e->fields = sp_block_allocate(solver, solver->precision, FIELDS * e->jobs);
    e->exact = sp_block_allocate(solver, SP_DOUBLE, 1);
    e->stages = sp_solver_allocate(solver, e->jobs, sizeof *e->stages);
    e->evaluations = sp_solver_allocate(solver, e->jobs, sizeof *e->evaluations);
    e->moves = sp_solver_allocate(solver, e->jobs, sizeof *e->moves);
    e->host = sp_solver_allocate(solver, sp_host_field_size(&e->joined.hamiltonian), sizeof *e->host);
    return sp_solver_finish(solver, error);
}

void sp_engine_close(sp_engine *e) {
    if (e->solver) {
        sp_block_release(e->solver, &e->factors);
        sp_block_release(e->solver, &e->fields);
        sp_block_release(e->solver, &e->exact);
        sp_solver_close(e->solver);
    }
    sp_copies_free(&e->joined);
    free(e->stages);
    free(e->evaluations);
    free(e->moves);
    free(e->host);
    free((void *)e->batch);
    free(e->moved);
    *e = (sp_engine){0};
}

static size_t state_size(const sp_engine *e) {
    return sp_host_field_size(&e->single->problem->hamiltonian);
}

void sp_engine_gather(sp_engine *e) {
    e->count = 0;
}

void sp_engine_take(sp_engine *e, sp_thermal_trial *trial) {
    if (e->count == e->room) {
        sp_error error = {0};
        const int room = e->room + e->room / 4 + 64;
        sp_thermal_trial **batch = (sp_thermal_trial **)sp_reallocate((void *)e->batch, room, sizeof(void *), &error);
        e->batch = batch ? batch : e->batch;
        double *moved = sp_reallocate(e->moved, room, RESULTS * state_size(e) * sizeof *moved, &error);
        e->moved = moved ? moved : e->moved;
        if (!batch || !moved) {
            sp_solver_fail(e->solver, error.message);
            return;
        }
        e->room = room;
    }
    e->batch[e->count++] = trial;
}

static void *field_of(const sp_engine *e, int job, int field) {
    return sp_block_field(&e->fields, job * FIELDS + field);
}

// The last job's spare places repeat the last trial.
static void upload(sp_engine *e, int job, int first) {
    const int64_t sites = e->single->problem->grid.sites;
    for (int copy = 0; copy < e->copies; copy++) {
        const double *m = e->batch[first + copy < e->count ? first + copy : e->count - 1]->m;
        for (int c = 0; c < 3; c++)
            for (int64_t site = 0; site < sites; site++)
                e->host[(c * e->copies + copy) * sites + site] = m[c * sites + site];
    }
    sp_upload(e->solver, e->exact.memory, e->host);
    sp_field_copy(e->solver, field_of(e, job, STATE), e->solver->precision, e->exact.memory, SP_DOUBLE);
}

static void download(sp_engine *e, int job, int first, int result) {
    const int64_t sites = e->single->problem->grid.sites;
    sp_field_copy(e->solver, e->exact.memory, SP_DOUBLE, field_of(e, job, result == GRADIENT ? RATES : STATE),
                  e->solver->precision);
    sp_download(e->solver, e->host, e->exact.memory);
    for (int copy = 0; copy < e->copies && first + copy < e->count; copy++) {
        double *m = e->moved + (RESULTS * (int64_t)(first + copy) + result) * 3 * sites;
        for (int c = 0; c < 3; c++)
            for (int64_t site = 0; site < sites; site++)
                m[c * sites + site] = e->host[(c * e->copies + copy) * sites + site];
    }
}

static void download_jobs(sp_engine *e, int first, int jobs, int result) {
    for (int k = 0; k < jobs; k++)
        download(e, k, (first + k) * e->copies, result);
}

// The classical Runge-Kutta method. All its stages see the same thermal field, which makes this Stratonovich's
// integral. `noise` has the seed, the step, and the first job's stream.
static void take_step(sp_engine *e, int jobs, const sp_case *driven, double time, double span, sp_advance_job noise) {
    static const double part[STAGES + 1] = {0, 0.5, 0.5, 1}, weight[STAGES] = {1. / 6, 1. / 3, 1. / 3, 1. / 6};
    for (int stage = 0; stage < STAGES; stage++) {
        const bool last = stage == STAGES - 1;
        sp_advance_job job = sp_drive_at(&e->joined, driven, time + part[stage] * span, time + span / 2);
        job.factors = e->factors.memory;
        job.heat = sqrt(2 * SP_BOLTZMANN * driven->temperature / (e->joined.hamiltonian.mean_moment * span));
        job.seed = noise.seed;
        job.step = noise.step;
        job.weight[0] = span * (last ? weight[stage] : part[stage + 1]);
        for (int k = 0; k < jobs; k++) {
            job.stream = noise.stream + k;
            job.start = field_of(e, k, STATE);
            job.at.m = field_of(e, k, stage == 0 ? STATE : HALF_WAY + stage % 2);
            job.at.gradient = field_of(e, k, RATES + stage);
            job.next = field_of(e, k, last ? STATE : HALF_WAY + (stage + 1) % 2);
            for (int earlier = 0; last && earlier < stage; earlier++) {
                job.earlier[earlier] = field_of(e, k, RATES + earlier);
                job.weight[earlier + 1] = span * weight[earlier];
            }
            e->stages[k] = job;
        }
        sp_advance_stage(e->solver, e->solver->precision, e->stages, jobs, NULL);
    }
}

double sp_engine_time_step(const sp_engine *e, const sp_case *driven) {
    const double fixed = e->joined.dynamics.time_step;
    return fixed > 0 ? fixed : sp_drive_sampling_step(e->solver, driven);
}

// No step crosses the edge of a pulse.
static int64_t take_steps(sp_engine *e, int jobs, uint32_t stream, const sp_case *driven, double time, double until) {
    const double longest = sp_engine_time_step(e, driven);
    int64_t taken = 0;
    while (time < until) {
        const double end = fmin(sp_drive_next_edge(&e->joined, time), until);
        const int64_t steps = (int64_t)fmax(ceil((end - time) / longest - 1e-6), 1);
        const double span = (end - time) / (double)steps;
        for (int64_t step = 0; step < steps && sp_solver_poll(e->single); step++, taken++)
            take_step(e, jobs, driven, time + (double)step * span, span,
                      (sp_advance_job){.seed = driven->seed, .stream = stream, .step = e->step + taken});
        time = end;
    }
    return taken;
}

// The gradient flow.
static void smooth_jobs(sp_engine *e, int first, int jobs, int steps) {
    sp_solver *solver = e->solver;
    for (int k = 0; k < jobs; k++) {
        void *m = field_of(e, k, STATE), *gradient = field_of(e, k, RATES);
        e->evaluations[k] = sp_evaluate_job_for(solver, m, gradient, NULL);
        e->moves[k] = (sp_move_job){m, m, {gradient}, {-1 / solver->scales.stiffest}};
    }
    for (int step = 0; step < steps; step++) {
        sp_evaluate(solver, solver->precision, e->evaluations, jobs, NULL);
        sp_move(solver, solver->precision, e->moves, jobs);
    }
    if (e->smoothing > 0)
        download_jobs(e, first, jobs, SMOOTHED);
    if (e->wants_gradients) {
        sp_evaluate(solver, solver->precision, e->evaluations, jobs, NULL);
        download_jobs(e, first, jobs, GRADIENT);
    }
}

int64_t sp_engine_move(sp_engine *e, const sp_case *driven, double from, double until, int smoothing) {
    const int all = (e->count + e->copies - 1) / e->copies;
    int64_t steps = 0;
    for (int first = 0, jobs; first < all && !e->single->interrupted && !sp_solver_failed(e->solver); first += jobs) {
        jobs = all - first < e->jobs ? all - first : e->jobs;
        for (int k = 0; k < jobs; k++)
            upload(e, k, (first + k) * e->copies);
        steps = take_steps(e, jobs, e->stream + first, driven, from, until);
        download_jobs(e, first, jobs, MOVED);
        if (smoothing != SP_NO_LOOK)
            smooth_jobs(e, first, jobs, smoothing);
    }
    if (!sp_wait(e->solver) || e->single->interrupted)
        return -1;
    for (int k = 0; k < e->count; k++) {
        memcpy(e->batch[k]->m, e->moved + RESULTS * state_size(e) * k, state_size(e) * sizeof *e->moved);
        e->batch[k]->time_s += until - from;
    }
    e->step += steps;
    return steps;
}

const double *sp_engine_smoothed(const sp_engine *e, int index) {
    return e->moved + (RESULTS * (size_t)index + (e->smoothing > 0 ? SMOOTHED : MOVED)) * state_size(e);
}

const double *sp_engine_gradient(const sp_engine *e, int index) {
    return e->moved + (RESULTS * (size_t)index + GRADIENT) * state_size(e);
}

static double energy_of(sp_solver *solver, const double *m) {
    sp_block state = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_upload(solver, state.memory, m);
    sp_move(solver, SP_DOUBLE, &(sp_move_job){.out = state.memory, .m = state.memory}, 1);
    const sp_evaluation evaluation = sp_evaluate_one(solver, state.memory);
    sp_block_release(solver, &state);
    return sp_energy_of(&evaluation) * solver->problem->hamiltonian.mean_moment;
}

bool sp_engine_weigh(sp_engine *e, sp_trials *line, const double *start) {
    sp_engine_gather(e);
    for (int k = 0; k < line->count; k++)
        sp_engine_take(e, &line->items[k]);
    if (sp_engine_move(e, &(sp_case){0}, 0, 0, e->smoothing) < 0)
        return false;
    const double least = energy_of(e->single, start);
    for (int k = 0; k < line->count; k++)
        line->items[k].score = energy_of(e->single, sp_engine_smoothed(e, k)) - least;
    return !sp_solver_failed(e->single);
}

static double mean_response(const sp_hamiltonian *h, bool damping) {
    double sum = 0, moment = 0;
    for (int64_t site = 0; site < h->sites; site++) {
        const sp_kind *kind = &h->kinds[h->kind_of[site]];
        if (sp_kind_can_move(kind)) {
            sum += kind->moment * kind->gamma * (damping ? kind->alpha : 1) / (1 + kind->alpha * kind->alpha);
            moment += kind->moment;
        }
    }
    return sum / moment;
}

double sp_gyration(const sp_hamiltonian *h) {
    return mean_response(h, false);
}

double sp_mobility(const sp_hamiltonian *h) {
    return mean_response(h, true);
}
