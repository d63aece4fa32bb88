// Many first guesses relax as short bands in the same launches, and those that are clearly losing drop out.
#pragma once

#include "solve/band/path.h"

// Between each of some pairs of minima, which have the same energies. The survivors join the `guesses`, in the order of
// their expected tops, each with its two ends as its minima. Returns the number of candidates.
int sp_race(sp_solver *solver, const sp_paths *ends, sp_paths *guesses);

// Each rank makes all candidates, and races its share of them. The others do this for the paths under "ends" in an
// order.
void sp_race_for_first(sp_solver *solver, const sp_paths *ends);
