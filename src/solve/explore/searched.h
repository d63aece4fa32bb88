// Guesses from the searches that `search` makes, for a way out that no candidate has.
#pragma once

#include "solve/band/path.h"

// Climbs from the higher of two ends. Each saddle that is clearly below what the guesses promise becomes the way-point
// of one more guess. Returns the number of climbs.
int sp_add_searched_guesses(sp_solver *solver, const sp_path *ends, sp_paths *guesses);
