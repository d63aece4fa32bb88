// From a minimum up to a saddle, with no path to go by.
//
// The state is pushed along a direction and relaxes across it, while the direction turns towards the lowest mode. Once
// the energy curves down, the saddle follower takes over.
#pragma once

#include "solve/stationary/saddle.h"

// One that yields ends up in the softest valley; one that does not goes its own way.
typedef struct {
    double yielding;   // the part of the way to the lowest mode that the direction turns at each step
    int relaxations;   // steps across the direction after each push
    double stiffening; // that holds back soft modes in those steps, in units of the stiffness of a smooth mode
} sp_push_style;

// The saddle's mode comes as the direction, of any length. False if the climb is lost, or
// passes the ceiling, an energy. Otherwise the saddle is roughly
// converged, and has its height and the eigenvalue of its mode, but is not checked.
bool sp_climb(sp_solver *solver, const sp_point *minimum, sp_push_style style, double ceiling, sp_saddle *saddle);
