// The chance of a rare event, from independent runs whose trials are copied and dropped. docs/sampling.md has the
// method.
//
// Runs come in rounds, until their scatter meets the target. A round is cut into shares, one for each rank, and the
// runs of a share move in one batch. A driver says what a run does.
#pragma once

#include "base/ranks.h"
#include "solve/sampling/engine.h"

#include <gsl/gsl_rng.h>

enum { SP_TRANSITIONS = 3, SP_RUNGS = 5, SP_MOST_SHARES = 4096 };

// Where a run of forward flux sampling stands.
typedef struct {
    enum { SP_SETTLING, SP_REHEARSING, SP_COUNTING, SP_CLIMBING } stage;
    double looks, window;                   // so far in this part of the stage, and the length of that part
    double sum, squares, earlier;           // of the scores in the window, and their mean in the one before
    double home, level, step;               // the first well's edge, the next interface, and its distance from the last
    double rungs[SP_RUNGS];                 // earlier interfaces, the last first, below which a trial is pruned
    double rung_chance, chance;             // of coming as far as the first of those, and as the last interface
    double crossings, interfaces, launched; // the last are the trials towards the next interface
} sp_flux_run;

typedef struct {
    sp_trials living, marks;
    sp_trials arrived; // at the next interface
    double *values;    // that it estimates
    double done;       // the part of its work, roughly; 1 when it has ended
    bool traced;       // it is to give a typical transition
    sp_flux_run flux;
} sp_sampling_run;

// What runs have found: these counts; the sum and the sum of squares of the deciding value's logarithm, over the runs
// in which it is not `missed`; and then those of each value.
enum { SP_STEPS, SP_STALLED, SP_RUNS, SP_MISSED, SP_LOGARITHMS, SP_SUMS = SP_LOGARITHMS + 2 };

typedef struct {
    double *tally;
    int rounds, trials, enlargements; // the second in each run; the third is how often that was raised
    int deciding;                     // as the driver has it
    sp_trials transitions[SP_TRANSITIONS];
} sp_sampled_case;

typedef struct sp_sampling sp_sampling;

typedef struct {
    const void *plan;
    const sp_case *cases;
    int case_count;
    int values, deciding; // of a run; the second must meet the target
    int trials;           // of a run, at first
    double moving;        // the part of those that move at a usual time
    bool in_step;         // the runs of a batch begin and end together
    void (*begin)(sp_sampling *sampling, sp_sampling_run *run);
    void (*look)(sp_sampling *sampling); // moves all runs on, and looks at their trials
} sp_driver;

typedef struct {
    int case_index, round, index; // the third among the round's shares
    int runs, trials;
} sp_share_order;

typedef struct {
    sp_share_order order; // without runs if none is under way
    int begun, count;     // runs so far, and those that have not ended
    sp_sampling_run *runs;
    int64_t tick; // the driver's clock
    gsl_rng random;
    double *tally;
} sp_share;

struct sp_sampling {
    sp_engine *engine;
    sp_driver driver;
    sp_ranks *ranks;
    double target_error;
    sp_error *error;

    sp_sampled_case *cases;
    int current;      // the case under way, or their count
    int runs, shares; // of its round; none between two
    double *tallies;  // of each share; without runs until it is done
    int *given_to;    // for each share, its rank or -1
    sp_share share;   // this rank's
    double began_s, began_done;
};

// The struct comes with its first five members. sp_sampling_close must follow, even after a failure.
bool sp_sampling_open(sp_sampling *sampling);
void sp_sampling_close(sp_sampling *sampling);

// On the first rank. False once it has ended, been interrupted or failed.
bool sp_sampling_advance(sp_sampling *sampling);
// On the others: does their shares until the first rank has no more.
void sp_sampling_follow(sp_sampling *sampling);

void sp_sampling_transfer(sp_place top, sp_sampling *sampling);

typedef struct {
    double mean, error; // NAN without runs
} sp_estimate;

sp_estimate sp_estimate_of(const sp_sampled_case *sampled, int value);
// As many equal runs would weigh as evenly.
double sp_effective_runs(const sp_sampled_case *sampled, int value);

// Whether every case has an error bar to trust, with a sentence on it otherwise.
sp_outcome sp_sampling_judge(const sp_sampling *sampling, sp_reason *reason, char *explanation, size_t size);

// For the files of this folder.

static inline int sp_tally_size(const sp_sampling *sampling) {
    return SP_SUMS + 2 * sampling->driver.values;
}

// Once the round has its runs and its shares.
bool sp_round_allocate(sp_sampling *sampling);
sp_share_order sp_round_order(const sp_sampling *sampling, int index);

bool sp_share_begin(sp_sampling *sampling, sp_share_order order);
// Adds a run without trials.
sp_sampling_run *sp_share_add_run(sp_sampling *sampling);
// One look. False once the share is done.
bool sp_share_advance(sp_sampling *sampling);
void sp_share_clear(sp_share *share);

// Moves the engine's batch, and counts the cost. False if that was interrupted or failed.
bool sp_share_move(sp_sampling *sampling, double from, double until, int smoothing);
// Keeps the line of one of these trials, drawn by weight, if the run is to give one.
void sp_share_keep_transition(sp_sampling *sampling, const sp_sampling_run *run, const sp_thermal_trial *trials,
                              int count);
