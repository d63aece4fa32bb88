// A run from start to finish.
//
// It relaxes and checks the ends. If it explores, candidates race between them, and the survivors and the given guess
// are refined in turn, the most promising first. Where the lowest path then passes deep minima, the same is done
// between the two on either side of its top saddle.
#pragma once

#include "solve/path/refinement.h"
#include "solve/run/loan.h"

enum { SP_MAX_LOG_ROWS = 20000 };

typedef enum {
    SP_REFINING, // one action of the refinement under way
    SP_RACING,
    SP_CHOOSING, // the next guess to refine
} sp_run_phase;

struct sp_run {
    sp_solver *solver;
    sp_run_stage stage;
    sp_run_phase phase;   // of the next action
    const sp_path *given; // NULL on a rank that follows, whose run never begins by itself
    sp_refinement refinement;
    sp_paths waiting; // guesses; while refining, the first is the one under way
    sp_paths found;   // the network
    sp_paths failed;  // the first refinement that had no answer, if any
    sp_paths blocked; // after the first race: the path round whose top the last race sought a detour
    sp_loan loan;     // guesses that other ranks refine
    int races, candidates, refined;
    double doubt_J;             // the lowest top of any band whose refinement had no answer
    int64_t began_at, cheapest; // evaluations: before the refinement under way, and of the cheapest that had an answer
    int64_t blind_allowance;    // for a refinement before there is any answer; 0 for no limit
    int64_t evaluations[SP_COST_STAGES]; // without those of an action that was interrupted
    sp_convergence_row *log;             // with room for SP_MAX_LOG_ROWS
    int log_count;
    sp_warnings *warnings;
    int first_warning; // those before it are not the run's
};

// False only if the machine failed or the input was bad: a path without a barrier is still a result.
bool sp_solve_path(sp_solver *solver, const sp_path *guess, sp_path *path, sp_warnings *warnings, sp_error *error);

// The same an action at a time, so that it can be saved between any two. The guess must outlive the run.
sp_run *sp_run_open(sp_solver *solver, const sp_path *guess, sp_warnings *warnings, sp_error *error);
void sp_run_close(sp_run *run);
void sp_run_forget_paths(sp_run *run);
// False once the run has ended, been interrupted or failed.
bool sp_run_advance(sp_run *run);
// This changes the run, which can then only be closed.
bool sp_run_result(sp_run *run, sp_path *path, sp_error *error);

// To a checkpoint, or from one into a new run. That goes on exactly if the same version, back end and precision wrote
// it; otherwise its images replace those of the run's own `guess`, and it has not begun.
void sp_run_transfer(sp_place top, sp_run *run, sp_path *guess);
// Its paths and counts alone, without the refinement under way.
void sp_exploration_transfer(sp_place place, sp_run *run);
