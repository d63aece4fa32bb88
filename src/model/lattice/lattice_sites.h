// What stands at each site of a lattice.
#pragma once

#include "model/sample/sample.h"

typedef struct {
    int32_t material; // SP_OUTSIDE for a vacancy
    int32_t pinned;
} sp_occupant;

// One for each site, after the config's vacancies and pins, to be released with free.
sp_occupant *sp_lattice_occupants(const sp_setting *root, const sp_sample *sample, sp_error *error);
