#include "model/measure/symmetries.h"

#include "base/constants.h"
#include "base/random.h"

#include <stdlib.h>
#include <string.h>

// Random states. Exchange, which most operations keep, hides no weak term in the first two.
enum { UNIFORM, SMOOTH, ROUGH, PROBES };
enum { WAVES = 6 }; // in the smooth probe
enum { MOST_CANDIDATES = 4 * SP_MOST_SPIN_TURNS };
enum { MOST_FAILURES = 4 }; // of like operations that only the energy refutes, after which the rest are not tried

static const double SAME_LABEL = 1e-9, SAME_DIRECTION = 1e-6;
// A lattice's vectors and pairs are typed with few digits, as (0.8660, 0.5, 0) is. That must not hide its rotations.
static const double TYPED_ROUNDING = 3e-5; // of the sum of a site's couplings

typedef struct {
    sp_symmetries *found;
    const sp_problem *problem;
    sp_energy_function *energy;
    void *context;
    double *probes[PROBES], energies[PROBES], tolerances[PROBES], *scratch;
    sp_vector direction; // of the uniform probe
    sp_vector means[2];  // of the states to be kept, in units of the tolerance
    double *labels, same_label;
    double walk;    // the sum of a site's couplings, times the root of the sites
    int64_t anchor; // a site with a rare label
    bool holds_spins;
    sp_site_map identity;
    sp_matrix candidates[MOST_CANDIDATES]; // on the spins
    int candidate_count, failures;
} finder;

// A number that equivalent sites share: the sizes of all that acts on one, mixed. Vacuum has 0.
static double label_of(const sp_problem *problem, int64_t site) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    sp_vector field = {{problem->field[0], problem->field[1], problem->field[2]}};
    if (h->field_map)
        field = sp_vector_mix(1, field, 1, sp_vector_load(h->field_map, h->sites, site));
    double joules = kind->moment * (1 + sqrt(sp_vector_dot(field, field)));
    for (int k = 0; k < kind->link_count; k++) {
        const sp_link *link = &h->links[kind->first_link + k];
        const sp_vector D = {{link->D[0], link->D[1], link->D[2]}};
        joules += fabs(link->J) + sqrt(sp_vector_dot(D, D));
    }
    for (int k = 0; k < kind->stencil_count; k++)
        joules += h->stencils[kind->first_stencil + k].stiffness;
    return kind->pinned ? -joules : joules;
}

static bool is_held(const sp_problem *problem, int64_t site) {
    return problem->initial.m && problem->hamiltonian.kinds[problem->hamiltonian.kind_of[site]].pinned;
}

static void label_sites(finder *f) {
    const sp_hamiltonian *h = &f->problem->hamiltonian;
    double mean = 0, farthest = -1;
#pragma omp parallel for if (h->sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < h->sites; site++)
        f->labels[site] = label_of(f->problem, site);
    for (int64_t site = 0; site < h->sites; site++) {
        mean += f->labels[site] / h->magnetic_sites;
        f->holds_spins = f->holds_spins || is_held(f->problem, site);
    }
    for (int64_t site = 0; site < h->sites; site++)
        if (f->labels[site] != 0 && fabs(f->labels[site] - mean) > farthest) {
            farthest = fabs(f->labels[site] - mean);
            f->anchor = site;
        }
}

// About an operation, and perhaps a second.
typedef struct {
    const finder *finder;
    const sp_operation *operation, *other;
} claim;

static bool keeps_label(const void *data, int64_t site) {
    const claim *c = data;
    const double *labels = c->finder->labels;
    const int64_t image = sp_operation_site(c->operation, site);
    return fabs((image < 0 ? 0 : labels[image]) - labels[site]) <= c->finder->same_label * fabs(labels[site]);
}

static bool keeps_labels(const finder *f, const sp_operation *operation) {
    return sp_holds_everywhere(&f->problem->grid, f->anchor, keeps_label, &(claim){f, .operation = operation});
}

// Vacuum and pinned spins are as in any state.
static void set_spin(const finder *f, double *m, int64_t site, sp_vector spin) {
    const int64_t sites = f->problem->grid.sites;
    if (is_held(f->problem, site))
        spin = sp_vector_load(f->problem->initial.m, sites, site);
    sp_vector_store(m, sites, site, f->labels[site] == 0 ? (sp_vector){0} : sp_vector_unit(spin));
}

static sp_vector random_vector(gsl_rng *random) {
    sp_vector v;
    for (int c = 0; c < 3; c++)
        v.c[c] = 2 * gsl_rng_uniform(random) - 1;
    return v;
}

static void make_probes(finder *f, gsl_rng *random, double rounding) {
    const sp_grid *grid = &f->problem->grid;
    sp_vector amplitudes[WAVES], phases[WAVES / 3];
    for (int w = 0; w < WAVES; w++) {
        amplitudes[w] = random_vector(random);
        phases[w / 3] = random_vector(random);
    }
    f->direction = random_vector(random);
    for (int64_t site = 0; site < grid->sites; site++)
        set_spin(f, f->probes[ROUGH], site, random_vector(random));
#pragma omp parallel for if (grid->sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < grid->sites; site++) {
        int cell[3];
        sp_grid_cell(grid, site, cell);
        sp_vector smooth = {0};
        for (int w = 0; w < WAVES; w++) {
            const int axis = w % 3, harmonic = w / 3;
            const double turns = (harmonic + 1.0) * cell[axis] / grid->cells[axis] + phases[harmonic].c[axis];
            smooth = sp_vector_mix(1, smooth, cos(2 * SP_PI * turns), amplitudes[w]);
        }
        set_spin(f, f->probes[UNIFORM], site, f->direction);
        set_spin(f, f->probes[SMOOTH], site, smooth);
    }
    for (int p = 0; p < PROBES; p++)
        f->energies[p] = f->energy(f->context, f->probes[p]);
    // Where terms cancel, the sites' roundings still add up as a random walk.
    f->walk = fabs(f->energies[ROUGH] - f->energies[UNIFORM]) / sqrt((double)grid->sites);
    for (int p = 0; p < PROBES; p++)
        f->tolerances[p] = rounding * (fabs(f->energies[p]) + f->walk);
}

static bool scratch_has_energy_of(const finder *f, int probe) {
    const double energy = f->energy(f->context, f->scratch);
    f->found->cut_short = isnan(energy);
    return fabs(energy - f->energies[probe]) <= f->tolerances[probe];
}

// No permutation of the sites changes the uniform probe, so this rules a matrix out for all of them.
static bool suits_uniform_probe(const finder *f, sp_matrix spin) {
    if (f->found->cut_short)
        return false;
#pragma omp parallel for if (f->problem->grid.sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < f->problem->grid.sites; site++)
        set_spin(f, f->scratch, site, sp_matrix_apply(spin, f->direction));
    return scratch_has_energy_of(f, UNIFORM);
}

static bool is_symmetry(const finder *f, const sp_operation *operation) {
    if (f->found->cut_short)
        return false;
    const int64_t sites = f->problem->grid.sites;
    for (int p = SMOOTH; p < PROBES; p++) {
        sp_apply(operation, f->probes[p], f->scratch);
        for (int64_t site = 0; f->holds_spins && site < sites; site++)
            if (is_held(f->problem, site) &&
                sqrt(sp_chord_squared(f->probes[p], f->scratch, sites, site)) > SAME_DIRECTION)
                return false;
        if (!scratch_has_energy_of(f, p))
            return false;
    }
    return true;
}

static bool is_spin_symmetry(const finder *f, sp_matrix spin) {
    return suits_uniform_probe(f, spin) && is_symmetry(f, &(sp_operation){.map = &f->identity, .spin = spin});
}

// Rows of an orthonormal frame, from the first directions that the problem singles out: its anisotropy's axes, its
// field, a pinned spin, and failing those the axes of space.
static sp_matrix own_frame(const finder *f) {
    const sp_problem *problem = f->problem;
    const sp_hamiltonian *h = &problem->hamiltonian;
    sp_matrix frame = {0};
    sp_vector hints[8] = {[2] = {{problem->field[0], problem->field[1], problem->field[2]}},
                          [5] = {{1, 0, 0}},
                          [6] = {{0, 1, 0}},
                          [7] = {{0, 0, 1}}};
    for (int64_t s = 0; s < h->stencil_count && sp_vector_length(hints[0]) == 0; s++)
        for (int k = 0; k < 2; k++)
            memcpy(hints[k].c, h->stencils[s].axes[k], sizeof hints[k].c);
    if (h->field_map)
        hints[3] = sp_vector_load(h->field_map, h->sites, f->anchor);
    if (is_held(problem, f->anchor))
        hints[4] = sp_vector_load(problem->initial.m, h->sites, f->anchor);
    for (int k = 0, rows = 0; k < 8 && rows < 2; k++) {
        const sp_vector hint = sp_vector_unit(hints[k]);
        const sp_vector across = sp_vector_mix(1, hint, -sp_vector_dot(hint, frame.row[0]), frame.row[0]);
        if (sp_vector_length(across) > SAME_DIRECTION)
            frame.row[rows++] = sp_vector_unit(across);
    }
    frame.row[2] = sp_vector_cross(frame.row[0], frame.row[1]);
    return frame;
}

// A turn by one radian belongs to no finite group. Two free axes make every axis free.
static void find_free_axes(const finder *f, sp_matrix frame) {
    sp_symmetries *s = f->found;
    const sp_matrix space = sp_matrix_identity();
    for (int k = 0; k < 6 && s->free_axis_count < 2; k++) {
        const sp_vector axis = k < 3 ? frame.row[k] : space.row[k - 3];
        const bool is_new =
            s->free_axis_count == 0 || sp_vector_length(sp_vector_cross(axis, s->free_axes[0])) > SAME_DIRECTION;
        if (is_new && is_spin_symmetry(f, sp_matrix_rotation(axis, 1)))
            s->free_axes[s->free_axis_count++] = axis;
    }
    if (s->free_axis_count == 2) {
        memcpy(s->free_axes, space.row, sizeof space.row);
        s->free_axis_count = 3;
    }
}

// Whether a matrix is in a list, up to a free rotation.
static bool is_listed(const sp_symmetries *s, const sp_matrix *list, int count, sp_matrix spin) {
    const sp_matrix space = sp_matrix_identity();
    const sp_vector *fixed = s->free_axis_count == 1 ? s->free_axes : space.row;
    const int fixed_count = s->free_axis_count == 0 ? 3 : s->free_axis_count == 1;
    for (const sp_matrix *other = list; other < list + count; other++) {
        bool same = sp_matrix_determinant(spin) * sp_matrix_determinant(*other) > 0;
        for (int k = 0; k < fixed_count; k++)
            same &= sp_vector_length(sp_vector_mix(1, sp_matrix_apply(spin, fixed[k]), -1,
                                                   sp_matrix_apply(*other, fixed[k]))) < SAME_DIRECTION;
        if (same)
            return true;
    }
    return false;
}

// With and without time reversal.
static void add_candidate(finder *f, sp_matrix spin) {
    for (int sign = 0; sign < 2; sign++, spin = sp_matrix_negative(spin))
        if (f->candidate_count < MOST_CANDIDATES && !is_listed(f->found, f->candidates, f->candidate_count, spin))
            f->candidates[f->candidate_count++] = spin;
}

// The signed permutations of a frame's axes.
static void add_cube(finder *f, sp_matrix frame) {
    for (int k = 0; k < 24; k++) {
        const int first = k % 3, way = 1 + k / 3 % 2, signs = k / 6;
        sp_matrix permuted;
        for (int i = 0; i < 3; i++)
            permuted.row[i] = sp_vector_mix(signs >> i & 1 ? -1 : 1, frame.row[(first + way * i) % 3], 0, frame.row[i]);
        add_candidate(f, sp_matrix_product(sp_matrix_transpose(frame), permuted));
    }
}

// No permutation of the sites changes a state's mean spin. A free rotation may still mend all but its part along the
// axis.
static bool keeps_means(const finder *f, sp_matrix spin) {
    const sp_symmetries *s = f->found;
    for (int k = 0; k < 2 && s->free_axis_count < 3; k++) {
        const sp_vector miss = sp_vector_mix(1, sp_matrix_apply(spin, f->means[k]), -1, f->means[k]);
        if ((s->free_axis_count == 1 ? fabs(sp_vector_dot(miss, s->free_axes[0])) : sp_vector_length(miss)) > 1)
            return false;
    }
    return true;
}

static void find_turns(finder *f, const sp_point_operation *points, int point_count) {
    sp_symmetries *s = f->found;
    const sp_matrix frame = own_frame(f);
    find_free_axes(f, frame);
    add_cube(f, sp_matrix_identity());
    add_cube(f, frame);
    for (int k = 0; k < point_count; k++)
        add_candidate(f, points[k].rotation);
    const int offered = f->candidate_count;
    f->candidate_count = s->turn_count = 1;
    s->turns[0] = f->candidates[0];
    for (int k = 1; k < offered; k++) {
        const sp_operation turn = {.map = &f->identity, .spin = f->candidates[k]};
        if (!keeps_means(f, turn.spin) || !suits_uniform_probe(f, turn.spin))
            continue;
        f->candidates[f->candidate_count++] = turn.spin;
        if (s->turn_count < SP_MOST_SPIN_TURNS && is_symmetry(f, &turn))
            s->turns[s->turn_count++] = turn.spin;
    }
}

// Shifts along one axis are few, and always tried.
static bool is_translation(void *context, const int shift[3]) {
    finder *f = context;
    const sp_operation operation = {&f->identity, {shift[0], shift[1], shift[2]}, sp_matrix_identity()};
    const bool oblique = (shift[0] != 0) + (shift[1] != 0) + (shift[2] != 0) > 1;
    if ((oblique && f->failures >= MOST_FAILURES) || !keeps_labels(f, &operation))
        return false;
    const bool holds = is_symmetry(f, &operation);
    f->failures += oblique && !holds;
    return holds;
}

// Most often the spins turn with the sites, so that comes first.
static bool find_spin(const finder *f, sp_matrix rotation, sp_operation *operation) {
    const sp_matrix own[2] = {rotation, sp_matrix_negative(rotation)};
    for (int pass = 0; pass < 2; pass++)
        for (int k = 0; k < f->candidate_count; k++) {
            operation->spin = f->candidates[k];
            if (is_listed(f->found, own, 2, operation->spin) == (pass == 0) && is_symmetry(f, operation))
                return true;
        }
    return false;
}

static bool move_alike(const void *data, int64_t site) {
    const claim *c = data;
    return c->finder->labels[site] == 0 || sp_operation_site(c->operation, site) == sp_operation_site(c->other, site);
}

// A film's mirror in its own plane, for one, moves no site.
static bool is_placed(const finder *f, const sp_operation *operation) {
    for (int p = 0; p < f->found->placement_count; p++) {
        const sp_operation known = {.map = &f->found->placements[p].map};
        if (sp_holds_everywhere(&f->problem->grid, 0, move_alike, &(claim){f, operation, &known}))
            return true;
    }
    return false;
}

static bool add_placement(sp_symmetries *s, const sp_operation *operation, sp_error *error) {
    sp_placement *more = sp_reallocate(s->placements, s->placement_count + 1, sizeof *more, error);
    if (!more)
        return false;
    s->placements = more;
    sp_placement *added = &more[s->placement_count++];
    *added = (sp_placement){*operation->map, operation->spin};
    for (int atom = 0; atom < SP_MAX_ATOMS; atom++)
        for (int axis = 0; axis < 3; axis++)
            added->map.step[atom][axis] += operation->shift[axis];
    return true;
}

// Along open axes the shift keeps the magnet's centre. Along periodic ones it keeps the anchor's cell.
static void first_shift(const finder *f, const sp_site_map *map, int shift[3]) {
    const sp_grid *grid = &f->problem->grid;
    const sp_operation unshifted = {.map = map};
    int64_t drift[3] = {0};
    int from[3], to[3];
#pragma omp parallel for private(from, to) reduction(+ : drift[:3]) if (grid->sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < grid->sites; site++) {
        sp_grid_cell(grid, site, from);
        sp_operation_cell(&unshifted, site, to);
        for (int axis = 0; axis < 3 && f->labels[site] != 0; axis++)
            drift[axis] += from[axis] - to[axis];
    }
    sp_grid_cell(grid, f->anchor, from);
    sp_operation_cell(&unshifted, f->anchor, to);
    for (int axis = 0; axis < 3; axis++)
        shift[axis] =
            grid->periodic[axis] ? from[axis] - to[axis] : (int)(drift[axis] / f->problem->hamiltonian.magnetic_sites);
}

// Adds the map with each shift that makes it a symmetry, up to the sample's translations.
static bool place(const finder *f, const sp_site_map *map, sp_matrix rotation, bool *holds, sp_error *error) {
    sp_symmetries *s = f->found;
    int first[3];
    first_shift(f, map, first);
    for (int64_t k = 0, failures = 0; k < sp_box_cells(&s->translations) && failures < MOST_FAILURES; k++) {
        sp_operation operation = {.map = map};
        sp_box_cell(&s->translations, k, operation.shift);
        for (int axis = 0; axis < 3; axis++)
            operation.shift[axis] += first[axis];
        if (!keeps_labels(f, &operation))
            continue;
        const bool is_known = is_placed(f, &operation), works = is_known || find_spin(f, rotation, &operation);
        *holds |= works;
        failures += !works;
        if (works && !is_known && !add_placement(s, &operation, error))
            return false;
    }
    return true;
}

// If a symmetry after this operation gives one that has failed, this one fails too. Those before it have been tried.
static bool is_ruled_out(const sp_point_operation *points, const bool *holds, int index) {
    for (int good = 0; good < index; good++)
        for (int bad = 0; bad < index && holds[good]; bad++) {
            bool same = !holds[bad];
            for (int k = 0; k < 9 && same; k++) {
                int entry = 0;
                for (int n = 0; n < 3; n++)
                    entry += points[good].matrix[k / 3][n] * points[index].matrix[n][k % 3];
                same = entry * points[bad].parts ==
                       points[bad].matrix[k / 3][k % 3] * points[good].parts * points[index].parts;
            }
            if (same)
                return true;
        }
    return false;
}

static void allow_for_typed_digits(finder *f) {
    f->same_label = TYPED_ROUNDING;
    f->tolerances[SMOOTH] += TYPED_ROUNDING * (fabs(f->energies[SMOOTH]) + f->walk);
    f->tolerances[ROUGH] += TYPED_ROUNDING * f->walk;
}

static bool find_all(finder *f, sp_error *error) {
    const sp_grid *grid = &f->problem->grid;
    sp_point_operation points[SP_MOST_POINT_OPERATIONS];
    const int point_count = sp_point_operations(grid, points);
    find_turns(f, points, point_count);
    f->found->translations = sp_translations_find(grid, is_translation, f);
    if (!add_placement(f->found, &(sp_operation){.map = &f->identity, .spin = sp_matrix_identity()}, error))
        return false;
    if (sp_grid_is_lattice(grid))
        allow_for_typed_digits(f);
    bool holds[SP_MOST_POINT_OPERATIONS] = {0};
    for (int k = 0; k < point_count; k++)
        for (int atom = 0; atom < sp_grid_sites_per_cell(grid) && !is_ruled_out(points, holds, k); atom++) {
            sp_site_map map;
            if (sp_site_map_of(grid, &points[k], atom, &map) && !place(f, &map, points[k].rotation, &holds[k], error))
                return false;
        }
    return true;
}

bool sp_symmetries_open_keeping(sp_symmetries *symmetries, const sp_problem *problem, const double *const kept[2],
                                double tolerance, sp_energy_function *energy, void *context, double rounding,
                                sp_error *error) {
    *symmetries = (sp_symmetries){.problem = problem};
    finder f = {
        .found = symmetries, .problem = problem, .energy = energy, .context = context, .same_label = SAME_LABEL};
    f.identity = (sp_site_map){.grid = &problem->grid, .matrix = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .parts = 1};
    for (int atom = 0; atom < SP_MAX_ATOMS; atom++)
        f.identity.atom[atom] = atom;
    for (int k = 0; k < 2 && kept[k]; k++)
        for (int64_t site = 0; site < problem->grid.sites; site++)
            f.means[k] = sp_vector_mix(1, f.means[k], 1 / (tolerance * (double)problem->hamiltonian.magnetic_sites),
                                       sp_vector_load(kept[k], problem->grid.sites, site));
    const size_t size = sp_host_field_size(&problem->hamiltonian);
    double *memory = sp_allocate((PROBES + 1) * size + problem->grid.sites, sizeof *memory, error);
    gsl_rng random = sp_random_generator(gsl_rng_mt19937, 1, error);
    bool ok = memory && random.state;
    if (ok) {
        for (int p = 0; p < PROBES; p++)
            f.probes[p] = memory + p * size;
        f.scratch = memory + PROBES * size;
        f.labels = f.scratch + size;
        label_sites(&f);
        make_probes(&f, &random, rounding);
        ok = find_all(&f, error);
    }
    free(random.state);
    free(memory);
    if (!ok)
        sp_symmetries_close(symmetries);
    return ok;
}

bool sp_symmetries_open(sp_symmetries *symmetries, const sp_problem *problem, sp_energy_function *energy, void *context,
                        double rounding, sp_error *error) {
    return sp_symmetries_open_keeping(symmetries, problem, (const double *[2]){0}, 0, energy, context, rounding, error);
}

void sp_symmetries_close(sp_symmetries *symmetries) {
    free(symmetries->placements);
    *symmetries = (sp_symmetries){0};
}
