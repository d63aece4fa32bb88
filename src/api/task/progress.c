// The band, as a progress callback sees it.
#include "api/task/arrays.h"
#include "solve/run/run.h"

#include <stdlib.h>

int spinpass_progress_band(const spinpass_progress *progress, int shape[4]) {
    if (progress->run && shape)
        sp_array_shape(&progress->run->solver->problem->grid, shape);
    return progress->run ? progress->run->refinement.band.chain.count : 0;
}

static bool copy_image(sp_solver *solver, const sp_chain *chain, int image, double *m) {
    sp_block state = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_chain_get(solver, chain, image, state.memory);
    double *field = sp_field_download(solver, state.memory);
    const bool copied = sp_wait(solver);
    if (copied)
        sp_array_from_field(&solver->problem->grid, field, m);
    free(field);
    sp_block_release(solver, &state);
    return copied;
}

spinpass_status spinpass_progress_image(const spinpass_progress *progress, int image, double *distance_rad,
                                        double *energy_above_initial_J, double *m) {
    if (image < 0 || image >= spinpass_progress_band(progress, NULL))
        return SPINPASS_BAD_INPUT;
    sp_solver *solver = progress->run->solver;
    const sp_chain *chain = &progress->run->refinement.band.chain;
    double distance = 0;
    for (int k = 0; k < image; k++)
        distance += chain->images[k].gap.length;
    if (distance_rad)
        *distance_rad = distance;
    if (energy_above_initial_J)
        *energy_above_initial_J = (chain->images[image].minimiser.energy - chain->images[0].minimiser.energy) *
                                  solver->problem->hamiltonian.mean_moment;
    return !m || copy_image(solver, chain, image, m) ? SPINPASS_OK : SPINPASS_MACHINE_FAILED;
}
