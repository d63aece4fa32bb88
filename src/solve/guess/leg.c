#include "solve/guess/leg.h"

#include "base/constants.h"
#include "solve/device/energy.h"

// A front starts and ends so many widths beyond the last site.
static const double MARGIN = 2.5;
// Spins that are nearer to opposite than about this many radians go the way round that the leg asks for.
static const double PREFERENCE = 0.5;
// A rotation along a mode takes that way wherever spins change much, and so may pass a third minimum.
static const double DETOUR = 4;

// How far a site lies along the front's way, and the front's normal there.
static double place_of(const sp_leg *leg, int64_t site, sp_vector *normal) {
    const sp_grid *grid = &leg->change->problem->grid;
    const sp_vector r = sp_vector_load(leg->change->offsets, grid->sites, site);
    *normal = leg->normal;
    if (leg->kind == SP_PLANE || leg->kind == SP_ROTATION)
        return sp_vector_dot(r, leg->normal);
    sp_vector out = sp_grid_wrap(grid, sp_vector_mix(1, r, -1, leg->centre));
    out = leg->kind == SP_SLAB ? sp_vector_mix(sp_vector_dot(out, leg->normal), leg->normal, 0, out) : out;
    const double length = sqrt(sp_vector_dot(out, out)), way = leg->inwards ? -1 : 1;
    *normal = length > 1e-6 * leg->change->step ? sp_vector_mix(way / length, out, 0, out) : leg->normal;
    return way * length;
}

void sp_leg_fit(sp_leg *leg) {
    double least = INFINITY, most = -INFINITY;
    sp_vector normal;
    for (int64_t site = 0; site < leg->change->problem->grid.sites; site++)
        if (leg->change->weights[site] > 0.02) {
            const double place = place_of(leg, site, &normal);
            least = fmin(least, place);
            most = fmax(most, place);
        }
    leg->span[0] = least - MARGIN * leg->width;
    leg->span[1] = most + MARGIN * leg->width;
    leg->steps = most >= least ? (int)ceil((leg->span[1] - leg->span[0]) / leg->width) : 0;
}

sp_vector sp_neel_sense(sp_vector axis, sp_vector normal) {
    const sp_vector choices[] = {normal, {{1, 0, 0}}, {{0, 1, 0}}};
    sp_vector part = {{0}};
    for (int k = 0; k < 3 && sp_vector_dot(part, part) < 0.02; k++)
        part = sp_vector_mix(1, choices[k], -sp_vector_dot(choices[k], axis), axis);
    return sp_vector_unit(part);
}

// The way round for the order parameter.
static sp_vector wanted_way(const sp_leg *leg, int64_t site, sp_vector normal) {
    const sp_change *change = leg->change;
    if (leg->sense == SP_PATTERN)
        return sp_vector_mix(cos(leg->angle), sp_order_at(change, leg->pattern, site), 0, normal);
    const sp_vector neel = sp_neel_sense(change->axis, leg->sense == SP_FIXED ? leg->normal : normal);
    const sp_vector bloch = sp_vector_cross(change->axis, neel);
    const sp_vector r = sp_vector_load(change->offsets, change->problem->grid.sites, site);
    const double core = 1.5 * change->step, c = cos(leg->angle), s = sin(leg->angle);
    if (leg->sense == SP_VORTEX)
        return sp_vector_mix(c * sp_vector_dot(r, change->axis), neel, s * core, bloch);
    if (leg->sense == SP_CURL)
        return sp_vector_mix(c, sp_vector_cross(change->axis, r), s * core, neel);
    return sp_vector_mix(c, neel, s, bloch);
}

// With u the distance past the site in widths, a wall has cos(theta) = -tanh(u) and sin(theta) = 1 / cosh(u).
static sp_spin front_at(const sp_leg *leg, int64_t site, double t) {
    const sp_change *change = leg->change;
    const sp_spin from = sp_order_spin_at(change, change->states[0], site),
                  to = sp_order_spin_at(change, change->states[1], site);
    sp_vector normal;
    const double place = place_of(leg, site, &normal);
    const double u = leg->kind == SP_ROTATION ? atanh(sp_clamp(-cos(SP_PI * t), -1 + 1e-12, 1 - 1e-12))
                                              : (leg->span[0] + t * (leg->span[1] - leg->span[0]) - place) / leg->width;
    if (fabs(u) > 8 || change->weights[site] == 0)
        return u < 0 ? from : to;
    const sp_vector turn = sp_vector_unit(sp_vector_mix(1, from.m, -1, to.m));
    sp_vector wanted = sp_vector_unit(wanted_way(leg, site, normal));
    wanted = sp_vector_mix(1, wanted, -sp_vector_dot(wanted, turn), turn);
    const double preference = leg->sense == SP_PATTERN ? DETOUR : PREFERENCE;
    const sp_spin middle = sp_spin_unit(
        sp_spin_mix(1, sp_spin_mix(1, from, 1, to), preference * change->weights[site], (sp_spin){wanted, 0}));
    return sp_spin_mix(fabs(tanh(u)), u < 0 ? from : to, 1 / cosh(u), middle);
}

int64_t sp_site_before_shift(const sp_problem *problem, int64_t site, const int shift[3]) {
    const sp_grid *grid = &problem->grid;
    int cell[3], atom = sp_grid_cell(grid, site, cell);
    for (int axis = 0; axis < 3; axis++) {
        const int before = cell[axis] - shift[axis];
        cell[axis] = (before % grid->cells[axis] + grid->cells[axis]) % grid->cells[axis];
        if (cell[axis] != before && !grid->periodic[axis])
            return -1;
    }
    const int64_t source = sp_grid_site(grid, cell, atom);
    return problem->hamiltonian.kinds[problem->hamiltonian.kind_of[source]].moment > 0 ? source : -1;
}

int64_t sp_nearest_source(const sp_problem *problem, int64_t site, const int shift[3]) {
    int64_t source = -1;
    for (int cells[] = {shift[0], shift[1], shift[2]}; source < 0;) {
        source = sp_site_before_shift(problem, site, cells);
        for (int axis = 0; axis < 3; axis++)
            cells[axis] = cells[axis] * 7 / 8;
    }
    return source;
}

// The state without the texture, plus the shifted difference between the two.
static sp_spin exit_at(const sp_leg *leg, int64_t site, const int shift[3]) {
    const sp_change *change = leg->change;
    const double *with = change->states[leg->textured], *without = change->states[!leg->textured];
    const int64_t source = sp_site_before_shift(change->problem, site, shift);
    const sp_spin plain = sp_order_spin_at(change, without, site);
    return source < 0 ? plain
                      : sp_spin_mix(1, plain, 1,
                                    sp_spin_mix(1, sp_order_spin_at(change, with, source), -1,
                                                sp_order_spin_at(change, without, source)));
}

// First the texture's tilt from the other state turns to one side everywhere, and then it falls to nothing.
static sp_spin unwinding_at(const sp_leg *leg, int64_t site, double t) {
    const sp_change *change = leg->change;
    const sp_spin with = sp_order_spin_at(change, change->states[leg->textured], site),
                  without = sp_order_spin_at(change, change->states[!leg->textured], site);
    const double s = 2 * (leg->textured ? 1 - t : t), tilt = acos(sp_clamp(sp_spin_dot(with, without), -1, 1));
    const double angle = tilt * fmin(1, 2 - s), blend = fmin(s, 1);
    return sp_spin_mix(
        1 - blend, with, blend,
        sp_spin_mix(cos(angle), without, sin(angle), (sp_spin){sp_neel_sense(without.m, leg->normal), 0}));
}

// A blend of both states, each shifted to the texture's present place. Beyond the sample's edge the other one serves.
// What they share, such as the twist at an edge, stays where it is.
static sp_spin carry_at(const sp_leg *leg, int64_t site, double t, int shifts[2][3]) {
    const sp_change *change = leg->change;
    sp_spin sum = {0};
    for (int end = 0; end < 2; end++) {
        const int64_t source = sp_site_before_shift(change->problem, site, shifts[end]);
        const bool stays = source < 0 || !(sp_changes_at(change, site) || sp_changes_at(change, source));
        sum = sp_spin_mix(1, sum, (end ? t : 1 - t) * (source < 0 ? 1e-6 : 1),
                          sp_order_spin_at(change, change->states[end], stays ? site : source));
    }
    return sum;
}

static sp_spin order_at(const sp_leg *leg, int64_t site, double t, int shifts[2][3]) {
    const sp_change *change = leg->change;
    switch (leg->kind) {
    case SP_EXIT:
        return exit_at(leg, site, shifts[0]);
    case SP_OUT_AND_IN:
        return sp_order_spin_at(change, change->states[t > 0.5], sp_nearest_source(change->problem, site, shifts[0]));
    case SP_UNWINDING:
        return unwinding_at(leg, site, t);
    case SP_CARRY:
        return carry_at(leg, site, t, shifts);
    default:
        return front_at(leg, site, t);
    }
}

void sp_leg_state(const sp_leg *leg, double t, double *m) {
    const sp_change *change = leg->change;
    const sp_hamiltonian *h = &change->problem->hamiltonian;
    const double part = leg->kind == SP_OUT_AND_IN              ? 1 - fabs(2 * t - 1)
                        : leg->kind == SP_EXIT && leg->textured ? 1 - t
                                                                : t;
    int shifts[2][3];
    for (int axis = 0; axis < 3; axis++) {
        shifts[0][axis] = (int)round(part * leg->shift.c[axis]);
        shifts[1][axis] = shifts[0][axis] - (int)round(leg->shift.c[axis]);
    }
#pragma omp parallel for if (h->sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < h->sites; site++) {
        sp_spin spin = sp_spin_load(&change->problem->grid, change->states[0], site);
        if (sp_site_can_move(h, site)) {
            const sp_spin order = order_at(leg, site, t, shifts);
            const double length = sqrt(sp_spin_dot(order, order));
            spin = length > 1e-12 ? sp_spin_mix(change->signs[site] / length, order, 0, order) : spin;
        }
        sp_spin_store(&change->problem->grid, m, site, spin);
    }
}

double sp_leg_energy(sp_solver *solver, const sp_leg *leg, double t) {
    sp_leg_state(leg, t, leg->change->scratch);
    const double energy = sp_energy_of_state(solver, leg->change->scratch);
    return sp_solver_poll(solver) ? energy : INFINITY;
}
