// Many replicas of a small sample as one larger sample, so that they fill the lanes of a processor.
#pragma once

#include "model/problem/problem.h"

// How many of a case's repeats to join: a divisor of their number. With demag it is 1.
int sp_copies_to_join(const sp_problem *problem);

// A problem whose Hamiltonian is so many copies, one after another. All else is the original's, and still describes
// one. If this succeeds, sp_copies_free must follow.
bool sp_copies_join(const sp_problem *problem, int copies, sp_problem *joined, sp_error *error);
void sp_copies_free(sp_problem *joined);

// From a host field of one copy to one of them all.
void sp_copies_spread(const double *one, int components, int64_t sites, int copies, double *all);
