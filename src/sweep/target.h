// A sweep that solves for a target: it adds points to its one axis until a barrier or a lifetime has a given value.
#pragma once

#include "io/checkpoint/checkpoint.h"
#include "sweep/plan.h"
#include "sweep/root.h"

// target.c

// From text such as barrier_kT=25 or "lifetime_s=10 years".
bool sp_target_read(sp_target *target, const char *text, sp_error *error);

// What the first so many points say of the target. `trials` has room for SP_MOST_TRIALS.
sp_root sp_target_root(const sp_plan *plan, int count, sp_root_trial *trials);

// Of a sweep that has no more to do. The explanation is left as it is if there is a solution.
sp_outcome sp_target_outcome(const sp_plan *plan, char explanation[SP_MESSAGE_LENGTH]);
void sp_target_warn(const sp_plan *plan, sp_warnings *warnings);
void sp_report_target(json_t *report, const sp_plan *plan, bool finished);

// seek.c

// As sp_plan_next, but it may add a point.
bool sp_seek_next(sp_plan *plan, sp_order *order);

// The points' values and their number.
void sp_seek_transfer(sp_place top, sp_plan *plan);
