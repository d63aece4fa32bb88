// From the snapshots of a trajectory to the first guess of a path.
#pragma once

#include "model/problem/problem.h"

// Frees the states that only go round in loops, as precession does, and keeps both ends. Returns how many are left.
int sp_trajectory_shorten(sp_state *states, int count, size_t size);
