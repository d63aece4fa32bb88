// The program, run as users run it.
#include "io/report.h"
#include "support/workspace.h"

#include <criterion/criterion.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

TestSuite(cli, .init = workspace_enter, .fini = workspace_leave, .timeout = 120);

static double number(const char *path, const char *key) {
    const json_t *value = sp_json_find(workspace_json(path), key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

Test(cli, run_finds_the_barrier_and_fills_the_folder) {
    assert_exit("mkdir in && mv spin.cfg in && spinpass run --json in/spin.cfg", 0);
    cr_expect_str_eq(workspace_read("stdout"), workspace_read("spin.out/result.json"));
    cr_expect_float_eq(number("stdout", "barrier.forward_J") / SPIN_BARRIER_J, 1, 1e-6);
    expect_text("stderr", "using the cpu back end");
    cr_expect_null(strchr(workspace_read("stderr"), '\r'));
    expect_text("spin.out/path.csv",
                "image,distance_rad,energy_above_initial_J,total_J,exchange_J,dmi_J,anisotropy_J,zeeman_J,demag_J,"
                "slope_J_per_rad,force_T,mx,my,mz,charge,skyrmions,radius_m,x_m,y_m,hopf_index\n0,0,0,");
    expect_text("spin.out/profile.csv", "distance_rad,energy_above_initial_J\n0,0\n");
    expect_text("spin.out/convergence.csv", "iteration,barrier_J,force_T,images\n");

    const double barrier = number("stdout", "barrier.forward_J");
    assert_exit("spinpass energy in/spin.cfg --json --state spin.out/saddle.ovf >saddle.json &&"
                "spinpass energy in/spin.cfg --json --state=spin.out/images/image_000.ovf",
                0);
    cr_expect_float_eq(number("saddle.json", "energy_J.total") - number("stdout", "energy_J.total"), barrier, 1e-33);
}

Test(cli, the_summary_gives_kT_only_with_a_temperature) {
    // It says nothing on stderr. A sanitizer does, of its own limits.
    assert_exit("spinpass run spin.cfg --quiet 2>told && ! grep -v 'ASan doesn.t fully support' told", 0);
    expect_text("stdout", "e-21 J = 0.0107853 eV = 0.4172 kT at 300 K");
    expect_text("stdout", "0.4172 |     ");
    expect_text("stdout", "***");
    assert_exit("sed 's/temperature = 300;//' spin.cfg >cold.cfg && spinpass run cold.cfg", 0);
    expect_text("stdout", "0.01079 |     ");
    cr_expect_not(strstr(workspace_read("stdout"), "kT") || strstr(workspace_read("cold.out/result.json"), "kT"));
}

Test(cli, a_saved_config_reruns_elsewhere_to_the_same_bits) {
    assert_exit("spinpass relax spin.cfg -o out && sed 's|^initial.*|initial = { type = \"file\"; path = "
                "\"out/state.ovf\"; };|' spin.cfg >next.cfg",
                0);
    assert_exit("spinpass run next.cfg -o out", 2);
    expect_text("stderr", "--force");
    assert_exit("spinpass run next.cfg -o out --force --set 'field[0]=0.25' --set=path.images=9", 0);
    cr_expect_float_eq(number("out/result.json", "barrier.forward_J") / 2.7e-21, 0.25, 1e-6);
    cr_expect_not(workspace_has("out/state.ovf"));
    assert_exit("mv out moved && spinpass run moved/config.cfg && cmp moved/path.csv config.out/path.csv", 0);
}

Test(cli, energy_takes_the_state_as_given_and_relax_relaxes_it) {
    assert_exit("spinpass energy spin.cfg --json --field B.ovf --backend cpu --precision double --threads 2", 0);
    cr_expect_float_eq(number("stdout", "energy_J.anisotropy"), -2.7e-21, 1e-33);
    cr_expect_float_eq(number("stdout", "max_torque_T"), 0.1, 1e-12);
    expect_text("B.ovf", "T T T");
    assert_exit("spinpass relax spin.cfg --json", 0);
    cr_expect_float_eq(number("stdout", "m.0"), 0.2, 1e-5);
    expect_text("spin.out/result.json", "\"status\": \"converged\"");
}

Test(cli, the_field_replaces_only_an_earlier_field) {
    assert_exit("spinpass relax spin.cfg && ln -s spin.cfg link && mkfifo pipe && cp spin.out/state.ovf . && "
                "cat spin.cfg state.ovf >before",
                0);
    assert_exit("for file in spin.cfg state.ovf link pipe spin.out; do spinpass energy spin.cfg --field $file;"
                "test $? = 2 || exit 1; done; cat spin.cfg state.ovf | cmp - before && test -L link -a -p pipe",
                0);
    expect_text("stderr", "spin.cfg is in the way");
    assert_exit(": >B.ovf && spinpass energy spin.cfg --field B.ovf && cp B.ovf first &&"
                "spinpass energy spin.cfg --field B.ovf --set 'field[0]=0.2' && ! cmp B.ovf first",
                0);
}

Test(cli, check_describes_the_sample_and_writes_nothing) {
    assert_exit("spinpass check spin.cfg --set material.A=1e-13 --set 'mesh.cells=(4,2,1)'", 0);
    expect_text("stdout", "4 x 2 x 1 cells of 3 x 3 x 3 nm");
    expect_text("stdout", "memory");
    expect_text("stderr", "warning: ");
    cr_expect_not(workspace_has("spin.out"));
}

Test(cli, bench_reports_time_and_memory) {
    assert_exit("spinpass bench spin.cfg --json", 0);
    cr_expect(number("stdout", "ms_per_iteration") > 0 && number("stdout", "device_bytes") > 0);
}

Test(cli, no_answer_is_exit_3_with_the_cause_and_what_was_computed) {
    assert_exit("spinpass run spin.cfg --json --set 'final.m=(0,0.1,1)'", 3);
    expect_text("spin.out/result.json", "\"reason\": \"same_ends\"");
    cr_expect(json_is_null(sp_json_find(workspace_json("stdout"), "barrier")));
    expect_text("stderr", json_string_value(sp_json_find(workspace_json("stdout"), "explanation")));
    cr_expect(workspace_has("spin.out/images/image_001.ovf") && !workspace_has("spin.out/saddle.ovf"));
    assert_exit("spinpass run spin.cfg --force --set path.max_iterations=1", 3);
    expect_text("stdout", "not_converged: iterations");
}

Test(cli, bad_input_names_the_remedy_and_creates_nothing) {
    static const char *const cases[][2] = {
        {"spinpass", "Usage"},
        {"spinpass rnu spin.cfg", "did you mean 'run'"},
        {"spinpass spin.cfg", "spinpass run spin.cfg"},
        {"spinpass run", "name a config"},
        {"spinpass run spin.cfg other.cfg", "one config"},
        {"spinpass run missing.cfg", "missing.cfg"},
        {"spinpass run spin.cfg --bakend=cpu", "did you mean '--backend'"},
        {"spinpass run spin.cfg --backend gpu", "auto|cuda|cpu"},
        {"spinpass run spin.cfg --threads 0", "whole number"},
        {"spinpass run spin.cfg --threads 2x", "whole number"},
        {"spinpass run spin.cfg -o", "-o DIR"},
        {"spinpass run spin.cfg -o --force", "-o DIR"},
        {"spinpass run spin.cfg -o ''", "needs a value"},
        {"spinpass run spin.cfg --force=no", "takes no value"},
        {"spinpass run spin.cfg --state m.ovf", "no use for --state"},
        {"spinpass run spin.cfg --json --set path.imgaes=9", "images"},
        {"spinpass energy spin.cfg --state missing.ovf", "missing.ovf"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_exit(cases[i][0], 2);
        expect_text("stderr", cases[i][1]);
        cr_expect_str_empty(workspace_read("stdout"));
        cr_expect_not(workspace_has("spin.out"));
    }
}

Test(cli, help_and_version_go_to_standard_output) {
    assert_exit("spinpass --help", 0);
    expect_text("stdout", "relax");
    assert_exit("spinpass energy --help", 0);
    expect_text("stdout", "--state FILE");
    cr_expect_null(strstr(workspace_read("stdout"), "--force"));
    assert_exit("spinpass --version", 0);
    expect_text("stdout", "spinpass " SPINPASS_VERSION "\n");
}

Test(cli, a_failure_of_the_machine_is_exit_1) {
    assert_exit("spinpass energy spin.cfg --json >/dev/full", 1);
    assert_exit("spinpass energy spin.cfg --field missing/B.ovf", 1);
    expect_text("stderr", "missing/B.ovf");
}

Test(cli, paths_may_hold_any_bytes) {
    assert_exit("cp spin.cfg './-caf\xe9 \"1\".cfg' && spinpass run --json --set material.A=1e-13 -- -caf*", 0);
    cr_expect_gt(number("-caf\xe9 \"1\".out/result.json", "barrier.forward_J"), 0);
}

static void interrupt_a_run(int signal) {
    workspace_write("stderr", "");
    const pid_t process = workspace_start(
        "exec spinpass run spin.cfg --backend cpu --set 'mesh.cells=(200,20,1)' --set material.A=1e-11 --set demag=true"
        " --set material.Ku1=4e5 --set path.optimizer=vp --set path.tolerance=1e-14 --set path.max_iterations=100000");
    while (!strstr(workspace_read("stderr"), " band ") && !strstr(workspace_read("stderr"), "spinpass: "))
        usleep(20000);
    kill(process, signal);
    kill(process, signal);
    cr_assert_eq(workspace_wait(process), 128 + signal, "%s", workspace_read("stderr"));
    expect_text("spin.out/result.json", "\"status\": \"interrupted\"");
    cr_expect(workspace_has("spin.out/images/image_007.ovf"));
}

Test(cli, sigint_saves_the_band) {
    interrupt_a_run(SIGINT);
}

Test(cli, sigterm_saves_the_band) {
    interrupt_a_run(SIGTERM);
}
