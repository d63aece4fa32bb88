// The two sublattices of an antiferromagnet.
#pragma once

#include "model/problem/problem.h"

// 1 or -1 for each site, to be released with free: the collinear order that satisfies the links, strongest first.
// The first site of each connected part has 1, and so has every site of a ferromagnet.
int8_t *sp_sublattice_signs(const sp_hamiltonian *h, sp_error *error);

// Whether those sublattices point against each other in a state, where they can move and on the whole.
bool sp_sublattices_oppose(const sp_hamiltonian *h, const int8_t *signs, const double *m);

// Whether the order parameter of a dynamics is the Neel vector.
bool sp_order_is_staggered(const sp_problem *problem, const int8_t *signs);
