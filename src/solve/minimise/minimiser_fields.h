// What minimiser.c and lbfgs.c share.
//
// A minimiser's fields lie so that each Gram matrix is the product of two contiguous blocks:
//   two states | y_0 ... | axis, gradient and extra in either order | s_0 ... | z
// The other state is needed only while a step is on trial, and so is the preconditioner's scratch.
#pragma once

#include "solve/minimise/minimiser.h"

static inline void *field_y(const sp_minimiser *minimiser, int slot) {
    return sp_block_field(&minimiser->fields, 2 + slot);
}

static inline void *field_s(const sp_minimiser *minimiser, int slot) {
    return sp_block_field(&minimiser->fields, 5 + minimiser->depth + slot);
}

// The preconditioned gradient.
static inline void *field_z(const sp_minimiser *minimiser) {
    return sp_block_field(&minimiser->fields, 5 + 2 * minimiser->depth);
}

// The halves of sp_minimisers_evaluate, before and after a wait. The first returns how many have moved.
int sp_minimisers_queue_evaluations(sp_solver *solver, sp_minimiser *const *minimisers, int count,
                                    sp_evaluation *results);
void sp_minimisers_take_evaluations(sp_minimiser *const *minimisers, int count, const sp_evaluation *results);

// Whether the step on trial went downhill; if not, it is shortened. The slope is along its direction.
bool sp_minimiser_judge(const sp_solver *solver, sp_minimiser *minimiser, double slope_at_end);

// The sum that writes the latest search direction into a new slot of the history.
sp_long_sum sp_lbfgs_take_direction(sp_minimiser *minimiser);
