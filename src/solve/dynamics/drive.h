// What moves the spins: the sites' factors in the equation of motion, on the device, and a case's field and currents.
#pragma once

#include "solve/device/fields.h"

// Every copy of a joined problem gets the same factors. A missing alpha counts as 0.
sp_block sp_drive_factors(sp_solver *solver, sp_precision precision);

// A stage's field and currents at a time; `near` is as for sp_pulses_at.
sp_advance_job sp_drive_at(const sp_problem *problem, const sp_case *driven, double time, double near);

// The first time after this one at which any pulse has an edge.
double sp_drive_next_edge(const sp_problem *problem, double time);

// The longest step for a case, in seconds: a bound for adaptive steps, or the fixed step with a thermal field.
double sp_drive_longest_step(const sp_solver *solver, const sp_case *driven);
// The same for a sampling, whose method is of fourth order.
double sp_drive_sampling_step(const sp_solver *solver, const sp_case *driven);

// A bound on the field of all torques together, in tesla.
double sp_drive_torque_peak(const sp_problem *problem, const sp_case *driven);
