// Progress, messages and signals while a command runs.
#include "cli/cli.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t solving, caught_signal;

// Until a solver iterates, there is nothing to save. A repeated signal changes nothing, as `timeout` sends two.
static void on_signal(int number) {
    caught_signal = number;
    if (!solving)
        _exit(128 + number);
}

// The signal may have gone to another rank.
int cli_interrupted_status(void) {
    return 128 + (caught_signal ? caught_signal : SIGTERM);
}

static double now_s(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void cli_monitor_clear(cli_monitor *monitor) {
    if (monitor->line_open)
        fputs("\r\033[K", stderr);
    monitor->line_open = false;
}

static void on_message(spinpass_message_kind kind, const char *text, void *context) {
    cli_monitor *monitor = context;
    if (kind == SPINPASS_NOTE && monitor->quiet)
        return;
    cli_monitor_clear(monitor);
    fprintf(stderr, "%s%s\n", kind == SPINPASS_WARNING ? "warning: " : "", text);
}

static void show_progress(cli_monitor *monitor, const spinpass_progress *progress) {
    char line[160], force[32] = "", barrier[64] = "";
    if (isfinite(spinpass_progress_number(progress, "force_T")))
        snprintf(force, sizeof force, "  force %.1e T", spinpass_progress_number(progress, "force_T"));
    if (isfinite(spinpass_progress_number(progress, "time_s")))
        snprintf(force, sizeof force, "  time %.4e s", spinpass_progress_number(progress, "time_s"));
    const double left_s = spinpass_progress_number(progress, "left_s");
    if (isfinite(left_s))
        snprintf(force, sizeof force, " runs  about %.0f %s left", ceil(left_s < 120 ? left_s : left_s / 60),
                 left_s < 120 ? "s" : "min");
    if (isfinite(spinpass_progress_number(progress, "barrier_J")))
        snprintf(barrier, sizeof barrier, "  barrier %.5e J  %.0f images",
                 spinpass_progress_number(progress, "barrier_J"), spinpass_progress_number(progress, "images"));
    snprintf(line, sizeof line, "%6.1f s  %-6s %6.0f%s%s", monitor->shown_s - monitor->start_s, monitor->stage,
             spinpass_progress_number(progress, "iteration"), force, barrier);
    if (!monitor->terminal) {
        fprintf(stderr, "%s\n", line);
        return;
    }
    // A line that wrapped could not be overwritten.
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : (int)sizeof line, line);
    monitor->line_open = true;
}

static int on_progress(const spinpass_progress *progress, void *context) {
    cli_monitor *monitor = context;
    solving = true;
    const char *stage = spinpass_progress_stage(progress);
    const double now = now_s();
    // A log slows down as the run goes on, to a line a minute.
    const double pause_s = monitor->terminal ? 0.1 : fmin(2 + (now - monitor->start_s) / 10, 60);
    if (!monitor->quiet && *stage && (now - monitor->shown_s >= pause_s || strcmp(stage, monitor->stage) != 0)) {
        snprintf(monitor->stage, sizeof monitor->stage, "%s", stage);
        monitor->shown_s = now;
        show_progress(monitor, progress);
    }
    return caught_signal;
}

void cli_monitor_start(cli_monitor *monitor, spinpass_job *job, bool quiet) {
    *monitor = (cli_monitor){.quiet = quiet, .terminal = isatty(STDERR_FILENO), .start_s = now_s()};
    spinpass_job_on_message(job, on_message, monitor);
    spinpass_job_on_progress(job, on_progress, monitor);
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    // Ctrl-C also ends a `tee` that reads the log, and the result must still be saved.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); // a limit on the size of files then fails a write, as a full disk does
}
