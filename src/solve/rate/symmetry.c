// Which soft modes move a state along a symmetry, and how far it can go that way.
//
// Each translation and rotation has a generator, the tangent field along which it moves the state. The combination of
// generators that lies best within the soft modes is taken, and taken out of the others, until none lies within them.
#include "solve/rate/landscape.h"

#include "base/constants.h"
#include "model/geometry/lattice_grid.h"
#include "solve/eigen/symmetric.h"

#include <stdlib.h>

enum { FAMILIES = SP_SYMMETRY_KINDS - 1, GENERATORS = 3 * FAMILIES };

// The least part of a generator that must lie within the soft modes, and be left after others were taken out.
// Differences on the grid give the translation of a sharp core only roughly.
static const double WITHIN = 0.8, TRANSLATION_WITHIN = 0.6, LEFT = 0.05;

typedef struct {
    const sp_problem *problem;
    const sp_symmetries *symmetries;
    const sp_low_modes *low;
    int64_t size;
    int soft[SP_RATE_MODES], soft_count;
    double *generators; // coordinates, three for each kind; then room for one more
    double own_squared[GENERATORS];
    double free_cells[3]; // the range of a translation along each axis
    double *place;
} search;

static double *generator(const search *s, int index) {
    return s->generators + index * s->size;
}

static double dot(const search *s, const double *a, const double *b) {
    double sum = 0;
    for (int64_t i = 0; i < s->size; i++)
        sum += a[i] * b[i];
    return sum;
}

// From a site to a linked one.
typedef struct {
    sp_vector cells, turn; // the displacement, and the way to that spin as an angle
    double weight;         // which leaves little to all but the nearest atoms
} step;

static step step_to(const sp_problem *problem, const double *m, int64_t site, int64_t other) {
    const sp_grid *grid = &problem->grid;
    int from[3], to[3];
    const sp_vector within =
        sp_vector_mix(1, grid->basis[sp_grid_cell(grid, other, to)], -1, grid->basis[sp_grid_cell(grid, site, from)]);
    step found = {sp_grid_in_cells(grid, within), .weight = 1};
    sp_vector r = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        const double cells = found.cells.c[axis] + to[axis] - from[axis];
        found.cells.c[axis] = grid->periodic[axis] ? remainder(cells, grid->cells[axis]) : cells;
        r = sp_vector_mix(1, r, found.cells.c[axis] / grid->cell_size[0], grid->vectors[axis]);
    }
    found.weight = sp_vector_length(r) > 0 ? pow(sp_vector_dot(r, r), -4) : 1;
    const sp_vector a = sp_vector_load(m, grid->sites, site), b = sp_vector_load(m, grid->sites, other);
    const double sign = sp_problem_sublattice(problem, site) * sp_problem_sublattice(problem, other),
                 cosine = sign * sp_vector_dot(a, b);
    const sp_vector across = sp_vector_mix(sign, b, -cosine, a);
    found.turn = sp_vector_mix(atan2(sp_vector_length(across), cosine), sp_vector_unit(across), 0, a);
    return found;
}

// Along each axis, the squares of the turns to the neighbours, and of those that the derivatives predict.
typedef struct {
    double real[3], predicted[3];
} turn_squares;

// The rows are dm/d(cell) along each axis, fitted to the neighbours. On a mesh those are central differences.
static sp_matrix derivatives(const sp_problem *problem, const double *m, int64_t site, double weight,
                             turn_squares *squares) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    step steps[kind->link_count + 1];
    sp_matrix spread = {0}, moments = {0};
    for (int k = 0; k < kind->link_count; k++) {
        const step s = steps[k] = step_to(problem, m, site, site + h->links[kind->first_link + k].offset);
        for (int axis = 0; axis < 3; axis++) {
            spread.row[axis] = sp_vector_mix(1, spread.row[axis], s.weight * s.cells.c[axis], s.cells);
            moments.row[axis] = sp_vector_mix(1, moments.row[axis], s.weight * s.cells.c[axis], s.turn);
        }
    }
    const double least = 1e-7 * sp_matrix_trace(spread) + 1e-30;
    for (int axis = 0; axis < 3; axis++) // for directions in which it has no neighbour
        spread.row[axis].c[axis] += least;
    const sp_matrix inverse = sp_matrix_reciprocal(spread), slopes = sp_matrix_product(inverse, moments);
    for (const step *s = steps; s < steps + kind->link_count; s++) {
        const sp_vector shares = sp_matrix_apply(inverse, s->cells),
                        predicted = sp_matrix_apply(sp_matrix_transpose(slopes), s->cells);
        for (int axis = 0; axis < 3; axis++) {
            const double share = weight * s->weight * fabs(shares.c[axis]);
            squares->real[axis] += share * sp_vector_dot(s->turn, s->turn);
            squares->predicted[axis] += share * sp_vector_dot(predicted, predicted);
        }
    }
    return slopes;
}

static double soft_density(const search *s, int64_t coordinate) {
    double density = 0;
    for (int k = 0; k < s->soft_count; k++) {
        const double *mode = sp_low_mode(s->low, s->soft[k]) + coordinate;
        density += mode[0] * mode[0] + mode[1] * mode[1];
    }
    return density;
}

// Where the soft modes live.
typedef struct {
    double peak_density;
    sp_vector centre; // of rotations: the magnet's own, or along a periodic axis the place of that peak
} texture_centre;

// Also finds the place of a texture of the soft modes' width, and how far it can move along each open axis.
static texture_centre locate(search *s) {
    const sp_grid *grid = &s->problem->grid;
    texture_centre where = {0};
    sp_vector mean = {{0}}, peak = {{0}};
    double moments[3][2] = {{0}}, first[3] = {INFINITY, INFINITY, INFINITY}, last[3] = {0};
    for (int64_t site = 0, at = 0; site < grid->sites; site++) {
        if (!sp_site_can_move(&s->problem->hamiltonian, site))
            continue;
        const double density = soft_density(s, at);
        const sp_vector position = sp_grid_offset(grid, (sp_vector){{0}}, site);
        mean = sp_vector_mix(1, mean, 2.0 / (double)s->size, position);
        peak = density > where.peak_density ? position : peak;
        where.peak_density = fmax(where.peak_density, density);
        int cell[3];
        sp_grid_cell(grid, site, cell);
        for (int axis = 0; axis < 3; axis++) {
            moments[axis][0] += density * cell[axis] / s->soft_count;
            moments[axis][1] += density * cell[axis] * cell[axis] / s->soft_count;
            first[axis] = fmin(first[axis], cell[axis]);
            last[axis] = fmax(last[axis], cell[axis]);
        }
        at += 2;
    }
    const sp_vector to_peak = sp_grid_in_cells(grid, sp_vector_mix(1, peak, -1, mean));
    where.centre = mean;
    for (int axis = 0; axis < 3; axis++) {
        const double width = sqrt(12 * fmax(moments[axis][1] - moments[axis][0] * moments[axis][0], 0));
        s->free_cells[axis] = grid->periodic[axis] ? 1.0 / sp_repeats_along(s->symmetries, axis)
                                                   : fmax(last[axis] - first[axis] + 1 - width, 1);
        s->place[axis] = grid->periodic[axis] ? sp_grid_in_cells(grid, peak).c[axis] : moments[axis][0];
        sp_vector edge = grid->vectors[axis];
        edge.c[axis] = sp_grid_is_lattice(grid) ? edge.c[axis] : grid->cell_size[axis];
        where.centre = sp_vector_mix(1, where.centre, grid->periodic[axis] * to_peak.c[axis], edge);
    }
    return where;
}

// A site's part of every generator.
static void generate_at(const search *s, int64_t site, sp_vector centre, sp_vector parts[GENERATORS],
                        turn_squares *squares) {
    const sp_grid *grid = &s->problem->grid;
    const sp_hamiltonian *h = &s->problem->hamiltonian;
    const double weight = h->kinds[h->kind_of[site]].moment / h->mean_moment, root = sqrt(weight);
    const sp_vector m = sp_vector_load(s->low->frame.m, grid->sites, site),
                    r = sp_grid_wrap(grid, sp_grid_offset(grid, centre, site));
    const sp_matrix slopes = derivatives(s->problem, s->low->frame.m, site, weight, squares);
    for (int axis = 0; axis < 3; axis++)
        parts[axis] = sp_vector_mix(root * sp_lattice_extends(grid, axis), slopes.row[axis], 0, m);
    for (int axis = 0; axis < 3; axis++) {
        sp_vector n = {{0}}, orbital = {{0}};
        n.c[axis] = 1;
        const sp_vector moved = sp_grid_in_cells(grid, sp_vector_cross(n, r));
        for (int along = 0; along < 3; along++)
            orbital = sp_vector_mix(1, orbital, -moved.c[along], parts[along]);
        parts[3 * (SP_SPIN_ROTATION - 1) + axis] = sp_vector_mix(root, sp_vector_cross(n, m), 0, m);
        parts[3 * (SP_RIGID_ROTATION - 1) + axis] = sp_vector_mix(root, sp_vector_cross(n, m), 1, orbital);
        parts[3 * (SP_PATTERN_ROTATION - 1) + axis] = orbital;
    }
}

// Differences blunt a sharp texture. Those to one side do so four times less, which extrapolates to second order.
static double sharpening(const turn_squares *squares, int axis) {
    const double ratio = squares->real[axis] / (squares->predicted[axis] + 1e-300);
    return sqrt((4 * sp_clamp(ratio, 1, 4) - 1) / 3);
}

// Where the soft modes vanish the generators do too, or a canted edge would count as part of the texture.
static void generate(search *s) {
    const sp_frame *frame = &s->low->frame;
    const int64_t sites = s->problem->grid.sites;
    const texture_centre where = locate(s);
    turn_squares squares = {0};
    for (int64_t site = 0, at = -2; site < sites; site++) {
        if (!sp_site_can_move(frame->hamiltonian, site) || soft_density(s, at += 2) < 1e-5 * where.peak_density)
            continue;
        sp_vector parts[GENERATORS];
        generate_at(s, site, where.centre, parts, &squares);
        for (int g = 0; g < GENERATORS; g++)
            sp_frame_project(frame, site, parts[g], generator(s, g) + at);
    }
    for (int g = 0; g < GENERATORS; g++) {
        double *values = generator(s, g);
        const double factor = g < 3 ? s->free_cells[g] * sharpening(&squares, g) : 1;
        for (int64_t i = 0; i < s->size; i++)
            values[i] *= factor;
        s->own_squared[g] = dot(s, values, values);
    }
    double *spin = s->own_squared + 3 * (SP_SPIN_ROTATION - 1); // alike, or they would tilt an oblique axis
    spin[0] = spin[1] = spin[2] = (spin[0] + spin[1] + spin[2]) / 3;
}

typedef struct {
    sp_symmetry_kind kind;
    sp_vector axis; // the unit vector of weights of the kind's three generators
    double within;
} candidate;

static void write_field(const search *s, candidate c, double *out) {
    const double *first = generator(s, 3 * ((int)c.kind - 1));
    for (int64_t i = 0; i < s->size; i++)
        out[i] = c.axis.c[0] * first[i] + c.axis.c[1] * first[s->size + i] + c.axis.c[2] * first[2 * s->size + i];
}

static double form(double matrix[3][3], sp_vector v) {
    double sum = 0;
    for (int k = 0; k < 9; k++)
        sum += v.c[k / 3] * matrix[k / 3][k % 3] * v.c[k % 3];
    return sum;
}

// The combination of one kind that lies best within the soft modes. The added diagonal discounts one of which little is
// left, or which hardly turns a spin: that of a uniform state, or a round skyrmion's about its axis.
static candidate best_of_kind(const search *s, sp_symmetry_kind kind) {
    const int first = 3 * ((int)kind - 1);
    double all[3][3], soft[3][3] = {{0}}, overlaps[3][SP_RATE_MODES], values[3], vectors[3][3];
    for (int a = 0; a < 3; a++) {
        for (int k = 0; k < s->soft_count; k++)
            overlaps[a][k] = dot(s, generator(s, first + a), sp_low_mode(s->low, s->soft[k]));
        for (int b = 0; b <= a; b++) {
            all[a][b] = all[b][a] = dot(s, generator(s, first + a), generator(s, first + b));
            for (int k = 0; k < s->soft_count; k++)
                soft[a][b] = soft[b][a] = soft[a][b] + overlaps[a][k] * overlaps[b][k];
        }
        all[a][a] += (1 - WITHIN) * LEFT * s->own_squared[first + a] + 1e-6;
    }
    const int rank = sp_symmetric_pencil(3, soft[0], all[0], SP_DEPENDENT, values, vectors[0]);
    if (rank == 0)
        return (candidate){0};
    for (int a = 0; a < 3 && kind == SP_TRANSLATION; a++) // ranges are known along the grid's axes
        if (soft[a][a] / all[a][a] > values[rank - 1] - 0.05)
            return (candidate){kind, {{a == 0, a == 1, a == 2}}, values[rank - 1]};
    const sp_vector axis = s->symmetries->free_axes[0];
    if (kind == SP_SPIN_ROTATION && s->symmetries->free_axis_count == 1 && form(soft, axis) > WITHIN * form(all, axis))
        return (candidate){kind, axis, values[rank - 1]};
    const double *best = vectors[rank - 1];
    return (candidate){kind, sp_vector_unit((sp_vector){{best[0], best[1], best[2]}}), values[rank - 1]};
}

// The first kinds are the simpler descriptions, and win a tie. A turn that the sample leaves free comes before all.
static candidate best_candidate(const search *s) {
    candidate best = {0};
    for (sp_symmetry_kind kind = SP_TRANSLATION; kind < SP_SYMMETRY_KINDS; kind++) {
        const candidate c = best_of_kind(s, kind);
        if (c.within <= (kind == SP_TRANSLATION ? TRANSLATION_WITHIN : WITHIN) + 0.01)
            continue;
        if (kind == SP_SPIN_ROTATION && sp_is_free_axis(s->symmetries, c.axis))
            return c;
        best = c.within > best.within + 0.01 ? c : best;
    }
    return best;
}

// Returns the length of the candidate's field, which is left with unit length after the generators.
static double take_out(const search *s, candidate c) {
    double *unit = generator(s, GENERATORS);
    write_field(s, c, unit);
    const double length = sqrt(dot(s, unit, unit));
    for (int64_t i = 0; i < s->size; i++)
        unit[i] /= length;
    for (int g = 0; g < GENERATORS; g++) {
        const double along = dot(s, unit, generator(s, g));
        for (int64_t i = 0; i < s->size; i++)
            generator(s, g)[i] -= along * unit[i];
    }
    return length;
}

// Of the modes that have no symmetry yet, the one most like the field just taken out.
static sp_harmonic_mode *likest_mode(const search *s, sp_harmonic_point *point) {
    sp_harmonic_mode *likest = NULL;
    double most = -1;
    for (int k = 0; k < s->soft_count; k++) {
        const double overlap = fabs(dot(s, generator(s, GENERATORS), sp_low_mode(s->low, s->soft[k])));
        if (!point->modes[s->soft[k]].symmetry && overlap > most) {
            most = overlap;
            likest = &point->modes[s->soft[k]];
        }
    }
    return likest;
}

typedef struct {
    candidate taken[SP_RATE_MODES];
    int count, rotations; // the latter are nearly free, and about different axes
    sp_vector first_axis;
} findings;

// One axis has a circle of 2 pi, two have a sphere of 4 pi, and all rotations have the volume 8 pi^2. Spins and pattern
// that turn about one axis, each by itself, have a circle each.
static double angle_of_range(findings *f, sp_vector axis) {
    if (f->rotations > 0 && fabs(sp_vector_dot(axis, f->first_axis)) > 0.9)
        return 2 * SP_PI;
    f->first_axis = f->rotations == 0 ? axis : f->first_axis;
    return f->rotations++ == 1 ? 2 : 2 * SP_PI;
}

static void label_modes(sp_solver *solver, const search *s, sp_harmonic_point *point, findings *f) {
    for (; f->count < s->soft_count; f->count++) {
        candidate c = best_candidate(s);
        if (!c.kind)
            break;
        for (const candidate *taken = f->taken; taken < f->taken + f->count; taken++)
            if (taken->kind == c.kind)
                c.axis = sp_vector_unit(sp_vector_mix(1, c.axis, -sp_vector_dot(c.axis, taken->axis), taken->axis));
        if (c.kind == SP_SPIN_ROTATION && f->rotations == 0 &&
            (s->symmetries->free_axis_count != 1 || !sp_is_free_axis(s->symmetries, c.axis)))
            c.axis = sp_true_spin_axis(solver, s->low->frame.m, c.axis);
        f->taken[f->count] = c;
        const double length = take_out(s, c);
        sp_harmonic_mode *mode = likest_mode(s, point);
        if (c.kind != SP_TRANSLATION && !mode->nearly_zero && length * mode->peak < 0.5)
            continue; // a stiff mode, and the rest of a rotation that takes no spin far round
        mode->symmetry = c.kind;
        mode->range_rad = length * (c.kind == SP_TRANSLATION ? 1
                                    : mode->nearly_zero      ? angle_of_range(f, c.axis)
                                                             : 2 * SP_PI);
        for (int k = 0; k < s->soft_count; k++)
            mode->weights[s->soft[k]] = dot(s, generator(s, GENERATORS), sp_low_mode(s->low, s->soft[k]));
        for (int axis = 0; axis < 3; axis++)
            mode->axis[axis] = c.axis.c[axis] * (c.kind == SP_TRANSLATION ? s->free_cells[axis] : 1);
    }
}

// A texture that the grid holds at one point swings about it. That looks like a translation across, but meets no copy
// a cell further on. So unless it is flat, one of the sample's translations counts only if no other is left over.
static void unlabel_swings(const search *s, sp_harmonic_point *point) {
    double whole = 0, left = 0;
    for (int axis = 0; axis < 3; axis++)
        if (sp_is_uniform_along(s->symmetries, axis)) {
            whole = fmax(whole, s->own_squared[axis]);
            left = fmax(left, dot(s, generator(s, axis), generator(s, axis)));
        }
    for (sp_harmonic_mode *mode = point->modes; mode < point->modes + point->mode_count; mode++)
        if (left > (1 - WITHIN) * whole && mode->symmetry == SP_TRANSLATION && !mode->flat &&
            sp_mode_is_periodic(s->symmetries, mode))
            *mode = (sp_harmonic_mode){mode->eigenvalue_T, mode->peak, .nearly_zero = mode->nearly_zero};
}

// The nearly zero modes come first, since among stiffer ones much looks like a symmetry.
void sp_find_symmetries(const sp_analysis *a, int p) {
    const sp_low_modes *low = &a->low[p];
    sp_harmonic_point *point = &a->landscape->points[p];
    search s = {.problem = a->solver->problem,
                .symmetries = &a->symmetries,
                .low = low,
                .size = low->frame.size,
                .place = point->place};
    int soft = 0;
    for (int k = 0; k < low->count; k++)
        if (k != point->unstable && sp_mode_is_soft(a, &point->modes[k])) {
            s.soft[soft++] = k;
            s.soft_count += point->modes[k].nearly_zero;
        }
    s.soft_count = s.soft_count > 0 ? s.soft_count : soft;
    s.generators = soft > 0 ? sp_solver_allocate(a->solver, (GENERATORS + 1) * s.size, sizeof(double)) : NULL;
    if (!s.generators)
        return;
    generate(&s);
    findings f = {0};
    label_modes(a->solver, &s, point, &f);
    s.soft_count = soft;
    label_modes(a->solver, &s, point, &f);
    unlabel_swings(&s, point);
    free(s.generators);
}
