// Minimum-mode following, in double precision: uphill along the unstable mode, downhill across it.
#pragma once

#include "solve/stationary/stability.h"

typedef struct {
    sp_point point;
    void *mode; // along the path
    sp_spectrum spectrum;
    double height; // the scale of its falls: the barrier, or less if it is only a ripple between two minima
} sp_saddle;

// Whether a point that has so little energy left to gain or lose is a saddle of no further interest.
typedef bool sp_saddle_filter(const sp_evaluation *evaluation, double left, void *data);

// The follower gives up outside these.
typedef struct {
    double floor, ceiling;       // energies
    double reach;                // the length of the first step along the mode
    double tolerance;            // the torque at which it has arrived
    double largest_displacement; // the largest turn of any spin from the start; 0 for no limit
    bool rough;                  // it has also arrived once its height above the floor is known, and gives up sooner
    int evaluations;             // that it may take; 0 for its own limit
    sp_saddle_filter *is_known;  // may be NULL
    void *data;
} sp_saddle_limits;

// Moves the point to a saddle. Its mode comes as a guess of the way over it, and becomes its unstable mode, pointing
// the same way; that mode's eigenvalue is the first of its spectrum. On failure it is left where the follower stopped.
bool sp_saddle_find(sp_solver *solver, sp_saddle *saddle, sp_saddle_limits limits);

// From a point that is unstable along `way_down` too, to the next saddle below it. It is pushed both ways, unless they
// are mirror images, and the other way wins if it leads lower by more than `flat`.
bool sp_saddle_slide(sp_solver *solver, sp_saddle *saddle, const void *way_down, sp_saddle_limits limits, double flat);

void sp_saddle_copy(sp_solver *solver, sp_saddle *to, const sp_saddle *from);
