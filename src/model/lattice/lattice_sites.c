#include "model/lattice/lattice_sites.h"

#include "base/random.h"

#include <stdlib.h>

// -1 on failure.
static int64_t read_site(const sp_setting *item, const sp_grid *grid, sp_error *error) {
    double given[3] = {0};
    sp_setting_vector(item, "cell", given);
    int atom = (int)sp_setting_number(item, "atom"), cell[3] = {(int)given[0], (int)given[1], (int)given[2]};
    if (atom < grid->atoms && cell[0] < grid->cells[0] && cell[1] < grid->cells[1] && cell[2] < grid->cells[2])
        return sp_grid_site(grid, cell, atom);
    sp_setting_error(item, error, "there is no such site; counted from 0, the last is cell = (%d, %d, %d); atom = %d",
                     grid->cells[0] - 1, grid->cells[1] - 1, grid->cells[2] - 1, grid->atoms - 1);
    return -1;
}

static bool mark_sites(const sp_setting *item, bool pin, const sp_grid *grid, sp_occupant *occupants, sp_error *error) {
    for (; item; item = item->next) {
        int64_t site = read_site(item, grid, error);
        if (site < 0)
            return false;
        int32_t material = pin ? occupants[site].material : SP_OUTSIDE;
        occupants[site] = (sp_occupant){material, material != SP_OUTSIDE};
    }
    return true;
}

// Selection sampling, which removes exactly the nearest whole number of atoms.
static bool remove_at_random(const sp_setting *vacancies, int64_t sites, sp_occupant *occupants, sp_error *error) {
    int64_t atoms = 0;
    for (int64_t site = 0; site < sites; site++)
        atoms += occupants[site].material != SP_OUTSIDE;
    double wanted = round(sp_setting_number(vacancies, "fraction") * (double)atoms);
    gsl_rng generator =
        sp_random_generator(gsl_rng_mt19937, (unsigned long)sp_setting_number(vacancies, "seed"), error);
    if (!generator.state)
        return false;
    for (int64_t site = 0; wanted > 0 && site < sites; site++) {
        if (occupants[site].material != SP_OUTSIDE && gsl_rng_uniform(&generator) * (double)atoms-- < wanted) {
            occupants[site] = (sp_occupant){0};
            wanted--;
        }
    }
    free(generator.state);
    return true;
}

sp_occupant *sp_lattice_occupants(const sp_setting *root, const sp_sample *sample, sp_error *error) {
    const sp_grid *grid = &sample->grid;
    sp_occupant *occupants = sp_allocate(grid->sites, sizeof *occupants, error);
    for (int64_t site = 0; occupants && site < grid->sites; site++) {
        int32_t material = sample->material_of[site];
        if (sample->materials[material].mu_s > 0)
            occupants[site] = (sp_occupant){material, sample->materials[material].pinned};
    }
    const sp_setting *vacancies = sp_setting_find(root, "vacancies");
    if (!occupants || !mark_sites(sp_setting_first(root, "pinned"), true, grid, occupants, error) ||
        !mark_sites(sp_setting_first(vacancies, "sites"), false, grid, occupants, error) ||
        !remove_at_random(vacancies, grid->sites, occupants, error)) {
        free(occupants);
        return NULL;
    }
    return occupants;
}
