// The kinds of the sites in a register.
//
// Most registers hold one kind. At an edge they hold several, but usually one of these covers the others, which have
// its constants and only lack some of its links. Either way, one pass serves the whole register.
#pragma once

#include "cpu/lanes.h"
#include "site/field.h"

#include <stddef.h>

enum { NO_COVER = -1, MOST_COVERED_LINKS = 31 };

typedef struct {
    int32_t cover; // a kind
    bool complete; // no site lacks any of its links
} register_kind;

typedef struct {
    site_table sites; // first, since by_kind is given only this
    const register_kind *registers;
    const int32_t *lacking; // for each site, a bit for each link of its register's cover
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
        terms.field =
            vec_of(lanes_select(later, next.field.x, terms.field.x), lanes_select(later, next.field.y, terms.field.y),
                   lanes_select(later, next.field.z, terms.field.z));
        terms.exchange = lanes_select(later, next.exchange, terms.exchange);
        terms.dmi = lanes_select(later, next.dmi, terms.dmi);
        terms.anisotropy = lanes_select(later, next.anisotropy, terms.anisotropy);
    }
    return terms;
}

SITE local_terms by_kind(local_rule rule, const site_table *table, const void *job, int64_t site) {
    const cpu_table *own = (const cpu_table *)table;
    const register_kind kind = own->registers[(uint64_t)site / LANES];
    if (__builtin_expect(kind.complete, true))
        return rule(table, kind.cover, (link_set){0}, job, site);
    return kind.cover == NO_COVER ? by_runs(rule, table, job, site)
                                  : rule(table, kind.cover, load_link_set(own->lacking + site), job, site);
}

// The bits of the cover's links that a kind lacks; NO_COVER if it differs otherwise. Vacuum's constants act on nothing.
static inline int32_t links_lacking(const site_table *table, int32_t cover, int32_t kind, bool vacuum) {
    const site_kind *all = &table->kinds[cover], *some = &table->kinds[kind];
    const size_t constants = offsetof(site_kind, has_cubic);
    if (all->link_count > MOST_COVERED_LINKS ||
        (!vacuum &&
         memcmp((const char *)all + constants, (const char *)some + constants, sizeof *all - constants) != 0))
        return NO_COVER;
    const site_link *links = table->links + (int64_t)cover * table->links_each;
    const site_link *own = table->links + (int64_t)kind * table->links_each;
    int32_t lacking = 0, found = 0;
    for (int l = 0; l < all->link_count; l++)
        if (found < some->link_count && memcmp((const char *)&links[l], (const char *)&own[found], sizeof *own) == 0)
            found++;
        else
            lacking |= 1 << l;
    return found == some->link_count ? lacking : NO_COVER;
}

static inline register_kind cover_register(const site_table *table, int64_t site, int32_t *lacking) {
    const int32_t *kinds = table->kind_of + site;
    int best = 0;
    for (int lane = 1; lane < LANES; lane++)
        if (table->kinds[kinds[lane]].link_count > table->kinds[kinds[best]].link_count ||
            table->weight[site + best] == 0)
            best = lane;
    bool complete = true;
    for (int lane = 0; lane < LANES; lane++) {
        if (kinds[lane] == kinds[best])
            continue;
        lacking[lane] = links_lacking(table, kinds[best], kinds[lane], table->weight[site + lane] == 0);
        if (lacking[lane] == NO_COVER)
            return (register_kind){NO_COVER, false};
        complete = complete && lacking[lane] == 0;
    }
    return (register_kind){kinds[best], complete};
}

static inline size_t cpu_table_bytes(const sp_hamiltonian *h, int64_t stride, int links_each) {
    return site_table_bytes(h, stride, links_each) + stride / LANES * sizeof(register_kind) + stride * sizeof(int32_t);
}

static inline cpu_table cpu_table_in(const void *block, const sp_hamiltonian *h, int64_t stride, int links_each) {
    const int32_t *lacking = (const int32_t *)((const char *)block + site_table_bytes(h, stride, links_each));
    return (cpu_table){site_table_in(block, h, stride, links_each), (const register_kind *)(lacking + stride), lacking};
}

// The block must be zeroed.
static inline void cpu_table_fill(void *block, const sp_hamiltonian *h, int64_t stride, int links_each) {
    site_table_fill(block, h, stride, links_each);
    const cpu_table table = cpu_table_in(block, h, stride, links_each);
    for (int64_t site = 0; site < stride; site += LANES)
        ((register_kind *)table.registers)[site / LANES] =
            cover_register(&table.sites, site, (int32_t *)table.lacking + site);
}
