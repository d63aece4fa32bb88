#include "model/measure/equivalence.h"

#include "base/constants.h"
#include "model/geometry/lattice_grid.h"

enum { SQUARINGS = 20 };
enum { RAYS = 6, RAY_SITES = 16 };
enum { MOST_TARGETS = 1000, SITES_AT_ONCE = 2 * SP_WORTH_THREADS };

// States that one operation must take each to its partner.
typedef struct {
    const sp_symmetries *symmetries;
    const sp_grid *grid;
    int count;
    const double *from[SP_MOST_KEPT + 1], *to[SP_MOST_KEPT + 1];
    int64_t anchors[SP_MOST_KEPT + 1];     // where each of `from` has its texture
    double chord;                          // the tolerance
    sp_translations periods;               // that keep all of `to`
    int64_t source, targets[MOST_TARGETS]; // the most twisted anchor, and the sites to which it may go
    int target_count;                      // -1 if they are more than the cells of the periods' box
    bool centred;                          // the first states are paired by their centres instead
    sp_vector centres[2];                  // in cells: of the first of `from`, from the source, and of its partner
} pairing;

// The rms sine of the angles to a spin's neighbours, which no symmetry changes. It is -1 in vacuum.
static double twist_at(const sp_hamiltonian *h, const double *m, int64_t site) {
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    double sum = 0;
    for (int k = 0; k < kind->link_count; k++) {
        const int64_t other = site + h->links[kind->first_link + k].offset;
        const double cosine = sp_vector_dot(sp_vector_load(m, h->sites, site), sp_vector_load(m, h->sites, other));
        sum += 1 - cosine * cosine;
    }
    return !(kind->moment > 0) ? -1 : sum > 0 ? sqrt(sum / kind->link_count) : 0;
}

// The first of the most twisted sites.
static int64_t anchor_of(const sp_hamiltonian *h, const double *m) {
    enum { PARTS = 64 };
    int64_t anchors[PARTS] = {0};
    double most[PARTS];
#pragma omp parallel for if (h->sites > SP_WORTH_THREADS)
    for (int part = 0; part < PARTS; part++) {
        most[part] = -1;
        for (int64_t site = h->sites * part / PARTS; site < h->sites * (part + 1) / PARTS; site++) {
            const double twist = twist_at(h, m, site);
            if (twist > most[part]) {
                most[part] = twist;
                anchors[part] = site;
            }
        }
    }
    int best = 0;
    for (int part = 1; part < PARTS; part++)
        best = most[part] > most[best] ? part : best;
    return anchors[best];
}

// The mean cell of a texture's squared twist. Along a periodic axis the cells lie on a circle.
static sp_vector centre_of(const sp_problem *problem, const double *m) {
    const sp_grid *grid = &problem->grid;
    double sums[3][2] = {0};
    for (int64_t site = 0; site < grid->sites; site++) {
        const double twist = fmax(twist_at(&problem->hamiltonian, m, site), 0);
        int cell[3];
        sp_grid_cell(grid, site, cell);
        for (int axis = 0; axis < 3; axis++) {
            const double angle = 2 * SP_PI * cell[axis] / grid->cells[axis];
            sums[axis][0] += twist * twist * cos(angle);
            sums[axis][1] += twist * twist * sin(angle);
        }
    }
    sp_vector centre;
    for (int axis = 0; axis < 3; axis++)
        centre.c[axis] = grid->cells[axis] * (0.5 + atan2(-sums[axis][1], -sums[axis][0]) / (2 * SP_PI));
    return centre;
}

static sp_vector spin_at_image(const pairing *p, const sp_operation *operation, const double *m, int64_t site) {
    const int64_t image = sp_operation_site(operation, site);
    return image < 0 ? (sp_vector){0} : sp_vector_load(m, p->grid->sites, image);
}

// Whether a state has about this spin at a site. Beyond an open edge, at -1, it has none.
static inline bool is_near(const pairing *p, sp_vector spin, const double *m, int64_t site) {
    const sp_vector miss = site < 0 ? spin : sp_vector_mix(1, spin, -1, sp_vector_load(m, p->grid->sites, site));
    return sp_vector_dot(miss, miss) <= p->chord * p->chord;
}

// That an operation takes each of a pairing's states to one of these.
typedef struct {
    const pairing *pairing;
    const sp_operation *operation;
    const double *const *to;
} claim;

static bool takes_site(const void *data, int64_t site) {
    const claim *c = data;
    const pairing *p = c->pairing;
    const int64_t sites = p->grid->sites, image = sp_operation_site(c->operation, site);
    for (int n = 0; n < p->count; n++)
        if (!is_near(p, sp_matrix_apply(c->operation->spin, sp_vector_load(p->from[n], sites, site)), c->to[n], image))
            return false;
    return true;
}

// Scattered sites miss a small texture in a large sample, so these lie on rays from its anchor, along the first links.
static bool takes_rays(const claim *c, int64_t anchor) {
    const sp_hamiltonian *h = &c->pairing->symmetries->problem->hamiltonian;
    for (int link = 0; link < RAYS; link++)
        for (int64_t site = anchor, step = 0; step < RAY_SITES; step++) {
            const sp_kind *kind = &h->kinds[h->kind_of[site]];
            if (!takes_site(c, site))
                return false;
            if (link >= kind->link_count)
                break;
            site += h->links[kind->first_link + link].offset;
        }
    return true;
}

static bool takes(const pairing *p, const sp_operation *operation, const double *const *to) {
    const claim c = {p, operation, to};
    for (int n = 0; n < p->count; n++)
        if (!takes_rays(&c, p->anchors[n]))
            return false;
    return sp_holds_everywhere(p->grid, p->anchors[0], takes_site, &c);
}

// A wide texture hardly changes in one step, so the step's multiples must keep it too.
static bool is_period(void *context, const int shift[3]) {
    const pairing *p = context;
    const int *cells = p->grid->cells;
    if (!sp_translations_have(&p->symmetries->translations, shift))
        return false;
    sp_operation operation = {.map = &p->symmetries->placements[0].map, .spin = sp_matrix_identity()};
    for (int64_t times = 1; times < cells[0] || times < cells[1] || times < cells[2]; times *= 2) {
        for (int axis = 0; axis < 3; axis++)
            operation.shift[axis] = (int)(times * shift[axis] % cells[axis]);
        if (!takes(p, &operation, p->from))
            return false;
    }
    return true;
}

// A small texture in a large periodic sample can go to few places, since its twist must find its like.
static void find_targets(pairing *p, double tolerance) {
    const sp_hamiltonian *h = &p->symmetries->problem->hamiltonian;
    int n = 0;
    for (int k = 1; k < p->count; k++)
        n = twist_at(h, p->from[k], p->anchors[k]) > twist_at(h, p->from[n], p->anchors[n]) ? k : n;
    p->source = p->anchors[n];
    const double twist = twist_at(h, p->from[n], p->source),
                 most = fmin(MOST_TARGETS, (double)sp_box_cells(&p->periods) - 1);
    p->target_count = most > 0 ? 0 : -1;
    for (int64_t first = 0; first < h->sites && p->target_count >= 0; first += SITES_AT_ONCE) {
        const int count = (int)fmin(SITES_AT_ONCE, (double)(h->sites - first));
        bool alike[SITES_AT_ONCE];
#pragma omp parallel for if (count > SP_WORTH_THREADS)
        for (int k = 0; k < count; k++)
            alike[k] = fabs(twist_at(h, p->to[n], first + k) - twist) <= 2 * tolerance + 1e-6;
        for (int k = 0; k < count && p->target_count >= 0; k++)
            if (alike[k]) {
                p->targets[p->target_count++] = first + k;
                p->target_count = p->target_count < most ? p->target_count : -1;
            }
    }
}

// Of the states with themselves.
static pairing pair_alike(const sp_symmetries *s, const double *m, const double *const *kept, int kept_count,
                          double tolerance) {
    pairing p = {.symmetries = s, .grid = &s->problem->grid, .count = kept_count + 1, .chord = 2 * sin(tolerance / 2)};
    for (int n = 0; n < p.count; n++) {
        p.from[n] = p.to[n] = n == 0 ? m : kept[n - 1];
        p.anchors[n] = anchor_of(&s->problem->hamiltonian, p.from[n]);
    }
    p.periods = sp_translations_find(p.grid, is_period, &p);
    return p;
}

static pairing pair_up(const sp_symmetries *s, const double *a, const double *b, const double *const *kept,
                       int kept_count, double tolerance) {
    pairing p = pair_alike(s, b, kept, kept_count, tolerance);
    p.from[0] = a;
    p.anchors[0] = a == b ? p.anchors[0] : anchor_of(&s->problem->hamiltonian, a);
    find_targets(&p, tolerance);
    return p;
}

// Whether the spins' angles to their anchors, at a few scattered sites, leave room for a matrix that pairs the states.
static bool keeps_angles(const pairing *p, const sp_operation *operation) {
    const int64_t sites = p->grid->sites;
    sp_vector anchors[SP_MOST_KEPT + 1][2];
    for (int n = 0; n < p->count; n++) {
        anchors[n][0] = sp_vector_load(p->from[n], sites, p->anchors[n]);
        anchors[n][1] = spin_at_image(p, operation, p->to[n], p->anchors[n]);
    }
    for (int64_t k = 0; k < sites && k < SP_SPOT_CHECKS; k++)
        for (int n = 0; n < p->count; n++) {
            const int64_t site = sp_scattered_site(p->grid, p->anchors[n], k);
            const sp_vector a = sp_vector_load(p->from[n], sites, site),
                            b = spin_at_image(p, operation, p->to[n], site);
            if (fabs(sp_vector_dot(a, anchors[n][0]) - sp_vector_dot(b, anchors[n][1])) > 2 * p->chord)
                return false;
        }
    return true;
}

// The sum of from to^T over the sites.
static sp_matrix correlate(const pairing *p, const sp_operation *operation) {
    const int64_t sites = p->grid->sites;
    sp_matrix sum = {0};
    for (int64_t site = 0; site < sites; site++) {
        const int64_t image = sp_operation_site(operation, site);
        for (int n = 0; n < p->count && image >= 0; n++) {
            const sp_vector a = sp_vector_load(p->from[n], sites, site), b = sp_vector_load(p->to[n], sites, image);
            for (int i = 0; i < 3; i++)
                sum.row[i] = sp_vector_mix(1, sum.row[i], a.c[i], b);
        }
    }
    return sum;
}

// Follows a matrix with the rotation about an axis that gives the largest overlap, trace(spin . correlation).
static sp_matrix fit_about(sp_vector axis, sp_matrix spin, sp_matrix correlation) {
    const sp_matrix c = sp_matrix_product(spin, correlation), space = sp_matrix_identity();
    double sine = 0, cosine = -sp_vector_dot(axis, sp_matrix_apply(c, axis));
    for (int i = 0; i < 3; i++) {
        sine += sp_vector_dot(axis, sp_vector_cross(space.row[i], c.row[i]));
        cosine += c.row[i].c[i];
    }
    return sp_matrix_product(sp_matrix_rotation(axis, atan2(sine, cosine)), spin);
}

// The eigenvector of c c^T with the largest eigenvalue, to which the rows of its high powers turn.
static sp_vector main_axis(sp_matrix c) {
    sp_vector longest = {0};
    for (int k = 0; k < SQUARINGS; k++) {
        c = sp_matrix_product(c, sp_matrix_transpose(c));
        longest = c.row[0];
        for (int i = 1; i < 3; i++)
            longest = sp_vector_length(c.row[i]) > sp_vector_length(longest) ? c.row[i] : longest;
        for (int i = 0; i < 3; i++)
            c.row[i] = sp_vector_mix(1 / sp_vector_length(longest), c.row[i], 0, longest);
    }
    return sp_vector_unit(longest);
}

// Where every axis is free, the states' main axes are brought together first, which leaves one.
static sp_matrix fit(const sp_symmetries *s, sp_matrix spin, sp_matrix correlation) {
    if (s->free_axis_count == 1)
        return fit_about(s->free_axes[0], spin, correlation);
    const sp_vector own = main_axis(correlation), from = sp_matrix_apply(spin, own);
    const sp_vector to = sp_vector_unit(sp_matrix_apply(sp_matrix_transpose(correlation), own));
    sp_vector normal = sp_vector_cross(from, to);
    const double angle = atan2(sp_vector_length(normal), sp_vector_dot(from, to));
    for (int k = 0; k < 3 && sp_vector_length(normal) < 1e-8; k++)
        normal = sp_vector_cross(from, s->free_axes[k]);
    return fit_about(to, sp_matrix_product(sp_matrix_rotation(sp_vector_unit(normal), angle), spin), correlation);
}

// The shift that brings the centres closest.
static void centre_shift(const pairing *p, const sp_site_map *map, int shift[3]) {
    int image[3];
    sp_operation_cell(&(sp_operation){.map = map}, p->source, image);
    for (int axis = 0; axis < 3; axis++) {
        const int *row = map->matrix[axis];
        const double beside = sp_vector_dot((sp_vector){{row[0], row[1], row[2]}}, p->centres[0]) / map->parts;
        shift[axis] = p->grid->periodic[axis] ? (int)lround(p->centres[1].c[axis] - image[axis] - beside) : 0;
    }
}

// The k-th shift that may pair the states after a map; false if there is none.
static bool choose_shift(const pairing *p, int64_t k, const sp_site_map *map, int shift[3]) {
    if (p->centred) {
        centre_shift(p, map, shift);
        return true;
    }
    if (p->target_count < 0) {
        sp_box_cell(&p->periods, k, shift);
        return true;
    }
    int from[3], to[3];
    bool fits =
        sp_operation_cell(&(sp_operation){.map = map}, p->source, from) == sp_grid_cell(p->grid, p->targets[k], to);
    for (int axis = 0; axis < 3; axis++) {
        shift[axis] = to[axis] - from[axis];
        fits = fits && (p->grid->periodic[axis] || to[axis] == from[axis]);
    }
    return fits;
}

// Whether an operation pairs the states, after any free rotation, which it is then given.
static bool fits_and_takes(const pairing *p, sp_operation *operation) {
    const sp_symmetries *s = p->symmetries;
    if (!sp_translations_have(&s->translations, operation->shift) ||
        (s->free_axis_count > 0 && !keeps_angles(p, operation)))
        return false;
    if (s->free_axis_count > 0)
        operation->spin = fit(s, operation->spin, correlate(p, operation));
    return takes(p, operation, p->to);
}

// Whether a placement and a turn, counted together, pair the states with some shift; the first is taken. Without a free
// rotation, one anchor's spin refutes nearly all.
static bool pairs(const pairing *p, int index, sp_operation *operation) {
    const sp_symmetries *s = p->symmetries;
    const sp_placement *placement = &s->placements[index / s->turn_count];
    const sp_operation unshifted = {.map = &placement->map,
                                    .spin = sp_matrix_product(s->turns[index % s->turn_count], placement->spin)};
    const sp_vector turned = sp_matrix_apply(unshifted.spin, sp_vector_load(p->from[0], p->grid->sites, p->anchors[0]));
    const int64_t shifts = p->target_count < 0 ? sp_box_cells(&p->periods) : p->target_count;
    int cell[3];
    const int atom = sp_operation_cell(&unshifted, p->anchors[0], cell);
    for (int64_t first = 0; first < shifts; first += SITES_AT_ONCE) {
        const int count = (int)fmin(SITES_AT_ONCE, (double)(shifts - first));
        bool may_pair[SITES_AT_ONCE];
#pragma omp parallel for if (count > SP_WORTH_THREADS)
        for (int k = 0; k < count; k++) {
            sp_bond shift = {.to = atom};
            may_pair[k] = choose_shift(p, first + k, unshifted.map, shift.step) &&
                          (s->free_axis_count > 0 || is_near(p, turned, p->to[0], sp_bond_end(p->grid, cell, &shift)));
        }
        for (int k = 0; k < count; k++)
            if (may_pair[k]) {
                *operation = unshifted;
                choose_shift(p, first + k, operation->map, operation->shift);
                if (fits_and_takes(p, operation))
                    return true;
            }
    }
    return false;
}

static bool next_pairing(const pairing *p, int *cursor, sp_operation *operation) {
    const sp_symmetries *s = p->symmetries;
    while (*cursor < s->placement_count * s->turn_count && (!s->watch || sp_goes_on(s->watch)))
        if (pairs(p, (*cursor)++, operation))
            return true;
    return false;
}

bool sp_find_copy_keeping(const sp_symmetries *symmetries, const double *a, const double *b, const double *const *kept,
                          int kept_count, double tolerance, sp_operation *operation) {
    const pairing p = pair_up(symmetries, a, b, kept, kept_count, tolerance);
    sp_operation unused;
    return next_pairing(&p, &(int){0}, operation ? operation : &unused);
}

bool sp_find_copy(const sp_symmetries *symmetries, const double *a, const double *b, double tolerance,
                  sp_operation *operation) {
    return sp_find_copy_keeping(symmetries, a, b, NULL, 0, tolerance, operation);
}

bool sp_find_near_copy(const sp_symmetries *symmetries, const double *a, const double *b, const double *kept,
                       double tolerance, sp_operation *operation) {
    const sp_problem *problem = symmetries->problem;
    const int64_t anchor = anchor_of(&problem->hamiltonian, a);
    pairing p = {symmetries,
                 &problem->grid,
                 2,
                 {a, kept},
                 {b, kept},
                 {anchor, anchor_of(&problem->hamiltonian, kept)},
                 .chord = 2 * sin(tolerance / 2),
                 .source = anchor,
                 .target_count = 1,
                 .centred = true,
                 .centres = {centre_of(problem, a), centre_of(problem, b)}};
    int cell[3];
    sp_grid_cell(p.grid, anchor, cell);
    for (int axis = 0; axis < 3; axis++)
        p.centres[0].c[axis] =
            p.grid->periodic[axis] ? remainder(p.centres[0].c[axis] - cell[axis], p.grid->cells[axis]) : 0;
    return next_pairing(&p, &(int){0}, operation);
}

bool sp_next_symmetry_of(const sp_symmetries *symmetries, const double *m, double tolerance, int *cursor,
                         sp_operation *operation) {
    const pairing p = pair_up(symmetries, m, m, NULL, 0, tolerance);
    return next_pairing(&p, cursor, operation);
}

// The order of the group that keeps the states, over the number of periodic cells.
static double order_per_cell(const pairing *p) {
    int count = 0;
    sp_operation operation;
    for (int cursor = 0; next_pairing(p, &cursor, &operation);)
        count++;
    return count / (double)sp_box_cells(&p->periods);
}

// An orbit has as many members as the group, over those of it that keep one member.
int64_t sp_count_copies_keeping(const sp_symmetries *symmetries, const double *m, const double *const *kept,
                                int kept_count, double tolerance) {
    const pairing without = pair_up(symmetries, kept[0], kept[0], kept + 1, kept_count - 1, tolerance);
    const pairing with = pair_up(symmetries, m, m, kept, kept_count, tolerance);
    const double group = order_per_cell(&without), keeping = order_per_cell(&with);
    return keeping > 0 ? llround(group / keeping) : 0;
}

int64_t sp_count_copies(const sp_symmetries *symmetries, const double *start, const double *saddle, double tolerance) {
    return sp_count_copies_keeping(symmetries, saddle, &start, 1, tolerance);
}

// Where every axis is free, only a turn about a state's own spins can keep it. A cell of a mesh stands for any shift.
bool sp_has_continuum_of_copies(const sp_symmetries *symmetries, const double *m, const double *const *kept,
                                int kept_count, double tolerance) {
    const pairing without = pair_alike(symmetries, kept[0], kept + 1, kept_count - 1, tolerance);
    const pairing with = pair_alike(symmetries, m, kept, kept_count, tolerance);
    for (int axis = 0; axis < 3 && !sp_grid_is_lattice(with.grid); axis++) {
        const int cell[3] = {axis == 0, axis == 1, axis == 2};
        if (with.grid->periodic[axis] && sp_translations_have(&without.periods, cell) &&
            !sp_translations_have(&with.periods, cell))
            return true;
    }
    if (symmetries->free_axis_count == 0)
        return false;
    const sp_vector axis = symmetries->free_axis_count == 1
                               ? symmetries->free_axes[0]
                               : sp_vector_load(kept[0], with.grid->sites, without.anchors[0]);
    const sp_operation turn = {.map = &symmetries->placements[0].map, .spin = sp_matrix_rotation(axis, 1)};
    return takes(&without, &turn, without.from) && !takes(&with, &turn, with.from);
}
