// The last of the way to a minimum along a flat, curved valley, such as a skyrmion's to its place on the lattice.
#pragma once

#include "solve/walker.h"

// Whether the walker's last step was a short one along such a valley.
bool sp_is_in_valley(const sp_solver *solver, const sp_walker *walker);

// Takes a walker in double precision as far towards this torque as its softest modes lead. Returns the iterations.
int sp_valley_follow(sp_solver *solver, sp_walker *walker, double torque);
