#include "solve/device/memory.h"

#include "solve/device/fields.h"

#include <math.h>

// A plan decides a result's last bits, and leaves 15% unused. So it ignores up to 10% that are taken, as by a display.
double sp_planned_capacity(const sp_device *device) {
    return fmin((double)device->capacity, (double)(device->capacity - device->taken) / 0.9);
}

double sp_spare_fields(const sp_solver *solver) {
    const sp_device *device = solver->device;
    return (0.7 * sp_planned_capacity(device) - (double)device->bytes) / (double)sp_field_bytes(solver, SP_DOUBLE);
}

// Both precisions keep the kernel; the transforms of several images share scratch of up to 256 MB.
double sp_demag_bytes(const sp_long_range *range, int images, double real) {
    if (range->padded[0] == 0)
        return 0;
    const int *n = range->cells, *p = range->padded;
    const double kxs = floor(p[0] / 2.0) + 1, channels = 3.0 * range->planes, both = real == 8 ? 8 : 12;
    const double kernel = range->folded ? (p[2] > 1 ? 6 : 4) * kxs * (floor(p[1] / 2.0) + 1) * (floor(p[2] / 2.0) + 1)
                                        : 2 * channels * channels * kxs * p[1] * p[2];
    const double lines =
        range->folded ? 2.0 * (p[2] > 1 ? p[1] : n[1]) * n[2] : 3.0 * p[1] * p[2] + (double)p[1] * n[2];
    const double scratch = 2 * channels * kxs * lines; // reals for one image
    return both * kernel +
           fmax(8 * scratch, fmin(real * scratch * (images - 2), 256e6 + !range->folded * real * kernel));
}

// A site has its fill and its demag tensor. A kind has the numbers and offsets of its links and stencils.
double sp_cut_cell_bytes(const sp_hamiltonian *h, bool double_only) {
    const double of_sites = (1.0 + (h->long_range.padded[0] > 0 ? SP_TENSOR_COMPONENTS : 0)) * (double)h->sites,
                 of_kinds = (4 + 7.0 * h->most_links + 15.0 * h->most_stencils) * h->kind_count;
    return h->has_cut_cells ? (double_only ? 8 : 12) * (of_sites + of_kinds) : 0;
}

double sp_state_bytes(const sp_hamiltonian *hamiltonian, int fields) {
    return 8 * (3.0 + fields) * (double)sp_host_field_size(hamiltonian) +
           sp_demag_bytes(&hamiltonian->long_range, 3, 8) + sp_cut_cell_bytes(hamiltonian, true);
}
