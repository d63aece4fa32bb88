#include "solve/sampling/error_rate.h"

#include "base/constants.h"
#include "model/problem/sublattice.h"
#include "solve/dynamics/drive.h"
#include "solve/sampling/orbit.h"
#include "solve/stationary/minimum.h"

#include <stdlib.h>

// The part of the trials that is left to the side which decides the less.
static const double LESSER_PART = 0.1;

static bool find_pattern(sp_error_rate *plan, sp_error *error) {
    const sp_problem *problem = plan->problem;
    const sp_hamiltonian *h = &problem->hamiltonian;
    int8_t *signs = sp_sublattice_signs(h, error);
    plan->pattern = signs ? sp_allocate(sp_host_field_size(h), sizeof *plan->pattern, error) : NULL;
    plan->staggered = signs && sp_order_is_staggered(problem, signs);
    for (int64_t site = 0; plan->pattern && site < h->sites; site++) {
        const double share = (plan->staggered ? signs[site] : 1) * sp_site_fill(h, site) / h->filled_sites;
        sp_vector_store(plan->pattern, h->sites, site,
                        sp_vector_mix(share, problem->dynamics.direction, 0, problem->dynamics.direction));
    }
    free(signs);
    return plan->pattern != NULL;
}

// A trial's prospects must change by less than about a factor of e between two resamplings. Heat changes them so when
// it turns the whole magnet by 0.035 rad, on a barrier of 60 kT; a torque or the damping, when it has grown or shrunk a
// tilt by a fifth.
static double resampling_interval(const sp_engine *engine, const sp_case *driven) {
    const sp_hamiltonian *h = &engine->single->problem->hamiltonian;
    const double mobility = sp_mobility(h), moment = h->mean_moment * (double)engine->single->scales.free_sites;
    const double by_heat = 0.035 * 0.035 * moment / (2 * mobility * SP_BOLTZMANN * driven->temperature),
                 by_torque = 0.2 / (hypot(sp_gyration(h), mobility) * sp_drive_torque_peak(&engine->joined, driven)),
                 by_damping = 0.5 / (mobility * engine->single->scales.local);
    return fmax(fmin(by_heat, fmin(by_torque, by_damping)), 2 * sp_engine_time_step(engine, driven));
}

bool sp_error_rate_plan(sp_error_rate *plan, sp_engine *engine, sp_warnings *warnings, sp_error *error) {
    const sp_problem *problem = engine->single->problem;
    *plan = (sp_error_rate){problem, .start = sp_state_duplicate(problem, problem->initial.m, error)};
    if (!plan->start || !find_pattern(plan, error))
        return false;
    sp_relaxation relaxation = {0};
    if (problem->dynamics.relax_first && !sp_solve_relax(engine->single, plan->start, &relaxation, warnings, error))
        return false;
    if (relaxation.outcome == SP_NOT_CONVERGED)
        sp_warn(warnings, "%s", relaxation.explanation);
    if (relaxation.outcome == SP_INTERRUPTED)
        return sp_fail(error, SPINPASS_INTERRUPTED, "The dynamics was interrupted before it began.");
    plan->orbit_s = sp_oval_period_about(engine->single, plan->start, problem->dynamics.direction);
    plan->intervals_s = sp_allocate(problem->dynamics.case_count, sizeof *plan->intervals_s, error);
    for (int k = 0; plan->intervals_s && k < problem->dynamics.case_count; k++)
        plan->intervals_s[k] = resampling_interval(engine, &problem->dynamics.cases[k]);
    return plan->intervals_s && sp_solver_finish(engine->single, error);
}

void sp_error_rate_free(sp_error_rate *plan) {
    free(plan->start);
    free(plan->pattern);
    free(plan->intervals_s);
}

double sp_order_parameter(const sp_error_rate *plan, const double *m) {
    double sum = 0;
    for (size_t k = 0; k < sp_host_field_size(&plan->problem->hamiltonian); k++)
        sum += plan->pattern[k] * m[k];
    return sum;
}

// Positive on the side that is asked for.
static double depth_of(const sp_error_rate *plan, const double *m) {
    const sp_schedule *schedule = &plan->problem->dynamics;
    return schedule->error_side * (sp_order_parameter(plan, m) - schedule->threshold);
}

static void take_row(const sp_error_rate *plan, sp_sampling_run *run, int64_t row) {
    double *values = run->values + SP_ROW_VALUES * row;
    for (const sp_thermal_trial *trial = run->living.items; trial < run->living.items + run->living.count; trial++) {
        const sp_vector m = sp_mean_m(&plan->problem->hamiltonian, trial->m);
        for (int c = 0; c < 3; c++)
            values[SP_ROW_MEAN_M + c] += trial->weight * m.c[c];
        values[SP_ROW_PROBABILITY] += trial->erring ? trial->weight : 0;
    }
}

static void leave_marks(sp_sampling_run *run, sp_error *error) {
    for (sp_thermal_trial *trial = run->living.items; trial < run->living.items + run->living.count; trial++)
        if (sp_trials_add(&run->marks, *trial, error))
            trial->parent = run->marks.count - 1;
}

static void begin(sp_sampling *s, sp_sampling_run *run) {
    const sp_error_rate *plan = s->driver.plan;
    const bool erring = depth_of(plan, plan->start) > 0;
    sp_thermal_trial first = {plan->start, 1.0 / s->share.order.trials, .parent = -1, .erring = erring,
                              .was_right = !erring};
    run->traced = run->traced && plan->problem->dynamics.snapshots > 0;
    if (run->traced && sp_trials_add(&run->marks, first, s->error))
        first.parent = 0;
    for (int k = 0; k < s->share.order.trials; k++)
        sp_trials_add(&run->living, first, s->error);
    take_row(plan, run, 0);
}

// The copies reach no deeper into the tail than a few trials have, and so go on only where heat does not mix the ranks.
// With a part p of the trials here, the weights span at most ln 2 / p factors of e, which many unstable modes need.
static double weight_of_first(const sp_sampling *s, const sp_thermal_trial *first, int most) {
    return sp_weight_of(first, (int)fmin(most, 0.015 * s->share.order.trials));
}

// If the erring trials have always erred, as after a write, the answer depends on those that lie deepest. If they came
// from the other side, as in a read, it depends on those that are about to follow.
static void resample(sp_sampling *s, sp_sampling_run *run) {
    sp_thermal_trial *trials = run->living.items;
    const int count = run->living.count;
    sp_rank(trials, count);
    int erring = 0;
    double came = 0;
    for (; erring < count && trials[erring].erring; erring++)
        came += trials[erring].was_right ? trials[erring].weight : 0;
    const double probability = sp_weight_of(trials, erring);
    const double part = 1 - LESSER_PART - (1 - 2 * LESSER_PART) * came / probability;
    const int copies = erring == 0 || erring == count ? erring : (int)lround(part * count);
    sp_trials next = {.size = run->living.size};
    sp_resample(trials, erring, &next, copies, weight_of_first(s, trials, erring), gsl_rng_uniform(&s->share.random),
                s->error);
    sp_resample(trials + erring, count - erring, &next, count - copies,
                weight_of_first(s, trials + erring, count - erring) + probability / 10,
                gsl_rng_uniform(&s->share.random), s->error);
    sp_trials_clear(&run->living);
    run->living = next;
}

static void end(sp_sampling *s, sp_sampling_run *run) {
    sp_rank(run->living.items, run->living.count);
    int erring = 0;
    while (erring < run->living.count && run->living.items[erring].erring)
        erring++;
    sp_share_keep_transition(s, run, run->living.items, erring);
}

// Rows, snapshots and resamplings all fall on even ticks.
typedef struct {
    int64_t all, each_row, each_resampling;
    int64_t watched; // before a resampling, for the trials' scores: half an oval orbit, in which they pass its tip
} ticks;

static ticks ticks_of(const sp_error_rate *plan, int case_index) {
    const sp_schedule *schedule = &plan->problem->dynamics;
    const double interval = plan->intervals_s[case_index], row = schedule->duration / schedule->rows;
    const double longest = plan->orbit_s > 0 ? fmin(interval, plan->orbit_s / SP_LOOKS_AN_ORBIT) : interval;
    const double each_row = sp_clamp(ceil(row / longest), 1, 1e7), all = each_row * schedule->rows;
    const double each_resampling = sp_clamp(round(interval * each_row / row), 1, all);
    return (ticks){(int64_t)all, (int64_t)each_row, (int64_t)each_resampling,
                   (int64_t)sp_clamp(ceil(0.6 * plan->orbit_s * each_row / row), 1, each_resampling)};
}

// A write fails while all the modes that its torque undamps stay small, each as far as its stiffness lies below the
// torque over alpha. Smoothing weighs a mode by exp(-2 stiffness time), which comes nearest to that at this time.
static int smoothing_for(const sp_engine *engine, const sp_error_rate *plan, const sp_case *driven) {
    const sp_hamiltonian *h = &plan->problem->hamiltonian;
    const double undamped_T = sp_drive_torque_peak(&engine->joined, driven) * sp_gyration(h) / sp_mobility(h);
    const double steps =
        undamped_T > 0 && depth_of(plan, plan->start) > 0 ? 1.5 / undamped_T * engine->single->scales.stiffest : 0;
    return (int)sp_clamp(steps, engine->smoothing, 3 * engine->smoothing);
}

// A score is the nearest that the trial has come to the threshold while it was watched.
static bool move_trials(sp_sampling *s, ticks t, int64_t tick) {
    const sp_error_rate *plan = s->driver.plan;
    const double span = plan->problem->dynamics.duration / (double)t.all;
    const int64_t to_come = t.each_resampling - 1 - (tick - 1) % t.each_resampling;
    sp_engine_gather(s->engine);
    for (sp_sampling_run *run = s->share.runs; run < s->share.runs + s->share.count; run++)
        for (int k = 0; k < run->living.count; k++)
            sp_engine_take(s->engine, &run->living.items[k]);
    const int smoothing =
        to_come < t.watched ? smoothing_for(s->engine, plan, &s->driver.cases[s->share.order.case_index]) : SP_NO_LOOK;
    if (!sp_share_move(s, (double)(tick - 1) * span, (double)tick * span, smoothing))
        return false;
    for (int k = 0; k < s->engine->count; k++) {
        sp_thermal_trial *trial = s->engine->batch[k];
        trial->erring = depth_of(plan, trial->m) > 0;
        trial->was_right |= !trial->erring;
        if (to_come >= t.watched)
            continue;
        const double depth = depth_of(plan, sp_engine_smoothed(s->engine, k));
        trial->score = to_come == t.watched - 1 ? depth : (trial->erring ? fmin : fmax)(trial->score, depth);
    }
    return true;
}

static void look(sp_sampling *s) {
    const sp_error_rate *plan = s->driver.plan;
    sp_share *share = &s->share;
    const ticks t = ticks_of(plan, share->order.case_index);
    const int64_t tick = share->tick < t.all ? share->tick + 1 : t.all, snapshots = plan->problem->dynamics.snapshots;
    if (!move_trials(s, t, tick))
        return;
    for (sp_sampling_run *run = share->runs; run < share->runs + share->count; run++) {
        if (tick % t.each_row == 0)
            take_row(plan, run, tick / t.each_row);
        if (run->traced && tick * snapshots / t.all > (tick - 1) * snapshots / t.all) {
            sp_marks_prune(&run->marks, &run->living, s->error);
            leave_marks(run, s->error);
        }
        if (tick == t.all)
            end(s, run);
        else if (tick % t.each_resampling == 0)
            resample(s, run);
        run->done = (double)tick / (double)t.all;
    }
    share->tick = tick;
}

// At 1e-9 a run's variance is about 200 / trials, and more on a mesh. Few large runs are less skewed than many small
// ones.
sp_driver sp_error_rate_driver(const sp_error_rate *plan, double target_error) {
    const sp_schedule *schedule = &plan->problem->dynamics;
    return (sp_driver){plan,
                       schedule->cases,
                       schedule->case_count,
                       .values = SP_ROW_VALUES * (schedule->rows + 1),
                       .deciding = SP_ROW_VALUES * schedule->rows + SP_ROW_PROBABILITY,
                       .trials = 64 * (int)sp_clamp(round(0.27 / (target_error * target_error)), 6, 16),
                       .moving = 1,
                       .in_step = true,
                       .begin = begin,
                       .look = look};
}
