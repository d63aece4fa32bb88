// Where the sites are. Shapes and states see the sample through this alone.
//
// site = x + cells[0] * (y + cells[1] * (z + cells[2] * basis atom)). Files have the basis atom fastest instead.
// The two sublattices of a mesh count as basis atoms that both lie at the centre of the cell.
#pragma once

#include "model/geometry/vector.h"

#include <stdbool.h>

enum { SP_MAX_ATOMS = 64 };

// In metres; the height is that of its middle, from the centre of the sample.
typedef struct {
    double thickness, height;
} sp_layer;

typedef struct {
    int cells[3];
    double cell_size[3]; // metres. On a lattice, the vectors' lengths; with layers, z is the period over their number
    bool periodic[3];
    bool two_sublattices; // of a mesh
    bool has_fourth;      // its spins have a fourth component
    int64_t sites;
    sp_layer *layers;              // one for each z of a mesh, or NULL if they are even; the problem owns them
    int atoms;                     // in a lattice's basis; 0 on a mesh, which leaves the rest unset
    sp_vector vectors[3];          // metres
    sp_vector basis[SP_MAX_ATOMS]; // metres, from the atoms' mean position
} sp_grid;

static inline bool sp_grid_is_lattice(const sp_grid *grid) {
    return grid->atoms > 0;
}

static inline int sp_grid_sites_per_cell(const sp_grid *grid) {
    return sp_grid_is_lattice(grid) ? grid->atoms : 1 + grid->two_sublattices;
}

static inline int64_t sp_grid_cell_count(const sp_grid *grid) {
    return (int64_t)grid->cells[0] * grid->cells[1] * grid->cells[2];
}

// A mesh with one site in each cell.
static inline sp_grid sp_grid_of_one_sublattice(const sp_grid *mesh) {
    sp_grid one = *mesh;
    one.two_sublattices = false;
    one.sites = sp_grid_cell_count(mesh);
    return one;
}

// Returns the basis atom.
static inline int sp_grid_cell(const sp_grid *grid, int64_t site, int cell[3]) {
    int64_t row = site / grid->cells[0], plane = row / grid->cells[1];
    cell[0] = (int)(site % grid->cells[0]);
    cell[1] = (int)(row % grid->cells[1]);
    cell[2] = (int)(sp_grid_sites_per_cell(grid) > 1 ? plane % grid->cells[2] : plane);
    return sp_grid_sites_per_cell(grid) > 1 ? (int)(plane / grid->cells[2]) : 0;
}

static inline int64_t sp_grid_site(const sp_grid *grid, const int cell[3], int atom) {
    return cell[0] + grid->cells[0] * (cell[1] + grid->cells[1] * (cell[2] + (int64_t)grid->cells[2] * atom));
}

// The site that a file holds in this place.
static inline int64_t sp_grid_site_in_file(const sp_grid *grid, int64_t place) {
    const int each = sp_grid_sites_per_cell(grid);
    return each > 1 ? place / each + place % each * sp_grid_cell_count(grid) : place;
}

// A file has a node for each site, with the basis atoms along x.
static inline int sp_grid_file_nodes(const sp_grid *grid, int axis) {
    return grid->cells[axis] * (axis == 0 ? sp_grid_sites_per_cell(grid) : 1);
}

// From `origin` to the site; positions are measured from the centre of the sample.
static inline sp_vector sp_grid_offset(const sp_grid *grid, sp_vector origin, int64_t site) {
    int cell[3], atom = sp_grid_cell(grid, site, cell);
    sp_vector position = grid->basis[atom];
    for (int axis = 0; axis < 3; axis++) {
        double steps = cell[axis] - 0.5 * (grid->cells[axis] - 1);
        if (sp_grid_is_lattice(grid))
            position = sp_vector_mix(1, position, steps, grid->vectors[axis]);
        else
            position.c[axis] = axis == 2 && grid->layers ? grid->layers[cell[2]].height : steps * grid->cell_size[axis];
    }
    return sp_vector_mix(1, position, -1, origin);
}

// Whether a shape can cut the cells of a mesh along an axis. Along one of one cell, or across a stack, it is a section.
static inline bool sp_grid_is_divided(const sp_grid *grid, int axis) {
    return grid->cells[axis] > 1 && !(axis == 2 && grid->layers);
}

static inline int sp_grid_divided_axes(const sp_grid *grid) {
    return sp_grid_is_divided(grid, 0) + sp_grid_is_divided(grid, 1) + sp_grid_is_divided(grid, 2);
}

// Of a mesh.
static inline double sp_grid_cell_volume(const sp_grid *grid, int64_t site) {
    const int64_t sheet = site / grid->cells[0] / grid->cells[1] % grid->cells[2];
    return grid->cell_size[0] * grid->cell_size[1] *
           (grid->layers ? grid->layers[sheet].thickness : grid->cell_size[2]);
}

// The shortest offset that the periodic axes make equivalent to this one.
sp_vector sp_grid_wrap(const sp_grid *grid, sp_vector offset);

// The displacement u, in cells along each axis.
sp_vector sp_grid_in_cells(const sp_grid *grid, sp_vector u);
