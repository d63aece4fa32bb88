// A dynamics under way, as a checkpoint holds it; docs/dynamics.md has the layout.
#include "solve/ensemble.h"

static size_t replica_count(const sp_dynamics *d) {
    return (size_t)d->stepper.count * d->copies;
}

static size_t field_size(const sp_dynamics *d) {
    return 3 * (size_t)d->solver->problem->hamiltonian.sites;
}

bool sp_dynamics_write(sp_dynamics *d, FILE *stream, sp_error *error) {
    fwrite(&d->progress, sizeof d->progress, 1, stream);
    fwrite(d->records, sizeof *d->records, d->solver->problem->dynamics.case_count, stream);
    fwrite(d->replicas, sizeof *d->replicas, replica_count(d), stream);
    fwrite(d->rows, sizeof *d->rows, (size_t)d->progress.row_count, stream);
    for (const sp_mover *mover = d->stepper.movers; mover < d->stepper.movers + d->stepper.count; mover++) {
        sp_mover_download(d, mover);
        fwrite(&mover->clock, sizeof mover->clock, 1, stream);
        fwrite(d->host, sizeof *d->host, field_size(d), stream);
    }
    return sp_solver_finish(d->solver, error);
}

static bool take(void *to, size_t size, size_t count, FILE *stream) {
    return fread(to, size, count, stream) == count;
}

bool sp_dynamics_read(sp_dynamics *d, FILE *stream) {
    const sp_schedule *schedule = &d->solver->problem->dynamics;
    const sp_dynamics_progress *progress = &d->progress;
    bool read = take(&d->progress, sizeof d->progress, 1, stream) && progress->row_count >= 0 &&
                progress->next_row >= 0 && progress->next_snapshot >= 0 &&
                progress->row_count <= schedule->case_count * (progress->next_row + progress->next_snapshot) &&
                progress->next_row <= schedule->rows && progress->next_snapshot <= schedule->snapshots &&
                take(d->records, sizeof *d->records, schedule->case_count, stream) &&
                take(d->replicas, sizeof *d->replicas, replica_count(d), stream) &&
                take(d->rows, sizeof *d->rows, (size_t)progress->row_count, stream);
    for (sp_mover *mover = d->stepper.movers; read && mover < d->stepper.movers + d->stepper.count; mover++) {
        read = take(&mover->clock, sizeof mover->clock, 1, stream) &&
               take(d->host, sizeof *d->host, field_size(d), stream);
        d->solver->device->upload(d->solver->device, d->exact.memory, d->host);
        sp_field_copy(d->solver, mover->m, d->solver->precision, d->exact.memory, SP_DOUBLE);
    }
    d->stage = SP_RUN_UNDER_WAY;
    return read;
}
