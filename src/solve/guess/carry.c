#include "solve/guess/carry.h"

#include "model/problem/charge.h"

// A change of more than this share of the sample is no texture in a background.
static const double LARGEST_TEXTURE = 0.6;
// A texture has left when this share of it is still inside, and a race starts so many steps before it meets the edge.
static const double LEFT = 0.01;
enum { RUN_UP = 3 };
// A shift may leave this part of the change. That is much, since a way-point is drawn at a guessed size.
static const double UNEXPLAINED = 0.7;
// The weight of a turn by 60 degrees. Less is no core of a texture: the twist at an edge, say, which a way-point lacks.
static const double CORE = 0.25;

// The site from which a shift by whole cells leads to this one; -1 if there is no magnet there.
static int64_t source_of(const sp_problem *problem, int64_t site, const int shift[3]) {
    const int64_t source = sp_before_shift(problem->grid.cells, problem->grid.periodic, site, shift);
    return source >= 0 && problem->hamiltonian.kinds[problem->hamiltonian.kind_of[source]].moment > 0 ? source : -1;
}

// The site must be magnetic.
static int64_t nearest_source(const sp_problem *problem, int64_t site, const int shift[3]) {
    int64_t source = -1;
    for (int cells[] = {shift[0], shift[1], shift[2]}; source < 0; sp_shorten_shift(cells))
        source = source_of(problem, site, cells);
    return source;
}

// In one order, however many threads wrote the terms.
static double sum_of_scratch(const sp_change *change) {
    double sum = 0;
    for (int64_t site = 0; site < change->problem->grid.sites; site++)
        sum += change->scratch[site];
    return sum;
}

// Leaves the weights of one state's texture in the scratch, and returns their sum.
static double weigh_texture(const sp_change *change, int end) {
    const int64_t sites = change->problem->grid.sites;
#pragma omp parallel for if (sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < sites; site++)
        change->scratch[site] = sp_changes_at(change, site) ? sp_twist_at(change, change->states[end], site) : 0;
    return sum_of_scratch(change);
}

static bool are_both_textured(const double amounts[2]) {
    return fmin(amounts[0], amounts[1]) > 0.2 * fmax(amounts[0], amounts[1]);
}

// The largest angle by which a shift of one cell along any axis turns a spin.
static double steepest_turn(const sp_change *change, int end) {
    const int64_t sites = change->problem->grid.sites;
    double least = 1;
#pragma omp parallel for reduction(min : least) if (sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < sites; site++)
        for (int axis = 0; axis < 3 && change->weights[site] > 0.1; axis++) {
            const int64_t other = source_of(change->problem, site, (int[]){axis == 0, axis == 1, axis == 2});
            if (other >= 0)
                least = fmin(least, sp_vector_dot(sp_order_at(change, change->states[end], site),
                                                  sp_order_at(change, change->states[end], other)));
        }
    return fmax(acos(fmax(least, -1)), 1e-3);
}

static double longest(sp_vector v) {
    return fmax(fabs(v.c[0]), fmax(fabs(v.c[1]), fabs(v.c[2])));
}

// Each is a whole cell at least.
static int steps_for(const sp_leg *leg, double turn) {
    return (int)fmin(round(longest(leg->shift)), ceil(sp_vector_length(leg->shift) * turn));
}

static void take_sample(const sp_change *change, sp_texture *s) {
    int64_t all = 0;
    for (int64_t site = 0; site < change->problem->grid.sites; site++)
        all += change->weights[site] > 0.01;
    s->count = 0;
    for (int64_t site = 0, seen = 0; site < change->problem->grid.sites; site++)
        if (change->weights[site] > 0.01 && seen++ * SP_MOST_SAMPLES >= s->count * all)
            s->sites[s->count++] = site;
}

static double share_inside(const sp_change *change, const sp_texture *s, sp_vector shift) {
    const int back[] = {-(int)round(shift.c[0]), -(int)round(shift.c[1]), -(int)round(shift.c[2])};
    double inside = 0, all = 1e-300;
    for (const int64_t *site = s->sites; site < s->sites + s->count; site++) {
        all += change->weights[*site];
        inside += source_of(change->problem, *site, back) >= 0 ? change->weights[*site] : 0;
    }
    return inside / all;
}

void sp_find_texture(const sp_change *change, sp_texture *texture) {
    *texture = (sp_texture){0};
    if (change->share > LARGEST_TEXTURE)
        return;
    const double amounts[] = {weigh_texture(change, 0), weigh_texture(change, 1)};
    texture->end = amounts[1] > amounts[0];
    texture->in_both = are_both_textured(amounts);
    texture->turn = steepest_turn(change, texture->end);
    take_sample(change, texture);
}

sp_leg sp_exit_along(const sp_change *change, const sp_texture *texture, sp_vector direction) {
    const sp_grid *grid = &change->problem->grid;
    const sp_vector cells = sp_grid_in_cells(grid, direction);
    sp_leg leg = {change, SP_EXIT, .textured = texture->end};
    if (texture->count == 0 || longest(cells) == 0)
        return leg;
    const double turn = texture->turn, stride = fmax(1, floor(0.5 / turn));
    const double furthest = fmax(grid->cells[0], fmax(grid->cells[1], grid->cells[2])) + stride;
    double clear = 0;
    for (int k = 1; k * stride <= furthest; k++) {
        leg.shift = sp_vector_mix(k * stride / longest(cells), cells, 0, cells);
        const double inside = share_inside(change, texture, leg.shift);
        clear = inside > 1 - LEFT && clear == k - 1 ? k : clear;
        if (inside < LEFT) {
            leg.steps = (int)fmax(steps_for(&leg, turn), 2);
            *(leg.textured ? &leg.last : &leg.first) = fmax(0, clear / k - (double)RUN_UP / leg.steps);
            break;
        }
    }
    return texture->in_both ? (sp_leg){change, SP_OUT_AND_IN, 2 * leg.steps, .shift = leg.shift} : leg;
}

sp_leg sp_collapse_at(const sp_change *change, const sp_texture *texture, sp_vector way) {
    sp_leg leg = {change, SP_TO_DEFECT, .normal = {{1, 0, 0}}, .sense = SP_FIXED, .textured = texture->end};
    leg.shift = sp_grid_in_cells(&change->problem->grid, way);
    const int steps = texture->count > 0 && !texture->in_both ? steps_for(&leg, texture->turn) : 0;
    leg.steps = steps > 0 ? steps + SP_STEPS_TO_SHRINK : 0;
    return leg;
}

sp_leg sp_unwinding_towards(const sp_change *change, sp_vector side) {
    if (change->share > LARGEST_TEXTURE)
        return (sp_leg){change, .kind = SP_UNWINDING};
    const double charges[] = {sp_topological_charge(change->problem, change->states[0]),
                              sp_topological_charge(change->problem, change->states[1])};
    const bool winds = fabs(charges[0] - charges[1]) > 0.5;
    return (sp_leg){change, SP_UNWINDING, winds ? 10 : 0, .normal = side,
                    .textured = fabs(charges[1]) > fabs(charges[0])};
}

sp_vector sp_way_to_vacuum(const sp_change *change) {
    const sp_hamiltonian *h = &change->problem->hamiltonian;
    sp_vector nearest = {{0}};
    for (int64_t site = 0; site < h->sites; site++) {
        const sp_vector r = sp_vector_load(change->offsets, h->sites, site);
        if (h->kinds[h->kind_of[site]].moment == 0 &&
            (longest(nearest) == 0 || sp_vector_dot(r, r) < sp_vector_dot(nearest, nearest)))
            nearest = r;
    }
    return nearest;
}

// The sum of |shifted from - to|^2 / 4, over the cores of the change.
static double mismatch(const sp_change *change, sp_vector shift) {
    const sp_hamiltonian *h = &change->problem->hamiltonian;
#pragma omp parallel for if (h->sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < h->sites; site++) {
        const int cells[] = {(int)shift.c[0], (int)shift.c[1], (int)shift.c[2]};
        const int64_t source = sp_site_can_move(h, site) ? nearest_source(change->problem, site, cells) : site;
        change->scratch[site] = 0;
        if (sp_site_can_move(h, site) && fmax(change->weights[site], change->weights[source]) > CORE)
            change->scratch[site] = (1 - sp_vector_dot(sp_order_at(change, change->states[0], source),
                                                       sp_order_at(change, change->states[1], site))) /
                                    2;
    }
    return sum_of_scratch(change);
}

// The centres give the shift roughly, since an edge may cut a texture, and steps of a cell then lower the mismatch.
sp_leg sp_carry(const sp_change *change) {
    const sp_grid *grid = &change->problem->grid;
    sp_leg leg = {change, .kind = SP_CARRY};
    sp_vector centres[2];
    double amounts[2];
    for (int end = 0; end < 2; end++) {
        amounts[end] = weigh_texture(change, end);
        centres[end] = sp_centre_of(grid, change->scratch);
    }
    if (!are_both_textured(amounts))
        return leg;
    leg.shift = sp_grid_in_cells(grid, sp_grid_wrap(grid, sp_vector_mix(1, centres[1], -1, centres[0])));
    for (int axis = 0; axis < 3; axis++)
        leg.shift.c[axis] = grid->cells[axis] > 1 ? round(leg.shift.c[axis]) : 0;
    double least = mismatch(change, leg.shift);
    for (int side = 0, unchanged = 0, moves = 0; unchanged < 6 && moves < 32; side = (side + 1) % 6, unchanged++) {
        sp_vector trial = leg.shift;
        trial.c[side / 2] += side % 2 ? 1 : -1;
        const double own = grid->cells[side / 2] > 1 ? mismatch(change, trial) : INFINITY;
        if (own < 0.9 * least) {
            leg.shift = trial;
            least = own;
            unchanged = -1;
            moves++;
        }
    }
    if (least < UNEXPLAINED * mismatch(change, (sp_vector){{0}}))
        leg.steps = steps_for(&leg, fmax(steepest_turn(change, 0), steepest_turn(change, 1)));
    return leg;
}
