#include "solve/adoption.h"

#include "solve/join.h"
#include "solve/newton.h"
#include "solve/saddle.h"

#include <math.h>
#include <stdlib.h>

// A minimum or a saddle of the whole sample.
typedef struct {
    sp_block state; // empty for an end, which has its own
    sp_point point;
    sp_spectrum spectrum;
} fixed_point;

enum { REHEARSED, MODE, SCRATCH, FIELDS };

// A tangent field from a point towards the next image, whose distance it returns.
static double find_way(sp_solver *solver, const sp_rehearsal *r, int image, const void *m, const sp_block *work) {
    void *next = sp_block_field(work, SCRATCH);
    sp_rehearsal_place(solver, r, image + 1, m, next);
    return sp_gap_between(solver, m, next, sp_block_field(work, MODE)).length;
}

// Brings a point between the ends to rest. For a saddle, MODE receives the direction of the path.
static void converge(sp_solver *solver, const sp_rehearsal *r, int image, sp_point *point, const sp_block *work) {
    const bool saddle = r->images[image].role == SP_SADDLE;
    const double reach = saddle ? find_way(solver, r, image, point->m, work) / 2 : 0;
    const double tolerance = sp_stability_tolerance(solver, r->barrier);
    if (sp_newton_polish(solver, point, (sp_newton_goal){tolerance, saddle}))
        return;
    if (saddle)
        sp_saddle_find(solver, point, sp_block_field(work, MODE),
                       (sp_saddle_limits){-INFINITY, INFINITY, reach, tolerance, 2 * SP_FORETOLD});
    else
        sp_relax(solver, point, 1, SP_STRIDE);
}

// Outside the window, all of a rehearsed path is as its first end.
static bool confirm(sp_solver *solver, const sp_rehearsal *r, int image, const sp_point ends[2], const sp_block *work,
                    fixed_point *fixed) {
    void *rehearsed = sp_block_field(work, REHEARSED);
    void *mode = r->images[image].role == SP_SADDLE ? sp_block_field(work, MODE) : NULL;
    const double tolerance = mode ? sp_stability_tolerance(solver, r->barrier) : sp_torque_tolerance(solver);
    sp_point *point = &fixed->point;
    sp_rehearsal_place(solver, r, image, ends[0].m, rehearsed);
    if (image == 0 || image == r->count - 1) {
        *point = ends[image > 0];
    } else {
        fixed->state = sp_block_allocate(solver, SP_DOUBLE, 1);
        point->m = fixed->state.memory;
        sp_field_copy(solver, point->m, SP_DOUBLE, rehearsed, SP_DOUBLE);
        converge(solver, r, image, point, work);
    }
    sp_spectrum *spectrum = &fixed->spectrum;
    return point->torque <= tolerance && sp_gap_between(solver, point->m, rehearsed, NULL).max_angle < SP_FORETOLD &&
           sp_stability_check(solver, point, mode, r->barrier, spectrum, sp_block_field(work, SCRATCH)) == SP_STABLE &&
           (!mode || spectrum->changes[spectrum->path_mode] < SP_FLAT * r->barrier);
}

static sp_band lay_band(sp_solver *solver, const sp_rehearsal *r, const fixed_point *fixed, void *staging) {
    sp_band band = {.chain = sp_chain_open(solver, solver->precision, solver->memory.band_depth, r->count),
                    .images = solver->problem->path.images,
                    .spacings = r->spacings};
    sp_chain *chain = &band.chain;
    for (int k = 0; k < r->count; k++) {
        sp_rehearsal_place(solver, r, k, fixed[0].point.m, staging);
        sp_chain_insert(solver, chain, k, staging, SP_DOUBLE);
        if (solver->device->failure[0])
            return band;
        if (r->images[k].role >= SP_SADDLE)
            sp_chain_fix(solver, chain, k, r->images[k].role, &fixed[k].point, &fixed[k].spectrum);
        chain->images[k].joined = r->images[k].role == SP_MINIMUM && k + 1 < r->count;
    }
    sp_chain_survey(solver, chain);
    return band;
}

bool sp_adopt(sp_solver *solver, sp_rehearsal *r, const sp_point ends[2], sp_search *search) {
    fixed_point *fixed = r->count > 0 ? sp_solver_allocate(solver, r->count, sizeof *fixed) : NULL;
    if (!fixed)
        return false;
    sp_block work = sp_block_allocate(solver, SP_DOUBLE, FIELDS);
    solver->stage = SP_COST_SADDLE;
    solver->rehearsal = r;
    const int last = r->count - 1;
    bool holds = r->ends_checked =
        confirm(solver, r, 0, ends, &work, &fixed[0]) && confirm(solver, r, last, ends, &work, &fixed[last]);
    for (int k = 1; holds && k < last; k++)
        holds = r->images[k].role < SP_SADDLE || confirm(solver, r, k, ends, &work, &fixed[k]);
    solver->rehearsal = NULL;
    solver->stage = SP_COST_BAND;
    if (holds)
        *search = (sp_search){.band = lay_band(solver, r, fixed, sp_block_field(&work, SCRATCH)),
                              .polishing = true,
                              .window_sites = r->window.problem.hamiltonian.sites};
    for (int k = 0; k < r->count; k++)
        sp_block_release(solver, &fixed[k].state);
    sp_block_release(solver, &work);
    free(fixed);
    return holds;
}
