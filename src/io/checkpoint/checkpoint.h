// The checkpoint file, whose layout docs/results.md gives: a header, an archive and a checksum.
#pragma once

#include "formats/archive.h"
#include "model/problem/problem.h"
#include "solve/outcome.h"

// Added to the config's fingerprint.
enum { SP_CHECKPOINT_OF_RUN = 0, SP_CHECKPOINT_OF_DYNAMICS = 1 };

// The same in every format.
typedef struct {
    char magic[8];
    uint64_t format;
    char version[32];
    uint64_t fingerprint;
    uint64_t stage; // an sp_run_stage
} sp_checkpoint_header;

// The file is on the disk before it takes its name. That of finished work has only its header.
bool sp_checkpoint_write(const char *path, uint64_t fingerprint, sp_run_stage stage, sp_transfer *transfer, void *work,
                         sp_error *error);

typedef struct {
    const char *path;
    sp_checkpoint_header header;
    sp_archive archive;
} sp_checkpoint;

// Refuses a file that is damaged, or of another problem. sp_checkpoint_close must follow, even after a failure.
bool sp_checkpoint_open(sp_checkpoint *checkpoint, const char *path, uint64_t fingerprint, const sp_problem *problem,
                        sp_error *error);
void sp_checkpoint_close(sp_checkpoint *checkpoint);

// Also closes it. If its contents make no sense, the work can only be closed.
bool sp_checkpoint_read(sp_checkpoint *checkpoint, sp_transfer *transfer, void *work);
// The same, but it stays open.
bool sp_checkpoint_read_part(sp_checkpoint *checkpoint, sp_transfer *transfer, void *work);

// Only to choose between checkpoints: nothing is checked. What the file lacks is 0.
sp_checkpoint_header sp_checkpoint_peek(const char *folder, const char *name);

// format1.c: replaces the stream, which is just past its header, by an archive of today's form.
void sp_checkpoint_migrate(sp_checkpoint *checkpoint, const sp_problem *problem);
