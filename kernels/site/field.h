// What the operations that reach along links do at one site: the field, the Hessian, the preconditioner's step.
// Where there is demag, the back end has already put its field into the job's output.
#pragma once

#include "backend.h"
#include "site/table.h"

#include "every_term.h"

// The back end's way to apply a rule to the kinds of the sites in its lanes.
SITE local_terms by_kind(local_rule rule, const site_table *table, const void *job, int64_t site);

SITE local_terms terms_of_field(vec field) {
    const local_terms terms = {field, {splat(0)}};
    return terms;
}

// The sum with the field of link l, on the sites that have it. A kind's stencils are counted after its links, and
// then its `opposing`.
SITE vec add_link(vec sum, link_set lacking, int l, vec field) {
    const vec v = {add_if_linked(sum.x, lacking, l, field.x), add_if_linked(sum.y, lacking, l, field.y),
                   add_if_linked(sum.z, lacking, l, field.z), FOURTH(add_if_linked(sum.w, lacking, l, field.w))};
    return v;
}

// Adds a stencil's field, and the share of its energy that falls to each of its sites.
#define ADD_FIELD(name, sites, reported, ...)                                                                          \
    case SP_STENCIL_##name:                                                                                            \
        UNROLLED for (int k = 1; k < (sites); k++) m[k] =                                                              \
            vec_load_beside(state, table->stride, site, s->offset[k - 1]);                                             \
        terms->field = add_link(terms->field, lacking, l, name##_field(s, m, &energy));                                \
        terms->energy[reported] = add_if_linked(terms->energy[reported], lacking, l, (real)(1.0 / (sites)) * energy);  \
        break;

SITE void add_stencil(const site_table *table, const site_stencil *s, link_set lacking, int l, const void *state,
                      int64_t site, vec own, local_terms *terms) {
    vec m[SP_MOST_SITES];
    lanes energy;
    m[0] = own;
    switch (s->term) {
        SP_STENCIL_TERMS(ADD_FIELD, )
    default:
        __builtin_unreachable();
    }
}

SITE local_terms evaluate_rule(const site_table *table, int32_t kind_index, link_set lacking, const void *job,
                               int64_t site) {
    const site_kind *kind = &table->kinds[kind_index];
    const void *state = ((const sp_evaluate_job *)job)->m;
    const vec m = vec_load(state, table->stride, site);
    const site_link *links = table->links + (int64_t)kind_index * table->links_each;
    vec exchange = vec_zero(), dmi = vec_zero();
    for (int l = 0; l < LINK_COUNT(table, kind); l++) {
        const site_link link = links[l];
        const vec other = vec_load_beside(state, table->stride, site, link.offset);
        exchange = add_link(exchange, lacking, l, exchange_field(&link, m, other));
        dmi = add_link(dmi, lacking, l, dmi_field(&link, other));
    }
    local_terms terms = terms_of_field(add(exchange, dmi));
    terms.energy[SP_EXCHANGE] = (real)-0.5 * dot(m, exchange);
    terms.energy[SP_DMI] = (real)-0.5 * dot(m, dmi);
    const site_stencil *stencils = table->stencils + (int64_t)kind_index * table->stencils_each;
    ROLLED for (int s = 0; s < kind->stencil_count; s++)
        add_stencil(table, &stencils[s], lacking, kind->link_count + s, state, site, m, &terms);
    return terms;
}

SITE vec applied_field(const site_table *table, const sp_evaluate_job *job, int64_t site) {
    const vec uniform =
        vec_of(splat((real)job->applied[0]), splat((real)job->applied[1]), splat((real)job->applied[2]));
    return table->field_map ? add(uniform, vec_load_in_space(table->field_map, table->stride, site)) : uniform;
}

// The convolution's field at the site, which `convolved` holds, and what a cut shape adds to it for the vector v.
SITE vec demag_field_at(const site_table *table, const void *convolved, int64_t site, vec v) {
    const vec field = table->has_demag ? vec_load_in_space(convolved, table->stride, site) : vec_zero();
    if (!table->own_demag)
        return field;
    const vec diagonal = vec_load_in_space(table->own_demag, table->stride, site),
              off = vec_load_in_space(table->own_demag + SP_XY * table->stride, table->stride, site); // xy, xz, yz
    return add(field, vec_of(diagonal.x * v.x + off.x * v.y + off.y * v.z, off.x * v.x + diagonal.y * v.y + off.z * v.z,
                             off.y * v.x + off.z * v.y + diagonal.z * v.z));
}

SITE void evaluate_site(const site_table *table, const sp_evaluate_job *job, int64_t site, tally *totals) {
    const local_terms local = by_kind(evaluate_rule, table, job, site);
    const vec m = vec_load(job->m, table->stride, site);
    const vec applied = applied_field(table, job, site), demag = demag_field_at(table, job->gradient, site, m);
    const vec field = add(local.field, add(applied, demag));
    const lanes w = load(table->weight + site), root = load(table->root + site);
    const vec gradient = scale(-root, across(m, field));
    vec_store(job->gradient, table->stride, site, gradient);
    if (job->field)
        vec_store(job->field, table->stride, site, field);

    const vec torque = scale(load(table->inverse_root + site), gradient);
    UNROLLED for (int term = 0; term < SP_ZEEMAN; term++) tally_add(totals, term, w * local.energy[term]);
    tally_add(totals, SP_ZEEMAN, -w * dot(m, applied));
    tally_add(totals, SP_DEMAG, (real)-0.5 * w * dot(m, demag));
    tally_max(totals, 0, dot(torque, torque));
}

// A tangent field's own vector at site + offset.
SITE vec unweighted(const site_table *table, const void *tangent_field, int64_t site, int32_t offset) {
    return scale(load_beside(table->inverse_root + site, offset),
                 vec_load_beside(tangent_field, table->stride, site, offset));
}

#define ADD_FIELD_CHANGE(name, sites, ...)                                                                             \
    case SP_STENCIL_##name:                                                                                            \
        UNROLLED for (int k = 1; k < (sites); k++) {                                                                   \
            m[k] = vec_load_beside(job->m, table->stride, site, s->offset[k - 1]);                                     \
            v[k] = unweighted(table, job->v, site, s->offset[k - 1]);                                                  \
        }                                                                                                              \
        return add_link(sum, lacking, l, name##_field_change(s, m, v));

SITE vec add_stencil_change(const site_table *table, const site_stencil *s, link_set lacking, int l,
                            const sp_hessian_job *job, int64_t site, vec own, vec own_change, vec sum) {
    vec m[SP_MOST_SITES], v[SP_MOST_SITES];
    m[0] = own;
    v[0] = own_change;
    switch (s->term) {
        SP_STENCIL_TERMS(ADD_FIELD_CHANGE, )
    default:
        __builtin_unreachable();
    }
}

SITE local_terms hessian_rule(const site_table *table, int32_t kind_index, link_set lacking, const void *any_job,
                              int64_t site) {
    const site_kind *kind = &table->kinds[kind_index];
    const sp_hessian_job *job = (const sp_hessian_job *)any_job;
    const vec m = vec_load(job->m, table->stride, site), v = unweighted(table, job->v, site, 0);
    const site_link *links = table->links + (int64_t)kind_index * table->links_each;
    const site_stencil *stencils = table->stencils + (int64_t)kind_index * table->stencils_each;
    vec change = vec_zero();
    for (int l = 0; l < LINK_COUNT(table, kind); l++) {
        const site_link link = links[l];
        const vec other = unweighted(table, job->v, site, link.offset);
        change = add_link(change, lacking, l, add(exchange_field(&link, v, other), dmi_field(&link, other)));
    }
    ROLLED for (int s = 0; s < kind->stencil_count; s++) change =
        add_stencil_change(table, &stencils[s], lacking, kind->link_count + s, job, site, m, v, change);
    return terms_of_field(change);
}

// H v = (m . B) v - dB[v], across m. The first term is the curvature of the sphere.
SITE void hessian_site(const site_table *table, const sp_hessian_job *job, int64_t site, tally *totals) {
    (void)totals;
    vec change = by_kind(hessian_rule, table, job, site).field;
    if (table->has_demag)
        change = add(change, demag_field_at(table, job->out, site, unweighted(table, job->v, site, 0)));
    const vec m = vec_load(job->m, table->stride, site);
    const vec curvature =
        scale(dot(m, vec_load(job->field, table->stride, site)), vec_load(job->v, table->stride, site));
    vec_store(job->out, table->stride, site, across(m, add_scaled(curvature, -load(table->root + site), change)));
}

SITE local_terms chebyshev_rule(const site_table *table, int32_t kind_index, link_set lacking, const void *any_job,
                                int64_t site) {
    const site_kind *kind = &table->kinds[kind_index];
    const site_link *links = table->links + (int64_t)kind_index * table->links_each;
    const sp_chebyshev_job *job = (const sp_chebyshev_job *)any_job;
    const vec own =
        job->current ? vec_load(job->current, table->stride, site) : unweighted(table, job->source, site, 0);
    vec field = add_link(vec_zero(), lacking, kind->link_count + kind->stencil_count,
                         scale(splat((real)-job->diagonal_shift * kind->opposing), own));
    if (job->current) {
        for (int l = 0; l < LINK_COUNT(table, kind); l++)
            field = add_link(
                field, lacking, l,
                exchange_field(&links[l], own, vec_load_beside(job->current, table->stride, site, links[l].offset)));
    } else {
        for (int l = 0; l < LINK_COUNT(table, kind); l++)
            field = add_link(field, lacking, l,
                             exchange_field(&links[l], own, unweighted(table, job->source, site, links[l].offset)));
    }
#if SP_COMPONENTS == 4
    const site_stencil *stencils = table->stencils + (int64_t)kind_index * table->stencils_each;
    ROLLED for (int s = 0; s < kind->stencil_count; s++) {
        if (stencils[s].term == SP_STENCIL_kappa)
            field = add_link(field, lacking, kind->link_count + s, kappa_field_change(&stencils[s], &own, &own));
    }
#endif
    return terms_of_field(add_scaled(scale(splat((real)job->of_current), own), splat((real)job->of_exchange), field));
}

SITE void chebyshev_site(const site_table *table, const sp_chebyshev_job *job, int64_t site, tally *totals) {
    (void)totals;
    const vec source = job->source ? vec_load(job->source, table->stride, site) : vec_zero();
    const lanes inverse_root = load(table->inverse_root + site);
    const vec u =
        add_scaled(by_kind(chebyshev_rule, table, job, site).field, (real)job->of_source * inverse_root, source);
    vec_store(job->out, table->stride, site,
              job->onto ? scale(load(table->root + site), across(vec_load(job->onto, table->stride, site), u))
                        : scale(lanes_is_positive(inverse_root), u)); // pinned sites stay at zero
}
