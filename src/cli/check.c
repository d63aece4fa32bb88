#include "cli/cli.h"

#include "base/constants.h"

#include <math.h>

static void show_length(const char *label, double metres) {
    if (isfinite(metres))
        cli_row(label, "%.3g nm", 1e9 * metres);
}

static const char *const CONSTANTS[] = {"exchange",    "D_interfacial", "D_bulk",    "D_d2d",
                                        "biquadratic", "three_site",    "four_site", NULL};

// Exchange always has a column, and another constant if any shell has it.
static bool has_column(const spinpass_job *job, const char *const *constant) {
    for (int s = 0; isfinite(cli_number(job, "sample.shells.%d.distance_m", s)); s++)
        if (constant == CONSTANTS || cli_number(job, "sample.shells.%d.%s_J", s, *constant) != 0)
            return true;
    return false;
}

static void show_shells(const spinpass_job *job) {
    if (!has_column(job, CONSTANTS))
        return;
    printf("%-18s%8s %10s", "shells (nm, meV)", "distance", "neighbours");
    for (const char *const *constant = CONSTANTS; *constant; constant++)
        if (has_column(job, constant))
            printf(" %13s", constant == CONSTANTS ? "J" : *constant);
    for (int s = 0; isfinite(cli_number(job, "sample.shells.%d.distance_m", s)); s++) {
        printf("\n  %-16d%8.4f %10.4g", s + 1, 1e9 * cli_number(job, "sample.shells.%d.distance_m", s),
               cli_number(job, "sample.shells.%d.neighbours", s));
        for (const char *const *constant = CONSTANTS; *constant; constant++)
            if (has_column(job, constant))
                printf(" %13.6g", cli_number(job, "sample.shells.%d.%s_J", s, *constant) / SP_MEV);
    }
    putchar('\n');
}

void cli_summarise_check(const spinpass_job *job) {
    cli_show_sample(job);
    show_shells(job);
    show_length("wall width", cli_number(job, "sample.wall_width_m"));
    show_length("exchange length", cli_number(job, "sample.exchange_length_m"));
    show_length("core size", cli_number(job, "sample.core_size_m"));
    cli_row("initial state", "%s", cli_number(job, "states.initial") > 0 ? "given" : "missing");
    cli_row("final state", "%s", cli_number(job, "states.final") > 0 ? "given" : "missing; `run` needs one");
    cli_row("way-points", "%.0f", cli_number(job, "states.via"));
    cli_show_bytes("memory for a run", cli_number(job, "memory_bytes"));
}
