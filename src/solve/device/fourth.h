// The fourth component n that kappa gives a spin. Without kappa, none of this does anything.
//
// n = 0 is stationary even where it is unstable, so a state needs a seed. And n -> -n is a symmetry, so states are kept
// at n >= 0; otherwise a path could cross the ridge at n = 0 only to reach its own mirror image.
#pragma once

#include "solve/device/solver.h"

// Gives a host state a positive n, which is largest where exchange outweighs kappa. A larger |n| keeps its size.
void sp_seed_host(sp_solver *solver, double *m);

// The rest take fields on the device in double precision.
void sp_seed(sp_solver *solver, void *m);

// Adds the way in which a seed would move m to a tangent field, with an rms length of 1 a site.
void sp_add_seed(sp_solver *solver, void *tangent, const void *m);

// If a core has grown with a negative n, writes m with |n| to `folded` and returns true. That may be m itself. A
// tangent field, which may be NULL, is mirrored with it.
bool sp_fold(sp_solver *solver, void *folded, const void *m, void *tangent);

// Reverses a tangent field that lowers n on the whole.
void sp_orient(sp_solver *solver, void *tangent);
