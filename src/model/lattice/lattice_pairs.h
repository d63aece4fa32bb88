// Couplings given pair by pair.
#pragma once

#include "model/geometry/lattice_grid.h"

// Appends both directions of every pair in the `pairs` group, which may be NULL.
bool sp_bonds_add_pairs(const sp_setting *pairs, const sp_grid *grid, sp_bonds *bonds, sp_warnings *warnings,
                        sp_error *error);
