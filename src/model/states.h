// The states of a problem: its two ends and what lies between them.
#pragma once

#include "model/problem.h"
#include "model/texture.h"

// Needs the problem's Hamiltonian, and screened inputs. What it allocated stays in the problem if it fails.
bool sp_states_build(const sp_setting *root, const sp_texture_scales *scales, sp_problem *problem,
                     sp_warnings *warnings, sp_error *error);
