// The directions in which searches leave a minimum: its low modes, mixtures of them, and local pulses of field.
#pragma once

#include "solve/eigen/modes.h"
#include "solve/explore/climb.h"

#include <gsl/gsl_rng.h>

enum { SP_DISTURBED_MODES = 8 };

typedef struct {
    sp_modes modes;
    const double *m; // the minimum, on the host
    double *field;   // room for a host field
    gsl_rng generator;
    int made;
} sp_disturbances;

// `m` is the host's copy of the minimum. Both must outlive the disturbances. A `few` take only three rough modes.
sp_disturbances sp_disturbances_open(sp_solver *solver, const sp_point *minimum, const double *m, int seed, bool few);
void sp_disturbances_close(sp_solver *solver, sp_disturbances *disturbances);

// Writes the next direction, which is still to be projected onto the tangent planes.
sp_push_style sp_disturbances_next(sp_solver *solver, sp_disturbances *disturbances, void *direction);
