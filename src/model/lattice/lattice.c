#include "model/lattice/lattice.h"

#include "base/constants.h"
#include "base/memory.h"
#include "model/geometry/key_table.h"
#include "model/lattice/lattice_pairs.h"
#include "model/lattice/lattice_sites.h"
#include "model/lattice/quadruplets.h"
#include "model/sample/cluster.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SHELLS = 200 };

typedef struct {
    const sp_sample *sample;
    int shells;
    sp_material *in_shell;       // for each (material, shell), with the values of that shell
    int most_sites[MOST_SHELLS]; // of the terms that have a constant in it, but for rhombi
    bool has_rhombi[MOST_SHELLS];
    sp_quadruplets quadruplets;
    sp_bonds bonds; // ordered by the atom that they start from
    size_t first_bond[SP_MAX_ATOMS + 1];
    sp_occupant *occupants;
} lattice;

// All that decides a site's kind. Vacuum is all zeros, and so is a missing neighbour.
typedef struct {
    sp_occupant occupant;
    int64_t atom;
    struct {
        int64_t material, offset;
    } neighbours[]; // along each of the atom's bonds
} surroundings;

// The values for each shell that a material has, or inherits; NULL if the constant has none.
static const sp_setting *shell_list(const sp_sample *sample, int32_t material, sp_constant constant) {
    const sp_setting *list = NULL;
    for (; !list && constant.sites > 1 && material != SP_OUTSIDE; material = sample->materials[material].beneath)
        list = sp_setting_find(sample->materials[material].group, constant.name);
    return list;
}

static bool count_shells(lattice *l, sp_error *error) {
    for (int64_t i = 0; i < (int64_t)l->sample->material_count * SP_CONSTANTS; i++) {
        const sp_constant constant = sp_constant_at((int)(i % SP_CONSTANTS));
        const sp_setting *list = shell_list(l->sample, (int32_t)(i / SP_CONSTANTS), constant);
        if (sp_setting_count(list) > MOST_SHELLS)
            return sp_setting_fail(list, error, "give at most %d shells, not %d; longer ranges need a table of pairs",
                                   MOST_SHELLS, sp_setting_count(list));
        int shell = 0;
        for (const sp_setting *item = list ? list->first : NULL; item; item = item->next, shell++)
            if (item->number != 0) {
                l->shells = (int)fmax(l->shells, shell + 1);
                if (constant.sites == 4)
                    l->has_rhombi[shell] = true;
                else
                    l->most_sites[shell] = (int)fmax(l->most_sites[shell], constant.sites);
            }
    }
    return true;
}

static bool read_shell_constants(const sp_setting *root, lattice *l, sp_error *error) {
    const bool counted_twice = sp_setting_flag(sp_setting_find(root, "lattice"), "counted_twice");
    l->in_shell = sp_allocate((size_t)l->sample->material_count * l->shells + 1, sizeof *l->in_shell, error);
    for (int32_t m = 0; l->in_shell && m < l->sample->material_count; m++) {
        sp_material *shells = l->in_shell + (size_t)m * l->shells;
        for (int shell = 0; shell < l->shells; shell++)
            shells[shell] = l->sample->materials[m];
        for (int i = 0; i < SP_CONSTANTS; i++) {
            const sp_setting *list = shell_list(l->sample, m, sp_constant_at(i)), *item = list ? list->first : NULL;
            const int times = counted_twice && sp_constant_at(i).sites == 2 ? 2 : 1;
            for (int shell = 0; shell < l->shells; shell++, item = item ? item->next : NULL)
                shells[shell].constants[i] *= item ? times * item->number : 0;
        }
    }
    return l->in_shell != NULL;
}

static bool find_shells(const sp_setting *root, lattice *l, sp_warnings *warnings, sp_error *error) {
    bool differs[MOST_SHELLS] = {false};
    for (int64_t i = 0; i < (int64_t)l->sample->material_count * l->shells; i++) {
        const int64_t shell = i % l->shells;
        for (int k = 0; k < SP_CONSTANTS; k++)
            differs[shell] |=
                l->in_shell[i].constants[k] != (shell + 1 < l->shells ? l->in_shell[i + 1].constants[k] : 0);
    }
    return sp_bonds_of_shells(sp_setting_find(root, "lattice"), &l->sample->grid, l->shells, differs, &l->bonds,
                              warnings, error);
}

// With the constants of the top-level material, which comes first.
static bool list_shells(const lattice *l, sp_problem *problem, sp_warnings *warnings, sp_error *error) {
    problem->shells = sp_allocate(l->shells + 1, sizeof *problem->shells, error);
    for (size_t b = 0; problem->shells && b < l->bonds.count; b++) {
        const sp_bond *bond = &l->bonds.items[b];
        const sp_material *meV = &l->in_shell[l->shells + bond->shell];
        sp_shell *shell = &problem->shells[bond->shell];
        *shell = (sp_shell){sp_vector_length(bond->r),   shell->bonds + 1,         meV->J * SP_MEV,
                            meV->D_interfacial * SP_MEV, meV->D_bulk * SP_MEV,     meV->biquadratic * SP_MEV,
                            meV->D_d2d * SP_MEV,         meV->three_site * SP_MEV, meV->four_site * SP_MEV};
        problem->shell_count = bond->shell + 1;
    }
    if (problem->shell_count < l->shells)
        sp_warn(warnings, "the material has constants for %d shells, and a single unit cell has only %d", l->shells,
                problem->shell_count);
    return problem->shells != NULL;
}

static bool find_quadruplets(const sp_setting *root, lattice *l, double same_length, sp_warnings *warnings,
                             sp_error *error) {
    const sp_grid *grid = &l->sample->grid;
    for (int shell = 0; shell < l->shells; shell++)
        if (l->has_rhombi[shell] &&
            !sp_quadruplets_add_rhombi(shell, same_length, grid, &l->bonds, &l->quadruplets, warnings, error))
            return false;
    return sp_quadruplets_add_table(sp_setting_find(root, "quadruplets"), grid, &l->bonds, &l->quadruplets, warnings,
                                    error);
}

// The bonds of one atom keep their order.
static bool order_by_atom(lattice *l, sp_error *error) {
    sp_bond *ordered = sp_allocate(l->bonds.count + 1, sizeof *ordered, error);
    if (!ordered)
        return false;
    size_t count = 0;
    for (int atom = 0; atom < l->sample->grid.atoms; atom++) {
        for (size_t b = 0; b < l->bonds.count; b++)
            if (l->bonds.items[b].from == atom)
                ordered[count++] = l->bonds.items[b];
        l->first_bond[atom + 1] = count;
    }
    free(l->bonds.items);
    l->bonds = (sp_bonds){ordered, count, count};
    return true;
}

static void look_around(const lattice *l, int64_t site, surroundings *key) {
    int cell[3], atom = sp_grid_cell(&l->sample->grid, site, cell);
    key->occupant = l->occupants[site];
    key->atom = atom;
    for (size_t b = l->first_bond[atom], n = 0; b < l->first_bond[atom + 1]; b++, n++) {
        int64_t other = sp_bond_end(&l->sample->grid, cell, &l->bonds.items[b]);
        if (other >= 0 && l->occupants[other].material != SP_OUTSIDE) {
            key->neighbours[n].material = l->occupants[other].material;
            key->neighbours[n].offset = other - site;
        }
    }
}

static bool classify_sites(const lattice *l, sp_key_table *table, int32_t *kind_of, sp_error *error) {
    size_t most = 0;
    for (int atom = 0; atom < l->sample->grid.atoms; atom++)
        if (l->first_bond[atom + 1] - l->first_bond[atom] > most)
            most = l->first_bond[atom + 1] - l->first_bond[atom];
    surroundings *key = NULL;
    table->key_size = sizeof *key + most * sizeof *key->neighbours;
    key = sp_allocate(1, table->key_size, error);
    // Near an edge or a vacancy, nearly every site is a kind of its own.
    const double most_kinds =
        sp_usable_bytes() / (double)(2 * table->key_size + most * sizeof(sp_link) + sizeof(sp_stencil));
    bool ok = key != NULL;
    for (int64_t site = 0; ok && site < l->sample->grid.sites; site++) {
        memset(key, 0, table->key_size);
        if (l->occupants[site].material != SP_OUTSIDE)
            look_around(l, site, key);
        kind_of[site] = sp_key_table_intern(table, key, error);
        ok = kind_of[site] >= 0 && (table->count <= most_kinds ||
                                    sp_fail(error, SPINPASS_BAD_INPUT,
                                            "the links of %.3g sites with up to %zu neighbours need more than the %.3g "
                                            "GB of memory that there is; use fewer cells, shells or pairs",
                                            (double)l->sample->grid.sites, most, sp_usable_bytes() / 1e9));
    }
    free(key);
    return ok;
}

// Adds the neighbour along the atom's bond n to a cluster, and lowers that. Then come the larger clusters, with any
// later bonds, as far as the first bond's shell has terms for them. So the recursion ends at three sites.
// NOLINTNEXTLINE(misc-no-recursion)
static bool add_clusters(const lattice *l, const surroundings *key, sp_cluster at, int shell, size_t n,
                         sp_hamiltonian *h, sp_error *error) {
    const sp_bond *bonds = l->bonds.items + l->first_bond[key->atom];
    const size_t count = l->first_bond[key->atom + 1] - l->first_bond[key->atom];
    const int last = at.sites++;
    at.material[last] =
        shell == SP_NO_SHELL ? at.material[0] : &l->in_shell[key->neighbours[n].material * l->shells + shell];
    at.offset[last] = key->neighbours[n].offset;
    at.r[last] = bonds[n].r;
    for (int k = 0; k < at.sites; k++)
        at.share[k] = 1.0 / at.sites;
    bool ok = sp_cluster_lower(&at, h, error);
    while (ok && shell != SP_NO_SHELL && at.sites < l->most_sites[shell] && ++n < count)
        if (key->neighbours[n].material != SP_OUTSIDE && bonds[n].shell != SP_NO_SHELL)
            ok = add_clusters(l, key, at, shell, n, h, error);
    return ok;
}

// Unless one of its atoms is missing.
static bool add_quadruplet(const lattice *l, const surroundings *key, const sp_quadruplet *quadruplet,
                           sp_hamiltonian *h, sp_error *error) {
    static const sp_material listed = {.four_site = 1};
    sp_cluster at = {4, .size = quadruplet->factor, .unit = SP_MEV};
    for (int k = 0; k < 4; k++) {
        const int64_t material = k == 0 ? key->occupant.material : key->neighbours[quadruplet->others[k - 1]].material;
        if (material == SP_OUTSIDE)
            return true;
        at.material[k] =
            quadruplet->shell == SP_NO_SHELL ? &listed : &l->in_shell[material * l->shells + quadruplet->shell];
        at.offset[k] = k == 0 ? 0 : key->neighbours[quadruplet->others[k - 1]].offset;
        at.share[k] = 0.25;
    }
    return sp_cluster_lower(&at, h, error);
}

static bool add_kind(const lattice *l, const surroundings *key, double same_length, sp_hamiltonian *h,
                     sp_error *error) {
    const sp_material *materials = l->sample->materials, *own = &materials[key->occupant.material];
    const sp_cluster alone = {1, {own}, {1}, .size = 1, .unit = SP_MEV, .same_length = same_length};
    sp_kind_add(h, own, own->mu_s * SP_BOHR_MAGNETON, key->occupant.pinned);
    for (size_t b = l->first_bond[key->atom], n = 0; b < l->first_bond[key->atom + 1]; b++, n++) {
        if (key->neighbours[n].material == SP_OUTSIDE)
            continue;
        const sp_bond *bond = &l->bonds.items[b];
        const sp_material listed = {.J = bond->coupling.J, .biquadratic = bond->coupling.biquadratic};
        sp_cluster at = alone;
        at.material[0] = bond->shell == SP_NO_SHELL
                             ? &listed
                             : &l->in_shell[(int64_t)key->occupant.material * l->shells + bond->shell];
        at.D = bond->coupling.D;
        memcpy(at.S.row, bond->coupling.S, sizeof at.S.row);
        at.exchange_scale = sp_sample_exchange_scale(l->sample, own, &materials[key->neighbours[n].material]);
        if (!add_clusters(l, key, at, bond->shell, n, h, error))
            return false;
    }
    for (size_t q = 0; q < l->quadruplets.count; q++)
        if (l->quadruplets.items[q].atom == key->atom && !add_quadruplet(l, key, &l->quadruplets.items[q], h, error))
            return false;
    return sp_cluster_lower(&alone, h, error);
}

static bool make_kinds(const lattice *l, const sp_key_table *table, double same_length, sp_hamiltonian *h,
                       sp_error *error) {
    size_t links = 1;
    for (int32_t k = 0; k < table->count; k++) {
        const surroundings *key = sp_key_table_key(table, k);
        links += l->first_bond[key->atom + 1] - l->first_bond[key->atom];
    }
    h->kinds = sp_allocate(table->count, sizeof *h->kinds, error);
    h->links = sp_allocate(links, sizeof *h->links, error);
    if (!h->kinds || !h->links)
        return false;
    for (int32_t k = 0; k < table->count; k++)
        if (!add_kind(l, sp_key_table_key(table, k), same_length, h, error))
            return false;
    for (int64_t site = 0; site < h->sites; site++) {
        double moment = h->kinds[h->kind_of[site]].moment;
        if (moment > 0) // a running mean, which is exact if the moments are equal
            h->mean_moment += (moment - h->mean_moment) / (double)++h->magnetic_sites;
    }
    return true;
}

bool sp_lattice_lower(const sp_setting *root, const sp_sample *sample, sp_problem *problem, sp_warnings *warnings,
                      sp_error *error) {
    sp_hamiltonian *h = &problem->hamiltonian;
    h->heisenberg = true;
    h->kind_of = sp_allocate(h->sites, sizeof *h->kind_of, error);
    lattice l = {.sample = sample, .occupants = sp_lattice_occupants(root, sample, error)};
    sp_key_table table = {0};
    bool ok = h->kind_of && l.occupants && count_shells(&l, error) && read_shell_constants(root, &l, error) &&
              find_shells(root, &l, warnings, error) && list_shells(&l, problem, warnings, error) &&
              sp_bonds_add_pairs(sp_setting_find(root, "pairs"), problem, &l.bonds, warnings, error) &&
              find_quadruplets(root, &l, SP_SAME_SHELL * problem->shells->distance, warnings, error) &&
              order_by_atom(&l, error) && classify_sites(&l, &table, h->kind_of, error) &&
              make_kinds(&l, &table, SP_SAME_SHELL * problem->shells->distance, h, error);
    sp_key_table_free(&table);
    free(l.in_shell);
    free(l.quadruplets.items);
    free(l.bonds.items);
    free(l.occupants);
    return ok && (h->magnetic_sites > 0 || sp_setting_fail(sp_setting_find(root, "material"), error,
                                                           "every site is vacant; give mu_s above 0 somewhere"));
}
