// Operations on a state, and those that the grid allows before any energy is known.
#pragma once

#include "model/geometry/grid.h"
#include "model/measure/matrix.h"

// Takes a basis atom in `cell` to atom[it] in the cell matrix . cell / parts + step[it]. A mesh has one atom.
//
// Only a cell that holds several primitive ones can turn into no whole cells. Then `parts` is their number, and what is
// left of that division leads on to another atom.
typedef struct {
    const sp_grid *grid;
    int matrix[3][3], parts;
    int atom[SP_MAX_ATOMS], step[SP_MAX_ATOMS][3];
    sp_vector basis[SP_MAX_ATOMS]; // in cells
} sp_site_map;

// m'(map(i) + shift) = spin . m(i)
typedef struct {
    const sp_site_map *map;
    int shift[3]; // cells
    sp_matrix spin;
} sp_operation;

// A rotation or reflection that takes the grid's primitive lattice and its periods onto themselves.
typedef struct {
    int matrix[3][3], parts; // on cells, as above
    sp_matrix rotation;      // in space
} sp_point_operation;

enum { SP_MOST_POINT_OPERATIONS = 48 };

// Returns their number. The identity is the first.
int sp_point_operations(const sp_grid *grid, sp_point_operation points[SP_MOST_POINT_OPERATIONS]);

// The map that takes the first atom to `atom`; false if the others then miss the basis.
bool sp_site_map_of(const sp_grid *grid, const sp_point_operation *point, int atom, sp_site_map *map);

// Where a site goes, before any periodic wrap. Returns the basis atom.
int sp_operation_cell(const sp_operation *operation, int64_t site, int cell[3]);

// The same as a site; -1 beyond an open edge, where a symmetry takes only vacuum.
int64_t sp_operation_site(const sp_operation *operation, int64_t site);

// On host fields, which must not overlap.
void sp_apply(const sp_operation *operation, const double *in, double *out);

// A group of translations, in cells. step[a] is 0 beyond axis a, so the box of the step[a][a] holds one cell of each
// class. An open axis counts as one cell.
typedef struct {
    int step[3][3];
} sp_translations;

// The group of the shifts that `holds` accepts. It is asked about a few of them only, shortest first along each axis.
sp_translations sp_translations_find(const sp_grid *grid, bool (*holds)(void *context, const int shift[3]),
                                     void *context);
bool sp_translations_have(const sp_translations *translations, const int shift[3]);

static inline int64_t sp_box_cells(const sp_translations *t) {
    return (int64_t)t->step[0][0] * t->step[1][1] * t->step[2][2];
}

static inline void sp_box_cell(const sp_translations *t, int64_t index, int cell[3]) {
    const int row = (int)index / t->step[0][0]; // within SP_MAX_NUMBERS
    cell[0] = (int)index % t->step[0][0];
    cell[1] = row % t->step[1][1];
    cell[2] = row / t->step[1][1];
}

// Goes through all sites in a scattered order, in which a comparison meets a difference soon. The stride is a prime.
static inline int64_t sp_scattered_site(const sp_grid *grid, int64_t first, int64_t k) {
    return (first + k * 2654435761) % grid->sites;
}

enum { SP_SPOT_CHECKS = 1000 }; // sites

// A few scattered sites from `first` on refute most claims. The others are checked everywhere, by several threads.
static inline bool sp_holds_everywhere(const sp_grid *grid, int64_t first,
                                       bool (*holds)(const void *claim, int64_t site), const void *claim) {
    bool all = true;
    for (int64_t k = 0; k < grid->sites && k < SP_SPOT_CHECKS && all; k++)
        all = holds(claim, sp_scattered_site(grid, first, k));
    if (!all || grid->sites <= SP_SPOT_CHECKS)
        return all;
#pragma omp parallel for reduction(&& : all) if (grid->sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < grid->sites; site++)
        all = all && holds(claim, site);
    return all;
}
