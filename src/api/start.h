// A run that starts from the paths of similar ones, as a sweep's do.
#pragma once

#include "api/task/task.h"

enum { SP_MOST_SOURCES = 3 };

struct sp_start {
    // Result folders, the nearest first, and their weights in the extrapolation to this run.
    const char *folders[SP_MOST_SOURCES];
    double weights[SP_MOST_SOURCES];
    int count;
    sp_path *held; // in place of them, unless it is empty; see sp_trial_run
};

// Gives the task its guess: from its job's start, with the rivals there if it explores, or else from its config.
bool sp_task_guess(sp_task *task);

// A run that writes nothing. If it converges, its path replaces the one that its start holds.
sp_command sp_trial_run;
