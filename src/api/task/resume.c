#include "api/task/resume.h"

#include "formats/file.h"
#include "io/report.h"

#include <math.h>
#include <string.h>

// By default a checkpoint is due after a minute, or after so many times as long as the last one took.
static const double INTERVAL_S = 60, STRETCH = 30;

uint64_t sp_task_fingerprint(sp_task *task) {
    uint64_t fingerprint = 0;
    return sp_config_fingerprint(task->config, &fingerprint, &task->error) ? fingerprint : 0;
}

#define ATTEMPTS_CHECKPOINT SP_ATTEMPT_FOLDER "/" SP_CHECKPOINT_FILE

// An attempt is later than the result beside it, so it comes first, unless only that result is of this problem.
static bool resumes_attempt(const sp_resumable *r) {
    const sp_output *output = &r->task->output;
    return sp_attempt_has(output, SP_CHECKPOINT_FILE) &&
           (sp_checkpoint_peek(output->folder, ATTEMPTS_CHECKPOINT).fingerprint == r->fingerprint ||
            sp_checkpoint_peek(output->folder, SP_CHECKPOINT_FILE).fingerprint != r->fingerprint);
}

// A checkpoint of the same problem shows that the results beside it are this run's own. A sweep adds to them. Any
// other work replaces them, so it spares them if they have converged.
static bool open_earlier(sp_resumable *r, const char *const *names) {
    sp_task *task = r->task;
    const bool of_attempt = resumes_attempt(r);
    r->path =
        sp_format(&task->error, "%s/%s", task->output.folder, of_attempt ? ATTEMPTS_CHECKPOINT : SP_CHECKPOINT_FILE);
    if (!r->path || !sp_checkpoint_open(&r->earlier, r->path, r->fingerprint, &task->problem, &task->error))
        return false;
    const bool replaces = !r->adds && r->earlier.header.stage != SP_RUN_FINISHED;
    if ((of_attempt || (replaces && sp_attempt_is_needed(&task->output))) &&
        !(sp_task_begin_attempt(task, names) && sp_task_name_is_free(task, SP_CHECKPOINT_FILE)))
        return false;
    task->output.keeps_checkpoint = true;
    return true;
}

bool sp_resumable_claim(sp_resumable *r, const char *const *names, uint64_t fingerprint) {
    sp_task *task = r->task;
    if (task->error.status != SPINPASS_OK || !sp_task_name_folder(task))
        return false;
    r->fingerprint = fingerprint;
    const char *folder = task->result.folder;
    const bool resuming =
        task->job->resume && (sp_folder_has(folder, SP_CHECKPOINT_FILE) || sp_folder_has(folder, ATTEMPTS_CHECKPOINT));
    if (!sp_task_claim_folder(task, names, resuming))
        return false;
    if (task->job->resume && !resuming)
        sp_task_tell(task, SPINPASS_NOTE, "%s holds no checkpoint, so the run starts afresh", folder);
    r->draft_path = sp_format(&task->error, "%s/" SP_CHECKPOINT_FILE, task->output.draft);
    return r->draft_path && (resuming ? open_earlier(r, names) : sp_task_name_is_free(task, SP_CHECKPOINT_FILE));
}

bool sp_resumable_extend(sp_resumable *r, const char *name, uint64_t fingerprint) {
    sp_task *task = r->task;
    r->fingerprint = fingerprint;
    r->draft_path = sp_format(&task->error, "%s/%s", task->output.draft, name);
    if (!task->job->resume || !sp_folder_has(task->output.folder, name))
        return task->error.status == SPINPASS_OK;
    r->path = sp_format(&task->error, "%s/%s", task->output.folder, name);
    return task->error.status == SPINPASS_OK &&
           sp_checkpoint_open(&r->earlier, r->path, fingerprint, &task->problem, &task->error);
}

void sp_resumable_release(sp_resumable *r) {
    sp_checkpoint_close(&r->earlier);
    free(r->path);
    free(r->draft_path);
}

static void take_up_stored(sp_task *task) {
    sp_result *result = &task->result;
    const json_t *stored = result->report, *warnings = json_object_get(stored, "warnings");
    const char *explanation = json_string_value(json_object_get(stored, "explanation"));
    result->outcome = sp_stored_outcome(stored);
    snprintf(result->explanation, sizeof result->explanation, "%s", explanation ? explanation : "");
    result->barrier =
        (sp_barrier){sp_json_figure(stored, "barrier.forward_J"), sp_json_figure(stored, "barrier.backward_J")};
    for (int stage = 0; stage < SP_COST_STAGES; stage++)
        result->evaluations +=
            json_integer_value(json_object_get(sp_json_find(stored, "cost.field_evaluations"), sp_stage_names[stage]));
    for (size_t i = 0; json_is_string(json_array_get(warnings, i)); i++)
        sp_warn(&task->warnings, "%s", json_string_value(json_array_get(warnings, i)));
}

bool sp_resumable_recall(sp_resumable *r) {
    sp_task *task = r->task;
    sp_result *result = &task->result;
    const char *folder = task->output.folder;
    sp_error *error = &task->error;
    json_decref(result->report);
    result->report = sp_report_read(folder, &result->json);
    const bool has_profile = json_object_get(result->report, "barrier") != NULL;
    if (!result->report || (has_profile && !sp_result_read_profiles(result, folder, &(sp_error){0})))
        return sp_fail(error, SPINPASS_BAD_INPUT,
                       "the run in %s has finished, but its " SP_RESULT_FILE " or profile.csv is missing or damaged; "
                       "run it again with --force in place of --resume",
                       folder);
    sp_task_tell(task, SPINPASS_NOTE, "the run in %s has finished; this is its result", folder);
    take_up_stored(task);
    return true;
}

static bool draft(const sp_resumable *r, sp_run_stage stage, sp_transfer *transfer, void *work, sp_error *error) {
    return sp_checkpoint_write(r->draft_path, r->fingerprint, stage, transfer, work, error);
}

// The last checkpoint of work that has a result waits in the draft, since the result must be in place first.
static bool save(const sp_resumable *r, sp_work steps, void *work, sp_error *error) {
    sp_output *output = &r->task->output;
    return draft(r, *steps.stage, steps.transfer, work, error) &&
           (*steps.stage == SP_RUN_FINISHED || steps.follows_result ||
            (output->extends ? sp_output_commit_extension : sp_output_publish_checkpoint)(output, error));
}

// A disk that is full now may have room for the result later, so only the last checkpoint must succeed.
static bool save_on_timer(const sp_resumable *r, sp_work steps, void *work) {
    sp_error failure = {0};
    steps.follows_result = false;
    const bool saved = save(r, steps, work, &failure);
    if (!saved)
        sp_task_tell(r->task, SPINPASS_WARNING, "no checkpoint was saved: %s", failure.message);
    return saved;
}

bool sp_resumable_work(const sp_resumable *r, sp_work steps, void *work) {
    sp_task *task = r->task;
    const double asked_s = task->job->checkpoint_interval_s;
    double due_s = sp_task_seconds(task) + (isnan(asked_s) ? INTERVAL_S : asked_s);
    bool is_saved = false; // an interruption during a checkpoint needs no second one
    while (steps.advance(work)) {
        const double start_s = sp_task_seconds(task);
        if (start_s < due_s)
            continue;
        is_saved = save_on_timer(r, steps, work) && !steps.follows_result && !sp_solver_poll(task->solver);
        const double end_s = sp_task_seconds(task);
        due_s = end_s + (isnan(asked_s) ? fmax(INTERVAL_S, STRETCH * (end_s - start_s)) : asked_s);
    }
    const bool failed_to_begin = *steps.stage == SP_RUN_NOT_BEGUN && !task->interrupted;
    return failed_to_begin || (is_saved && *steps.stage != SP_RUN_FINISHED) || save(r, steps, work, &task->error);
}

// To the work's own transfer, this signature is that of another version.
void sp_resumable_transfer_answer(sp_place top, void *resumable) {
    sp_resumable *r = resumable;
    const sp_place place = sp_place_in(top, "signature");
    sp_label found = r->signature;
    if ((top.archive->reading && sp_place_length(place) < 0) ||
        !sp_transfer_text(place, found.text, sizeof found.text) || strcmp(found.text, r->signature.text) != 0)
        return;
    r->has_answer |= top.archive->reading;
    sp_transfer_warnings(sp_place_in(top, "warnings"), &r->task->warnings, 0);
    r->transfer_answer(top, r->answer);
}

bool sp_resumable_find_answer(sp_resumable *r, sp_transfer *transfer, void *answer) {
    sp_task *task = r->task;
    r->answer = answer;
    r->transfer_answer = transfer;
    sp_label_add(&r->signature, "answer %s %s %d", SPINPASS_VERSION, task->solver->backend, task->options.double_only);
    if (r->path && !sp_checkpoint_read_part(&r->earlier, sp_resumable_transfer_answer, r))
        return false;
    if (r->has_answer)
        sp_task_tell(task, SPINPASS_NOTE, "resuming from %s", r->path);
    return !r->has_answer || draft(r, SP_RUN_FINISHED, NULL, NULL, &task->error);
}

bool sp_resumable_postpone(sp_resumable *r, bool follows_result) {
    sp_error *error = &r->task->error;
    if (error->status != SPINPASS_INTERRUPTED || r->has_answer)
        return false;
    error->status = SPINPASS_OK;
    *error->message = '\0';
    const sp_work steps = {NULL, &(sp_run_stage){SP_RUN_UNDER_WAY}, sp_resumable_transfer_answer, follows_result};
    return save(r, steps, r, error);
}
