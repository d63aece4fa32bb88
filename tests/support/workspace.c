#include "workspace.h"

#include "formats/file.h"
#include "io/report.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

static char *folder;
static json_t *kept; // all that was read

void workspace_enter(void) {
    const char *temporary = getenv("TMPDIR");
    folder = sp_format(&(sp_error){0}, "%s/spinpass-XXXXXX", temporary ? temporary : "/tmp");
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    kept = json_array();
    workspace_write("spin.cfg", "mesh = { cells = (1, 1, 1); cell_size = (3e-9, 3e-9, 3e-9); };\n"
                                "material = { Ms = 4e5; A = 0; Ku1 = 1e5; };\n"
                                "demag = false; field = (0.1, 0, 0); temperature = 300;\n"
                                "initial = { type = \"uniform\"; m = (0, 0, 1); };\n"
                                "final = { type = \"uniform\"; m = (0, 0, -1); };\n"
                                "via = ({ type = \"uniform\"; m = (1, 0.3, 0); });\n"
                                "path = { images = 8; };\n");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

void workspace_leave(void) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(folder);
    json_decref(kept);
}

void workspace_write(const char *path, const char *text) {
    sp_error error = {0};
    cr_assert(sp_file_write(NULL, path, text, strlen(text), &error), "%s", error.message);
}

bool workspace_has(const char *path) {
    return access(path, F_OK) == 0;
}

const char *workspace_read(const char *path) {
    sp_error error = {0};
    size_t size;
    char *text = sp_file_read(path, &size, &error);
    cr_assert(text, "%s", error.message);
    json_t *copy = json_stringn_nocheck(text, size);
    free(text);
    json_array_append_new(kept, copy);
    return json_string_value(copy);
}

json_t *workspace_json(const char *path) {
    json_error_t error;
    json_t *json = json_load_file(path, 0, &error);
    cr_assert(json, "%s is not JSON: %s", path, error.text);
    json_array_append_new(kept, json);
    return json;
}

double workspace_number(const char *key, ...) {
    char text[128];
    va_list arguments;
    va_start(arguments, key);
    vsnprintf(text, sizeof text, key, arguments);
    va_end(arguments);
    return sp_json_figure(workspace_json("stdout"), text);
}

void workspace_choose(sp_backend_choice backend) {
    setenv("ON", backend == SP_BACKEND_CUDA ? "--backend cuda --json" : "--backend cpu --json", 1);
}

pid_t workspace_start(const char *command) {
    char test_program[PATH_MAX];
    cr_assert(realpath("/proc/self/exe", test_program));
    char script[] = "PATH=${0%/*}:$PATH; export OMP_NUM_THREADS=1; exec >stdout 2>stderr; eval \"$1\"";
    char *arguments[] = {"sh", "-c", script, test_program, (char *)command, NULL};
    pid_t process;
    cr_assert_eq(posix_spawnp(&process, "sh", NULL, NULL, arguments, environ), 0);
    return process;
}

int workspace_wait(pid_t process) {
    int status;
    cr_assert_eq(waitpid(process, &status, 0), process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int workspace_run(const char *command) {
    return workspace_wait(workspace_start(command));
}

// Under AddressSanitizer, dlopen does not see the library's runpath. Open MPI leaks on purpose, and does not expect
// root or more ranks than cores.
void workspace_require_mpi(void) {
    if (workspace_run("cd \"$(dirname \"$(command -v spinpass)\")\" && test -f libspinpass_mpi.so && printf %s "
                      "\"$PWD:$LD_LIBRARY_PATH\"") != 0)
        cr_skip_test("built without MPI");
    setenv("LD_LIBRARY_PATH", workspace_read("stdout"), 1);
    setenv("MPIRUN", "env ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe", 1);
}
