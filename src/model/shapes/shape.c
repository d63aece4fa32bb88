#include "model/shapes/shape.h"

#include "model/geometry/field_file.h"
#include "model/shapes/picture.h"
#include "model/shapes/solid.h"

#include <stdlib.h>
#include <string.h>

// In cells: far more than rounding moves a line, and far less than matters.
static const double MARGIN = 1e-9;

// A solid in its place, two parts, or nothing.
struct sp_shape {
    sp_solid *solid;
    sp_vector center, axes[3]; // the sample's x, y and z, in the solid's coordinates
    double margin;
    sp_shape *a, *b;
    sp_combination how;
    bool inverted;
    size_t most_ends;
};

static bool combined(sp_combination how, bool a, bool b) {
    return how == SP_UNION ? a || b : a && b == (how == SP_INTERSECTION);
}

// Two lists of ends, one after the other, become one. As much room again must follow them.
static int combine_chords(sp_combination how, double *ends, int count_a, int count_b) {
    const double *a = ends, *b = ends + count_a;
    double *result = ends + count_a + count_b;
    int count = 0;
    for (int i = 0, j = 0; i < count_a || j < count_b;) {
        const double t = j == count_b || (i < count_a && a[i] <= b[j]) ? a[i++] : b[j++];
        if (combined(how, i % 2, j % 2) == count % 2)
            continue;
        if (count > 0 && result[count - 1] == t)
            count--;
        else
            result[count++] = t;
    }
    memmove(ends, result, count * sizeof *ends);
    return count;
}

static sp_vector in_solid(const sp_shape *shape, sp_vector point) {
    const sp_vector p = sp_vector_mix(1, point, -1, shape->center);
    return sp_vector_mix(1, sp_vector_mix(p.c[0], shape->axes[0], p.c[1], shape->axes[1]), p.c[2], shape->axes[2]);
}

// A line that grazes the solid has the chords of four close around it, so that no side is preferred.
static int cross_solid(const sp_shape *shape, sp_vector point, int axis, double *ends) {
    point.c[axis] = shape->center.c[axis];
    const sp_line line = {in_solid(shape, point), shape->axes[axis], shape->margin};
    bool grazes = false;
    int count = shape->solid->cross(shape->solid, &line, ends, &grazes);
    for (int corner = 0; grazes && corner < 4; corner++) {
        const sp_vector aside = sp_vector_mix(corner % 2 ? 1 : -1, shape->axes[(axis + 1) % 3], corner / 2 ? 1 : -1,
                                              shape->axes[(axis + 2) % 3]);
        const sp_line near = {sp_vector_mix(1, line.origin, 4 * line.margin, aside), line.direction, line.margin};
        count = corner > 0 ? count : 0;
        count = combine_chords(SP_UNION, ends, count, shape->solid->cross(shape->solid, &near, ends + count, &grazes));
    }
    for (int i = 0; i < count; i++)
        ends[i] += point.c[axis];
    return count;
}

size_t sp_shape_room(const sp_shape *shape) {
    return 2 * shape->most_ends;
}

// A turn that is a quarter to rounding leaves no trace of the other axes.
void sp_shape_axes(const sp_setting *solid, sp_vector axes[3]) {
    const double angle = sp_setting_number(solid, "rotation");
    sp_vector k = {{0, 0, 1}};
    sp_setting_vector(solid, "rotation_axis", k.c);
    k = sp_vector_unit(k);
    for (int axis = 0; axis < 3; axis++) {
        const sp_vector e = {{axis == 0, axis == 1, axis == 2}};
        sp_vector turned = sp_vector_mix(cos(angle), e, -sin(angle), sp_vector_cross(k, e));
        turned = sp_vector_mix(1, turned, (1 - cos(angle)) * k.c[axis], k);
        for (int c = 0; c < 3; c++)
            axes[axis].c[c] = fabs(turned.c[c]) < 1e-14 ? 0 : turned.c[c];
    }
}

sp_vector sp_shape_size(const sp_setting *solid) {
    const double diameter = sp_setting_number(solid, "diameter");
    const bool through = sp_setting_is(solid, "shape", "cylinder") || sp_setting_is(solid, "shape", "polygon");
    sp_vector size = {{diameter, diameter, sp_setting_number_or(solid, "thickness", through ? 1 : diameter)}};
    sp_setting_vector(solid, "size", size.c);
    return size;
}

static sp_solid *read_solid(const sp_setting *setting, const sp_grid *grid, sp_vector axes[3], sp_warnings *warnings,
                            sp_error *error) {
    sp_shape_axes(setting, axes);
    if (sp_setting_is(setting, "shape", "stl")) {
        sp_solid *turned = sp_surface_read(setting, axes, error);
        sp_shape_axes(NULL, axes);
        return turned;
    }
    if (sp_setting_find(setting, "path"))
        return sp_voxels_read(setting, grid, warnings, error);
    return sp_setting_is(setting, "shape", "polygon") ? sp_prism_read(setting, error) : sp_convex_read(setting, error);
}

static sp_shape *read_leaf(const sp_setting *setting, const sp_grid *grid, sp_warnings *warnings, sp_error *error) {
    sp_shape *shape = sp_allocate(1, sizeof *shape, error);
    if (!shape || !(shape->solid = read_solid(setting, grid, shape->axes, warnings, error))) {
        free(shape);
        return NULL;
    }
    sp_setting_vector(setting, "center", shape->center.c);
    shape->margin = MARGIN * fmin(fmin(grid->cell_size[0], grid->cell_size[1]), grid->cell_size[2]);
    shape->most_ends = 4 * (size_t)shape->solid->most_ends + 2;
    return shape;
}

static sp_combination combination_of(const sp_setting *setting) {
    if (sp_setting_is(setting, "shape", "union"))
        return SP_UNION;
    return sp_setting_is(setting, "shape", "intersection") ? SP_INTERSECTION : SP_DIFFERENCE;
}

static const sp_setting *first_part(const sp_setting *setting, sp_error *error) {
    const sp_setting *first = sp_setting_first(setting, "shapes");
    if (!first)
        sp_setting_error(setting, error, "shapes is empty; list the parts as ( { shape = ...; }, { ... } )");
    return first;
}

static bool mark_file(const sp_setting *shape, const sp_grid *grid, bool *inside, sp_warnings *warnings,
                      sp_error *error) {
    double *field = sp_field_from_setting(shape, grid, SP_RESAMPLE_NEAREST, warnings, error);
    if (!field)
        return false;
    for (int64_t site = 0; site < grid->sites; site++) {
        sp_vector m = sp_vector_load(field, grid->sites, site);
        inside[site] = sp_vector_dot(m, m) > 0;
    }
    free(field);
    return true;
}

// A slanted solid does not go right through, however long it is.
static sp_bounds bounds_of_solid(const sp_shape *shape) {
    sp_bounds box;
    for (int axis = 0; axis < 3; axis++) {
        const sp_vector up = shape->axes[axis], down = sp_vector_mix(-1, up, 0, up);
        const double above = shape->solid->reach(shape->solid, up), below = shape->solid->reach(shape->solid, down);
        const bool through =
            fmin(above, below) >= SP_ENDLESS / 2 && (up.c[0] != 0) + (up.c[1] != 0) + (up.c[2] != 0) == 1;
        box.low.c[axis] = through ? -INFINITY : shape->center.c[axis] - below;
        box.high.c[axis] = through ? INFINITY : shape->center.c[axis] + above;
    }
    return box;
}

// The config bounds the depth of these recursions.
// NOLINTBEGIN(misc-no-recursion)
int sp_shape_cross(const sp_shape *shape, sp_vector point, int axis, double *ends) {
    int count = 0;
    if (shape->inverted)
        count = sp_chord_append((sp_chord){-INFINITY, INFINITY}, ends, 0);
    double *own = ends + count;
    int found = shape->solid ? cross_solid(shape, point, axis, own) : 0;
    if (shape->a) {
        found = sp_shape_cross(shape->a, point, axis, own);
        if (found > 0 || shape->how == SP_UNION)
            found = combine_chords(shape->how, own, found, sp_shape_cross(shape->b, point, axis, own + found));
    }
    return shape->inverted ? combine_chords(SP_DIFFERENCE, ends, count, found) : found;
}

bool sp_shape_contains(const sp_shape *shape, sp_vector point) {
    if (shape->a)
        return shape->inverted !=
               combined(shape->how, sp_shape_contains(shape->a, point), sp_shape_contains(shape->b, point));
    return shape->inverted != (shape->solid && shape->solid->contains(shape->solid, in_solid(shape, point)));
}

sp_bounds sp_shape_bounds(const sp_shape *shape) {
    if (shape->inverted || !(shape->a || (shape->solid && shape->solid->reach)))
        return (sp_bounds){{{-INFINITY, -INFINITY, -INFINITY}}, {{INFINITY, INFINITY, INFINITY}}};
    if (!shape->a)
        return bounds_of_solid(shape);
    sp_bounds box = sp_shape_bounds(shape->a);
    const sp_bounds other = shape->how == SP_DIFFERENCE ? box : sp_shape_bounds(shape->b);
    for (int axis = 0; axis < 3; axis++) {
        box.low.c[axis] = (shape->how == SP_UNION ? fmin : fmax)(box.low.c[axis], other.low.c[axis]);
        box.high.c[axis] = (shape->how == SP_UNION ? fmax : fmin)(box.high.c[axis], other.high.c[axis]);
    }
    return box;
}

bool sp_shape_is_ragged(const sp_shape *shape) {
    return shape->a ? sp_shape_is_ragged(shape->a) || sp_shape_is_ragged(shape->b)
                    : shape->solid && shape->solid->ragged;
}

bool sp_shape_has_voxels(const sp_setting *setting) {
    bool found = sp_setting_is(setting, "shape", "file") || sp_setting_is(setting, "shape", "png");
    for (const sp_setting *part = sp_setting_first(setting, "shapes"); part; part = part->next)
        found = found || sp_shape_has_voxels(part);
    return found;
}

void sp_shape_free(sp_shape *shape) {
    if (!shape)
        return;
    if (shape->solid && shape->solid->release)
        shape->solid->release(shape->solid);
    free(shape->solid);
    sp_shape_free(shape->a);
    sp_shape_free(shape->b);
    free(shape);
}

sp_shape *sp_shape_combine(sp_combination how, sp_shape *a, sp_shape *b, sp_error *error) {
    sp_shape *shape = a && b ? sp_allocate(1, sizeof *shape, error) : NULL;
    if (shape)
        *shape = (sp_shape){.a = a, .b = b, .how = how, .most_ends = a->most_ends + b->most_ends + 2};
    else {
        sp_shape_free(a);
        sp_shape_free(b);
    }
    return shape;
}

static sp_shape *read_parts(const sp_setting *setting, const sp_grid *grid, sp_warnings *warnings, sp_error *error) {
    const sp_setting *part = first_part(setting, error);
    sp_shape *shape = part ? sp_shape_read(part, grid, warnings, error) : NULL;
    while (shape && (part = part->next))
        shape = sp_shape_combine(combination_of(setting), shape, sp_shape_read(part, grid, warnings, error), error);
    return shape;
}

sp_shape *sp_shape_read(const sp_setting *setting, const sp_grid *grid, sp_warnings *warnings, sp_error *error) {
    if (!setting) {
        sp_shape *space = sp_allocate(1, sizeof *space, error);
        if (space)
            *space = (sp_shape){.inverted = true, .most_ends = 2};
        return space;
    }
    sp_shape *shape = (sp_setting_find(setting, "shapes") ? read_parts : read_leaf)(setting, grid, warnings, error);
    if (shape)
        shape->inverted ^= sp_setting_flag(setting, "invert");
    return shape;
}

static bool mark_parts(const sp_setting *shape, const sp_grid *grid, bool *inside, sp_warnings *warnings,
                       sp_error *error) {
    const sp_setting *first = first_part(shape, error);
    for (const sp_setting *part = first; part; part = part->next) {
        const sp_combination how = part == first ? SP_UNION : combination_of(shape);
        bool *in_part = sp_shape_mask(part, grid, warnings, error);
        if (!in_part)
            return false;
        for (int64_t site = 0; site < grid->sites; site++)
            inside[site] = combined(how, inside[site], in_part[site]);
        free(in_part);
    }
    return first != NULL;
}

// Files go by the sites' order, since a lattice's need not fill a box.
static bool mark(const sp_setting *shape, const sp_grid *grid, bool *inside, sp_warnings *warnings, sp_error *error) {
    if (sp_setting_find(shape, "shapes"))
        return mark_parts(shape, grid, inside, warnings, error);
    if (sp_setting_is(shape, "shape", "file"))
        return mark_file(shape, grid, inside, warnings, error);
    if (sp_setting_is(shape, "shape", "png"))
        return sp_picture_mark(sp_setting_find(shape, "path"), grid, inside, error);
    sp_shape *leaf = read_leaf(shape, grid, warnings, error);
    if (!leaf)
        return false;
    for (int64_t site = 0; site < grid->sites; site++)
        inside[site] = sp_shape_contains(leaf, sp_grid_offset(grid, (sp_vector){{0}}, site));
    sp_shape_free(leaf);
    return true;
}

bool *sp_shape_mask(const sp_setting *shape, const sp_grid *grid, sp_warnings *warnings, sp_error *error) {
    bool *inside = sp_allocate(grid->sites, sizeof *inside, error);
    if (!inside || !mark(shape, grid, inside, warnings, error)) {
        free(inside);
        return NULL;
    }
    if (sp_setting_flag(shape, "invert"))
        for (int64_t site = 0; site < grid->sites; site++)
            inside[site] = !inside[site];
    return inside;
}
// NOLINTEND(misc-no-recursion)
