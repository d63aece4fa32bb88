// How a solver ended, and what it tells of its progress.
#pragma once

typedef enum { SP_CONVERGED, SP_NOT_CONVERGED, SP_NO_BARRIER, SP_INTERRUPTED } sp_outcome;

typedef enum {
    SP_REASON_NONE,
    SP_REASON_ITERATIONS,
    SP_REASON_HIGHER_ORDER,
    SP_REASON_SAME_ENDS,
    SP_REASON_UNSTABLE_END,
    SP_REASON_MONOTONIC,
    SP_REASON_FLAT_MODE,
    SP_REASON_NO_CROSSING,
    SP_REASON_NO_SADDLE,
    SP_REASON_TOO_MANY_MINIMA,
    SP_REASON_MODES,
    SP_REASON_TIME_STEP,
    SP_REASON_FEW_ANCESTORS,
    SP_REASON_NO_EVENT,
    SP_REASON_STALLED,
} sp_reason;

typedef struct spinpass_progress {
    const char *stage; // "setup", "ends", "band", "saddle", "check", "dynamics" or "sampling"
    int iteration;
    int images;
    double barrier_J; // NAN until there is a band
    double force_T;
    double time_s;            // NAN but in a dynamics
    double left_s;            // on the clock; 0 unless a sampling knows it
    const struct sp_run *run; // whose band has just made an iteration, and may be looked at; otherwise NULL
} sp_progress;

typedef enum { SP_COST_ENDS, SP_COST_BAND, SP_COST_SADDLE, SP_COST_CHECK, SP_COST_STAGES } sp_cost_stage;

// Checkpoints hold these numbers. A run that is out of iterations is still under way, as its limit may be raised.
typedef enum { SP_RUN_NOT_BEGUN = 0, SP_RUN_UNDER_WAY = 1, SP_RUN_FINISHED = 2 } sp_run_stage;
