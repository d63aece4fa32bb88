// A steady rate by forward flux sampling: Allen, Frenkel and ten Wolde, J. Chem. Phys. 124, 024102.
//
//   rate = (flux from the first well through interface 0) x product of P(interface i + 1 before that well | interface
//   i)
//
// Each interface is placed before the trials towards it begin, from how the last ones fared, so the product has no
// bias.
#pragma once

#include "solve/sampling/progress.h"
#include "solve/sampling/sampling.h"
#include "solve/spin_waves/counterterm.h"

// The values of a run. The last is the progress from which half of the trials go on to the end.
enum { SP_FLUX_RATE, SP_FLUX_FIRST, SP_FLUX_INTERFACES, SP_FLUX_HALF_WAY, SP_FLUX_VALUES };

typedef struct {
    sp_courses courses;
    sp_case driven;
    double begin_s, look_s; // when the currents have become steady or periodic, and the time between two looks
    int phases;             // looks in their period
    int patience, stay;     // the successive looks that show a trial to have fallen back, and to lie in a well
    double relaxation_s;    // of the energy in the first well, without current
} sp_flux;

// 0 if the currents become steady, and NAN if they neither do that nor repeat for ever with one period.
double sp_period_of_currents(const sp_problem *problem);

// The plan must be freed, even after a failure.
bool sp_flux_plan(sp_flux *plan, sp_engine *engine, const sp_paths *paths, double temperature, int seed,
                  sp_error *error);
void sp_flux_free(sp_flux *plan);

sp_driver sp_flux_driver(const sp_flux *plan, double target_error);

// Sampling moves the mesh itself, so its constants are the cell's. These are the logarithms of the factors that make
// them measured ones, from the lowest path's saddle; with a current, from where half the trials go on to the end.
bool sp_flux_counterterm(const sp_flux *plan, sp_solver *solver, const sp_sampled_case *sampled, double target_error,
                         sp_counterterm *difference, sp_error *error);
