// What the operations that need no neighbours do at one site: sums of fields, and geometry on the unit sphere.
#pragma once

#include "backend.h"
#include "site/table.h"

typedef struct {
    vec direction; // a unit vector, or zero between equal or opposite spins
    lanes angle;
} arc;

// The great circle from m to x. Working from the difference keeps the digits of a small angle.
SITE arc arc_between(vec m, vec x) {
    const vec difference = subtract(x, m), sideways = across(m, difference);
    const lanes squared = dot(sideways, sideways) + TINY * TINY, per_sine = lanes_inverse_sqrt(squared);
    const arc result = {scale(per_sine, sideways), lanes_atan2(squared * per_sine, (real)1 + dot(m, difference))};
    return result;
}

SITE void tangent_site(const site_table *table, const sp_tangent_job *job, int64_t site, tally *totals) {
    const vec m = vec_load(job->m, table->stride, site);
    const arc back = arc_between(m, vec_load(job->previous, table->stride, site));
    const arc ahead = arc_between(m, vec_load(job->next, table->stride, site));
    const lanes root = load(table->root + site);
    if (job->out)
        vec_store(job->out, table->stride, site,
                  add_scaled(scale((real)job->forward * root * ahead.angle, ahead.direction),
                             (real)-job->backward * root * back.angle, back.direction));
    tally_add(totals, 0, root * root * back.angle * back.angle);
    tally_add(totals, 1, root * root * ahead.angle * ahead.angle);
    tally_max(totals, 0, back.angle * back.angle);
    tally_max(totals, 1, ahead.angle * ahead.angle);
}

SITE void interpolate_site(const site_table *table, const sp_interpolate_job *job, int64_t site, tally *totals) {
    (void)totals;
    const vec a = vec_load(job->a, table->stride, site);
    const arc path = arc_between(a, vec_load(job->b, table->stride, site));
    const lanes angle = (real)job->fraction * path.angle;
    vec_store(job->out, table->stride, site,
              normalise(add_scaled(scale(lanes_cos(angle), a), lanes_sin(angle), path.direction)));
}

SITE void move_site(const site_table *table, const sp_move_job *job, int64_t site, tally *totals) {
    (void)totals;
    const lanes inverse_root = load(table->inverse_root + site);
    vec m = vec_load(job->m, table->stride, site);
    for (int k = 0; k < 2 && job->step[k]; k++)
        m = add_scaled(m, (real)job->weight[k] * inverse_root, vec_load(job->step[k], table->stride, site));
    vec_store(job->out, table->stride, site, normalise(m));
}

SITE void sum_site(const site_table *table, const sp_sum_job *job, int64_t site, tally *totals) {
    vec terms[SP_SUM_TERMS], sum = vec_zero(); // all loads come first, so that a GPU has them in flight at once
    for (int k = 0; k < SP_SUM_TERMS; k++)
        terms[k] = job->in[k] ? vec_load(job->in[k], table->stride, site) : vec_zero();
    for (int k = 0; k < SP_SUM_TERMS; k++)
        sum = add_scaled(sum, splat((real)job->weight[k]), terms[k]);
    if (job->onto)
        sum = across(vec_load(job->onto, table->stride, site), sum);
    if (job->out)
        vec_store(job->out, table->stride, site, sum);
    const lanes squared = dot(sum, sum), inverse_root = load(table->inverse_root + site);
    tally_add(totals, 0, squared);
    tally_max(totals, 0, squared * inverse_root * inverse_root);
}

SITE lanes turn_factor(const sp_turn_job *job, int64_t index) {
    const lanes factor = load((const real *)job->factors + index);
    const lanes below = factor - (real)job->colour, above = factor + (real)job->colour;
    return job->colour > 0 ? lanes_is_positive((real)0.5 - below * below) - lanes_is_positive((real)0.5 - above * above)
                           : factor;
}

SITE void turn_site(const site_table *table, const sp_turn_job *job, int64_t site, tally *totals) {
    (void)totals;
    const vec v = vec_load(job->v, table->stride, site), sideways = cross(vec_load(job->m, table->stride, site), v);
    vec_store(job->out, table->stride, site,
              add_scaled(scale(turn_factor(job, site), v), turn_factor(job, table->stride + site), sideways));
}

SITE void convert_site(const site_table *table, const sp_convert_job *job, int64_t site, tally *totals) {
    (void)totals;
    for (int64_t i = site; i < SP_COMPONENTS * table->stride; i += table->stride)
        store((real *)job->out + i, load_other((const other_real *)job->in + i));
}
