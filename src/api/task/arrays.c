#include "api/task/arrays.h"

#include "model/geometry/spin.h"

void sp_array_shape(const sp_grid *grid, int shape[4]) {
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = sp_grid_file_nodes(grid, axis);
    shape[3] = sp_grid_components(grid);
}

void sp_array_from_field(const sp_grid *grid, const double *field, double *array) {
    const int components = sp_grid_components(grid);
    for (int64_t site = 0; site < grid->sites; site++) {
        double *vector = array + components * sp_array_place(grid, site);
        for (int c = 0; c < components; c++)
            vector[c] = field[c * grid->sites + site];
    }
}
