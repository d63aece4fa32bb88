#include "cli/cli.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

// Touching fresh memory would take a fifth of a short run. So the heap keeps what is freed, and starts in huge pages.
static void prepare_heap(void) {
    enum { HUGE_PAGE = 2 << 20, START = 15 * HUGE_PAGE };
    mallopt(M_MMAP_THRESHOLD, START + HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, 2 * START);
    char *start = malloc(START);
    if (start)
        madvise(start + HUGE_PAGE - (uintptr_t)start % HUGE_PAGE, START - HUGE_PAGE, MADV_HUGEPAGE);
    free(start);
}

static int execute(const cli_arguments *arguments, spinpass_job *job) {
    prepare_heap();
    cli_monitor monitor;
    cli_monitor_start(&monitor, job, arguments->quiet);
    const spinpass_status status = arguments->command->call(job, arguments->operand);
    cli_monitor_clear(&monitor);

    const char *json = spinpass_result_json(job);
    if (json && arguments->json)
        fputs(json, stdout);
    else if (json)
        arguments->command->summarise(job);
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
