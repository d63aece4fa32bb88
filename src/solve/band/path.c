#include "solve/band/path.h"

#include <stdlib.h>
#include <string.h>

sp_path sp_path_for(const sp_problem *problem) {
    const int *cells = problem->grid.cells;
    return (sp_path){.cells = {cells[0], cells[1], cells[2]},
                     .as_given = {!problem->initial.relax, !problem->final.relax},
                     .explore = problem->path.explore};
}

bool sp_path_add(sp_path *path, double *m, sp_error *error) {
    sp_path_image *images = m ? sp_reallocate(path->images, path->image_count + 1, sizeof *images, error) : NULL;
    if (!images) {
        free(m);
        return false;
    }
    path->images = images;
    images[path->image_count++] = (sp_path_image){.m = m};
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): rivals have none of their own
void sp_path_free(sp_path *path) {
    sp_paths_free(&path->rivals);
    for (int k = 0; k < path->image_count; k++)
        free(path->images[k].m);
    free(path->images);
    free(path->saddles);
    free(path->minima);
    free(path->convergence);
    *path = (sp_path){0};
}

bool sp_paths_insert(sp_paths *paths, int index, sp_path *path, sp_error *error) {
    sp_path *items = sp_reallocate(paths->items, paths->count + 1, sizeof *items, error);
    if (!items) {
        sp_path_free(path);
        return false;
    }
    memmove(items + index + 1, items + index, (paths->count - index) * sizeof *items);
    items[index] = *path;
    *paths = (sp_paths){items, paths->count + 1};
    *path = (sp_path){0};
    return true;
}

sp_path sp_paths_take(sp_paths *paths, int index) {
    const sp_path path = paths->items[index];
    memmove(paths->items + index, paths->items + index + 1, (--paths->count - index) * sizeof path);
    return path;
}

void sp_paths_drop(sp_paths *paths, int index) {
    sp_path path = sp_paths_take(paths, index);
    sp_path_free(&path);
}

// NOLINTNEXTLINE(misc-no-recursion)
void sp_paths_free(sp_paths *paths) {
    for (int k = 0; k < paths->count; k++)
        sp_path_free(&paths->items[k]);
    free(paths->items);
    *paths = (sp_paths){0};
}

static bool append_points(sp_stationary_point **list, int *count, const sp_stationary_point *other, int other_count,
                          const int range[2], int shift, sp_error *error) {
    sp_stationary_point *points = sp_reallocate(*list, *count + other_count + 1, sizeof *points, error);
    for (int k = 0; points && k < other_count; k++)
        if (other[k].image >= range[0] && other[k].image <= range[1]) {
            *count -= *count > 0 && points[*count - 1].image == other[k].image + shift;
            points[*count] = other[k];
            points[*count].unrefined &= other[k].image < range[1];
            points[(*count)++].image += shift;
        }
    *list = points ? points : *list;
    return points != NULL;
}

bool sp_path_append(sp_path *path, const sp_path *other, int first, int last, const sp_hamiltonian *h,
                    sp_error *error) {
    const int shared = path->image_count > 0, shift = path->image_count - shared - first, range[] = {first, last};
    const double start =
        (shared ? path->images[path->image_count - 1].distance_rad : 0) - other->images[first].distance_rad;
    for (int k = first + shared; k <= last; k++) {
        double *m = sp_allocate(sp_host_field_size(h), sizeof *m, error);
        if (!sp_path_add(path, m, error))
            return false;
        sp_path_image *image = &path->images[k + shift];
        *image = other->images[k];
        image->m = m;
        image->distance_rad += start;
    }
#pragma omp parallel for if (h->sites > SP_WORTH_THREADS)
    for (int k = first + shared; k <= last; k++)
        memcpy(path->images[k + shift].m, other->images[k].m, sp_host_field_size(h) * sizeof(double));
    return append_points(&path->saddles, &path->saddle_count, other->saddles, other->saddle_count, range, shift,
                         error) &&
           append_points(&path->minima, &path->minimum_count, other->minima, other->minimum_count, range, shift, error);
}

bool sp_path_end_as(sp_path *path, const sp_path *other, const sp_hamiltonian *h, sp_error *error) {
    const int last = other->image_count - 1;
    double *m = sp_allocate(sp_host_field_size(h), sizeof *m, error);
    return sp_path_add(path, m ? memcpy(m, other->images[last].m, sp_host_field_size(h) * sizeof *m) : NULL, error) &&
           append_points(&path->minima, &path->minimum_count, other->minima, other->minimum_count, (int[]){last, last},
                         path->image_count - 1 - last, error);
}

sp_path sp_path_of_two_minima(const sp_path *path, int from, int to, const sp_problem *problem, sp_error *error) {
    sp_path_image images[] = {path->images[path->minima[from].image], path->images[path->minima[to].image]};
    sp_stationary_point minima[] = {path->minima[from], path->minima[to]};
    minima[0].image = 0;
    minima[1].image = 1;
    sp_path pair = sp_path_for(problem);
    sp_path_append(&pair, &(sp_path){images, 2, .minima = minima, .minimum_count = 2}, 0, 1, &problem->hamiltonian,
                   error);
    return pair;
}

double sp_path_top_J(const sp_path *path) {
    return path->saddle_count > 0 ? path->images[sp_highest_saddle(path)].observables.total_J : INFINITY;
}

// No symmetry changes a term. Those change in first order where their sum changes in second, hence the root.
bool sp_resembles_top(const sp_path *path, const sp_observables *state) {
    const sp_observables *top = &path->images[sp_highest_saddle(path)].observables;
    for (int term = 0; term < SP_TERMS; term++)
        if (fabs(state->term_J[term] - top->term_J[term]) > sqrt(SP_ALIKE) * sp_smaller_barrier_J(path))
            return false;
    return true;
}

int sp_highest_saddle(const sp_path *path) {
    int top = -1;
    for (int i = 0; i < path->saddle_count; i++) {
        const int image = path->saddles[i].image;
        if (top < 0 || path->images[image].observables.total_J > path->images[top].observables.total_J)
            top = image;
    }
    return top;
}

sp_barrier sp_path_barrier(const sp_path *path) {
    const int top = sp_highest_saddle(path);
    const double saddle = top < 0 ? NAN : path->images[top].observables.total_J;
    return (sp_barrier){saddle - path->images->observables.total_J,
                        saddle - path->images[path->image_count - 1].observables.total_J};
}
