#include "model/window.h"

#include "model/key_table.h"
#include "model/vector.h"

#include <stdlib.h>

enum { OUTSIDE = INT32_MIN };

static const double CORE = 0.3, TAIL = 1e-2, FAINT = 1e-4; // radians
static const double QUIET = 3e-3;                          // of a field's peak

// Round the sites that move further than this.
static sp_box bounding_box(const sp_grid *grid, const double *motion, double least) {
    int low[3] = {grid->cells[0], grid->cells[1], grid->cells[2]}, high[3] = {-1, -1, -1};
    for (int64_t site = 0; site < grid->sites; site++) {
        if (motion[site] <= least)
            continue;
        int cell[3];
        sp_grid_cell(grid, site, cell);
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = cell[axis] < low[axis] ? cell[axis] : low[axis];
            high[axis] = cell[axis] > high[axis] ? cell[axis] : high[axis];
        }
    }
    return high[0] < 0
               ? (sp_box){0}
               : (sp_box){{low[0], low[1], low[2]}, {high[0] + 1 - low[0], high[1] + 1 - low[1], high[2] + 1 - low[2]}};
}

// A texture's tail falls exponentially, so the way from CORE to TAIL tells how much further it is to FAINT.
sp_box sp_box_for_motion(const sp_grid *grid, const double *motion) {
    const sp_box core = bounding_box(grid, motion, CORE);
    if (sp_volume_of(core.cells) == 0)
        return core;
    sp_box box = bounding_box(grid, motion, TAIL);
    double fall = 1; // cells
    for (int axis = 0; axis < 3; axis++)
        fall = fmax(fall, (box.cells[axis] - core.cells[axis]) / 2.0);
    const int margin = 1 + (int)ceil(fall * log(TAIL / FAINT) / log(CORE / TAIL)); // with the rim
    for (int axis = 0; axis < 3; axis++) {
        const int end = (int)fmin(box.first[axis] + box.cells[axis] + margin, grid->cells[axis]);
        box.first[axis] = (int)fmax(box.first[axis] - margin, 0);
        box.cells[axis] = end - box.first[axis];
    }
    return box;
}

// The same atom in a grid of other cells, whose origin is `sign` times the box's corner away. OUTSIDE if it has none.
static int64_t carry(const sp_grid *from, const sp_grid *to, const sp_box *box, int sign, int64_t site) {
    int cell[3];
    const int atom = sp_grid_cell(from, site, cell);
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] += sign * box->first[axis];
        if (cell[axis] < 0 || cell[axis] >= to->cells[axis])
            return OUTSIDE;
    }
    return sp_grid_site(to, cell, atom);
}

static int64_t whole_site(const sp_window *w, int64_t site) {
    return carry(&w->problem.grid, w->grid, &w->box, 1, site);
}

// A site's key is its kind in the whole sample, and then the offset in the window of each of that kind's links.
static bool sort_sites(sp_window *w, sp_key_table *keys, sp_error *error) {
    sp_hamiltonian *h = &w->problem.hamiltonian;
    const int length = (int)(keys->key_size / sizeof(int32_t));
    for (int64_t site = 0; site < h->sites; site++) {
        const int64_t source = whole_site(w, site);
        int32_t key[length];
        key[0] = w->whole->kind_of[source];
        const sp_kind *kind = &w->whole->kinds[key[0]];
        for (int l = 0; l + 1 < length; l++) {
            const int64_t offset = l < kind->link_count ? w->whole->links[kind->first_link + l].offset : 0;
            const int64_t other = carry(w->grid, &w->problem.grid, &w->box, -1, source + offset);
            key[1 + l] = other == OUTSIDE ? OUTSIDE : (int32_t)(other - site);
            w->on_rim[site] |= other == OUTSIDE;
        }
        if ((h->kind_of[site] = sp_key_table_intern(keys, key, error)) < 0)
            return false;
        h->magnetic_sites += kind->moment > 0;
    }
    return true;
}

static bool make_kinds(sp_window *w, const sp_key_table *keys, sp_error *error) {
    sp_hamiltonian *h = &w->problem.hamiltonian;
    h->kinds = sp_allocate(keys->count, sizeof *h->kinds, error);
    h->links = sp_allocate(keys->count * keys->key_size / sizeof(int32_t), sizeof *h->links, error);
    for (; h->kinds && h->links && h->kind_count < keys->count; h->kind_count++) {
        const int32_t *key = sp_key_table_key(keys, h->kind_count);
        const sp_kind *source = &w->whole->kinds[key[0]];
        sp_kind *kind = &h->kinds[h->kind_count];
        *kind = *source;
        kind->first_link = h->link_count;
        for (int l = 0; l < source->link_count; l++) {
            if (key[1 + l] == OUTSIDE)
                continue;
            h->links[h->link_count] = w->whole->links[source->first_link + l];
            h->links[h->link_count++].offset = key[1 + l];
        }
        kind->link_count = (int32_t)(h->link_count - kind->first_link);
        kind->pinned = source->pinned || kind->link_count < source->link_count;
    }
    return h->kinds && h->links;
}

bool sp_window_open(const sp_problem *whole, sp_box box, sp_window *window, sp_error *error) {
    const sp_hamiltonian *all = &whole->hamiltonian;
    const int64_t sites = sp_grid_sites_per_cell(&whole->grid) * sp_volume_of(box.cells);
    *window = (sp_window){all, &whole->grid, box, .on_rim = sp_allocate(sites, sizeof *window->on_rim, error)};
    sp_problem *part = &window->problem;
    *part = (sp_problem){
        .grid = {.cells = {box.cells[0], box.cells[1], box.cells[2]}, .atoms = whole->grid.atoms, .sites = sites},
        .hamiltonian = {.cells = {box.cells[0], box.cells[1], box.cells[2]},
                        .sites = sites,
                        .mean_moment = all->mean_moment,
                        .kind_of = sp_allocate(sites, sizeof *all->kind_of, error),
                        .heisenberg = all->heisenberg},
        .field = {whole->field[0], whole->field[1], whole->field[2]},
        .path = whole->path};
    if (all->field_map && !(part->hamiltonian.field_map = sp_window_cut(window, all->field_map, error)))
        return false;
    sp_key_table keys = {.key_size = (1 + sp_most_links(all)) * sizeof(int32_t)};
    const bool opened = window->on_rim && part->hamiltonian.kind_of && sort_sites(window, &keys, error) &&
                        make_kinds(window, &keys, error);
    sp_key_table_free(&keys);
    return opened;
}

void sp_window_close(sp_window *window) {
    sp_problem_free(&window->problem);
    free(window->on_rim);
    *window = (sp_window){0};
}

double *sp_window_cut(const sp_window *window, const double *whole, sp_error *error) {
    const int64_t sites = window->problem.hamiltonian.sites;
    double *part = sp_allocate(3 * sites, sizeof *part, error);
    for (int64_t site = 0; part && site < sites; site++)
        sp_vector_store(part, sites, site, sp_vector_load(whole, window->whole->sites, whole_site(window, site)));
    return part;
}

void sp_window_paste(const sp_window *window, const double *part, double *whole) {
    const int64_t sites = window->problem.hamiltonian.sites;
    for (int64_t site = 0; site < sites; site++)
        if (!window->on_rim[site])
            sp_vector_store(whole, window->whole->sites, whole_site(window, site), sp_vector_load(part, sites, site));
}

double sp_window_miss(const sp_window *window, const double *part, const double *whole) {
    const int64_t sites = window->problem.hamiltonian.sites;
    double squared = 0;
    for (int64_t site = 0; site < sites; site++) {
        const sp_vector miss = sp_vector_mix(1, sp_vector_load(part, sites, site), -1,
                                             sp_vector_load(whole, window->whole->sites, whole_site(window, site)));
        squared = fmax(squared, sp_vector_dot(miss, miss));
    }
    return sqrt(squared);
}

static double squared_at(const double *field, const double *background, int64_t sites, int64_t site) {
    const sp_vector own = sp_vector_load(field, sites, site);
    return background ? sp_chord_squared(field, background, sites, site) : sp_vector_dot(own, own);
}

bool sp_window_holds(const sp_window *window, const double *field, const double *background) {
    const sp_hamiltonian *h = &window->problem.hamiltonian;
    double peak = 0, beside_rim = 0;
    for (int64_t site = 0; site < h->sites; site++) {
        const sp_kind *kind = &h->kinds[h->kind_of[site]];
        peak = fmax(peak, squared_at(field, background, h->sites, site));
        for (int l = 0; window->on_rim[site] && l < kind->link_count; l++)
            beside_rim =
                fmax(beside_rim, squared_at(field, background, h->sites, site + h->links[kind->first_link + l].offset));
    }
    return beside_rim <= QUIET * QUIET * peak;
}
