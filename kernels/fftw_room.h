// FFTW aborts the process if it finds no memory, so its callers make sure of some first.
#pragma once

#include "hamiltonian.h"

#include <fftw3.h>

// A bound on its planner, and on the tables and buffers of each thread. A prime length takes the most.
static inline double sp_fftw_bytes(const sp_long_range *range, int threads) {
    const double points = (double)range->padded[0] + range->padded[1] + range->padded[2];
    return points > 0 ? 2e6 + 128 * points + threads * (3e5 + 64 * points) : 0;
}

static inline bool sp_fftw_has_room(const sp_long_range *range, int threads) {
    void *room = fftw_malloc((size_t)sp_fftw_bytes(range, threads));
    const bool found = room != NULL;
    fftw_free(room);
    return found;
}
