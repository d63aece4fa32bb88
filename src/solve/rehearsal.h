// Where all that happens on a path happens in a small part of the sample, the whole search is first made in a window
// round that part. adoption.h takes its path over to the whole sample.
#pragma once

#include "model/window.h"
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
    sp_mode_memory modes; // of the window
    sp_warnings warnings;
    bool ends_checked; // on the whole sample
    // Of the ends' lowest modes there, the higher: a host field, and its eigenvalue.
    double *end_mode, end_value;
};

// The ends must be roughly relaxed. If a path is found, they take over its minima.
void sp_rehearse(sp_solver *solver, sp_point ends[2], sp_rehearsal *rehearsal);
void sp_rehearsal_close(sp_rehearsal *rehearsal);

// to = an image within the window, and the state `outside` elsewhere. Both are in double precision, and may be one.
void sp_rehearsal_place(sp_solver *solver, const sp_rehearsal *rehearsal, int image, const void *outside, void *to);
