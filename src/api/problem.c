// A problem that the caller keeps: its life, and what it tells of its sample.
#include "api/problem.h"

#include "api/task/arrays.h"
#include "api/task/task.h"
#include "io/report.h"

#include <string.h>

// The problem and its solver outlive the task.
static bool open_problem(sp_task *task) {
    spinpass_problem *p = task->job->opening;
    sp_error *error = &task->error;
    task->options.energy_only = task->options.double_only = true;
    if (!p)
        return sp_fail(error, SPINPASS_MACHINE_FAILED, "out of memory");
    if (!sp_task_load(task, 0, (sp_workload){.kind = SP_FOR_STATE}) || !sp_problem_add_tensor(&task->problem, error))
        return false;
    p->problem = task->problem;
    task->problem = (sp_problem){0};
    const sp_grid *grid = &p->problem.grid;
    p->places = sp_allocate(grid->sites, sizeof *p->places, error);
    p->host = sp_allocate(sp_grid_field_size(grid), sizeof *p->host, error);
    if (!p->places || !p->host || !sp_task_open_solver_for(task, &p->problem, task->job->count))
        return false;
    p->solver = task->solver;
    p->solver->options.on_progress = NULL;
    p->solver->options.context = task->solver = NULL;
    for (int64_t site = 0; site < grid->sites; site++)
        p->places[site] = sp_array_place(grid, site);
    sp_report_sample(task->result.report, &p->problem);
    return sp_solver_finish(p->solver, error);
}

spinpass_status spinpass_problem_open(spinpass_job *job, const char *config, spinpass_problem **problem) {
    job->opening = calloc(1, sizeof *job->opening);
    const spinpass_status status = sp_task_execute(job, "problem", config, open_problem);
    *problem = status == SPINPASS_OK ? job->opening : NULL;
    if (!*problem)
        spinpass_problem_free(job->opening);
    job->opening = NULL;
    return status;
}

void spinpass_problem_free(spinpass_problem *problem) {
    if (!problem)
        return;
    if (problem->work.memory)
        sp_block_release(problem->solver, &problem->work);
    sp_solver_close(problem->solver);
    sp_problem_free(&problem->problem);
    free(problem->places);
    free(problem->host);
    free(problem);
}

const char *spinpass_problem_error(const spinpass_problem *problem) {
    return problem->error.message;
}

void spinpass_problem_shape(const spinpass_problem *problem, int shape[4]) {
    sp_array_shape(&problem->problem.grid, shape);
}

const char *spinpass_term_name(int term) {
    return term >= 0 && term < SP_TERMS ? sp_term_names[term] : NULL;
}

spinpass_status spinpass_problem_state(spinpass_problem *problem, const char *name, double *m) {
    const sp_problem *own = &problem->problem;
    const bool initial = strcmp(name, "initial") == 0, final = strcmp(name, "final") == 0;
    const double *state = initial ? own->initial.m : own->final.m;
    problem->error = (sp_error){0};
    if (!initial && !final)
        sp_error_set(&problem->error, SPINPASS_BAD_INPUT, "there is no state '%s'; name initial or final", name);
    else if (!state)
        sp_error_set(&problem->error, SPINPASS_BAD_INPUT, "the config has no `%s`", name);
    else
        sp_array_from_field(&own->grid, state, m);
    return problem->error.status;
}

void spinpass_problem_sites(const spinpass_problem *problem, double *positions_m, double *moments_J_per_T,
                            int *can_move) {
    const sp_hamiltonian *h = &problem->problem.hamiltonian;
    for (int64_t site = 0; site < h->sites; site++) {
        const int64_t place = problem->places[site];
        if (positions_m)
            sp_vector_store(positions_m + 3 * place, 1, 0,
                            sp_grid_offset(&problem->problem.grid, (sp_vector){0}, site));
        if (moments_J_per_T)
            moments_J_per_T[place] = h->kinds[h->kind_of[site]].moment;
        if (can_move)
            can_move[place] = sp_site_can_move(h, site);
    }
}
