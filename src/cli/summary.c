// The parts that the commands' summaries share, and the summaries that are little more.
#include "cli/cli.h"

#include "terms.h"

#include <math.h>
#include <stdarg.h>

void cli_row(const char *label, const char *format, ...) {
    printf("%-18s", label);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

cli_key cli_key_of(const char *format, ...) {
    cli_key key;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(key.text, sizeof key.text, format, arguments);
    va_end(arguments);
    return key;
}

void cli_show_bytes(const char *label, double bytes) {
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    int unit = 0;
    for (bytes /= 1000; bytes >= 999.5 && unit < 3; unit++)
        bytes /= 1000;
    cli_row(label, "%.3g %s", bytes, units[unit]);
}

void cli_show_status(const spinpass_job *job) {
    const char *reason = spinpass_result_text(job, "reason");
    cli_row("status", "%s%s%s", spinpass_result_text(job, "status"), reason ? ": " : "", reason ? reason : "");
    char iterations[32] = "";
    if (cli_number(job, "cost.iterations") > 0)
        snprintf(iterations, sizeof iterations, "%.0f iterations, ", cli_number(job, "cost.iterations"));
    cli_row("cost", "%s%.2f s on the %s back end", iterations, cli_number(job, "cost.seconds"),
            spinpass_result_text(job, "backend"));
    cli_row("results", "%s", spinpass_result_folder(job));
}

// Adding 0 takes the sign off a -0.
static double rounded_nm(double metres) {
    return round(1e11 * metres) / 100 + 0.0;
}

void cli_show_topology(const spinpass_job *job, const char *label, const char *state) {
    enum { MOST_SHOWN = 5 };
    int count = 0;
    for (; isfinite(cli_number(job, "%sskyrmions.%d.charge", state, count)); count++)
        if (count < MOST_SHOWN)
            cli_row(count == 0 ? label : "", "a skyrmion of charge %.0f and radius %.4g nm at (%.2f, %.2f) nm",
                    cli_number(job, "%sskyrmions.%d.charge", state, count),
                    1e9 * cli_number(job, "%sskyrmions.%d.radius_m", state, count),
                    rounded_nm(cli_number(job, "%sskyrmions.%d.position_m.0", state, count)),
                    rounded_nm(cli_number(job, "%sskyrmions.%d.position_m.1", state, count)));
    if (count > MOST_SHOWN)
        cli_row("", "and %d more", count - MOST_SHOWN);
    if (fabs(cli_number(job, "%shopf_index", state)) > 0)
        cli_row(count == 0 ? label : "", "Hopf index %.0f", cli_number(job, "%shopf_index", state));
}

void cli_show_energy(const spinpass_job *job) {
    static const char *const terms[] = {SP_ENERGIES(SP_ENERGY_NAME) "total", NULL};
    for (const char *const *term = terms; *term; term++)
        cli_row(*term, "% .9e J", cli_number(job, "energy_J.%s", *term));
    cli_row("mean m", "(%.6f, %.6f, %.6f)", cli_number(job, "m.0"), cli_number(job, "m.1"), cli_number(job, "m.2"));
    if (isfinite(cli_number(job, "neel.0")))
        cli_row("Neel vector", "(%.6f, %.6f, %.6f)", cli_number(job, "neel.0"), cli_number(job, "neel.1"),
                cli_number(job, "neel.2"));
    if (fabs(cli_number(job, "charge")) >= 0.25)
        cli_row("charge", "%.4f", cli_number(job, "charge"));
    cli_show_topology(job, "texture", "");
    cli_row("largest torque", "%.3g T", cli_number(job, "max_torque_T"));
}

// From the top down, as a stack is drawn.
static void show_layers(const spinpass_job *job, int count) {
    cli_row("layers (nm)", "%10s %10s", "thickness", "centre z");
    for (int z = count - 1; z >= 0; z--) {
        char label[16];
        snprintf(label, sizeof label, "  %d", z);
        cli_row(label, "%10.4f %10.4f", 1e9 * cli_number(job, "sample.layers.%d.thickness_m", z),
                1e9 * cli_number(job, "sample.layers.%d.height_m", z));
    }
}

void cli_show_sample(const spinpass_job *job) {
    double cells[3], nm[3];
    char periodic[4] = "";
    for (int axis = 0, count = 0; axis < 3; axis++) {
        cells[axis] = cli_number(job, "sample.cells.%d", axis);
        nm[axis] = 1e9 * cli_number(job, "sample.cell_size_m.%d", axis);
        if (cli_number(job, "sample.periodic.%d", axis) > 0)
            periodic[count++] = "xyz"[axis];
    }
    const double atoms = cli_number(job, "sample.basis_atoms");
    const char *ends = *periodic ? ", periodic in " : "";
    if (isfinite(cli_number(job, "sample.layers.0.height_m"))) {
        cli_row("stack", "%.0f layers of %.0f x %.0f cells of %g x %g nm%s%s", cells[2], cells[0], cells[1], nm[0],
                nm[1], ends, periodic);
        show_layers(job, (int)cells[2]);
    } else {
        cli_row(atoms > 0 ? "lattice" : "mesh", "%.0f x %.0f x %.0f cells of %g x %g x %g nm%s%s", cells[0], cells[1],
                cells[2], nm[0], nm[1], nm[2], ends, periodic);
    }
    if (atoms > 0)
        cli_row("atoms in a cell", "%.0f", atoms);
    cli_row("size", "%g x %g x %g nm", cells[0] * nm[0], cells[1] * nm[1], cells[2] * nm[2]);
    cli_row(atoms > 0 || cli_number(job, "sample.sublattices") > 1 ? "magnetic sites" : "magnetic cells",
            "%.0f of %.0f", cli_number(job, "sample.magnetic_sites"), cli_number(job, "sample.sites"));
    cli_row("demag", "%s", cli_number(job, "sample.demag") > 0 ? "on" : "off");
    cli_row("images", "%.0f", cli_number(job, "images"));
}

void cli_summarise_relax(const spinpass_job *job) {
    cli_show_energy(job);
    cli_show_status(job);
}

void cli_summarise_export(const spinpass_job *job) {
    cli_row("images", "%.0f", cli_number(job, "images"));
    cli_row("written", "%s, in %s", spinpass_result_text(job, "file"), spinpass_result_folder(job));
}

void cli_summarise_bench(const spinpass_job *job) {
    cli_show_sample(job);
    cli_row("back end", "%s (%s), %s precision", spinpass_result_text(job, "backend"),
            spinpass_result_text(job, "device"), spinpass_result_text(job, "precision"));
    cli_show_bytes("memory", cli_number(job, "device_bytes"));
    cli_row("one iteration", "%.4g ms, the mean of %.0f", cli_number(job, "ms_per_iteration"),
            cli_number(job, "iterations"));
}

void cli_summarise_new(const spinpass_job *job) {
    const char *file = spinpass_result_text(job, "file");
    if (file)
        printf("Wrote %s. Edit it, and try it with `spinpass check`.\n", file);
    for (int i = 0; cli_text(job, "examples.%d.name", i); i++)
        printf("%-21s %s\n", cli_text(job, "examples.%d.name", i), cli_text(job, "examples.%d.summary", i));
}

static void show_list(const spinpass_job *job, const char *label, const char *key, double unit) {
    for (int k = 0; isfinite(cli_number(job, "%s.%d", key, k)); k++)
        cli_row(k == 0 ? label : "", "%2d  % .6g", k, cli_number(job, "%s.%d", key, k) / unit);
}

void cli_summarise_modes(const spinpass_job *job) {
    cli_row("largest torque", "%.3g T", cli_number(job, "max_torque_T"));
    show_list(job, "eigenvalues (T)", "eigenvalues_T", 1);
    show_list(job, "frequencies (GHz)", "frequencies_Hz", 1e9);
    cli_show_status(job);
}
