#include "model/problem/copies.h"

#include "model/demag/long_range.h"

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

bool sp_copies_can_join(const sp_hamiltonian *h) {
    return h->long_range.padded[0] == 0 || (h->long_range.folded && h->long_range.padded[2] == 1);
}

bool sp_copies_are_transformed(const sp_hamiltonian *h) {
    return h->long_range.padded[0] > 0 && h->sites > 1;
}

void sp_copies_spread(const double *one, int components, int64_t sites, int copies, double *all) {
    for (int64_t k = 0; k < components * (int64_t)copies; k++)
        memcpy(all + k * sites, one + k / copies * sites, sites * sizeof *all);
}

// The copies are the layers of a periodic stack. A kernel that stays within its layer is the same for every kz.
static bool stack_kernel(const sp_long_range *one, int copies, sp_long_range *all, sp_error *error) {
    all->cells[2] = all->padded[2] = copies;
    if (!sp_long_range_allocate(all, error))
        return false;
    const int64_t waves = (int64_t)(one->padded[0] / 2 + 1) * (one->padded[1] / 2 + 1), kzs = copies / 2 + 1;
    sp_copies_spread(one->tensor, SP_XZ, waves, (int)kzs, all->tensor);
    for (int64_t k = 0; k < SP_XZ * kzs * waves; k++)
        all->tensor[k] /= copies;
    return true;
}

// A single site feels only itself: the sum of its kernel over its two wave vectors.
static bool join_demag(const sp_hamiltonian *one, int copies, sp_hamiltonian *h, sp_error *error) {
    const bool stacked = sp_copies_are_transformed(one);
    h->long_range.tensor = h->own_demag = NULL;
    if (!stacked) {
        h->long_range = (sp_long_range){0};
        h->has_cut_cells = true; // without which a back end has no such tensors
    }
    if (one->own_demag || !stacked) {
        h->own_demag = sp_allocate(SP_TENSOR_COMPONENTS * h->sites, sizeof *h->own_demag, error);
        if (!h->own_demag)
            return false;
    }
    if (one->own_demag)
        sp_copies_spread(one->own_demag, SP_TENSOR_COMPONENTS, one->sites, copies, h->own_demag);
    for (int64_t k = 0; !stacked && k < SP_XZ * (int64_t)copies; k++)
        h->own_demag[k] += one->long_range.tensor[k / copies * 2] + one->long_range.tensor[k / copies * 2 + 1];
    return !stacked || stack_kernel(&one->long_range, copies, &h->long_range, error);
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
    if (joined->hamiltonian.sites > joined->grid.sites) {
        free(joined->hamiltonian.long_range.tensor);
        free(joined->hamiltonian.own_demag);
    }
    *joined = (sp_problem){0};
}
