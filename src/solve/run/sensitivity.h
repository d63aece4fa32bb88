// The barriers' derivatives. At a stationary point the state's own change does not alter the energy to first order, so
// they are those of the energy at the fixed saddle, less those at a fixed end.
#pragma once

#include "config/setting.h"
#include "solve/band/path.h"

typedef struct {
    char key[48];     // as --set names it
    const char *unit; // of the key; NULL for a pure number
    double value;
    double forward, backward; // joules for each unit
} sp_sensitivity;

typedef struct {
    sp_sensitivity *items; // to be released with free, even after a failure
    int count;
} sp_sensitivities;

// For the field, each constant of the config's top-level material that is not 0, and the factors on a lattice's tables.
bool sp_solve_sensitivities(sp_solver *solver, const sp_config *config, const sp_path *path, int saddle,
                            sp_sensitivities *found, sp_error *error);
