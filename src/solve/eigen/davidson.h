// Davidson's method for H x + A dx/dt = 0: the equation is solved within a few fields, and these gain its
// preconditioned residuals. The projected equation has the structure of the whole, so it has one growing solution at a
// saddle, and real frequencies at a minimum.
#pragma once

#include "solve/eigen/modes.h"

// The projected equation, in an orthonormal basis in which H is diagonal and ascends.
typedef struct {
    int rank, count;
    double *h, *a;  // a[i * rank + j]
    double *x, *dx; // a row for each solution, with h x + a dx = 0
    double *rates;  // for each solution, in 1/s
} sp_projection;

typedef struct {
    const void *factors;       // of A, as in sp_turn_job
    int count, wanted;         // solutions that are followed, and that must converge
    double relative, absolute; // the residual allowed: a part of H x, plus tesla
    bool (*solve)(const sp_solver *solver, sp_projection *projection); // fills in x, dx and rates
    const double *shifts;     // what is added to the eigenvalue of each of H's modes; may be NULL
    const void *confining[2]; // the factors of two turns that project onto the directions that move; may be NULL
} sp_motion_problem;

// Starts from the Hessian's lowest modes. False if the wanted rates did not converge.
bool sp_davidson_solve(sp_solver *solver, const sp_modes *modes, const sp_motion_problem *problem, double *rates);

// The fields that it takes, starting from so many modes and following `count` solutions.
int sp_davidson_field_count(int modes, int count);
