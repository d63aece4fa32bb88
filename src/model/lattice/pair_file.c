#include "model/lattice/pair_file.h"

#include "formats/spirit_table.h"
#include "formats/table.h"

#include <stdlib.h>
#include <string.h>

enum { JYX = SP_PAIR_VALUES, JIJ = JYX + 3, DIJ, DIJX, DIJA = DIJX + 3, KIJ = DIJA + 3, NUMBERS = KIJ + 6 };

// clang-format off
#define INDEX(text) {.name = (text), .required = true}
#define ENERGY(text) {.name = (text), .dimension = SP_ENERGY}
#define EXCHANGE(text) {.name = (text), .dimension = SP_ENERGY, .filled = true}
static const sp_column columns[] = {
    INDEX("i"), INDEX("j"), INDEX("da"), INDEX("db"), INDEX("dc"),
    EXCHANGE("J"), ENERGY("Dx"), ENERGY("Dy"), ENERGY("Dz"), ENERGY("biquadratic"),
    ENERGY("Jxx"), ENERGY("Jyy"), ENERGY("Jzz"), ENERGY("Jxy"), ENERGY("Jxz"), ENERGY("Jyz"), ENERGY("Jyx"), ENERGY("Jzx"), ENERGY("Jzy"),
    EXCHANGE("Jij"), ENERGY("Dij"), ENERGY("Dijx"), ENERGY("Dijy"), ENERGY("Dijz"), ENERGY("Dija"), ENERGY("Dijb"), ENERGY("Dijc"),
    ENERGY("Kijxx"), ENERGY("Kijyy"), ENERGY("Kijzz"), ENERGY("Kijxy"), ENERGY("Kijxz"), ENERGY("Kijyz"),
    SP_SKIPPED("r"), SP_SKIPPED("rij"), SP_SKIPPED("rx"), SP_SKIPPED("ry"), SP_SKIPPED("rz"), SP_SKIPPED("dist"),
    SP_SKIPPED("distance"), SP_SKIPPED("shell"), SP_REMARKS};
// clang-format on

typedef struct {
    const char *name;
    const sp_grid *grid;
    sp_pair_taker *take;
    void *context;
    sp_warnings *warnings;
    int columns; // that are read
} reader;

static int present(const double *values, int first, int count) {
    int found = 0;
    for (int c = first; c < first + count; c++)
        found += !isnan(values[c]);
    return found;
}

static double or_zero(double value) {
    return isnan(value) ? 0 : value;
}

// NULL if the columns have one meaning.
static const char *objection_to(const double *values) {
    const int ours = present(values, SP_DX, 3), xyz = present(values, DIJX, 3), abc = present(values, DIJA, 3);
    if (present(values, SP_J, NUMBERS - SP_J) == 0)
        return "no column is named J or Jij, and none holds a DMI";
    for (int k = 0; k < 3; k++)
        if (present(values, JYX + k, 1) && !present(values, SP_TENSOR + 3 + k, 1))
            return "a symmetric tensor has the columns Jxy, Jxz and Jyz; Jyx, Jzx and Jzy go only with those";
    if (present(values, SP_J, 1) && present(values, JIJ, 1))
        return "the columns J and Jij both give the exchange; remove one";
    if (present(values, KIJ, 6) && present(values, SP_TENSOR, 6))
        return "two sets of columns give the tensor; keep either Jxx ... Jyz or Kijxx ... Kijyz";
    if (present(values, KIJ, 6) && present(values, KIJ, 3) < 2)
        return "Spirit drops a tensor with under two columns on its diagonal; give two or all of Kijxx Kijyy Kijzz";
    if ((ours > 0) + (xyz > 0) + (abc > 0) > 1)
        return "two sets of columns give the DMI vector; keep one of Dx Dy Dz, Dijx Dijy Dijz and Dija Dijb Dijc";
    if ((xyz + abc) % 3 != 0)
        return "Spirit drops a DMI vector that lacks a column; give all of Dijx Dijy Dijz, or of Dija Dijb Dijc";
    if (present(values, DIJ, 1) && ours + xyz + abc == 0)
        return "the column Dij has no direction; add Dijx, Dijy and Dijz";
    return NULL;
}

static bool has_cartesian_axes(const sp_grid *grid) {
    for (int axis = 0; axis < 3; axis++)
        if (grid->vectors[axis].c[axis] < (1 - 1e-9) * grid->cell_size[0] ||
            grid->cell_size[axis] > (1 + 1e-9) * grid->cell_size[0])
            return false;
    return true;
}

// Where both halves are given, what is antisymmetric in them is DMI: (Jxy - Jyx) / 2 = Dz, and so on in turn.
static void take_tensor(const double *values, double *row) {
    for (int k = 0; k < 6; k++)
        row[SP_TENSOR + k] = or_zero(values[SP_TENSOR + k]);
    for (int k = 0; k < 3; k++) {
        const double antisymmetric = or_zero((values[SP_TENSOR + 3 + k] - values[JYX + k]) / 2);
        row[SP_TENSOR + 3 + k] -= antisymmetric;
        row[SP_DZ - k] += k == 1 ? -antisymmetric : antisymmetric;
    }
}

// Spirit takes a missing entry on the diagonal to be the one that leaves no trace.
static void take_two_site_anisotropy(const double *K, double *tensor) {
    const double trace = or_zero(K[0]) + or_zero(K[1]) + or_zero(K[2]);
    for (int k = 0; k < 6; k++)
        tensor[k] += k < 3 && isnan(K[k]) ? -trace : or_zero(K[k]);
}

// With a column Dij, the vector gives only the direction.
static bool take_line(void *context, const double *given, int line, sp_error *error) {
    const reader *r = context;
    double values[NUMBERS];
    for (int c = 0; c < NUMBERS; c++)
        values[c] = c < r->columns ? given[c] : NAN;
    const char *objection = objection_to(values);
    if (objection)
        return sp_fail(error, SPINPASS_BAD_INPUT, "%s: %s", r->name, objection);
    if (present(values, DIJA, 3) && !has_cartesian_axes(r->grid))
        sp_warn(r->warnings,
                "%s: Dija, Dijb and Dijc are read along x, y and z, as Spirit 2.2 reads them, and not along the "
                "lattice's vectors; if that is meant, name them Dijx, Dijy and Dijz",
                r->name);
    sp_vector D;
    for (int axis = 0; axis < 3; axis++)
        D.c[axis] = or_zero(values[SP_DX + axis]) + or_zero(values[DIJX + axis]) + or_zero(values[DIJA + axis]);
    if (present(values, DIJ, 1))
        D = sp_vector_mix(values[DIJ], sp_vector_unit(D), 0, D);
    double row[SP_PAIR_VALUES] = {
        [SP_J] = or_zero(values[SP_J]) + or_zero(values[JIJ]), [SP_BIQUADRATIC] = or_zero(values[SP_BIQUADRATIC])};
    memcpy(row, values, SP_J * sizeof *row);
    memcpy(row + SP_DX, D.c, sizeof D.c);
    take_tensor(values, row);
    take_two_site_anisotropy(values + KIJ, row + SP_TENSOR);
    const bool adds = !present(values, SP_J, 1) && present(values, JIJ, KIJ - JIJ);
    return r->take(r->context, row, adds, (sp_origin){r->name, line}, error);
}

bool sp_pair_file_read(const sp_setting *path, const sp_grid *grid, sp_pair_taker *take, void *context,
                       sp_warnings *warnings, sp_error *error) {
    const sp_input *file = path->inputs;
    char *text = sp_allocate(file->size + 1, 1, error);
    if (!text)
        return false;
    memcpy(text, file->data, file->size);
    const bool own = sp_setting_flag(path->parent, "own_columns_only");
    if (!own)
        sp_spirit_table_tidy(text, "n_interaction_pairs", (const char *[]){"Jij", "Dij", "Kij", NULL}, path->text,
                             warnings);
    reader r = {path->text, grid, take, context, warnings, own ? SP_TENSOR : sizeof columns / sizeof *columns};
    const bool ok = sp_table_read(&(sp_table_reader){columns, r.columns, take_line, .context = &r}, text, file->size,
                                  path->text, own ? warnings : NULL, error);
    free(text);
    if (!ok)
        sp_setting_blame(path, error);
    return ok;
}
