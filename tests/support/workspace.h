// A temporary working directory for a test, and the built programs, run there as a user would run them.
#pragma once

#include "solve/device/solver.h"

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

// For a suite's .init and .fini. The folder starts with spin.cfg: one spin with Ku1 V = 2.7e-21 J, whose anisotropy
// field of 0.5 T lies along z, in a field of 0.1 T along x, at 300 K.
void workspace_enter(void);
void workspace_leave(void);

// Stoner and Wohlfarth: Ku1 V (1 - B / B_K)^2.
#define SPIN_BARRIER_J (2.7e-21 * 0.64)

void workspace_write(const char *path, const char *text);
bool workspace_has(const char *path);

// What these return lasts until the test ends.
const char *workspace_read(const char *path);
json_t *workspace_json(const char *path);

// The number at a key such as "saddles.%d.image" in the JSON on the last command's standard output; NAN if there is
// none.
double workspace_number(const char *key, ...) __attribute__((format(printf, 1, 2)));

// Sets $ON, for commands, to the flags that choose the back end and JSON.
void workspace_choose(sp_backend_choice backend);

// Skips the test if there is no MPI module, and sets $MPIRUN.
void workspace_require_mpi(void);

// Runs a shell command with the build folder first on its PATH. Its output goes to the files stdout and stderr.
int workspace_run(const char *command);
pid_t workspace_start(const char *command);
int workspace_wait(pid_t process);

#define expect_text(path, part)                                                                                        \
    cr_expect(strstr(workspace_read(path), part), "no '%s' in %s:\n%s", part, path, workspace_read(path))

#define expect_figure(key, value, tolerance)                                                                           \
    cr_expect_float_eq(workspace_number(key) / (value), 1, tolerance, "%s is %.9g, not %.9g", key,                     \
                       workspace_number(key), (double)(value))

#define assert_exit(command, status)                                                                                   \
    cr_assert_eq(workspace_run(command), status, "%s: not exit %d:\n%s", command, status, workspace_read("stderr"))
