// The modes of earlier runs, as first guesses for those of a similar one. It changes costs, and no result.
#pragma once

#include "solve/modes.h"

// Sets the first vectors to those of the nearest state that is remembered, if one is near. Returns their number, which
// leaves out the guard: that must start afresh, to find any mode that has come down since.
int sp_modes_recall(sp_solver *solver, sp_modes *modes);

void sp_modes_remember(sp_solver *solver, const sp_modes *modes);
