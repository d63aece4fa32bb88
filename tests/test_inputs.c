// Odd paths and sizes beyond memory, in every command, and the limits of docs/commands.md.
#include "formats/file.h"
#include "support/text_problem.h"
#include "support/workspace.h"

#include <criterion/criterion.h>
#include <stdlib.h>

TestSuite(inputs, .init = workspace_enter, .fini = workspace_leave, .timeout = 120);

#define ODD "d\u00e9j\u00e0 \"vu\", it's a\\b 100%s"
#define DYNAMICS " --set material.alpha=0.1 --set 'dynamics={duration=1e-12; rows=1; snapshots=1}'"

// The state's cell is not the sample's, so a warning names its file.
Test(inputs, every_command_takes_odd_paths_and_gives_them_back_in_json) {
    setenv("D", ODD, 1);
    setenv("ON", "--json --threads 1", 1);
    assert_exit("mkdir \"$D\" && cp spin.cfg \"$D/$D.cfg\" && spinpass relax spin.cfg $ON && "
                "cp spin.out/state.ovf \"$D/$D.ovf\"",
                0);
    static const char *const commands[] = {
        "run", "relax", "modes -n 1", "search -n 1", "sweep --vary 'field[0]=0.1,0.2'", "dynamics"};
    for (size_t k = 0; k < sizeof commands / sizeof *commands; k++) {
        char command[512];
        snprintf(command, sizeof command,
                 "spinpass %s \"$D/$D.cfg\" -o \"$D/%zu $D\" $ON --set 'mesh.cell_size[0]=4e-9' "
                 "--set 'initial={type=\"file\"}' --set \"initial.path=$D.ovf\"" DYNAMICS,
                 commands[k], k);
        assert_exit(command, 0);
        const char *warning =
            json_string_value(json_array_get(json_object_get(workspace_json("stdout"), "warnings"), 0));
        cr_expect(warning && strstr(warning, ODD ".ovf"), "%s: %s", commands[k], workspace_read("stdout"));
    }
    assert_exit("spinpass rate \"$D/0 $D\" $ON && spinpass export \"$D/0 $D\"", 0);
    cr_expect(workspace_has(ODD "/0 " ODD "/rate.json") && workspace_has(ODD "/4 " ODD "/sweep.csv"));
}

static void expect_refused(const char *limit, const char *arguments, const char *cause) {
    char command[512];
    snprintf(command, sizeof command, "%s spinpass %s", limit, arguments);
    assert_exit(command, 2);
    expect_text("stderr", cause);
    cr_expect_not(workspace_has("spin.out"), "%s", arguments);
}

Test(inputs, a_sample_beyond_any_memory_is_refused_by_every_command) {
    static const char *const commands[] = {
        "check", "energy", "relax", "run", "bench", "modes", "search", "dynamics", "sweep --vary 'field[0]=0.1,0.2'"};
    for (size_t k = 0; k < sizeof commands / sizeof *commands; k++) {
        char arguments[256];
        snprintf(arguments, sizeof arguments, "%s spin.cfg --set 'mesh.cells=(1e8,1e8,1e8)'" DYNAMICS, commands[k]);
        expect_refused("", arguments, "mesh.cells: 1e+24 cells need");
    }
}

// AddressSanitizer cannot start under a cap.
#ifndef __SANITIZE_ADDRESS__
#define CAP "ulimit -d 200000 && OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1"
#define CPU " --backend cpu --threads 1"

Test(inputs, a_size_beyond_a_cap_on_memory_is_refused) {
    workspace_write("big.ovf", "# OOMMF OVF 2.0\n# xnodes: 2000\n# ynodes: 2000\n# znodes: 2\n# Begin: Data Text\n");
    workspace_write("alloy.cfg", "lattice = { type = \"fcc\"; constant = 3e-10; cells = (30, 30, 30); };"
                                 "material = { mu_s = 1; J = (1, 1, 1, 1, 1, 1); }; vacancies = { fraction = 0.3; };");
    assert_exit("truncate -s 50M big.ovf && truncate -s 1G huge.ovf", 0);
    static const char *const cases[][2] = {
        {"run spin.cfg --set 'mesh.cells=(500,500,1)'" CPU, "reduce path.images"},
        {"dynamics spin.cfg --set 'mesh.cells=(30,30,1)'" CPU DYNAMICS
         " --set dynamics.temperature=1 --set dynamics.repeats=1e6",
         "reduce dynamics.repeats"},
        {"energy spin.cfg --set demag=true --set 'layers=({thickness=1e-9; spacer=1e-9; repeat=5000})'" CPU,
         "dipolar kernel"},
        {"energy spin.cfg --state big.ovf" CPU, "big.ovf: its 2.4e+07 values need"},
        {"check alloy.cfg", "fewer cells, shells or pairs"},
        {"relax spin.cfg --set 'mesh.cells=(800,800,1)'" CPU, "for this command"},
        {"modes spin.cfg --set 'mesh.cells=(400,400,1)'" CPU, "for this command"},
        {"search spin.cfg --set 'mesh.cells=(600,600,1)'" CPU, "for this command"},
        {"dynamics spin.cfg" CPU DYNAMICS " --set dynamics.rows=1e7", "reduce dynamics.rows"},
        {"energy spin.cfg --state huge.ovf" CPU, "give a smaller file"},
        {"check huge.ovf", "at most 1 MiB"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        expect_refused(CAP, cases[k][0], cases[k][1]);
}
#endif

static void expect_repetition_refused(const char *start, const char *item, int count, const char *end,
                                      const char *cause) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fputs(start, stream);
    for (int k = 0; k < count; k++)
        fprintf(stream, item, k);
    fputs(end, stream);
    fclose(stream);
    text_problem_refused(text, NULL, cause);
    free(text);
}

Test(inputs, long_lists_and_groups) {
    expect_repetition_refused("", "k%d = 1;", 201, "", "far more keys");
    expect_repetition_refused("lattice = { type = \"sc\"; constant = 3e-10; cells = (4, 4, 4); };"
                              "material = { mu_s = 1; J = (",
                              "%d,", 201, "); };", "at most 200 shells");
}

Test(inputs, a_range_too_wide_to_divide) {
    expect_refused("", "sweep spin.cfg --vary 'field[0]=-1e308:1e308:3'", "cannot read '-1e308'");
}
