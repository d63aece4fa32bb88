// The command `dynamics`.
#include "api/sampling.h"

#include "formats/file.h"
#include "io/dynamics_files.h"
#include "io/states/ovf_write.h"
#include "model/problem/copies.h"

typedef struct {
    sp_resumable folder;
    sp_problem joined;
    sp_dynamics *dynamics;
} integration;

static bool write_state(void *context, int case_index, int snapshot, const double *m, sp_error *error) {
    const sp_task *task = context;
    const sp_label name = sp_dynamics_state_name(&task->problem.dynamics, case_index, snapshot);
    return sp_ovf_write(task->output.draft, name.text, &task->problem, m, "m", "1", error);
}

static bool open_dynamics(integration *f) {
    sp_task *task = f->folder.task;
    const sp_schedule *schedule = &task->problem.dynamics;
    const int copies = sp_copies_to_join(&task->problem);
    if (!sp_problem_add_tensor(&task->problem, &task->error) ||
        !sp_copies_join(&task->problem, copies, &f->joined, &task->error) ||
        !sp_task_open_solver_for(task, &f->joined, schedule->case_count * (schedule->repeats / copies)))
        return false;
    f->dynamics = sp_dynamics_open(task->solver, &task->problem, write_state, task, &task->warnings, &task->error);
    return f->dynamics != NULL;
}

static void transfer_file(sp_place place, const char *folder, const char *name) {
    sp_error *error = place.archive->error;
    const bool reading = place.archive->reading;
    size_t size = reading ? (size_t)fmax((double)sp_place_length(place), 0) : 0;
    char *bytes = reading ? sp_allocate(size, 1, error) : sp_file_read_in(folder, name, &size, error);
    if (sp_transfer_bytes(place, bytes, (int64_t)size) && reading)
        sp_file_write(folder, name, bytes, size, error);
    free(bytes);
}

// The snapshots so far are files of the draft, so the checkpoint carries them.
static void transfer(sp_place top, void *work) {
    const integration *f = work;
    const sp_task *task = f->folder.task;
    const sp_schedule *schedule = &task->problem.dynamics;
    if ((top.archive->reading ? f->folder.earlier.header.stage : f->dynamics->stage) == SP_RUN_NOT_BEGUN)
        return;
    sp_dynamics_transfer(top, f->dynamics);
    for (int k = 0; k < schedule->case_count; k++)
        for (int snapshot = 0; snapshot < f->dynamics->records[k].snapshots && sp_require(top, true); snapshot++)
            transfer_file(sp_place_in(top, "snapshots/%d/%d", k, snapshot), task->output.draft,
                          sp_dynamics_state_name(schedule, k, snapshot).text);
}

static bool restore(integration *f) {
    if (!sp_checkpoint_read(&f->folder.earlier, transfer, f))
        return false;
    sp_task_tell(f->folder.task, SPINPASS_NOTE, "resuming from %s", f->folder.path);
    return true;
}

static bool advance(void *work) {
    return sp_dynamics_advance(((integration *)work)->dynamics);
}

static bool follow(integration *f) {
    sp_task *task = f->folder.task;
    if (f->folder.earlier.header.stage == SP_RUN_FINISHED)
        return sp_resumable_recall(&f->folder);
    if (!open_dynamics(f) || (f->folder.path && !restore(f)) ||
        !sp_resumable_work(&f->folder, (sp_work){advance, &f->dynamics->stage, .transfer = transfer}, f) ||
        !sp_dynamics_conclude(f->dynamics) || !sp_dynamics_tables_write(task->output.draft, f->dynamics, &task->error))
        return false;
    sp_task_conclude(task, f->dynamics->outcome,
                     f->dynamics->outcome == SP_NOT_CONVERGED ? SP_REASON_TIME_STEP : SP_REASON_NONE,
                     f->dynamics->fault);
    sp_report_dynamics(task->result.report, f->dynamics, sp_task_seconds(task));
    return true;
}

bool sp_command_dynamics(sp_task *task) {
    if (!sp_task_outline(task, SP_NEEDS_OF_A_DYNAMICS))
        return false;
    if (task->problem.dynamics.error_side != 0)
        return sp_task_name_folder(task) && sp_with_ranks(task, sp_command_error_rate);
    integration f = {.folder.task = task};
    const bool done =
        sp_task_fits(task, (sp_workload){.kind = SP_FOR_DYNAMICS}) && sp_task_fill(task, SP_NEEDS_OF_A_DYNAMICS) &&
        sp_resumable_claim(&f.folder, sp_dynamics_file_names, sp_task_fingerprint(task) + SP_CHECKPOINT_OF_DYNAMICS) &&
        follow(&f);
    sp_dynamics_close(f.dynamics);
    sp_solver_close(task->solver); // before its problem goes
    task->solver = NULL;
    sp_copies_free(&f.joined);
    sp_resumable_release(&f.folder);
    return done;
}
