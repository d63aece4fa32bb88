// Reading the last command's result.
#include "api/job.h"

#include "io/report.h"

void sp_result_clear(sp_result *result) {
    json_decref(result->report);
    free(result->json);
    free(result->folder);
    free(result->profile.rows);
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

int spinpass_result_profile(const spinpass_job *job, const double **rows) {
    *rows = (const double *)job->result.profile.rows;
    return job->result.profile.count;
}
