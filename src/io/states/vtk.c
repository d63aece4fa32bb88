// The XML declares each array by its offset into the raw data at the end, where its size in bytes comes before it.
#include "io/states/vtk.h"

#include "formats/decimal.h"

#include <inttypes.h>

enum { NUMBER_BYTES = 8 };

typedef struct {
    FILE *stream;
    int64_t offset; // of the next array
} writer;

static void begin_file(FILE *stream, const char *type) {
    fprintf(stream,
            "<?xml version=\"1.0\"?>\n<VTKFile type=\"%s\" version=\"1.0\" byte_order=\"LittleEndian\" "
            "header_type=\"UInt64\">\n",
            type);
}

static void declare_energy(FILE *stream, double energy) {
    fprintf(stream,
            "<FieldData>\n<DataArray type=\"Float64\" Name=\"energy_above_initial_J\" NumberOfTuples=\"1\" "
            "format=\"ascii\">%s</DataArray>\n</FieldData>\n",
            sp_decimal_of(energy).text);
}

static void declare_array(writer *w, const char *type, const char *name, int components, int64_t count) {
    fprintf(w->stream,
            "<DataArray type=\"%s\" Name=\"%s\" NumberOfComponents=\"%d\" format=\"appended\" offset=\"%" PRId64
            "\"/>\n",
            type, name, components, w->offset);
    w->offset += NUMBER_BYTES * (1 + components * count);
}

static void begin_data(FILE *stream, const char *type) {
    fprintf(stream, "</Piece>\n</%s>\n<AppendedData encoding=\"raw\">\n_", type);
}

static void put_integer(FILE *stream, int64_t value) {
    fwrite(&value, sizeof value, 1, stream);
}

static void put_reals(FILE *stream, const double *values, int count) {
    fwrite(values, sizeof *values, count, stream);
}

static void begin_array(FILE *stream, int64_t numbers) {
    put_integer(stream, NUMBER_BYTES * numbers);
}

static void put_spin(FILE *stream, const sp_grid *grid, const double *m, int64_t site) {
    put_reals(stream, sp_vector_load(m, grid->sites, site).c, 3);
}

static void write_points(FILE *stream, const sp_grid *grid, const double *m, double energy) {
    const int64_t sites = grid->sites;
    writer w = {stream, 0};
    begin_file(stream, "PolyData");
    fputs("<PolyData>\n", stream);
    declare_energy(stream, energy);
    fprintf(stream, "<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfVerts=\"%" PRId64 "\">\n<PointData Vectors=\"m\">\n",
            sites, sites);
    declare_array(&w, "Float64", "m", 3, sites);
    fputs("</PointData>\n<Points>\n", stream);
    declare_array(&w, "Float64", "position", 3, sites);
    fputs("</Points>\n<Verts>\n", stream);
    declare_array(&w, "Int64", "connectivity", 1, sites);
    declare_array(&w, "Int64", "offsets", 1, sites);
    fputs("</Verts>\n", stream);

    begin_data(stream, "PolyData");
    begin_array(stream, 3 * sites);
    for (int64_t i = 0; i < sites; i++)
        put_spin(stream, grid, m, sp_grid_site_in_file(grid, i));
    begin_array(stream, 3 * sites);
    for (int64_t i = 0; i < sites; i++)
        put_reals(stream, sp_grid_offset(grid, (sp_vector){0}, sp_grid_site_in_file(grid, i)).c, 3);
    for (int first = 0; first < 2; first++) { // vertex i is point i, and ends before point i + 1
        begin_array(stream, sites);
        for (int64_t i = 0; i < sites; i++)
            put_integer(stream, first + i);
    }
}

// The lower (side -1) or upper (side 1) face of the cells with this index along an axis.
static double face(const sp_grid *grid, int axis, int index, int side) {
    if (axis == 2 && grid->layers)
        return grid->layers[index].height + side * grid->layers[index].thickness / 2;
    return (index + 0.5 * (1 + side - grid->cells[axis])) * grid->cell_size[axis];
}

// Whether there is more than rounding between these cells and the ones before.
static bool follows_spacer(const sp_grid *grid, int axis, int index) {
    return index > 0 && face(grid, axis, index, -1) - face(grid, axis, index - 1, 1) > 1e-9 * grid->cell_size[axis];
}

static void put_faces(FILE *stream, const sp_grid *grid, int axis) {
    for (int index = 0; index < grid->cells[axis]; index++) {
        if (index == 0 || follows_spacer(grid, axis, index))
            put_reals(stream, (double[]){face(grid, axis, index, -1)}, 1);
        put_reals(stream, (double[]){face(grid, axis, index, 1)}, 1);
    }
}

static void put_sheets(FILE *stream, const sp_grid *grid, const double *field, int components) {
    const int64_t sheet = (int64_t)grid->cells[0] * grid->cells[1];
    for (int z = 0; z < grid->cells[2]; z++) {
        if (follows_spacer(grid, 2, z))
            for (int64_t i = 0; i < sheet; i++)
                put_reals(stream, (double[3]){0}, components);
        for (int64_t i = 0; i < sheet; i++)
            for (int c = 0; c < components; c++)
                put_reals(stream, &field[c * grid->sites + z * sheet + i], 1);
    }
}

static void write_cells(FILE *stream, const sp_grid *grid, const double *m, const double *fills, double energy) {
    int cells[3] = {grid->cells[0], grid->cells[1], grid->cells[2]};
    for (int z = 0; z < grid->cells[2]; z++)
        cells[2] += follows_spacer(grid, 2, z);
    const int64_t count = (int64_t)cells[0] * cells[1] * cells[2];
    char extent[64];
    snprintf(extent, sizeof extent, "0 %d 0 %d 0 %d", cells[0], cells[1], cells[2]);
    writer w = {stream, 0};
    begin_file(stream, "RectilinearGrid");
    fprintf(stream, "<RectilinearGrid WholeExtent=\"%s\">\n", extent);
    declare_energy(stream, energy);
    fprintf(stream, "<Piece Extent=\"%s\">\n<CellData Vectors=\"m\">\n", extent);
    declare_array(&w, "Float64", "m", 3, count);
    if (grid->has_fourth)
        declare_array(&w, "Float64", "n", 1, count);
    if (fills)
        declare_array(&w, "Float64", "fill", 1, count);
    fputs("</CellData>\n<Coordinates>\n", stream);
    for (int axis = 0; axis < 3; axis++)
        declare_array(&w, "Float64", (char[]){"xyz"[axis], '\0'}, 1, cells[axis] + 1);
    fputs("</Coordinates>\n", stream);

    begin_data(stream, "RectilinearGrid");
    begin_array(stream, 3 * count);
    put_sheets(stream, grid, m, 3);
    if (grid->has_fourth) {
        begin_array(stream, count);
        put_sheets(stream, grid, m + 3 * grid->sites, 1);
    }
    if (fills) {
        begin_array(stream, count);
        put_sheets(stream, grid, fills, 1);
    }
    for (int axis = 0; axis < 3; axis++) {
        begin_array(stream, cells[axis] + 1);
        put_faces(stream, grid, axis);
    }
}

const char *sp_vtk_extension(const sp_grid *grid) {
    return sp_grid_is_lattice(grid) || grid->two_sublattices ? "vtp" : "vtr";
}

void sp_vtk_write(FILE *stream, const sp_grid *grid, const double *m, const double *fills,
                  double energy_above_initial_J) {
    if (sp_grid_is_lattice(grid) || grid->two_sublattices)
        write_points(stream, grid, m, energy_above_initial_J);
    else
        write_cells(stream, grid, m, fills, energy_above_initial_J);
    fputs("\n</AppendedData>\n</VTKFile>\n", stream);
}

void sp_vtk_series_begin(FILE *stream) {
    begin_file(stream, "Collection");
    fputs("<Collection>\n", stream);
}

void sp_vtk_series_add(FILE *stream, double time, const char *name) {
    fprintf(stream, "<DataSet timestep=\"%s\" file=\"%s\"/>\n", sp_decimal_of(time).text, name);
}

void sp_vtk_series_end(FILE *stream) {
    fputs("</Collection>\n</VTKFile>\n", stream);
}
