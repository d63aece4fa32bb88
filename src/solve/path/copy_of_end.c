#include "solve/path/copy_of_end.h"

#include "model/measure/equivalence.h"
#include "solve/device/symmetries.h"

#include <math.h>
#include <stdlib.h>

static void apply(sp_solver *solver, const sp_operation *operation, void *to, const void *from,
                  sp_precision precision) {
    sp_block staging = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_field_copy(solver, staging.memory, SP_DOUBLE, from, precision);
    double *given = sp_field_download(solver, staging.memory);
    double *image = sp_solver_allocate(solver, sp_host_field_size(&solver->problem->hamiltonian), sizeof *image);
    if (given && image) {
        sp_apply(operation, given, image);
        sp_upload(solver, staging.memory, image);
        sp_field_copy(solver, to, precision, staging.memory, SP_DOUBLE);
    }
    free(given);
    free(image);
    sp_block_release(solver, &staging);
}

// Only if the descents' copies reach the end on that side, and on the other whatever minimum was reached before.
static bool move(sp_solver *solver, const sp_operation *operation, const sp_known *known, int side, int end,
                 double barrier, sp_saddle *saddle, sp_descent descents[2]) {
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 2);
    const sp_point top = {sp_block_field(&block, 0), saddle->point.energy, saddle->point.torque};
    apply(solver, operation, top.m, saddle->point.m, SP_DOUBLE);
    bool fits = true;
    for (int k = 0; k < 2 && fits; k++) {
        const sp_point landing = {sp_block_field(&block, 1), .energy = descents[k].point.energy};
        apply(solver, operation, landing.m, descents[k].point.m, SP_DOUBLE);
        fits = sp_known_minimum(solver, known, &top, barrier, &landing) == (k == side ? end : descents[k].reached);
    }
    if (fits) {
        sp_field_copy(solver, saddle->point.m, SP_DOUBLE, top.m, SP_DOUBLE);
        apply(solver, operation, saddle->mode, saddle->mode, SP_DOUBLE);
        descents[side].reached = end;
    }
    for (sp_descent *descent = descents; descent < descents + 2 && fits; descent++) {
        apply(solver, operation, descent->point.m, descent->point.m, SP_DOUBLE);
        for (const sp_block *mark = descent->trail; mark < descent->trail + descent->trail_count; mark++)
            apply(solver, operation, mark->memory, mark->memory, mark->precision);
    }
    sp_block_release(solver, &block);
    return fits;
}

static void move_band(sp_solver *solver, const sp_operation *operation, sp_chain *chain, const int between[2]) {
    for (int k = between[0] + 1; k < between[1]; k++) {
        sp_minimiser *minimiser = &chain->images[k].minimiser;
        apply(solver, operation, sp_minimiser_next_state(minimiser), sp_minimiser_state(minimiser), chain->precision);
        sp_minimiser_jump(minimiser, true);
        sp_chain_disturb(chain, k);
    }
    sp_chain_evaluate(solver, chain);
}

bool sp_move_to_end(sp_solver *solver, sp_chain *chain, const sp_known *known, const int between[2], double barrier,
                    sp_saddle *saddle, sp_descent descents[2]) {
    bool moved = false;
    for (int k = 0; k < 4 && !moved; k++) {
        const int side = k / 2, end = between[k % 2], other = between[1 - k % 2];
        const sp_point *own = known->minima[end].point, *kept = known->minima[other].point;
        if ((end > 0 && end < known->count - 1) || descents[side].reached != SP_NEW_MINIMUM ||
            (descents[1 - side].reached != SP_NEW_MINIMUM && descents[1 - side].reached != other) ||
            fabs(descents[side].point.energy - own->energy) > SP_FLAT * barrier)
            continue;
        double *states[] = {sp_field_download(solver, descents[side].point.m), sp_field_download(solver, own->m),
                            sp_field_download(solver, kept->m)};
        sp_symmetries symmetries = {0};
        sp_operation operation;
        moved = sp_solver_running(solver) && sp_symmetries_of_state(solver, states[2], SP_SAME_STATE, &symmetries) &&
                sp_find_near_copy(&symmetries, states[0], states[1], states[2], SP_A_CELL_AWAY, &operation) &&
                move(solver, &operation, known, side, end, barrier, saddle, descents);
        if (moved)
            move_band(solver, &operation, chain, between);
        sp_symmetries_close(&symmetries);
        for (int state = 0; state < 3; state++)
            free(states[state]);
    }
    return moved;
}
