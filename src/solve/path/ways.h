// The ways between a chain's minima that are not yet joined, and which of them can decide the barrier.
#pragma once

#include "solve/band/chain.h"

// The energy of the highest saddle; minus infinity if there is none.
double sp_top_saddle_energy(const sp_chain *chain);

// The energy of the highest image from a minimum to the next.
double sp_top_of_way(const sp_chain *chain, int first);

// Of the minima whose way to the next has an image above `level`, or is known to be decisive, the one with the highest;
// -1 if there is none. A way that is left unrefined counts only if it is above the `top`.
int sp_highest_open_way(const sp_chain *chain, double level, double top);

// The highest energy on the geodesic from an image to the next, as a few points on it suggest. Unless it is NULL,
// `state` receives the highest of those, and `tangent` the geodesic's there, both in double precision.
double sp_peak_of_gap(sp_solver *solver, const sp_chain *chain, int index, void *state, void *tangent);

typedef enum {
    SP_STAYS_BELOW,
    SP_SPLIT,       // a gap has been given an image that leads it lower, and the check goes on from there
    SP_RISES_ABOVE, // that way is marked as decisive
} sp_gap_verdict;

// Whether the ways that are not joined stay below the `top`, along the geodesics between their images too. It starts at
// image `checked`, which it moves on, and sets to 0 in the end.
sp_gap_verdict sp_check_open_ways(sp_solver *solver, sp_chain *chain, double top, int *checked);
