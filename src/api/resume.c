#include "api/resume.h"

#include "io/path_files.h"
#include "io/report.h"

#include <math.h>
#include <unistd.h>

// By default a checkpoint is due after a minute, or after so many times as long as the last one took.
static const double INTERVAL_S = 60, STRETCH = 30;

uint64_t sp_task_fingerprint(sp_task *task) {
    uint64_t fingerprint = 0;
    return sp_config_fingerprint(task->config, &fingerprint, &task->error) ? fingerprint : 0;
}

// A checkpoint of the same problem shows that the folder's results are this run's own.
bool sp_resumable_claim(sp_resumable *r, const char *const *names, uint64_t fingerprint) {
    sp_task *task = r->task;
    sp_error *error = &task->error;
    if (error->status != SPINPASS_OK || !sp_task_name_folder(task))
        return false;
    r->fingerprint = fingerprint;
    r->path = sp_format(error, "%s/" SP_CHECKPOINT_FILE, task->result.folder);
    const bool resuming = r->path && task->job->resume && access(r->path, F_OK) == 0;
    if (!r->path || !sp_task_claim_folder(task, names, resuming))
        return false;
    if (task->job->resume && !resuming)
        sp_task_tell(task, SPINPASS_NOTE, "%s holds no checkpoint, so the run starts afresh", task->result.folder);
    r->draft_path = sp_format(error, "%s/" SP_CHECKPOINT_FILE, task->output.draft);
    task->output.keeps_checkpoint = resuming;
    return r->draft_path &&
           (resuming ? sp_checkpoint_open(&r->earlier, r->path, r->fingerprint, error)
                     : sp_output_names_are_free(&task->output, (const char *[]){SP_CHECKPOINT_FILE, NULL}, error));
}

void sp_resumable_release(sp_resumable *r) {
    sp_checkpoint_close(&r->earlier);
    free(r->path);
    free(r->draft_path);
}

bool sp_resumable_recall(sp_resumable *r) {
    sp_task *task = r->task;
    sp_result *result = &task->result;
    sp_error *error = &task->error;
    json_decref(result->report);
    result->report = sp_report_read(result->folder, &result->json);
    const bool has_profile = json_object_get(result->report, "barrier") != NULL;
    if (!result->report || (has_profile && !sp_profile_table_read(result->folder, &result->profile, &(sp_error){0})))
        return sp_fail(error, SPINPASS_BAD_INPUT,
                       "the run in %s has finished, but its " SP_RESULT_FILE " or profile.csv is missing or damaged; "
                       "run it again with --force in place of --resume",
                       result->folder);
    sp_task_tell(task, SPINPASS_NOTE, "the run in %s has finished; this is its result", result->folder);
    const json_t *warnings = json_object_get(result->report, "warnings");
    for (size_t i = 0; json_is_string(json_array_get(warnings, i)); i++)
        sp_warn(&task->warnings, "%s", json_string_value(json_array_get(warnings, i)));
    return true;
}

// The checkpoint of a finished run waits in the draft, since the result must be in place first.
static bool save(const sp_resumable *r, sp_work steps, void *work, sp_error *error) {
    return steps.save(work, error) &&
           (steps.stage(work) == SP_RUN_FINISHED || sp_output_publish_checkpoint(&r->task->output, error));
}

// A disk that is full now may have room for the result later, so only the last checkpoint must succeed.
bool sp_resumable_work(const sp_resumable *r, sp_work steps, void *work) {
    sp_task *task = r->task;
    const double asked_s = task->job->checkpoint_interval_s;
    double due_s = sp_task_seconds(task) + (isnan(asked_s) ? INTERVAL_S : asked_s);
    while (steps.advance(work)) {
        const double start_s = sp_task_seconds(task);
        if (start_s < due_s)
            continue;
        sp_error failure = {0};
        if (!save(r, steps, work, &failure))
            sp_task_tell(task, SPINPASS_WARNING, "no checkpoint was saved: %s", failure.message);
        const double end_s = sp_task_seconds(task);
        due_s = end_s + (isnan(asked_s) ? fmax(INTERVAL_S, STRETCH * (end_s - start_s)) : asked_s);
    }
    const bool failed_to_begin = steps.stage(work) == SP_RUN_NOT_BEGUN && !task->interrupted;
    return failed_to_begin || save(r, steps, work, &task->error);
}
