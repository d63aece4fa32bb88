// A dynamics in a checkpoint. Later releases read it, so the names in these tables must stay.
#include "solve/dynamics/ensemble.h"

#include <float.h>

#define WHOLE(of, member, most) SP_MEMBER(of, member, SP_WHOLE_DOUBLE, 0, most)

// A dynamics that began by following the mean m goes on so, since its Neel vector may have passed unseen.
static void transfer_neel(sp_place place, sp_dynamics *d, int64_t replicas) {
    if (place.archive->reading && sp_place_length(place) < 0 && d->neel.last) {
        sp_warn(d->warnings, "dynamics.passage goes on following the mean m, as it did up to the checkpoint; to follow "
                             "the Neel vector, start afresh with --force");
        sp_neel_close(d);
    }
    if (d->neel.last)
        sp_transfer_reals(place, d->neel.last, replicas, false);
    else
        sp_require(place, sp_place_length(place) < 0);
}

static void transfer_trajectory(sp_place place, sp_dynamics *d, sp_trajectory *trajectory) {
    const sp_problem *problem = d->solver->problem;
    typedef sp_clock T;
    // clang-format off
    const sp_member clock[] = {
        SP_MEMBER(T, time, SP_DOUBLES, 0, problem->dynamics.duration), SP_MEMBER(T, step, SP_DOUBLES, DBL_MIN, INFINITY),
        SP_MEMBER(T, last_error, SP_DOUBLES, DBL_MIN, INFINITY), WHOLE(T, steps, 1e15), WHOLE(T, rejected, 1e15), {0}};
    // clang-format on
    sp_transfer_structs(place, clock, &trajectory->clock, 1);
    if (!place.archive->reading)
        sp_trajectory_download(d, trajectory);
    if (sp_transfer_reals(sp_place_in(place, "m"), d->host, (int64_t)sp_host_field_size(&problem->hamiltonian),
                          d->solver->precision == SP_SINGLE) &&
        place.archive->reading && sp_require(place, sp_is_state(&problem->hamiltonian, d->host))) {
        sp_upload(d->solver, d->exact.memory, d->host);
        sp_field_copy(d->solver, trajectory->m, d->solver->precision, d->exact.memory, SP_DOUBLE);
    }
}

static void transfer_tables(sp_place top, sp_dynamics *d, int64_t replicas) {
    const sp_schedule *schedule = &d->solver->problem->dynamics;
    const sp_dynamics_progress *now = &d->progress;
    typedef sp_dynamics_progress P;
    typedef sp_dynamics_row R;
    // clang-format off
    const sp_member progress[] = {
        SP_MEMBER(P, time, SP_DOUBLES, 0, schedule->duration), WHOLE(P, next_row, schedule->rows),
        WHOLE(P, next_snapshot, schedule->snapshots), WHOLE(P, row_count, 1e18), WHOLE(P, evaluations, 1e18), {0}};
    if (!sp_transfer_structs(sp_place_in(top, "progress"), progress, &d->progress, 1) ||
        !sp_require(top, now->row_count <= schedule->case_count * (now->next_row + now->next_snapshot)))
        return;
    const sp_member record[] = {
        WHOLE(sp_case_record, snapshots, now->next_snapshot + 1), WHOLE(sp_case_record, closed, 1), {0}};
    const sp_member replica[] = {SP_REALS(sp_replica, m), SP_REALS(sp_replica, passage_s), {0}};
    const sp_member row[] = {
        SP_REALS(R, time_s), WHOLE(R, case_index, schedule->case_count - 1), SP_REALS(R, m), SP_REALS(R, total_J),
        SP_REALS(R, term_J), SP_REALS(R, field_T), SP_REALS(R, current), SP_REALS(R, running), SP_REALS(R, snapshot),
        SP_REALS(R, charge), d->single->grid.two_sublattices ? (sp_member)SP_REALS(R, neel) : (sp_member){0}, {0}};
    // clang-format on
    sp_transfer_structs(sp_place_in(top, "cases"), record, d->records, schedule->case_count);
    sp_transfer_structs(sp_place_in(top, "replicas"), replica, d->replicas, replicas);
    sp_transfer_structs(sp_place_in(top, "rows"), row, d->rows, (int64_t)now->row_count);
}

void sp_dynamics_transfer(sp_place top, sp_dynamics *d) {
    const int64_t replicas = (int64_t)d->stepper.count * d->copies;
    transfer_neel(sp_place_in(top, "neel"), d, replicas);
    transfer_tables(top, d, replicas);
    for (int k = 0; k < d->stepper.count; k++)
        transfer_trajectory(sp_place_in(top, "trajectories/%d", k), d, &d->stepper.trajectories[k]);
    d->stage = SP_RUN_UNDER_WAY;
    sp_solver_finish(d->solver, top.archive->error);
}
