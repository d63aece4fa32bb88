#include "model/measure/defects.h"

#include "base/constants.h"
#include "model/geometry/lattice_grid.h"
#include "model/measure/background.h"
#include "model/measure/twist.h"

static const double ACROSS = 0.6; // <n^2> along a vortex's axis is less, and a skyrmion's more

// The spins on a square or cube from a site; bit k of a corner's number is a step along axes[k]. False if one is
// missing.
static bool load_corners(const sp_grid *grid, const double *n, int64_t site, const int *axes, int dimensions,
                         sp_vector *corners) {
    int cell[3], atom = sp_grid_cell(grid, site, cell);
    for (int corner = 0; corner < 1 << dimensions; corner++) {
        sp_bond bond = {.to = atom};
        for (int k = 0; k < dimensions; k++)
            bond.step[axes[k]] = corner >> k & 1;
        const int64_t other = sp_bond_end(grid, cell, &bond);
        if (other < 0 || sp_spacer_parts(grid, site, other))
            return false;
        corners[corner] = sp_vector_load(n, grid->sites, other);
        if (sp_vector_dot(corners[corner], corners[corner]) == 0)
            return false;
    }
    return true;
}

// Spins within a right angle of one of them enclose no defect, which spares most sites the angles.
static bool are_spread(const sp_vector *spins, int count) {
    for (int k = 1; k < count; k++)
        if (sp_vector_dot(spins[0], spins[k]) < 0)
            return true;
    return false;
}

static double solid_angle(sp_vector a, sp_vector b, sp_vector c) {
    return 2 * atan2(sp_vector_dot(a, sp_vector_cross(b, c)),
                     1 + sp_vector_dot(a, b) + sp_vector_dot(b, c) + sp_vector_dot(c, a));
}

static bool cube_has_bloch_point(const sp_grid *grid, const double *n, int64_t site) {
    // Anticlockwise from outside.
    static const int FACES[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    sp_vector c[8];
    if (!load_corners(grid, n, site, (int[]){0, 1, 2}, 3, c) || !are_spread(c, 8))
        return false;
    double covered = 0;
    for (int k = 0; k < 6; k++) {
        const int *f = FACES[k];
        covered += solid_angle(c[f[0]], c[f[1]], c[f[2]]) + solid_angle(c[f[0]], c[f[2]], c[f[3]]);
    }
    return fabs(covered) > 2 * SP_PI;
}

bool sp_has_bloch_point(const sp_problem *problem, const double *n) {
    const sp_grid *grid = &problem->grid;
    if (grid->cells[2] < 3)
        return false;
    bool found = false;
#pragma omp parallel for reduction(|| : found) if (grid->sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < grid->sites; site++)
        found = found || cube_has_bloch_point(grid, n, site);
    return found;
}

// Of the part of n at right angles to `normal`, in radians.
static double winding(const sp_vector corners[4], sp_vector normal) {
    static const int ROUND[5] = {0, 1, 3, 2, 0};
    sp_vector flat[4];
    for (int k = 0; k < 4; k++)
        flat[k] = sp_vector_cross(normal, corners[k]);
    if (!are_spread(flat, 4))
        return 0;
    double sum = 0;
    for (int k = 0; k < 4; k++) {
        const sp_vector a = flat[ROUND[k]], b = flat[ROUND[k + 1]];
        const double angle = atan2(sp_vector_dot(normal, sp_vector_cross(a, b)), sp_vector_dot(a, b));
        if (fabs(angle) > SP_PI - 1e-6) // a wall's middle, where the sense is rounding's
            return 0;
        sum += angle;
    }
    return sum;
}

// Whether n comes within 45 degrees of the plane on each side of a site. In a domain along the normal it does not,
// however its small tilts wind.
static bool is_core(const sp_grid *grid, const double *n, int64_t site, const int axes[2], sp_vector normal) {
    int cell[3], atom = sp_grid_cell(grid, site, cell);
    for (int side = 0; side < 4; side++) {
        const int axis = axes[side / 2];
        bool is_flat = false;
        for (int k = 1; k < grid->cells[axis] && !is_flat; k++) {
            sp_bond bond = {.to = atom};
            bond.step[axis] = side % 2 ? k : -k;
            const int64_t other = sp_bond_end(grid, cell, &bond);
            const sp_vector spin = other < 0 ? (sp_vector){0} : sp_vector_load(n, grid->sites, other);
            is_flat = pow(sp_vector_dot(spin, normal), 2) < sp_vector_dot(spin, spin) / 2;
        }
        if (!is_flat)
            return false;
    }
    return true;
}

// Of the planes of cells across an axis.
static sp_vector normal_of(const sp_grid *grid, int axis) {
    return sp_grid_is_lattice(grid)
               ? sp_vector_unit(sp_vector_cross(grid->vectors[(axis + 1) % 3], grid->vectors[(axis + 2) % 3]))
               : sp_matrix_identity().row[axis];
}

// Whether a core along `normal` passes through the planes of cells across an axis. The tensor is the sum of n n^T.
static bool has_vortex_along(const sp_grid *grid, const double *n, sp_matrix tensor, int axis, sp_vector normal) {
    const int axes[2] = {(axis + 1) % 3, (axis + 2) % 3};
    if (grid->cells[axes[0]] == 1 || grid->cells[axes[1]] == 1 ||
        !(sp_vector_dot(normal, sp_matrix_apply(tensor, normal)) < ACROSS * sp_matrix_trace(tensor)))
        return false;
    bool found = false;
#pragma omp parallel for reduction(|| : found) if (grid->sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < grid->sites; site++) {
        sp_vector corners[4];
        found = found || (load_corners(grid, n, site, axes, 2, corners) && fabs(winding(corners, normal)) > SP_PI &&
                          is_core(grid, n, site, axes, normal));
    }
    return found;
}

// The axis that the spins most avoid, as they do a vortex's.
static sp_vector avoided_axis(sp_matrix tensor) {
    sp_matrix across = sp_matrix_negative(tensor);
    for (int c = 0; c < 3; c++)
        across.row[c].c[c] += sp_matrix_trace(tensor);
    return sp_matrix_main_axis(across, (sp_vector){{0.31, 0.53, 0.79}}); // from no axis of symmetry
}

bool sp_has_vortex(const sp_problem *problem, const double *n) {
    const sp_grid *grid = &problem->grid;
    const sp_matrix tensor = sp_spin_tensor(grid, n);
    const sp_vector oblique = avoided_axis(tensor);
    int nearest = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (has_vortex_along(grid, n, tensor, axis, normal_of(grid, axis)))
            return true;
        if (fabs(sp_vector_dot(oblique, normal_of(grid, axis))) >
            fabs(sp_vector_dot(oblique, normal_of(grid, nearest))))
            nearest = axis;
    }
    return has_vortex_along(grid, n, tensor, nearest, oblique);
}
