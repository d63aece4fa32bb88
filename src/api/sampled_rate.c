// The command `rate` by sampling, once the paths have been read.
#include "api/sampling.h"

#include "api/rate.h"
#include "base/hash.h"
#include "formats/file.h"
#include "io/rate_report.h"
#include "io/sampling_files.h"

#include <string.h>

#define CHECKPOINT "sampling.checkpoint"

const char *const sp_sampled_rate_names[] = {SP_RATE_FILE, CHECKPOINT, SP_TRANSITION_TABLE, SP_TRANSITION_FOLDER, NULL};

bool sp_rate_is_sampled(const sp_task *task, bool of_config) {
    const spinpass_job *job = task->job;
    if (job->rate.method != SP_METHOD_AUTO || !task->config_path)
        return job->rate.method == SP_METHOD_SAMPLING;
    sp_error unheard = {0};
    char *path = sp_format(&unheard, "%s%s", task->config_path, of_config ? "" : "/config.cfg");
    sp_config *config = path ? sp_config_read_with(job->arrays, path, (const char *const *)job->overrides.texts,
                                                   job->overrides.count, &unheard)
                             : NULL;
    bool flows = false;
    const sp_setting *current = config ? sp_setting_find(config->root, "current") : NULL;
    for (const sp_setting *torque = current ? current->first : NULL; torque; torque = torque->next) {
        const sp_setting *density = sp_setting_find(torque, "J");
        flows =
            flows || density->number != 0 || sp_setting_first(torque, "maps") || sp_setting_first(torque, "regions");
        for (const sp_setting *component = density->first; component; component = component->next)
            flows = flows || component->number != 0;
    }
    sp_config_free(config);
    free(path);
    return flows;
}

bool sp_rate_can_be_sampled(sp_task *task) {
    if (isnan(sp_period_of_currents(&task->problem)))
        return sp_fail(
            &task->error, SPINPASS_BAD_INPUT,
            "%s has a `current` whose pulses neither stay on nor repeat for ever with one period, so there is "
            "no steady rate. For the rate with the current off, add --set 'current={}'; for the chance of "
            "a reversal by these pulses, use `spinpass dynamics` with an `error_rate`",
            task->config_path);
    if (task->job->check_mesh || task->job->rate.multiplicity > 0)
        return sp_fail(
            &task->error, SPINPASS_BAD_INPUT,
            "--check-mesh and --multiplicity are for harmonic rates, and this one is sampled; leave them out");
    return sp_sampler_has_heat(task);
}

static uint64_t fingerprint_of(sp_task *task, const sp_rate_options *options) {
    char flags[64];
    snprintf(flags, sizeof flags, "%.17g %d", options->temperature, options->seed);
    return sp_hash(sp_task_fingerprint(task), flags, strlen(flags));
}

static void advise(sp_task *task, const sp_flux *plan, const sp_sampled_case *sampled) {
    for (int k = 0; k < plan->courses.count; k++)
        if (plan->courses.courses[k].ends_early)
            sp_warn(&task->warnings,
                    "a path has a deep well before its highest saddle. The state counts as lost there, "
                    "though it may come back, so the lifetime is a lower bound");
    if (sp_estimate_of(sampled, SP_FLUX_RATE).mean * plan->relaxation_s > 0.01)
        sp_warn(&task->warnings, "the state lasts hardly longer than it takes to relax, so it does not decay at one "
                                 "rate; use `spinpass dynamics` with a `passage` or an `error_rate`");
}

static bool report(sp_sampler *sampler, const sp_flux *plan, const sp_rate_options *options) {
    sp_task *task = sampler->folder.task;
    sp_sampling *sampling = &sampler->sampling;
    const bool trusted = task->result.outcome == SP_CONVERGED;
    sp_counterterm spin_waves = {0};
    if (task->result.outcome == SP_INTERRUPTED ||
        (trusted && options->constants == SP_CONSTANTS_MEASURED &&
         !sp_flux_counterterm(plan, task->solver, sampling->cases, options->target_error / 4, &spin_waves,
                              &task->error)))
        return sp_fail(&task->error, SPINPASS_INTERRUPTED, "The sampling was interrupted; --resume continues it.");
    advise(task, plan, sampling->cases);
    sp_report_sampled_rate(task->result.report, sampling, trusted ? &spin_waves : NULL, sp_task_seconds(task));
    json_object_set_new(task->result.report, "constants", json_string(sp_constants_names[options->constants]));
    sp_rate_report_overrides(task);
    return sp_transitions_write(task->output.draft, sampling, plan->courses.courses->states.items->m, &plan->courses,
                                task->result.report);
}

bool sp_sample_rate(sp_task *task, const sp_paths *paths, const sp_rate_options *options) {
    sp_sampler sampler = {.folder.task = task};
    sp_flux plan = {0};
    const bool done =
        (sp_task_follows(task) || sp_resumable_extend(&sampler.folder, CHECKPOINT, fingerprint_of(task, options))) &&
        sp_sampler_open(&sampler, false) &&
        sp_flux_plan(&plan, &sampler.engine, paths, options->temperature, options->seed, &task->error) &&
        sp_sampler_work(&sampler, sp_flux_driver(&plan, options->target_error)) && report(&sampler, &plan, options) &&
        sp_rate_write(task);
    sp_flux_free(&plan);
    sp_sampler_close(&sampler);
    return done;
}
