// The keys of an atomistic sample.
#include "config/options/constants.h"
#include "config/options/sections.h"

static const sp_range step_range = {-1e6, 1e6};

// clang-format off
#define IF_SP_MESH_ONLY(...)
#define IF_SP_LATTICE_ONLY(...) __VA_ARGS__,
#define CONSTANT(key, samples, unit, limits, text) \
    IF_##samples({#key, SP_OPTION_REAL, .several = true, .dimension = SP_ENERGY, .fallback = "0", .help = (text)})
#define AXIS(key, direction, text) \
    {#key, SP_OPTION_DIRECTION, .vector = true, .several = true, .fallback = (direction), .help = (text)},

static const sp_section lattice = {"Lattice", NULL, OPTIONS(
    {"type", SP_OPTION_CHOICE, .choices = WORDS("square", "hexagonal", "sc", "bcc", "fcc"),
     .help = "a named lattice, in place of `vectors`; `bcc` and `fcc` count conventional cells"},
    {"vectors", SP_OPTION_REAL, .vector = true, .several = true, .range = &step_range,
     .help = "the three lattice vectors, in lattice constants"},
    {"basis", SP_OPTION_REAL, .vector = true, .several = true, .range = &step_range,
     .help = "the atoms' positions, in units of the vectors; without it, the type's, or one atom"},
    {"constant", SP_OPTION_REAL, .dimension = SP_LENGTH, .required = true, .range = &sp_range_length,
     .help = "the lattice constant"},
    {"cells", SP_OPTION_INTEGER, .vector = true, .required = true, .range = &sp_range_cell_count,
     .help = "the number of unit cells along each vector"},
    {"periodic", SP_OPTION_BOOLEAN, .vector = true, .fallback = "(false, false, false)",
     .help = "the vectors along which the sample repeats"},
    {"counted_twice", SP_OPTION_BOOLEAN, .fallback = "false",
     .help = "the shells' energy sums over both (i, j) and (j, i), so J, the DMI and `biquadratic` are doubled"})};

const sp_section sp_lattice_material_section = {"Material of a lattice", NULL, OPTIONS(
    {"mu_s", SP_OPTION_REAL, .several = true, .dimension = SP_MOMENT, .required = true, .range = &sp_range_not_negative,
     .help = "the moment, for all basis atoms or for each; 0 is a vacancy"},
    SP_TERM_KEYS(CONSTANT, AXIS)
    {"alpha", SP_OPTION_REAL, .range = &sp_range_not_negative, .help = "the Gilbert damping, as on a mesh"},
    {"gamma", SP_OPTION_REAL, .dimension = SP_RATE_PER_FIELD, .fallback = "1.76085963023e11", .range = &sp_range_gamma,
     .help = "the gyromagnetic ratio, as on a mesh"})};

static const sp_section region = {"Region of a lattice", &sp_shape_section, OPTIONS(
    {"material", SP_OPTION_GROUP, .section = &sp_lattice_material_section, .inherits = true,
     .help = "the constants that differ; a list replaces the whole list beneath"},
    {"pinned", SP_OPTION_BOOLEAN, .help = "hold these spins as they are in `initial`"})};

static const sp_section pair = {"Pair", NULL, OPTIONS(
    {"i", SP_OPTION_INTEGER, .fallback = "0", .range = &sp_range_counter, .help = "the first basis atom, counted from 0"},
    {"j", SP_OPTION_INTEGER, .fallback = "0", .range = &sp_range_counter, .help = "the second"},
    {"cell", SP_OPTION_INTEGER, .vector = true, .required = true, .range = &step_range,
     .help = "from the cell of i to that of j, in lattice vectors"},
    {"J", SP_OPTION_REAL, .dimension = SP_ENERGY, .fallback = "0", .help = "the exchange"},
    {"J_tensor", SP_OPTION_REAL, .several = true, .dimension = SP_ENERGY,
     .help = "(xx, yy, zz, xy, xz, yz) of a symmetric tensor that adds to J"},
    {"D", SP_OPTION_REAL, .vector = true, .dimension = SP_ENERGY, .fallback = "(0, 0, 0)",
     .help = "the Cartesian DMI vector, from i to j"},
    {"biquadratic", SP_OPTION_REAL, .dimension = SP_ENERGY, .fallback = "0", .help = "the biquadratic exchange"})};

#define SCALE(key) {#key "_scale", SP_OPTION_REAL, .fallback = "1", .help = "multiplies every " #key " of the table"}

static const sp_section pairs = {"Pairs", NULL, OPTIONS(
    {"path", SP_OPTION_FILE, .help = "a CSV file with the columns i, j, da, db, dc, and any of J, Dx, Dy, Dz, biquadratic, Jxx ... Jyz; or a table of Spirit's"},
    {"own_columns_only", SP_OPTION_BOOLEAN, .fallback = "false",
     .help = "skips all columns of the file but i, j, da, db, dc, J, Dx, Dy, Dz and biquadratic"},
    {"table", SP_OPTION_LIST, .section = &pair, .help = "pairs written here"},
    {"counted_twice", SP_OPTION_BOOLEAN, .fallback = "false",
     .help = "the table's energy sums over both (i, j) and (j, i), so its values are doubled"},
    {"scale", SP_OPTION_REAL, .fallback = "1", .help = "multiplies every value, for other conventions of sign or of a half"},
    SCALE(J), SCALE(D), SCALE(biquadratic), SCALE(J_tensor))};

#define ATOM(name, text) {name, SP_OPTION_INTEGER, .fallback = "0", .range = &sp_range_counter, .help = (text)}
#define CELL(atom) \
    {"cell_" atom, SP_OPTION_INTEGER, .vector = true, .required = true, .range = &step_range, \
     .help = "from the cell of i to that of " atom ", in lattice vectors"}

static const sp_section quadruplet = {"Quadruplet", NULL, OPTIONS(
    ATOM("i", "the first basis atom, counted from 0"), ATOM("j", "the second"), ATOM("k", "the third"), ATOM("l", "the fourth"),
    CELL("j"), CELL("k"), CELL("l"),
    {"Q", SP_OPTION_REAL, .dimension = SP_ENERGY, .required = true, .help = "the energy is -Q (n_i . n_j)(n_k . n_l)"})};

static const sp_section quadruplets = {"Quadruplets", NULL, OPTIONS(
    {"path", SP_OPTION_FILE, .help = "a table with Spirit's columns: i, j, da_j, db_j, dc_j, the same for k and l, and Q"},
    {"table", SP_OPTION_LIST, .section = &quadruplet, .help = "quadruplets written here"},
    {"scale", SP_OPTION_REAL, .fallback = "1", .help = "multiplies every value, for other conventions of sign or of counting"})};

static const sp_section site = {"Site", NULL, OPTIONS(
    {"cell", SP_OPTION_INTEGER, .vector = true, .required = true, .range = &sp_range_counter,
     .help = "the unit cell, counted from 0 along each vector"},
    {"atom", SP_OPTION_INTEGER, .fallback = "0", .range = &sp_range_counter, .help = "the basis atom, counted from 0"})};

static const sp_section vacancies = {"Vacancies", NULL, OPTIONS(
    {"sites", SP_OPTION_LIST, .section = &site, .help = "sites to empty"},
    {"fraction", SP_OPTION_REAL, .fallback = "0", .range = &(const sp_range){0, 1},
     .help = "the share of the other atoms to remove at random"},
    {"seed", SP_OPTION_INTEGER, .fallback = "0", .range = &sp_range_counter, .help = "the same seed removes the same atoms"})};

const sp_section sp_lattice_keys = {"Top level, for a lattice", &sp_mesh_keys, OPTIONS(
    {"lattice", SP_OPTION_GROUP, .sample = SP_LATTICE_ONLY, .section = &lattice,
     .help = "the atoms' positions, in place of `mesh`"},
    {"material", SP_OPTION_GROUP, .sample = SP_LATTICE_ONLY, .required = true, .section = &sp_lattice_material_section,
     .help = "the atoms' constants"},
    {"regions", SP_OPTION_LIST, .sample = SP_LATTICE_ONLY, .section = &region,
     .help = "parts of the lattice that differ; later ones win"},
    {"pairs", SP_OPTION_GROUP, .sample = SP_LATTICE_ONLY, .section = &pairs,
     .help = "couplings given pair by pair, which add to those of the shells"},
    {"quadruplets", SP_OPTION_GROUP, .sample = SP_LATTICE_ONLY, .section = &quadruplets,
     .help = "four-spin exchange given product by product, which adds to that of the shells"},
    {"vacancies", SP_OPTION_GROUP, .sample = SP_LATTICE_ONLY, .section = &vacancies, .help = "missing atoms"},
    {"pinned", SP_OPTION_LIST, .sample = SP_LATTICE_ONLY, .section = &site,
     .help = "single spins held as they are in `initial`"},
    {"demag", SP_OPTION_BOOLEAN, .sample = SP_LATTICE_ONLY, .fallback = "false",
     .help = "include the field of the point dipoles"})};
// clang-format on
