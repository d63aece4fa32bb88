#include "solve/sampling/flux.h"

#include "base/constants.h"
#include "solve/dynamics/drive.h"
#include "solve/sampling/orbit.h"

#include <string.h>

static const double PASSING = 0.3;    // the part of the trials that is to reach the next interface
static const double LONGEST_STEP = 4; // kT along the path, so that a steep stretch cannot come as a surprise
// A run stalls if it does not settle, or stays trapped, for so many relaxation times; or if an interface takes so many
// settling times.
static const double MOST_SETTLING = 1e4, MOST_TRAPPED = 200, MOST_WAITING = 1e3, MOST_INTERFACES = 2000;

static bool divides(double part, double whole) {
    return part == 0 || (whole > 0 && fabs(whole / part - round(whole / part)) < 1e-6);
}

static double wave_period(const sp_pulse *pulse) {
    return pulse->frequency > 0 ? 1 / pulse->frequency : 0;
}

double sp_period_of_currents(const sp_problem *problem) {
    double period = 0;
    for (int pass = 0; pass < 2; pass++)
        for (const sp_current *current = problem->currents; current < problem->currents + SP_TORQUES; current++)
            for (int k = 0; k < current->pulses.count; k++) {
                const sp_pulse *pulse = &current->pulses.pulses[k];
                const double repeats = isinf(pulse->duration) ? 0 : pulse->period;
                period = fmax(period, fmax(repeats, wave_period(pulse)));
                if ((isfinite(pulse->duration) && isfinite(pulse->count)) ||
                    (pass == 1 && !(divides(repeats, period) && divides(wave_period(pulse), period))))
                    return NAN;
            }
    return period;
}

static double when_currents_settle(const sp_problem *problem) {
    double time = 0;
    for (const sp_current *current = problem->currents; current < problem->currents + SP_TORQUES; current++)
        for (int k = 0; k < current->pulses.count; k++)
            time = fmax(time, current->pulses.pulses[k].start + current->pulses.pulses[k].rise);
    return time;
}

// In kT per radian, as the mean over the climb.
static double slope_of(const sp_course *course) {
    double sum = 0, climbed = 0;
    for (const sp_waymark *mark = course->marks; mark < course->marks + course->top; mark++) {
        const double rise = fmax(mark[1].energy - mark->energy, 0);
        sum += rise > 0 ? rise * rise / (mark[1].distance_rad - mark->distance_rad) : 0;
        climbed += rise;
    }
    return sum / climbed;
}

// The first that lies kT above the start, where the well is still a parabola.
static int foot_of(const sp_course *course) {
    int foot = 1;
    while (foot < course->top && course->marks[foot].energy < 1)
        foot++;
    return foot;
}

// The time in which a cold state slides down the middle of the climb by kT, if that is less than `by_damping` alone.
// Precession can make it so, as it does for a wall.
static double sliding_time(const sp_flux *plan, sp_engine *engine, double by_damping, sp_error *error) {
    enum { LOOKS = 200 };
    const sp_course *lowest = plan->courses.courses;
    int middle = 0;
    while (lowest->marks[middle].energy < 0.6 * lowest->marks[lowest->top].energy)
        middle++;
    const double fall = lowest->marks[middle].energy / 3, span = fall * by_damping / LOOKS;
    sp_trials cold = {.size = lowest->states.size};
    sp_thermal_trial *trial = sp_trials_add(&cold, lowest->states.items[middle], error);
    sp_engine_gather(engine);
    if (trial)
        sp_engine_take(engine, trial);
    int last_high = 1;
    for (int look = 1; trial && look <= LOOKS &&
                       sp_engine_move(engine, &(sp_case){.field = plan->driven.field}, 0, span, engine->smoothing) >= 0;
         look++)
        if (sp_headway_of(&plan->courses, sp_engine_smoothed(engine, 0), NULL).progress >
            lowest->marks[middle].progress - fall)
            last_high = look;
    sp_trials_clear(&cold);
    return by_damping * last_high / LOOKS;
}

// Between two looks a state slides down the paths by about kT, and heat moves it as far.
bool sp_flux_plan(sp_flux *plan, sp_engine *engine, const sp_paths *paths, double temperature, int seed,
                  sp_error *error) {
    const sp_problem *problem = engine->single->problem;
    *plan = (sp_flux){.driven = {sp_vector_load(problem->field, 1, 0), 1, temperature, seed},
                      .begin_s = when_currents_settle(problem)};
    engine->wants_gradients = true;
    if (!sp_courses_lay(&plan->courses, engine, paths, temperature, error))
        return false;
    const sp_course *lowest = plan->courses.courses;
    const double diffusion =
        sp_mobility(&problem->hamiltonian) * SP_BOLTZMANN * temperature / problem->hamiltonian.mean_moment;
    const double step = sp_engine_time_step(engine, &plan->driven), period = sp_period_of_currents(problem);
    const int foot = foot_of(lowest);
    const double by_damping = 1 / (diffusion * pow(slope_of(lowest), 2)),
                 sliding = sliding_time(plan, engine, by_damping, error);
    const double orbit = sp_oval_period(engine->single, lowest->states.items[foot - 1].m, lowest->states.items[foot].m);
    const double steepening = (lowest->marks[foot].energy - lowest->marks[foot - 1].energy) /
                              (lowest->marks[foot].distance_rad - lowest->marks[foot - 1].distance_rad);
    plan->relaxation_s = lowest->marks[foot].energy / (steepening * steepening * diffusion);
    const double look_s = fmin(fmin(sliding, plan->relaxation_s / 2), orbit > 0 ? orbit / SP_LOOKS_AN_ORBIT : INFINITY);
    plan->look_s = step * fmax(round(look_s / step), 1);
    plan->phases = (int)sp_clamp(ceil(period / plan->look_s), 1, 1e9);
    if (period > 0)
        plan->look_s = fmax(floor(plan->look_s / period), 1) * period / plan->phases;
    plan->patience = (int)sp_clamp(ceil(orbit / plan->look_s), 2, 1e6);
    plan->stay = (int)fmax(plan->patience, 4);
    return sp_solver_finish(engine->solver, error) && sp_solver_finish(engine->single, error) &&
           error->status == SPINPASS_OK &&
           (!engine->single->interrupted ||
            sp_fail(error, SPINPASS_INTERRUPTED, "The rate was interrupted, and the folder is unchanged."));
}

void sp_flux_free(sp_flux *plan) {
    sp_courses_free(&plan->courses);
}

static sp_thermal_trial start_of(const sp_flux *plan) {
    return (sp_thermal_trial){plan->courses.courses->states.items->m, 1, .parent = -1, .left_home = true};
}

static void begin(sp_sampling *s, sp_sampling_run *run) {
    const sp_flux *plan = s->driver.plan;
    run->flux =
        (sp_flux_run){SP_SETTLING, .window = plan->phases * ceil(2 * plan->relaxation_s / plan->look_s / plan->phases),
                      .earlier = -INFINITY, .home = -INFINITY};
    for (int k = 0; k < s->share.order.trials / 8; k++)
        sp_trials_add(&run->living, start_of(plan), s->error);
}

static bool has_finished(const sp_flux *plan, const sp_thermal_trial *trial) {
    return trial->away == plan->stay;
}

static bool has_reached(const sp_flux *plan, const sp_thermal_trial *trial, double level) {
    return has_finished(plan, trial) || trial->score >= level;
}

static int count_on(const sp_flux *plan, int count, bool holds) {
    return holds ? count + (count < plan->stay) : 0;
}

static void restart(const sp_flux *plan, sp_thermal_trial *trial, size_t size) {
    sp_thermal_trial fresh = start_of(plan);
    fresh.m = memcpy(trial->m, fresh.m, size * sizeof *fresh.m);
    fresh.phase = trial->phase;
    *trial = fresh;
}

// A current can leave no first well, and hold the trials on the barrier or behind it. None has then begun again.
static bool are_trapped(const sp_trials *living, int past_top) {
    bool trapped = 4 * past_top > living->count;
    for (int k = 0; k < living->count; k++)
        trapped = trapped && living->items[k].time_s == living->items->time_s;
    return trapped;
}

// The windows double until the mean progress has stopped rising, which a current may make slow. The first well then
// ends at that mean.
static void settle(sp_sampling *s, sp_sampling_run *run, int past_top) {
    const sp_flux *plan = s->driver.plan;
    sp_flux_run *f = &run->flux;
    for (sp_thermal_trial *trial = run->living.items; trial < run->living.items + run->living.count; trial++) {
        f->sum += trial->score;
        f->squares += trial->score * trial->score;
        if (has_finished(plan, trial))
            restart(plan, trial, run->living.size);
    }
    if (f->looks < f->window)
        return;
    const double samples = f->window * run->living.count, mean = f->sum / samples;
    const double spread = sqrt(fmax(f->squares / samples - mean * mean, 1e-12));
    const bool trapped = are_trapped(&run->living, past_top);
    if (trapped || mean - f->earlier > spread / 5)
        *f = (sp_flux_run){SP_SETTLING, .window = isinf(f->earlier) ? f->window : 2 * f->window, .earlier = mean,
                           .home = -INFINITY};
    else
        *f = (sp_flux_run){SP_REHEARSING,          .window = 2 * f->window, .home = mean,
                           .level = mean + spread, .step = fmin(spread, 2), .chance = 1,
                           .rung_chance = INFINITY};
    for (int k = 0; k < SP_RUNGS; k++)
        f->rungs[k] = -INFINITY;
    s->share.tally[SP_STALLED] +=
        f->window > (trapped ? MOST_TRAPPED : MOST_SETTLING) * fmax(plan->relaxation_s / plan->look_s, plan->phases);
}

static void end(sp_sampling *s, sp_sampling_run *run) {
    const sp_flux_run *f = &run->flux;
    run->values[SP_FLUX_RATE] = run->values[SP_FLUX_FIRST] * f->chance;
    run->values[SP_FLUX_INTERFACES] = f->interfaces;
    run->values[SP_FLUX_HALF_WAY] = f->level;
    for (int mark = run->living.count ? run->living.items->parent : -1;
         mark >= 0 && run->marks.items[mark].chance <= 2 * f->chance; mark = run->marks.items[mark].parent)
        run->values[SP_FLUX_HALF_WAY] = run->marks.items[mark].score;
    sp_share_keep_transition(s, run, run->living.items, run->living.count);
    run->done = 1;
}

static void place_next_interface(sp_flux_run *f, double passed) {
    if (f->chance < 0.4 * f->rung_chance) {
        memmove(f->rungs + 1, f->rungs, (SP_RUNGS - 1) * sizeof *f->rungs);
        f->rungs[0] = f->level;
        f->rung_chance = f->chance;
    }
    if (f->interfaces > 0)
        f->step = fmin(f->step * sp_clamp(sqrt(log(PASSING) / log(fmin(passed, 0.99))), 0.5, 1.5), LONGEST_STEP);
    f->level += f->step;
    f->interfaces++;
    f->looks = 0;
    f->stage = SP_CLIMBING;
}

// The trials that reached an interface become marks, and the next trials are copies of those. Few serve where
// nearly all pass.
static void launch(sp_sampling *s, sp_sampling_run *run) {
    const sp_flux *plan = s->driver.plan;
    sp_flux_run *f = &run->flux;
    sp_trials *arrived = &run->arrived;
    const double passed =
        f->stage == SP_CLIMBING ? sp_weight_of(arrived->items, arrived->count) / f->launched : arrived->count > 0;
    f->chance *= passed;
    f->launched = ceil(s->share.order.trials * (f->stage == SP_CLIMBING && passed > 0.9 ? 0.25 : 1));
    sp_trials_clear(&run->living);
    sp_rank(arrived->items, arrived->count);
    bool all_finished = true;
    for (sp_thermal_trial *trial = arrived->items; trial < arrived->items + arrived->count; trial++) {
        trial->chance = f->chance;
        if (sp_trials_add(&run->marks, *trial, s->error))
            trial->parent = run->marks.count - 1;
        trial->spared = trial->behind = 0;
        all_finished = all_finished && has_finished(plan, trial);
    }
    sp_resample(arrived->items, arrived->count, &run->living, (int)f->launched, INFINITY,
                gsl_rng_uniform(&s->share.random), s->error);
    sp_trials_clear(arrived);
    sp_marks_prune(&run->marks, &run->living, s->error);
    for (int k = 0; k < run->living.count; k++)
        run->living.items[k].weight = 1;
    if (all_finished) {
        end(s, run);
        return;
    }
    place_next_interface(f, passed);
    const sp_course *lowest = plan->courses.courses;
    run->done = sp_clamp(f->level / (lowest->marks[lowest->top].progress + 3), 0, 0.99);
    s->share.tally[SP_STALLED] += f->interfaces > MOST_INTERFACES;
}

// If there are more crossings than trials, each has the same chance to be among those that are kept.
static void keep_crossing(sp_sampling *s, sp_sampling_run *run, sp_thermal_trial crossing) {
    const double place = gsl_rng_uniform(&s->share.random) * ++run->flux.crossings;
    if (run->arrived.count == s->share.order.trials && place < run->arrived.count)
        sp_trials_drop(&run->arrived, (int)place);
    crossing.time_s = 0;
    if (run->arrived.count < s->share.order.trials)
        sp_trials_add(&run->arrived, crossing, s->error);
}

static void note_crossings(sp_sampling *s, sp_sampling_run *run) {
    const sp_flux *plan = s->driver.plan;
    for (sp_thermal_trial *trial = run->living.items; trial < run->living.items + run->living.count; trial++) {
        const bool crosses = !trial->left_home && has_reached(plan, trial, run->flux.level);
        if (crosses)
            keep_crossing(s, run, *trial);
        trial->left_home = crosses || (trial->left_home && trial->home < plan->stay);
        if (has_finished(plan, trial))
            restart(plan, trial, run->living.size);
    }
}

// The trials first forget that they all began as having left home. Their crossings meanwhile tell how long to count,
// for all else will descend from those that follow.
static void rehearse(sp_sampling *s, sp_sampling_run *run) {
    const sp_flux *plan = s->driver.plan;
    sp_flux_run *f = &run->flux;
    note_crossings(s, run);
    if (f->looks < fmax(f->window, 12 * plan->stay))
        return;
    const double wanted = f->looks * sp_clamp(0.2 * s->share.order.trials / (f->crossings + 1), 0.5, 8);
    f->window = plan->phases * ceil(wanted / plan->phases);
    f->stage = SP_COUNTING;
    f->looks = f->crossings = 0;
    sp_trials_clear(&run->arrived);
}

static void count_crossings(sp_sampling *s, sp_sampling_run *run) {
    const sp_flux *plan = s->driver.plan;
    const sp_flux_run *f = &run->flux;
    note_crossings(s, run);
    if (f->looks < f->window)
        return;
    run->values[SP_FLUX_FIRST] = f->crossings / (f->window * plan->look_s * run->living.count);
    // Far above the critical current, trials run to the end and begin again without ever having been at home.
    double oldest_s = 0;
    for (int k = 0; k < run->living.count; k++)
        oldest_s = fmax(oldest_s, run->living.items[k].time_s);
    s->share.tally[SP_STALLED] += f->crossings == 0 && oldest_s < f->window * plan->look_s / 2;
    launch(s, run);
}

// Most trials fail, and would take long to come home. At each earlier interface that they fall behind, half are dropped
// and the others count twice.
static bool is_pruned(sp_sampling *s, const sp_flux_run *f, sp_thermal_trial *trial) {
    const sp_flux *plan = s->driver.plan;
    trial->behind =
        count_on(plan, trial->behind, trial->spared + 1 < SP_RUNGS && trial->score < f->rungs[trial->spared + 1]);
    if (trial->behind < plan->patience)
        return false;
    trial->spared++;
    trial->behind /= 2;
    trial->weight *= 2;
    return gsl_rng_uniform(&s->share.random) < 0.5;
}

static void climb(sp_sampling *s, sp_sampling_run *run, int phase) {
    const sp_flux *plan = s->driver.plan;
    sp_flux_run *f = &run->flux;
    for (bool fresh = false; run->done < 1 && s->error->status == SPINPASS_OK && s->share.tally[SP_STALLED] == 0;
         fresh = true) {
        for (int k = run->living.count - 1; k >= 0; k--) {
            sp_thermal_trial *trial = &run->living.items[k];
            const bool reached = has_reached(plan, trial, f->level);
            if (reached)
                sp_trials_add(&run->arrived, *trial, s->error);
            if (reached || (!fresh && trial->phase == phase && (trial->home == plan->stay || is_pruned(s, f, trial))))
                sp_trials_drop(&run->living, k);
        }
        if (run->living.count > 0)
            break;
        launch(s, run);
    }
    s->share.tally[SP_STALLED] += f->looks > MOST_WAITING * f->window;
}

// A trial of a periodic current waits until the batch has come to its phase.
static void look(sp_sampling *s) {
    const sp_flux *plan = s->driver.plan;
    sp_share *share = &s->share;
    const int phase = (int)(share->tick % plan->phases), next = (phase + 1) % plan->phases;
    sp_engine_gather(s->engine);
    for (sp_sampling_run *run = share->runs; run < share->runs + share->count; run++)
        for (int k = 0; k < run->living.count; k++)
            if (run->living.items[k].phase == phase)
                sp_engine_take(s->engine, &run->living.items[k]);
    const double from = plan->begin_s + phase * plan->look_s;
    if (!sp_share_move(s, from, from + plan->look_s, s->engine->smoothing))
        return;
    int index = 0;
    for (sp_sampling_run *run = share->runs; run < share->runs + share->count; run++) {
        const int first = index;
        int past_top = 0;
        for (sp_thermal_trial *trial = run->living.items; trial < run->living.items + run->living.count; trial++) {
            if (trial->phase != phase)
                continue;
            const sp_headway headway = sp_headway_of(&plan->courses, sp_engine_smoothed(s->engine, index),
                                                     sp_engine_gradient(s->engine, index));
            index++;
            past_top += headway.past_top;
            trial->phase = next;
            trial->score = headway.progress;
            trial->home = count_on(plan, trial->home, !headway.finished && headway.progress < run->flux.home);
            trial->away = count_on(plan, trial->away, headway.finished);
        }
        if (index == first)
            continue;
        run->flux.looks++;
        if (run->flux.stage == SP_SETTLING)
            settle(s, run, past_top);
        else if (run->flux.stage == SP_REHEARSING)
            rehearse(s, run);
        else if (run->flux.stage == SP_COUNTING)
            count_crossings(s, run);
        else
            climb(s, run, next);
    }
    share->tick++;
}

// A run's variance is about 3 barrier / (kT trials). It is kept below 0.6, and lower if the first round needs that.
sp_driver sp_flux_driver(const sp_flux *plan, double target_error) {
    const sp_course *lowest = plan->courses.courses;
    const double each_kT = sp_clamp(0.3 / (target_error * target_error), 5, 20);
    return (sp_driver){plan,
                       &plan->driven,
                       1,
                       .values = SP_FLUX_VALUES,
                       .deciding = SP_FLUX_RATE,
                       .trials = (int)sp_clamp(each_kT * lowest->marks[lowest->top].energy, 64, 4096),
                       .moving = 0.25,
                       .begin = begin,
                       .look = look};
}

bool sp_flux_counterterm(const sp_flux *plan, sp_solver *solver, const sp_sampled_case *sampled, double target_error,
                         sp_counterterm *difference, sp_error *error) {
    const sp_course *lowest = plan->courses.courses;
    const double half_way = sp_estimate_of(sampled, SP_FLUX_HALF_WAY).mean;
    int top = lowest->top;
    for (int k = 0; sp_drive_torque_peak(solver->problem, &plan->driven) > 0 && k < lowest->states.count; k++)
        top = fabs(lowest->marks[k].progress - half_way) < fabs(lowest->marks[top].progress - half_way) ? k : top;
    const double *const states[] = {lowest->states.items->m, lowest->states.items[top].m};
    sp_counterterm terms[2] = {0};
    if (!sp_solve_counterterms(solver, states, 2, (double[]){target_error, target_error}, plan->driven.seed, terms,
                               error))
        return false;
    *difference = terms[1];
    for (int gap = 0; gap < SP_GAPS; gap++)
        difference->value[gap] -= terms->value[gap];
    return true;
}
