// A job's life, its callbacks and its last result.
#include "api/task/job.h"

#include "api/task/arrays.h"
#include "io/mechanism_files.h"
#include "io/report.h"

#include <math.h>
#include <string.h>

const char *spinpass_version(void) {
    return SPINPASS_VERSION;
}

spinpass_job *spinpass_job_new(void) {
    spinpass_job *job = calloc(1, sizeof *job);
    if (job)
        *job = (spinpass_job){.checkpoint_interval_s = NAN, .rate.target_error = 0.05};
    return job;
}

void spinpass_job_free(spinpass_job *job) {
    if (!job)
        return;
    sp_job_free_options(job);
    sp_arrays_free(&job->arrays);
    sp_result_clear(&job->result);
    free(job);
}

const char *spinpass_job_error(const spinpass_job *job) {
    return job->error.message;
}

void spinpass_job_on_message(spinpass_job *job, spinpass_message_callback callback, void *context) {
    job->on_message = callback;
    job->message_context = context;
}

void spinpass_job_on_progress(spinpass_job *job, spinpass_progress_callback callback, void *context) {
    job->on_progress = callback;
    job->progress_context = context;
}

const char *spinpass_progress_stage(const spinpass_progress *progress) {
    return progress->stage;
}

double spinpass_progress_number(const spinpass_progress *progress, const char *name) {
    if (strcmp(name, "iteration") == 0)
        return progress->iteration;
    if (strcmp(name, "images") == 0)
        return progress->images;
    if (strcmp(name, "barrier_J") == 0)
        return progress->barrier_J;
    if (strcmp(name, "time_s") == 0)
        return progress->time_s;
    if (strcmp(name, "left_s") == 0)
        return progress->left_s > 0 ? progress->left_s : NAN;
    return strcmp(name, "force_T") == 0 ? progress->force_T : NAN;
}

void sp_result_clear(sp_result *result) {
    json_decref(result->report);
    free(result->json);
    free(result->folder);
    for (int k = 0; k < result->profile_count; k++)
        free(result->profiles[k].rows);
    free(result->profiles);
    *result = (sp_result){0};
}

const char *spinpass_result_json(const spinpass_job *job) {
    return job->result.json;
}

double spinpass_result_number(const spinpass_job *job, const char *key) {
    const json_t *value = sp_json_find(job->result.report, key);
    return json_is_boolean(value) ? json_is_true(value) : sp_json_figure(job->result.report, key);
}

const char *spinpass_result_text(const spinpass_job *job, const char *key) {
    return json_string_value(sp_json_find(job->result.report, key));
}

const char *spinpass_result_folder(const spinpass_job *job) {
    return job->result.folder;
}

bool sp_result_read_profiles(sp_result *result, const char *folder, sp_error *error) {
    const int count = (int)fmax(1, (double)json_array_size(json_object_get(result->report, "mechanisms")));
    result->profiles = sp_allocate(count, sizeof *result->profiles, error);
    bool read = result->profiles != NULL;
    for (int k = 0; read && k < count; k++, result->profile_count++)
        read = sp_mechanism_profile_read(folder, k, &result->profiles[k], error);
    return read;
}

int spinpass_result_mechanism_profile(const spinpass_job *job, int mechanism, const double **rows) {
    const bool held = mechanism >= 0 && mechanism < job->result.profile_count;
    const sp_profile profile = held ? job->result.profiles[mechanism] : (sp_profile){0};
    *rows = (const double *)profile.rows;
    return profile.count;
}

int spinpass_result_profile(const spinpass_job *job, const double **rows) {
    return spinpass_result_mechanism_profile(job, 0, rows);
}
