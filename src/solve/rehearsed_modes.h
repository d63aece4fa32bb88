// The modes of a point of the whole sample, found from those of the same point in the solver's rehearsal.
#pragma once

#include "solve/modes.h"

// As sp_modes_solve. False also if there is no rehearsal, or it is no guide here; the modes must then start afresh.
bool sp_modes_solve_as_rehearsed(sp_solver *solver, sp_modes *modes, double relative, double absolute,
                                 int max_iterations);

// A rehearsal whose ends are being checked keeps what it needs of their converged modes.
void sp_rehearsal_note_modes(sp_solver *solver, const sp_modes *modes);
