#include "model/problem/charge.h"

#include "base/constants.h"
#include "model/geometry/lattice_triangles.h"

#include <stdlib.h>

// Half the solid angle (Van Oosterom and Strackee, IEEE Trans. Biomed. Eng. 30, 125). Vacuum makes it 0.
static inline double half_solid_angle(sp_vector a, sp_vector b, sp_vector c) {
    double volume = sp_vector_dot(a, sp_vector_cross(b, c));
    double base = 1 + sp_vector_dot(a, b) + sp_vector_dot(b, c) + sp_vector_dot(c, a);
    if (fabs(volume) >= 1e-3 * base)
        return volume == 0 ? 0 : atan2(volume, base);
    double t = volume / base; // most triangles are this small, and the series is exact to rounding for them
    return t * (1 - t * t * (1. / 3 - 0.2 * t * t));
}

static bool is_magnetic(const sp_hamiltonian *h, int64_t site) {
    return h->kinds[h->kind_of[site]].moment > 0;
}

// Each square of four sites is cut into two triangles, by the diagonal that keeps a triangle if a corner is vacuum.
static double rows_charge(const sp_problem *problem, const double *m, int64_t first, int first_row, int end_row) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    int nx = h->cells[0], ny = h->cells[1];
    double sum = 0;
    for (int y = first_row; y < end_row; y++) {
        int64_t row = first + (int64_t)nx * y, above = y + 1 < ny ? row + nx : first;
        for (int x = 0; x < nx - !problem->grid.periodic[0]; x++) {
            int right = x + 1 < nx ? x + 1 : 0;
            sp_vector a = sp_direction_load(&problem->grid, m, row + x),
                      b = sp_direction_load(&problem->grid, m, row + right);
            sp_vector c = sp_direction_load(&problem->grid, m, above + right),
                      d = sp_direction_load(&problem->grid, m, above + x);
            sum += is_magnetic(h, row + x) && is_magnetic(h, above + right)
                       ? half_solid_angle(a, b, c) + half_solid_angle(a, c, d)
                       : half_solid_angle(a, b, d) + half_solid_angle(b, c, d);
        }
    }
    return sum / (2 * SP_PI);
}

// In a fixed number of parts, so that the sum does not depend on the threads.
static double layer_charge(const sp_problem *problem, const double *m, int64_t first) {
    enum { PARTS = 32 };
    const int64_t rows = problem->hamiltonian.cells[1] - !problem->grid.periodic[1];
    double parts[PARTS], sum = 0;
#pragma omp parallel for if (rows * problem->hamiltonian.cells[0] > SP_WORTH_THREADS)
    for (int k = 0; k < PARTS; k++)
        parts[k] = rows_charge(problem, m, first, (int)(rows * k / PARTS), (int)(rows * (k + 1) / PARTS));
    for (int k = 0; k < PARTS; k++)
        sum += parts[k];
    return sum;
}

static bool has_magnet(const sp_hamiltonian *h, int64_t first, int64_t count) {
    for (int64_t site = first; site < first + count; site++)
        if (is_magnetic(h, site))
            return true;
    return false;
}

static inline sp_vector order_at(const sp_problem *problem, const double *m, int64_t site) {
    const sp_vector spin = sp_vector_load(m, problem->grid.sites, site);
    return sp_problem_sublattice(problem, site) > 0 ? spin : (sp_vector){{-spin.c[0], -spin.c[1], -spin.c[2]}};
}

// The triangles with these two sides, along a row of cells. Their corners move on together until one meets an edge.
static double row_charge(const sp_problem *problem, const double *m, const sp_bond sides[2], int y, int z) {
    const sp_grid *grid = &problem->grid;
    const int nx = grid->cells[0];
    double sum = 0;
    for (int cell[3] = {0, y, z}, run = 0; cell[0] < nx; cell[0] += run) {
        run = nx - cell[0];
        for (int k = 0; k < 2; k++)
            run = (int)fmin(run, nx - ((cell[0] + sides[k].step[0]) % nx + nx) % nx);
        const int64_t a = sp_grid_site(grid, cell, sides->from), b = sp_bond_end(grid, cell, sides),
                      c = sp_bond_end(grid, cell, sides + 1);
        for (int x = 0; x < run && b >= 0 && c >= 0; x++)
            sum +=
                half_solid_angle(order_at(problem, m, a + x), order_at(problem, m, b + x), order_at(problem, m, c + x));
    }
    return sum;
}

static int count_planes(const sp_grid *grid, const bool present[SP_MAX_ATOMS]) {
    int planes = 0;
    for (int atom = 0; atom < grid->atoms; atom++) {
        bool first = present[atom];
        for (int other = 0; other < atom; other++)
            if (present[other] &&
                sp_lattice_is_level(grid, sp_vector_mix(1, grid->basis[atom], -1, grid->basis[other])))
                first = false;
        planes += first;
    }
    return planes;
}

// The sum over the planes of atoms in one layer of cells, which it adds to `planes`.
static double slab_charge(const sp_problem *problem, const double *m, int z, int *planes) {
    const sp_grid *grid = &problem->grid;
    bool present[SP_MAX_ATOMS] = {0};
    for (int atom = 0; atom < grid->atoms; atom++)
        present[atom] = has_magnet(&problem->hamiltonian, sp_grid_site(grid, (int[]){0, 0, z}, atom),
                                   (int64_t)grid->cells[0] * grid->cells[1]);
    *planes += count_planes(grid, present);
    sp_bonds sides = {0};
    double sum = sp_lattice_triangles(grid, present, &sides, &(sp_error){0}) ? 0 : NAN;
    for (size_t s = 0; s + 1 < sides.count; s += 2)
        for (int y = 0; y < grid->cells[1]; y++)
            sum += row_charge(problem, m, &sides.items[s], y, z);
    free(sides.items);
    return sum / (2 * SP_PI);
}

static double lattice_charge(const sp_problem *problem, const double *m) {
    const sp_grid *grid = &problem->grid;
    for (int axis = 0; axis < 2; axis++)
        if (!sp_lattice_is_level(grid, grid->vectors[axis]) || !sp_lattice_extends(grid, axis))
            return NAN;
    double sum = 0;
    int planes = 0;
    for (int z = 0; z < grid->cells[2]; z++)
        sum += slab_charge(problem, m, z, &planes);
    return sum / planes;
}

double sp_topological_charge(const sp_problem *problem, const double *m) {
    if (sp_grid_is_lattice(&problem->grid))
        return lattice_charge(problem, m);
    const sp_hamiltonian *h = &problem->hamiltonian;
    int64_t layer_sites = (int64_t)h->cells[0] * h->cells[1];
    double sum = 0;
    int layers = 0;
    for (int64_t first = 0; first < h->sites; first += layer_sites) {
        if (has_magnet(h, first, layer_sites)) {
            sum += sp_problem_sublattice(problem, first) * layer_charge(problem, m, first);
            layers++;
        }
    }
    return sum / layers;
}
