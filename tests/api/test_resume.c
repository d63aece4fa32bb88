// Checkpoints, --resume and path.from, through the C API and the program.
#include "base/hash.h"
#include "base/memory.h"
#include "formats/file.h"
#include "model/problem/problem.h"
#include "support/workspace.h"

#include <criterion/criterion.h>
#include <math.h>
#include <signal.h>
#include <sys/stat.h>

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define RESUME "resume", "true"

static spinpass_job *job;
static char notes[4096];

enum { MOST_CALLS = 100000 };

// Where a run is stopped: at a call of the progress callback, counted from 1.
static struct {
    int calls, at;
    const char *stage;          // at which that was
    bool new_stage[MOST_CALLS]; // at each call of the last run that was not stopped
    const char *command;        // to run there in place of stopping
} stop;

static int on_progress(const spinpass_progress *progress, void *context) {
    (void)context;
    const char *stage = spinpass_progress_stage(progress);
    if (stop.at == 0 && stop.calls + 1 < MOST_CALLS)
        stop.new_stage[stop.calls + 1] = !stop.stage || strcmp(stage, stop.stage) != 0;
    stop.stage = stop.at == 0 ? stage : stop.stage;
    if (++stop.calls != stop.at)
        return 0;
    stop.stage = stage;
    if (stop.command)
        assert_exit(stop.command, 0);
    return !stop.command;
}

static void on_message(spinpass_message_kind kind, const char *text, void *context) {
    (void)kind, (void)context;
    snprintf(notes + strlen(notes), sizeof notes - strlen(notes), "%s\n", text);
}

// Options are pairs of a name and a value. A run with stop_at = 0 is not stopped.
static spinpass_status run(const char *config, const char *folder, int stop_at, const char *const *options) {
    spinpass_job_free(job);
    job = spinpass_job_new();
    spinpass_job_option(job, "threads", "1");
    spinpass_job_option(job, "output", folder);
    for (; options && *options; options += 2)
        cr_assert_eq(spinpass_job_option(job, options[0], options[1]), SPINPASS_OK);
    spinpass_job_on_progress(job, on_progress, NULL);
    spinpass_job_on_message(job, on_message, NULL);
    stop.calls = 0;
    stop.at = stop_at;
    *notes = '\0';
    return spinpass_run(job, config);
}

#define assert_run(status, ...) cr_assert_eq(run(__VA_ARGS__), status, "%s", spinpass_job_error(job))
#define expect_in(text, part) cr_expect(strstr(text, part), "no '%s' in: %s", part, text)

static void assert_same_as_whole(void) {
    const int status = workspace_run("diff -r -I '\"seconds\"' -x .spinpass whole parts");
    cr_assert_eq(status, 0, "after a stop in %s:\n%s", stop.stage, workspace_read("stdout"));
}

static double barrier(void) {
    return spinpass_result_number(job, "barrier.forward_J");
}

// How far the band was from the answer at its first iteration, as a part of the barrier.
static double first_error(const char *log) {
    return fabs(strtod(strchr(strchr(workspace_read(log), '\n'), ',') + 1, NULL) / barrier() - 1);
}

// A wire that leaves its first guess, a coherent rotation, for a wall.
static void set_up(void) {
    workspace_enter();
    workspace_write("wire.cfg", "mesh = { cells = (12, 1, 1); cell_size = (3e-9, 3e-9, 3e-9); };\n"
                                "material = { Ms = 4e5; A = 5e-12; Ku1 = 2e5; };\n"
                                "demag = false; field = (0.1, 0, 0);\n"
                                "initial = { type = \"uniform\"; m = (0, 0, 1); };\n"
                                "final = { type = \"uniform\"; m = (0, 0, -1); };\n"
                                "via = ({ type = \"uniform\"; m = (1, 0.3, 0); });\n"
                                "path = { images = 8; };\n");
}

static void tear_down(void) {
    spinpass_job_free(job);
    workspace_leave();
}

TestSuite(resume, .init = set_up, .fini = tear_down, .timeout = 300);

// Returns the number of calls of the progress callback.
static int run_whole(const char *config) {
    assert_run(SPINPASS_OK, config, "whole", 0, NULL);
    return stop.calls;
}

// The stops lie closer at first, where the stages are short.
static void stop_everywhere(const char *config, const char *option, const char *value) {
    assert_run(SPINPASS_OK, config, "whole", 0, OPTIONS(option, value));
    char stages[4096] = "";
    static bool new_stage[MOST_CALLS]; // each resumed run notes its own
    memcpy(new_stage, stop.new_stage, sizeof new_stage);
    for (int at = 1, calls = stop.calls; at <= calls && at < MOST_CALLS; at++) {
        if (!new_stage[at] && at % (1 + calls / 12) != 0)
            continue;
        assert_run(SPINPASS_INTERRUPTED, config, "parts", at, OPTIONS(option, value, "force", "true"));
        snprintf(stages + strlen(stages), sizeof stages - strlen(stages), "%s ", stop.stage);
        assert_run(SPINPASS_INTERRUPTED, config, "parts", 1, OPTIONS(option, value, RESUME));
        assert_run(SPINPASS_OK, config, "parts", 0, OPTIONS(option, value, RESUME));
        expect_in(notes, "resuming from");
        assert_same_as_whole();
    }
    for (const char *const *stage = OPTIONS("ends", "band", "saddle", "check"); *stage; stage++)
        expect_in(stages, *stage);
}

Test(resume, a_run_stopped_anywhere_ends_in_the_same_bits) {
    stop_everywhere("wire.cfg", "precision", "mixed");
}

Test(resume, so_it_does_in_double_precision) {
    stop_everywhere("wire.cfg", "precision", "double");
}

// A vortex whose core reverses through the fourth component.
Test(resume, so_it_does_with_kappa) {
    workspace_write("core.cfg",
                    "mesh = { cells = (8, 8, 1); cell_size = (2e-9, 2e-9, 1e-9); }; demag = false;"
                    "regions = ({ shape = \"box\"; size = (12e-9, 12e-9, 1); invert = true; pinned = true; });"
                    "material = { Ms = 1.6e6; A = 1e-11; Ku1 = -1e6; kappa = 2e6; }; path = { images = 5; };"
                    "initial = { type = \"vortex\"; }; final = { type = \"vortex\"; core = -1; };");
    stop_everywhere("core.cfg", "set", "path.explore=false");
}

Test(resume, so_it_does_with_velocity_projection) {
    stop_everywhere("wire.cfg", "set", "path.optimizer=vp");
}

Test(resume, so_it_does_while_it_explores) {
    stop_everywhere("wire.cfg", "set", "path.explore=true");
}

Test(resume, so_it_does_with_demag_and_a_warning_of_the_search) {
    assert_exit("sed -i 's/demag = false/demag = true/; s/(0, 0, 1);/(0.1, 0, 1); relax = false;/' wire.cfg", 0);
    stop_everywhere("wire.cfg", "precision", "mixed");
    expect_text("parts/result.json", "taken as given");
}

Test(resume, so_it_does_with_two_sublattices) {
    workspace_write("two.cfg",
                    "mesh = { cells = (3, 2, 1); cell_size = (2e-9, 2e-9, 1e-9); }; second_sublattice = { Ms = 3e5; };"
                    "material = { Ms = 4e5; A = 2e-12; Ku1 = 1e5; afmex_cell = -2e-12; latcon = 1e-9; };"
                    "initial = { type = \"uniform\"; m = (0, 0, 1); }; final = { type = \"uniform\"; m = (0, 0, -1); };"
                    "via = ({ type = \"uniform\"; m = (1, 0.1, 0); }); path = { images = 5; };");
    stop_everywhere("two.cfg", "precision", "mixed");
}

Test(resume, a_killed_run_goes_on_from_the_timers_checkpoint) {
    run_whole("wire.cfg");
    stop.command = "cp -r running parts";
    assert_run(SPINPASS_OK, "wire.cfg", "running", stop.calls / 2, OPTIONS("checkpoint", "0"));
    cr_assert(workspace_has("parts/checkpoint") && !workspace_has("parts/result.json"));
    assert_run(SPINPASS_BAD_INPUT, "wire.cfg", "parts", 0, NULL);
    expect_in(spinpass_job_error(job), "--resume");
    assert_run(SPINPASS_OK, "wire.cfg", "parts", 0, OPTIONS(RESUME));
    expect_in(notes, "resuming from");
    assert_same_as_whole();
}

// The tolerance is out of reach, so the run cannot end before the signal.
Test(resume, the_program_resumes_after_each_signal) {
    assert_exit("sed -i 's/images = 8;/& optimizer = \"vp\"; tolerance = 1e-30;/' wire.cfg", 0);
    const int signals[] = {SIGTERM, SIGINT, SIGKILL};
    for (int k = 0; k < 3; k++) {
        assert_exit("rm -rf parts", 0);
        const pid_t process = workspace_start("exec spinpass run wire.cfg -o parts --checkpoint 0.001");
        assert_exit("until test -e parts/checkpoint; do sleep 0.01; done", 0);
        kill(process, signals[k]);
        cr_expect_eq(workspace_wait(process), signals[k] == SIGKILL ? -1 : 128 + signals[k]);
        assert_exit("spinpass run wire.cfg -o parts --resume --set path.max_iterations=1", 3);
        expect_text("stderr", "resuming from");
    }
}

Test(resume, a_timers_checkpoint_spares_the_earlier_result_and_other_files) {
    const int calls = run_whole("wire.cfg");
    assert_exit("echo mine > whole/notes && cp -r whole parts", 0);
    stop.command = "diff -r -x attempt -x '.spinpass*' whole parts && test -f parts/attempt/checkpoint";
    assert_run(SPINPASS_OK, "wire.cfg", "parts", calls / 2, OPTIONS("force", "true", "checkpoint", "0"));
    assert_same_as_whole();

    assert_exit("spinpass relax wire.cfg -o parts --force && test ! -e parts/checkpoint", 0);
    workspace_write("parts/checkpoint", "mine");
    assert_run(SPINPASS_BAD_INPUT, "wire.cfg", "parts", 0, OPTIONS("force", "true"));
    assert_run(SPINPASS_BAD_INPUT, "wire.cfg", "parts", 0, OPTIONS(RESUME));
    cr_expect_str_eq(workspace_read("parts/checkpoint"), "mine");
}

Test(resume, a_run_out_of_iterations_goes_on_with_a_larger_limit) {
    run_whole("wire.cfg");
    assert_run(SPINPASS_NO_ANSWER, "wire.cfg", "parts", 0, OPTIONS("set", "path.max_iterations=2"));
    assert_run(SPINPASS_NO_ANSWER, "wire.cfg", "parts", 0, OPTIONS("set", "path.max_iterations=3", RESUME));
    cr_expect_eq(spinpass_result_number(job, "cost.iterations"), 3);
    assert_run(SPINPASS_OK, "wire.cfg", "parts", 0, OPTIONS(RESUME));
    assert_same_as_whole();
}

Test(resume, a_finished_run_gives_its_result_again) {
    assert_exit("spinpass run spin.cfg -o parts > first && cp -r parts whole", 0);
    assert_exit("spinpass run spin.cfg -o parts --resume > again", 0);
    expect_text("stderr", "has finished");
    assert_exit("cmp first again && diff -r whole parts", 0);
    struct stat status;
    cr_expect(stat("parts/checkpoint", &status) == 0 && status.st_size == 82);
    assert_exit("rm parts/result.json; spinpass run spin.cfg -o parts --resume", 2);
}

Test(resume, without_a_checkpoint_it_starts_afresh_but_replaces_no_result) {
    assert_run(SPINPASS_OK, "spin.cfg", "parts", 0, OPTIONS(RESUME));
    expect_in(notes, "starts afresh");
    assert_exit("rm parts/checkpoint", 0);
    assert_run(SPINPASS_BAD_INPUT, "spin.cfg", "parts", 0, OPTIONS(RESUME));
}

Test(resume, a_changed_problem_and_a_damaged_checkpoint_are_refused) {
    assert_run(SPINPASS_INTERRUPTED, "wire.cfg", "parts", run_whole("wire.cfg") / 2, NULL);
    assert_exit("rm -r whole && cp -r parts whole", 0);
    assert_run(SPINPASS_BAD_INPUT, "wire.cfg", "parts", 0, OPTIONS("set", "field[0]=0.11", RESUME));
    expect_in(spinpass_job_error(job), "has changed");
    assert_same_as_whole();
    for (const char *const *damage = OPTIONS("truncate -s -1 parts/checkpoint", ": > parts/checkpoint",
                                             "printf wrong | dd of=parts/checkpoint bs=1 seek=5000 conv=notrunc");
         *damage; damage++) {
        assert_exit("cp whole/checkpoint parts", 0);
        assert_exit(*damage, 0);
        assert_run(SPINPASS_BAD_INPUT, "wire.cfg", "parts", 0, OPTIONS(RESUME));
        expect_in(spinpass_job_error(job), "damaged");
    }
}

Test(resume, another_precision_resumes_from_the_images) {
    const int calls = run_whole("wire.cfg");
    const double expected = barrier(), unaided = first_error("whole/convergence.csv");
    assert_run(SPINPASS_INTERRUPTED, "wire.cfg", "parts", calls, NULL);
    assert_run(SPINPASS_INTERRUPTED, "wire.cfg", "parts", 1, OPTIONS("precision", "double", RESUME));
    expect_in(notes, "from its images");
    assert_run(SPINPASS_OK, "wire.cfg", "parts", 0, OPTIONS("precision", "double", RESUME));
    cr_expect_float_eq(barrier() / expected, 1, 1e-6);
    cr_expect_lt(first_error("parts/convergence.csv"), unaided / 2);
}

// Format 1 as the manual has it, with the fingerprint that 0.1.0 gave. No release may need a change here.
Test(resume, a_checkpoint_of_the_first_format_resumes) {
    workspace_write("old.cfg", "mesh = { cells = (1, 1, 1); cell_size = (3e-9, 3e-9, 3e-9); };\n"
                               "material = { Ms = 4e5; Ku1 = 1e5; }; demag = false; field = (0.1, 0, 0);\n"
                               "initial = { type = \"uniform\"; m = (0, 0, 1); };\n"
                               "final = { type = \"uniform\"; m = (0, 0, -1); };\n");
    struct {
        char magic[8];
        uint64_t format;
        char version[32];
        uint64_t fingerprint, stage, sites, images;
        double m[3][3];
        char exact[200];
        uint64_t checksum;
    } file = {"SPINPASS", 1, "0.0.9", UINT64_C(0x7ddae0901a70bb6b), 1, 1, 3, {{0, 0, 1}, {0.8, 0.6, 0}, {0, 0, -1}},
              "unknown",  0};
    file.checksum = sp_hash(SP_HASH_START, &file, sizeof file - sizeof file.checksum);
    cr_expect_eq(sp_hash(SP_HASH_START, "a", 1), UINT64_C(0xaf63dc4c8601ec8c));
    sp_error error = {0};
    cr_assert(sp_folder_create("parts", &error) && sp_file_write(NULL, "parts/checkpoint", &file, sizeof file, &error));
    assert_run(SPINPASS_OK, "old.cfg", "parts", 0, OPTIONS(RESUME));
    expect_in(notes, "0.0.9");
    cr_expect_float_eq(barrier() / SPIN_BARRIER_J, 1, 1e-6);
}

static uint64_t fingerprint(const char *path, const char *const *overrides) {
    int count = 0;
    while (overrides && overrides[count])
        count++;
    sp_error error = {0};
    uint64_t value = 0;
    sp_config *config = sp_config_read(path, overrides, count, &error);
    cr_assert(config && sp_config_fingerprint(config, &value, &error), "%s", error.message);
    sp_config_free(config);
    return value;
}

Test(resume, the_fingerprint_follows_the_meaning_of_a_config) {
    const uint64_t plain = fingerprint("spin.cfg", NULL);
    assert_exit("tac spin.cfg > reversed.cfg", 0);
    cr_expect_eq(fingerprint("reversed.cfg", OPTIONS("material.Ku2=0", "field[0]=100 mT", "path.max_iterations=7")),
                 plain);
    cr_expect_neq(fingerprint("spin.cfg", OPTIONS("initial.m[2]=-1", "final.m[2]=1")), plain);
    cr_expect_neq(fingerprint("spin.cfg", OPTIONS("via[0].m[1]=0.2")), plain);

    assert_exit("spinpass run spin.cfg -o first && cp first/saddle.ovf guess.ovf", 0);
    const char *const *from_file = OPTIONS("via=({type=\"file\"; path=\"guess.ovf\";})");
    assert_run(SPINPASS_OK, "spin.cfg", "second", 0, OPTIONS("set", from_file[0]));
    const uint64_t saved = fingerprint("second/config.cfg", NULL);
    cr_expect_eq(fingerprint("spin.cfg", from_file), saved);
    assert_exit("cp first/images/image_001.ovf guess.ovf", 0);
    cr_expect_neq(fingerprint("spin.cfg", from_file), saved);
}

Test(resume, a_finished_path_starts_one_with_more_images_or_other_constants) {
    run_whole("wire.cfg");
    const double expected = barrier();
    assert_run(SPINPASS_OK, "wire.cfg", "stiffer", 0, OPTIONS("set", "material.A=6e-12"));
    const double stiffer = barrier(), unaided = first_error("stiffer/convergence.csv");
    assert_exit("sed -i '/^via/d; /^initial/d; /^final/d; s/images = 8;/& from = \"whole\";/' wire.cfg", 0);

    assert_run(SPINPASS_OK, "wire.cfg", "more", 0, OPTIONS("set", "path.images=40"));
    cr_expect_geq(spinpass_result_number(job, "images"), 40);
    cr_expect_float_eq(barrier() / expected, 1, 1e-6);
    assert_run(SPINPASS_OK, "wire.cfg", "other", 0, OPTIONS("set", "material.A=6e-12"));
    cr_expect_float_eq(barrier() / stiffer, 1, 1e-6);
    cr_expect_lt(first_error("other/convergence.csv"), unaided / 2);
}

Test(resume, a_run_that_cannot_start_is_bad_input_and_creates_nothing) {
    char cells[64];
    snprintf(cells, sizeof cells, "mesh.cells=(1000,%.0f,1)", ceil(sp_usable_bytes() / 1e8));
    assert_run(SPINPASS_BAD_INPUT, "spin.cfg", "parts", 0,
               OPTIONS("set", cells, "set", "path.images=1000", "precision", "double", "backend", "cpu"));
    expect_in(spinpass_job_error(job), "reduce path.images");
    cr_expect_not(workspace_has("parts"));

    assert_exit("echo 'regions = ({ shape = \"box\"; size = (1, 1, 1); pinned = true; });' >> spin.cfg", 0);
    assert_exit("for command in run relax bench; do spinpass $command spin.cfg; test $? = 2 || exit 1; done", 0);
    expect_text("stderr", "every magnetic cell is pinned");
    assert_exit("spinpass energy spin.cfg && test ! -e spin.out", 0);
    assert_exit("spinpass run wire.cfg --checkpoint -1", 2);
}
