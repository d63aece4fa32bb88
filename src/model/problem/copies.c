#include "model/problem/copies.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_COPY = 1 << 12, LARGEST_JOINED = 1 << 17 }; // sites

int sp_copies_to_join(const sp_problem *problem) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    if (h->long_range.padded[0] > 0 || h->sites > LARGEST_COPY)
        return 1;
    int copies = (int)(LARGEST_JOINED / h->sites);
    while (problem->dynamics.repeats % copies != 0)
        copies--;
    return copies;
}

void sp_copies_spread(const double *one, int components, int64_t sites, int copies, double *all) {
    for (int64_t k = 0; k < components * (int64_t)copies; k++)
        memcpy(all + k * sites, one + k / copies * sites, sites * sizeof *all);
}

// A single site feels only itself: the sum of its kernel over its wave vectors.
static bool feels_only_itself(const sp_hamiltonian *h) {
    return h->sites == 1 && h->long_range.folded && h->long_range.padded[1] * h->long_range.padded[2] == 1;
}

// Otherwise the copies share the kernel.
static bool join_demag(const sp_hamiltonian *one, int copies, sp_hamiltonian *h, sp_error *error) {
    const bool alone = feels_only_itself(one);
    if (!one->own_demag && !alone)
        return true;
    h->own_demag = sp_allocate(SP_TENSOR_COMPONENTS * h->sites, sizeof *h->own_demag, error);
    if (!h->own_demag)
        return false;
    if (one->own_demag)
        sp_copies_spread(one->own_demag, SP_TENSOR_COMPONENTS, one->sites, copies, h->own_demag);
    if (!alone)
        return true;
    h->long_range = (sp_long_range){0};
    h->has_cut_cells = true; // without which a back end has no such tensors
    for (int64_t k = 0; k < SP_XZ * (int64_t)copies; k++)
        h->own_demag[k] += one->long_range.tensor[k / copies * 2] + one->long_range.tensor[k / copies * 2 + 1];
    return true;
}

// Links are offsets, so they stay within a copy.
bool sp_copies_join(const sp_problem *problem, int copies, sp_problem *joined, sp_error *error) {
    const sp_hamiltonian *one = &problem->hamiltonian;
    *joined = *problem;
    sp_hamiltonian *h = &joined->hamiltonian;
    h->sites *= copies;
    h->magnetic_sites *= copies;
    h->filled_sites *= copies;
    h->kind_of = sp_allocate(h->sites, sizeof *h->kind_of, error);
    h->field_map = one->field_map ? sp_allocate(3 * h->sites, sizeof *h->field_map, error) : NULL;
    const bool has_demag = copies > 1 && one->long_range.padded[0] > 0;
    if ((has_demag && !join_demag(one, copies, h, error)) || !h->kind_of || (one->field_map && !h->field_map)) {
        sp_copies_free(joined);
        return false;
    }
    for (int copy = 0; copy < copies; copy++)
        memcpy(h->kind_of + copy * one->sites, one->kind_of, one->sites * sizeof *h->kind_of);
    if (one->field_map)
        sp_copies_spread(one->field_map, 3, one->sites, copies, h->field_map);
    return true;
}

void sp_copies_free(sp_problem *joined) {
    free(joined->hamiltonian.kind_of);
    free(joined->hamiltonian.field_map);
    if (joined->hamiltonian.sites > joined->grid.sites)
        free(joined->hamiltonian.own_demag);
    *joined = (sp_problem){0};
}
