// Newton's method, for a point that is all but stationary already.
#pragma once

#include "solve/relax.h"

typedef struct {
    double tolerance; // the torque at which it has arrived
    bool saddle;      // if not, it never climbs, and so leaves a point that is sliding off a ridge to relaxation
} sp_newton_goal;

// Brings a point to rest, and gives it its energy. If a few short steps do not do that, it returns false and leaves the
// point no worse than it was.
bool sp_newton_polish(sp_solver *solver, sp_point *point, sp_newton_goal goal);
