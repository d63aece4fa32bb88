// Lowers an atomistic sample to sites and links.
#pragma once

#include "model/problem/problem.h"
#include "model/sample/sample.h"

// Gives the outline of a problem its shells, sites and links. What it allocated stays there if it fails.
bool sp_lattice_lower(const sp_setting *root, const sp_sample *sample, sp_problem *problem, sp_warnings *warnings,
                      sp_error *error);
