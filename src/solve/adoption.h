// Takes a rehearsed path over to the whole sample, where its minima and saddles are converged and checked again. If
// they all stay where they were, the window's descents hold for them, and only the band is left to converge.
#pragma once

#include "solve/rehearsal.h"

// The ends must be relaxed. False, and the search is left alone, if there is no path or it does not hold.
bool sp_adopt(sp_solver *solver, sp_rehearsal *rehearsal, const sp_point ends[2], sp_search *search);
