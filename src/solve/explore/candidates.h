// First guesses for the mechanisms that may lead from one minimum to another, made from the two and the sample.
#pragma once

#include "solve/guess/leg.h"

enum { SP_MOST_CANDIDATES = 64, SP_GUIDING_MODES = 3 };
enum { SP_MOST_STEPS = 32 }; // of a leg, between its `first` and its `last` part

typedef struct {
    sp_change change;
    sp_block guides[2][SP_GUIDING_MODES]; // a low mode of an end, and the offsets from where it lies
    sp_leg legs[SP_MOST_CANDIDATES];
    int count;
    double profiles[SP_MOST_CANDIDATES][3]; // each one's energy at a quarter, a half and three quarters of the way
} sp_candidates;

// The host states must outlive the candidates, and those must not move. Close them even after a failure.
void sp_candidates_open(sp_solver *solver, const double *from, const double *to, sp_candidates *candidates);
void sp_candidates_close(sp_solver *solver, sp_candidates *candidates);
