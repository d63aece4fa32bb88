#include "cli/cli.h"

#include <math.h>

static void show_saddle(const spinpass_job *job, int saddle) {
    char label[32], thermal[32] = "", copies[32] = "";
    const char *name = cli_text(job, "saddles.%d.name", saddle); // an interrupted search has none
    snprintf(label, sizeof label, "saddle %d", saddle);
    if (isfinite(cli_number(job, "temperature_K")))
        snprintf(thermal, sizeof thermal, " %9.4g", cli_number(job, "saddles.%d.barrier_kT", saddle));
    if (isfinite(cli_number(job, "saddles.%d.copies", saddle)))
        snprintf(copies, sizeof copies, "%.0f", cli_number(job, "saddles.%d.copies", saddle));
    else if (name)
        snprintf(copies, sizeof copies, "continuum");
    cli_row(label, "%-11s %12.6g%s %12.6g %9s %6.0f  %s%s", name ? name : "",
            cli_number(job, "saddles.%d.barrier_eV", saddle), thermal,
            cli_number(job, "saddles.%d.beyond.energy_above_initial_eV", saddle), copies,
            cli_number(job, "saddles.%d.found", saddle), cli_text(job, "saddles.%d.config", saddle),
            cli_number(job, "saddles.%d.resolved", saddle) == 0 ? "  not resolved" : "");
}

void cli_summarise_search(const spinpass_job *job) {
    if (isfinite(cli_number(job, "saddles.0.found")))
        cli_row("", "%-11s %12s%s %12s %9s %6s  %s", "mechanism", "barrier (eV)",
                isfinite(cli_number(job, "temperature_K")) ? "      (kT)" : "", "beyond (eV)", "copies", "found",
                "config for run");
    bool resolved = true;
    for (int saddle = 0; isfinite(cli_number(job, "saddles.%d.found", saddle)); saddle++) {
        show_saddle(job, saddle);
        resolved = resolved && cli_number(job, "saddles.%d.resolved", saddle) != 0;
    }
    if (!resolved)
        cli_row("to resolve them", CLI_HOW_TO_RESOLVE);
    cli_row("searches", "%.0f, which do not prove that the list is complete", cli_number(job, "searches"));
    cli_show_status(job);
}
