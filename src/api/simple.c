// The simple commands: each takes a config through the solvers to a report.
#include "api/task/task.h"

#include "formats/file.h"
#include "io/path_files.h"
#include "io/report.h"
#include "io/states/ovf_write.h"
#include "solve/run/bench.h"
#include "solve/run/guess.h"
#include "solve/run/memory.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

bool sp_command_check(sp_task *task) {
    if (!sp_task_load(task, 0, (sp_workload){.kind = SP_NO_SOLVER}))
        return false;
    const sp_problem *problem = &task->problem;
    const double bytes = sp_path_bytes(&problem->hamiltonian, &problem->path, task->job->solver.double_only, INFINITY);
    json_t *report = task->result.report;
    sp_report_sample(report, problem);
    json_object_set_new(report, "states",
                        json_pack("{sb sb si}", "initial", problem->initial.m != NULL, "final",
                                  problem->final.m != NULL, "via", problem->via_count));
    json_object_set_new(report, "images", json_integer(problem->path.images));
    json_object_set_new(report, "memory_bytes", json_integer((json_int_t)bytes));
    return true;
}

#define FIELD_TITLE "B_eff"

// An empty file, as mktemp leaves it, holds nothing to lose.
static bool may_take_field(const char *path, sp_error *error) {
    struct stat status;
    char start[256] = "";
    return lstat(path, &status) != 0 ||
           (S_ISREG(status.st_mode) &&
            (status.st_size == 0 || (sp_file_peek(path, start, sizeof start - 1) > 0 &&
                                     strstr(start, "\n# Title: " FIELD_TITLE "\n# Desc: written by spinpass ")))) ||
           sp_fail(error, SPINPASS_BAD_INPUT,
                   "%s is in the way, and --field replaces only a field that it wrote; move it, or name another file",
                   path);
}

bool sp_command_energy(sp_task *task) {
    task->options.energy_only = true;
    const char *field_path = task->job->field;
    sp_error *error = &task->error;
    if ((field_path && !may_take_field(field_path, error)) ||
        !sp_task_load_state(task, task->job->state, 0, (sp_workload){.kind = SP_FOR_ENERGY}))
        return false;
    double *field = field_path ? sp_allocate(sp_grid_field_size(&task->problem.grid), sizeof *field, error) : NULL;
    sp_observables observables;
    const bool done = (field || !field_path) && sp_task_open_solver(task) &&
                      sp_solve_energy(task->solver, task->state.m, &observables, field, error) &&
                      (!field || sp_ovf_write(NULL, field_path, &task->problem, field, FIELD_TITLE, "T", error));
    if (done) {
        sp_report_observables(task->result.report, &observables);
        sp_report_topology(task->result.report, &task->problem, task->state.m);
    }
    free(field);
    return done;
}

bool sp_command_relax(sp_task *task) {
    sp_relaxation relaxation;
    if (!sp_task_load_state(task, NULL, SP_NEED_FREE_SITE, (sp_workload){.kind = SP_FOR_STATE}) ||
        !sp_task_claim_folder(task, (const char *[]){SP_STATE_FILE, NULL}, false) || !sp_task_open_solver(task) ||
        !sp_solve_relax(task->solver, task->state.m, &relaxation, &task->warnings, &task->error))
        return false;
    sp_task_conclude_relaxation(task, &relaxation);
    sp_report_topology(task->result.report, &task->problem, task->state.m);
    return sp_ovf_write(task->output.draft, SP_STATE_FILE, &task->problem, task->state.m, "m", "1", &task->error);
}

bool sp_command_bench(sp_task *task) {
    sp_timing timing;
    const int bands = task->job->count ? task->job->count : 1;
    if (bands > SP_MOST_BENCH_BANDS)
        return sp_fail(&task->error, SPINPASS_BAD_INPUT, "--count cannot be %d; at most %d bands are timed", bands,
                       SP_MOST_BENCH_BANDS);
    if (!sp_task_load(task, SP_NEEDS_OF_A_PATH, (sp_workload){.kind = SP_FOR_PATH}) ||
        !sp_guess_from_config(&task->guess, &task->problem, &task->error) || !sp_task_open_solver(task) ||
        !sp_solve_bench(task->solver, &task->guess, bands, &timing, &task->error))
        return false;
    if (task->interrupted)
        return sp_fail(&task->error, SPINPASS_INTERRUPTED, "The timing was interrupted.");
    json_t *report = task->result.report;
    sp_report_sample(report, &task->problem);
    json_object_set_new(report, "images", json_integer(task->problem.path.images));
    json_object_set_new(report, "iterations", json_integer(timing.iterations));
    json_object_set_new(report, "ms_per_iteration", sp_json_number(timing.ms_per_iteration));
    json_object_set_new(report, "device_bytes", json_integer(timing.device_bytes));
    return true;
}
