#include "solve/adoption.h"

#include "solve/join.h"
#include "solve/saddle.h"

#include <math.h>

// Outside the window, all of a rehearsed path is as its first end.
static bool is_as_rehearsed(sp_solver *solver, const sp_rehearsal *r, int image, const void *first, const void *m) {
    sp_block rehearsed = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_rehearsal_place(solver, r, image, first, rehearsed.memory);
    const double miss = sp_gap_between(solver, m, rehearsed.memory, NULL).max_angle;
    sp_block_release(solver, &rehearsed);
    return miss < SP_FORETOLD;
}

bool sp_may_adopt(sp_solver *solver, const sp_rehearsal *r, const sp_point ends[2]) {
    return r->count > 0 && is_as_rehearsed(solver, r, 0, ends[0].m, ends[0].m) &&
           is_as_rehearsed(solver, r, r->count - 1, ends[0].m, ends[1].m);
}

sp_band sp_adopt_band(sp_solver *solver, const sp_rehearsal *r, const sp_point ends[2]) {
    sp_band band = {.chain = sp_chain_open(solver, solver->precision, solver->memory.band_depth, r->count),
                    .images = solver->problem->path.images,
                    .spacings = r->spacings};
    sp_block staging = sp_block_allocate(solver, SP_DOUBLE, 1);
    for (int k = 0; k < r->count; k++) {
        sp_rehearsal_place(solver, r, k, ends[0].m, staging.memory);
        sp_chain_insert(solver, &band.chain, band.chain.count, staging.memory, SP_DOUBLE);
    }
    sp_block_release(solver, &staging);
    sp_chain_fix(solver, &band.chain, 0, SP_MINIMUM, &ends[0], &(sp_spectrum){0});
    sp_chain_fix(solver, &band.chain, r->count - 1, SP_MINIMUM, &ends[1], &(sp_spectrum){0});
    if (!solver->device->failure[0])
        sp_chain_survey(solver, &band.chain);
    return band;
}

static bool confirm_point(sp_solver *solver, const sp_rehearsal *r, sp_chain *chain, int index, double barrier) {
    const sp_image *image = &chain->images[index];
    const sp_role role = r->images[index].role;
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 3);
    sp_point point = {.m = sp_block_field(&block, 0)};
    void *mode = role == SP_SADDLE ? sp_block_field(&block, 1) : NULL;
    sp_rehearsal_place(solver, r, index, chain->images[0].point.m, point.m);
    solver->stage = SP_COST_SADDLE;
    const sp_saddle_limits limits = {-INFINITY, INFINITY, fmin(image[-1].gap.length, image->gap.length) / 2,
                                     sp_stability_tolerance(solver, barrier), 2 * SP_FORETOLD};
    if (mode)
        sp_field_copy(solver, mode, SP_DOUBLE, sp_walker_axis(&image->walker), chain->precision);
    else
        sp_relax(solver, &point, 1, SP_STRIDE);
    sp_spectrum spectrum;
    const bool holds =
        (mode ? sp_saddle_find(solver, &point, mode, limits) : point.torque <= sp_torque_tolerance(solver)) &&
        is_as_rehearsed(solver, r, index, chain->images[0].point.m, point.m) &&
        sp_stability_check(solver, &point, mode, barrier, &spectrum, sp_block_field(&block, 2)) == SP_STABLE &&
        (!mode || spectrum.changes[spectrum.path_mode] < SP_FLAT * barrier);
    if (holds)
        sp_chain_fix(solver, chain, index, role, &point, &spectrum);
    sp_block_release(solver, &block);
    return holds;
}

void sp_adopt_points(sp_solver *solver, const sp_rehearsal *r, sp_search *search) {
    sp_chain *chain = &search->band.chain;
    const double barrier = sp_search_barrier(solver, search);
    bool holds = sp_may_adopt(solver, r, (sp_point[]){chain->images[0].point, chain->images[r->count - 1].point});
    for (int k = 1; holds && k + 1 < r->count; k++)
        holds = r->images[k].role < SP_SADDLE || confirm_point(solver, r, chain, k, barrier);
    for (int k = 0; k + 1 < r->count; k++)
        if (holds)
            chain->images[k].joined = chain->images[k].role == SP_MINIMUM;
        else if (k > 0)
            sp_chain_release(solver, chain, k);
    search->polishing = holds;
    search->window_sites = holds ? r->window.problem.hamiltonian.sites : 0;
}
