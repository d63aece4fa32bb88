// The Landau-Lifshitz-Gilbert equation near a stationary point: H x + A dx/dt = 0, with A = (alpha + m x) / gamma.
//
// Each function starts from the Hessian's lowest modes there.
#pragma once

#include "solve/eigen/modes.h"

typedef double sp_kind_factor(const sp_kind *kind);

static inline double sp_gamma_of(const sp_kind *kind) {
    return kind->gamma;
}

// The factors for sp_turn_job, in double precision, from each free site's kind. The first may be NULL.
void sp_upload_turn_factors(sp_solver *solver, void *factors, sp_kind_factor *of_v, sp_kind_factor *of_m_cross_v);

// At a minimum, the lowest `count` angular frequencies without damping, ascending. False if they did not converge.
bool sp_precession_frequencies(sp_solver *solver, const sp_modes *modes, int count, double *omega);

// At a saddle, with so much added to each mode's eigenvalue, the rate at which the one unstable motion grows, in 1/s.
// NAN if it did not converge.
double sp_growth_rate(sp_solver *solver, const sp_modes *modes, const double *shifts);

// u . H u for u = gamma m x e, with e the unstable mode: kT over the mean moment times this is the mean square of the
// speed at which precession crosses the ridge. It is 0 if u is a zero mode.
double sp_crossing_stiffness(sp_solver *solver, const sp_modes *modes, int unstable);
