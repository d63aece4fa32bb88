// The course of a dynamics. Trajectories take their own steps, and meet at rows, snapshots and the edges of pulses.
#include "solve/dynamics/ensemble.h"

#include "model/problem/copies.h"
#include "solve/device/energy.h"
#include "solve/device/fourth.h"
#include "solve/dynamics/drive.h"
#include "solve/stationary/minimum.h"

#include <omp.h>
#include <stdlib.h>

static const double UNSTABLE = 0.02; // radians of error in one fixed step

// The trajectories, the factors, and an allowance for the sites' tables, the energies and demag.
double sp_dynamics_bytes(const sp_problem *problem, bool double_only) {
    const sp_schedule *schedule = &problem->dynamics;
    const int copies = sp_copies_to_join(problem), each = schedule->repeats / copies;
    double fields = SP_FACTOR_FIELDS + (problem->hamiltonian.long_range.padded[0] > 0 ? 30 : 8);
    for (int k = 0; k < schedule->case_count; k++)
        fields += (double)each * sp_trajectory_field_count(&schedule->cases[k]);
    return fields * (double)(problem->hamiltonian.sites * copies + 64) * problem->hamiltonian.components *
           (double_only ? 8 : 4);
}

sp_dynamics *sp_dynamics_open(sp_solver *solver, const sp_problem *single, sp_state_writer *writer, void *context,
                              sp_warnings *warnings, sp_error *error) {
    sp_dynamics *d = sp_allocate(1, sizeof *d, error);
    if (!d)
        return NULL;
    const sp_problem *problem = solver->problem;
    const sp_schedule *schedule = &problem->dynamics;
    const int64_t sites = problem->hamiltonian.sites, cases = schedule->case_count;
    const int copies = (int)(sites / single->grid.sites), each = schedule->repeats / copies;
    const int at_once = (int)sp_clamp(fmin(1e6 / (double)sites, (double)cases * each), 1, SP_EXACT_AT_ONCE);
    *d = (sp_dynamics){solver,
                       single,
                       writer,
                       context,
                       warnings,
                       error,
                       .copies = copies,
                       .each = each,
                       .stepper = sp_stepper_open(solver, each),
                       .exact = sp_block_allocate(solver, SP_DOUBLE, 2 * at_once),
                       .host = sp_solver_allocate(solver, sp_host_field_size(&problem->hamiltonian), sizeof *d->host),
                       .exchange_offset_J = sp_exchange_offset(problem),
                       .records = sp_solver_allocate(solver, cases, sizeof *d->records),
                       .replicas = sp_solver_allocate(solver, cases * schedule->repeats, sizeof *d->replicas),
                       .rows = sp_solver_allocate(solver, sp_most_rows(schedule), sizeof *d->rows)};
    if (sp_solver_finish(solver, error))
        sp_neel_open(d);
    if (error->status != SPINPASS_OK || !sp_solver_finish(solver, error)) {
        sp_dynamics_close(d);
        return NULL;
    }
    for (int64_t k = 0; k < cases * schedule->repeats; k++)
        d->replicas[k].passage_s = NAN;
    sp_dynamics_advise_before(d);
    return d;
}

void sp_dynamics_close(sp_dynamics *d) {
    if (!d)
        return;
    sp_stepper_close(&d->stepper);
    sp_neel_close(d);
    sp_block_release(d->solver, &d->exact);
    free(d->host);
    free(d->records);
    free(d->replicas);
    free(d->rows);
    free(d);
}

// Copies that share a field would each fall their own way from a ridge, so one is relaxed alone.
static bool relax_first(sp_dynamics *d, double *m) {
    sp_solver_options options = d->solver->options;
    options.backend = SP_BACKEND_CPU; // a sample that has copies is small
    sp_solver *solver = d->copies > 1 ? sp_solver_open(d->single, &options, d->error) : d->solver;
    sp_relaxation relaxation;
    const bool solved = solver && sp_solve_relax(solver, m, &relaxation, d->warnings, d->error);
    if (solver != d->solver)
        sp_solver_close(solver);
    if (solved && relaxation.outcome == SP_NOT_CONVERGED)
        sp_warn(d->warnings, "%s", relaxation.explanation);
    d->solver->interrupted = solved && relaxation.outcome == SP_INTERRUPTED;
    return solved && !d->solver->interrupted;
}

static bool start_from_initial(sp_dynamics *d) {
    double *m = sp_state_duplicate(d->single, d->single->initial.m, d->error);
    const bool ready = m && (!d->single->dynamics.relax_first || relax_first(d, m));
    if (ready) {
        sp_seed_host(d->solver, m);
        sp_copies_spread(m, d->single->hamiltonian.components, d->single->grid.sites, d->copies, d->host);
    }
    free(m);
    return ready;
}

static bool begin(sp_dynamics *d) {
    sp_solver *solver = d->solver;
    if (!start_from_initial(d))
        return false;
    sp_upload(solver, d->exact.memory, d->host);
    for (sp_trajectory *trajectory = d->stepper.trajectories; trajectory < d->stepper.trajectories + d->stepper.count;
         trajectory++) {
        sp_field_copy(solver, trajectory->m, solver->precision, d->exact.memory, SP_DOUBLE);
        sp_trajectory_read(d, trajectory, 0, false);
    }
    if (!isnan(d->replicas->passage_s))
        return sp_fail(
            d->error, SPINPASS_BAD_INPUT,
            "dynamics.passage: %s`initial` is already below the threshold; reverse `direction`, or lower `below`",
            d->neel.last ? "the Neel vector of " : "");
    d->stage = SP_RUN_UNDER_WAY;
    return true;
}

static double time_of(const sp_schedule *schedule, double index, int count) {
    return count > 0 ? schedule->duration * (index / count) : INFINITY;
}

// Every running trajectory has reached this time.
static void arrive(sp_dynamics *d, double time, bool any_running) {
    const sp_schedule *schedule = &d->solver->problem->dynamics;
    sp_dynamics_progress *progress = &d->progress;
    const bool row_due = time == time_of(schedule, progress->next_row, schedule->rows);
    const bool snapshot_due = time == time_of(schedule, progress->next_snapshot, schedule->snapshots);
    const bool last = time == schedule->duration || !any_running;
    if (row_due || snapshot_due || last)
        sp_take_rows(d, snapshot_due, last);
    progress->time = time;
    progress->next_row += row_due;
    progress->next_snapshot += snapshot_due;
    d->stage = last ? SP_RUN_FINISHED : d->stage;
}

static void step(sp_dynamics *d, int count, double until) {
    sp_solver *solver = d->solver;
    const sp_schedule *schedule = &solver->problem->dynamics;
    const double start_s = omp_get_wtime();
    const int64_t earlier = sp_solver_evaluations(solver);
    sp_stepper_advance(&d->stepper, count, until);
    for (int k = 0; k < count; k++) {
        const sp_trajectory *trajectory = d->stepper.batch[k];
        const double *m = trajectory->outcome.m;
        if (trajectory->clock.time > trajectory->began_at && (schedule->has_passage || trajectory->clock.time == until))
            sp_trajectory_read(d, trajectory, trajectory->began_at, true);
        if (trajectory->clock.step < 1e-12 * trajectory->longest_step ||
            (trajectory->clock.time > trajectory->began_at && !isfinite(m[0] + m[1] + m[2])))
            snprintf(d->fault, sizeof d->fault,
                     "At %.6g s no step is short enough; a field or a current is too strong.", trajectory->began_at);
        if (schedule->time_step > 0 && trajectory->clock.last_error * schedule->tolerance > UNSTABLE)
            snprintf(d->fault, sizeof d->fault,
                     "At %.6g s dynamics.time_step is too long to be stable; shorten it, or leave it out.",
                     trajectory->began_at);
    }
    d->progress.evaluations += (double)(sp_solver_evaluations(solver) - earlier) * d->copies;
    d->stepping_s += omp_get_wtime() - start_s;
}

bool sp_dynamics_advance(sp_dynamics *d) {
    sp_solver *solver = d->solver;
    const sp_schedule *schedule = &solver->problem->dynamics;
    if (d->stage == SP_RUN_NOT_BEGUN && !begin(d))
        return false;
    const double until = fmin(sp_drive_next_edge(solver->problem, d->progress.time),
                              fmin(time_of(schedule, d->progress.next_row, schedule->rows),
                                   time_of(schedule, d->progress.next_snapshot, schedule->snapshots)));
    int count = 0, running = 0;
    solver->progress.time_s = until;
    for (sp_trajectory *trajectory = d->stepper.trajectories; trajectory < d->stepper.trajectories + d->stepper.count;
         trajectory++) {
        if (!sp_trajectory_is_running(d, trajectory))
            continue;
        running++;
        solver->progress.time_s = fmin(solver->progress.time_s, trajectory->clock.time);
        solver->progress.iteration = (int)fmin(trajectory->clock.steps, INT32_MAX);
        if (trajectory->clock.time < until)
            d->stepper.batch[count++] = trajectory;
    }
    if (count > 0)
        step(d, count, until);
    else
        arrive(d, until, running > 0);
    if (d->fault[0])
        d->stage = SP_RUN_FINISHED;
    return d->stage != SP_RUN_FINISHED && d->error->status == SPINPASS_OK && sp_solver_tell(solver, "dynamics", NAN);
}

bool sp_dynamics_conclude(sp_dynamics *d) {
    d->outcome = d->fault[0] ? SP_NOT_CONVERGED : d->stage == SP_RUN_FINISHED ? SP_CONVERGED : SP_INTERRUPTED;
    if (d->outcome == SP_INTERRUPTED)
        snprintf(d->fault, sizeof d->fault, "The dynamics was interrupted; --resume continues it.");
    if (d->outcome == SP_CONVERGED)
        sp_dynamics_advise_after(d);
    for (int k = 0; d->stage != SP_RUN_NOT_BEGUN && k < d->solver->problem->dynamics.case_count; k++)
        sp_write_state(d, k, -1);
    return d->error->status == SPINPASS_OK && sp_solver_finish(d->solver, d->error);
}
