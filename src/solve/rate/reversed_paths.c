// A symmetry that exchanges the two ends, as time reversal does without a field, makes a second path of each: its
// image, run backward. A wall then crosses the grains from the other side, or the other layer of a stack switches
// first.
#include "solve/rate/landscape.h"

#include "base/constants.h"
#include "model/measure/equivalence.h"

#include <stdlib.h>
#include <string.h>

enum { FREE_TURNS = 12 }; // about an axis that the sample leaves free

// A copy could be anywhere in a sample that repeats. There, a state is compared by its profile: its likeness to the
// start, summed along the periodic axes. Elsewhere it is its own profile.
typedef struct {
    const sp_grid *grid;
    const double *start;
    bool repeats;
    size_t size;
} profiles;

static profiles profiles_of(const sp_analysis *a, const sp_path *path) {
    const sp_grid *grid = &a->solver->problem->grid;
    int64_t periodic_cells = 1;
    for (int axis = 0; axis < 3; axis++)
        periodic_cells *= grid->periodic[axis] ? grid->cells[axis] : 1;
    return (profiles){grid, path->images[0].m, sp_box_cells(&a->symmetries.translations) < periodic_cells,
                      sp_host_field_size(&a->solver->problem->hamiltonian)};
}

static const double *profile(const profiles *p, const double *m, double *room) {
    if (!p->repeats)
        return m;
    const int64_t sites = p->grid->sites;
    memset(room, 0, p->size * sizeof *room);
    for (int64_t site = 0; site < sites; site++) {
        int cell[3];
        const int atom = sp_grid_cell(p->grid, site, cell);
        for (int axis = 0; axis < 3; axis++)
            cell[axis] *= !p->grid->periodic[axis];
        room[sp_grid_site(p->grid, cell, atom)] +=
            sp_vector_dot(sp_vector_load(m, sites, site), sp_vector_load(p->start, sites, site));
    }
    return room;
}

// From x to the nearest point between a and b.
static double distance_squared(const double *x, const double *a, const double *b, size_t size) {
    double from_a = 0, along = 0, length = 0;
    for (size_t i = 0; i < size; i++) {
        from_a += (x[i] - a[i]) * (x[i] - a[i]);
        along += (x[i] - a[i]) * (b[i] - a[i]);
        length += (b[i] - a[i]) * (b[i] - a[i]);
    }
    const double part = length > 0 ? sp_clamp(along / length, 0, 1) : 0;
    return from_a - part * (2 * along - part * length);
}

// From the profile x to the path between two of its images. `room` is two host fields.
static double square_to_path(const profiles *p, const double *x, const sp_path *path, int first, int last,
                             double *room) {
    const double *from = profile(p, path->images[first].m, room);
    double least = distance_squared(x, from, from, p->size);
    for (int image = first + 1; image <= last; image++) {
        const double *to = profile(p, path->images[image].m, room + (image - first) % 2 * p->size);
        least = fmin(least, distance_squared(x, from, to, p->size));
        from = to;
    }
    return least;
}

// `room` is a host field.
static bool find_exchange(const sp_analysis *a, const sp_path *path, double *room, sp_operation *exchange) {
    const sp_path_image *first = path->images, *last = first + path->image_count - 1;
    if (fabs(first->observables.total_J - last->observables.total_J) >
            SP_RESOLUTION * a->barrier * a->landscape->mean_moment ||
        !sp_find_copy(&a->symmetries, last->m, first->m, SP_SAME_STATE, exchange))
        return false;
    sp_apply(exchange, first->m, room);
    return sp_widest_turn(room, last->m, a->solver->problem->grid.sites) < 2 * SP_SAME_STATE;
}

// Whether a copy of the state m lies by the path, within half the way from an end to the top. A saddle that is exactly
// a copy would be too much to ask, since that of a flat top is anywhere. `room` is four host fields.
static bool lies_by(const sp_analysis *a, const sp_path *path, const double *m, double *room) {
    const profiles p = profiles_of(a, path);
    const int last = path->image_count - 1, turns = a->symmetries.free_axis_count > 0 ? FREE_TURNS : 1;
    double *copy = room, *of_copy = room + p.size, *of_path = room + 2 * p.size;
    const double *top = profile(&p, path->images[sp_highest_saddle(path)].m, of_copy),
                 near = fmin(square_to_path(&p, top, path, 0, 0, of_path),
                             square_to_path(&p, top, path, last, last, of_path)) /
                        4;
    sp_operation operation;
    for (int cursor = 0; sp_next_symmetry_of(&a->symmetries, p.start, SP_SAME_STATE, &cursor, &operation);)
        for (int turn = 0; turn < turns; turn++) {
            sp_apply(&operation, m, copy);
            if (square_to_path(&p, profile(&p, copy, of_copy), path, 0, last, of_path) <= near)
                return true;
            operation.spin =
                sp_matrix_product(sp_matrix_rotation(a->symmetries.free_axes[0], 2 * SP_PI / turns), operation.spin);
        }
    return false;
}

static sp_stationary_point *reversed(const sp_stationary_point *points, int count, int last, sp_error *error) {
    sp_stationary_point *list = sp_allocate(count, sizeof *list, error);
    for (int k = 0; list && k < count; k++) {
        list[k] = points[count - 1 - k];
        list[k].image = last - list[k].image;
    }
    return list;
}

// The path of a search lists only its first minimum, and so does its image.
static bool add_image(const sp_analysis *a, int index, const sp_operation *exchange) {
    const sp_path *path = &a->paths->items[index];
    const int last = path->image_count - 1;
    sp_path image = {.minima = reversed(path->minima, path->minimum_count, last, a->error),
                     .saddles = reversed(path->saddles, path->saddle_count, last, a->error),
                     .minimum_count = path->minimum_count,
                     .saddle_count = path->saddle_count};
    bool ok = image.minima && image.saddles;
    for (int k = last; ok && k >= 0; k--) {
        double *m = sp_allocate(sp_host_field_size(&a->solver->problem->hamiltonian), sizeof *m, a->error);
        ok = sp_path_add(&image, m, a->error);
        if (ok) {
            sp_apply(exchange, path->images[k].m, m);
            image.images[last - k].observables = path->images[k].observables;
        }
    }
    if (ok && path->minimum_count == 1)
        image.minima[0].image = 0;
    a->landscape->originals[a->paths->count] = index;
    ok = ok && sp_paths_insert(a->paths, a->paths->count, &image, a->error);
    sp_path_free(&image);
    return ok;
}

bool sp_add_reversed_paths(const sp_analysis *a) {
    const size_t size = sp_host_field_size(&a->solver->problem->hamiltonian);
    const int given = a->paths->count;
    a->landscape->originals = sp_allocate(2 * (size_t)given, sizeof(int), a->error);
    double *top = sp_allocate(5 * size, sizeof *top, a->error);
    bool ok = top && a->landscape->originals;
    for (int index = 0; ok && index < given; index++) {
        const sp_path *path = &a->paths->items[index];
        a->landscape->originals[index] = index;
        sp_operation exchange;
        if ((index == 0 && a->landscape->options.multiplicity > 0) || !find_exchange(a, path, top, &exchange))
            continue;
        sp_apply(&exchange, path->images[sp_highest_saddle(path)].m, top);
        ok = lies_by(a, path, top, top + size) || add_image(a, index, &exchange);
    }
    free(top);
    return ok;
}
