// A command on all the ranks of a launcher.
#pragma once

#include "api/task.h"

// Only the first rank has a result, or speaks. If the task's folder has been named, and the ranks differ in it, each
// does the command by itself.
bool sp_with_ranks(sp_task *task, sp_command *command);

// On the first rank, once it has no more work for the others.
void sp_task_dismiss_ranks(sp_task *task);
// Before that: how many of these evaluations each rank has made.
void sp_task_tell_shares(const sp_task *task, int64_t evaluations);
