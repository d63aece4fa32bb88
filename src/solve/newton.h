// Newton's method, for a point that is all but stationary already.
#pragma once

#include "solve/relax.h"

// Brings a minimum or a saddle to this torque, and gives it its energy. If that is not done in a few short steps, it
// returns false and leaves the point no worse than it was.
bool sp_newton_polish(sp_solver *solver, sp_point *point, double tolerance);
