// What lies behind the public header's opaque types.
#pragma once

#include "config/config.h"
#include "io/profile.h"
#include "solve/rate/rate.h"

#include <jansson.h>

typedef struct {
    sp_outcome outcome; // SP_CONVERGED for a command that cannot fail to
    char explanation[SP_MESSAGE_LENGTH];
    sp_barrier barrier;  // of a run
    int64_t evaluations; // of a run or a rate

    // For the user: nothing is decided from these.
    json_t *report;
    char *json;
    char *folder;
    sp_profile *profiles; // of a run's path, and then of its rivals
    int profile_count;
} sp_result;

typedef enum { SP_FORMAT_VTK, SP_FORMAT_OVF } sp_export_format;

typedef struct sp_start sp_start;

typedef struct {
    char **texts;
    int count;
} sp_texts;

// The table in flags.c sets its options.
struct spinpass_job {
    sp_texts overrides, varied;
    sp_held_files arrays;
    char *output, *state, *field, *table, *target; // NULL unless given
    bool force, resume, rates, check_mesh;
    bool ranks_together; // a sweep's always are
    sp_export_format format;
    double checkpoint_interval_s; // NAN unless given
    int count;                    // of modes or searches; 0 unless given
    int seed;
    sp_rate_options rate;      // its temperature is 0 unless given, and its seed is the one above
    sp_solver_options solver;  // without its callback
    const sp_start *start;     // of a run within a sweep; otherwise NULL
    spinpass_problem *opening; // while spinpass_problem_open fills it

    spinpass_message_callback on_message;
    spinpass_progress_callback on_progress;
    void *message_context, *progress_context;

    sp_error error;
    sp_result result;
};

void sp_job_free_options(spinpass_job *job);
void sp_result_clear(sp_result *result);

// Those of a run whose files are in the folder, and whose mechanisms are in the report.
bool sp_result_read_profiles(sp_result *result, const char *folder, sp_error *error);
