// The preconditioner: (shift + L)^-1, with L the exchange operator, as a Chebyshev polynomial in L.
//
// Exchange is what makes a fine mesh stiff. A polynomial in the sample's own operator suits any shape, region or
// lattice, and is positive definite whatever its degree, so it changes the speed of a solver but not its answer.
// Where the links reach over several shells, it is a polynomial in the strongest links alone (strong_links.h).
#pragma once

#include "solve/device/fields.h"

typedef struct {
    void *out, *scratch;
    const void *source; // a tangent field at m
    const void *m;
    double stiffening; // tesla, added to the shift
} sp_precondition_job;

// An effort e leaves a condition number of coth^2(e), on any mesh. An optimiser gains little from more than the first.
#define SP_ROUGH_INVERSE 0.5
#define SP_CLOSE_INVERSE 1.0

double sp_precondition_shift(const sp_solver *solver);
// Where exchange competes, the longest spin waves are far softer than any texture, and would cost a high degree. They
// matter only to a spectrum that is reported, so other jobs add this to the shift.
double sp_texture_stiffening(const sp_solver *solver);
// With one of those two efforts.
void sp_precondition(sp_solver *solver, sp_precision precision, double effort, const sp_precondition_job *jobs,
                     int count);
// Always in L itself, and so as close as any effort makes it.
void sp_invert_exchange(sp_solver *solver, sp_precision precision, double effort, const sp_precondition_job *job);

// Once the scales are known. It fits the polynomials in L0, and keeps them if they invert L well enough.
void sp_preconditioner_choose(sp_solver *solver);
