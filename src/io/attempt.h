// An attempt to replace a converged result. Until it has converged itself, it is a result folder inside that one's,
// with its own checkpoint. The two share a draft, which can thus be committed to either.
#pragma once

#include "io/folder/output.h"

// Whether new work in a claimed folder must be an attempt: it holds something that converged, or an earlier attempt.
bool sp_attempt_is_needed(const sp_output *kept);

// Whether the folder has an attempt with this file.
bool sp_attempt_has(const sp_output *kept, const char *name);

// Claims the attempt's folder, as sp_output_claim does.
bool sp_attempt_claim(sp_output *attempt, sp_output *kept, const char *const *names, bool force, sp_error *error);

// Replaces the kept result by the draft and so many points of the attempt, which is then released and removed.
bool sp_attempt_succeed(sp_output *attempt, sp_output *kept, const char *result_json, int points, sp_error *error);

// Removes an attempt that has left neither a result nor a checkpoint. Does nothing to a folder that is not locked.
void sp_attempt_tidy(sp_output *kept);
