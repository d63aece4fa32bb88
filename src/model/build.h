// From a config to its problem.
#pragma once

#include "config/config.h"
#include "model/problem/problem.h"

// What a command needs. Every state that the config gives is checked and built, needed or not, unless it
// needs only the sample.
enum {
    SP_NEED_INITIAL = 1,
    SP_NEED_FINAL = 2,
    SP_NEED_FREE_SITE = 4,
    SP_NEED_DYNAMICS = 8,
    SP_NEED_ONLY_SAMPLE = 16,
    SP_NEEDS_OF_A_PATH = SP_NEED_INITIAL | SP_NEED_FINAL | SP_NEED_FREE_SITE,
    SP_NEEDS_OF_A_DYNAMICS = SP_NEED_INITIAL | SP_NEED_FREE_SITE | SP_NEED_DYNAMICS
};

// All but the demag tensor. The problem keeps no reference to the config, and a failure leaves nothing to free.
bool sp_problem_build(const sp_config *config, unsigned needs, sp_problem *problem, sp_warnings *warnings,
                      sp_error *error);

// The same in two steps, after either of which the problem must be freed. The first is quick for a sample of any size:
// it gives the grid, the settings, and of the Hamiltonian only its sizes.
bool sp_problem_outline(const sp_config *config, unsigned needs, sp_problem *problem, sp_error *error);
bool sp_problem_fill(const sp_config *config, unsigned needs, sp_problem *problem, sp_warnings *warnings,
                     sp_error *error);

// The least that an outline will take on the host once it is filled, and has its tensor.
double sp_problem_bytes(const sp_config *config, const sp_problem *outline);
// Of those, what its grains take.
double sp_problem_grain_bytes(const sp_config *config, const sp_grid *grid);

// Computes the demag tensor, if the problem has demag and no tensor yet. This comes after all input is checked.
// It can be interrupted, and after any failure the problem can only be freed.
bool sp_problem_add_tensor(sp_problem *problem, sp_error *error);
