#include "solve/stepper.h"

#include "base/constants.h"
#include "solve/drive.h"

#include <stdlib.h>

#define SWAP(type, a, b)                                                                                               \
    do {                                                                                                               \
        type first = a;                                                                                                \
        (a) = b;                                                                                                       \
        (b) = first;                                                                                                   \
    } while (0)

// Steps of Heun's method between two looks at the states.
enum { BURST = 8 };

// A stage finds a rate at a part of the step, and then weighs all the rates so far.
typedef struct {
    double part, weights[SP_RATES + 1];
} stage;

static const stage HEUN[] = {{0, {1}}, {1, {0.5, 0.5}}};

// Dormand and Prince, J. Comput. Appl. Math. 6, 19. The sixth sum is the step, and the seventh its error.
static const stage DORMAND_PRINCE[] = {
    {0, {1. / 5}},
    {1. / 5, {3. / 40, 9. / 40}},
    {3. / 10, {44. / 45, -56. / 15, 32. / 9}},
    {4. / 5, {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729}},
    {8. / 9, {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656}},
    {1, {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84}},
    {1, {71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}}};

static bool is_hot(const sp_mover *mover) {
    return mover->driven->temperature > 0;
}

int sp_mover_field_count(const sp_case *driven) {
    return driven->temperature > 0 ? 4 : 3 + SP_RATES;
}

static sp_mover mover_in(const sp_stepper *stepper, const sp_case *driven, int first_field) {
    const sp_solver *solver = stepper->solver;
    const double fixed = solver->problem->dynamics.time_step,
                 longest = fixed > 0 ? fixed : sp_drive_longest_step(solver, driven);
    sp_mover mover = {driven, .clock = {.step = longest, .last_error = 1}, .longest_step = longest};
    void **fields[] = {&mover.m,        &mover.stages[0], &mover.rates[0], &mover.rates[1], &mover.stages[1],
                       &mover.rates[2], &mover.rates[3],  &mover.rates[4], &mover.rates[5]};
    for (int k = 0; k < sp_mover_field_count(driven); k++)
        *fields[k] = sp_block_field(&stepper->fields, first_field + k);
    return mover;
}

sp_stepper sp_stepper_open(sp_solver *solver, int each) {
    const sp_schedule *schedule = &solver->problem->dynamics;
    const int count = schedule->case_count * each;
    int fields = 0;
    for (int k = 0; k < schedule->case_count; k++)
        fields += each * sp_mover_field_count(&schedule->cases[k]);
    sp_stepper stepper = {.solver = solver,
                          .factors = sp_drive_factors(solver, solver->precision),
                          .fields = sp_block_allocate(solver, solver->precision, fields),
                          .movers = sp_solver_allocate(solver, count, sizeof(sp_mover)),
                          .batch = sp_solver_allocate(solver, count, sizeof(void *)),
                          .jobs = sp_solver_allocate(solver, count, sizeof(sp_advance_job)),
                          .moves = sp_solver_allocate(solver, count, sizeof(sp_move_job)),
                          .outcomes = sp_solver_allocate(solver, count, sizeof(sp_advance))};
    for (int first = 0; stepper.movers && !solver->device->failure[0] && stepper.count < count; stepper.count++) {
        const sp_case *driven = &schedule->cases[stepper.count / each];
        stepper.movers[stepper.count] = mover_in(&stepper, driven, first);
        stepper.movers[stepper.count].stream = stepper.count % each;
        first += sp_mover_field_count(driven);
    }
    return stepper;
}

void sp_stepper_close(sp_stepper *stepper) {
    sp_block_release(stepper->solver, &stepper->factors);
    sp_block_release(stepper->solver, &stepper->fields);
    free(stepper->movers);
    free((void *)stepper->batch);
    free(stepper->jobs);
    free(stepper->moves);
    free(stepper->outcomes);
}

// The seventh rate takes the place of the second, which is no longer needed.
static sp_advance_job stage_job(const sp_stepper *stepper, const sp_mover *mover, int index) {
    const sp_problem *problem = stepper->solver->problem;
    const stage *s = is_hot(mover) ? &HEUN[index] : &DORMAND_PRINCE[index];
    const double time = mover->clock.time, span = mover->span;
    sp_advance_job job = sp_drive_at(problem, mover->driven, time + s->part * span, time + span / 2);
    job.factors = stepper->factors.memory;
    job.at.m = index == 0 ? mover->m : mover->stages[(index - 1) % 2];
    job.at.gradient = mover->rates[index < SP_RATES ? index : 1];
    job.start = mover->m;
    job.next = index == SP_RATES ? NULL : is_hot(mover) && index == 1 ? mover->m : mover->stages[index % 2];
    job.weight[0] = span * s->weights[index];
    for (int k = 0, used = 0; k < index; k++)
        if (s->weights[k] != 0) {
            job.earlier[used++] = mover->rates[k];
            job.weight[used] = span * s->weights[k];
        }
    job.heat = sqrt(2 * SP_BOLTZMANN * mover->driven->temperature / (problem->hamiltonian.mean_moment * span));
    job.step = (uint64_t)mover->clock.steps;
    job.seed = mover->driven->seed;
    job.stream = mover->stream;
    return job;
}

static void run_jobs(sp_stepper *stepper, int count, sp_advance *outcomes) {
    sp_solver *solver = stepper->solver;
    if (count > 0)
        sp_operations_in(solver, solver->precision)->advance(solver->device, stepper->jobs, count, outcomes);
    solver->evaluations[solver->stage] += count;
}

// With `reported`, this waits for the outcomes.
static void run_stage(sp_stepper *stepper, sp_mover **movers, int count, int index, bool reported) {
    for (int k = 0; k < count; k++)
        stepper->jobs[k] = stage_job(stepper, movers[k], index);
    run_jobs(stepper, count, reported ? stepper->outcomes : NULL);
    if (reported && stepper->solver->device->wait(stepper->solver->device))
        for (int k = 0; k < count; k++)
            movers[k]->outcome = stepper->outcomes[k];
}

// The last step has usually left the first rate. The sum is made in one way either way, so a resumed run has the same
// bits.
static void run_first_stage(sp_stepper *stepper, sp_mover **movers, int count) {
    int unknown = 0;
    for (int k = 0; k < count; k++) {
        const sp_advance_job job = stage_job(stepper, movers[k], 0);
        stepper->moves[k] = (sp_move_job){job.next, job.start, {job.at.gradient}, {job.weight[0]}};
        if (!movers[k]->knows_rate)
            stepper->jobs[unknown++] = job;
    }
    run_jobs(stepper, unknown, NULL);
    sp_operations_in(stepper->solver, stepper->solver->precision)->move(stepper->solver->device, stepper->moves, count);
}

// What is left is cut into equal steps, so that none is a sliver.
static double steps_left(const sp_mover *mover, double until) {
    return fmax(ceil((until - mover->clock.time) / mover->clock.step - 1e-6), 1);
}

static void begin_step(sp_mover *mover, double until) {
    mover->span = (until - mover->clock.time) / steps_left(mover, until);
}

static void end_step(sp_mover *mover, double until) {
    mover->clock.time = steps_left(mover, until) == 1 ? until : mover->clock.time + mover->span;
    mover->clock.steps++;
}

// Gustafsson's controller, which also looks at the last error, and so does not chatter where stability sets the step.
static void judge_step(const sp_schedule *schedule, sp_mover *mover, double until) {
    sp_clock *clock = &mover->clock;
    const bool finite = isfinite(mover->outcome.m[0] + mover->outcome.m[1] + mover->outcome.m[2]);
    const double error = !finite ? 1e9 : fmax(sqrt(mover->outcome.max_sum_squared) / schedule->tolerance, 1e-4);
    mover->knows_rate = true;
    if (error > 1 && schedule->time_step == 0) {
        clock->step = mover->span * fmax(0.9 * pow(error, -0.2), 0.1);
        clock->rejected++;
        return;
    }
    end_step(mover, until);
    SWAP(void *, mover->m, mover->stages[1]);
    SWAP(void *, mover->rates[0], mover->rates[1]);
    mover->knows_rate = clock->time < until; // a pulse may jump there
    if (schedule->time_step > 0)
        clock->last_error = fmax(clock->last_error, error);
    if (schedule->time_step > 0 || mover->span < clock->step / 5)
        return;
    const double growth = fmin(0.9 * pow(error, -0.17) * pow(clock->last_error, 0.04), 5);
    clock->step = fmin(mover->span * growth, mover->longest_step);
    clock->last_error = error;
}

static void step_adaptively(sp_stepper *stepper, sp_mover **movers, int count, double until) {
    for (int k = 0; k < count; k++)
        begin_step(movers[k], until);
    run_first_stage(stepper, movers, count);
    for (int index = 1; index <= SP_RATES; index++)
        run_stage(stepper, movers, count, index, index == SP_RATES);
    for (int k = 0; k < count; k++)
        judge_step(&stepper->solver->problem->dynamics, movers[k], until);
}

// Both stages see the same thermal field, which makes this Stratonovich's integral.
static void step_with_heat(sp_stepper *stepper, sp_mover **movers, int count, double until) {
    for (int step = 1; count > 0; step++) {
        bool look = step == BURST;
        for (int k = 0; k < count; k++) {
            begin_step(movers[k], until);
            look = look || steps_left(movers[k], until) == 1;
        }
        run_stage(stepper, movers, count, 0, false);
        run_stage(stepper, movers, count, 1, look);
        for (int k = count - 1; k >= 0; k--) {
            end_step(movers[k], until);
            if (step == BURST || movers[k]->clock.time == until) {
                count--;
                SWAP(sp_mover *, movers[k], movers[count]);
            }
        }
    }
}

void sp_stepper_advance(sp_stepper *stepper, int count, double until) {
    int hot = 0;
    for (int k = 0; k < count; k++)
        stepper->batch[k]->began_at = stepper->batch[k]->clock.time;
    for (int k = 0; k < count; k++)
        if (is_hot(stepper->batch[k])) {
            SWAP(sp_mover *, stepper->batch[k], stepper->batch[hot]);
            hot++;
        }
    step_with_heat(stepper, stepper->batch, hot, until);
    if (count > hot)
        step_adaptively(stepper, stepper->batch + hot, count - hot, until);
}
