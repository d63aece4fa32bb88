#include "cli/cli.h"

#include <string.h>

static const struct {
    const char *command;
    cli_summary *summarise;
} summaries[] = {
    {"new", cli_summarise_new},           {"check", cli_summarise_check},   {"run", cli_summarise_run},
    {"rate", cli_summarise_rate},         {"sweep", cli_summarise_sweep},   {"search", cli_summarise_search},
    {"energy", cli_show_energy},          {"relax", cli_summarise_relax},   {"modes", cli_summarise_modes},
    {"dynamics", cli_summarise_dynamics}, {"export", cli_summarise_export}, {"bench", cli_summarise_bench}};

static int execute(const cli_arguments *arguments, spinpass_job *job) {
    cli_monitor monitor;
    cli_monitor_start(&monitor, job, arguments->quiet);
    const spinpass_status status = spinpass_call(job, arguments->command, arguments->operand);
    cli_monitor_clear(&monitor);

    const char *json = spinpass_result_json(job);
    if (json && arguments->json)
        fputs(json, stdout);
    for (size_t k = 0; json && !arguments->json && k < sizeof summaries / sizeof *summaries; k++)
        if (strcmp(summaries[k].command, arguments->command) == 0)
            summaries[k].summarise(job);
    fflush(stdout);
    if (status != SPINPASS_OK)
        fprintf(stderr, "spinpass: %s\n", spinpass_job_error(job));
    return status == SPINPASS_INTERRUPTED ? cli_interrupted_status() : (int)status;
}

int main(int argc, char **argv) {
    spinpass_job *job = spinpass_job_new();
    if (!job) {
        perror("spinpass");
        return SPINPASS_MACHINE_FAILED;
    }
    spinpass_job_option(job, "ranks", "together");
    cli_arguments arguments;
    int status = SPINPASS_OK;
    if (!cli_parse(argc, argv, &arguments, job))
        status = SPINPASS_BAD_INPUT;
    else if (arguments.help)
        cli_help(stdout, arguments.command);
    else if (arguments.version)
        printf("spinpass %s\n", spinpass_version());
    else
        status = execute(&arguments, job);
    spinpass_job_free(job);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("spinpass: cannot write to standard output\n", stderr);
        return SPINPASS_MACHINE_FAILED;
    }
    return status;
}
