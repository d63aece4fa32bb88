// Four atoms that exchange couples: the rhombi of a shell, and the rows of a table.
#pragma once

#include "model/geometry/lattice_grid.h"

// A product (n_i . n_j)(n_k . n_l), as atom i sees it. Each of the four lists it.
typedef struct {
    int atom;
    size_t others[3]; // the bonds to j, k and l, counted among those that start from the atom
    int shell;        // of a rhombus's sides; a table's row has none
    double factor;    // the sign of the shell's four_site in this product, or the row's Q in meV
} sp_quadruplet;

// Release `items` with free.
typedef struct {
    sp_quadruplet *items;
    size_t count, room;
} sp_quadruplets;

// Both add a bond without a coupling to each atom that no bond reaches yet.
bool sp_quadruplets_add_rhombi(int shell, double same_length, const sp_grid *grid, sp_bonds *bonds,
                               sp_quadruplets *list, sp_warnings *warnings, sp_error *error);

// The group may be NULL.
bool sp_quadruplets_add_table(const sp_setting *group, const sp_grid *grid, sp_bonds *bonds, sp_quadruplets *list,
                              sp_warnings *warnings, sp_error *error);
