// A leg of a first guess: a continuous way from one state to another, given by a formula.
#pragma once

#include "solve/guess/change.h"

enum { SP_STEPS_TO_SHRINK = 6 }; // of a texture at a defect

typedef struct {
    const sp_change *change;
    sp_leg_kind kind;
    int steps;    // in which no spin turns much over a radian
    double first; // the part of it before which, and after 1 - `last`, a race leaves it out
    double last;

    sp_vector normal;    // of a front
    sp_vector centre;    // of a ball, from that of the sample
    const void *offsets; // of a ball: sp_upload_offsets from that centre
    bool inwards;
    double width, span[2]; // metres; the places of the first and the last site that the front changes
    sp_sense sense;
    double angle;
    const void *pattern; // a tangent field that gives each spin its way round

    sp_vector shift; // of a texture, in cells
    int textured;    // of an exit or an unwinding: the state that has the texture
} sp_leg;

// Gives a front its span, from its shape, and its steps.
void sp_leg_fit(sp_leg *leg);
void sp_leg_set_width(sp_leg *leg, double width);

// The state a part t of the way, in double precision. It lasts until the next call for a leg of that change.
void *sp_leg_state(sp_solver *solver, const sp_leg *leg, double t);
double sp_leg_energy(sp_solver *solver, const sp_leg *leg, double t);
