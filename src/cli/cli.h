// The spinpass program: a client of spinpass.h that reads arguments and prints.
#pragma once

#include "spinpass.h"

#include <stdbool.h>
#include <stdio.h>

// Flags that only some commands take.
enum {
    TAKES_FOLDER = 1,
    TAKES_STATE = 2,
    TAKES_FIELD = 4,
    TAKES_CHECKPOINT = 8,
    TAKES_CONFIG = 16,
    TAKES_FORMAT = 32,
    TAKES_NEW_FILE = 64,
    TAKES_MODE_COUNT = 128,
    TAKES_SEARCH_COUNT = 256,
    TAKES_SEED = 512,
    TAKES_RATE = 1024,
    TAKES_DEVICE = 2048,
    TAKES_VARY = 4096,
    TAKES_MESH_CHECK = 8192,
};

// The one word after a command that is not a flag.
typedef struct {
    const char *usage, *noun;
    bool optional;
} cli_operand;

extern const cli_operand cli_result_folder;

typedef struct {
    const char *name;
    const char *purpose;        // one line, for the list of commands
    const char *details;        // for the command's own help
    const cli_operand *operand; // NULL for a config, which implies TAKES_CONFIG and TAKES_DEVICE
    unsigned takes;
    spinpass_status (*call)(spinpass_job *job, const char *operand);
    void (*summarise)(const spinpass_job *job); // to standard output
} cli_command;

extern const cli_command cli_run, cli_check, cli_energy, cli_relax, cli_modes, cli_rate, cli_search, cli_sweep,
    cli_dynamics, cli_bench, cli_export, cli_new;

// arguments.c

typedef struct {
    const cli_command *command; // NULL only with help or version
    const char *operand;
    bool json, quiet, help, version;
} cli_arguments;

// Hands the library's options to the job. Says on standard error what is wrong, if anything.
bool cli_parse(int argc, char **argv, cli_arguments *arguments, spinpass_job *job);

// The help of one command, or of the program if it is NULL.
void cli_help(FILE *stream, const cli_command *command);

// monitor.c

typedef struct {
    bool quiet, terminal;
    bool line_open; // a progress line is waiting to be overwritten
    char stage[32];
    double start_s, shown_s;
} cli_monitor;

// Shows the job's progress and messages on standard error, and lets SIGINT and SIGTERM interrupt it.
void cli_monitor_start(cli_monitor *monitor, spinpass_job *job, bool quiet);
void cli_monitor_clear(cli_monitor *monitor);

// The exit status that tells which signal interrupted the job.
int cli_interrupted_status(void);

// summary.c

// A line of a summary: a label, and then printf's text in the second column.
void cli_row(const char *label, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The number or the text at a key that printf makes, such as "saddles.%d.image".
double cli_number(const spinpass_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *cli_text(const spinpass_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));

void cli_show_bytes(const char *label, double bytes);
void cli_show_status(const spinpass_job *job);
void cli_show_energy(const spinpass_job *job);
void cli_show_sample(const spinpass_job *job);

// plot.c

void cli_plot_profile(const spinpass_job *job, const char *unit, double joules_per_unit);
