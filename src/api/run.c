// The command `run`: a run that keeps checkpoints, and can go on from one.
#include "api/mechanisms.h"
#include "api/mesh_check.h"
#include "api/start.h"
#include "api/task/ranks.h"
#include "api/task/resume.h"

#include "io/mechanism_files.h"
#include "io/path_files.h"
#include "io/report.h"
#include "solve/run/guess.h"
#include "solve/run/run.h"

typedef struct {
    sp_resumable folder;
    sp_run *run;
    sp_path path; // its result
} runner;

// What post-processing finds of a converged path.
typedef struct {
    sp_traits *traits;
    sp_sensitivities sensitivities;
} description;

static void transfer(sp_place top, void *work) {
    const runner *r = work;
    sp_run_transfer(top, r->run, &r->folder.task->guess);
}

static bool restore(runner *r) {
    sp_task *task = r->folder.task;
    const sp_checkpoint_header *header = &r->folder.earlier.header;
    if (!sp_checkpoint_read(&r->folder.earlier, transfer, r))
        return false;
    if (r->run->stage == header->stage)
        sp_task_tell(task, SPINPASS_NOTE, "resuming from %s", r->folder.path);
    else
        sp_task_tell(task, SPINPASS_NOTE,
                     "%s was written by another build, back end or precision (spinpass %.32s), so the run resumes "
                     "from its images as the first guess",
                     r->folder.path, header->version);
    return true;
}

static bool advance(void *work) {
    return sp_run_advance(((runner *)work)->run);
}

// The lowest path may have come from a rival of the guess.
static double miss_of(const sp_path *guess, const double *saddle, int64_t sites) {
    double miss = sp_guess_miss(guess, saddle, sites);
    for (int k = 0; k < guess->rivals.count; k++)
        miss = fmin(miss, sp_guess_miss(&guess->rivals.items[k], saddle, sites));
    return miss;
}

static void transfer_answer(sp_place top, void *work) {
    runner *r = work;
    sp_path_transfer_result(sp_place_in(top, "path"), &r->folder.task->problem, &r->path);
}

static bool find_path(runner *r) {
    sp_task *task = r->folder.task;
    r->run = sp_run_open(task->solver, &task->guess, &task->warnings, &task->error);
    const bool ready = r->run && (!r->folder.path || restore(r));
    const int64_t earlier = sp_solver_evaluations(task->solver);
    const bool found = ready &&
                       sp_resumable_work(&r->folder, (sp_work){advance, &r->run->stage, .transfer = transfer}, r) &&
                       sp_run_result(r->run, &r->path, &task->error);
    sp_run_close(r->run);
    r->run = NULL;
    if (found && !task->solver->interrupted) // post-processing may take a while
        sp_task_part_from_ranks(task, sp_solver_evaluations(task->solver) - earlier);
    return found;
}

// If this is interrupted, so is the path.
static bool post_process(runner *r, sp_path *path, description *found) {
    sp_task *task = r->folder.task;
    if (sp_solve_sensitivities(task->solver, task->config, path, sp_highest_saddle(path), &found->sensitivities,
                               &task->error))
        found->traits = sp_traits_of_paths(task->solver, path, &task->error);
    if (found->traits)
        return true;
    path->outcome = SP_INTERRUPTED;
    snprintf(path->explanation, sizeof path->explanation,
             "The run was interrupted after it had found its path; --resume completes the result.");
    return sp_resumable_postpone(&r->folder, false);
}

static bool write_path(sp_task *task, const sp_path *path) {
    sp_profile profile = {0};
    const bool written = sp_profile_build(path, &profile, &task->error) &&
                         sp_path_files_write(task->output.draft, &task->problem, path, &profile, &task->error);
    free(profile.rows);
    return written;
}

// Only an answer has mechanisms and sensitivities.
static bool conclude(sp_task *task, const sp_path *path, const description *found) {
    json_t *report = task->result.report;
    if (!write_path(task, path) ||
        (found->traits && !sp_rivals_write(task->output.draft, &task->problem, path, &task->error)))
        return false;
    sp_task_conclude_path(task, path);
    sp_report_mechanisms(report, &task->problem, path, found->traits);
    if (found->traits && task->guess.continued)
        json_object_set_new(
            report, "guess_miss_rad",
            json_real(miss_of(&task->guess, path->images[sp_highest_saddle(path)].m, task->problem.grid.sites)));
    if (found->traits)
        sp_report_sensitivities(report, &found->sensitivities);
    return sp_result_read_profiles(&task->result, task->output.draft, &task->error);
}

static bool write_result(runner *r) {
    sp_task *task = r->folder.task;
    sp_path path = r->path; // so that a checkpoint keeps the outcome and the cost that the run ended with
    description found = {0};
    const bool done = (path.outcome != SP_CONVERGED || post_process(r, &path, &found)) && conclude(task, &path, &found);
    free(found.traits);
    free(found.sensitivities.items);
    sp_task_tell(task, SPINPASS_NOTE, "the back end's memory peaked at %.4g MB",
                 (double)task->solver->device->peak_bytes / 1e6);
    return done && (path.outcome != SP_CONVERGED || !task->job->check_mesh || sp_mesh_check(&r->folder, &path));
}

static bool solve(runner *r) {
    sp_task *task = r->folder.task;
    if (r->folder.earlier.header.stage == SP_RUN_FINISHED)
        return sp_resumable_recall(&r->folder) &&
               (!task->job->check_mesh || json_object_get(task->result.report, "mesh_check") ||
                sp_fail(&task->error, SPINPASS_BAD_INPUT,
                        "the run in %s finished without --check-mesh; repeat it with --force in place of --resume",
                        task->result.folder));
    return sp_task_open_solver(task) && sp_resumable_find_answer(&r->folder, transfer_answer, r) &&
           (r->folder.has_answer || find_path(r)) && write_result(r);
}

// With one guess there is nothing to share.
static bool outline(sp_task *task) {
    if (!sp_task_outline(task, SP_NEEDS_OF_A_PATH))
        return false;
    if (task->problem.path.explore)
        sp_task_share_problem(task);
    else if (!sp_task_follows(task))
        sp_task_dismiss_ranks(task);
    return true;
}

bool sp_command_run(sp_task *task) {
    runner r = {.folder.task = task};
    const bool done =
        outline(task) && (!task->job->check_mesh || sp_mesh_check_applies(task)) &&
        sp_task_fits(task, (sp_workload){.kind = SP_FOR_PATH}) && sp_task_fill(task, SP_NEEDS_OF_A_PATH) &&
        sp_task_guess(task) &&
        sp_resumable_claim(&r.folder, sp_path_file_names, sp_task_fingerprint(task) + SP_CHECKPOINT_OF_RUN) &&
        solve(&r);
    sp_path_free(&r.path);
    sp_resumable_release(&r.folder);
    return done;
}

static bool lead_or_follow(sp_task *task) {
    if (!sp_task_follows(task))
        return sp_command_run(task);
    if (outline(task) && task->problem.path.explore && sp_task_fits(task, (sp_workload){.kind = SP_FOR_PATH}) &&
        sp_task_fill(task, SP_NEEDS_OF_A_PATH) && sp_task_open_solver(task)) {
        sp_run_follow(task->solver);
        sp_solver_finish(task->solver, &task->error);
    }
    return false;
}

bool sp_command_run_on_ranks(sp_task *task) {
    return (!task->config_path || sp_task_name_folder(task)) && sp_with_ranks(task, lead_or_follow);
}
