// Where to try next for the value at which a barrier, or a lifetime, meets its target. It follows from the trials
// alone, so it is the same after a resumption and on any number of ranks.
#pragma once

#include <stdbool.h>

typedef struct {
    double value;
    double miss, tolerance; // the figure less its target, in the barrier's unit; NAN if there is no figure
    double barrier, slope;  // the slope is by the value; NAN if it is not known
} sp_root_trial;

typedef enum {
    SP_ROOT_SOUGHT,
    SP_ROOT_MET,
    SP_ROOT_JUMPED,  // the figure passes the target in a step
    SP_ROOT_CUT_OFF, // the figure ends before it gets there
    SP_ROOT_OUTSIDE, // all figures lie on one side of it
    SP_ROOT_NO_FIGURE,
} sp_root_state;

typedef struct {
    sp_root_state state;
    int near, far; // the trials on either side, by their misses; only `near` if it is met or outside
    bool stalled;  // the last two trials have not halved the miss
    double next;   // while it is sought
} sp_root;

// The first two trials are the ends of the range.
sp_root sp_root_of(const sp_root_trial *trials, int count, bool whole);
