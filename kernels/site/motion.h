// The Landau-Lifshitz-Gilbert equation at one site. Heat and every spin torque enter it as fields.
#pragma once

#include "site/field.h"
#include "site/noise.h"

SITE vec factors_at(const site_table *table, const sp_advance_job *job, int field, int64_t site) {
    return vec_load((const real *)job->factors + SP_COMPONENTS * table->stride * field, table->stride, site);
}

// B = a m x p + b p, with a = a0 / (1 + asymmetry m . p): Slonczewski's torque, and the spin-orbit torque.
SITE vec injection_field(vec m, vec p, vec factors) {
    const lanes a = factors.x / ((real)1 + factors.y * dot(m, p));
    return add_scaled(scale(a, cross(m, p)), factors.z, p);
}

// `way` is 1 for the next cell, -1 for the one across a periodic boundary, and 0 for the site itself.
SITE vec neighbour(const site_table *table, const void *m, int64_t site, lanes way, int32_t step, int cells) {
    const real *x = (const real *)m + site;
    const int32_t wrap = step * (1 - cells);
    return vec_of(load_either(x, way, step, wrap), load_either(x + table->stride, way, step, wrap),
                  load_either(x + 2 * table->stride, way, step, wrap));
}

// Zhang and Li's torque: B = m x v + xi v, with v = (u . grad) m / gamma by central differences.
SITE vec drift_field(const site_table *table, const sp_advance_job *job, int64_t site, vec m, lanes xi) {
    const real *drift = (const real *)job->factors + SP_COMPONENTS * table->stride * SP_DRIFT + site;
    const real *ahead = drift + SP_COMPONENTS * table->stride, *behind = ahead + SP_COMPONENTS * table->stride;
    vec v = vec_zero();
    int32_t step = 1;
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        const int64_t at = axis * table->stride;
        const int cells = table->cells[axis];
        if (cells > 1)
            v = add_scaled(v, load(drift + at),
                           subtract(neighbour(table, job->at.m, site, load(ahead + at), step, cells),
                                    neighbour(table, job->at.m, site, load(behind + at), -step, cells)));
        step *= cells;
    }
    return add_scaled(cross(m, v), xi, v);
}

SITE vec torque_field(const site_table *table, const sp_advance_job *job, int64_t site, vec m, lanes xi) {
    vec field = vec_zero();
    UNROLLED for (int k = 0; k < SP_ZHANG_LI; k++) {
        if (job->current[k] != 0)
            field = add_scaled(field, splat((real)job->current[k]),
                               injection_field(m, factors_at(table, job, SP_INJECTIONS + 2 * k, site),
                                               factors_at(table, job, SP_INJECTIONS + 2 * k + 1, site)));
    }
    if (job->current[SP_ZHANG_LI] != 0)
        field = add_scaled(field, splat((real)job->current[SP_ZHANG_LI]), drift_field(table, job, site, m, xi));
    return field;
}

// dm/dt = -gamma / (1 + alpha^2) [m x B + alpha m x (m x B)]. On S^3 the damping is m (m . B) - B in four components.
SITE vec landau_lifshitz(vec m, vec field, lanes gamma, lanes alpha) {
    const vec torque = cross(m, field);
    const vec damping = SP_COMPONENTS == 4 ? scale(splat(-1), across(m, field)) : cross(m, torque);
    return scale(-gamma / ((real)1 + alpha * alpha), add_scaled(torque, alpha, damping));
}

SITE void advance_site(const site_table *table, const sp_advance_job *job, int64_t site, tally *totals) {
    const lanes inverse_root = load(table->inverse_root + site);
    const vec material = factors_at(table, job, SP_MATERIAL, site), m = vec_load(job->at.m, table->stride, site);
    const lanes gamma = material.x, alpha = material.y;
    vec sum = vec_zero();
    UNROLLED for (int k = 0; k < SP_EARLIER_RATES; k++) {
        if (job->earlier[k])
            sum = add_scaled(sum, splat((real)job->weight[k + 1]), vec_load(job->earlier[k], table->stride, site));
    }

    vec field = torque_field(table, job, site, m, material.z);
    if (job->at.field)
        vec_store(job->at.field, table->stride, site, field);
    field =
        add(field, add(by_kind(evaluate_rule, table, &job->at, site).field,
                       add(applied_field(table, &job->at, site), demag_field_at(table, job->at.gradient, site, m))));
    if (job->heat > 0) // Brown: each component has the variance 2 alpha kT / (gamma moment dt)
        field = add_scaled(field, (real)job->heat * inverse_root * lanes_sqrt(alpha / (gamma + TINY)),
                           gaussian(job->seed, job->stream, job->step, site));
    const vec rate = scale(load(table->root + site), landau_lifshitz(m, field, gamma, alpha));
    vec_store(job->at.gradient, table->stride, site, rate);

    sum = scale(inverse_root, add_scaled(sum, splat((real)job->weight[0]), rate));
    const vec last = job->next ? normalise(add(vec_load(job->start, table->stride, site), sum)) : m;
    if (job->next)
        vec_store(job->next, table->stride, site, last);
    const vec counted = table->fill ? scale(load(table->fill + site), last) : last;
    tally_add(totals, 0, counted.x);
    tally_add(totals, 1, counted.y);
    tally_add(totals, 2, counted.z);
    tally_max(totals, 0, dot(sum, sum));
}
