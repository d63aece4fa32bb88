// Couplings given pair by pair.
#pragma once

#include "model/geometry/lattice_grid.h"
#include "model/problem/problem.h"

// The key of `pairs` that multiplies one kind of column, and the energy in which that is reported.
typedef struct {
    const char *key;
    sp_term energy;
    int first, count; // of a row's values
} sp_pair_scale;

extern const sp_pair_scale sp_pair_scales[SP_PAIR_SCALES];

// Appends both directions of every pair in the `pairs` group, which may be NULL, and sets `pairs_have`.
bool sp_bonds_add_pairs(const sp_setting *pairs, sp_problem *problem, sp_bonds *bonds, sp_warnings *warnings,
                        sp_error *error);
