// Checkpoints that were edited and then given the right checksum. The input's first byte chooses an original, and the
// rest is edits to it.
#include "fuzz.h"

#include "api/task/job.h"
#include "base/hash.h"
#include "formats/file.h"
#include "io/dynamics_files.h"
#include "io/report.h"
#include "solve/run/guess.h"
#include "solve/run/run.h"
#include "sweep/files.h"

#include <zlib.h>

enum { RUN_NOT_BEGUN, RUN_EARLY, RUN_LATE, DYNAMICS, SWEEP, ORIGINALS };

typedef struct {
    uint16_t word;  // of four bytes
    uint8_t length; // the largest cuts the file there instead
    uint8_t bytes[8];
} edit;

static const char CONFIG[] =
    "mesh = { cells = (1, 1, 1); cell_size = (3e-9, 3e-9, 3e-9); }; demag = false; field = (0.1, 0, 0);"
    "material = { Ms = 4e5; Ku1 = 1e5; alpha = 0.5; }; path = { images = 5; };"
    "initial = { type = \"uniform\"; m = (0, 0, 1); }; final = { type = \"uniform\"; m = (0, 0, -1); };"
    "via = ( { type = \"uniform\"; m = (1, 0.5, 0); } );"
    "dynamics = { duration = 1e-11; rows = 4; snapshots = 2; current_scale = (1, 2); };";

static sp_config *config;
static sp_warnings warnings;

// Each of these writes an original, or reads what was made of one.
typedef bool user(int original, const char *path, bool reading, sp_error *error);

static sp_solver *open_solver(sp_problem *problem, sp_error *error) {
    require(sp_problem_build(config, 0, problem, &warnings, error), error->message);
    return sp_solver_open(problem, &(sp_solver_options){SP_BACKEND_CPU, .threads = 1}, error);
}

static bool use(const char *path, bool reading, const sp_problem *problem, sp_run_stage stage, sp_transfer *transfer,
                void *work, sp_error *error) {
    if (!reading)
        return sp_checkpoint_write(path, 0, stage, transfer, work, error);
    sp_checkpoint checkpoint;
    const bool read =
        sp_checkpoint_open(&checkpoint, path, 0, problem, error) && sp_checkpoint_read(&checkpoint, transfer, work);
    sp_checkpoint_close(&checkpoint);
    return read;
}

static sp_path guess;

static void transfer_run(sp_place top, void *run) {
    sp_run_transfer(top, run, &guess);
}

static void transfer_dynamics(sp_place top, void *dynamics) {
    sp_dynamics_transfer(top, dynamics);
}

static bool use_run(int original, const char *path, bool reading, sp_error *error) {
    sp_problem problem;
    sp_solver *solver = open_solver(&problem, error);
    require(sp_guess_from_config(&guess, &problem, error), error->message);
    sp_run *run = sp_run_open(solver, &guess, &warnings, error);
    for (int k = 0; !reading && k < (int[]){0, 2, 8}[original]; k++)
        require(sp_run_advance(run), "the original is under way");
    const bool done = use(path, reading, &problem, run->stage, transfer_run, run, error);
    if (done && run->stage == SP_RUN_UNDER_WAY)
        sp_run_advance(run);
    sp_run_close(run);
    sp_path_free(&guess);
    sp_solver_close(solver);
    sp_problem_free(&problem);
    return done;
}

static bool write_state(void *problem, int case_index, int snapshot, const double *m, sp_error *error) {
    const sp_label name = sp_dynamics_state_name(&((sp_problem *)problem)->dynamics, case_index, snapshot);
    return sp_file_write("draft", name.text, m, 3 * sizeof *m, error);
}

static bool use_dynamics(int original, const char *path, bool reading, sp_error *error) {
    (void)original;
    sp_problem problem;
    sp_solver *solver = open_solver(&problem, error);
    sp_dynamics *dynamics = sp_dynamics_open(solver, &problem, write_state, &problem, &warnings, error);
    for (int k = 0; !reading && k < 3; k++)
        require(sp_dynamics_advance(dynamics), "the original is under way");
    const bool done = use(path, reading, &problem, SP_RUN_UNDER_WAY, transfer_dynamics, dynamics, error);
    for (int k = 0; done && k < 4 && sp_dynamics_advance(dynamics); k++)
        continue;
    if (done)
        sp_dynamics_conclude(dynamics);
    sp_dynamics_close(dynamics);
    sp_solver_close(solver);
    sp_problem_free(&problem);
    return done;
}

static bool use_sweep(int original, const char *path, bool reading, sp_error *error) {
    (void)original;
    sp_axes axes;
    sp_plan plan = {.axes = &axes};
    const spinpass_job job = {.varied = {(char *[]){"field[0]=0:0.1:3"}, 1}};
    require(sp_axes_read(&axes, config, &job, error) && sp_plan_open(&plan, error), error->message);
    sp_problem problem;
    require(sp_problem_build(config, 0, &problem, &warnings, error), error->message);
    const bool done = use(path, reading, &problem, SP_RUN_UNDER_WAY, sp_plan_transfer, &plan, error);
    sp_problem_free(&problem);
    json_t *report = json_object();
    for (int k = 0; k < axes.points; k++)
        plan.points[k].status = k < 2 ? SP_FOUND : SP_VANISHED;
    if (done) {
        sp_plan_next(&plan, -1, &(sp_order){0});
        sp_report_sweep(report, &plan, 0);
    }
    json_decref(report);
    free(plan.points);
    sp_axes_free(&axes);
    return done;
}

static user *const USERS[ORIGINALS] = {use_run, use_run, use_run, use_dynamics, use_sweep};

static struct {
    char *bytes;
    size_t size;
} originals[ORIGINALS];

static void make_originals(void) {
    sp_error error = {0};
    config = sp_config_parse("config", CONFIG, ".", NULL, 0, &error);
    for (int k = 0; k < ORIGINALS; k++) {
        require(config && USERS[k](k, SP_CHECKPOINT_FILE, false, &error), error.message);
        originals[k].bytes = sp_file_read(SP_CHECKPOINT_FILE, &originals[k].size, &error);
    }
}

static void write_edited(int original, const uint8_t *edits, size_t edits_size) {
    size_t size = originals[original].size - sizeof(uint64_t);
    char *bytes = text_of((uint8_t *)originals[original].bytes, originals[original].size);
    for (size_t k = 0; k < edits_size / sizeof(edit) && size >= 4; k++) {
        edit e;
        memcpy(&e, edits + k * sizeof e, sizeof e);
        const size_t at = 4 * (e.word % (size / 4));
        if (e.length == UINT8_MAX)
            size = at;
        else
            memcpy(bytes + at, e.bytes, 1 + e.length % sizeof e.bytes);
    }
    const bool first_format = bytes[offsetof(sp_checkpoint_header, format)] == 1;
    const uint64_t sum = first_format ? sp_hash(SP_HASH_START, bytes, size) : crc32_z(0, (Bytef *)bytes, size);
    memcpy(bytes + size, &sum, sizeof sum);
    sp_error error = {0};
    require(sp_file_write(NULL, SP_CHECKPOINT_FILE, bytes, size + sizeof sum, &error), error.message);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!config)
        make_originals();
    if (size == 0)
        return 0;
    const int original = *data % ORIGINALS;
    sp_error error = {0};
    warnings.count = 0;
    write_edited(original, data + 1, size - 1);
    require_verdict(USERS[original](original, SP_CHECKPOINT_FILE, true, &error), &error);
    return 0;
}
