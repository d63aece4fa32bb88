// The formulas of first guesses. They are for the order parameter, which is the spin times its sublattice's sign.
#pragma once

#include "site/sphere.h"

// Spins that are nearer to opposite than about this many radians go the way round that the leg asks for.
#define PREFERENCE 0.5
// A rotation along a mode takes that way wherever spins change much, and so may pass a third minimum.
#define DETOUR 4.0
// Widths, beyond which a front leaves spins as they are; and steps, the radius of a vortex's core.
#define FRONT_REACH 8.0
#define VORTEX_CORE 1.5

// a where x > 0, and b elsewhere.
SITE vec where_positive(lanes x, vec a, vec b) {
    const lanes yes = lanes_is_positive(x);
    return add_scaled(scale(yes, a), (real)1 - yes, b);
}

SITE vec direction_of(const double v[3]) {
    return vec_of(splat((real)v[0]), splat((real)v[1]), splat((real)v[2]));
}

SITE vec order_at(const site_table *table, const sp_leg_job *job, const void *field, int64_t site) {
    return scale(load((const real *)job->signs + site), vec_load(field, table->stride, site));
}

SITE lanes change_between(vec from, vec to) {
    return dot(subtract(from, to), subtract(from, to)) / (real)4;
}

// The sense of a Neel wall with this normal: the unit vector across the axis that is nearest to it.
SITE vec neel_sense(vec axis, vec normal) {
    vec part = across(axis, normal);
    for (int k = 0; k < 2; k++)
        part = where_positive(dot(part, part) - (real)0.02, part,
                              across(axis, vec_of(splat((real)(1 - k)), splat((real)k), splat(0))));
    return normalise(part);
}

SITE vec wanted_way(const site_table *table, const sp_leg_job *job, int64_t site, vec r, vec normal) {
    const lanes c = splat((real)job->cosine), s = splat((real)job->sine);
    if (job->sense == SP_PATTERN)
        return scale(c, order_at(table, job, job->pattern, site));
    const vec axis = direction_of(job->axis);
    const vec neel = neel_sense(axis, job->sense == SP_FIXED ? direction_of(job->normal) : normal);
    if (job->sense == SP_VORTEX)
        return add_scaled(scale(c * dot(r, axis), neel), s * (real)VORTEX_CORE, cross(axis, neel));
    if (job->sense == SP_CURL)
        return add_scaled(scale(c, cross(axis, r)), s * (real)VORTEX_CORE, neel);
    return add_scaled(scale(c, neel), s, cross(axis, neel));
}

// With u the distance past the site in widths, a wall has cos(theta) = -tanh(u) and sin(theta) = 1 / cosh(u).
SITE vec front_at(const site_table *table, const sp_leg_job *job, int64_t site, vec from, vec to) {
    const vec r = vec_load_in_space(job->offsets, table->stride, site);
    vec normal = direction_of(job->normal);
    lanes place = dot(r, normal);
    if (job->kind == SP_SLAB || job->kind == SP_BALL) {
        const vec out = job->kind == SP_SLAB ? scale(place, normal) : r;
        const lanes length = lanes_sqrt(dot(out, out));
        normal = where_positive(length - (real)1e-6, scale(splat((real)job->outwards), normalise(out)), normal);
        place = (real)job->outwards * length;
    }
    const lanes u = (real)job->place - (real)job->per_width * place, size = lanes_sqrt(u * u);
    const lanes within = lanes_is_positive((real)FRONT_REACH - size), decay = within * lanes_exp(-within * size);
    const vec wanted = across(normalise(subtract(from, to)), normalise(wanted_way(table, job, site, r, normal)));
    const lanes preference = (real)(job->sense == SP_PATTERN ? DETOUR : PREFERENCE) * change_between(from, to);
    const vec middle = normalise(add_scaled(add(from, to), preference, wanted));
    return add_scaled(scale((real)1 - decay * decay, where_positive(-u, from, to)), (real)2 * decay, middle);
}

// Both states' order parameters, shifted by whole cells. Where that finds no magnet they are zero, or with `nearest`
// come from a shorter shift.
SITE void shift_states(const site_table *table, const sp_leg_job *job, int64_t site, const int shift[3], bool nearest,
                       vec shifted[2]) {
    real values[2][SP_COMPONENTS * LANES] = {{0}};
    for (int lane = 0; lane < LANES; lane++) {
        int cells[3] = {shift[0], shift[1], shift[2]};
        if (table->root[site + lane] == 0)
            continue;
        int64_t source = sp_before_shift(table->cells, job->periodic, site + lane, cells);
        while (nearest && (source < 0 || table->weight[source] == 0)) {
            sp_shorten_shift(cells);
            source = sp_before_shift(table->cells, job->periodic, site + lane, cells);
        }
        for (int end = 0; end < 2 && source >= 0; end++)
            for (int c = 0; c < SP_COMPONENTS; c++)
                values[end][c * LANES + lane] =
                    ((const real *)job->signs)[source] * ((const real *)job->states[end])[c * table->stride + source];
    }
    for (int end = 0; end < 2; end++)
        shifted[end] = vec_load(values[end], LANES, 0);
}

// The state without the texture, plus the shifted difference between the two. If both have one, the state moves whole.
SITE vec exit_at(const site_table *table, const sp_leg_job *job, int64_t site, vec from, vec to) {
    vec shifted[2];
    shift_states(table, job, site, job->shifts[0], job->kind != SP_EXIT, shifted);
    if (job->kind == SP_OUT_AND_IN)
        return job->t > 0.5 ? shifted[1] : shifted[0];
    return job->textured ? add(from, subtract(shifted[1], shifted[0])) : add(to, subtract(shifted[0], shifted[1]));
}

// First the texture's tilt from the other state turns to one side everywhere, and then it falls to nothing.
SITE vec unwinding_at(const sp_leg_job *job, vec with, vec without) {
    const real s = (real)(2 * (job->textured ? 1 - job->t : job->t)), share = s < 1 ? s : 1;
    const lanes angle = arc_between(without, with).angle * (s < 1 ? 1 : 2 - s);
    const vec side = neel_sense(without, direction_of(job->normal));
    return add_scaled(scale(splat(1 - share), with), splat(share),
                      add_scaled(scale(lanes_cos(angle), without), lanes_sin(angle), side));
}

// A blend of both states, each shifted to the texture's present place. Beyond the sample's edge the other one serves.
// What they share, such as the twist at an edge, stays where it is.
SITE vec carry_at(const site_table *table, const sp_leg_job *job, int64_t site, vec from, vec to) {
    vec sum = vec_zero(), shifted[2];
    for (int end = 0; end < 2; end++) {
        shift_states(table, job, site, job->shifts[end], false, shifted);
        const lanes inside = lanes_is_positive(dot(shifted[0], shifted[0]));
        const lanes changes = lanes_is_positive(change_between(from, to) - (real)SP_CHANGES) +
                              lanes_is_positive(change_between(shifted[0], shifted[1]) - (real)SP_CHANGES);
        sum = add_scaled(sum, (real)(end ? job->t : 1 - job->t) * (inside + (real)1e-6 * ((real)1 - inside)),
                         where_positive(inside * changes, end ? shifted[1] : shifted[0], end ? to : from));
    }
    return sum;
}

SITE vec order_on_leg(const site_table *table, const sp_leg_job *job, int64_t site, vec from, vec to) {
    if (job->kind == SP_UNWINDING)
        return unwinding_at(job, job->textured ? to : from, job->textured ? from : to);
    if (job->kind == SP_CARRY)
        return carry_at(table, job, site, from, to);
    if (job->kind > SP_BALL) {
        const vec carried = normalise(exit_at(table, job, site, from, to));
        if (job->kind != SP_TO_DEFECT)
            return carried;
        from = job->textured ? from : carried;
        to = job->textured ? carried : to;
    }
    return front_at(table, job, site, from, to);
}

SITE void leg_site(const site_table *table, const sp_leg_job *job, int64_t site, tally *totals) {
    (void)totals;
    const vec from = order_at(table, job, job->states[0], site);
    const vec order = order_on_leg(table, job, site, from, order_at(table, job, job->states[1], site));
    const lanes moves = load(table->root + site) * lanes_is_positive(dot(order, order) - (real)1e-24);
    vec_store(job->out, table->stride, site,
              scale(load((const real *)job->signs + site), where_positive(moves, normalise(order), from)));
}
