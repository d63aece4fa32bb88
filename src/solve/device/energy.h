// A state's energy, in the user's units.
#pragma once

#include "solve/device/solver.h"

typedef struct {
    double total_J, term_J[SP_TERMS];
    double mean_m[3]; // over the magnetic sites
    double max_torque_T;
} sp_observables;

// field_T, which may be NULL, receives the effective field.
bool sp_solve_energy(sp_solver *solver, const double *m, sp_observables *observables, double *field_T, sp_error *error);

// The kernels' exchange energy of a uniform Neel vector, in joules; 0 in a ferromagnet.
double sp_exchange_between_sublattices(const sp_problem *problem);

// The joules that the reported exchange energy has beyond the kernels'. On a lattice it is -J m_i . m_j, and on a mesh
// it is 0 for a uniform state or Neel vector.
double sp_exchange_offset(const sp_problem *problem);

// The tesla that a magnetic site's reported field has along its spin, beyond the kernels'. Only a lattice has any.
double sp_field_along_spin(const sp_hamiltonian *h, int64_t site);

// A state's total energy, from the solver's units to joules and back.
double sp_to_joules(const sp_solver *solver, double energy);
double sp_from_joules(const sp_solver *solver, double total_J);

// m is the host's copy of the state that was evaluated; without it there is no mean.
sp_observables sp_observe(const sp_solver *solver, const sp_evaluation *evaluation, const double *m);

// Of a host field, in the solver's units. It takes an sp_solver, and so serves as an sp_energy_function.
double sp_energy_of_state(void *solver, const double *m);
