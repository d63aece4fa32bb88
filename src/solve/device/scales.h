// The stiffnesses of a problem, and the noise of its arithmetic.
#pragma once

#include "solve/device/solver.h"

// The sums over a site's links and stencils, in tesla.
typedef struct {
    double aligning, opposing, twisting, on_site, higher_order, fourth;
} sp_link_sums;

sp_link_sums sp_sum_links(const sp_hamiltonian *h, const sp_kind *kind);

// Fills in solver->scales.
void sp_scales_estimate(sp_solver *solver);
// The torque that rounding hides in this precision, and the torque at which a point counts as stationary.
double sp_torque_noise(const sp_solver *solver, sp_precision precision);
double sp_torque_tolerance(const sp_solver *solver);
// Whether a state that was given, not relaxed, may be taken as stationary.
bool sp_is_at_rest(const sp_solver *solver, double torque);
double sp_energy_noise(const sp_solver *solver, sp_precision precision, const sp_evaluation *evaluation);

// An energy scale for when no barrier is known. It errs low: a hundredth of what it costs to turn the whole sample, or
// one spin alone.
double sp_barrier_guess(const sp_solver *solver);
// Energy differences below this are not told from none.
double sp_energy_resolution(const sp_solver *solver);
