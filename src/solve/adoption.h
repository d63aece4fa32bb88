// Takes a rehearsed path over to the whole sample, where its minima and saddles are converged and checked again.
#pragma once

#include "solve/rehearsal.h"

// Whether the rehearsal has a path, and that leads from one of these ends to the other.
bool sp_may_adopt(sp_solver *solver, const sp_rehearsal *rehearsal, const sp_point ends[2]);

// As sp_band_open, but along that path.
sp_band sp_adopt_band(sp_solver *solver, const sp_rehearsal *rehearsal, const sp_point ends[2]);

// If the saddles and inner minima of that band all stay where they were, the window's descents hold for them, and only
// the band is left to converge. Otherwise the search starts from the band as from any first guess.
void sp_adopt_points(sp_solver *solver, const sp_rehearsal *rehearsal, sp_search *search);
