#include "model/measure/twist.h"

#include "base/constants.h"

enum { OUTSIDE_CELLS = 8 }; // vacancies hardly ever make a row this long, and a skyrmion fits through no smaller hole

bool sp_spacer_parts(const sp_grid *grid, int64_t site, int64_t other) {
    if (!grid->layers)
        return false;
    const int64_t plane = (int64_t)grid->cells[0] * grid->cells[1];
    const sp_layer *a = &grid->layers[site / plane % grid->cells[2]],
                   *b = &grid->layers[other / plane % grid->cells[2]];
    return fabs(a->height - b->height) > 0.501 * (a->thickness + b->thickness);
}

sp_twist sp_widest_twist(const sp_problem *problem, const double *m) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    double least = 1;
    int64_t where = 0;
    for (int64_t site = 0; site < h->sites; site++) {
        const sp_kind *kind = &h->kinds[h->kind_of[site]];
        for (int k = 0; k < kind->link_count; k++) {
            const sp_link *link = &h->links[kind->first_link + k];
            const int64_t other = site + link->offset;
            if (other < site || (kind->pinned && !sp_site_can_move(h, other))) // each link is listed twice
                continue;
            const int sign = sp_problem_sublattice(problem, site) * sp_problem_sublattice(problem, other);
            const double cosine =
                sign * sp_spin_dot(sp_spin_load(&problem->grid, m, site), sp_spin_load(&problem->grid, m, other));
            if (sign * link->J > 0 && cosine < least && !sp_spacer_parts(&problem->grid, site, other)) {
                least = cosine;
                where = site;
            }
        }
    }
    return (sp_twist){acos(fmax(least, -1)) * 180 / SP_PI, where};
}

bool sp_is_resolved(const sp_problem *problem, const double *m, double degrees) {
    return sp_grid_is_lattice(&problem->grid) || sp_widest_twist(problem, m).degrees <= degrees;
}

// Beyond an open boundary there is vacuum.
static bool is_vacuum(const sp_problem *problem, int64_t site, const int step[2]) {
    const sp_grid *grid = &problem->grid;
    int cell[3], atom = sp_grid_cell(grid, site, cell);
    for (int axis = 0; axis < 2; axis++) {
        const int moved = cell[axis] + step[axis];
        cell[axis] = (moved % grid->cells[axis] + grid->cells[axis]) % grid->cells[axis];
        if (cell[axis] != moved && !grid->periodic[axis])
            return true;
    }
    return problem->hamiltonian.kinds[problem->hamiltonian.kind_of[sp_grid_site(grid, cell, atom)]].moment == 0;
}

// Whether the cell so many steps from a site lies in a row of vacuum, along x or y, that is too long for vacancies.
static bool is_outside(const sp_problem *problem, int64_t site, const int step[2]) {
    for (int axis = 0; axis < 2 && is_vacuum(problem, site, step); axis++) {
        int row = 1;
        for (int way = -1; way <= 1; way += 2)
            for (int next[2] = {step[0], step[1]};
                 next[axis] += way, row < OUTSIDE_CELLS && is_vacuum(problem, site, next);)
                row++;
        if (row == OUTSIDE_CELLS)
            return true;
    }
    return false;
}

bool sp_is_near_edge(const sp_problem *problem, int64_t site, int reach) {
    for (int k = -reach; k <= reach; k++)
        if (is_outside(problem, site, (int[]){k, 0}) || is_outside(problem, site, (int[]){0, k}))
            return true;
    return false;
}
