// What the commands that keep checkpoints share.
#pragma once

#include "api/task/task.h"
#include "io/checkpoint/checkpoint.h"

typedef struct {
    sp_task *task;
    bool adds; // to the results that it resumes, as a sweep does
    uint64_t fingerprint;
    char *path, *draft_path; // of the checkpoint that is resumed, or NULL; and of the next
    sp_checkpoint earlier;

    // The answer is what the work has found, before post-processing describes it.
    void *answer;
    sp_transfer *transfer_answer;
    sp_label signature; // of the version, back end and precision
    bool has_answer;    // from the checkpoint that is resumed
} sp_resumable;

// That of the task's config, which each command makes its own. A failure here also fails the claim.
uint64_t sp_task_fingerprint(sp_task *task);

// Claims the folder, and opens its checkpoint if the job resumes one. sp_resumable_release must follow, even after a
// failure.
bool sp_resumable_claim(sp_resumable *r, const char *const *names, uint64_t fingerprint);
// The same for work that extends a run's folder, and so gives its checkpoint another name.
bool sp_resumable_extend(sp_resumable *r, const char *name, uint64_t fingerprint);
void sp_resumable_release(sp_resumable *r);

// For a folder whose work has finished: its result becomes the task's, and the folder is left as it is.
bool sp_resumable_recall(sp_resumable *r);

typedef struct {
    bool (*advance)(void *work); // false once there is no more to do
    const sp_run_stage *stage;   // as it goes on
    sp_transfer *transfer;
    bool follows_result; // which is in the draft, and is to keep the last checkpoint
} sp_work;

// Does the work, with checkpoints on a timer and at the end. Work that fails before it has begun gets none; its result
// tells why.
bool sp_resumable_work(const sp_resumable *r, sp_work steps, void *work);

// Once the solver is open. If the checkpoint was written during post-processing, this reads its answer, and no work is
// left to do.
bool sp_resumable_find_answer(sp_resumable *r, sp_transfer *transfer, void *answer);

// An sp_transfer of that answer and the task's warnings.
void sp_resumable_transfer_answer(sp_place top, void *resumable);

// After post-processing has failed. If that was an interruption, this saves the answer and forgets the failure, so that
// a result can be written. If the folder already has the answer, the failure stands, and so nothing changes there.
bool sp_resumable_postpone(sp_resumable *r, bool follows_result);
