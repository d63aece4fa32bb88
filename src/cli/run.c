#include "cli/cli.h"

#include "base/constants.h"

#include <math.h>

static void show_barrier(const spinpass_job *job, const char *label, const char *direction) {
    char thermal[64] = "";
    if (isfinite(cli_number(job, "temperature_K")))
        snprintf(thermal, sizeof thermal, " = %.4g kT at %g K", cli_number(job, "barrier.%s_kT", direction),
                 cli_number(job, "temperature_K"));
    cli_row(label, "%.6e J = %.6g eV%s", cli_number(job, "barrier.%s_J", direction),
            cli_number(job, "barrier.%s_eV", direction), thermal);
}

static void show_saddle(const spinpass_job *job, int saddle) {
    char order[64] = "", thermal[64] = "";
    const double joules = cli_number(job, "saddles.%d.energy_above_initial_J", saddle);
    if (isfinite(cli_number(job, "temperature_K")))
        snprintf(thermal, sizeof thermal, " = %.4g kT", joules / (SP_BOLTZMANN * cli_number(job, "temperature_K")));
    const double negative_modes = cli_number(job, "saddles.%d.negative_modes", saddle);
    if (isfinite(negative_modes))
        snprintf(order, sizeof order, ", order %.0f", negative_modes);
    cli_row("saddle", "image %.0f, %.6g eV%s above initial, torque %.1e T%s",
            cli_number(job, "saddles.%d.image", saddle), joules / SP_ELEMENTARY_CHARGE, thermal,
            cli_number(job, "saddles.%d.max_torque_T", saddle), order);
    cli_show_topology(job, "", cli_key_of("saddles.%d.", saddle).text);
}

static bool has_mechanism(const spinpass_job *job, int mechanism) {
    return cli_text(job, "mechanisms.%d.name", mechanism) != NULL;
}

typedef struct {
    char text[64];
} figure;

static figure forward_barrier_of(const spinpass_job *job, int mechanism) {
    figure barrier;
    const double eV = cli_number(job, "mechanisms.%d.forward_J", mechanism) / SP_ELEMENTARY_CHARGE;
    const double kT = cli_number(job, "mechanisms.%d.forward_kT", mechanism);
    if (isfinite(kT))
        snprintf(barrier.text, sizeof barrier.text, "%.6g eV = %.4g kT", eV, kT);
    else
        snprintf(barrier.text, sizeof barrier.text, "%.6g eV", eV);
    return barrier;
}

static void show_if_not_resolved(const spinpass_job *job) {
    int lowest = 0;
    while (cli_number(job, "mechanisms.%d.resolved", lowest) == 0)
        lowest++;
    if (lowest == 0)
        return;
    cli_row("NOT RESOLVED", "the lowest saddle (%s) is as small as a cell, so the barrier below is the mesh's",
            cli_text(job, "mechanisms.0.name"));
    cli_row("to resolve it", CLI_HOW_TO_RESOLVE);
    if (has_mechanism(job, lowest))
        cli_row("lowest resolved", "%s forward, by mechanism %d (%s)", forward_barrier_of(job, lowest).text, lowest,
                cli_text(job, "mechanisms.%d.name", lowest));
    else
        cli_row("lowest resolved", "none was found");
}

static void show_mechanism(const spinpass_job *job, int mechanism) {
    char label[32], copies[48] = "a continuum of copies";
    const double count = cli_number(job, "mechanisms.%d.copies", mechanism);
    snprintf(label, sizeof label, "mechanism %d", mechanism);
    if (isfinite(count))
        snprintf(copies, sizeof copies, "%.0f %s", count, count == 1 ? "copy" : "copies");
    cli_row(label, "%s, %s, %s%s", cli_text(job, "mechanisms.%d.name", mechanism),
            forward_barrier_of(job, mechanism).text, copies,
            cli_number(job, "mechanisms.%d.resolved", mechanism) > 0 ? "" : ", not resolved");
}

static void show_mechanisms(const spinpass_job *job) {
    for (int k = 0; isfinite(cli_number(job, "unrefined.%d.0", k)); k++)
        cli_row("not refined", "images %.0f to %.0f, which stay below the top", cli_number(job, "unrefined.%d.0", k),
                cli_number(job, "unrefined.%d.1", k));
    for (int mechanism = 0; has_mechanism(job, mechanism); mechanism++)
        show_mechanism(job, mechanism);
    const double candidates = cli_number(job, "tried.candidates");
    if (candidates > 1)
        cli_row("tried", "%.0f first guesses, %.0f of them refined; this is a search, not a proof", candidates,
                cli_number(job, "tried.refined"));
    else if (has_mechanism(job, 0))
        cli_row("tried", "one first guess; another mechanism may be lower");
}

void cli_summarise_run(const spinpass_job *job) {
    const double kelvin = cli_number(job, "temperature_K");
    cli_plot_profile(job, kelvin > 0 ? "E (kT)" : "E (eV)", kelvin > 0 ? SP_BOLTZMANN * kelvin : SP_ELEMENTARY_CHARGE);
    show_if_not_resolved(job);
    if (isfinite(cli_number(job, "barrier.forward_J"))) {
        const bool trusted = !*spinpass_job_error(job);
        show_barrier(job, trusted ? "forward barrier" : "forward, so far", "forward");
        show_barrier(job, trusted ? "backward barrier" : "backward, so far", "backward");
    }
    if (cli_number(job, "minima.0.image") == 0)
        cli_show_topology(job, "initial", "minima.0.");
    for (int saddle = 0; isfinite(cli_number(job, "saddles.%d.image", saddle)); saddle++)
        show_saddle(job, saddle);
    show_mechanisms(job);
    if (isfinite(cli_number(job, "mesh_check.forward_change")))
        cli_row("on a finer mesh", "%+.3g%% forward and %+.3g%% backward, with %.0f x %.0f x %.0f cells",
                100 * cli_number(job, "mesh_check.forward_change"), 100 * cli_number(job, "mesh_check.backward_change"),
                cli_number(job, "mesh_check.cells.0"), cli_number(job, "mesh_check.cells.1"),
                cli_number(job, "mesh_check.cells.2"));
    cli_show_status(job);
}
