// The links and stencils of one site on the host, from the kernels' own functions. Energies are joules.
#pragma once

#include "hamiltonian.h"
#include "model/measure/matrix.h"

// The energy of a kind's terms of one site, which is its anisotropy, and the gradient dE/dm of that.
double sp_anisotropy_energy(const sp_hamiltonian *h, const sp_kind *kind, sp_vector m, sp_vector *gradient);
// Its second derivative.
sp_matrix sp_anisotropy_hessian(const sp_hamiltonian *h, const sp_kind *kind, sp_vector m);

// d2E / dm_i dm_j of all terms but demag in the host field m, or with NULL where all spins vanish. Returns that for
// j = i, and gives one for each of the site's links.
sp_matrix sp_local_hessian(const sp_hamiltonian *h, const double *m, int64_t site, sp_matrix *of_links);

// The trace of P a, with P = 1 - m m^T.
static inline double sp_trace_across(sp_vector m, sp_matrix a) {
    return sp_matrix_trace(a) - sp_vector_dot(m, sp_matrix_apply(a, m));
}
