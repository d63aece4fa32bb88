// Weak damping: a state that has crossed a saddle comes back, unless it loses about kT on its way round the well.
// Mel'nikov and Meshkov, J. Chem. Phys. 85, 1018, for two wells.
#pragma once

#include "solve/device/solver.h"

// The energy in joules that damping and spin waves take from the orbit that leaves a saddle into the well ahead, before
// it comes back to a saddle. All are host fields: the saddle, its unstable mode, and the path's images next to it.
//
// A loss over `enough_J`, which should be about 20 kT, may be given as INFINITY. So is that from a saddle which is flat
// along the path on that scale. After an interruption or a failure the loss means nothing.
//
// The cost is bounded, at about 4,000 evaluations and at most 10,000. An orbit too slow for that gets an estimate,
// which is good to a factor of a few.
//
// Any saddle ends the orbit, as if it led back. In a well between two saddles of a path the next one leads on, so for
// such a side the caller should take INFINITY.
double sp_orbit_loss(sp_solver *solver, const double *saddle, const double *mode, const double *behind,
                     const double *ahead, double enough_J);

// The same on one side of a wide top, from the state at which its valley begins to fall for good.
double sp_orbit_loss_from_brink(sp_solver *solver, const double *brink, const double *way_on, double enough_J);

// A(x1) A(x2) / A(x1 + x2), from the losses in kT. Either may be infinite.
double sp_turnover_factor(double loss_before, double loss_after);

enum { SP_FIELDS_FOR_ORBIT = 14 }; // that an orbit takes, in double precision
