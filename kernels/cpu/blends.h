// Cut cells all differ, but their links and stencils are those of the bulk times a number, and sites at a periodic edge
// differ in a few offsets. So the sites of a register can share one list, their blend, with a factor for each item and
// lane.
#pragma once

#include "cpu/lanes.h"
#include "site/table.h"

#include <float.h>

enum { MOST_BLENDED_LINKS = 256, MOST_BLENDED_STENCILS = 32 };

// In memory its links follow it, then its stencils, then a register of factors for each of both and for `opposing`.
typedef site_kind site_blend;

SITE const site_link *blend_links(const site_blend *b) {
    return (const site_link *)(b + 1);
}

SITE const site_stencil *blend_stencils(const site_blend *b) {
    return (const site_stencil *)(blend_links(b) + b->link_count);
}

SITE const real *blend_factors(const site_blend *b) {
    return (const real *)(blend_stencils(b) + b->stencil_count);
}

static inline size_t blend_bytes(const site_blend *b) {
    return sizeof *b + b->link_count * (sizeof(site_link) + sizeof(lanes)) +
           b->stencil_count * (sizeof(site_stencil) + sizeof(lanes)) + sizeof(lanes);
}

typedef struct {
    site_blend counts;
    site_link links[MOST_BLENDED_LINKS];
    site_stencil stencils[MOST_BLENDED_STENCILS];
    real link_factors[MOST_BLENDED_LINKS][LANES], stencil_factors[MOST_BLENDED_STENCILS][LANES], opposing[LANES];
} blend_draft;

// The number that takes three constants to three others, to rounding; 0 if there is none.
static inline real ratio_of(const real to[3], const real from[3]) {
    int largest = 0;
    for (int k = 1; k < 3; k++)
        largest = fabs((double)from[k]) > fabs((double)from[largest]) ? k : largest;
    const real ratio = from[largest] != 0 ? to[largest] / from[largest] : 0;
    for (int k = 0; k < 3; k++)
        if (fabs((double)(to[k] - ratio * from[k])) >
            8 * FOR_REAL((double)FLT_EPSILON, DBL_EPSILON) * fabs((double)to[largest]))
            return 0;
    return ratio;
}

// Of links that have only exchange or only DMI.
static inline real link_ratio(const site_link *to, const site_link *from) {
    return to->offset != from->offset ? 0 : from->J != 0 ? to->J / from->J : ratio_of(to->D, from->D);
}

static inline real stencil_ratio(const site_stencil *to, const site_stencil *from) {
    bool alike = to->term == from->term && memcmp(to->offset, from->offset, sizeof to->offset) == 0;
    for (int k = 0; k < 9; k++)
        alike = alike && to->axes[k / 3][k % 3] == from->axes[k / 3][k % 3];
    return alike ? ratio_of(to->K, from->K) : 0;
}

// These return false if there is no room.
static inline bool blend_link(blend_draft *d, int lane, site_link link) {
    if (link_ratio(&link, &link) == 0)
        return true;
    int l = 0;
    while (l < d->counts.link_count && link_ratio(&link, &d->links[l]) == 0)
        l++;
    if (l == MOST_BLENDED_LINKS)
        return false;
    if (l == d->counts.link_count) {
        d->links[d->counts.link_count++] = link;
        memset(d->link_factors[l], 0, sizeof(lanes));
    }
    d->link_factors[l][lane] += link_ratio(&link, &d->links[l]);
    return true;
}

static inline bool blend_stencil(blend_draft *d, int lane, const site_stencil *stencil) {
    int s = 0;
    while (s < d->counts.stencil_count && stencil_ratio(stencil, &d->stencils[s]) == 0)
        s++;
    if (s == MOST_BLENDED_STENCILS)
        return false;
    if (s == d->counts.stencil_count) {
        d->stencils[d->counts.stencil_count++] = *stencil;
        memset(d->stencil_factors[s], 0, sizeof(lanes));
    }
    d->stencil_factors[s][lane] += stencil_ratio(stencil, &d->stencils[s]);
    return true;
}

// Of the register that begins at this site. Exchange and DMI go apart, since the fourth order changes only the first.
static inline bool blend_register(const site_table *table, int64_t site, blend_draft *d) {
    d->counts = (site_blend){.opposing = 1};
    bool fits = true;
    for (int lane = 0; lane < LANES; lane++) {
        const int64_t index = table->kind_of[site + lane];
        const site_kind *kind = &table->kinds[index];
        d->opposing[lane] = kind->opposing;
        for (int l = 0; fits && l < kind->link_count; l++) {
            const site_link link = table->links[index * table->links_each + l];
            fits = blend_link(d, lane, (site_link){.J = link.J, .offset = link.offset}) &&
                   blend_link(d, lane, (site_link){.D = {link.D[0], link.D[1], link.D[2]}, .offset = link.offset});
        }
        for (int s = 0; fits && s < kind->stencil_count; s++)
            fits = blend_stencil(d, lane, &table->stencils[index * table->stencils_each + s]);
    }
    return fits;
}

static inline void blend_store(const blend_draft *d, site_blend *to) {
    const size_t links = d->counts.link_count, stencils = d->counts.stencil_count;
    *to = d->counts;
    memcpy((void *)blend_links(to), d->links, links * sizeof(site_link));
    memcpy((void *)blend_stencils(to), d->stencils, stencils * sizeof(site_stencil));
    real *factors = (real *)blend_factors(to);
    memcpy(factors, d->link_factors, links * sizeof(lanes));
    memcpy(factors + links * LANES, d->stencil_factors, stencils * sizeof(lanes));
    memcpy(factors + (links + stencils) * LANES, d->opposing, sizeof(lanes));
}
