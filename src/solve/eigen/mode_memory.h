// The modes of earlier runs, as first guesses for those of a similar one. It changes costs, and no result.
#pragma once

#include "solve/eigen/modes.h"

enum { SP_REMEMBERED_POINTS = 5 };

// The modes of the last few minima and saddles, which outlast a solver. It starts as zeros.
struct sp_mode_memory {
    bool applies; // the run under way continues a similar path
    struct {
        double *fields; // on the host: the state, and then its modes
        int count;
    } points[SP_REMEMBERED_POINTS];
    size_t size; // of a field
    int next;
};

void sp_mode_memory_clear(sp_mode_memory *memory);

// Sets the first vectors to those of the nearest state that is remembered, if one is near. Returns their number, which
// leaves out the extra vector: that must start afresh, to find any mode that has come down since.
int sp_modes_recall(sp_solver *solver, sp_modes *modes);

void sp_modes_remember(sp_solver *solver, const sp_modes *modes);
