// How many copies the sample's symmetries make of each point, and how they share the range of a soft mode.
//
// Symmetries that exchange the two ends must not count. So those are taken that keep the end which is left, or, if it
// is only the less symmetric of the two, as a skyrmion in a periodic film is, those that keep the other.
#include "solve/rate/landscape.h"

#include "model/geometry/lattice_grid.h"
#include "model/measure/equivalence.h"

#include <stdlib.h>
#include <string.h>

static const double *end_of(const sp_path *path, sp_direction direction) {
    return path->images[direction == SP_FORWARD ? 0 : path->image_count - 1].m;
}

static double copies_keeping(const sp_analysis *a, const double *kept, const double *m) {
    return (double)sp_count_copies(&a->symmetries, kept, m, SP_SAME_STATE);
}

// Mostly m is no copy at all, which one search settles.
bool sp_is_copy_of(const sp_analysis *a, const sp_harmonic_point *point, const double *m, double tolerance,
                   sp_operation *operation) {
    if (!sp_find_copy(&a->symmetries, sp_state_of(a, point), m, tolerance, NULL))
        return false;
    for (sp_direction direction = 0; direction < SP_DIRECTIONS; direction++) {
        const double *kept = end_of(sp_path_of(a, point), direction);
        if (sp_find_copy_keeping(&a->symmetries, sp_state_of(a, point), m, &kept, 1, tolerance, operation))
            return true;
    }
    return false;
}

bool sp_choose_kept_ends(sp_analysis *a) {
    a->kept = sp_allocate(a->paths->count, sizeof *a->kept, a->error);
    for (int k = 0; a->kept && k < a->paths->count * SP_DIRECTIONS; k++) {
        const sp_path *path = &a->paths->items[k / SP_DIRECTIONS];
        const sp_direction direction = k % SP_DIRECTIONS;
        const double *start = end_of(path, direction), *other = end_of(path, !direction);
        a->kept[k / SP_DIRECTIONS][direction] =
            sp_solver_poll(a->solver) && copies_keeping(a, start, other) == 1 ? other : start;
    }
    return a->kept != NULL;
}

void sp_count_point_copies(const sp_analysis *a) {
    sp_landscape *landscape = a->landscape;
    for (int k = 0; k < landscape->paths * SP_DIRECTIONS; k++) {
        const int path = k / SP_DIRECTIONS;
        const sp_direction direction = k % SP_DIRECTIONS;
        const double *kept = a->kept[path][direction];
        const double starts = copies_keeping(a, kept, end_of(&a->paths->items[path], direction));
        for (sp_harmonic_point *point = landscape->points; point < landscape->points + landscape->count; point++)
            if (point->path == path && point->matters && sp_solver_poll(a->solver)) {
                const double copies = copies_keeping(a, kept, sp_state_of(a, point));
                point->copies[direction] = copies / starts;
                point->all_copies = fmax(point->all_copies, copies);
            }
    }
}

bool sp_is_alike(const sp_analysis *a, const sp_harmonic_point *point, int other) {
    const sp_harmonic_point *that = &a->landscape->points[other];
    return that == point || (that->matters && that->is_saddle == point->is_saddle &&
                             (sp_directions_through(a->landscape, other) &
                              sp_directions_through(a->landscape, (int)(point - a->landscape->points))));
}

double *sp_meets_a_copy(const void *context, const double *m, double turn) {
    const sp_analysis *a = ((const sp_walk_origin *)context)->analysis;
    for (int p = 0; p < a->landscape->count; p++) {
        const sp_harmonic_point *other = &a->landscape->points[p];
        sp_operation operation;
        if (!sp_is_alike(a, ((const sp_walk_origin *)context)->point, p) ||
            !sp_is_copy_of(a, other, m, turn, &operation))
            continue;
        double *copy =
            sp_solver_allocate(a->solver, sp_host_field_size(&a->solver->problem->hamiltonian), sizeof *copy);
        if (copy)
            sp_apply(&operation, sp_state_of(a, other), copy);
        return copy;
    }
    return NULL;
}

// It must keep the path's ends too, so that both ways meet the same copies.
bool sp_mirrors_about_point(const void *context, const double *a, const double *b) {
    const sp_walk_origin *origin = context;
    const sp_path *path = sp_path_of(origin->analysis, origin->point);
    const double *kept[] = {sp_state_of(origin->analysis, origin->point), end_of(path, SP_FORWARD),
                            end_of(path, SP_BACKWARD)};
    return sp_find_copy_keeping(&origin->analysis->symmetries, a, b, kept, 3, SP_SAME_STATE, NULL);
}

bool sp_is_free_axis(const sp_symmetries *s, sp_vector axis) {
    return s->free_axis_count == 3 || (s->free_axis_count == 1 && fabs(sp_vector_dot(axis, s->free_axes[0])) > 0.99);
}

bool sp_is_uniform_along(const sp_symmetries *s, int axis) {
    return s->problem->grid.periodic[axis] &&
           sp_translations_have(&s->translations, (int[]){axis == 0, axis == 1, axis == 2});
}

bool sp_mode_is_periodic(const sp_symmetries *s, const sp_harmonic_mode *mode) {
    const sp_vector axis = sp_vector_unit(sp_vector_load(mode->axis, 1, 0));
    if (mode->symmetry == SP_SPIN_ROTATION)
        return sp_is_free_axis(s, axis);
    bool repeats = mode->symmetry == SP_TRANSLATION;
    for (int k = 0; k < 3; k++)
        repeats = repeats && (fabs(axis.c[k]) < 0.1 || sp_is_uniform_along(s, k));
    return repeats;
}

static bool turn_alike(const sp_site_map *a, const sp_site_map *b) {
    return memcmp(a->matrix, b->matrix, sizeof a->matrix) == 0;
}

bool sp_is_translation(const sp_symmetries *s, const sp_placement *placement) {
    return turn_alike(&placement->map, &s->placements[0].map);
}

// How many the unit cell holds.
static int primitive_cells(const sp_symmetries *s) {
    int count = 0;
    for (const sp_placement *p = s->placements; p < s->placements + s->placement_count; p++)
        count += sp_is_translation(s, p);
    return count;
}

int sp_repeats_along(const sp_symmetries *s, int axis) {
    int count = 1;
    for (const sp_placement *p = s->placements + 1; p < s->placements + s->placement_count; p++) {
        const sp_vector shift = sp_vector_mix(1, p->map.basis[p->map.atom[0]], -1, p->map.basis[0]);
        count +=
            sp_is_translation(s, p) && fabs(remainder(shift.c[axis], 1)) > SP_SAME_SHELL &&
            fabs(remainder(shift.c[(axis + 1) % 3], 1)) + fabs(remainder(shift.c[(axis + 2) % 3], 1)) < SP_SAME_SHELL;
    }
    return count;
}

// In the least cell along the grid's axes: one, unless that is centred.
static double primitive_cells_in_least(const sp_symmetries *s) {
    return (double)primitive_cells(s) / (sp_repeats_along(s, 0) * sp_repeats_along(s, 1) * sp_repeats_along(s, 2));
}

// Of the symmetries that keep a state: how many differ in their rotation of the sites, and how many have none.
typedef struct {
    int rotations, translations;
} stabiliser;

static stabiliser stabiliser_of(const sp_symmetries *s, const double *m, double tolerance) {
    const sp_site_map *seen[SP_MOST_POINT_OPERATIONS], *last = &s->placements[0].map;
    stabiliser found = {.translations = 1};
    sp_operation operation;
    for (int cursor = 0; sp_next_symmetry_of(s, m, tolerance, &cursor, &operation); last = operation.map) {
        int k = 0;
        while (k < found.rotations && !turn_alike(seen[k], operation.map))
            k++;
        if (k == found.rotations && k < SP_MOST_POINT_OPERATIONS)
            seen[found.rotations++] = operation.map;
        found.translations += k == 0 && operation.map != last;
    }
    return found;
}

// A rotation that keeps a texture but for a shift by part of a cell makes a copy within its least cell, unless it keeps
// it exactly. `turn` is the most that such a shift turns a spin.
static double copies_in_a_cell(const sp_symmetries *s, const double *m, double turn) {
    const stabiliser exact = stabiliser_of(s, m, SP_SAME_STATE);
    return fmax(1, primitive_cells_in_least(s) / exact.translations) * stabiliser_of(s, m, turn).rotations /
           exact.rotations;
}

void sp_find_periodic_modes(const sp_analysis *a, sp_harmonic_point *point) {
    int translations = 0;
    double diagonal = 0; // the turn for a shift across the unit cell
    for (sp_harmonic_mode *mode = point->modes; mode < point->modes + point->mode_count; mode++) {
        mode->periodic = sp_mode_is_periodic(&a->symmetries, mode);
        mode->copies_along = 1;
        if (mode->periodic && mode->symmetry == SP_TRANSLATION) {
            translations++;
            diagonal = hypot(diagonal, mode->range_rad * mode->peak);
        }
    }
    if (translations == 0)
        return;
    const int *cells = a->solver->problem->grid.cells, axes = (cells[0] > 1) + (cells[1] > 1) + (cells[2] > 1);
    const double turn =
        sp_clamp(0.6 * diagonal / pow(primitive_cells_in_least(&a->symmetries), 1.0 / axes), SP_SAME_STATE, 1);
    double copies = 0;
    for (int p = 0; p < a->landscape->count; p++) {
        const double *m = sp_state_of(a, &a->landscape->points[p]);
        if (sp_is_alike(a, point, p) && sp_is_copy_of(a, point, m, turn, NULL))
            copies += copies_in_a_cell(&a->symmetries, m, turn);
    }
    for (sp_harmonic_mode *mode = point->modes; mode < point->modes + point->mode_count; mode++)
        if (mode->periodic && mode->symmetry == SP_TRANSLATION)
            mode->copies_along = pow(copies, 1.0 / translations);
}
