// The Hamiltonian as kernels read it: in their precision, and in tesla, that is, divided by the site's own moment.
#pragma once

#include "hamiltonian.h"
#include "site/vector.h"

#include <math.h>
#include <string.h>

// The first two are all that the preconditioner reads.
typedef struct __attribute__((aligned(16))) {
    int32_t offset; // within SP_MAX_NUMBERS
    real J, D[3];
} site_link;

typedef struct __attribute__((aligned(16))) {
    int32_t term, offset[SP_MOST_SITES - 1];
    real K[SP_MOST_CONSTANTS], axes[3][3];
} site_stencil;

typedef struct __attribute__((aligned(16))) {
    int32_t link_count, stencil_count;
    real opposing; // the sum of |J| over the antiferromagnetic links
} site_kind;

typedef struct {
    int64_t stride;
    int cells[3];
    bool has_demag;
    const site_kind *kinds;
    const site_link *links;       // links_each for each kind, of which those past its link_count do nothing
    const site_stencil *stencils; // stencils_each for each kind
    int links_each, stencils_each;
    const real *weight;       // w = moment / mean moment
    const real *root;         // sqrt(w), or 0 where the site cannot move
    const real *inverse_root; // 1 / sqrt(w), or 0 likewise
    const real *field_map;    // NULL if there is none
    const real *fill;         // likewise
    const real *own_demag;    // likewise
    const int32_t *kind_of;
} site_table;

// The part of a site's field, and of its energy over its moment, that depends on its kind.
typedef struct {
    vec field;
    lanes energy[SP_ZEEMAN];
} local_terms;

// For sites of one kind, but for the links and stencils that they lack.
typedef local_terms local_rule(const site_table *table, int32_t kind_index, link_set lacking, const void *job,
                               int64_t site);

// How many reals a site has in the table.
static inline int site_table_reals(const sp_hamiltonian *h) {
    return 3 + (h->field_map ? 3 : 0) + (h->has_cut_cells ? 1 : 0) + (h->own_demag ? SP_TENSOR_COMPONENTS : 0);
}

// The table lives in one block of memory, so that one copy takes it to a device.
static inline size_t site_table_bytes(const sp_hamiltonian *h, int64_t stride) {
    return (size_t)(h->kind_count + 1) *
               (sizeof(site_kind) + h->most_links * sizeof(site_link) + h->most_stencils * sizeof(site_stencil)) +
           (size_t)stride * (site_table_reals(h) * sizeof(real) + sizeof(int32_t));
}

static inline site_table site_table_in(const void *block, const sp_hamiltonian *h, int64_t stride) {
    site_table table;
    table.stride = stride;
    memcpy(table.cells, h->cells, sizeof table.cells);
    table.has_demag = sp_long_range_is_built(&h->long_range);
    table.links_each = h->most_links;
    table.stencils_each = h->most_stencils;
    table.kinds = (const site_kind *)block;
    table.links = (const site_link *)(table.kinds + h->kind_count + 1);
    table.stencils = (const site_stencil *)(table.links + (size_t)(h->kind_count + 1) * table.links_each);
    table.weight = (const real *)(table.stencils + (size_t)(h->kind_count + 1) * table.stencils_each);
    table.root = table.weight + stride;
    table.inverse_root = table.root + stride;
    table.field_map = h->field_map ? table.inverse_root + stride : NULL;
    table.fill = h->has_cut_cells ? table.inverse_root + (h->field_map ? 4 : 1) * stride : NULL;
    table.own_demag = h->own_demag ? table.fill + stride : NULL;
    table.kind_of = (const int32_t *)(table.weight + site_table_reals(h) * stride);
    return table;
}

static inline void site_stencil_fill(site_stencil *to, const sp_stencil *from, double per_moment) {
    to->term = from->term;
    memcpy(to->offset, from->offset, sizeof to->offset);
    for (int k = 0; k < SP_MOST_CONSTANTS; k++)
        to->K[k] = (real)(from->K[k] * per_moment);
    for (int k = 0; k < 9; k++)
        to->axes[k / 3][k % 3] = (real)from->axes[k / 3][k % 3];
}

static inline void site_kind_fill(const site_table *table, const sp_hamiltonian *h, int64_t k) {
    const sp_kind *kind = &h->kinds[k];
    site_kind *to = (site_kind *)table->kinds + k;
    site_link *links = (site_link *)table->links + k * table->links_each;
    const double per_moment = kind->moment > 0 ? 1 / kind->moment : 0;
    to->link_count = kind->link_count;
    to->stencil_count = kind->stencil_count;
    for (int s = 0; s < kind->stencil_count; s++)
        site_stencil_fill((site_stencil *)table->stencils + k * table->stencils_each + s,
                          &h->stencils[kind->first_stencil + s], per_moment);
    const sp_link *from = h->links + kind->first_link;
    for (int l = 0; l < kind->link_count; l++) {
        links[l].offset = (int32_t)from[l].offset;
        links[l].J = (real)(from[l].J * per_moment);
        to->opposing += (real)(fmax(-from[l].J, 0) * per_moment);
        for (int c = 0; c < 3; c++)
            links[l].D[c] = (real)(from[l].D[c] * per_moment);
    }
}

// Fills a zeroed block on the host. The sites past the last get one more kind, which is vacuum.
static inline void site_table_fill(void *block, const sp_hamiltonian *h, int64_t stride) {
    const site_table table = site_table_in(block, h, stride);
    for (int32_t k = 0; k < h->kind_count; k++)
        site_kind_fill(&table, h, k);
    for (int64_t i = 0; i < stride; i++)
        ((int32_t *)table.kind_of)[i] = i < h->sites ? h->kind_of[i] : h->kind_count;
    for (int64_t i = 0; i < h->sites; i++) {
        const sp_kind *kind = &h->kinds[h->kind_of[i]];
        const double w = kind->moment / h->mean_moment;
        ((real *)table.weight)[i] = (real)w;
        for (int c = 0; c < 3 && h->field_map; c++)
            ((real *)table.field_map)[c * stride + i] = (real)h->field_map[c * h->sites + i];
        if (table.fill)
            ((real *)table.fill)[i] = (real)kind->fill;
        for (int c = 0; c < SP_TENSOR_COMPONENTS && table.own_demag; c++)
            ((real *)table.own_demag)[c * stride + i] = (real)h->own_demag[c * h->sites + i];
        if (w > 0 && !kind->pinned) {
            ((real *)table.root)[i] = (real)sqrt(w);
            ((real *)table.inverse_root)[i] = (real)(1 / sqrt(w));
        }
    }
}
