// Opening a problem on a back end, and the solver's link to its caller.
#include "solve/device/solver.h"

#include "base/memory.h"
#include "solve/device/energy.h"
#include "solve/device/gpu.h"
#include "solve/device/memory.h"
#include "solve/device/operations.h"
#include "solve/device/precondition.h"
#include "solve/device/scales.h"
#include "solve/device/strong_links.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static bool open_device(sp_solver *solver, sp_error *error) {
    const sp_hamiltonian *hamiltonian = &solver->problem->hamiltonian;
    const sp_backend_choice asked = solver->options.backend;
    char cause[512] = "";
    const bool wanted = sp_wants_gpu(hamiltonian, &solver->options);
    solver->device = wanted ? sp_gpu_open(hamiltonian, solver->options.gpu, cause, sizeof cause) : NULL;
    if (!solver->device && asked == SP_BACKEND_CUDA)
        return sp_fail(error, SPINPASS_MACHINE_FAILED, "no usable GPU: %s. Use --backend cpu", cause);
    if (asked == SP_BACKEND_AUTO)
        snprintf(solver->choice, sizeof solver->choice, "%s%s",
                 solver->device ? "the work is large enough to repay starting it"
                 : wanted       ? "no usable GPU: "
                                : "the work is too small to repay starting a GPU",
                 cause);
    solver->backend = solver->device ? "cuda" : "cpu";
    if (!solver->device && (solver->device = sp_cpu_open(hamiltonian, solver->options.threads, 0)))
        solver->device->capacity = (int64_t)sp_usable_bytes();
    return solver->device || sp_fail(error, SPINPASS_MACHINE_FAILED, "out of memory");
}

sp_solver *sp_solver_open(const sp_problem *problem, const sp_solver_options *options, sp_error *error) {
    sp_solver *solver = sp_allocate(1, sizeof *solver, error);
    if (!solver)
        return NULL;
    solver->problem = problem;
    solver->options = *options;
    solver->exchange_offset_J = sp_exchange_offset(problem);
    solver->precision = options->double_only ? SP_DOUBLE : SP_SINGLE;
    solver->progress = (sp_progress){"ends", .barrier_J = NAN, .force_T = NAN, .time_s = NAN};
    solver->silence_s = 0.25;
    if (!open_device(solver, error)) {
        free(solver);
        return NULL;
    }
    solver->memory.search_depth = SP_MAX_DEPTH;
    if (sp_planned_capacity(solver->device) < (double)solver->device->capacity)
        snprintf(solver->choice, sizeof solver->choice, "%.3g of its %.3g GB are already taken",
                 (double)solver->device->taken / 1e9, (double)solver->device->capacity / 1e9);
    solver->told_s = omp_get_wtime();
    if (!options->energy_only) {
        sp_scales_estimate(solver);
        sp_preconditioner_choose(solver);
    }
    return solver;
}

void sp_solver_close(sp_solver *solver) {
    if (!solver)
        return;
    sp_hamiltonian *strong = solver->device->strong;
    solver->device->close(solver->device);
    sp_strong_links_free(strong);
    free(solver->fitted);
    free(solver);
}

void sp_solver_fail(sp_solver *solver, const char *cause) {
    if (!solver->device->failure[0])
        snprintf(solver->device->failure, sizeof solver->device->failure, "%.500s", cause);
}

void *sp_solver_allocate(sp_solver *solver, size_t count, size_t size) {
    sp_error error = {0};
    void *memory = sp_allocate(count, size, &error);
    if (!memory)
        sp_solver_fail(solver, error.message);
    return memory;
}

bool sp_solver_running(sp_solver *solver) {
    return sp_wait(solver) && !solver->interrupted;
}

bool sp_solver_report(sp_solver *solver, double force_T) {
    static const char *const stages[] = {"ends", "band", "saddle", "check"};
    return sp_solver_tell(solver, stages[solver->stage], force_T);
}

bool sp_solver_tell(sp_solver *solver, const char *stage, double force_T) {
    solver->progress.stage = stage;
    solver->progress.force_T = force_T;
    solver->told_s = omp_get_wtime();
    solver->has_news = solver->queue != NULL;
    if (!solver->queue && solver->options.on_progress &&
        !solver->options.on_progress(&solver->progress, solver->options.context))
        solver->interrupted = true;
    return !solver->device->failure[0] && !solver->interrupted;
}

bool sp_solver_poll(sp_solver *solver) {
    if (!solver->interrupted && omp_get_wtime() - solver->told_s >= solver->silence_s)
        sp_solver_tell(solver, solver->progress.stage, solver->progress.force_T);
    return !solver->interrupted;
}

int64_t sp_solver_evaluations(const sp_solver *solver) {
    int64_t total = 0;
    for (int stage = 0; stage < SP_COST_STAGES; stage++)
        total += solver->evaluations[stage];
    return total;
}

bool sp_solver_finish(sp_solver *solver, sp_error *error) {
    return sp_wait(solver) || sp_fail(error, SPINPASS_MACHINE_FAILED, "%s", solver->device->failure);
}
