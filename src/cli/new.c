#include "cli/cli.h"

static const char *example_text(const spinpass_job *job, int example, const char *field) {
    return cli_text(job, "examples.%d.%s", example, field);
}

static void summarise(const spinpass_job *job) {
    const char *file = spinpass_result_text(job, "file");
    if (file)
        printf("Wrote %s. Edit it, and try it with `spinpass check`.\n", file);
    for (int i = 0; example_text(job, i, "name"); i++)
        printf("%-21s %s\n", example_text(job, i, "name"), example_text(job, i, "summary"));
}

static const cli_operand example_name = {"[EXAMPLE]", "example", true};

const cli_command cli_new = {
    .name = "new",
    .purpose = "write a commented config to start from, or list the examples",
    .details = "Writes an example as EXAMPLE.cfg, and never over an existing file.\n"
               "Without a name, it lists the examples.",
    .operand = &example_name,
    .takes = TAKES_NEW_FILE,
    .call = spinpass_new,
    .summarise = summarise,
};
