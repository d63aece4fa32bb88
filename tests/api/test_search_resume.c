// A search that is stopped and resumed.
#include "spinpass.h"
#include "support/back_ends.h"
#include "support/workspace.h"

#include <criterion/criterion.h>

#define SEARCH "spinpass search wire.cfg -o parts --threads 1 --resume "

static void set_up(void) {
    workspace_enter();
    workspace_write("wire.cfg", "mesh = { cells = (8, 1, 1); cell_size = (3e-9, 3e-9, 3e-9); };\n"
                                "material = { Ms = 4e5; A = 2e-12; Ku1 = 2e5; }; field = (0.1, 0, 0);\n"
                                "initial = { type = \"uniform\"; m = (0, 0, 1); };\n");
}

TestSuite(search_resume, .init = set_up, .fini = workspace_leave, .timeout = 300);

static int calls, stop_at;

// A call that only repeats the last one comes by the clock, and is not counted.
static int on_progress(const spinpass_progress *progress, void *context) {
    static double last;
    (void)context;
    const double now = spinpass_progress_number(progress, "iteration") + spinpass_progress_number(progress, "force_T");
    const bool is_new = calls == 0 || now != last;
    last = now;
    return is_new && ++calls == stop_at;
}

// Of three batches. It is stopped at a call of the progress callback, unless that is 0. Returns the number of calls.
static int search(const char *folder, int stop) {
    spinpass_job *job = spinpass_job_new();
    const char *options[][2] = {
        {"threads", "1"}, {"backend", "cpu"}, {"count", "70"}, {"resume", "true"}, {"output", folder}};
    for (size_t k = 0; k < sizeof options / sizeof *options; k++)
        cr_assert_eq(spinpass_job_option(job, options[k][0], options[k][1]), SPINPASS_OK);
    spinpass_job_on_progress(job, on_progress, NULL);
    calls = 0;
    stop_at = stop;
    cr_assert_eq(spinpass_search(job, "wire.cfg"), stop ? SPINPASS_INTERRUPTED : SPINPASS_OK, "%s",
                 spinpass_job_error(job));
    spinpass_job_free(job);
    return calls;
}

// The second stop comes while the start is relaxed again.
Test(search_resume, it_ends_bit_for_bit_as_an_unbroken_search_and_keeps_whole_batches) {
    skip_if_sanitized();
    const int all = search("whole", 0);
    int fewest = all;
    for (int stop = all - 2; stop > 0; stop -= all / 7) {
        search("parts", stop);
        search("parts", 1);
        const int left = search("parts", 0);
        fewest = left < fewest ? left : fewest;
        cr_assert_eq(workspace_run("diff -r -I '\"seconds\"' -x .spinpass whole parts && rm -r parts"), 0,
                     "after a stop at %d:\n%s", stop, workspace_read("stdout"));
    }
    cr_expect_lt(fewest, all / 2);
}

Test(search_resume, only_the_same_search_goes_on) {
    search("parts", search("whole", 0) - 2);
    assert_exit(SEARCH "-n 71", 2);
    assert_exit(SEARCH "-n 70 --seed 1", 2);
    assert_exit(SEARCH "-n 70 --backend cpu --precision double", 0);
    expect_text("stderr", "starts afresh");
    assert_exit(SEARCH "-n 70", 0);
    expect_text("stderr", "has finished");
    expect_text("stdout", "saddles/saddle_000.cfg");
}
