// What a sample with kappa, whose spins have four components, can and cannot have.
#pragma once

#include "config/setting.h"
#include "model/problem/problem.h"

bool sp_has_kappa(const sp_setting *root);

// Refuses what the model does not define. The problem is an outline, and `moves` if its dynamics is to be run.
bool sp_kappa_check(const sp_setting *root, const sp_problem *problem, bool moves, sp_error *error);

// kappa times a site's volume, in joules; 0 without it.
double sp_kind_kappa(const sp_hamiltonian *h, const sp_kind *kind);

// Refuses kappa in only a part of the magnet.
bool sp_kappa_check_kinds(const sp_hamiltonian *h, sp_error *error);
