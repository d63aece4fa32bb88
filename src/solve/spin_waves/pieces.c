#include "solve/spin_waves/pieces.h"

#include <stdlib.h>

static double cell_edge(const sp_grid *grid, const int cell[3], int axis) {
    return axis == 2 && grid->layers ? grid->layers[cell[2]].thickness : grid->cell_size[axis];
}

// The distance to the link's other cell if direct exchange joins the two, and otherwise 0.
static double direct_distance(const sp_grid *grid, int64_t site, const sp_link *link) {
    int own[3], other[3];
    const bool alike = sp_grid_cell(grid, site, own) == sp_grid_cell(grid, site + link->offset, other); // sublattices
    const int axis = own[0] != other[0] ? 0 : own[1] != other[1] ? 1 : 2;
    const double distance = (cell_edge(grid, own, axis) + cell_edge(grid, other, axis)) / 2;
    const bool spacer =
        grid->layers && fabs(grid->layers[own[2]].height - grid->layers[other[2]].height) > (1 + 1e-9) * distance;
    return (alike ? link->J > 0 : link->J < 0) && !spacer ? distance : 0;
}

double sp_cell_stiffness(const sp_problem *problem, int64_t site) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    double sum = 0;
    int counts[2] = {0}; // a face may have a link to either sublattice
    for (int64_t l = kind->first_link; l < kind->first_link + kind->link_count; l++) {
        if (llabs(h->links[l].offset) == sp_grid_cell_count(&problem->grid)) // within the cell
            continue;
        const double distance = direct_distance(&problem->grid, site, &h->links[l]);
        sum += fabs(h->links[l].J) * distance * distance / 2;
        counts[h->links[l].J < 0] += distance > 0;
    }
    const double count = fmax(counts[0], counts[1]);
    return count > 0 ? sum / count * (h->fourth_order ? 0.75 : 1) : 0; // to fourth order, J is 4 / 3 as large
}

// Marks all that is joined to the first member, and lists it after that. Returns the number of members.
static int64_t grow(const sp_problem *problem, const sp_pieces *pieces, int64_t *members) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    int64_t count = 1;
    pieces->of_site[members[0]] = pieces->count;
    for (int64_t k = 0; k < count; k++) {
        const sp_kind *kind = &h->kinds[h->kind_of[members[k]]];
        for (int64_t l = kind->first_link; l < kind->first_link + kind->link_count; l++) {
            const int64_t other = members[k] + h->links[l].offset;
            if (pieces->of_site[other] < 0 && sp_site_can_move(h, other) &&
                direct_distance(&problem->grid, members[k], &h->links[l]) > 0) {
                pieces->of_site[other] = pieces->count;
                members[count++] = other;
            }
        }
    }
    return count;
}

// Only A2 gives a mesh an antiferromagnetic link within a piece, apart from the six of fourth order.
static bool is_frustrated(const sp_hamiltonian *h, const sp_pieces *pieces, int64_t site) {
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    if (h->fourth_order)
        return kind->link_count > 12;
    for (int64_t l = kind->first_link; l < kind->first_link + kind->link_count; l++)
        if (h->links[l].J < 0 && pieces->of_site[site + h->links[l].offset] == pieces->of_site[site])
            return true;
    return false;
}

// An extent is the sum over the planes of cells that the piece meets. `met` has the last piece to meet each plane.
static sp_piece measure(const sp_problem *problem, const sp_pieces *pieces, const int64_t *members, int64_t count,
                        int32_t *met) {
    const sp_grid *grid = &problem->grid;
    double extents[3] = {0};
    int planes[3] = {0}, axes = 0;
    bool frustrated = false;
    for (int64_t k = 0; k < count; k++) {
        int cell[3];
        sp_grid_cell(grid, members[k], cell);
        frustrated = frustrated || (!grid->two_sublattices && is_frustrated(&problem->hamiltonian, pieces, members[k]));
        for (int axis = 0; axis < 3; axis++)
            if (met[3 * (int64_t)cell[axis] + axis] != pieces->count + 1) {
                met[3 * (int64_t)cell[axis] + axis] = pieces->count + 1;
                extents[axis] += cell_edge(grid, cell, axis);
                planes[axis]++;
            }
    }
    sp_piece piece = {0};
    for (int axis = 0; axis < 3; axis++) {
        if (planes[axis] == 1)
            continue;
        const double extent = grid->periodic[axis] && planes[axis] == grid->cells[axis] ? INFINITY : extents[axis];
        piece.width = fmax(piece.width, fmin(piece.length, extent));
        piece.length = fmax(piece.length, extent);
        piece.span = fmax(piece.span, extents[axis]);
        axes++;
    }
    piece.has_waves = axes >= 2 && !frustrated;
    return piece;
}

sp_pieces sp_pieces_find(sp_solver *solver) {
    const sp_problem *problem = solver->problem;
    const sp_hamiltonian *h = &problem->hamiltonian;
    const size_t longest = (size_t)fmax(h->cells[0], fmax(h->cells[1], h->cells[2]));
    sp_pieces pieces = {sp_solver_allocate(solver, h->sites, sizeof *pieces.of_site),
                        sp_solver_allocate(solver, h->magnetic_sites, sizeof *pieces.items), 0};
    int64_t *members = sp_solver_allocate(solver, h->magnetic_sites, sizeof *members);
    int32_t *met = sp_solver_allocate(solver, 3 * longest, sizeof *met);
    const int64_t sites = pieces.of_site && pieces.items && members && met ? h->sites : 0;
    for (int64_t site = 0; site < sites; site++)
        pieces.of_site[site] = -1;
    for (int64_t site = 0; site < sites; site++)
        if (pieces.of_site[site] < 0 && sp_site_can_move(h, site)) {
            members[0] = site;
            pieces.items[pieces.count] = measure(problem, &pieces, members, grow(problem, &pieces, members), met);
            pieces.count++;
        }
    free(members);
    free(met);
    return pieces;
}

void sp_pieces_free(sp_pieces *pieces) {
    free(pieces->of_site);
    free(pieces->items);
    *pieces = (sp_pieces){0};
}
