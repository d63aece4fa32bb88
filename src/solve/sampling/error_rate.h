// How likely a dynamics is to have its order parameter on one side of a threshold, at each row's time.
//
// The trials of a run move together. At even times they are ranked by how deep they lie on that side, and resampled so
// that each factor of e in probability has as many. This is the weighted ensemble of Huber and Kim, Biophys. J. 70, 97.
#pragma once

#include "solve/sampling/sampling.h"

// A run has these values for each row.
enum { SP_ROW_MEAN_M = 0, SP_ROW_PROBABILITY = 3, SP_ROW_VALUES };

typedef struct {
    const sp_problem *problem;
    double *start;   // a host field
    double *pattern; // its product with a state is the order parameter
    bool staggered;
    double orbit_s;      // the period about the start, if that orbit is oval
    double *intervals_s; // between two resamplings, for each case
} sp_error_rate;

// The plan must be freed, even after a failure.
bool sp_error_rate_plan(sp_error_rate *plan, sp_engine *engine, sp_warnings *warnings, sp_error *error);
void sp_error_rate_free(sp_error_rate *plan);

sp_driver sp_error_rate_driver(const sp_error_rate *plan, double target_error);

double sp_order_parameter(const sp_error_rate *plan, const double *m);
