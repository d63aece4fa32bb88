// A refinement as the path that the user gets.
#include "solve/path/refinement.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 4 }; // images held in double precision at once

static void fetch_images(sp_solver *solver, const sp_chain *chain, sp_path *path) {
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 2 * BATCH);
    sp_evaluation evaluations[chain->count];
    for (int first = 0; first < chain->count; first += BATCH) {
        const int count = chain->count - first < BATCH ? chain->count - first : BATCH;
        sp_evaluate_job jobs[BATCH];
        for (int k = 0; k < count; k++) {
            sp_chain_get(solver, chain, first + k, sp_block_field(&block, k));
            jobs[k] = sp_evaluate_job_for(solver, sp_block_field(&block, k), sp_block_field(&block, BATCH + k), NULL);
        }
        sp_evaluate(solver, SP_DOUBLE, jobs, count, evaluations + first);
        for (int k = 0; k < count; k++)
            path->images[first + k].m = sp_field_download(solver, jobs[k].m);
    }
    sp_block_release(solver, &block);
    if (!sp_wait(solver))
        return;
#pragma omp parallel for if (solver->problem->grid.sites > SP_WORTH_THREADS)
    for (int k = 0; k < chain->count; k++)
        path->images[k].observables = sp_observe(solver, &evaluations[k], path->images[k].m);
}

static void report_images(sp_solver *solver, const sp_chain *chain, sp_path *path) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    fetch_images(solver, chain, path);
    for (int k = 0; k < chain->count; k++) {
        const sp_image *image = &chain->images[k];
        const bool moving = !sp_image_is_fixed(image) && image->minimiser.has_axis;
        path->images[k].distance_rad = k > 0 ? path->images[k - 1].distance_rad + image[-1].gap.length : 0;
        path->images[k].slope_J_per_rad = moving ? image->minimiser.slope * h->mean_moment : 0;
        const bool is_open = k > 0 && chain->images[sp_chain_next_minimum(chain, k, -1)].standing == SP_UNREFINED_WAY &&
                             !chain->images[sp_chain_next_minimum(chain, k, -1)].joined;
        path->images[k].hidden_J = is_open ? fmax(0, image[-1].peak - image->minimiser.energy) * h->mean_moment : 0;
        path->images[k].force_T = moving ? image->minimiser.force : path->images[k].observables.max_torque_T;
    }
}

static sp_stationary_point stationary_point(const sp_chain *chain, int index, double barrier) {
    sp_stationary_point point = sp_spectrum_describe(&chain->images[index].spectrum, barrier);
    point.image = index;
    point.unrefined = chain->images[index].role == SP_MINIMUM && !chain->images[index].joined &&
                      chain->images[index].standing == SP_UNREFINED_WAY;
    return point;
}

void sp_refinement_result(sp_solver *solver, sp_refinement *refinement, sp_path *path) {
    sp_chain *chain = &refinement->band.chain;
    if (!sp_wait(solver))
        return;
    path->images = sp_solver_allocate(solver, chain->count, sizeof *path->images);
    path->saddles = sp_solver_allocate(solver, chain->count, sizeof *path->saddles);
    path->minima = sp_solver_allocate(solver, chain->count, sizeof *path->minima);
    if (!path->images || !path->saddles || !path->minima)
        return;
    path->image_count = chain->count;
    solver->stage = SP_COST_BAND;
    sp_chain_find_tangents(solver, chain);
    report_images(solver, chain, path);

    const double barrier = sp_refinement_barrier(solver, refinement);
    for (int k = 0; k < chain->count; k++)
        if (chain->images[k].role == SP_SADDLE)
            path->saddles[path->saddle_count++] = stationary_point(chain, k, barrier);
        else if (chain->images[k].role == SP_MINIMUM)
            path->minima[path->minimum_count++] = stationary_point(chain, k, barrier);
    path->complete = sp_refinement_is_complete(solver, refinement);
    path->iterations = refinement->iterations;
    sp_refinement_outcome(solver, refinement, path);
}

void sp_refinement_outcome(const sp_solver *solver, const sp_refinement *refinement, sp_path *path) {
    path->outcome = solver->interrupted ? SP_INTERRUPTED : refinement->outcome;
    path->reason = solver->interrupted ? SP_REASON_NONE : refinement->reason;
    snprintf(path->explanation, sizeof path->explanation, "%s",
             solver->interrupted ? "The run was interrupted; --resume continues it." : refinement->explanation);
}
