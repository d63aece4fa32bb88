// The device's memory: what there is, and what demag takes of it. Each solver's folder says what it needs itself.
#pragma once

#include "solve/device/solver.h"

// The bytes to plan with.
double sp_planned_capacity(const sp_device *device);
// How many more fields in double precision may be taken by work that only saves time.
double sp_spare_fields(const sp_solver *solver);

// For a batch of so many images, whose numbers have `real` bytes. The kernel need not be built.
double sp_demag_bytes(const sp_long_range *range, int images, double real);
// What cut cells add to the tables. Their kinds count only once the sample is built.
double sp_cut_cell_bytes(const sp_hamiltonian *hamiltonian, bool double_only);
// For work on one state that takes so many fields in double precision.
double sp_state_bytes(const sp_hamiltonian *hamiltonian, int fields);
