// What the two commands that sample share, and how `dynamics` and `rate` hand over to them.
#pragma once

#include "api/task/ranks.h"
#include "api/task/resume.h"
#include "solve/sampling/sampling.h"

typedef struct {
    sp_resumable folder;
    sp_engine engine;
    sp_sampling sampling;
    sp_run_stage stage;
} sp_sampler;

// Heat comes only with damping.
bool sp_sampler_has_heat(sp_task *task);

// Opens the task's solver and the engine. sp_sampler_close must follow, even after a failure.
bool sp_sampler_open(sp_sampler *sampler, bool pulsed_field);
void sp_sampler_close(sp_sampler *sampler);

// Samples, from the checkpoint if one is open, and concludes the task. False on every rank but the first.
bool sp_sampler_work(sp_sampler *sampler, sp_driver driver);

// error_rate.c: once the task has its outline.
sp_command sp_command_error_rate;

// sampled_rate.c

extern const char *const sp_sampled_rate_names[];
// If the flag says so, or by default if a current flows. Faults of the input are left for the command to find.
bool sp_rate_is_sampled(const sp_task *task, bool of_config);
bool sp_rate_can_be_sampled(sp_task *task);
bool sp_sample_rate(sp_task *task, const sp_paths *paths, const sp_rate_options *options);
