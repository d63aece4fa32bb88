// The long-range kernels, transformed as sp_long_range describes.
#pragma once

#include "model/demag/long_range.h"
#include "model/shapes/shape.h"

// Each gives the planned hamiltonian->long_range its kernel, from the grid and the Hamiltonian's mean moment.
bool sp_demag_build(sp_hamiltonian *hamiltonian, const sp_grid *mesh, sp_error *error);
bool sp_stack_demag_build(sp_hamiltonian *hamiltonian, const sp_grid *stack, sp_error *error);
bool sp_dipoles_build(sp_hamiltonian *hamiltonian, const sp_grid *lattice, sp_error *error);

// The same for a mesh or a stack with two sublattices. Where the outline cuts cells, it adds `own_demag` too.
bool sp_sublattice_demag_build(sp_hamiltonian *hamiltonian, const sp_grid *mesh, const sp_shape *outline,
                               sp_error *error);

// Two sheets of cells on one grid in the plane, in metres.
typedef struct {
    double distance; // the height of the target's centre above the source's
    double thickness[2];
} sp_sheet_pair;

// K for each pair, on the grid that hamiltonian->long_range plans, transformed and folded in the plane alone. It is
// ordered (component, pair, ky, kx), and xz and yz lack a factor -i. To be released with free.
double *sp_demag_of_pairs(const sp_hamiltonian *hamiltonian, const double cell_size[2], const bool periodic[2],
                          const sp_sheet_pair *pairs, int count, sp_error *error);
