#include "solve/rate/nearby/colours.h"

// A periodic axis is cut into blocks of nearly one length, so that the spacing holds across its seam.
static int blocks_along(const sp_colours *c, int axis) {
    return c->grid->cells[axis] / c->spacing[axis];
}

static int period_along(const sp_colours *c, int axis) {
    return c->grid->periodic[axis] ? (c->grid->cells[axis] - 1) / blocks_along(c, axis) + 1 : c->spacing[axis];
}

static int place_along(const sp_colours *c, int axis, int cell) {
    const int64_t blocks = blocks_along(c, axis), cells = c->grid->cells[axis];
    return c->grid->periodic[axis] ? (int)(cell * blocks % cells / blocks) : cell % c->spacing[axis];
}

// -1 if the pattern covers the sample.
static int shortest_side(const sp_colours *c) {
    const double *size = c->grid->cell_size;
    int shortest = -1;
    for (int axis = 0; axis < 3; axis++)
        if (period_along(c, axis) < c->grid->cells[axis] &&
            (shortest < 0 || c->spacing[axis] * size[axis] < c->spacing[shortest] * size[shortest]))
            shortest = axis;
    return shortest;
}

sp_colours sp_colours_for(const sp_grid *grid, double count) {
    for (sp_colours c = {grid, .spacing = {1, 1, 1}};; c.spacing[shortest_side(&c)]++) {
        c.exact = shortest_side(&c) < 0;
        c.count = (1 + c.exact) * sp_grid_sites_per_cell(grid) * period_along(&c, 0) * period_along(&c, 1) *
                  period_along(&c, 2);
        if (c.exact || c.count >= count)
            return c;
    }
}

// Exchange hardly couples first coordinates to second ones. So a colour has both, the second half a period further on.
int sp_colour_of(const sp_colours *colours, int64_t site, int coordinate) {
    int cell[3], colour = sp_grid_cell(colours->grid, site, cell);
    for (int axis = 0; axis < 3; axis++) {
        const int period = period_along(colours, axis);
        colour = colour * period + (place_along(colours, axis, cell[axis]) + coordinate * period / 2) % period;
    }
    return colours->exact ? 2 * colour + coordinate : colour;
}
