// Shapes: solids, and their unions, intersections and differences. Positions are from the sample's centre.
#pragma once

#include "config/setting.h"
#include "model/geometry/grid.h"

// An extent of this many metres, which no cell has, is a way to say "right through".
#define SP_ENDLESS 1e-2

typedef struct {
    sp_vector low, high;
} sp_bounds;

typedef struct sp_shape sp_shape;
typedef enum { SP_UNION, SP_INTERSECTION, SP_DIFFERENCE } sp_combination;

// A NULL setting gives all of space. A file is stretched over the grid, which must then be a mesh, and keep its layers.
sp_shape *sp_shape_read(const sp_setting *setting, const sp_grid *grid, sp_warnings *warnings, sp_error *error);

// Takes over both, even on failure. NULL in gives NULL out.
sp_shape *sp_shape_combine(sp_combination how, sp_shape *a, sp_shape *b, sp_error *error);

void sp_shape_free(sp_shape *shape);

// A solid includes its boundary.
bool sp_shape_contains(const sp_shape *shape, sp_vector point);

// The chords of the line through a point along an axis: the coordinates of their ends, which ascend and may be
// infinite. Returns the number of ends. `ends` must have room for sp_shape_room numbers.
int sp_shape_cross(const sp_shape *shape, sp_vector point, int axis, double *ends);
size_t sp_shape_room(const sp_shape *shape);

// The least box round each solid, as their combinations join or overlap these. It is infinite along an axis through
// which the shape goes right through, and for files that are stretched over the mesh.
sp_bounds sp_shape_bounds(const sp_shape *shape);

// Whether it has a file of fractions among its parts.
bool sp_shape_is_ragged(const sp_shape *shape);

// Whether it has an OVF file or a picture among its parts.
bool sp_shape_has_voxels(const sp_setting *setting);

// A solid's full extents along its own axes, from whichever keys give them; 0 where none does.
sp_vector sp_shape_size(const sp_setting *solid);

// The sample's x, y and z, in a solid's own coordinates.
void sp_shape_axes(const sp_setting *solid, sp_vector axes[3]);

// One flag a site, for whether its centre is in the shape, to be released with free.
bool *sp_shape_mask(const sp_setting *shape, const sp_grid *grid, sp_warnings *warnings, sp_error *error);
