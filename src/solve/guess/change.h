// What differs between two states, and where. First guesses are made from this and the sample alone.
#pragma once

#include "solve/device/fields.h"

enum { SP_CHANGE_FROM, SP_CHANGE_TO, SP_CHANGE_SIGNS, SP_CHANGE_OFFSETS, SP_CHANGE_STATE, SP_CHANGE_FIELDS };

typedef struct {
    const sp_problem *problem;
    const double *states[2]; // on the host: from, and to
    int8_t *signs;           // of the sublattices
    double *weights;         // for each site: |from - to|^2 / 4
    double *offsets;         // a host field: from the centre to each site, by the shortest way, in metres
    sp_vector centre;        // of the weights, from that of the sample
    sp_vector axis;          // along which the order parameter changes, on the whole
    double share;            // the mean weight: 1 for a reversal, and near 0 for a small texture
    double step;             // metres between neighbouring sites
    double *scratch;         // a host field
    sp_block fields;         // on the device, as an sp_leg_job takes them
} sp_change;

// The states must outlive it. False after a failure; close it in either case.
bool sp_change_open(sp_solver *solver, const double *from, const double *to, sp_change *change);
void sp_change_close(sp_solver *solver, sp_change *change);

// From a centre to each site, by the shortest way and in steps. They stay in the scratch too.
void sp_upload_offsets(sp_solver *solver, const sp_change *change, sp_vector centre, void *field);

// The centre of some weights, from that of the sample. Along a periodic axis it is the one nearest to their peak.
sp_vector sp_centre_of(const sp_grid *grid, const double *weights);

static inline bool sp_changes_at(const sp_change *change, int64_t site) {
    return change->weights[site] > SP_CHANGES;
}

// The order parameter of a host field at a site.
static inline sp_vector sp_order_at(const sp_change *change, const double *m, int64_t site) {
    const sp_vector spin = sp_vector_load(m, change->problem->grid.sites, site);
    return sp_vector_mix(change->signs[site], spin, 0, spin);
}

// The sum of |n_i - n_j|^2 over a site's links, with n the order parameter: where it is large, there is a texture.
double sp_twist_at(const sp_change *change, const double *m, int64_t site);
