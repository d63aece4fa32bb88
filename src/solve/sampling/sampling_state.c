// A sampling in a checkpoint. Later releases read it, so the names in these tables must stay.
#include "solve/sampling/sampling.h"

#include <limits.h>

enum { MOST_TRIALS = 1 << 20, MOST_RUNS = 1 << 21 };

static void transfer_tally(sp_place place, double *tallies, int size, int count) {
    if (sp_transfer_reals(place, tallies, (int64_t)size * count, false))
        for (const double *tally = tallies; tally < tallies + (size_t)size * count; tally += size)
            sp_require(place, tally[SP_RUNS] >= 0 && tally[SP_RUNS] < INT_MAX && tally[SP_STALLED] >= 0);
}

static void transfer_run(sp_place place, sp_sampling *s, sp_sampling_run *run) {
    const sp_problem *problem = s->engine->single->problem;
    typedef sp_flux_run F;
    // clang-format off
    const sp_member own[] = {SP_MEMBER(sp_sampling_run, done, SP_DOUBLES, 0, 1), SP_FLAG(sp_sampling_run, traced), {0}};
    const sp_member flux[] = {
        SP_COUNT(F, stage, SP_CLIMBING), SP_REALS(F, looks), SP_REALS(F, window), SP_REALS(F, sum), SP_REALS(F, squares),
        SP_REALS(F, earlier), SP_REALS(F, home), SP_REALS(F, level), SP_REALS(F, step), SP_REALS(F, rungs),
        SP_REALS(F, rung_chance), SP_REALS(F, chance), SP_REALS(F, crossings), SP_REALS(F, interfaces),
        SP_REALS(F, launched), {0}};
    // clang-format on
    sp_transfer_structs(place, own, run, 1);
    sp_transfer_structs(sp_place_in(place, "flux"), flux, &run->flux, 1);
    sp_transfer_reals(sp_place_in(place, "values"), run->values, s->driver.values, false);
    sp_trials_transfer(sp_place_in(place, "marks"), problem, &run->marks, -1);
    sp_trials_transfer(sp_place_in(place, "living"), problem, &run->living, run->marks.count);
    sp_trials_transfer(sp_place_in(place, "arrived"), problem, &run->arrived, run->marks.count);
}

static void transfer_share(sp_place place, sp_sampling *s) {
    const bool reading = place.archive->reading;
    sp_share *share = &s->share;
    struct where {
        int index, count;
    } where = {share->order.index, share->count};
    const sp_member table[] = {
        SP_COUNT(struct where, index, s->shares - 1), SP_COUNT(struct where, count, s->runs), {0}};
    if ((reading ? sp_place_length(sp_place_in(place, "index")) < 0 : share->order.runs == 0) ||
        !sp_transfer_structs(place, table, &where, 1) ||
        (reading && !sp_share_begin(s, sp_round_order(s, where.index))))
        return;
    s->given_to[where.index] = 0;
    const sp_member own[] = {SP_COUNT(sp_share, begun, share->order.runs), SP_COUNT(sp_share, tick, 1e18), {0}};
    sp_transfer_structs(place, own, share, 1);
    sp_transfer_structs(place, ((const sp_member[]){SP_COUNT(sp_engine, step, 4e18), {0}}), s->engine, 1);
    sp_transfer_bytes(sp_place_in(place, "random"), share->random.state, (int64_t)share->random.type->size);
    transfer_tally(sp_place_in(place, "tally"), share->tally, sp_tally_size(s), 1);
    for (int k = 0; k < where.count && sp_require(place, !reading || sp_share_add_run(s)); k++)
        transfer_run(sp_place_in(place, "runs/%d", k), s, &share->runs[k]);
    sp_require(place, share->tally[SP_RUNS] + share->count == share->begun);
}

static void transfer_cases(sp_place place, sp_sampling *s) {
    typedef sp_sampled_case C;
    const sp_member table[] = {
        SP_COUNT(C, rounds, 1e6), SP_MEMBER(C, trials, SP_INTEGER, 16, MOST_TRIALS), SP_COUNT(C, enlargements, 9), {0}};
    sp_transfer_structs(place, table, s->cases, s->driver.case_count);
    for (int k = 0; k < s->driver.case_count; k++) {
        transfer_tally(sp_place_in(place, "%d/tally", k), s->cases[k].tally, sp_tally_size(s), 1);
        for (int line = 0; line < SP_TRANSITIONS; line++)
            sp_trials_transfer(sp_place_in(place, "%d/transitions/%d", k, line), s->engine->single->problem,
                               &s->cases[k].transitions[line], 0);
    }
}

// Other ranks' shares are there only once they are done.
void sp_sampling_transfer(sp_place top, sp_sampling *s) {
    typedef sp_sampling S;
    const sp_member round[] = {SP_COUNT(S, current, s->driver.case_count),
                               SP_COUNT(S, runs, MOST_RUNS),
                               SP_COUNT(S, shares, SP_MOST_SHARES),
                               {0}};
    transfer_cases(sp_place_in(top, "cases"), s);
    if (!sp_transfer_structs(sp_place_in(top, "round"), round, s, 1) || s->shares == 0 ||
        !sp_require(top, s->current < s->driver.case_count && s->runs >= s->shares) ||
        (top.archive->reading && !sp_round_allocate(s)))
        return;
    transfer_tally(sp_place_in(top, "round/tallies"), s->tallies, sp_tally_size(s), s->shares);
    transfer_share(sp_place_in(top, "share"), s);
}
