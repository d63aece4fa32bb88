#include "model/geometry/field_file.h"

#include <string.h>

// Of a fraction that a file holds.
static const double ROUNDING = 1e-6;

// Values on the nodes of a box, ordered (component, node).
typedef struct {
    const int *nodes;
    const double *values;
    int components; // those that count
    int64_t gap;    // between one component's last value and the next one's first
    bool in_turn;   // the values are every other one, since a second sublattice lies between them
} box;

// A scalar counts as a vector along x.
static sp_spin direction_at(const box *from, int64_t index) {
    const int64_t stride = (int64_t)from->nodes[0] * from->nodes[1] * from->nodes[2] + from->gap;
    double c[4] = {0};
    for (int k = 0; k < from->components; k++)
        c[k] = from->values[(k * stride + index) * (1 + from->in_turn)];
    return sp_spin_unit((sp_spin){{{c[0], c[1], c[2]}}, c[3]});
}

static sp_spin node_direction(const box *from, const int node[3]) {
    const int *nodes = from->nodes;
    return direction_at(from, node[0] + nodes[0] * (node[1] + (int64_t)nodes[1] * node[2]));
}

// Trilinear, at a position counted in nodes. Zero vectors add nothing, so a finer outline still gets directions.
static sp_spin interpolate(const box *from, const double position[3]) {
    sp_spin sum = {0};
    for (int corner = 0; corner < 8; corner++) {
        int node[3];
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            double at = floor(position[axis]) + (corner >> axis & 1);
            weight *= 1 - fabs(position[axis] - at);
            node[axis] = (int)fmin(fmax(at, 0), from->nodes[axis] - 1);
        }
        sum = sp_spin_mix(1, sum, weight, node_direction(from, node));
    }
    return sum;
}

// The box is stretched over the grid's.
static sp_spin resample(const box *from, const sp_grid *grid, int64_t site, sp_resampling resampling) {
    int cell[3], nearest[3];
    double position[3];
    sp_grid_cell(grid, site, cell);
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = (cell[axis] + 0.5) * from->nodes[axis] / grid->cells[axis] - 0.5;
        nearest[axis] = (int)(position[axis] + 0.5);
    }
    sp_spin mean = resampling == SP_RESAMPLE_LINEAR ? interpolate(from, position) : (sp_spin){0};
    return sp_spin_dot(mean, mean) > 1e-24 ? sp_spin_unit(mean) : node_direction(from, nearest);
}

// A box cannot describe a lattice, so programs differ in the step that they write: the vector's length or, as Spirit
// does, its component along the axis, and either shared among the basis atoms or not.
static bool step_fits(const sp_grid *grid, int axis, double step) {
    const double ways[] = {grid->cell_size[axis], fabs(grid->vectors[axis].c[axis])};
    bool fits = sp_grid_is_lattice(grid) && grid->cells[axis] == 1;
    for (int way = 0; way < 4; way++)
        fits = fits || fabs(step * (way < 2 || axis > 0 ? 1 : sp_grid_sites_per_cell(grid)) - ways[way % 2]) <=
                           1e-4 * ways[way % 2];
    return fits;
}

static void compare_steps(const sp_ovf_segment *segment, const sp_grid *grid, const char *name, sp_warnings *warnings) {
    const double *step = segment->step, *size = grid->cell_size;
    for (int axis = 0; axis < 3; axis++) {
        double stretched = step[axis] * segment->nodes[axis] / sp_grid_file_nodes(grid, axis);
        if (stretched > 0 && !step_fits(grid, axis, stretched))
            sp_warn(warnings,
                    "%s: the file's step sizes are %g x %g x %g nm and the sample's are %g x %g x %g nm, so the field "
                    "is stretched to fit",
                    name, 1e9 * step[0], 1e9 * step[1], 1e9 * step[2], 1e9 * size[0], 1e9 * size[1], 1e9 * size[2]);
    }
}

bool sp_segment_has_nodes_of(const sp_ovf_segment *segment, const sp_grid *grid) {
    const int nodes[3] = {sp_grid_file_nodes(grid, 0), grid->cells[1], grid->cells[2]};
    return memcmp(segment->nodes, nodes, sizeof nodes) == 0;
}

bool sp_segment_fits(const sp_ovf_segment *segment, const sp_grid *grid, sp_resampling resampling, const char *name,
                     sp_error *error) {
    const int *nodes = segment->nodes;
    if (grid->two_sublattices && !sp_segment_has_nodes_of(segment, grid) &&
        (resampling == SP_KEEP_NODES || nodes[0] % 2 == 1))
        return sp_fail(error, SPINPASS_BAD_INPUT,
                       "%s: the file has %d x %d x %d nodes, and two sublattices need %d x %d x %d, in turn along x; "
                       "for a state that holds the Neel vector add staggered = true, and for one from another mesh "
                       "resample = true",
                       name, nodes[0], nodes[1], nodes[2], sp_grid_file_nodes(grid, 0), grid->cells[1], grid->cells[2]);
    return resampling != SP_KEEP_NODES || sp_segment_has_nodes_of(segment, grid) ||
           sp_fail(error, SPINPASS_BAD_INPUT,
                   "%s: the file has %d x %d x %d nodes and the %s has %d x %d x %d %s; make them agree, or "
                   "name the file in the config with resample = true",
                   name, nodes[0], nodes[1], nodes[2], sp_grid_is_lattice(grid) ? "lattice" : "mesh",
                   sp_grid_file_nodes(grid, 0), grid->cells[1], grid->cells[2],
                   sp_grid_is_lattice(grid) ? "sites, with the basis atoms counted along x" : "cells");
}

// `layout` is the grid, or one of its sublattices if both are to have the same field.
static double *field_from(const sp_ovf_segment *segment, const sp_grid *layout, const sp_grid *grid,
                          sp_resampling resampling, const char *name, sp_warnings *warnings, sp_error *error) {
    if (!sp_segment_fits(segment, layout, resampling, name, error))
        return NULL;
    const bool same = sp_segment_has_nodes_of(segment, grid), in_turn = !same && layout->two_sublattices;
    const int nodes[3] = {segment->nodes[0] / (1 + in_turn), segment->nodes[1], segment->nodes[2]};
    compare_steps(segment, layout, name, warnings);
    double *field = sp_allocate(sp_grid_field_size(grid), sizeof *field, error);
    for (int64_t place = 0; field && place < grid->sites; place++) {
        const int64_t site = sp_grid_site_in_file(grid, place);
        const box from = {nodes, segment->values + in_turn * (place % 2),
                          (int)fmin(segment->components, sp_grid_components(grid)), .in_turn = in_turn};
        sp_spin_store(grid, field, site, same ? direction_at(&from, place) : resample(&from, grid, site, resampling));
    }
    return field;
}

double *sp_field_from_segment(const sp_ovf_segment *segment, const sp_grid *grid, sp_resampling resampling,
                              const char *name, sp_warnings *warnings, sp_error *error) {
    return field_from(segment, grid, grid, resampling, name, warnings, error);
}

double *sp_field_stretch(const double *m, const int cells[3], const sp_grid *grid, sp_error *error) {
    const bool same = memcmp(cells, grid->cells, sizeof grid->cells) == 0;
    double *field = sp_allocate(sp_grid_field_size(grid), sizeof *field, error);
    const int64_t gap = grid->two_sublattices ? (int64_t)cells[0] * cells[1] * cells[2] : 0;
    const box halves[2] = {{cells, m, sp_grid_components(grid), .gap = gap},
                           {cells, m + gap, sp_grid_components(grid), .gap = gap}};
    for (int64_t site = 0; field && site < grid->sites; site++)
        sp_spin_store(grid, field, site,
                      same ? sp_spin_unit(sp_spin_load(grid, m, site))
                           : resample(&halves[site >= sp_grid_cell_count(grid)], grid, site, SP_RESAMPLE_LINEAR));
    return field;
}

double *sp_field_from_file(const char *path, const sp_grid *grid, sp_warnings *warnings, sp_error *error) {
    sp_ovf ovf;
    if (!sp_ovf_read(path, &ovf, error))
        return NULL;
    if (ovf.count > 1)
        sp_warn(warnings, "%s holds %d segments, of which the first is taken", path, ovf.count);
    double *field = sp_field_from_segment(ovf.segments, grid, SP_KEEP_NODES, path, warnings, error);
    sp_ovf_free(&ovf);
    return field;
}

bool sp_setting_ovf(const sp_setting *setting, int input, int components, sp_ovf *ovf, sp_error *error) {
    const sp_input *file = &setting->inputs[input];
    if (sp_ovf_parse(file->data, file->size, file->path, components, ovf, error))
        return true;
    sp_setting_blame(setting, error);
    return false;
}

static sp_label name_of(const sp_setting *path) {
    sp_label name = sp_setting_label(path);
    sp_label_add(&name, ": %s", path->text);
    return name;
}

// NULL on failure. The file must be freed either way.
static const sp_ovf_segment *chosen_segment(const sp_setting *group, sp_ovf *ovf, sp_error *error) {
    const sp_setting *path = sp_setting_find(group, "path");
    if (!sp_setting_ovf(path, 0, sp_setting_find(group, "shape") ? SP_SCALAR_OR_SPINS : SP_SPINS, ovf, error))
        return NULL;
    const int segment = (int)sp_setting_number(group, "segment");
    if (segment < ovf->count)
        return &ovf->segments[segment];
    sp_setting_error(sp_setting_find(group, "segment"), error, "%s has %d segments; give one from 0 to %d", path->text,
                     ovf->count, ovf->count - 1);
    return NULL;
}

// With two sublattices, the file of a shape or of a Neel vector needs only one node for each cell.
static sp_grid layout_of(const sp_setting *group, const sp_ovf_segment *segment, const sp_grid *grid) {
    const bool by_cell = segment && grid->two_sublattices && !sp_segment_has_nodes_of(segment, grid) &&
                         (sp_setting_find(group, "shape") || sp_setting_flag(group, "staggered"));
    return by_cell ? sp_grid_of_one_sublattice(grid) : *grid;
}

bool sp_field_setting_fits(const sp_setting *group, const sp_grid *grid, sp_error *error) {
    sp_ovf ovf;
    const sp_ovf_segment *segment = chosen_segment(group, &ovf, error);
    const sp_label name = name_of(sp_setting_find(group, "path"));
    const sp_grid layout = layout_of(group, segment, grid);
    const bool fits =
        segment && sp_segment_fits(segment, &layout, sp_resampling_of(group, SP_RESAMPLE_LINEAR), name.text, error);
    sp_ovf_free(&ovf);
    return fits;
}

double *sp_field_from_setting(const sp_setting *group, const sp_grid *grid, sp_resampling method, sp_warnings *warnings,
                              sp_error *error) {
    sp_ovf ovf;
    const sp_ovf_segment *segment = chosen_segment(group, &ovf, error);
    const sp_label name = name_of(sp_setting_find(group, "path"));
    const sp_grid layout = layout_of(group, segment, grid);
    double *field =
        segment ? field_from(segment, &layout, grid, sp_resampling_of(group, method), name.text, warnings, error)
                : NULL;
    sp_ovf_free(&ovf);
    return field;
}

// Moments, the numbers of regions and vectors are not.
static bool holds_fractions(const sp_ovf_segment *segment, int64_t count) {
    bool holds = segment->components == 1;
    for (int64_t i = 0; holds && i < count; i++)
        holds = fabs(segment->values[i] - 0.5) <= 0.5 + ROUNDING;
    return holds;
}

static float share_at(const sp_ovf_segment *segment, int64_t index, bool is_fraction) {
    const double value = segment->values[index];
    if (!is_fraction) {
        const sp_spin spin =
            direction_at(&(box){segment->nodes, segment->values, segment->components, .gap = 0}, index);
        return sp_spin_dot(spin, spin) > 0;
    }
    return fabs(value - 0.5) < 0.5 - ROUNDING ? (float)value : (float)(value > 0.5);
}

float *sp_field_shares(const sp_setting *shape, const sp_grid *grid, int nodes[3], sp_warnings *warnings,
                       sp_error *error) {
    sp_ovf ovf;
    const sp_ovf_segment *segment = chosen_segment(shape, &ovf, error);
    const sp_label name = name_of(sp_setting_find(shape, "path"));
    float *shares = NULL;
    if (segment && sp_segment_fits(segment, grid, sp_resampling_of(shape, SP_RESAMPLE_NEAREST), name.text, error)) {
        compare_steps(segment, grid, name.text, warnings);
        memcpy(nodes, segment->nodes, sizeof segment->nodes);
        const int64_t count = (int64_t)nodes[0] * nodes[1] * nodes[2];
        shares = sp_allocate(count, sizeof *shares, error);
        const bool fractions = holds_fractions(segment, count);
        for (int64_t i = 0; shares && i < count; i++)
            shares[i] = share_at(segment, i, fractions);
    }
    sp_ovf_free(&ovf);
    return shares;
}
