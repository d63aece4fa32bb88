// The runs that one rank does in one round.
#include "solve/sampling/sampling.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>

// A batch that fills a GPU.
static const double BATCH_SITES = 1 << 21, BATCH_TRIALS = 1 << 14;
// A trial's state is also among the marks, in the engine's hands three times, and in a checkpoint or a resampling.
static const double STATES_A_TRIAL = 7;

static int runs_at_once(const sp_sampling *s) {
    const double trials = fmin(BATCH_SITES / (double)s->engine->joined.grid.sites, BATCH_TRIALS);
    return (int)sp_clamp(trials / (s->driver.moving * s->share.order.trials), 1, s->share.order.runs);
}

bool sp_share_begin(sp_sampling *s, sp_share_order order) {
    sp_share *share = &s->share;
    const unsigned long seed =
        (uint32_t)(2654435761U * s->driver.cases[order.case_index].seed + SP_MOST_SHARES * order.round + order.index);
    *share = (sp_share){order, .random = sp_random_generator(gsl_rng_taus2, seed, s->error)};
    share->runs = sp_allocate(runs_at_once(s), sizeof *share->runs, s->error);
    share->tally = sp_allocate(sp_tally_size(s), sizeof *share->tally, s->error);
    s->engine->step = (int64_t)order.round << 40;
    s->engine->stream = (uint32_t)order.index << 20;
    const double trials = (double)runs_at_once(s) * order.trials, sites = (double)s->engine->joined.grid.sites;
    const double bytes = (STATES_A_TRIAL * trials * 3 * sites + (double)runs_at_once(s) * s->driver.values) * 8;
    if (bytes > sp_usable_bytes())
        sp_error_set(s->error, SPINPASS_BAD_INPUT,
                     "%.0f trials of %.3g sites need %.3g GB of memory, and there is %.3g GB; use fewer cells", trials,
                     sites, bytes / 1e9, sp_usable_bytes() / 1e9);
    return s->error->status == SPINPASS_OK;
}

sp_sampling_run *sp_share_add_run(sp_sampling *s) {
    const sp_trials none = {.size = sp_host_field_size(&s->engine->single->problem->hamiltonian)};
    double *values = s->share.count < runs_at_once(s) ? sp_allocate(s->driver.values, sizeof *values, s->error) : NULL;
    if (!values)
        return NULL;
    s->share.runs[s->share.count] = (sp_sampling_run){none, none, none, .values = values};
    return &s->share.runs[s->share.count++];
}

static void free_run(sp_sampling_run *run) {
    sp_trials_clear(&run->living);
    sp_trials_clear(&run->marks);
    sp_trials_clear(&run->arrived);
    free(run->values);
}

void sp_share_clear(sp_share *share) {
    for (int k = 0; k < share->count; k++)
        free_run(&share->runs[k]);
    free(share->runs);
    free(share->random.state);
    free(share->tally);
    *share = (sp_share){0};
}

static sp_trials *free_transition(const sp_sampling *s) {
    sp_trials *kept = s->cases[s->share.order.case_index].transitions;
    for (int k = 0; k < SP_TRANSITIONS && s->share.order.index == 0; k++)
        if (kept[k].count == 0)
            return &kept[k];
    return NULL;
}

static void fill_batch(sp_sampling *s) {
    sp_share *share = &s->share;
    if (s->driver.in_step && share->count > 0)
        return;
    share->tick *= !s->driver.in_step;
    for (sp_sampling_run *run; share->begun < share->order.runs && (run = sp_share_add_run(s)); share->begun++) {
        run->traced = share->begun < 2 * SP_TRANSITIONS && free_transition(s);
        s->driver.begin(s, run);
    }
}

static void add_to(double sums[2], double value) {
    sums[0] += value;
    sums[1] += value * value;
}

static void collect_ended_runs(sp_sampling *s) {
    sp_share *share = &s->share;
    int kept = 0;
    for (sp_sampling_run *run = share->runs; run < share->runs + share->count; run++) {
        if (run->done < 1) {
            share->runs[kept++] = *run;
            continue;
        }
        share->tally[SP_RUNS]++;
        if (run->values[s->driver.deciding] > 0)
            add_to(share->tally + SP_LOGARITHMS, log(run->values[s->driver.deciding]));
        else
            share->tally[SP_MISSED]++;
        for (int k = 0; k < s->driver.values; k++)
            add_to(&share->tally[SP_SUMS + 2 * k], run->values[k]);
        free_run(run);
    }
    share->count = kept;
}

// One run that stalls spoils the answer, so the others need not go on.
bool sp_share_advance(sp_sampling *s) {
    fill_batch(s);
    if (s->error->status == SPINPASS_OK)
        s->driver.look(s);
    collect_ended_runs(s);
    return s->share.tally[SP_RUNS] < s->share.order.runs && s->share.tally[SP_STALLED] == 0;
}

bool sp_share_move(sp_sampling *s, double from, double until, int smoothing) {
    const int64_t steps =
        sp_engine_move(s->engine, &s->driver.cases[s->share.order.case_index], from, until, smoothing);
    s->share.tally[SP_STEPS] += steps > 0 ? (double)steps * s->engine->count : 0;
    return sp_solver_finish(s->engine->solver, s->error) && steps >= 0;
}

void sp_share_keep_transition(sp_sampling *s, const sp_sampling_run *run, const sp_thermal_trial *trials, int count) {
    sp_trials drawn = {.size = run->marks.size}, *line = free_transition(s);
    if (run->traced && line)
        sp_resample(trials, count, &drawn, 1, INFINITY, gsl_rng_uniform(&s->share.random), s->error);
    if (drawn.count > 0)
        sp_marks_trace(&run->marks, drawn.items, line, s->error);
    sp_trials_clear(&drawn);
}
