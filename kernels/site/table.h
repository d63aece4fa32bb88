// The Hamiltonian as kernels read it: in their precision, and in tesla, that is, divided by the site's own moment.
#pragma once

#include "hamiltonian.h"
#include "site/vector.h"

#include <math.h>
#include <string.h>

typedef struct __attribute__((aligned(16))) {
    real J, D[3];
    int32_t offset; // within SP_MAX_SITES
    real biquadratic;
} site_link;

typedef struct __attribute__((aligned(16))) {
    int32_t link_count;
    bool has_cubic, has_biquadratic;
    real Ku1, u_axis[3];
    real opposing; // the sum of |J| over the antiferromagnetic links
    real Ku2, Kc1, Kc2, c_axes[3][3];
} site_kind;

typedef struct {
    int64_t stride;
    int cells[3];
    bool has_demag;
    const site_kind *kinds;
    const site_link *links; // links_each for each kind, of which those past its link_count do nothing
    int links_each;
    const real *weight;       // w = moment / mean moment
    const real *root;         // sqrt(w), or 0 where the site cannot move
    const real *inverse_root; // 1 / sqrt(w), or 0 likewise
    const real *field_map;    // NULL if there is none
    const int32_t *kind_of;
} site_table;

// The part of a site's field, and of its energy over its moment, that depends on its kind.
typedef struct {
    vec field;
    lanes exchange, dmi, anisotropy;
} local_terms;

// For sites of one kind, but for the links that they lack.
typedef local_terms local_rule(const site_table *table, int32_t kind_index, link_set lacking, const void *job,
                               int64_t site);

// The table lives in one block of memory, so that one copy takes it to a device.
static inline size_t site_table_bytes(const sp_hamiltonian *h, int64_t stride, int links_each) {
    return (size_t)(h->kind_count + 1) * (sizeof(site_kind) + (size_t)links_each * sizeof(site_link)) +
           (size_t)stride * ((h->field_map ? 6 : 3) * sizeof(real) + sizeof(int32_t));
}

static inline site_table site_table_in(const void *block, const sp_hamiltonian *h, int64_t stride, int links_each) {
    site_table table;
    table.stride = stride;
    memcpy(table.cells, h->cells, sizeof table.cells);
    table.has_demag = sp_long_range_is_built(&h->long_range);
    table.links_each = links_each;
    table.kinds = (const site_kind *)block;
    table.links = (const site_link *)(table.kinds + h->kind_count + 1);
    table.weight = (const real *)(table.links + (size_t)(h->kind_count + 1) * table.links_each);
    table.root = table.weight + stride;
    table.inverse_root = table.root + stride;
    table.field_map = h->field_map ? table.inverse_root + stride : NULL;
    table.kind_of = (const int32_t *)(table.inverse_root + (h->field_map ? 4 : 1) * stride);
    return table;
}

static inline void site_kind_fill(site_kind *to, site_link *links, const sp_hamiltonian *h, const sp_kind *kind) {
    const double per_moment = kind->moment > 0 ? 1 / kind->moment : 0;
    to->link_count = kind->link_count;
    to->has_cubic = kind->Kc1 != 0 || kind->Kc2 != 0;
    to->Ku1 = (real)(kind->Ku1 * per_moment);
    to->Ku2 = (real)(kind->Ku2 * per_moment);
    to->Kc1 = (real)(kind->Kc1 * per_moment);
    to->Kc2 = (real)(kind->Kc2 * per_moment);
    for (int c = 0; c < 3; c++) {
        to->u_axis[c] = (real)kind->u_axis[c];
        for (int axis = 0; axis < 3; axis++)
            to->c_axes[axis][c] = (real)kind->c_axes[axis][c];
    }
    const sp_link *from = h->links + kind->first_link;
    for (int l = 0; l < kind->link_count; l++) {
        links[l].offset = (int32_t)from[l].offset;
        links[l].J = (real)(from[l].J * per_moment);
        links[l].biquadratic = (real)(from[l].biquadratic * per_moment);
        to->has_biquadratic = to->has_biquadratic || from[l].biquadratic != 0;
        to->opposing += (real)(fmax(-from[l].J, 0) * per_moment);
        for (int c = 0; c < 3; c++)
            links[l].D[c] = (real)(from[l].D[c] * per_moment);
    }
}

// Fills a zeroed block on the host. The sites past the last get one more kind, which is vacuum.
static inline void site_table_fill(void *block, const sp_hamiltonian *h, int64_t stride, int links_each) {
    const site_table table = site_table_in(block, h, stride, links_each);
    for (int32_t k = 0; k < h->kind_count; k++)
        site_kind_fill((site_kind *)table.kinds + k, (site_link *)table.links + (size_t)k * table.links_each, h,
                       &h->kinds[k]);
    for (int64_t i = 0; i < stride; i++)
        ((int32_t *)table.kind_of)[i] = i < h->sites ? h->kind_of[i] : h->kind_count;
    for (int64_t i = 0; i < h->sites; i++) {
        const sp_kind *kind = &h->kinds[h->kind_of[i]];
        const double w = kind->moment / h->mean_moment;
        ((real *)table.weight)[i] = (real)w;
        for (int c = 0; c < 3 && h->field_map; c++)
            ((real *)table.field_map)[c * stride + i] = (real)h->field_map[c * h->sites + i];
        if (w > 0 && !kind->pinned) {
            ((real *)table.root)[i] = (real)sqrt(w);
            ((real *)table.inverse_root)[i] = (real)(1 / sqrt(w));
        }
    }
}
