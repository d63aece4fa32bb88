// From the solvers' units to the user's.
#pragma once

#include "solve/solver.h"

// The joules that a lattice's exchange energy has beyond the kernels'.
double sp_exchange_offset(const sp_hamiltonian *h);

// m is the host's copy of the state that was evaluated.
sp_observables sp_observe(const sp_solver *solver, const sp_evaluation *evaluation, const double *m);
