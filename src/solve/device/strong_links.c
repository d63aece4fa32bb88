#include "solve/device/strong_links.h"

#include <math.h>
#include <stdlib.h>

enum { FILTER_STEPS = 16, MOST_STEPS = 4096 };

static void keep_links_above(const sp_hamiltonian *h, double least, sp_hamiltonian *strong) {
    for (int32_t k = 0; k < h->kind_count; k++) {
        const sp_link *links = h->links + h->kinds[k].first_link;
        sp_kind *kind = &strong->kinds[k];
        *kind = (sp_kind){h->kinds[k].moment, .first_link = strong->link_count, .pinned = h->kinds[k].pinned};
        for (int l = 0; l < h->kinds[k].link_count; l++)
            if (links[l].J > least)
                strong->links[kind->first_link + kind->link_count++] = (sp_link){links[l].offset, .J = links[l].J};
        strong->link_count += kind->link_count;
        strong->most_links = (int)fmax(strong->most_links, kind->link_count);
    }
}

// Up to six links are all needed to hold a sample together. Cut cells scale theirs, and kappa acts on a component of
// its own, so neither is a function of L0.
bool sp_strong_links_open(sp_solver *solver) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    double strongest = 0;
    int64_t count = 0;
    for (int64_t l = 0; l < h->link_count; l++)
        strongest = fmax(strongest, fabs(h->links[l].J));
    for (int64_t l = 0; l < h->link_count; l++)
        count += h->links[l].J > strongest / 2;
    if (h->most_links <= 6 || count == 0 || 2 * count > h->link_count || h->has_cut_cells || h->components > 3)
        return false;
    sp_hamiltonian *strong = solver->device->strong = sp_solver_allocate(solver, 1, sizeof *strong);
    if (!strong)
        return false;
    *strong = (sp_hamiltonian){h->components,
                               {h->cells[0], h->cells[1], h->cells[2]},
                               h->sites,
                               .mean_moment = h->mean_moment,
                               .kind_of = h->kind_of,
                               .kinds = sp_solver_allocate(solver, h->kind_count, sizeof *h->kinds),
                               .kind_count = h->kind_count,
                               .links = sp_solver_allocate(solver, count, sizeof *h->links)};
    if (strong->kinds && strong->links)
        keep_links_above(h, strongest / 2, strong);
    return !sp_solver_failed(solver);
}

void sp_strong_links_free(sp_hamiltonian *strong) {
    if (strong) {
        free(strong->kinds);
        free(strong->links);
    }
    free(strong);
}

enum { WAVE, WITH_STRONG, WITH_ALL, NOISE, NO_STATE, FIELDS }; // the last stays zero, and so projects nothing away

// Multiplies the wave by (of_wave + of_strong L0)^steps, two steps at a time.
static void filter(sp_solver *solver, const sp_block *block, double of_wave, double of_strong, int steps) {
    for (int k = 0; k < steps; k++) {
        const sp_chebyshev_job job = {sp_block_field(block, 1 - k % 2), .source = sp_block_field(block, k % 2),
                                      sp_block_field(block, NO_STATE),  of_wave,
                                      .of_exchange = -of_strong,        .strong = true};
        sp_chebyshev(solver, SP_DOUBLE, &job, 1);
    }
}

// The ratio <L> / <L0> belongs to x = <L0^2> / <L0>, which is exact for L = a L0 + b L0^2.
static void add_wave(sp_solver *solver, const sp_block *block, sp_dispersion *d) {
    void *wave = sp_block_field(block, WAVE), *no_state = sp_block_field(block, NO_STATE);
    sp_field_normalise(solver, wave, no_state);
    for (int k = WITH_STRONG; k <= WITH_ALL; k++) {
        const sp_chebyshev_job job = {sp_block_field(block, k), .source = wave, no_state, .of_exchange = -1,
                                      .strong = k == WITH_STRONG};
        sp_chebyshev(solver, SP_DOUBLE, &job, 1);
    }
    double products[3][2] = {{0}};
    sp_gram(solver, SP_DOUBLE, &(sp_gram_job){wave, wave}, 1, 2, 3, *products);
    if (!sp_wait(solver) || !(products[WITH_STRONG][WAVE] > 1e-10 * d->bound))
        return;
    const double x = products[WITH_STRONG][WITH_STRONG] / products[WITH_STRONG][WAVE];
    if (d->count > 0 && x > 0.95 * d->waves[d->count - 1].x) // no longer wave fits the sample
        return;
    d->waves[d->count].x = x;
    d->waves[d->count++].ratio = products[WITH_ALL][WAVE] / products[WITH_STRONG][WAVE];
}

sp_dispersion sp_dispersion_measure(sp_solver *solver, double softest) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian, *strong = solver->device->strong;
    sp_dispersion d = {0};
    for (int32_t k = 0; k < h->kind_count; k++)
        if (sp_kind_can_move(&h->kinds[k])) {
            d.bound = fmax(d.bound, 2 * sp_sum_links(strong, &strong->kinds[k]).aligning);
            d.constant = fmax(d.constant, solver->scales.diagonal_shift * sp_sum_links(h, &h->kinds[k]).opposing);
        }
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, FIELDS);
    sp_field_randomise(solver, sp_block_field(&block, NOISE), 0);
    // (L0 / bound)^k (1 - L0 / bound)^(n - k) passes the waves around k / n of the bound.
    for (int k = FILTER_STEPS; k >= 0; k -= 2) {
        sp_field_copy(solver, block.memory, SP_DOUBLE, sp_block_field(&block, NOISE), SP_DOUBLE);
        filter(solver, &block, 0, 1 / d.bound, k);
        filter(solver, &block, 1, -1 / d.bound, FILTER_STEPS - k);
        add_wave(solver, &block, &d);
    }
    for (int steps = FILTER_STEPS, found = 0; steps < MOST_STEPS && d.count > found; steps *= 2) {
        found = d.count;
        if (sp_dispersion_at(&d, d.waves[found - 1].x) < softest)
            break;
        filter(solver, &block, 1, -1 / d.bound, steps);
        add_wave(solver, &block, &d);
    }
    sp_block_release(solver, &block);
    return d;
}

double sp_dispersion_at(const sp_dispersion *d, double x) {
    int k = 0;
    while (k + 2 < d->count && d->waves[k + 1].x > x)
        k++;
    const double part = d->count > 1 ? fmax(0, (d->waves[k].x - x) / (d->waves[k].x - d->waves[k + 1].x)) : 0;
    return fmax(0, d->constant + x * (d->waves[k].ratio + part * (d->waves[k + 1].ratio - d->waves[k].ratio)));
}
