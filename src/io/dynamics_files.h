// The files and the JSON of `dynamics`.
#pragma once

#include "solve/dynamics/dynamics.h"

#include <jansson.h>

#define SP_DYNAMICS_TABLE "dynamics.csv"

// What they may put at the top of their folder, and then NULL.
extern const char *const sp_dynamics_file_names[];

// Of a case's snapshot, or of its last state if that is -1.
sp_label sp_dynamics_state_name(const sp_schedule *schedule, int case_index, int snapshot);

bool sp_dynamics_tables_write(const char *folder, const sp_dynamics *d, sp_error *error);
json_t *sp_json_case(const sp_case *driven);
void sp_report_dynamics(json_t *report, const sp_dynamics *d, double seconds);
