// The spin waves' Green function, G = Q^T (Lap + kappa V)^-1 Q, which is scalar and the same for every state.
//
// Lap is the graph Laplacian with the weights |J|; across an antiferromagnetic link, G changes its sign. Pinned cells
// hold still. Q^T takes out each piece's uniform mode, by subtracting the mean with the weights kappa V.
#pragma once

#include "solve/device/fields.h"
#include "solve/spin_waves/gaps.h"

typedef struct {
    sp_solver *solver;
    const sp_pieces *pieces;
    const sp_gaps *gaps;
    sp_block constants;
    double *host;          // a field, which holds nothing from one wait to the next
    double *roots;         // sqrt(w) on each site with waves, and elsewhere 0
    double *modes, *means; // on each such site: the uniform mode, and its weight in the piece's mean
    double *sums;          // three for each piece
} sp_green;

sp_green sp_green_open(sp_solver *solver, const sp_pieces *pieces, const sp_gaps *gaps);
void sp_green_close(sp_green *green);

// The room for solving with G. Several may work together, each in its own context.
typedef struct {
    sp_solver *solver;
    const sp_green *green;
    sp_block fields, staging;
    double *y; // a host field
} sp_green_work;

enum { SP_FIELDS_FOR_GREEN = 9 }; // that it takes at most, in double precision

sp_green_work sp_green_work_open(const sp_green *green);
void sp_green_work_close(sp_green_work *work);

// A probe has signs on some sites, and is 0 elsewhere.
typedef struct {
    const int64_t *sites;
    int64_t count;
    const int8_t *signs; // of all sites
} sp_probe;

// y = G z for three probes at once, as the components of a host field, with the gaps multiplied by `factor`. G is in
// 1 / J.
void sp_green_apply(sp_green_work *work, double factor, const sp_probe z[3]);

// Adds z_i sum_j y_j d2E / dm_i dm_j, for all three probes and with E taken where all spins vanish, to a sum on the
// device. Collecting gives the three columns of several such sums together, as host fields.
void sp_green_add_products(sp_green_work *work, const sp_probe z[3]);
void sp_green_collect_products(sp_green_work *works, int count, double *columns);
