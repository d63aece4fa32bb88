// A command on all the ranks of a launcher.
#pragma once

#include "api/task/task.h"

// Only the first rank has a result, or speaks. But each does the command by itself if the job keeps them apart, or if
// the task's folder has been named, and they differ in it.
bool sp_with_ranks(sp_task *task, sp_command *command);

// On every rank, once it has its config: all must have read the same before their solvers work together.
void sp_task_share_problem(sp_task *task);

// On the first rank, once it has no more work for the others.
void sp_task_dismiss_ranks(sp_task *task);
// The same, after telling how many of these evaluations each rank has made. Work within another command only tells.
void sp_task_part_from_ranks(sp_task *task, int64_t evaluations);
