#include "solve/rehearsed_modes.h"

#include "solve/join.h"
#include "solve/rehearsal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// -1 if none is near.
static int remembered_point(const sp_rehearsal *r, const double *m) {
    for (int k = 0; k < SP_REMEMBERED_POINTS; k++)
        if (r->modes.points[k].fields && sp_window_miss(&r->window, r->modes.points[k].fields, m) < SP_FORETOLD)
            return k;
    return -1;
}

// Sets the first vectors to the window's modes that die away within it, and returns their number. `highest` receives
// the eigenvalue of the last.
static int recall(sp_solver *solver, sp_modes *modes, double *highest) {
    const sp_rehearsal *r = solver->rehearsal;
    double *host = sp_field_download(solver, modes->m);
    const int point = host ? remembered_point(r, host) : -1;
    int count = 0;
    for (; point >= 0 && count < r->modes.points[point].count && count + 1 < modes->count; count++) {
        const double *vector = r->modes.points[point].fields + 3 * r->modes.sites * (1 + count);
        if (!sp_window_holds(&r->window, vector, NULL))
            break;
        memset(host, 0, 3 * solver->problem->hamiltonian.sites * sizeof *host);
        sp_window_paste(&r->window, vector, host);
        solver->device->upload(solver->device, sp_modes_vector(modes, count), host);
        *highest = r->modes.points[point].values[count];
    }
    free(host);
    return count;
}

// The vectors that start afresh look for lower modes outside the window. If each of them finds one, the guard ends as
// one of the window's modes, and there may be more.
//
// Outside the window a point between the ends is as they are, so no mode there is lower than an end's lowest. If
// that is well above all that are wanted here, there is nothing to look for, and it serves as the guard.
bool sp_modes_solve_as_rehearsed(sp_solver *solver, sp_modes *modes, double relative, double absolute,
                                 int max_iterations) {
    const sp_rehearsal *r = solver->rehearsal;
    double highest = 0;
    int guessed = r ? recall(solver, modes, &highest) : 0;
    if (guessed == 0)
        return false;
    const double well_above = highest + 0.1 * fabs(highest) + 1e-3 * solver->scales.local;
    if (guessed + 1 == modes->count && r->ends_checked && r->end_mode && r->end_value > well_above)
        solver->device->upload(solver->device, sp_modes_vector(modes, guessed++), r->end_mode);
    return sp_modes_solve(solver, modes, guessed, relative, absolute, max_iterations) &&
           modes->values[modes->count - 1] > well_above;
}

void sp_rehearsal_note_modes(sp_solver *solver, const sp_modes *modes) {
    sp_rehearsal *r = solver->rehearsal;
    if (!r || r->ends_checked || modes->values[0] <= r->end_value)
        return;
    free(r->end_mode);
    r->end_mode = sp_field_download(solver, sp_modes_vector(modes, 0));
    r->end_value = modes->values[0];
}
