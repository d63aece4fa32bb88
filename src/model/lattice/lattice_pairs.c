#include "model/lattice/lattice_pairs.h"

#include "config/limits.h"
#include "model/geometry/key_table.h"
#include "model/lattice/pair_file.h"

#include <stdlib.h>
#include <string.h>

enum { INDICES = SP_J };

static const char *const index_names[INDICES] = {"i", "j", "da", "db", "dc"};

const sp_pair_scale sp_pair_scales[SP_PAIR_SCALES] = {{"J_scale", SP_EXCHANGE, SP_J, 1},
                                                      {"D_scale", SP_DMI, SP_DX, 3},
                                                      {"biquadratic_scale", SP_EXCHANGE, SP_BIQUADRATIC, 1},
                                                      {"J_tensor_scale", SP_EXCHANGE, SP_TENSOR, 6}};

// Two rows for one pair may differ by this share of their size, and by one unit in the fourth decimal of a meV.
static const double AGREEMENT = 1e-3, ROUNDING = 1.5e-4;

// A pair, turned to point forwards, as each direction of the table gave it.
typedef struct {
    double values[2][SP_PAIR_VALUES];
    sp_origin origin[2]; // no source if that direction is not listed
} pair;

typedef struct {
    const sp_grid *grid;
    bool counted_twice;
    sp_warnings *warnings;
    bool repeats, reverses; // whether a warning has named one
    sp_key_table indices;
    pair *pairs;
    double strongest[SP_PAIR_VALUES]; // of each column
} collection;

#define reject(origin, error, format, ...)                                                                             \
    (sp_error_set(error, SPINPASS_BAD_INPUT, "%s: " format, sp_origin_label(origin).text, __VA_ARGS__), false)

static bool check_indices(const sp_grid *grid, const double *row, sp_origin origin, sp_error *error) {
    for (int c = 0; c < INDICES; c++) {
        if (row[c] != floor(row[c]) || fabs(row[c]) > 1e6)
            return reject(origin, error, "%s is %g; give a whole number of %s", index_names[c], row[c],
                          c <= SP_TO ? "a basis atom" : "lattice vectors");
        if (c <= SP_TO && (row[c] < 0 || row[c] >= grid->atoms))
            return reject(origin, error, "%s is %g; the basis atoms are counted from 0 to %d", index_names[c], row[c],
                          grid->atoms - 1);
    }
    return true;
}

// The sign of the first index that tells the pair from its reverse; 0 for an atom paired with itself.
static int direction_of(const double *row) {
    const double signs[] = {row[SP_TO] - row[SP_FROM], row[SP_DA], row[SP_DB], row[SP_DC]};
    for (int i = 0; i < 4; i++)
        if (signs[i] != 0)
            return signs[i] > 0 ? 1 : -1;
    return 0;
}

static void reverse(double *row) {
    double from = row[SP_FROM];
    row[SP_FROM] = row[SP_TO];
    row[SP_TO] = from;
    for (int axis = 0; axis < 3; axis++) {
        row[SP_DA + axis] = -row[SP_DA + axis];
        row[SP_DX + axis] = -row[SP_DX + axis];
    }
}

static double distance(const double *a, const double *b) {
    double largest = 0;
    for (int c = INDICES; c < SP_PAIR_VALUES; c++)
        largest = fmax(largest, fabs(a[c] - b[c]));
    return largest;
}

static double size_of(const double *row) {
    return distance(row, (double[SP_PAIR_VALUES]){0});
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

static bool agree(const double *a, const double *b) {
    return distance(a, b) <= AGREEMENT * size_of(a) + ROUNDING;
}

// Only the first is named, since a table may have thousands.
static void name_repeat(collection *all, sp_origin origin, sp_origin earlier, bool adds) {
    if (!all->repeats)
        sp_warn(all->warnings, "%s: this repeats the pair at %s; %s", sp_origin_label(origin).text,
                sp_origin_label(earlier).text,
                adds ? "in Spirit's columns all such rows add up, as they do in Spirit"
                     : "all such rows count once, whereas Spirit adds them up, so remove them or write their sum");
    all->repeats = true;
}

static bool allow_reverse(collection *all, sp_origin origin, sp_origin earlier, bool adds, sp_error *error) {
    if (!adds)
        return reject(origin, error,
                      "this is the reverse of the pair at %s. If the table's energy sums over both directions, set "
                      "pairs.counted_twice = true, and if it halves that sum, pairs.scale = 0.5 too",
                      sp_origin_label(earlier).text);
    if (!all->reverses)
        sp_warn(all->warnings,
                "%s: this is the reverse of the pair at %s, so such pairs count twice, as in Spirit. If that is meant, "
                "set pairs.counted_twice = true, and if not, pairs.scale = 0.5 too",
                sp_origin_label(origin).text, sp_origin_label(earlier).text);
    all->reverses = true;
    return true;
}

static bool collect(void *context, const double *given, bool adds, sp_origin origin, sp_error *error) {
    collection *all = context;
    double row[SP_PAIR_VALUES], size = size_of(given);
    memcpy(row, given, sizeof row);
    for (int c = INDICES; c < SP_PAIR_VALUES; c++)
        all->strongest[c] = fmax(all->strongest[c], fabs(row[c]));
    if (!check_indices(all->grid, row, origin, error))
        return false;
    int direction = direction_of(row), side = direction < 0;
    if (direction == 0)
        return size == 0 || reject(origin, error, "this pairs atom %g with itself; remove it", row[SP_FROM]);
    if (direction < 0)
        reverse(row);
    pair *p = find_pair(all, row, error);
    if (!p ||
        (p->origin[!side].source && !all->counted_twice && !allow_reverse(all, origin, p->origin[!side], adds, error)))
        return false;
    if (p->origin[side].source) {
        if (!adds && !agree(row, p->values[side]))
            return reject(origin, error, "this contradicts %s, which it repeats with other values; remove one",
                          sp_origin_label(p->origin[side]).text);
        name_repeat(all, origin, p->origin[side], adds);
    }
    for (int c = 0; c < SP_PAIR_VALUES; c++)
        p->values[side][c] = row[c] + (adds && c >= INDICES ? p->values[side][c] : 0);
    p->origin[side] = origin;
    return true;
}

static bool collect_all(const sp_setting *group, collection *all, sp_error *error) {
    for (const sp_setting *item = sp_setting_first(group, "table"); item; item = item->next) {
        double row[SP_PAIR_VALUES] = {[SP_FROM] = sp_setting_number(item, "i"),
                                      [SP_TO] = sp_setting_number(item, "j"),
                                      [SP_J] = sp_setting_number(item, "J"),
                                      [SP_BIQUADRATIC] = sp_setting_number(item, "biquadratic")};
        sp_setting_vector(item, "cell", row + SP_DA);
        sp_setting_vector(item, "D", row + SP_DX);
        const sp_setting *tensor = sp_setting_find(item, "J_tensor");
        if (tensor && sp_setting_count(tensor) != 6)
            return sp_setting_fail(tensor, error,
                                   "give six numbers, (xx, yy, zz, xy, xz, yz), not %d; the antisymmetric part is D",
                                   sp_setting_count(tensor));
        for (int k = 0; tensor && k < 6; k++)
            row[SP_TENSOR + k] = sp_setting_item(tensor, k)->number;
        if (!collect(all, row, false, item->origin, error))
            return false;
    }
    const sp_setting *path = sp_setting_find(group, "path");
    if (path && !sp_pair_file_read(path, all->grid, collect, all, all->warnings, error))
        return false;
    return all->indices.count > 0 ||
           sp_setting_fail(group, error, "there are no pairs; give a table, or the path of a file that has some");
}

// The tensor's trace joins J, where the preconditioner and the first guesses see it.
static sp_coupling coupling_of(const double *row) {
    const double *t = row + SP_TENSOR, xx = t[0], yy = t[1], zz = t[2];
    return (sp_coupling){row[SP_J] + (xx + yy + zz) / 3,
                         row[SP_BIQUADRATIC],
                         {{row[SP_DX], row[SP_DY], row[SP_DZ]}},
                         {{{(2 * xx - yy - zz) / 3, t[3], t[4]}},
                          {{t[3], (2 * yy - xx - zz) / 3, t[5]}},
                          {{t[4], t[5], (2 * zz - xx - yy) / 3}}}};
}

// The energy sums over the directions that are listed, and with counted_twice over the others too.
static bool add_pair(const collection *all, const pair *p, const double *scales, sp_bonds *bonds, sp_error *error) {
    const double *first = p->values[!p->origin[0].source], *last = p->values[p->origin[1].source != NULL];
    if (all->counted_twice && !agree(last, first))
        return reject(p->origin[1], error,
                      "this contradicts %s, which is its reverse and so must have the same J and the opposite D",
                      sp_origin_label(p->origin[0]).text);
    double row[SP_PAIR_VALUES];
    for (int c = 0; c < SP_PAIR_VALUES; c++)
        row[c] = c < INDICES ? first[c] : scales[c] * (first[c] + (all->counted_twice || last != first ? last[c] : 0));
    for (int side = 0; side < 2; side++) {
        sp_bond bond = {(int)row[SP_FROM],
                        (int)row[SP_TO],
                        {(int)row[SP_DA], (int)row[SP_DB], (int)row[SP_DC]},
                        SP_NO_SHELL,
                        .coupling = coupling_of(row)};
        if (!sp_bonds_add(bonds, all->grid, bond, error))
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

bool sp_bonds_add_pairs(const sp_setting *pairs, sp_problem *problem, sp_bonds *bonds, sp_warnings *warnings,
                        sp_error *error) {
    collection all = {&problem->grid, sp_setting_flag(pairs, "counted_twice"), warnings,
                      .indices.key_size = INDICES * sizeof(int32_t)};
    const double scale = sp_setting_number(pairs, "scale");
    double scales[SP_PAIR_VALUES] = {0};
    bool ok = !pairs || (collect_all(pairs, &all, error) &&
                         check_unit(pairs, fabs(scale) * (all.counted_twice ? 2 : 1) * size_of(all.strongest), error));
    for (int k = 0; k < SP_PAIR_SCALES; k++)
        for (int c = sp_pair_scales[k].first; c < sp_pair_scales[k].first + sp_pair_scales[k].count; c++) {
            scales[c] = scale * sp_setting_number(pairs, sp_pair_scales[k].key);
            problem->pairs_have[k] |= all.strongest[c] > 0;
        }
    for (int32_t p = 0; ok && p < all.indices.count; p++)
        ok = add_pair(&all, &all.pairs[p], scales, bonds, error);
    free(all.pairs);
    sp_key_table_free(&all.indices);
    return ok;
}
