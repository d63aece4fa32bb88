// A result folder: claimed before the work, and filled only once the whole result is on the disk.
#pragma once

#include "io/folder/record.h"

#define SP_RESULT_FILE "result.json"
#define SP_RATE_FILE "rate.json"
#define SP_CHECKPOINT_FILE "checkpoint"

// A sweep's result has these tables, and a result folder for each point.
#define SP_SWEEP_TABLE "sweep.csv"
#define SP_BRANCH_TABLE "branches.csv"
#define SP_POINT_FOLDER "point_%03d"

// The result folder of an attempt to replace a converged result.
#define SP_ATTEMPT_FOLDER "attempt"

typedef struct {
    char *folder;
    char *draft; // a hidden folder inside it, where the new result's files are to be written
    sp_record record;
    size_t existed;        // the length of the part of `folder` that was there before
    bool keeps_checkpoint; // the folder's checkpoint is this run's, not part of the earlier result
    bool extends;          // the draft adds to the folder's result
} sp_output;

// Creates and locks the folder. `names`, ended by NULL, is what the command will write at its top, besides
// result.json, config.cfg and inputs. sp_output_release must follow, even after a failure.
bool sp_output_claim(sp_output *output, const char *folder, const char *const *names, bool force, sp_error *error);

// The same for files that add to the result in an existing folder, and go when that is replaced.
bool sp_output_extend(sp_output *output, const char *folder, const char *const *names, sp_error *error);
bool sp_output_commit_extension(sp_output *output, sp_error *error);

// Refuses names at the folder's top that are taken by files which spinpass did not write.
bool sp_output_names_are_free(const sp_output *output, const char *const *names, sp_error *error);

// Moves the draft's checkpoint into the folder now, and leaves the rest of an earlier result as it is.
bool sp_output_publish_checkpoint(sp_output *output, sp_error *error);

// Replaces any earlier result by the draft. result.json goes first and comes last, but for a checkpoint in the draft:
// until then, the run can be resumed from the one before.
bool sp_output_commit(sp_output *output, const char *result_json, sp_error *error);

// Its two halves. All that needs room on the disk is done in the first, before the earlier result goes. A result that
// replaces a checkpoint is made as safe from a power cut as that is.
bool sp_output_prepare(sp_output *output, const char *result_json, bool replaces_checkpoint, sp_error *error);
bool sp_output_install(sp_output *output, sp_error *error);

// Replaces these files of a committed result by the draft's, in this order.
bool sp_output_update(sp_output *output, const char *const *names, sp_error *error);

// A new sweep's points may take the place of an earlier sweep's, with `force` and if no run is using those.
bool sp_output_points_are_free(sp_output *output, int count, bool force, sp_error *error);

// Makes so many points part of the result that is committed next.
bool sp_output_record_points(sp_output *output, int count, sp_error *error);
bool sp_output_owns_point(const sp_output *output, int point);

// Removes the earlier result and its points now, since a sweep's points are written in place.
bool sp_output_clear_sweep(sp_output *output, sp_error *error);

// Removes the results in the folder of a point or an attempt.
void sp_output_remove_inner(const sp_output *output, const char *name, sp_error *error);

// Drops an uncommitted draft, and the folders that were created for it. Does nothing to a zeroed sp_output.
void sp_output_release(sp_output *output);
