// What a sample with kappa, whose spins have four components, can and cannot have.
#pragma once

#include "model/problem/problem.h"
#include "model/sample/sample.h"

bool sp_has_kappa(const sp_setting *root);

// Refuses what the model does not define. The problem is an outline, and `moves` if its dynamics is to be run.
bool sp_kappa_check(const sp_setting *root, const sp_problem *problem, bool moves, sp_error *error);

// Refuses kappa in only a part of the magnet.
bool sp_kappa_check_materials(const sp_sample *sample, sp_error *error);
