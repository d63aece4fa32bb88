// A run on several ranks.
//
// Whenever the first rank begins to refine a guess, it lends the next ones to the other ranks. Each of those goes on
// with a copy of the run that has only its guess. Once the first has done its own, it adds their networks to its own in
// a fixed order. So no result depends on which rank was quicker.
#pragma once

#include "solve/band/path.h"

typedef struct {
    sp_paths guesses; // for rank 1, 2 and so on; none if there is no loan
    sp_paths found;   // and
    int64_t cheapest; // the run's, when it lent them
    bool sent;        // by this process, which may have resumed the run
} sp_loan;

typedef struct sp_run sp_run;

// Takes the guess that waits next after the one under way.
void sp_loan_add(sp_run *run);
// Unless that has been done.
void sp_loan_send(sp_run *run);
// Takes in what became of the last guess, if that is known by now. If it was not refined, it waits again.
void sp_loan_settle(sp_run *run);
void sp_loan_free(sp_loan *loan);

// On the other ranks: races and refines for the first, until that has no more work, or orders another kind.
void sp_run_follow(sp_solver *solver);
