#include "sweep/leader.h"

#include "base/hash.h"
#include "formats/file.h"
#include "io/report.h"
#include "sweep/branches.h"
#include "sweep/files.h"
#include "sweep/rates.h"
#include "sweep/target.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// The result so far.
static bool write_draft(sp_leader *l, bool finished) {
    sp_task *task = l->task;
    const char *folder = task->output.draft;
    const double start_s = sp_task_seconds(task);
    free(task->result.json);
    task->result.json = NULL;
    char explanation[SP_MESSAGE_LENGTH] = "";
    sp_task_conclude(task, sp_plan_outcome(&l->plan, finished, explanation), SP_REASON_NONE, explanation);
    sp_branches_number(&l->plan);
    sp_report_sweep(task->result.report, &l->plan, start_s);
    if (l->plan.target)
        sp_report_target(task->result.report, &l->plan, finished);
    const bool saved =
        sp_checkpoint_write(l->folder.draft_path, l->folder.fingerprint, SP_RUN_UNDER_WAY, sp_plan_transfer, &l->plan,
                            &task->error) &&
        sp_sweep_tables_write(folder, &l->plan, &task->error) && sp_task_complete_report(task) &&
        sp_file_write(folder, SP_RESULT_FILE, task->result.json, strlen(task->result.json), &task->error);
    l->next_save_s = start_s + 30 * (sp_task_seconds(task) - start_s);
    return saved;
}

static bool save(sp_leader *l, bool finished) {
    return write_draft(l, finished) &&
           sp_output_update(&l->task->output,
                            (const char *[]){SP_CHECKPOINT_FILE, SP_SWEEP_TABLE, SP_BRANCH_TABLE, SP_RESULT_FILE, NULL},
                            &l->task->error);
}

static uint64_t hash_axis(uint64_t hash, const sp_axis *axis) {
    return sp_hash(sp_hash(hash, axis->keys, strlen(axis->keys) + 1), axis->values, axis->count * sizeof *axis->values);
}

static uint64_t fingerprint_of(const sp_leader *l) {
    const sp_axes *axes = l->plan.axes;
    uint64_t hash = sp_task_fingerprint(l->task);
    for (int k = 0; k < axes->count; k++)
        hash = hash_axis(hash, &axes->axes[k]);
    for (int k = 0; k < axes->column_count; k++)
        hash = hash_axis(hash, &axes->columns[k]);
    const sp_target *target = l->plan.target;
    return target ? sp_hash(hash + target->quantity, &target->value, sizeof target->value) : hash;
}

// Without --rates, the table keeps the lifetimes that it had, whatever has since been done in the points' folders.
static bool take_up(sp_leader *l) {
    sp_task *task = l->task;
    if (!sp_checkpoint_read(&l->folder.earlier, sp_plan_transfer, &l->plan))
        return false;
    json_t *earlier = sp_asks_for_rates(task->job, l->plan.target) ? NULL : sp_report_read(task->output.folder, NULL);
    sp_rates_choose(&l->plan, task->job, earlier);
    for (int k = 0; k < l->plan.axes->points; k++) {
        sp_sweep_point *point = &l->plan.points[k];
        sp_sweep_point_read(point, task->output.folder, k);
        sp_sweep_rate_read(point, task->output.folder, k);
        sp_rate_validate(&l->plan, point);
        sp_rate_recall(point, json_array_get(json_object_get(earlier, "points"), k));
    }
    json_decref(earlier);
    return true;
}

// From the config in the draft, as a run would.
static bool point_loads(const sp_leader *l, int point, sp_error *error) {
    sp_assignments assignments;
    sp_axes_assign(l->plan.axes, point, sp_axis_value(l->plan.axes->axes, point), &assignments);
    const spinpass_job job = {.overrides = {assignments.list, assignments.count}};
    char config[PATH_MAX];
    snprintf(config, sizeof config, "%s/config.cfg", l->task->output.draft);
    sp_task trial = {&job, config, .options = l->task->options};
    const bool outlined = sp_task_outline(&trial, SP_NEEDS_OF_A_PATH);
    trial.config_path = l->task->config_path;
    const bool loads = outlined && sp_task_fits(&trial, (sp_workload){.kind = SP_FOR_PATH}) &&
                       sp_task_fill(&trial, SP_NEEDS_OF_A_PATH);
    *error = trial.error;
    sp_problem_free(&trial.problem);
    sp_config_free(trial.config);
    return loads;
}

// A sweep none of whose points can start is bad input, and must not cost the folder its earlier result.
static bool some_point_loads(const sp_leader *l) {
    sp_error first = {0}, later;
    for (int k = 0; k < l->plan.axes->points; k++)
        if (point_loads(l, k, k == 0 ? &first : &later))
            return true;
    const char *draft = strstr(first.message, l->task->output.draft), // a place that the user will never see
        *cause = draft ? strstr(draft + strlen(l->task->output.draft), ": ") : NULL;
    return sp_fail(&l->task->error, first.status, "no point can start. At %s: %s",
                   sp_axes_describe(l->plan.axes, 0).text, cause ? cause + 2 : first.message);
}

bool sp_leader_open(sp_leader *l) {
    sp_task *task = l->task;
    sp_error *error = &task->error;
    l->ranks = sp_allocate(l->team->size, sizeof *l->ranks, error);
    if (!sp_plan_open(&l->plan, error) || !l->ranks)
        return false;
    for (int rank = 0; rank < l->team->size; rank++)
        l->ranks[rank].last = -1;
    sp_rates_choose(&l->plan, task->job, NULL);
    l->folder = (sp_resumable){task, .adds = true};
    if (!sp_resumable_claim(&l->folder, (const char *[]){SP_SWEEP_TABLE, SP_BRANCH_TABLE, NULL}, fingerprint_of(l)))
        return false;
    sp_output *output = &task->output;
    const int points = sp_axes_room(l->plan.axes);
    const bool resuming = l->folder.path != NULL, force = task->job->force;
    // An attempt needs its inputs in the draft once more, for the folder whose result it is to replace.
    const bool attempts = task->kept.folder != NULL;
    return (!attempts || sp_output_points_are_free(&task->kept, points, true, error)) &&
           (resuming ? take_up(l) : sp_output_points_are_free(output, points, force, error) && some_point_loads(l)) &&
           write_draft(l, false) && sp_output_record_points(output, points, error) &&
           (resuming || !force || sp_output_clear_sweep(output, error)) &&
           sp_output_commit(output, task->result.json, error) && (!attempts || sp_task_draft_inputs(task));
}

void sp_leader_close(sp_leader *l) {
    for (int k = 0; l->plan.points && k < l->plan.axes->points; k++)
        sp_sweep_point_free(&l->plan.points[k]);
    free(l->plan.points);
    free(l->ranks);
    sp_resumable_release(&l->folder);
}

static void tell_point(const sp_leader *l, const sp_reply *reply) {
    const sp_sweep_point *point = &l->plan.points[reply->order.point];
    const sp_label where = sp_axes_describe(l->plan.axes, reply->order.point);
    const char *explanation =
        point->failure ? point->failure : json_string_value(json_object_get(point->result, "explanation"));
    const double kT = sp_json_figure(point->result, "barrier.forward_kT");
    sp_label thermal = {""};
    if (isfinite(kT))
        sp_label_add(&thermal, " = %.6g kT", kT);
    if (explanation)
        sp_task_tell(l->task, SPINPASS_NOTE, "%s: %s", where.text, explanation);
    else if (reply->order.kind != SP_RATE)
        sp_task_tell(l->task, SPINPASS_NOTE, "%s: %.6e J%s%s", where.text, point->forward, thermal.text,
                     reply->replaced ? ", on a second try" : "");
}

static void take_reply(sp_leader *l, int rank, const sp_reply *reply) {
    const sp_order *order = &reply->order;
    sp_sweep_point *point = &l->plan.points[order->point];
    l->ranks[rank].busy = false;
    l->under_way--;
    l->unsaved = true;
    // Nothing in the table would show that a second try or a search for the vanishing is missing, so the sweep stops.
    if (reply->machine_failed && (order->kind == SP_LOCATE || (order->kind == SP_RETRY && order->status > SP_FAILED))) {
        sp_error_set(&l->task->error, SPINPASS_MACHINE_FAILED, "%s", reply->failure);
        return;
    }
    if (order->kind == SP_RUN || order->kind == SP_RATE || reply->replaced) {
        sp_sweep_point_read(point, l->task->output.folder, order->point);
        if (order->kind == SP_RATE && !reply->interrupted && !*reply->failure)
            sp_sweep_rate_read(point, l->task->output.folder, order->point);
        if (!reply->interrupted && (point->status == SP_PENDING || (order->kind == SP_RATE && !point->rate))) {
            point->failure = sp_format(&l->task->error, "%s",
                                       *reply->failure ? reply->failure
                                                       : "its result cannot be read; all ranks must share the folder");
            point->machine_failed = reply->machine_failed;
            point->status = point->status == SP_PENDING ? SP_FAILED : point->status;
        }
        if (!reply->interrupted)
            tell_point(l, reply);
        l->next_report_s = 0;
    }
    sp_plan_note(&l->plan, reply);
}

static int is_stopped(const spinpass_progress *progress, void *leader) {
    sp_leader *l = leader;
    l->own_force_T = progress->force_T;
    return l->stopping;
}

static void *execute(void *leader) {
    sp_leader *l = leader;
    l->own_reply = sp_worker_execute(l->worker, &l->own_order);
    l->own_has_replied = true;
    return NULL;
}

static bool send_order(sp_leader *l, int rank, const sp_order *order) {
    if (rank > 0)
        return l->team->send(l->team, rank, order, sizeof *order, &l->task->error);
    l->own_order = *order;
    l->own_has_replied = false;
    const int status = pthread_create(&l->thread, NULL, execute, l);
    return status == 0 ||
           sp_fail(&l->task->error, SPINPASS_MACHINE_FAILED, "cannot start a thread: %s", strerror(status));
}

// The rank that has just replied comes first, so that it can go on along its line.
static void hand_out(sp_leader *l, int first) {
    sp_order order;
    for (int k = 0; k < l->team->size; k++) {
        const int rank = (first + k) % l->team->size;
        if (l->ranks[rank].busy)
            continue;
        if (!sp_plan_next(&l->plan, l->ranks[rank].last, &order))
            return;
        order.in_attempt = l->task->kept.folder != NULL;
        // The value of a trial is on the disk before its folder is.
        if ((l->plan.target && order.kind == SP_RUN && !save(l, false)) || !send_order(l, rank, &order))
            return;
        l->ranks[rank].busy = true;
        l->ranks[rank].last = order.point;
        l->under_way++;
    }
}

static void take_own_reply(sp_leader *l) {
    pthread_join(l->thread, NULL);
    take_reply(l, 0, &l->own_reply);
}

// Takes one reply, and returns its rank; -1 if there is none yet.
static int hear(sp_leader *l) {
    int rank = -1;
    sp_reply reply;
    if (l->ranks[0].busy && l->own_has_replied) {
        take_own_reply(l);
        return 0;
    }
    if (l->team->size == 1 || !l->team->receive(l->team, &rank, &reply, sizeof reply, &l->task->error) || rank < 0)
        return -1;
    take_reply(l, rank, &reply);
    return rank;
}

// Saves and reports now and then. False after a failure or an interruption.
static bool goes_on(sp_leader *l) {
    sp_task *task = l->task;
    if (l->unsaved && sp_task_seconds(task) >= l->next_save_s && task->error.status == SPINPASS_OK)
        l->unsaved = !save(l, false);
    if (sp_task_seconds(task) >= l->next_report_s) {
        int done = 0;
        for (int k = 0; k < l->plan.axes->points; k++)
            done += l->plan.points[k].status != SP_PENDING;
        sp_task_progress(&(sp_progress){"sweep", done, .barrier_J = NAN,
                                        .force_T = l->ranks[0].busy ? l->own_force_T : NAN, .time_s = NAN},
                         task);
        l->next_report_s = sp_task_seconds(task) + 0.05;
    }
    return !task->interrupted && task->error.status == SPINPASS_OK;
}

// A crossover of two branches is a result. A break leaves open which of the two is lower nearby.
static void warn_of_breaks(const sp_leader *l) {
    const sp_axes *axes = l->plan.axes;
    for (int k = 0; k < axes->points; k++)
        for (int axis = 0; axis < axes->count; axis++)
            if (sp_plan_breaks(&l->plan, k, axis)) {
                const sp_label here = sp_axes_describe(axes, k),
                               there = sp_axes_describe(axes, sp_axes_neighbour(axes, k, 2 * axis + 1));
                sp_warn(&l->task->warnings, "the mechanism changes between %s and %s%s", here.text, there.text,
                        axes->continues ? "; each was also tried from the other's path" : "");
            }
}

static void warn_of_missing_rates(const sp_leader *l) {
    int missing = 0;
    for (int k = 0; k < l->plan.axes->points; k++)
        missing += l->plan.points[k].status == SP_FOUND && !l->plan.points[k].rate;
    if (missing > 0 && !l->plan.rates && sp_plan_has_rates(&l->plan))
        sp_warn(&l->task->warnings, "%d of the barriers have no lifetime; --resume --rates adds them", missing);
}

static bool machine_held(const sp_leader *l) {
    for (int k = 0; k < l->plan.axes->points; k++)
        if (l->plan.points[k].failure && l->plan.points[k].machine_failed)
            return sp_fail(&l->task->error, SPINPASS_MACHINE_FAILED,
                           "at %s: %s. The other points are in %s, and --resume tries the failed ones again",
                           sp_axes_describe(l->plan.axes, k).text, l->plan.points[k].failure, l->task->output.folder);
    return true;
}

static bool conclude(sp_leader *l, bool finished) {
    sp_task *task = l->task;
    return task->error.status == SPINPASS_OK && save(l, finished) && (!finished || machine_held(l)) &&
           (!task->kept.folder || task->result.outcome != SP_CONVERGED ||
            (write_draft(l, true) && sp_task_replace_kept(task, l->plan.axes->points)));
}

bool sp_leader_lead(sp_leader *l) {
    spinpass_job_on_progress(&l->worker->job, is_stopped, l);
    int rank = 0;
    bool finished = false;
    for (; !finished && goes_on(l); rank = hear(l)) {
        if (rank >= 0)
            hand_out(l, rank);
        else
            sp_team_pause();
        finished = l->under_way == 0;
    }
    l->stopping = true;
    if (l->ranks[0].busy)
        take_own_reply(l);
    if (!l->plan.target)
        warn_of_breaks(l);
    else if (finished)
        sp_target_warn(&l->plan, &l->task->warnings);
    warn_of_missing_rates(l);
    return conclude(l, finished);
}
