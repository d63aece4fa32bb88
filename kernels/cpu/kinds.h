// The kinds of the sites in a register.
//
// Most registers hold one kind. At an edge they hold several, but usually one of these covers the others, which only
// lack some of its links and stencils. Cut cells and periodic edges have a blend. In all these cases, one pass serves
// the whole register.
#pragma once

#include "cpu/blends.h"
#include "site/field.h"

enum { NO_COVER = -1, MOST_COVERED_LINKS = 31 };

typedef struct {
    int32_t cover;           // a kind
    bool complete;           // no site lacks any of its links or stencils
    const site_blend *blend; // only without a cover; may be NULL
} register_kind;

typedef struct {
    site_table sites; // first, since by_kind is given only this
    const register_kind *registers;
    const int32_t *lacking; // for each site, a bit for each link and stencil of its register's cover
} cpu_table;

// Without a cover, each further run of a kind overwrites the lanes from its start on.
SITE local_terms by_runs(local_rule rule, const site_table *table, const void *job, int64_t site) {
    const int32_t *kinds = table->kind_of + site;
    local_terms terms = terms_of_field(vec_zero());
    for (int lane = 0; lane < LANES; lane++) {
        if (lane > 0 && kinds[lane] == kinds[lane - 1])
            continue;
        const local_terms next = rule(table, kinds[lane], (link_set){0}, job, site);
        const lane_mask later = lane_numbers() >= splat((real)lane);
        terms.field.x = lanes_select(later, next.field.x, terms.field.x);
        terms.field.y = lanes_select(later, next.field.y, terms.field.y);
        terms.field.z = lanes_select(later, next.field.z, terms.field.z);
        FOURTH(terms.field.w = lanes_select(later, next.field.w, terms.field.w);)
        UNROLLED for (int k = 0; k < SP_ZEEMAN; k++) terms.energy[k] =
            lanes_select(later, next.energy[k], terms.energy[k]);
    }
    return terms;
}

SITE local_terms by_blend(local_rule rule, const site_table *table, const site_blend *b, const void *job,
                          int64_t site) {
    site_table own = *table;
    own.kinds = b;
    own.links = blend_links(b);
    own.stencils = blend_stencils(b);
    return rule(&own, 0, (link_set){true, .factors = blend_factors(b)}, job, site);
}

SITE local_terms by_kind(local_rule rule, const site_table *table, const void *job, int64_t site) {
    const cpu_table *own = (const cpu_table *)table;
    const register_kind kind = own->registers[(uint64_t)site / LANES];
    if (__builtin_expect(kind.complete, true))
        return rule(table, kind.cover, (link_set){0}, job, site);
    if (kind.blend)
        return by_blend(rule, table, kind.blend, job, site);
    return kind.cover == NO_COVER ? by_runs(rule, table, job, site)
                                  : rule(table, kind.cover, load_link_set(own->lacking + site), job, site);
}

// The bits of the items in `all` that `some` lacks; NO_COVER if it has others.
static inline int32_t items_lacking(const void *all, int all_count, const void *some, int count, size_t size) {
    int32_t lacking = 0, found = 0;
    for (int k = 0; k < all_count; k++)
        if (found < count && memcmp((const char *)all + k * size, (const char *)some + found * size, size) == 0)
            found++;
        else
            lacking |= 1 << k;
    return found == count ? lacking : NO_COVER;
}

static inline int item_count(const site_kind *kind) {
    return kind->link_count + kind->stencil_count;
}

static inline int32_t links_lacking(const site_table *table, int64_t cover, int64_t kind, bool vacuum) {
    const site_kind *all = &table->kinds[cover], *some = &table->kinds[kind];
    if (item_count(all) > MOST_COVERED_LINKS || (!vacuum && all->opposing != some->opposing))
        return NO_COVER;
    const int32_t links = items_lacking(table->links + cover * table->links_each, all->link_count,
                                        table->links + kind * table->links_each, some->link_count, sizeof(site_link));
    const int32_t stencils =
        items_lacking(table->stencils + cover * table->stencils_each, all->stencil_count,
                      table->stencils + kind * table->stencils_each, some->stencil_count, sizeof(site_stencil));
    return links == NO_COVER || stencils == NO_COVER ? NO_COVER : links | stencils << all->link_count;
}

static inline register_kind cover_register(const site_table *table, int64_t site, int32_t *lacking) {
    const int32_t *kinds = table->kind_of + site;
    int best = 0;
    for (int lane = 1; lane < LANES; lane++)
        if (item_count(&table->kinds[kinds[lane]]) > item_count(&table->kinds[kinds[best]]) ||
            table->weight[site + best] == 0)
            best = lane;
    bool complete = true;
    for (int lane = 0; lane < LANES; lane++) {
        if (kinds[lane] == kinds[best])
            continue;
        lacking[lane] = links_lacking(table, kinds[best], kinds[lane], table->weight[site + lane] == 0);
        if (lacking[lane] == NO_COVER)
            return (register_kind){.cover = NO_COVER};
        complete = complete && lacking[lane] == 0;
    }
    return (register_kind){kinds[best], complete, NULL};
}

static inline size_t cpu_table_bytes(const sp_hamiltonian *h, int64_t stride) {
    return site_table_bytes(h, stride) + stride / LANES * sizeof(register_kind) + stride * sizeof(int32_t);
}

static inline cpu_table cpu_table_in(const void *block, const sp_hamiltonian *h, int64_t stride) {
    const int32_t *lacking = (const int32_t *)((const char *)block + site_table_bytes(h, stride));
    return (cpu_table){site_table_in(block, h, stride), (const register_kind *)(lacking + stride), lacking};
}

// The block must be zeroed.
static inline void cpu_table_fill(void *block, const sp_hamiltonian *h, int64_t stride) {
    site_table_fill(block, h, stride);
    const cpu_table table = cpu_table_in(block, h, stride);
    for (int64_t site = 0; site < stride; site += LANES)
        ((register_kind *)table.registers)[site / LANES] =
            cover_register(&table.sites, site, (int32_t *)table.lacking + site);
}

// Whether a blend, whose items take half as long again, is quicker than a pass for each run of a kind.
static inline bool blend_is_quicker(const site_table *table, int64_t site, const site_blend *blend) {
    const int32_t *kinds = table->kind_of + site;
    int items = 0;
    for (int lane = 0; lane < LANES; lane++)
        items += lane == 0 || kinds[lane] != kinds[lane - 1] ? item_count(&table->kinds[kinds[lane]]) + 1 : 0;
    return 3 * item_count(blend) < 2 * items;
}

enum { RECENT = 64 };

// The last registers without a cover that had kinds of their own.
typedef struct {
    int64_t sites[RECENT], count;
    bool tried[RECENT]; // for a blend
} recent_registers;

// The place of the one with this register's kinds. If there is none, this one takes the place of the oldest.
static inline int place_among(recent_registers *recent, const int32_t *kinds, int64_t site) {
    for (int k = 0; k < RECENT && k < recent->count; k++)
        if (memcmp(kinds + recent->sites[k], kinds + site, LANES * sizeof *kinds) == 0)
            return k;
    const int place = (int)(recent->count++ % RECENT);
    recent->sites[place] = site;
    recent->tried[place] = false;
    return place;
}

// Returns the bytes that the blends take. If there is room for them, it puts them there. Registers with the same kinds
// share one. Only cut cells get one for a single register, or disorder among many shells would take kilobytes a site.
static inline size_t cpu_table_blend(const cpu_table *table, bool cut_cells, void *room) {
    register_kind *registers = (register_kind *)table->registers;
    recent_registers recent = {.count = 0};
    size_t bytes = 0;
    blend_draft draft;
    for (int64_t site = 0; site < table->sites.stride; site += LANES) {
        if (registers[site / LANES].cover != NO_COVER)
            continue;
        const int place = place_among(&recent, table->sites.kind_of, site);
        register_kind *first = &registers[recent.sites[place] / LANES];
        const bool tries = !recent.tried[place] && (cut_cells || recent.sites[place] < site);
        recent.tried[place] = recent.tried[place] || tries;
        if (tries && blend_register(&table->sites, site, &draft) &&
            blend_is_quicker(&table->sites, site, &draft.counts)) {
            if (room) {
                site_blend *blend = (site_blend *)((char *)room + bytes);
                blend_store(&draft, blend);
                first->blend = blend;
            }
            bytes += blend_bytes(&draft.counts);
        }
        registers[site / LANES].blend = first->blend;
    }
    return bytes;
}
