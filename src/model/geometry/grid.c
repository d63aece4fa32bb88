#include "model/geometry/grid.h"

// Takes whole periods off a vector, and tells whether that made it shorter.
static bool shorten(sp_vector *vector, sp_vector period) {
    double square = sp_vector_dot(period, period), along = square > 0 ? sp_vector_dot(*vector, period) / square : 0;
    if (fabs(along) <= 0.5 + 1e-12 || fabs(along) > 1e15)
        return false;
    *vector = sp_vector_mix(1, *vector, -round(along), period);
    return true;
}

// The faces of the Wigner-Seitz cell bisect sums and differences of the periods, once those are as short as can be.
static sp_vector wrap_oblique(const sp_grid *grid, sp_vector offset) {
    sp_vector periods[3];
    for (int axis = 0; axis < 3; axis++)
        periods[axis] = sp_vector_mix(grid->periodic[axis] * grid->cells[axis], grid->vectors[axis], 0, offset);
    for (bool shorter = true; shorter;) {
        shorter = false;
        for (int axis = 0; axis < 3; axis++)
            shorter |=
                shorten(&periods[axis], periods[(axis + 1) % 3]) || shorten(&periods[axis], periods[(axis + 2) % 3]);
    }
    for (bool shorter = true; shorter;) {
        shorter = false;
        for (int n = 14; n < 27; n++) { // one of each opposite pair
            int a = n % 3 - 1, b = n / 3 % 3 - 1, c = n / 9 - 1;
            shorter |= shorten(&offset, sp_vector_mix(1, sp_vector_mix(a, periods[0], b, periods[1]), c, periods[2]));
        }
    }
    return offset;
}

sp_vector sp_grid_wrap(const sp_grid *grid, sp_vector offset) {
    if (sp_grid_is_lattice(grid) && (grid->periodic[0] || grid->periodic[1] || grid->periodic[2]))
        return wrap_oblique(grid, offset);
    for (int axis = 0; axis < 3; axis++) {
        const double period = grid->cells[axis] * grid->cell_size[axis];
        if (grid->periodic[axis] && fabs(offset.c[axis]) > period / 2)
            offset.c[axis] = remainder(offset.c[axis], period);
    }
    return offset;
}

sp_vector sp_grid_in_cells(const sp_grid *grid, sp_vector u) {
    sp_vector cells;
    for (int axis = 0; axis < 3; axis++) {
        const sp_vector normal = sp_vector_cross(grid->vectors[(axis + 1) % 3], grid->vectors[(axis + 2) % 3]);
        cells.c[axis] = sp_grid_is_lattice(grid) ? sp_vector_dot(normal, u) / sp_vector_dot(normal, grid->vectors[axis])
                                                 : u.c[axis] / grid->cell_size[axis];
    }
    return cells;
}
