#include "model/lattice_pairs.h"

#include "config/limits.h"
#include "formats/table.h"
#include "model/key_table.h"

#include <stdlib.h>
#include <string.h>

enum { FROM, TO, DA, DB, DC, EXCHANGE, DX, DY, DZ, BIQUADRATIC, COLUMNS, INDICES = EXCHANGE };

static const sp_column columns[COLUMNS] = {{"i", SP_PURE_NUMBER, true},  {"j", SP_PURE_NUMBER, true},
                                           {"da", SP_PURE_NUMBER, true}, {"db", SP_PURE_NUMBER, true},
                                           {"dc", SP_PURE_NUMBER, true}, {"J", SP_ENERGY, true},
                                           {"Dx", SP_ENERGY, false},     {"Dy", SP_ENERGY, false},
                                           {"Dz", SP_ENERGY, false},     {"biquadratic", SP_ENERGY, false}};

// Two rows for one pair may differ by this share of their size, and by one unit in the fourth decimal of a meV.
static const double AGREEMENT = 1e-3, ROUNDING = 1.5e-4;

// A pair, turned to point forwards, as each direction of the table gave it.
typedef struct {
    double values[2][COLUMNS];
    sp_origin origin[2]; // no source if that direction is not listed
} pair;

typedef struct {
    const sp_grid *grid;
    bool counted_twice;
    const char *source;
    sp_key_table indices;
    pair *pairs;
    double strongest; // of all the values
} collection;

#define reject(origin, error, format, ...)                                                                             \
    (sp_error_set(error, SPINPASS_BAD_INPUT, "%s: " format, sp_origin_label(origin).text, __VA_ARGS__), false)

static bool check_indices(const sp_grid *grid, const double *row, sp_origin origin, sp_error *error) {
    for (int c = 0; c < INDICES; c++) {
        if (row[c] != floor(row[c]) || fabs(row[c]) > 1e6)
            return reject(origin, error, "%s is %g; give a whole number of %s", columns[c].name, row[c],
                          c <= TO ? "a basis atom" : "lattice vectors");
        if (c <= TO && (row[c] < 0 || row[c] >= grid->atoms))
            return reject(origin, error, "%s is %g; the basis atoms are counted from 0 to %d", columns[c].name, row[c],
                          grid->atoms - 1);
    }
    return true;
}

// The sign of the first index that tells the pair from its reverse; 0 for an atom paired with itself.
static int direction_of(const double *row) {
    const double signs[] = {row[TO] - row[FROM], row[DA], row[DB], row[DC]};
    for (int i = 0; i < 4; i++)
        if (signs[i] != 0)
            return signs[i] > 0 ? 1 : -1;
    return 0;
}

static void reverse(double *row) {
    double from = row[FROM];
    row[FROM] = row[TO];
    row[TO] = from;
    for (int axis = 0; axis < 3; axis++) {
        row[DA + axis] = -row[DA + axis];
        row[DX + axis] = -row[DX + axis];
    }
}

static double distance(const double *a, const double *b) {
    double largest = 0;
    for (int c = INDICES; c < COLUMNS; c++)
        largest = fmax(largest, fabs(a[c] - b[c]));
    return largest;
}

static pair *find_pair(collection *all, const double *row, sp_error *error) {
    int32_t key[INDICES], known = all->indices.count;
    for (int c = 0; c < INDICES; c++)
        key[c] = (int32_t)row[c];
    size_t room = all->indices.room;
    int32_t index = sp_key_table_intern(&all->indices, key, error);
    if (index < 0)
        return NULL;
    pair *pairs =
        room == all->indices.room ? all->pairs : sp_reallocate(all->pairs, all->indices.room, sizeof *pairs, error);
    if (!pairs)
        return NULL;
    all->pairs = pairs;
    if (index == known)
        pairs[index] = (pair){0};
    return &pairs[index];
}

static bool collect(collection *all, const double *given, sp_origin origin, sp_error *error) {
    double row[COLUMNS], size = distance(given, (double[COLUMNS]){0});
    memcpy(row, given, sizeof row);
    all->strongest = fmax(all->strongest, size);
    if (!check_indices(all->grid, row, origin, error))
        return false;
    int direction = direction_of(row), side = direction < 0;
    if (direction == 0)
        return size == 0 || reject(origin, error, "this pairs atom %g with itself; remove it", row[FROM]);
    if (direction < 0)
        reverse(row);
    pair *p = find_pair(all, row, error);
    if (!p)
        return false;
    if (p->origin[!side].source && !all->counted_twice)
        return reject(origin, error,
                      "this is the reverse of the pair at %s. If the table's energy sums over both directions, set "
                      "pairs.counted_twice = true, and if it halves that sum, pairs.scale = 0.5 too",
                      sp_origin_label(p->origin[!side]).text);
    for (int s = 0; s < 2; s++)
        if (p->origin[s].source && distance(row, p->values[s]) > AGREEMENT * size + ROUNDING)
            return reject(origin, error, "this contradicts %s, which %s", sp_origin_label(p->origin[s]).text,
                          s == side ? "gives the same pair other values; remove one"
                                    : "is its reverse and so must have the same J and the opposite D");
    memcpy(p->values[side], row, sizeof row);
    p->origin[side] = origin;
    return true;
}

static bool collect_line(void *context, const double *row, int line, sp_error *error) {
    collection *all = context;
    return collect(all, row, (sp_origin){all->source, line}, error);
}

static bool collect_all(const sp_setting *group, collection *all, sp_warnings *warnings, sp_error *error) {
    for (const sp_setting *item = sp_setting_first(group, "table"); item; item = item->next) {
        double row[COLUMNS] = {[FROM] = sp_setting_number(item, "i"),
                               [TO] = sp_setting_number(item, "j"),
                               [EXCHANGE] = sp_setting_number(item, "J"),
                               [BIQUADRATIC] = sp_setting_number(item, "biquadratic")};
        sp_setting_vector(item, "cell", row + DA);
        sp_setting_vector(item, "D", row + DX);
        if (!collect(all, row, item->origin, error))
            return false;
    }
    const sp_setting *path = sp_setting_find(group, "path");
    all->source = path ? path->text : NULL;
    if (path && !sp_table_read(&(sp_table_reader){columns, COLUMNS, collect_line, all}, path->inputs->data,
                               path->inputs->size, path->text, warnings, error)) {
        sp_setting_blame(path, error);
        return false;
    }
    return all->indices.count > 0 ||
           sp_setting_fail(group, error, "there are no pairs; give a table, or the path of a file that has some");
}

static bool add_pair(const pair *p, double scale, const sp_grid *grid, sp_bonds *bonds, sp_error *error) {
    const double *first = p->values[!p->origin[0].source], *last = p->values[p->origin[1].source != NULL];
    double row[COLUMNS];
    for (int c = 0; c < COLUMNS; c++)
        row[c] = c < INDICES ? first[c] : scale * (first[c] + last[c]) / 2;
    for (int side = 0; side < 2; side++) {
        sp_bond bond = {(int)row[FROM],
                        (int)row[TO],
                        {(int)row[DA], (int)row[DB], (int)row[DC]},
                        SP_NO_SHELL,
                        .coupling = {row[EXCHANGE], row[BIQUADRATIC], {{row[DX], row[DY], row[DZ]}}}};
        if (!sp_bonds_add(bonds, grid, bond, error))
            return false;
        reverse(row);
    }
    return true;
}

// Single values may be all but 0 from rounding, so only the table as a whole shows its unit.
static bool check_unit(const sp_setting *group, double strongest, sp_error *error) {
    return strongest == 0 || strongest >= sp_limits_of(SP_ENERGY).least ||
           sp_setting_fail(group, error,
                           "no value is larger than %g, and a bare number is in meV; for joules, head the columns as "
                           "in \"J (J)\", or write values as in \"%g J\"",
                           strongest, strongest);
}

bool sp_bonds_add_pairs(const sp_setting *pairs, const sp_grid *grid, sp_bonds *bonds, sp_warnings *warnings,
                        sp_error *error) {
    collection all = {grid, sp_setting_flag(pairs, "counted_twice"), .indices.key_size = INDICES * sizeof(int32_t)};
    double scale = sp_setting_number(pairs, "scale") * (all.counted_twice ? 2 : 1);
    bool ok =
        !pairs || (collect_all(pairs, &all, warnings, error) && check_unit(pairs, fabs(scale) * all.strongest, error));
    for (int32_t p = 0; ok && p < all.indices.count; p++)
        ok = add_pair(&all.pairs[p], scale, grid, bonds, error);
    free(all.pairs);
    sp_key_table_free(&all.indices);
    return ok;
}
