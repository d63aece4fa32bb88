#include "model/sample/lengths.h"

#include "base/constants.h"
#include "model/geometry/lattice_grid.h"

// A length of 0 is none.
static double shorter(double a, double b) {
    return a > 0 && b > 0 ? fmin(a, b) : a + b;
}

// The longest step between cells, along the first `axes` axes.
static double coarsest_step(const sp_grid *grid, int axes) {
    double step = 0;
    for (int axis = 0; axis < axes; axis++)
        if (grid->cells[axis] > 1)
            step = fmax(step, grid->cell_size[axis]);
    return step;
}

// In a stack, only sheets that touch resolve anything along z.
static double coarsest_cell(const sp_sample *sample) {
    const sp_layer *sheets = sample->grid.layers;
    double step = coarsest_step(&sample->grid, sheets ? 2 : 3);
    for (int z = 0; sheets && z + 1 < sample->grid.cells[2]; z++)
        if (sample->joints[z].touches)
            step = fmax(step, fmax(sheets[z].thickness, sheets[z + 1].thickness));
    return step;
}

static void warn_if_coarse(const sp_sample *sample, double length, const char *name, sp_warnings *warnings) {
    double step = coarsest_cell(sample);
    if (length > 0 && step > length)
        sp_warn(warnings,
                "a cell of %.3g nm is larger than the %s of %.3g nm, so results will depend on the mesh; "
                "make mesh.cell_size smaller%s",
                1e9 * step, name, 1e9 * length, sample->grid.layers ? ", or give thick layers more cells" : "");
}

sp_length_scales sp_sample_lengths(const sp_sample *sample, sp_warnings *warnings) {
    sp_length_scales lengths = {0};
    double largest_Ms = 0;
    for (int32_t m = 0; m < sample->material_count; m++) {
        const sp_material *material = &sample->materials[m];
        if (material->sites == 0 || material->Ms == 0)
            continue;
        largest_Ms = fmax(largest_Ms, material->Ms);
        lengths.wall_width = shorter(lengths.wall_width, sp_material_wall_width(material));
        if (material->kappa > 0)
            lengths.core_size = shorter(lengths.core_size, sqrt(fmax(material->A, 0) / material->kappa));
        if (sample->demag)
            lengths.exchange_length = shorter(lengths.exchange_length, sp_material_exchange_length(material));
    }
    if (largest_Ms < 2000) // no magnet has more than this many kA/m
        sp_warn(warnings, "Ms is only %g A/m; if kA/m or emu/cm^3 was meant, write it as in \"%g kA/m\"", largest_Ms,
                largest_Ms);
    warn_if_coarse(sample, lengths.wall_width, "wall width", warnings);
    warn_if_coarse(sample, lengths.exchange_length, "exchange length", warnings);
    warn_if_coarse(sample, lengths.core_size, "core size", warnings);
    return lengths;
}

// A small tilt from the background m_z obeys A theta'' = K theta. Demag counts as a thin film's.
static double tail_length(const sp_sample *sample, const sp_material *mean, double field_along_m) {
    double K = (mean->Ku1 + 2 * mean->Ku2) * mean->u_axis.c[2] * mean->u_axis.c[2] + mean->Ms * field_along_m / 2;
    const sp_matrix strained = sp_material_strain_anisotropy(mean);
    K += (strained.row[0].c[0] + strained.row[1].c[1]) / 2 - strained.row[2].c[2];
    if (sample->demag)
        K -= SP_MU_0 * mean->Ms * mean->Ms / 2;
    return K > 0 && mean->A > 0 ? fmax(sqrt(mean->A / K), coarsest_step(&sample->grid, 2) / 2) : INFINITY;
}

sp_texture_scales sp_sample_texture_scales(const sp_sample *sample, const double field[3]) {
    sp_material mean = sp_sample_mean(sample);
    double wall = sp_material_wall_width(&mean), exchange = sp_material_exchange_length(&mean);
    double step = fmax(coarsest_step(&sample->grid, 2), sample->grid.cell_size[0]);
    return (sp_texture_scales){
        .wall_width = fmax(wall > 0 ? wall : 2 * exchange, step / 2),
        .vortex_core = fmax(exchange, step),
        .tail_length = {tail_length(sample, &mean, -field[2]), tail_length(sample, &mean, field[2])},
    };
}

// Of this basis atom's sites, one that has the most links.
static int64_t inner_site(const sp_problem *problem, int atom) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    int64_t cells = sp_grid_cell_count(&problem->grid), best = atom * cells;
    for (int64_t site = best; site < (atom + 1) * cells; site++) {
        const sp_kind *kind = &h->kinds[h->kind_of[site]], *rival = &h->kinds[h->kind_of[best]];
        if (kind->link_count > rival->link_count || rival->moment == 0)
            best = site;
    }
    return best;
}

// For slow changes in the plane, of d dimensions, an end of a link r adds J r^2 / (4 d) to A V. In an
// antiferromagnet this is the Neel vector's.
static void add_atom(const sp_problem *problem, const sp_sample *sample, int64_t site, sp_material *mean) {
    const sp_grid *grid = &problem->grid;
    const sp_kind *kind = &problem->hamiltonian.kinds[problem->hamiltonian.kind_of[site]];
    const double volume = sp_lattice_cell_volume(grid), d = grid->cells[0] > 1 && grid->cells[1] > 1 ? 2 : 1;
    const sp_vector origin = sp_grid_offset(grid, (sp_vector){{0}}, site);
    for (int k = 0; k < kind->link_count; k++) {
        const sp_link *link = &problem->hamiltonian.links[kind->first_link + k];
        const sp_vector r = sp_grid_wrap(grid, sp_grid_offset(grid, origin, site + link->offset));
        const double x = r.c[0], y = r.c[1];
        const double weight = sp_problem_sublattice(problem, site) *
                              sp_problem_sublattice(problem, site + link->offset) / (2 * d * volume);
        mean->A += weight * link->J * (x * x + y * y) / 2;
    }
    mean->Ms += kind->moment / volume;
    if (kind->moment == 0)
        return;
    const sp_material *material = &sample->materials[sample->material_of[site]];
    for (int i = 0; i < SP_CONSTANTS; i++)
        if (sp_constant_at(i).energy == SP_ANISOTROPY)
            mean->constants[i] += material->constants[i] * SP_MEV / volume;
    mean->u_axis = material->u_axis;
}

sp_texture_scales sp_lattice_texture_scales(const sp_problem *problem, const sp_sample *sample) {
    sp_material mean = {.sites = 1};
    for (int atom = 0; atom < problem->grid.atoms; atom++)
        add_atom(problem, sample, inner_site(problem, atom), &mean);
    mean.A = fmax(mean.A, 0); // frustration can make it negative, which leaves the lattice as the only scale
    const sp_sample continuum = {
        .grid = problem->grid, .demag = sample->demag, .materials = &mean, .material_count = 1};
    return sp_sample_texture_scales(&continuum, problem->sublattice ? (double[3]){0} : problem->field);
}
