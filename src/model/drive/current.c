#include "model/drive/current.h"

#include "base/constants.h"
#include "model/geometry/lattice_grid.h"
#include "model/geometry/map_file.h"
#include "model/shapes/shape.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const sp_grid *grid;
    const sp_hamiltonian *h;
    sp_warnings *warnings;
    sp_error *error;
} builder;

// As if its cell were full.
static double moment_at(const builder *b, int64_t site) {
    const sp_kind *kind = &b->h->kinds[b->h->kind_of[site]];
    return kind->moment / kind->extent;
}

static double cell_area(const sp_grid *grid) {
    return sp_grid_is_lattice(grid) ? sp_vector_length(sp_vector_cross(grid->vectors[0], grid->vectors[1]))
                                    : grid->cell_size[0] * grid->cell_size[1];
}

static double sheet_thickness(const sp_grid *grid, int z) {
    if (sp_grid_is_lattice(grid))
        return sp_lattice_cell_volume(grid) / cell_area(grid);
    return grid->layers ? grid->layers[z].thickness : grid->cell_size[2];
}

// Ms at a magnetic site. On a lattice it is the moment of the unit cell, as if that had no vacancies, over its volume.
static double magnetisation(const builder *b, int64_t site) {
    int cell[3], present = 0;
    sp_grid_cell(b->grid, site, cell);
    double moment = 0;
    for (int atom = 0; atom < sp_grid_sites_per_cell(b->grid); atom++) {
        moment += moment_at(b, sp_grid_site(b->grid, cell, atom));
        present += moment_at(b, sp_grid_site(b->grid, cell, atom)) > 0;
    }
    return moment * sp_grid_sites_per_cell(b->grid) /
           (present * cell_area(b->grid) * sheet_thickness(b->grid, cell[2]));
}

// Of the sheets of cells in which the contact has a site that can move.
static double contact_thickness(const builder *b, const bool *inside) {
    const sp_grid *grid = b->grid;
    const int64_t plane = (int64_t)grid->cells[0] * grid->cells[1];
    double thickness = 0;
    for (int z = 0; z < grid->cells[2]; z++) {
        bool touched = false;
        for (int64_t k = 0; !touched && k < plane * sp_grid_sites_per_cell(grid); k++) {
            const int64_t site = sp_grid_site(grid, (int[]){0, 0, z}, (int)(k / plane)) + k % plane;
            touched = sp_site_can_move(b->h, site) && (!inside || inside[site]);
        }
        thickness += touched * sheet_thickness(grid, z);
    }
    return thickness;
}

// B = beta (a m x p / (1 + asymmetry m . p) + b p), with beta = hbar J / (e Ms d).
typedef struct {
    double J, a, asymmetry, b;
    sp_vector p;
} injection;

static bool inject(const builder *b, const sp_setting *group, injection in, sp_current *current) {
    const int64_t sites = b->grid->sites;
    const sp_setting *within = sp_setting_find(group, "within"), *given = sp_setting_find(group, "thickness");
    bool *inside = within ? sp_shape_mask(within, b->grid, b->warnings, b->error) : NULL;
    const double found = inside || !within ? contact_thickness(b, inside) : 0,
                 thickness = given ? given->number : found;
    if (found == 0)
        sp_setting_error(within ? within : group, b->error,
                         "the current reaches no site that can move; positions are measured from the sample's centre");
    current->factors = found > 0 ? sp_allocate(6 * sites, sizeof *current->factors, b->error) : NULL;
    for (int64_t site = 0; current->factors && site < sites; site++) {
        if (!sp_site_can_move(b->h, site) || (inside && !inside[site]))
            continue;
        const double beta = SP_REDUCED_PLANCK * in.J / (SP_ELEMENTARY_CHARGE * magnetisation(b, site) * thickness);
        sp_vector_store(current->factors, sites, site, sp_vector_unit(in.p));
        sp_vector_store(current->factors + 3 * sites, sites, site,
                        (sp_vector){{beta * in.a, in.asymmetry, beta * in.b}});
        current->peak_T = fmax(current->peak_T, fabs(beta) * (fabs(in.a) / (1 - fabs(in.asymmetry)) + fabs(in.b)));
    }
    free(inside);
    return current->factors != NULL;
}

static bool build_slonczewski(const builder *b, const sp_setting *group, sp_current *current) {
    const double square = pow(sp_setting_number(group, "lambda"), 2);
    injection in = {.J = sp_setting_number(group, "J"),
                    .a = sp_setting_number(group, "polarization") * square / (square + 1),
                    .asymmetry = (square - 1) / (square + 1),
                    .b = sp_setting_number(group, "epsilon_prime")};
    sp_setting_vector(group, "p", in.p.c);
    return inject(b, group, in, current);
}

static bool build_spin_orbit(const builder *b, const sp_setting *group, sp_current *current) {
    sp_vector J;
    sp_setting_vector(group, "J", J.c);
    injection in = {.J = sp_vector_length(J),
                    .a = sp_setting_number(group, "damping_like") / 2,
                    .b = sp_setting_number(group, "field_like") / 2,
                    .p = {{-J.c[1], J.c[0], 0}}};
    sp_setting_vector(group, "p", in.p.c);
    return inject(b, group, in, current);
}

// Sets a key's values at the sites of a mask, or at all, if the group has that key.
static void paint(const sp_setting *group, const char *name, const bool *inside, int64_t sites, double *values) {
    const sp_setting *key = sp_setting_find(group, name);
    for (const sp_setting *part = key && key->first ? key->first : key; part;
         part = key->first ? part->next : NULL, values += sites)
        for (int64_t site = 0; site < sites; site++)
            values[site] = !inside || inside[site] ? part->number : values[site];
}

// One of Zhang and Li's three constants at every site: the group's, under its maps and then its regions.
static bool spread(const builder *b, const sp_setting *group, const char *name, int components, double *values) {
    const int64_t sites = b->grid->sites;
    paint(group, name, NULL, sites, values);
    for (const sp_setting *map = sp_setting_first(group, "maps"); map; map = map->next) {
        double *mapped =
            sp_setting_is(map, "constant", name)
                ? sp_map_of_quantity(map, components, components == 3 ? SP_CURRENT_DENSITY : SP_PURE_NUMBER, b->grid,
                                     b->warnings, b->error)
                : NULL;
        if (mapped)
            memcpy(values, mapped, components * sites * sizeof *values);
        free(mapped);
    }
    for (const sp_setting *region = sp_setting_first(group, "regions"); region; region = region->next) {
        bool *inside = sp_setting_find(region, name) ? sp_shape_mask(region, b->grid, b->warnings, b->error) : NULL;
        if (inside && !memchr(inside, true, sites))
            sp_setting_error(region, b->error,
                             "this region covers no site; positions are measured from the sample's centre");
        else if (inside)
            paint(region, name, inside, sites, values);
        free(inside);
    }
    return b->error->status == SPINPASS_OK;
}

// The way to the neighbour on one side, as site/motion.h reads it. `cells` gains the distance to it.
static double way_to(const builder *b, int64_t site, int axis, int side, double *cells) {
    const sp_grid *grid = b->grid;
    int cell[3];
    const int atom = sp_grid_cell(grid, site, cell), own = cell[axis];
    cell[axis] = (own + side + grid->cells[axis]) % grid->cells[axis];
    const bool wraps = cell[axis] != own + side;
    bool present = (!wraps || grid->periodic[axis]) && moment_at(b, sp_grid_site(grid, cell, atom)) > 0;
    double distance = 1;
    if (axis == 2 && grid->layers) { // a spacer is outside the magnet
        const sp_layer *from = &grid->layers[own], *to = &grid->layers[cell[2]];
        const double apart = side * (to->height - from->height) + wraps * grid->cells[2] * grid->cell_size[2];
        present = present && apart < 0.5001 * (from->thickness + to->thickness);
        distance = (present ? apart : from->thickness) / grid->cell_size[2];
    }
    *cells += distance;
    return present * (wraps ? -1 : 1);
}

// u = P mu_B J / (e Ms (1 + xi^2))
static bool build_zhang_li(const builder *b, const sp_setting *group, sp_current *current) {
    const int64_t sites = b->grid->sites;
    double *drift = current->factors = sp_allocate(9 * sites, sizeof *drift, b->error);
    double *xi = current->xi = sp_allocate(2 * sites, sizeof *xi, b->error);
    if (!drift || !xi || !spread(b, group, "J", 3, drift) || !spread(b, group, "xi", 1, xi) ||
        !spread(b, group, "polarization", 1, xi + sites))
        return false;
    for (int64_t site = 0; site < sites; site++) {
        const double factor = !sp_site_can_move(b->h, site)
                                  ? 0
                                  : xi[sites + site] * SP_BOHR_MAGNETON /
                                        (SP_ELEMENTARY_CHARGE * magnetisation(b, site) * (1 + xi[site] * xi[site]) *
                                         b->h->kinds[b->h->kind_of[site]].gamma);
        const sp_vector J = sp_grid_in_cells(b->grid, sp_vector_load(drift, sites, site));
        double sum = 0;
        for (int axis = 0; axis < 3; axis++) {
            double cells = 0;
            drift[(3 + axis) * sites + site] = way_to(b, site, axis, 1, &cells);
            drift[(6 + axis) * sites + site] = way_to(b, site, axis, -1, &cells);
            drift[axis * sites + site] = factor * J.c[axis] / cells;
            sum += 2 * fabs(drift[axis * sites + site]);
        }
        current->peak_T = fmax(current->peak_T, sum * hypot(1, xi[site]));
    }
    return true;
}

static const struct {
    const char *key;
    bool (*build)(const builder *b, const sp_setting *group, sp_current *current);
} torques[SP_TORQUES] = {[SP_SLONCZEWSKI] = {"slonczewski", build_slonczewski},
                         [SP_SPIN_ORBIT] = {"spin_orbit", build_spin_orbit},
                         [SP_ZHANG_LI] = {"zhang_li", build_zhang_li}};

static const sp_setting *group_of(const sp_setting *root, int torque) {
    return sp_setting_find(sp_setting_find(root, "current"), torques[torque].key);
}

bool sp_currents_read(const sp_setting *root, sp_current currents[SP_TORQUES], sp_error *error) {
    for (int k = 0; k < SP_TORQUES; k++)
        if (!sp_pulses_read(group_of(root, k), &currents[k].pulses, error))
            return false;
    const sp_setting *spin_orbit = group_of(root, SP_SPIN_ORBIT);
    sp_vector J = {{0}};
    sp_setting_vector(spin_orbit, "J", J.c);
    return J.c[2] == 0 || sp_setting_find(spin_orbit, "p") ||
           sp_setting_fail(sp_setting_find(spin_orbit, "J"), error,
                           "give a current in the xy plane, or the spins' direction as `p`");
}

bool sp_currents_build(const sp_setting *root, const sp_grid *grid, const sp_hamiltonian *h,
                       sp_current currents[SP_TORQUES], sp_warnings *warnings, sp_error *error) {
    const builder b = {grid, h, warnings, error};
    for (int k = 0; k < SP_TORQUES; k++) {
        const sp_setting *group = group_of(root, k);
        if (group && !torques[k].build(&b, group, &currents[k]))
            return false;
        if (currents[k].peak_T > 1e6)
            return sp_setting_fail(group, error, "the torque would be as strong as %.2g T; J is in A/m^2",
                                   currents[k].peak_T);
    }
    return true;
}

void sp_currents_free(sp_current currents[SP_TORQUES]) {
    for (int k = 0; k < SP_TORQUES; k++) {
        free(currents[k].factors);
        free(currents[k].xi);
        free(currents[k].pulses.pulses);
    }
}
