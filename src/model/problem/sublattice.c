// Kruskal's strongest spanning forest, in which each site keeps its sign relative to its parent.
#include "model/problem/sublattice.h"

#include "model/geometry/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    double J;
    int64_t offset, index;
    int32_t kind;
} bond;

typedef struct {
    int64_t *parent;
    int8_t *sign;
} forest;

// Of two that are equally strong, the antiferromagnetic one comes first.
static int stronger_first(const void *first, const void *second) {
    const bond *a = first, *b = second;
    if (fabs(a->J) != fabs(b->J))
        return fabs(a->J) > fabs(b->J) ? -1 : 1;
    if (a->J != b->J)
        return a->J < b->J ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

// Hangs the site from its root, which it returns.
static int64_t root_of(const forest *f, int64_t site) {
    int64_t root = site;
    int sign = 1;
    for (; f->parent[root] != root; root = f->parent[root])
        sign *= f->sign[root];
    while (site != root) {
        int64_t next = f->parent[site];
        int next_sign = sign * f->sign[site];
        f->parent[site] = root;
        f->sign[site] = (int8_t)sign;
        site = next;
        sign = next_sign;
    }
    return root;
}

// Returns whether that joined two trees.
static bool join(const forest *f, int64_t i, int64_t j, double J) {
    int64_t a = root_of(f, i), b = root_of(f, j), later = a > b ? a : b;
    if (a == b)
        return false;
    f->sign[later] = (int8_t)((J < 0 ? -1 : 1) * f->sign[i] * f->sign[j]);
    f->parent[later] = a + b - later;
    return true;
}

// `last` has room for each kind, and `before` for each site: they chain the sites of a kind, counted from 1.
static void grow(const forest *f, const sp_hamiltonian *h, bond *bonds, int64_t *last, int64_t *before) {
    for (int64_t site = 0; site < h->sites; site++) {
        f->parent[site] = site;
        f->sign[site] = 1;
        before[site] = last[h->kind_of[site]];
        last[h->kind_of[site]] = site + 1;
    }
    int64_t count = 0;
    for (int32_t k = 0; k < h->kind_count; k++)
        for (int64_t l = h->kinds[k].first_link; l < h->kinds[k].first_link + h->kinds[k].link_count; l++)
            if (h->links[l].offset > 0 && h->links[l].J != 0)
                bonds[count++] = (bond){h->links[l].J, h->links[l].offset, l, k};
    qsort(bonds, count, sizeof *bonds, stronger_first);
    int64_t trees = h->magnetic_sites;
    for (const bond *b = bonds; b < bonds + count && trees > 1; b++)
        for (int64_t site = last[b->kind] - 1; site >= 0; site = before[site] - 1)
            trees -= join(f, site, site + b->offset, b->J);
    for (int64_t site = 0; site < h->sites; site++)
        root_of(f, site);
}

static bool is_ferromagnetic(const sp_hamiltonian *h) {
    for (int64_t l = 0; l < h->link_count; l++)
        if (h->links[l].J < 0)
            return false;
    return true;
}

int8_t *sp_sublattice_signs(const sp_hamiltonian *h, sp_error *error) {
    if (is_ferromagnetic(h)) {
        int8_t *signs = sp_allocate(h->sites, sizeof *signs, error);
        return signs ? memset(signs, 1, h->sites) : NULL;
    }
    forest f = {sp_allocate(h->sites, sizeof *f.parent, error), sp_allocate(h->sites, sizeof *f.sign, error)};
    bond *bonds = sp_allocate(h->link_count + 1, sizeof *bonds, error);
    int64_t *chains = sp_allocate(h->kind_count + h->sites, sizeof *chains, error);
    if (f.parent && f.sign && bonds && chains) {
        grow(&f, h, bonds, chains, chains + h->kind_count);
    } else {
        free(f.sign);
        f.sign = NULL;
    }
    free(f.parent);
    free(bonds);
    free(chains);
    return f.sign;
}

bool sp_sublattices_oppose(const sp_hamiltonian *h, const int8_t *signs, const double *m) {
    double alignment = 0;
    for (int64_t site = 0; site < h->sites; site++) {
        const sp_kind *kind = &h->kinds[h->kind_of[site]];
        for (int64_t l = kind->first_link; l < kind->first_link + kind->link_count; l++) {
            const int64_t other = site + h->links[l].offset;
            if (signs[site] != signs[other] && sp_kind_can_move(kind) && sp_site_can_move(h, other))
                alignment += fabs(h->links[l].J) *
                             sp_vector_dot(sp_vector_load(m, h->sites, site), sp_vector_load(m, h->sites, other));
        }
    }
    return alignment < 0;
}

bool sp_order_is_staggered(const sp_problem *problem, const int8_t *signs) {
    if (problem->dynamics.order == SP_ORDER_OF_INITIAL)
        return sp_sublattices_oppose(&problem->hamiltonian, signs, problem->initial.m);
    return problem->dynamics.order == SP_ORDER_STAGGERED && memchr(signs, -1, problem->grid.sites);
}
