// A job's life, options and callbacks.
#include "api/job.h"

#include "config/options.h"
#include "formats/decimal.h"
#include "formats/file.h"

#include <math.h>
#include <string.h>

enum { MAX_THREADS = 1024, MAX_COUNT = 100000, MAX_SEED = 1000000000 };

const char *spinpass_version(void) {
    return SPINPASS_VERSION;
}

spinpass_job *spinpass_job_new(void) {
    spinpass_job *job = calloc(1, sizeof *job);
    if (job)
        *job = (spinpass_job){.checkpoint_interval_s = NAN, .multiplicity = 1, .statistical_error = 0.05};
    return job;
}

void spinpass_job_free(spinpass_job *job) {
    if (!job)
        return;
    for (int i = 0; i < job->override_count; i++)
        free(job->overrides[i]);
    free(job->overrides);
    for (int i = 0; i < job->varied_count; i++)
        free(job->varied[i]);
    free(job->varied);
    free(job->output);
    free(job->state);
    free(job->field);
    sp_result_clear(&job->result);
    free(job);
}

static void append(char ***list, int *count, const char *value, sp_error *error) {
    char **longer = sp_reallocate(*list, *count + 1, sizeof *longer, error);
    if (!longer)
        return;
    *list = longer;
    longer[*count] = sp_format(error, "%s", value);
    *count += longer[*count] != NULL;
}

static void set_path(char **option, const char *value, sp_error *error) {
    free(*option);
    *option = sp_format(error, "%s", value);
}

// The place of `value` among choices written as "a|b|c"; `otherwise` if it is not there.
static int choose(const char *name, const char *value, const char *choices, int otherwise, sp_error *error) {
    const char *choice = choices;
    for (int place = 0; *choice; place++) {
        const size_t length = strcspn(choice, "|");
        if (strlen(value) == length && strncmp(value, choice, length) == 0)
            return place;
        choice += length + (choice[length] == '|');
    }
    sp_error_set(error, SPINPASS_BAD_INPUT, "--%s cannot be '%s'; use one of %s", name, value, choices);
    return otherwise;
}

static void set_whole(int *option, const char *name, const char *value, int least, int most, sp_error *error) {
    char *end;
    const long number = strtol(value, &end, 10);
    if (*end || number < least || number > most)
        sp_error_set(error, SPINPASS_BAD_INPUT, "--%s cannot be '%s'; use a whole number from %d to %d", name, value,
                     least, most);
    else
        *option = (int)number;
}

static void set_real(double *option, const char *name, const char *value, sp_range range, const char *remedy,
                     sp_error *error) {
    const char *end;
    const double number = sp_decimal_read(value, &end);
    if (*end || !(number >= range.min && number <= range.max))
        sp_error_set(error, SPINPASS_BAD_INPUT, "--%s cannot be '%s'; use %s", name, value, remedy);
    else
        *option = number;
}

spinpass_status spinpass_job_option(spinpass_job *job, const char *name, const char *value) {
    sp_error *error = &job->error;
    *error = (sp_error){0};
    if (!value || !*value)
        sp_error_set(error, SPINPASS_BAD_INPUT, "--%s needs a value", name);
    else if (strcmp(name, "set") == 0)
        append(&job->overrides, &job->override_count, value, error);
    else if (strcmp(name, "vary") == 0)
        append(&job->varied, &job->varied_count, value, error);
    else if (strcmp(name, "rates") == 0)
        job->rates = choose(name, value, "false|true", job->rates, error);
    else if (strcmp(name, "check-mesh") == 0)
        job->check_mesh = choose(name, value, "false|true", job->check_mesh, error);
    else if (strcmp(name, "output") == 0)
        set_path(&job->output, value, error);
    else if (strcmp(name, "state") == 0)
        set_path(&job->state, value, error);
    else if (strcmp(name, "field") == 0)
        set_path(&job->field, value, error);
    else if (strcmp(name, "force") == 0)
        job->force = choose(name, value, "false|true", job->force, error);
    else if (strcmp(name, "resume") == 0)
        job->resume = choose(name, value, "false|true", job->resume, error);
    else if (strcmp(name, "checkpoint") == 0)
        set_real(&job->checkpoint_interval_s, name, value, (sp_range){0, INFINITY}, "a number of seconds, such as 600",
                 error);
    else if (strcmp(name, "backend") == 0)
        job->solver.backend = choose(name, value, "auto|cuda|cpu", (int)job->solver.backend, error);
    else if (strcmp(name, "precision") == 0)
        job->solver.double_only = choose(name, value, "mixed|double", job->solver.double_only, error);
    else if (strcmp(name, "format") == 0)
        job->format = choose(name, value, "vtk|ovf", (int)job->format, error);
    else if (strcmp(name, "threads") == 0)
        set_whole(&job->solver.threads, name, value, 1, MAX_THREADS, error);
    else if (strcmp(name, "count") == 0)
        set_whole(&job->count, name, value, 1, MAX_COUNT, error);
    else if (strcmp(name, "seed") == 0)
        set_whole(&job->seed, name, value, 0, MAX_SEED, error);
    else if (strcmp(name, "temperature") == 0)
        set_real(&job->temperature_K, name, value, (sp_range){1e-9, 1e9}, "a number of kelvin above 0, such as 300",
                 error);
    else if (strcmp(name, "multiplicity") == 0)
        set_real(&job->multiplicity, name, value, (sp_range){1e-30, 1e30},
                 "the number of equivalent saddles, such as 4", error);
    else if (strcmp(name, "error") == 0)
        set_real(&job->statistical_error, name, value, (sp_range){1e-4, 1}, "a fraction from 0.0001 to 1, such as 0.02",
                 error);
    else if (strcmp(name, "method") == 0)
        job->method = choose(name, value, "auto|dense|stochastic", (int)job->method, error);
    else
        sp_error_set(error, SPINPASS_BAD_INPUT, "there is no option '%s'", name);
    return error->status;
}

const char *spinpass_job_error(const spinpass_job *job) {
    return job->error.message;
}

void spinpass_job_on_message(spinpass_job *job, spinpass_message_callback callback, void *context) {
    job->on_message = callback;
    job->message_context = context;
}

void spinpass_job_on_progress(spinpass_job *job, spinpass_progress_callback callback, void *context) {
    job->on_progress = callback;
    job->progress_context = context;
}

const char *spinpass_progress_stage(const spinpass_progress *progress) {
    return progress->figures->stage;
}

double spinpass_progress_number(const spinpass_progress *progress, const char *name) {
    const sp_progress *figures = progress->figures;
    if (strcmp(name, "iteration") == 0)
        return figures->iteration;
    if (strcmp(name, "images") == 0)
        return figures->images;
    if (strcmp(name, "barrier_J") == 0)
        return figures->barrier_J;
    if (strcmp(name, "time_s") == 0)
        return figures->time_s;
    return strcmp(name, "force_T") == 0 ? figures->force_T : NAN;
}
