// A repeating pattern of colours on the coordinates of a frame, which keeps those of one colour far apart.
#pragma once

#include "model/geometry/grid.h"

typedef struct {
    const sp_grid *grid;
    int spacing[3]; // the least between two places of one colour, in cells
    int count;
    bool exact; // each colour has one coordinate
} sp_colours;

// The smallest pattern of at least so many colours, or else the exact one.
sp_colours sp_colours_for(const sp_grid *grid, double count);

// Of a site's first or second coordinate.
int sp_colour_of(const sp_colours *colours, int64_t site, int coordinate);
