// Where all that happens on a path happens in a small part of the sample, the whole search is first made in a window
// round that part. Its images, minima and saddles are then converged and checked on the whole sample.
#pragma once

#include "model/window.h"
#include "solve/modes.h"
#include "solve/search.h"

typedef struct {
    sp_role role;
    double *m; // a host field of the window
} sp_rehearsed_image;

struct sp_rehearsal {
    sp_window window;
    sp_rehearsed_image *images;
    int count;    // 0 if there was no rehearsal, or its path cannot be used
    int spacings; // as in sp_band
    double barrier;
    sp_mode_memory modes;
    sp_warnings warnings;
};

// The ends must be roughly relaxed. If a path is found, they take over its minima.
void sp_rehearse(sp_solver *solver, sp_point ends[2], sp_rehearsal *rehearsal);
void sp_rehearsal_close(sp_rehearsal *rehearsal);

// Whether there is a path, and it still leads from one of these ends to the other.
bool sp_rehearsal_fits(sp_solver *solver, const sp_rehearsal *rehearsal, const sp_point ends[2]);

// As sp_band_open, but along that path.
sp_band sp_rehearsal_band(sp_solver *solver, const sp_rehearsal *rehearsal, const sp_point ends[2]);

// Converges and checks the path's saddles and inner minima in that band. If they all hold, only the band is left to be
// converged. Otherwise the search starts from the band as from any first guess.
void sp_rehearsal_confirm(sp_solver *solver, const sp_rehearsal *rehearsal, sp_search *search);

// As sp_modes_recall, from the solver's rehearsal: the modes at the same point that die away within the window.
// `highest` receives the eigenvalue of the last.
int sp_rehearsal_modes(sp_solver *solver, sp_modes *modes, double *highest);
