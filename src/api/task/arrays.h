// The caller's arrays. They are ordered (x, y, z, component), with a cell's sites in turn along x.
#pragma once

#include "config/config.h"
#include "model/geometry/grid.h"

void sp_array_shape(const sp_grid *grid, int shape[4]);

// The place of a site among an array's vectors.
static inline int64_t sp_array_place(const sp_grid *grid, int64_t site) {
    int cell[3];
    const int atom = sp_grid_cell(grid, site, cell);
    return cell[2] +
           grid->cells[2] * (cell[1] + grid->cells[1] * (atom + (int64_t)cell[0] * sp_grid_sites_per_cell(grid)));
}

void sp_array_from_field(const sp_grid *grid, const double *field, double *array);

// Those that a job holds.
void sp_arrays_free(sp_held_files *arrays);
