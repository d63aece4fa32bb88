// What is read from the replicas as they move: mean magnetisations, passages, the table's rows and snapshots.
#include "solve/dynamics/ensemble.h"

#include "model/problem/charge.h"
#include "solve/dynamics/drive.h"

#include <string.h>

void sp_trajectory_download(sp_dynamics *d, const sp_trajectory *trajectory) {
    sp_field_copy(d->solver, d->exact.memory, SP_DOUBLE, trajectory->m, d->solver->precision);
    sp_download(d->solver, d->host, d->exact.memory);
}

static sp_vector total_of_copy(const sp_dynamics *d, int copy) {
    const int64_t sites = d->solver->problem->grid.sites;
    sp_vector total = {{0}};
    for (int64_t site = copy * sites; site < (copy + 1) * sites; site++)
        total = sp_vector_mix(1, total, sp_site_fill(&d->solver->problem->hamiltonian, site),
                              sp_vector_load(d->host, d->copies * sites, site));
    return total;
}

void sp_trajectory_read(sp_dynamics *d, const sp_trajectory *trajectory, double before, bool fresh) {
    const sp_problem *problem = d->solver->problem;
    const sp_schedule *schedule = &problem->dynamics;
    const double share = d->copies / problem->hamiltonian.filled_sites, now = trajectory->clock.time;
    if (d->copies > 1 || !fresh)
        sp_trajectory_download(d, trajectory);
    sp_replica *replica = sp_replicas_of(d, trajectory);
    for (int copy = 0; copy < d->copies; copy++, replica++) {
        if (!isnan(replica->passage_s))
            continue;
        const sp_vector total =
            d->copies > 1 || !fresh ? total_of_copy(d, copy) : sp_vector_load(trajectory->outcome.m, 1, 0);
        double was = sp_vector_dot(sp_vector_load(replica->m, 1, 0), schedule->direction),
               is = share * sp_vector_dot(total, schedule->direction);
        if (d->neel.last) {
            was = d->neel.last[replica - d->replicas];
            is = d->neel.last[replica - d->replicas] = share * sp_neel_total(d, trajectory, copy);
        }
        sp_vector_store(replica->m, 1, 0, sp_vector_mix(share, total, 0, total));
        if (schedule->has_passage && is < schedule->threshold)
            replica->passage_s = now > before ? now - (now - before) * (schedule->threshold - is) / (was - is) : now;
    }
}

bool sp_trajectory_is_running(const sp_dynamics *d, const sp_trajectory *trajectory) {
    for (int copy = 0; copy < d->copies; copy++)
        if (isnan(sp_replicas_of(d, trajectory)[copy].passage_s))
            return true;
    return false;
}

// Leaves the first repeat in d->host, as a host field of one copy.
void sp_write_state(sp_dynamics *d, int case_index, int snapshot) {
    const sp_grid *grid = &d->single->grid;
    sp_trajectory_download(d, &d->stepper.trajectories[case_index * d->each]);
    for (int c = 1; c < sp_grid_components(grid); c++)
        memmove(d->host + c * grid->sites, d->host + c * grid->sites * d->copies, grid->sites * sizeof *d->host);
    for (int64_t site = 0; site < grid->sites; site++)
        sp_spin_store(grid, d->host, site, sp_spin_unit(sp_spin_load(grid, d->host, site)));
    if (sp_wait(d->solver))
        d->writer(d->context, case_index, snapshot, d->host, d->error);
}

// Adds the trajectories' shares to their cases' energies, which are found in double precision.
static void add_energies(sp_dynamics *d, const sp_trajectory *const *trajectories, sp_dynamics_row *const *rows,
                         int count) {
    sp_solver *solver = d->solver;
    sp_evaluate_job jobs[SP_EXACT_AT_ONCE];
    sp_evaluation evaluations[SP_EXACT_AT_ONCE] = {0};
    for (int k = 0; k < count; k++) {
        const double *field = rows[k]->field_T;
        jobs[k] = (sp_evaluate_job){sp_block_field(&d->exact, 2 * k),
                                    sp_block_field(&d->exact, 2 * k + 1),
                                    NULL,
                                    {field[0], field[1], field[2]}};
        sp_state_copy(solver, sp_block_field(&d->exact, 2 * k), SP_DOUBLE, trajectories[k]->m, solver->precision);
    }
    sp_evaluate(solver, SP_DOUBLE, jobs, count, evaluations);
    sp_wait(solver);
    for (int k = 0; k < count; k++)
        for (int term = 0; term < SP_TERMS; term++) {
            const double joules = evaluations[k].energy[term] * solver->problem->hamiltonian.mean_moment +
                                  (term == SP_EXCHANGE ? d->exchange_offset_J : 0);
            rows[k]->term_J[term] += joules / solver->problem->dynamics.repeats;
            rows[k]->total_J += joules / solver->problem->dynamics.repeats;
        }
}

static void find_energies(sp_dynamics *d, sp_dynamics_row *first, sp_dynamics_row *end) {
    const sp_trajectory *trajectories[SP_EXACT_AT_ONCE];
    sp_dynamics_row *rows[SP_EXACT_AT_ONCE];
    int count = 0;
    for (sp_dynamics_row *row = first; row < end; row++)
        for (int k = 0; k < d->each; k++) {
            trajectories[count] = &d->stepper.trajectories[(int)row->case_index * d->each + k];
            rows[count++] = row;
            if (2 * count == d->exact.count || (row == end - 1 && k == d->each - 1)) {
                add_energies(d, trajectories, rows, count);
                count = 0;
            }
        }
}

static void add_neel(sp_dynamics *d, sp_dynamics_row *row) {
    const int64_t sites = d->single->grid.sites;
    for (int k = 0; k < d->each; k++) {
        sp_trajectory_download(d, &d->stepper.trajectories[(int)row->case_index * d->each + k]);
        for (int copy = 0; copy < d->copies; copy++) {
            const sp_vector n = sp_mean_neel(d->single, d->host + copy * sites, d->copies * sites);
            for (int c = 0; c < 3; c++)
                row->neel[c] += n.c[c] / d->single->dynamics.repeats;
        }
    }
}

static sp_dynamics_row row_of(const sp_dynamics *d, int case_index, double energy) {
    const sp_problem *problem = d->solver->problem;
    const int repeats = problem->dynamics.repeats;
    sp_dynamics_row row = {.case_index = case_index,
                           .total_J = energy,
                           .term_J = {energy, energy, energy, energy, energy},
                           .snapshot = NAN,
                           .charge = NAN,
                           .neel = {energy, energy, energy}};
    for (int k = 0; k < d->each; k++)
        row.time_s = fmax(row.time_s, d->stepper.trajectories[case_index * d->each + k].clock.time);
    for (const sp_replica *replica = d->replicas + case_index * repeats;
         replica < d->replicas + (case_index + 1) * repeats; replica++) {
        row.running += isnan(replica->passage_s) ? 1 : 0;
        for (int c = 0; c < 3; c++)
            row.m[c] += replica->m[c] / repeats;
    }
    const sp_advance_job drive =
        sp_drive_at(problem, &problem->dynamics.cases[case_index], row.time_s, row.time_s * (1 + 1e-12));
    memcpy(row.field_T, drive.at.applied, sizeof row.field_T);
    for (int k = 0; k < SP_TORQUES; k++)
        row.current[k] = problem->currents[k].factors ? drive.current[k] : NAN;
    return row;
}

void sp_take_rows(sp_dynamics *d, bool snapshot_due, bool last) {
    const sp_problem *problem = d->solver->problem;
    const sp_schedule *schedule = &problem->dynamics;
    const bool has_energies = !schedule->has_passage || schedule->repeats == 1;
    sp_dynamics_row *first = d->rows + (int64_t)d->progress.row_count, *row = first;
    for (int k = 0; k < schedule->case_count; k++) {
        sp_case_record *record = &d->records[k];
        if (record->closed != 0)
            continue;
        *row = row_of(d, k, has_energies ? 0 : NAN);
        if (has_energies && d->single->grid.two_sublattices)
            add_neel(d, row);
        record->closed = last || row->running == 0;
        if (schedule->snapshots > 0 && (snapshot_due || record->closed != 0)) {
            row->snapshot = record->snapshots++;
            sp_write_state(d, k, (int)row->snapshot);
            row->charge = sp_topological_charge(d->single, d->host);
        }
        row++;
    }
    d->progress.row_count += (double)(row - first);
    if (has_energies)
        find_energies(d, first, row);
}
