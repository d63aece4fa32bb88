#include "model/sample/outline.h"

#include <stdlib.h>

// Less of a cell is vacuum. More must stay, since the links of slivers carry energy.
static const double LEAST_FILL = 1e-3;
// Exchange may be so many times as stiff in a sliver as in the bulk.
static const double STIFFEST = 1.5;
// The share of a cut cell's lever that is made up for by moving volume. The kernel of fourth order leaves a half to be
// done, and slivers draw about a sixth outwards again.
static const double INWARDS = 2.0 / 3;

bool sp_has_smooth_edges(const sp_setting *root) {
    const sp_setting *mesh = sp_setting_find(root, "mesh");
    return mesh && !sp_setting_is(mesh, "edges", "staircase");
}

bool sp_may_cut_cells(const sp_setting *root) {
    return sp_has_smooth_edges(root) && (sp_setting_find(root, "geometry") || sp_setting_first(root, "regions"));
}

// NAN if it is not given there.
static double magnetisation_of(const sp_setting *part) {
    return sp_setting_number_or(sp_setting_find(part, "material"), "Ms", NAN);
}

// The masks of the same shapes give their warnings.
static sp_shape *shape_of(const sp_setting *setting, const sp_grid *grid, sp_error *error) {
    return sp_shape_read(setting, grid, &(sp_warnings){0}, error);
}

// The geometry, less the regions that have no Ms.
static sp_shape *outline_of(const sp_setting *root, const sp_grid *grid, sp_error *error) {
    bool has_holes = magnetisation_of(root) == 0 && !sp_setting_first(root, "layers") &&
                     !sp_setting_first(root, "maps") && !sp_setting_find(root, "region_map");
    sp_shape *magnetic = shape_of(NULL, grid, error);
    if (has_holes)
        magnetic = sp_shape_combine(SP_DIFFERENCE, magnetic, shape_of(NULL, grid, error), error);
    for (const sp_setting *region = sp_setting_first(root, "regions"); region; region = region->next) {
        const double Ms = magnetisation_of(region);
        if (Ms == 0 || (Ms > 0 && has_holes))
            magnetic =
                sp_shape_combine(Ms > 0 ? SP_UNION : SP_DIFFERENCE, magnetic, shape_of(region, grid, error), error);
        has_holes = has_holes || Ms == 0;
    }
    sp_shape *geometry = shape_of(sp_setting_find(root, "geometry"), grid, error);
    if (has_holes)
        return sp_shape_combine(SP_INTERSECTION, geometry, magnetic, error);
    sp_shape_free(magnetic);
    return geometry;
}

bool sp_outline_cover(sp_sample *sample, const sp_setting *root, sp_error *error) {
    if (!sp_may_cut_cells(root))
        return true;
    sample->outline = outline_of(root, &sample->grid, error);
    const bool found = sample->outline && sp_cover_find(sample->outline, &sample->grid, 0, &sample->cover, error);
    if (!sample->cover.cuts)
        sp_cover_free(&sample->cover);
    for (int64_t site = 0; sample->cover.cells && site < sample->grid.sites; site++)
        sample->cover.cells[site] *= sample->cover.cells[site] >= LEAST_FILL;
    return found;
}

double sp_outline_face(const sp_sample *sample, int64_t site, int side, int64_t *beyond) {
    const sp_grid *grid = &sample->grid;
    const int axis = side / 2, count = grid->cells[axis];
    int cell[3];
    sp_grid_cell(grid, site, cell);
    const int next = cell[axis] + (side % 2 ? 1 : -1);
    cell[axis] = (next + count) % count;
    *beyond = sp_grid_site(grid, cell, 0);
    const bool open = (cell[axis] == next || grid->periodic[axis]) && count > 1 &&
                      sample->materials[sample->material_of[*beyond]].Ms > 0;
    return open ? sample->cover.faces[axis][side % 2 ? site : *beyond] : 0;
}

// The least extent with which a cell's exchange is no stiffer than allowed.
static double least_extent(const sp_sample *sample, int64_t site) {
    double open = 0, all = 0;
    for (int side = 0; side < 6; side++) {
        const double stiffness = sp_grid_is_divided(&sample->grid, side / 2) / pow(sample->grid.cell_size[side / 2], 2);
        open += stiffness * sp_outline_face(sample, site, side, &(int64_t){0});
        all += stiffness;
    }
    return open / (STIFFEST * all);
}

// A sliver follows its neighbours anyway. So it takes from them the volume that it lacks, by the faces between them and
// by what each can spare, so that it cannot be much stiffer than the bulk.
static void borrow(sp_sample *sample, const double *spare, int64_t site) {
    double parts[6], sum = 0;
    int64_t beyond[6];
    for (int side = 0; side < 6; side++) {
        const double face =
            sp_grid_is_divided(&sample->grid, side / 2) * sp_outline_face(sample, site, side, &beyond[side]);
        sum += parts[side] = face * fmax(spare[beyond[side]], 0);
    }
    sample->extents[site] -= spare[site];
    for (int side = 0; side < 6 && sum > 0; side++)
        sample->extents[beyond[side]] -= fmin(-spare[site] * parts[side] / sum, fmax(spare[beyond[side]], 0) / 2);
}

// A cut cell's moment lies at its centroid, and at its centre it would blur the surface's charges. So it hands
// some of its volume to the next cell inwards.
static void move_inwards(sp_sample *sample, int64_t site) {
    for (int axis = 0; axis < 3; axis++) {
        const double lever = sample->cover.levers[3 * site + axis];
        int64_t next;
        if (sp_outline_face(sample, site, 2 * axis + (lever > 0), &next) > 0 &&
            sample->material_of[next] == sample->material_of[site]) {
            sample->extents[site] -= fabs(lever) * INWARDS;
            sample->extents[next] += fabs(lever) * INWARDS;
        }
    }
}

bool sp_outline_fill(sp_sample *sample, sp_error *error) {
    const double *f = sample->cover.cells;
    const int64_t sites = sample->grid.sites;
    if (!f)
        return true;
    double *extents = sample->extents = sp_allocate(sites, sizeof *extents, error);
    double *spare = extents ? sp_allocate(sites, sizeof *spare, error) : NULL;
    if (!spare)
        return false;
    for (int64_t site = 0; site < sites; site++) {
        sample->material_of[site] = f[site] == 0 ? SP_OUTSIDE : sample->material_of[site];
        extents[site] = sample->materials[sample->material_of[site]].Ms > 0 ? f[site] : 0;
        spare[site] = extents[site];
    }
    for (int64_t site = 0; site < sites && sp_grid_divided_axes(&sample->grid) == 3; site++)
        if (spare[site] > 0 && f[site] < 1)
            move_inwards(sample, site);
    for (int64_t site = 0; site < sites; site++)
        if (spare[site] > 0)
            spare[site] = extents[site] - (f[site] < 1 ? least_extent(sample, site) : 1 / STIFFEST);
    for (int64_t site = 0; site < sites; site++)
        if (spare[site] < 0)
            borrow(sample, spare, site);
    for (int64_t site = 0; site < sites; site++) // so that mirror images share a kind
        extents[site] = fmax(ldexp(round(ldexp(extents[site], 30)), -30), LEAST_FILL);
    free(spare);
    return true;
}
