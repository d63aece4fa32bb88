// The tables, the transitions and the JSON of a sampling.
#pragma once

#include "solve/sampling/error_rate.h"
#include "solve/sampling/flux.h"

#define SP_TRANSITION_TABLE "transitions.csv"
#define SP_TRANSITION_FOLDER "transitions"

// Each typical transition is an OVF file with a segment for each state, and has a row of the table for each. The report
// lists them. `courses` give the distance along a path, and may be NULL.
bool sp_transitions_write(const char *folder, sp_sampling *sampling, const double *start, const sp_courses *courses,
                          json_t *report);

bool sp_error_rate_table_write(const char *folder, const sp_sampling *sampling);
void sp_report_error_rate(json_t *report, const sp_sampling *sampling, double seconds);

// `spin_waves` has the logarithms of the rate's factors, or is NULL if there is no rate to trust.
void sp_report_sampled_rate(json_t *report, const sp_sampling *sampling, const sp_counterterm *spin_waves,
                            double seconds);
