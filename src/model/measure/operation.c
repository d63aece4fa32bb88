#include "model/measure/operation.h"

#include "model/geometry/lattice_grid.h"
#include "model/geometry/spin.h"

#include <string.h>

// A lattice vector's image lies within so many cells, and one more for each further primitive cell up to the limit.
enum { REACH = 2, MOST_REACH = 8, MOST_IMAGES = 96 };

// The grid's vectors as rows. A film's third vector joins no atoms, so the normal stands in for it.
static sp_matrix vectors_of(const sp_grid *grid) {
    sp_matrix a = {0};
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3, last = (axis + 2) % 3;
        if (!sp_grid_is_lattice(grid))
            a.row[axis].c[axis] = grid->cell_size[axis];
        else if (!sp_lattice_extends(grid, axis) && sp_lattice_extends(grid, next) && sp_lattice_extends(grid, last))
            a.row[axis] = sp_vector_mix(grid->cell_size[axis],
                                        sp_vector_unit(sp_vector_cross(grid->vectors[next], grid->vectors[last])), 0,
                                        a.row[axis]);
        else
            a.row[axis] = grid->vectors[axis];
    }
    return a;
}

// The atom that is nearest to a place in cells, and its cell. Returns the most by which it misses along an axis.
static double find_atom(const sp_site_map *map, sp_vector place, int *atom, int cell[3]) {
    double least = INFINITY;
    for (int other = 0; other < sp_grid_sites_per_cell(map->grid) && least > SP_SAME_SHELL; other++) {
        const sp_vector way = sp_vector_mix(1, place, -1, map->basis[other]);
        double miss = 0;
        for (int axis = 0; axis < 3; axis++)
            miss = fmax(miss, fabs(way.c[axis] - rint(way.c[axis])));
        for (int axis = 0; axis < 3 && miss < least; axis++)
            cell[axis] = (int)rint(way.c[axis]);
        *atom = miss < least ? other : *atom;
        least = fmin(least, miss);
    }
    return least;
}

bool sp_site_map_of(const sp_grid *grid, const sp_point_operation *point, int atom, sp_site_map *map) {
    *map = (sp_site_map){.grid = grid, .parts = point->parts};
    memcpy(map->matrix, point->matrix, sizeof map->matrix);
    for (int from = 0; grid->two_sublattices && from < 2; from++)
        map->atom[from] = from ^ atom;
    const sp_matrix in_cells = sp_matrix_reciprocal(vectors_of(grid));
    for (int from = 0; from < grid->atoms; from++)
        map->basis[from] = sp_matrix_apply(in_cells, grid->basis[from]);
    for (int from = 0; from < grid->atoms; from++) {
        const sp_vector arm = sp_matrix_apply(point->rotation, sp_vector_mix(1, grid->basis[from], -1, grid->basis[0]));
        const sp_vector place = sp_matrix_apply(in_cells, sp_vector_mix(1, grid->basis[atom], 1, arm));
        if (find_atom(map, place, &map->atom[from], map->step[from]) > SP_SAME_SHELL)
            return false;
    }
    return true;
}

// The shifts within a cell that take the basis onto itself, one for each primitive cell. The first is none.
typedef struct {
    int count;
    sp_vector cells[SP_MAX_ATOMS];
} centring;

static centring centring_of(const sp_grid *grid) {
    const sp_point_operation identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 1, sp_matrix_identity()};
    centring found = {.count = 1};
    sp_site_map map;
    for (int atom = 1; atom < grid->atoms; atom++)
        if (sp_site_map_of(grid, &identity, atom, &map))
            found.cells[found.count++] = sp_vector_mix(1, map.basis[atom], -1, map.basis[0]);
    return found;
}

// What a lattice vector can turn into.
typedef struct {
    int step[3]; // in cells over the number of primitive cells
    sp_vector vector;
} vector_image;

static bool have_product_of(const sp_grid *grid, const vector_image *u, const vector_image *v, const sp_matrix *a,
                            int i, int j) {
    return fabs(sp_vector_dot(u->vector, v->vector) - sp_vector_dot(a->row[i], a->row[j])) <=
           SP_SAME_SHELL * grid->cell_size[i] * grid->cell_size[j];
}

static bool keeps_period(const sp_grid *grid, int axis, const int step[3], int64_t parts) {
    for (int k = 0; k < 3 && grid->periodic[axis]; k++)
        if (grid->periodic[k] ? (int64_t)step[k] * grid->cells[axis] % (parts * grid->cells[k]) != 0 : step[k] != 0)
            return false;
    return true;
}

// Counted so that the first is the axis itself.
static int list_images(const sp_grid *grid, const centring *shifts, int axis, vector_image images[MOST_IMAGES]) {
    const sp_matrix a = vectors_of(grid);
    const int parts = shifts->count, reach = (int)fmin(REACH + parts - 1, MOST_REACH), width = 2 * reach + 1;
    int count = 0;
    for (int index = 0; index < width * width * width * parts && count < MOST_IMAGES; index++) {
        vector_image *next = &images[count];
        next->vector = (sp_vector){{0}};
        for (int k = 0, rest = index / parts; k < 3; k++, rest /= width) {
            next->step[k] = ((rest + reach + (k == axis)) % width - reach) * parts +
                            (int)rint(shifts->cells[index % parts].c[k] * parts);
            next->vector = sp_vector_mix(1, next->vector, (double)next->step[k] / parts, a.row[k]);
        }
        count += have_product_of(grid, next, next, &a, axis, axis) && keeps_period(grid, axis, next->step, parts);
    }
    return count;
}

// False if it takes the larger cell onto a like one, but not the atoms in it.
static bool operation_from(const sp_grid *grid, const vector_image *const images[3], int parts,
                           sp_point_operation *point) {
    bool whole = true;
    for (int k = 0; k < 9; k++)
        whole = whole && images[k % 3]->step[k / 3] % parts == 0;
    point->parts = whole ? 1 : parts;
    for (int k = 0; k < 9; k++)
        point->matrix[k / 3][k % 3] = images[k % 3]->step[k / 3] * point->parts / parts;
    const sp_matrix rows = {{images[0]->vector, images[1]->vector, images[2]->vector}};
    point->rotation = sp_matrix_product(sp_matrix_transpose(rows), sp_matrix_reciprocal(vectors_of(grid)));
    // Rounded vectors leave it a little skew. Newton's steps R = (R + R^-T) / 2 lead to the nearest true rotation.
    for (int step = 0; step < 3; step++) {
        const sp_matrix inverse = sp_matrix_reciprocal(point->rotation);
        for (int i = 0; i < 3; i++)
            point->rotation.row[i] = sp_vector_mix(0.5, point->rotation.row[i], 0.5, inverse.row[i]);
    }
    sp_site_map map;
    bool fits = parts == 1;
    for (int atom = 0; atom < grid->atoms && !fits; atom++)
        fits = sp_site_map_of(grid, point, atom, &map);
    return fits;
}

int sp_point_operations(const sp_grid *grid, sp_point_operation points[SP_MOST_POINT_OPERATIONS]) {
    const sp_matrix a = vectors_of(grid);
    const centring shifts = centring_of(grid);
    vector_image images[3][MOST_IMAGES];
    const vector_image *ends[3];
    for (int axis = 0; axis < 3; axis++)
        ends[axis] = images[axis] + list_images(grid, &shifts, axis, images[axis]);
    int count = 0;
    for (const vector_image *x = images[0]; x < ends[0]; x++)
        for (const vector_image *y = images[1]; y < ends[1]; y++)
            for (const vector_image *z = images[2]; z < ends[2] && count < SP_MOST_POINT_OPERATIONS; z++)
                count += have_product_of(grid, x, y, &a, 0, 1) && have_product_of(grid, x, z, &a, 0, 2) &&
                         have_product_of(grid, y, z, &a, 1, 2) &&
                         operation_from(grid, (const vector_image *[]){x, y, z}, shifts.count, &points[count]);
    return count;
}

int sp_operation_cell(const sp_operation *operation, int64_t site, int cell[3]) {
    const sp_site_map *map = operation->map;
    int from[3];
    const int atom = sp_grid_cell(map->grid, site, from);
    int to = map->atom[atom];
    for (int axis = 0; axis < 3; axis++)
        cell[axis] = map->matrix[axis][0] * from[0] + map->matrix[axis][1] * from[1] + map->matrix[axis][2] * from[2];
    if (map->parts > 1)
        find_atom(map, sp_vector_mix(1, map->basis[to], 1.0 / map->parts, (sp_vector){{cell[0], cell[1], cell[2]}}),
                  &to, cell);
    for (int axis = 0; axis < 3; axis++)
        cell[axis] += map->step[atom][axis] + operation->shift[axis];
    return to;
}

int64_t sp_operation_site(const sp_operation *operation, int64_t site) {
    int cell[3];
    const sp_bond stay = {.to = sp_operation_cell(operation, site, cell)};
    return sp_bond_end(operation->map->grid, cell, &stay);
}

void sp_apply(const sp_operation *operation, const double *in, double *out) {
    const sp_grid *grid = operation->map->grid;
    const int64_t sites = grid->sites;
#pragma omp parallel for if (sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < sites; site++)
        sp_spin_store(grid, out, site, (sp_spin){0});
#pragma omp parallel for if (sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < sites; site++) {
        const int64_t image = sp_operation_site(operation, site);
        const sp_spin spin = sp_spin_load(grid, in, site);
        if (image >= 0)
            sp_spin_store(grid, out, image, (sp_spin){sp_matrix_apply(operation->spin, spin.m), spin.n});
    }
}

// The shortest step along an axis divides its cells, and may come with any cell of the box of the axes before it.
sp_translations sp_translations_find(const sp_grid *grid, bool (*holds)(void *context, const int shift[3]),
                                     void *context) {
    sp_translations found = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int axis = 0; axis < 3; axis++) {
        const int cells = grid->periodic[axis] ? grid->cells[axis] : 1;
        int shift[3];
        bool has_step = false;
        for (int length = 1; length < cells && !has_step; length++)
            for (int64_t k = 0; cells % length == 0 && k < sp_box_cells(&found) && !has_step; k++) {
                sp_box_cell(&found, k, shift);
                shift[axis] = length;
                has_step = holds(context, shift);
            }
        if (has_step)
            memcpy(found.step[axis], shift, sizeof shift);
        else
            found.step[axis][axis] = cells;
    }
    return found;
}

bool sp_translations_have(const sp_translations *translations, const int shift[3]) {
    int64_t rest[3] = {shift[0], shift[1], shift[2]};
    for (int axis = 2; axis >= 0; axis--) {
        const int64_t steps = rest[axis] / translations->step[axis][axis];
        for (int k = 0; k <= axis; k++)
            rest[k] -= steps * translations->step[axis][k];
    }
    return rest[0] == 0 && rest[1] == 0 && rest[2] == 0;
}
