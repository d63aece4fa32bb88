#include "io/dynamics_checkpoint.h"

#include "io/dynamics_files.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef bool snapshot_copier(FILE *stream, const char *path, sp_error *error);

static bool for_snapshots(snapshot_copier *copy, FILE *stream, const sp_problem *problem, const sp_dynamics *dynamics,
                          const char *draft, sp_error *error) {
    bool ok = true;
    for (int k = 0; ok && k < problem->dynamics.case_count; k++)
        for (int snapshot = 0; ok && snapshot < sp_dynamics_snapshots(dynamics, k); snapshot++) {
            char *path = sp_dynamics_state_path(draft, &problem->dynamics, k, snapshot, error);
            ok = path && copy(stream, path, error);
            free(path);
        }
    return ok;
}

static bool copy_in(FILE *stream, const char *path, sp_error *error) {
    size_t size;
    char *bytes = sp_file_read(path, &size, error);
    if (!bytes)
        return false;
    fwrite(&(uint64_t){size}, sizeof(uint64_t), 1, stream);
    fwrite(bytes, 1, size, stream);
    free(bytes);
    return true;
}

static bool copy_out(FILE *stream, const char *path, sp_error *error) {
    uint64_t size = 0;
    struct stat whole;
    char *bytes = fread(&size, sizeof size, 1, stream) == 1 && fstat(fileno(stream), &whole) == 0 &&
                          size < (uint64_t)whole.st_size
                      ? sp_allocate(size, 1, error)
                      : NULL;
    const bool copied = bytes && fread(bytes, 1, size, stream) == size && sp_file_write(path, bytes, size, error);
    free(bytes);
    return copied;
}

bool sp_dynamics_checkpoint_write(const char *path, uint64_t fingerprint, const sp_problem *problem,
                                  sp_dynamics *dynamics, const char *draft, sp_error *error) {
    sp_file file;
    const sp_run_stage stage = sp_dynamics_stage(dynamics);
    if (!sp_checkpoint_begin(
            &file, path,
            (sp_checkpoint_header){.fingerprint = fingerprint, .stage = stage, .sites = problem->hamiltonian.sites},
            error))
        return false;
    if (stage == SP_RUN_UNDER_WAY && sp_dynamics_write(dynamics, file.stream, error))
        for_snapshots(copy_in, file.stream, problem, dynamics, draft, error);
    return sp_checkpoint_end(&file, error);
}

bool sp_dynamics_checkpoint_restore(const sp_checkpoint *checkpoint, const sp_problem *problem, sp_dynamics *dynamics,
                                    const char *draft, sp_error *error) {
    FILE *stream = checkpoint->stream;
    return checkpoint->header.stage == SP_RUN_NOT_BEGUN ||
           (fseek(stream, sizeof checkpoint->header, SEEK_SET) == 0 && sp_dynamics_read(dynamics, stream) &&
            for_snapshots(copy_out, stream, problem, dynamics, draft, error)) ||
           sp_checkpoint_refuse(checkpoint->path, error);
}
