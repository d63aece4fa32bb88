#include "model/lattice/quadruplets.h"

#include "config/limits.h"
#include "formats/spirit_table.h"
#include "formats/table.h"

#include <stdlib.h>
#include <string.h>

// A basis atom in a cell.
typedef struct {
    int atom, cell[3];
} corner;

typedef struct {
    const sp_grid *grid;
    sp_bonds *bonds;
    sp_quadruplets *list;
    const char *file;
    double scale, strongest; // of a table's values
} collection;

static sp_bond bond_between(corner a, corner b) {
    return (sp_bond){
        a.atom, b.atom, {b.cell[0] - a.cell[0], b.cell[1] - a.cell[1], b.cell[2] - a.cell[2]}, .shell = SP_NO_SHELL};
}

// NULL if the list lacks it. `place` counts the bonds from the same atom before it.
static const sp_bond *find_bond(const sp_bonds *bonds, sp_bond wanted, size_t *place) {
    *place = 0;
    for (size_t b = 0; b < bonds->count; b++) {
        const sp_bond *bond = &bonds->items[b];
        if (bond->from != wanted.from)
            continue;
        if (bond->to == wanted.to && memcmp(bond->step, wanted.step, sizeof wanted.step) == 0)
            return bond;
        ++*place;
    }
    return NULL;
}

// As the first corner sees it.
static bool add(const collection *all, const corner corners[4], int shell, double factor, sp_error *error) {
    sp_quadruplet added = {corners[0].atom, .shell = shell, .factor = factor};
    for (int k = 0; k < 3; k++) {
        const sp_bond bond = bond_between(corners[0], corners[k + 1]);
        if (!find_bond(all->bonds, bond, &added.others[k]) && !sp_bonds_add(all->bonds, all->grid, bond, error))
            return false;
    }
    sp_quadruplets *list = all->list;
    if (list->count == list->room) {
        sp_quadruplet *items = sp_reallocate(list->items, 2 * list->room + 64, sizeof *items, error);
        if (!items)
            return false;
        *list = (sp_quadruplets){items, list->count, 2 * list->room + 64};
    }
    list->items[list->count++] = added;
    return true;
}

static corner beyond(corner from, const sp_bond *bond) {
    return (corner){bond->to,
                    {from.cell[0] + bond->step[0], from.cell[1] + bond->step[1], from.cell[2] + bond->step[2]}};
}

// Whether two sides from one atom span a rhombus of their shell.
static bool find_rhombus(const sp_bonds *bonds, const sp_bond *a, const sp_bond *b, double same_length,
                         corner corners[4]) {
    if (b->from != a->from || b->shell != a->shell || sp_vector_length(sp_vector_mix(1, a->r, 1, b->r)) <= same_length)
        return false;
    corners[0] = (corner){.atom = a->from};
    corners[1] = beyond(corners[0], a);
    corners[3] = beyond(corners[0], b);
    for (const sp_bond *side = bonds->items; side < bonds->items + bonds->count; side++)
        if (side->from == a->to && side->shell == a->shell &&
            sp_vector_length(sp_vector_mix(1, side->r, -1, b->r)) <= same_length) {
            corners[2] = beyond(corners[1], side);
            const sp_bond *last = find_bond(bonds, bond_between(corners[3], corners[2]), &(size_t){0});
            return last && last->shell == a->shell;
        }
    return false;
}

// With the corners in order round it: the two products of opposite sides, less that of the diagonals.
static bool add_rhombus(const collection *all, const corner c[4], int shell, sp_error *error) {
    return add(all, c, shell, 1, error) && add(all, (corner[]){c[0], c[3], c[1], c[2]}, shell, 1, error) &&
           add(all, (corner[]){c[0], c[2], c[1], c[3]}, shell, -1, error);
}

bool sp_quadruplets_add_rhombi(int shell, double same_length, const sp_grid *grid, sp_bonds *bonds,
                               sp_quadruplets *list, sp_warnings *warnings, sp_error *error) {
    const collection all = {grid, bonds, .list = list};
    const size_t before = list->count, count = bonds->count;
    corner corners[4];
    for (size_t a = 0; a < count; a++)
        for (size_t b = a + 1; b < count && bonds->items[a].shell == shell; b++)
            if (find_rhombus(bonds, &bonds->items[a], &bonds->items[b], 2 * same_length, corners) &&
                !add_rhombus(&all, corners, shell, error))
                return false;
    if (list->count == before)
        sp_warn(warnings,
                "four_site does nothing in shell %d, whose bonds form no flat rhombus; other shapes need a table of "
                "quadruplets",
                shell + 1);
    return true;
}

// A row holds the atom and the cell of j, of k and of l, and then i and Q.
enum { ATOM_I = 12, VALUE, COLUMNS };

// clang-format off
#define INDEX(text) {.name = (text), .required = true}
#define CORNER(atom) INDEX(atom), INDEX("da_" atom), INDEX("db_" atom), INDEX("dc_" atom)
static const sp_column columns[] = {
    CORNER("j"), CORNER("k"), CORNER("l"), INDEX("i"), {.name = "Q", .dimension = SP_ENERGY, .required = true},
    SP_REMARKS};
// clang-format on

static bool check_row(const sp_grid *grid, const double *row, sp_origin origin, sp_error *error) {
    for (int c = 0; c < VALUE; c++) {
        if (row[c] != floor(row[c]) || fabs(row[c]) > 1e6)
            return sp_fail(error, SPINPASS_BAD_INPUT, "%s: %s is %g; give a whole number, at most 1e6 in size",
                           sp_origin_label(origin).text, columns[c].name, row[c]);
        if (c % 4 == 0 && (row[c] < 0 || row[c] >= grid->atoms))
            return sp_fail(error, SPINPASS_BAD_INPUT, "%s: %s is %g; the basis atoms are counted from 0 to %d",
                           sp_origin_label(origin).text, columns[c].name, row[c], grid->atoms - 1);
    }
    return true;
}

static bool add_row(collection *all, const double *row, sp_origin origin, sp_error *error) {
    if (!check_row(all->grid, row, origin, error))
        return false;
    const double Q = all->scale * row[VALUE];
    all->strongest = fmax(all->strongest, fabs(Q));
    corner c[4] = {{.atom = (int)row[ATOM_I]}};
    for (int k = 1; k < 4; k++, row += 4)
        c[k] = (corner){(int)row[0], {(int)row[1], (int)row[2], (int)row[3]}};
    for (int k = 0; k < 4; k++) // each atom, its partner in the product, and the other pair
        if (!add(all, (corner[]){c[k], c[k ^ 1], c[k ^ 2], c[k ^ 3]}, SP_NO_SHELL, Q, error))
            return false;
    return true;
}

static bool add_item(collection *all, const sp_setting *item, sp_error *error) {
    static const char *const cells[] = {"cell_j", "cell_k", "cell_l"};
    double row[COLUMNS] = {[VALUE] = sp_setting_number(item, "Q")};
    for (int c = 0; c <= ATOM_I; c += 4) {
        row[c] = sp_setting_number(item, columns[c].name);
        if (c < ATOM_I)
            sp_setting_vector(item, cells[c / 4], row + c + 1);
    }
    return add_row(all, row, item->origin, error);
}

static bool take_line(void *context, const double *row, int line, sp_error *error) {
    collection *all = context;
    return add_row(all, row, (sp_origin){all->file, line}, error);
}

static bool add_file(collection *all, const sp_setting *path, sp_warnings *warnings, sp_error *error) {
    const sp_input *file = path->inputs;
    char *text = sp_allocate(file->size + 1, 1, error);
    if (!text)
        return false;
    memcpy(text, file->data, file->size);
    sp_spirit_table_tidy(text, "n_interaction_quadruplets", (const char *[]){"da_j", NULL}, path->text, warnings);
    all->file = path->text;
    const bool ok =
        sp_table_read(&(sp_table_reader){columns, sizeof columns / sizeof *columns, take_line, .context = all}, text,
                      file->size, path->text, NULL, error);
    free(text);
    if (!ok)
        sp_setting_blame(path, error);
    return ok;
}

bool sp_quadruplets_add_table(const sp_setting *group, const sp_grid *grid, sp_bonds *bonds, sp_quadruplets *list,
                              sp_warnings *warnings, sp_error *error) {
    if (!group)
        return true;
    collection all = {grid, bonds, list, .scale = sp_setting_number(group, "scale")};
    const size_t before = list->count;
    for (const sp_setting *item = sp_setting_first(group, "table"); item; item = item->next)
        if (!add_item(&all, item, error))
            return false;
    const sp_setting *path = sp_setting_find(group, "path");
    if (path && !add_file(&all, path, warnings, error))
        return false;
    if (list->count == before)
        return sp_setting_fail(group, error,
                               "there are no quadruplets; give a table, or the path of a file that has some");
    return all.strongest == 0 || all.strongest >= sp_limits_of(SP_ENERGY).least ||
           sp_setting_fail(group, error,
                           "no Q is larger than %g, and a bare number is in meV; for joules, head the column \"Q (J)\"",
                           all.strongest);
}
