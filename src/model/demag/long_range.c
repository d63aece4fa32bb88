#include "model/demag/long_range.h"

#include "base/memory.h"
#include "fftw_room.h"

#include <complex.h>
#include <limits.h>
#include <math.h>
#include <omp.h>
#include <string.h>
#include <sys/mman.h>

// The even size 2^a 3^b 5^c 7^d >= least that is cheapest to transform, if each odd factor costs 3% more.
static int fast_size(int64_t least) {
    int64_t best = INT_MAX;
    double best_cost = INFINITY;
    for (int64_t sevens = 1, d = 0; sevens <= least; sevens *= 7, d++)
        for (int64_t fives = sevens, c = 0; fives <= least; fives *= 5, c++)
            for (int64_t odd = fives, b = 0; odd <= least; odd *= 3, b++) {
                int64_t size = 2 * odd;
                while (size < least)
                    size *= 2;
                double cost = (double)size * (1 + 0.03 * (double)(b + c + d));
                if (cost < best_cost && size < INT_MAX) {
                    best = size;
                    best_cost = cost;
                }
            }
    return (int)best;
}

static bool has_mirrors(const sp_grid *lattice) {
    for (int a = 0; a < 3; a++) {
        const double *vector = lattice->vectors[a].c;
        if ((lattice->cells[a] > 1 || lattice->periodic[a]) && (vector[(a + 1) % 3] != 0 || vector[(a + 2) % 3] != 0))
            return false;
    }
    return lattice->atoms == 1;
}

sp_long_range sp_long_range_plan(const sp_grid *grid) {
    sp_long_range range = {.cells = {grid->cells[0], grid->cells[1], grid->layers ? 1 : grid->cells[2]},
                           .planes = (grid->layers ? grid->cells[2] : 1) * sp_grid_sites_per_cell(grid),
                           .folded =
                               sp_grid_is_lattice(grid) ? has_mirrors(grid) : !grid->layers && !grid->two_sublattices};
    for (int a = 0; a < 3; a++) {
        const int cells = range.cells[a];
        range.padded[a] = grid->periodic[a] || cells == 1 ? cells : fast_size(2 * (int64_t)cells - 1);
    }
    if (range.padded[0] == 1)
        range.padded[0] = 2;
    return range;
}

double sp_long_range_bytes(const sp_long_range *range) {
    if (range->padded[0] == 0)
        return 0;
    double rank = 3.0 * range->planes;
    double bytes = sizeof(double) * (range->folded ? SP_TENSOR_COMPONENTS : 2 * rank * rank);
    for (int a = 0; a < 3; a++) {
        int stored = a == 0 || range->folded ? range->padded[a] / 2 + 1 : range->padded[a];
        bytes *= stored;
    }
    return bytes;
}

// Touching a large kernel one small page at a time takes longer than computing it. This is a hint, and may be ignored.
static void ask_for_huge_pages(char *memory, size_t bytes) {
    const size_t page = (size_t)2 << 20, skipped = page - (uintptr_t)memory % page;
    if (memory && bytes > skipped + page)
        madvise(memory + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
}

bool sp_long_range_allocate(sp_long_range *range, sp_error *error) {
    double bytes = sp_long_range_bytes(range), usable = sp_usable_bytes();
    if (bytes > usable)
        return sp_fail(error, SPINPASS_BAD_INPUT,
                       "the dipolar kernel needs %.3g GB of memory, and there is %.3g GB; use fewer cells%s, or set "
                       "demag = false",
                       bytes / 1e9, usable / 1e9,
                       range->planes > 1 ? ", fewer basis atoms or cells across the layers (it grows as their square)"
                                         : "");
    void *memory = sp_allocate((size_t)bytes, 1, error);
    ask_for_huge_pages(memory, (size_t)bytes);
    *(range->folded ? &range->tensor : &range->matrices) = memory;
    return memory != NULL;
}

bool sp_long_range_can_transform(const sp_long_range *range, sp_error *error) {
    return sp_fftw_has_room(range, omp_get_max_threads()) ||
           sp_fail(error, SPINPASS_MACHINE_FAILED, "out of memory: no room is left for the Fourier transforms");
}

void sp_long_range_store(const sp_long_range *range, int64_t wave, int target, int source,
                         const double _Complex tensor[SP_TENSOR_COMPONENTS]) {
    static const int COMPONENT[3][3] = {{SP_XX, SP_XY, SP_XZ}, {SP_XY, SP_YY, SP_YZ}, {SP_XZ, SP_YZ, SP_ZZ}};
    int64_t planes = range->planes, rank = 3 * planes;
    double _Complex *matrix = (double _Complex *)range->matrices + wave * rank * rank;
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++) {
            int64_t to = a * planes + target, from = b * planes + source;
            matrix[to * rank + from] = conj(tensor[COMPONENT[a][b]]);
            matrix[from * rank + to] = tensor[COMPONENT[a][b]];
        }
}
