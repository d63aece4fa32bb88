// A box cut out of a sample, as a problem of its own. The sites that are linked to the outside form its rim, and are
// pinned. A long-range kernel cannot be cut.
#pragma once

#include "model/problem.h"

typedef struct {
    int first[3], cells[3];
} sp_box;

typedef struct {
    const sp_hamiltonian *whole;
    const sp_grid *grid; // of the whole
    sp_box box;
    sp_problem problem; // the sites' numbering, Hamiltonian, field and settings; the states are the caller's to give
    bool *on_rim;       // for each site
} sp_window;

static inline int64_t sp_volume_of(const int cells[3]) {
    return (int64_t)cells[0] * cells[1] * cells[2];
}

// A box outside which no spin should move by more than about 1e-4 rad, given a rough figure for each. It is empty if
// none moves far.
sp_box sp_box_for_motion(const sp_grid *grid, const double *motion);

// The window must be closed even after a failure.
bool sp_window_open(const sp_problem *whole, sp_box box, sp_window *window, sp_error *error);
void sp_window_close(sp_window *window);

// A new host field with the window's part of a whole one.
double *sp_window_cut(const sp_window *window, const double *whole, sp_error *error);
// Writes a field of the window into a whole one, but for the rim.
void sp_window_paste(const sp_window *window, const double *part, double *whole);

// The largest difference, on any site, between a field of the window and a whole one.
double sp_window_miss(const sp_window *window, const double *part, const double *whole);

// Whether a field of the window, less a background that may be NULL, has died away before it reaches the rim.
bool sp_window_holds(const sp_window *window, const double *field, const double *background);
