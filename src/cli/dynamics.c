#include "cli/cli.h"

#include <math.h>

enum { MOST_SHOWN = 32 };

static void show_passage(const spinpass_job *job, int k) {
    const double passed = cli_number(job, "cases.%d.passage.passed", k),
                 error = cli_number(job, "cases.%d.passage.error_s", k);
    const char *label = cli_number(job, "cases.%d.passage.staggered", k) > 0 ? "Neel passage" : "passage";
    char spread[32] = "";
    if (isfinite(error))
        snprintf(spread, sizeof spread, " +- %.2g", error);
    if (passed == 0)
        cli_row(label, "none");
    else if (passed > 0)
        cli_row(label, "after %.5g%s s; %.0f of %.0f passed%s", cli_number(job, "cases.%d.passage.mean_time_s", k),
                spread, passed, cli_number(job, "repeats"),
                cli_number(job, "cases.%d.passage.assumes_exponential", k) > 0 ? ", so this assumes an exponential law"
                                                                               : "");
}

void cli_summarise_dynamics(const spinpass_job *job) {
    for (int k = 0; k < MOST_SHOWN && isfinite(cli_number(job, "cases.%d.time_s", k)); k++) {
        cli_row("case", "%d: field (%g, %g, %g) T, %g times the current, %g K", k,
                cli_number(job, "cases.%d.field_T.0", k), cli_number(job, "cases.%d.field_T.1", k),
                cli_number(job, "cases.%d.field_T.2", k), cli_number(job, "cases.%d.current_scale", k),
                cli_number(job, "cases.%d.temperature_K", k));
        if (isfinite(cli_number(job, "cases.%d.m.0", k)))
            cli_row("mean m", "(%.6f, %.6f, %.6f) at %.6g s", cli_number(job, "cases.%d.m.0", k),
                    cli_number(job, "cases.%d.m.1", k), cli_number(job, "cases.%d.m.2", k),
                    cli_number(job, "cases.%d.time_s", k));
        if (isfinite(cli_number(job, "cases.%d.neel.0", k)))
            cli_row("Neel vector", "(%.6f, %.6f, %.6f)", cli_number(job, "cases.%d.neel.0", k),
                    cli_number(job, "cases.%d.neel.1", k), cli_number(job, "cases.%d.neel.2", k));
        show_passage(job, k);
        cli_show_error_rate(job, k);
    }
    if (isfinite(cli_number(job, "cases.%d.time_s", MOST_SHOWN)))
        cli_row("more cases", "in result.json");
    cli_row("steps", "%.0f, and %.0f rejected", cli_number(job, "cost.steps"), cli_number(job, "cost.rejected_steps"));
    cli_show_status(job);
}
