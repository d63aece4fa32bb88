// The replicas of a problem in time, a step at a time, so that they can be saved between any two.
#pragma once

#include "formats/archive.h"
#include "solve/dynamics/stepper.h"

// A case at one time, as the mean over its repeats: a row of dynamics.csv.
typedef struct {
    double time_s, case_index;
    double m[3];
    double total_J, term_J[SP_TERMS]; // NAN if some of its repeats may have stopped
    double field_T[3];
    double current[SP_TORQUES]; // as multiples of J; NAN for a torque that the problem does not have
    double running;             // the repeats that have not passed
    double snapshot, charge;    // the snapshot's number and its topological charge; NAN if there is none
    double neel[3];             // only with two sublattices on a mesh; NAN where the energy is
} sp_dynamics_row;

typedef struct {
    double m[3];      // the mean over its sites: now, or when it was seen to have passed
    double passage_s; // NAN until then
} sp_replica;

// Takes the state of a case's first repeat: as a snapshot with that number, or as its last if that is -1.
typedef bool sp_state_writer(void *context, int case_index, int snapshot, const double *m, sp_error *error);

typedef struct {
    double snapshots; // written so far
    double closed;    // 1 once its last row has been taken
} sp_case_record;

typedef struct {
    double time;                    // that every running trajectory has reached
    double next_row, next_snapshot; // counted from 0
    double row_count, evaluations;
} sp_dynamics_progress;

// What an antiferromagnet's passage follows in place of the mean m. All is NULL if there is no such passage.
typedef struct {
    int8_t *signs;    // of one copy's sites
    sp_block pattern; // sign times direction at each site, unless copies are joined
    double *last;     // for each replica, its Neel vector along the direction at the last look
} sp_neel;

// A trajectory holds one repeat of a case, or several that were joined.
typedef struct {
    sp_solver *solver;
    const sp_problem *single;
    sp_state_writer *writer;
    void *context;
    sp_warnings *warnings;
    sp_error *error;
    sp_run_stage stage;
    sp_outcome outcome; // once it is concluded
    char fault[256];    // why there is no answer
    int copies, each;   // repeats in a trajectory, and trajectories in a case
    sp_stepper stepper;
    sp_block exact;                       // states and gradients in double precision
    double *host;                         // a host field
    double exchange_offset_J, stepping_s; // the second is the wall-clock time of the steps alone

    sp_dynamics_progress progress;
    sp_case_record *records;
    sp_replica *replicas;  // a case's follow one another
    sp_dynamics_row *rows; // in the order of time
    sp_neel neel;
} sp_dynamics;

static inline int64_t sp_most_rows(const sp_schedule *schedule) {
    return (int64_t)schedule->case_count * (schedule->rows + schedule->snapshots + 2);
}

// The back end's memory for the replicas of a problem.
double sp_dynamics_bytes(const sp_problem *problem, bool double_only);

// The solver has the joined copies of the `single` problem.
sp_dynamics *sp_dynamics_open(sp_solver *solver, const sp_problem *single, sp_state_writer *writer, void *context,
                              sp_warnings *warnings, sp_error *error);
void sp_dynamics_close(sp_dynamics *dynamics);

// False once it has ended, been interrupted or failed.
bool sp_dynamics_advance(sp_dynamics *dynamics);

// Gives it its outcome, and writes the last states.
bool sp_dynamics_conclude(sp_dynamics *dynamics);

// All that a dynamics under way needs to go on, on any back end.
void sp_dynamics_transfer(sp_place top, sp_dynamics *dynamics);
