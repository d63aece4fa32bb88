// Every operation of backend.h against plain host code. Each check queues one batch of `rig->jobs` different jobs.
#pragma once

#include "rig.h"

// conformance_energy.c
void check_evaluate(test_rig *rig);
void check_hessian(test_rig *rig);

// conformance_algebra.c
void check_tangent(test_rig *rig);
void check_interpolate(test_rig *rig);
void check_move(test_rig *rig);
void check_sum(test_rig *rig);
void check_sweep(test_rig *rig);
void check_turn(test_rig *rig);
void check_convert(test_rig *rig);
void check_gram(test_rig *rig);
void check_combine(test_rig *rig);

enum { MOST_JOBS = 260 }; // more than a CUDA launch holds of any operation

static inline sp_spin times(double factor, sp_spin v) {
    return sp_spin_mix(factor, v, 0, v);
}

static inline sp_spin across(sp_spin m, sp_spin v) {
    return sp_spin_mix(1, v, -sp_spin_dot(m, v), m);
}

// A coefficient between 0.25 and 1.25 in size that differs from job to job.
static inline double coefficient(int job, int k) {
    return (k % 2 ? -1 : 1) * (0.75 + 0.5 * sin(1 + job + 2.3 * k));
}
