// The shared library, through its public header.
#include "spinpass.h"
#include "support/workspace.h"

#include <criterion/criterion.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>

static spinpass_job *job;

static void set_up(void) {
    workspace_enter();
    job = spinpass_job_new();
    spinpass_job_option(job, "threads", "2");
}

static void tear_down(void) {
    spinpass_job_free(job);
    workspace_leave();
}

TestSuite(api, .init = set_up, .fini = tear_down, .timeout = 120);

Test(api, the_manuals_example_prints_the_barrier) {
    assert_exit("c_api_example spin.cfg", 0);
    expect_text("stdout", "1.728e-21 J");
}

Test(api, the_manuals_problem_prints_the_energy) {
    cr_assert_eq(spinpass_energy(job, "spin.cfg"), SPINPASS_OK);
    char energy[32];
    snprintf(energy, sizeof energy, "%.4g J", spinpass_result_number(job, "energy_J.total"));
    assert_exit("c_api_problem spin.cfg", 0);
    expect_text("stdout", energy);
}

Test(api, a_problem_outlives_its_job_and_bad_input) {
    spinpass_problem *problem;
    spinpass_job_option(job, "set", "field[0]=0");
    cr_expect_eq(spinpass_problem_open(job, "missing.cfg", &problem), SPINPASS_BAD_INPUT);
    cr_expect(!problem && strstr(spinpass_job_error(job), "missing.cfg"));
    cr_assert_eq(spinpass_problem_open(job, "spin.cfg", &problem), SPINPASS_OK);
    cr_expect_str_eq(spinpass_result_text(job, "backend"), "cpu");
    spinpass_job_free(job);
    job = NULL;

    const double m[2][3] = {{0, 0, 1}, {1, 0, 0}}, v[2][3] = {{1, 0, 0}, {0, 0, 1}}, too_long[3] = {0, 0, 2};
    double energies[2], products[2][3], moment;
    cr_expect_eq(spinpass_problem_evaluate(problem, 1, too_long, energies, NULL, NULL), SPINPASS_BAD_INPUT);
    cr_expect(strstr(spinpass_problem_error(problem), "length 2"));
    cr_expect_eq(spinpass_problem_evaluate(problem, -1, *m, energies, NULL, NULL), SPINPASS_BAD_INPUT);
    cr_expect_eq(spinpass_problem_hessian(problem, 1, *m, 1, NULL, *products), SPINPASS_BAD_INPUT);
    cr_expect_eq(spinpass_problem_state(problem, "middle", *products), SPINPASS_BAD_INPUT);

    // E = K sin^2, whose curvature is 2 K at the bottom and -2 K at the top.
    cr_assert_eq(spinpass_problem_evaluate(problem, 2, *m, energies, NULL, NULL), SPINPASS_OK);
    cr_assert_eq(spinpass_problem_hessian(problem, 2, *m, 1, *v, *products), SPINPASS_OK);
    cr_expect_str_empty(spinpass_problem_error(problem));
    spinpass_problem_sites(problem, NULL, &moment, NULL);
    cr_expect_float_eq(moment * products[0][0] / (energies[1] - energies[0]), 2, 1e-12);
    cr_expect_float_eq(moment * products[1][2] / (energies[1] - energies[0]), -2, 1e-12);
    spinpass_problem_free(problem);
}

Test(api, an_array_stands_for_a_file) {
    const int shape[4] = {1, 1, 1, 3};
    double m[3] = {0, 2, 0};
    cr_expect_eq(spinpass_job_array(job, "mine", (int[]){1, 1, 1, 2}, m), SPINPASS_BAD_INPUT);
    cr_expect_eq(spinpass_job_array(job, "mine", (int[]){1, -1, 1, 3}, m), SPINPASS_BAD_INPUT);
    cr_expect_eq(spinpass_job_array(job, "mine", shape, NULL), SPINPASS_BAD_INPUT);
    cr_assert_eq(spinpass_job_array(job, "mine", shape, m), SPINPASS_OK);
    m[1] = -2;
    spinpass_job_option(job, "set", "initial={type=\"file\"; path=\"mine\"}");
    cr_assert_eq(spinpass_energy(job, "spin.cfg"), SPINPASS_OK);
    cr_expect_eq(spinpass_result_number(job, "m.1"), 1);

    cr_assert_eq(spinpass_job_array(job, "mine", shape, m), SPINPASS_OK);
    spinpass_job_option(job, "state", "mine");
    cr_assert_eq(spinpass_energy(job, "spin.cfg"), SPINPASS_OK);
    cr_expect_eq(spinpass_result_number(job, "m.1"), -1);
}

// Keeps the energy and the state of the highest image.
static int find_top(const spinpass_progress *progress, void *context) {
    double *top = context, energy;
    int shape[4];
    const int images = spinpass_progress_band(progress, shape);
    cr_expect_eq(spinpass_progress_image(progress, images, NULL, &energy, NULL), SPINPASS_BAD_INPUT);
    for (int k = 0; k < images; k++) {
        cr_assert(shape[0] * shape[1] * shape[2] == 1 && shape[3] == 3);
        cr_assert_eq(spinpass_progress_image(progress, k, NULL, &energy, NULL), SPINPASS_OK);
        if (k == 0 || energy > top[0])
            cr_assert_eq(spinpass_progress_image(progress, k, NULL, top, top + 1), SPINPASS_OK);
    }
    return 0;
}

Test(api, a_callback_sees_the_band) {
    double top[4] = {0};
    spinpass_job_on_progress(job, find_top, top);
    cr_assert_eq(spinpass_run(job, "spin.cfg"), SPINPASS_OK);
    cr_expect_float_eq(top[0] / spinpass_result_number(job, "barrier.forward_J"), 1, 1e-4);
    cr_expect_float_eq(top[1], 1, 1e-4);
}

Test(api, a_job_can_be_used_again_after_a_failure) {
    cr_expect_eq(spinpass_job_option(job, "colour", "red"), SPINPASS_BAD_INPUT);
    cr_assert_eq(spinpass_energy(job, "spin.cfg"), SPINPASS_OK);
    cr_expect_str_empty(spinpass_job_error(job));
    cr_expect_eq(spinpass_result_number(job, "m.2"), 1);
    cr_expect(isnan(spinpass_result_number(job, "m.3")) && isnan(spinpass_result_number(job, "m.x.y")));
    cr_expect_null(spinpass_result_folder(job));

    cr_expect_eq(spinpass_energy(job, "missing.cfg"), SPINPASS_BAD_INPUT);
    cr_expect(strstr(spinpass_job_error(job), "missing.cfg"));
    cr_expect(!spinpass_result_json(job) && !spinpass_result_text(job, "version"));

    cr_assert_eq(spinpass_run(job, "spin.cfg"), SPINPASS_OK);
    cr_expect_str_eq(spinpass_result_folder(job), "spin.out");
    cr_expect_str_eq(spinpass_result_json(job), workspace_read("spin.out/result.json"));
}

Test(api, the_library_lists_its_commands_and_their_flags) {
    cr_expect_str_eq(spinpass_command_text(2, SPINPASS_NAME), "run");
    cr_expect_str_eq(spinpass_command_text(2, SPINPASS_VALUE), "CONFIG");
    cr_expect_null(spinpass_command_text(12, SPINPASS_NAME));
    cr_expect_str_eq(spinpass_flag_text("export", 0, SPINPASS_VALUE), "vtk|ovf");
    cr_expect_null(spinpass_flag_text("export", 1, SPINPASS_NAME));
    cr_expect_eq(spinpass_call(job, "energy", "spin.cfg"), SPINPASS_OK);
    cr_expect_str_eq(spinpass_result_text(job, "command"), "energy");
    cr_expect_eq(spinpass_call(job, "fly", "spin.cfg"), SPINPASS_BAD_INPUT);
    cr_expect(strstr(spinpass_job_error(job), "'fly'") && !spinpass_result_json(job));
}

static int stop_at_once(const spinpass_progress *progress, void *calls) {
    cr_expect(isfinite(spinpass_progress_number(progress, "force_T")));
    cr_expect(isnan(spinpass_progress_number(progress, "colour")));
    return ++*(int *)calls;
}

Test(api, the_progress_callback_interrupts_each_solver) {
    int calls = 0;
    spinpass_job_on_progress(job, stop_at_once, &calls);
    spinpass_job_option(job, "force", "true");
    cr_expect_eq(spinpass_relax(job, "spin.cfg"), SPINPASS_INTERRUPTED);
    cr_expect(workspace_has("spin.out/state.ovf"));
    cr_expect_eq(spinpass_run(job, "spin.cfg"), SPINPASS_INTERRUPTED);
    cr_expect_str_eq(spinpass_result_text(job, "status"), "interrupted");
    cr_expect_eq(calls, 2);
}

static void expect_a_decimal_comma(spinpass_message_kind kind, const char *text, void *context) {
    (void)kind, (void)text, (void)context;
    char half[8];
    snprintf(half, sizeof half, "%.1f", 0.5);
    cr_expect_str_eq(half, "0,5");
}

// Few machines have such a locale installed, so the test compiles its own.
static void use_a_decimal_comma(void) {
    workspace_write("charmap", "<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
    workspace_write("source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    workspace_run("localedef -c -f ./charmap -i ./source ./comma");
    setenv("LOCPATH", ".", true);
    cr_assert(setlocale(LC_NUMERIC, "comma"), "%s", workspace_read("stderr"));
    unsetenv("LOCPATH");
}

Test(api, the_callers_locale_changes_no_file_and_is_kept) {
    spinpass_job_option(job, "set", "field[0]=0.25");
    spinpass_job_option(job, "output", "point");
    cr_assert_eq(spinpass_run(job, "spin.cfg"), SPINPASS_OK);
    const double barrier = spinpass_result_number(job, "barrier.forward_J");

    use_a_decimal_comma();
    spinpass_job_on_message(job, expect_a_decimal_comma, NULL);
    spinpass_job_option(job, "output", "commas");
    cr_assert_eq(spinpass_run(job, "spin.cfg"), SPINPASS_OK, "%s", spinpass_job_error(job));
    expect_a_decimal_comma(SPINPASS_NOTE, "", NULL);
    cr_expect_eq(
        json_real_value(json_object_get(json_object_get(workspace_json("commas/result.json"), "barrier"), "forward_J")),
        barrier);
    assert_exit("diff -r -x result.json -x .spinpass point commas", 0);
}
