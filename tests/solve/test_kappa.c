// Spins of four components, against closed forms and finer meshes.
#include "base/constants.h"
#include "formats/ovf.h"
#include "io/states/ovf_write.h"
#include "support/back_ends.h"
#include "support/text_problem.h"
#include "support/workspace.h"

#include <math.h>
#include <string.h>

TestSuite(cpu, .init = workspace_enter, .fini = workspace_leave, .timeout = 300);
TestSuite(cuda, .init = workspace_enter, .fini = workspace_leave, .timeout = 300);

#define UP "initial = { type = \"uniform\"; m = (0, 0, 1); };"

static const double GAMMA = 1.76085963023e11;

// 2 kappa / Ms is 2 T.
static const char CELL[] = "mesh = { cells = (1, 1, 1); cell_size = (2e-9, 2e-9, 2e-9); }; demag = false;"
                           "material = { Ms = 1e6; kappa = 1e6; alpha = 0.5; };" UP;

static void write_cell(const char *components, int count) {
    char text[256];
    snprintf(text, sizeof text,
             "# OOMMF OVF 2.0\n# valuedim: %d\n# xnodes: 1\n# ynodes: 1\n# znodes: 1\n# Begin: Data Text\n%s\n"
             "# End: Data Text\n",
             count, components);
    workspace_write("cell.ovf", text);
    workspace_write("case.cfg", CELL);
}

// The n of largest size in a file.
static double fourth_in(const char *path) {
    sp_ovf ovf;
    sp_error error = {0};
    cr_assert(sp_ovf_read(path, &ovf, &error), "%s", error.message);
    cr_assert_eq(ovf.segments->components, 4);
    const int *nodes = ovf.segments->nodes, sites = nodes[0] * nodes[1] * nodes[2];
    double largest = 0;
    for (int k = 3 * sites; k < 4 * sites; k++)
        largest = fabs(ovf.segments->values[k]) > fabs(largest) ? ovf.segments->values[k] : largest;
    sp_ovf_free(&ovf);
    return largest;
}

// The core's size l is 2 nm, and the radius 8 nm: E = 8 pi A R - 6.836 A l. The second term is 7% of it.
TEST_BACK_ENDS(hedgehog_has_its_closed_form) {
    static const char BALL[] =
        "mesh = { cells = (16, 16, 16); cell_size = (1e-9, 1e-9, 1e-9); }; demag = false;"
        "geometry = { shape = \"ellipsoid\"; size = (16e-9, 16e-9, 16e-9); };"
        "regions = ({ shape = \"ellipsoid\"; size = (14e-9, 14e-9, 14e-9); invert = true; pinned = true; });"
        "material = { Ms = 8e5; A = 1e-11; kappa = 2.5e6; };" UP;
    sp_problem p = text_problem(BALL, OVERRIDES("material.kappa=0"));
    for (int64_t site = 0; site < p.grid.sites; site++)
        sp_vector_store(p.initial.m, p.grid.sites, site, sp_grid_offset(&p.grid, (sp_vector){0}, site));
    cr_assert(sp_ovf_write(NULL, "radial.ovf", &p, p.initial.m, "m", "1", &(sp_error){0}));
    sp_problem_free(&p);
    workspace_choose(backend);
    workspace_write("case.cfg", BALL);
    assert_exit("spinpass relax case.cfg --set 'initial={type=\"file\"; path=\"radial.ovf\"}' $ON", 0);
    const double energy = workspace_number("energy_J.total");
    expect_figure("energy_J.total", 1e-11 * (8 * SP_PI * 8e-9 - 6.836 * 2e-9), 0.01);
    cr_expect_gt(fourth_in("case.out/state.ovf"), 0.5);
    assert_exit("spinpass energy case.cfg --state case.out/state.ovf $ON", 0);
    expect_figure("energy_J.total", energy, 1e-12);
    cr_expect_lt(workspace_number("max_torque_T"), 1e-6);
}

// A permalloy disc of one layer, with cells of a third of the core's size of 4 nm, and then a sixth.
TEST_BACK_ENDS(core_reversal_converges_with_the_mesh) {
    skip_if_sanitized();
    workspace_choose(backend);
    workspace_write("case.cfg",
                    "mesh = { cells = (42, 42, 1); }; material = { Ms = 8e5; A = 13e-12; kappa = 8.125e5; };"
                    "geometry = { shape = \"cylinder\"; size = (56e-9, 56e-9, 20e-9); };"
                    "initial = { type = \"vortex\"; core = 1; }; final = { type = \"vortex\"; core = -1; };"
                    "path = { images = 7; explore = false; };");
    assert_exit("spinpass run case.cfg --check-mesh $ON", 0);
    expect_figure("mesh_check.barrier.forward_J", workspace_number("barrier.forward_J"), 0.03);
    expect_text("stdout", "\"resolved\": true");
    expect_text("stdout", "Bloch point");
    assert_exit("spinpass run case.cfg -o plain --set material.kappa=0 $ON", 0);
    expect_text("stdout", "\"resolved\": false");
    expect_text("stdout", "material.kappa gives it a core");
}

// One layer with an easy plane, whose rim holds the vortex. The core's size is 2 nm.
static const char VORTEX[] = "mesh = { cell_size = (1e-9, 1e-9, 1e-9); }; demag = false;"
                             "geometry = { shape = \"box\"; size = (18e-9, 18e-9, 1e-9); };"
                             "regions = ({ shape = \"box\"; size = (16e-9, 16e-9, 1); invert = true; pinned = true; });"
                             "material = { Ms = 8e5; A = 1e-11; Ku1 = -1e6; kappa = 2.5e6; };"
                             "initial = { type = \"vortex\"; core = 1; }; final = { type = \"vortex\"; core = -1; };"
                             "path = { images = 7; };";

TEST_BACK_ENDS(search_finds_the_saddle_of_the_run_whose_sensitivity_holds) {
    workspace_choose(backend);
    workspace_write("case.cfg", VORTEX);
    assert_exit("spinpass sweep case.cfg -o sweep --set path.explore=false --vary material.kappa=2.49e6,2.51e6 $ON", 0);
    const double slope =
        (workspace_number("points.1.barrier.forward_J") - workspace_number("points.0.barrier.forward_J")) / 2e4;
    assert_exit("spinpass run case.cfg $ON", 0);
    cr_expect_gt(fourth_in("case.out/saddle.ovf"), 0.5);
    cr_expect_eq(workspace_number("mechanisms.0.copies"), 1, "its mirror image in n is no other");
    const double barrier = workspace_number("barrier.forward_J");
    expect_figure("sensitivities.6.value", 2.5e6, 1e-12);
    expect_figure("sensitivities.6.forward_J_per_unit", slope, 1e-3);
    assert_exit("spinpass search case.cfg -o search -n 8 $ON", 0);
    expect_figure("saddles.0.energy_above_initial_J", barrier, 1e-6);
    cr_expect_gt(fourth_in("search/saddles/saddle_000.ovf"), 0.5);
}

// An even strain adds K m^2, so with K above kappa, |m| = Ms B / (2 (K - kappa)). Only the field exerts a torque.
TEST_BACK_ENDS(shortened_spin_precesses_at_larmors_frequency) {
    workspace_choose(backend);
    write_cell("0.6 0 0 -0.8", 4);
    assert_exit("spinpass modes case.cfg --set 'initial={type=\"file\"; path=\"cell.ovf\"}' --set 'field=(0,0,1.2)'"
                " --set 'material={Ms=1e6; kappa=1e6; B1=2e8; strain_xx=0.01; strain_yy=0.01; strain_zz=0.01}' $ON",
                0);
    cr_expect_float_eq(fourth_in("case.out/state.ovf"), 0.8, 1e-6);
    expect_figure("frequencies_Hz.0", GAMMA * 1.2 / (2 * SP_PI), 1e-5);
    expect_figure("eigenvalues_T.0", 2 * 0.8 * 0.8, 1e-4);
    expect_figure("eigenvalues_T.2", 2, 1e-4);
}

#define FROM_FILE "case.cfg --force --set 'initial={type=\"file\"; path=\"cell.ovf\"}' "

// Damping alone changes n: n / |m| falls as exp(-alpha gamma (2 kappa / Ms) t / (1 + alpha^2)).
TEST_BACK_ENDS(fourth_component_follows_its_equation_of_motion) {
    workspace_choose(backend);
    write_cell("0.6 0 0 0.8", 4);
    assert_exit("spinpass dynamics " FROM_FILE "--set 'dynamics={duration=1e-11}' $ON", 0);
    cr_expect_float_eq(fourth_in("case.out/state.ovf"), sin(atan(0.8 / 0.6 * exp(-0.4 * GAMMA * 2 * 1e-11))), 1e-4);
    assert_exit("spinpass dynamics " FROM_FILE "--set 'dynamics={duration=1e-11; field=(0,0,1)}'"
                " --set material.alpha=0 $ON",
                0);
    cr_expect_float_eq(workspace_number("cases.0.m.0"), 0.6 * cos(GAMMA * 1e-11), 1e-4);
    cr_expect_float_eq(workspace_number("cases.0.m.1"), 0.6 * sin(GAMMA * 1e-11), 1e-4);
}

Test(cpu, files_of_three_and_four_components_serve_either_model) {
    workspace_choose(SP_BACKEND_CPU);
    write_cell("3 0 0 4", 4);
    assert_exit("spinpass energy case.cfg --state cell.ovf $ON", 0);
    expect_figure("m.0", 0.6, 1e-14);
    expect_figure("energy_J.exchange", 1e6 * 8e-27 * 0.64, 1e-12);
    assert_exit("spinpass energy case.cfg --state cell.ovf --set material.kappa=0 $ON", 0);
    expect_figure("m.0", 1, 1e-14);
    write_cell("3 0 4", 3);
    assert_exit("spinpass energy case.cfg --state cell.ovf $ON", 0);
    expect_figure("m.2", 0.8, 1e-14);
}

Test(cpu, what_the_model_does_not_define_is_refused) {
    text_problem_refused(CELL, OVERRIDES("current={slonczewski={J=1e11; p=(0, 0, 1)}}"), "spin torques");
    text_problem_refused(CELL, OVERRIDES("material.afmex_cell=-1e-12", "material.latcon=1e-9"), "two sublattices");
    text_problem_refused(VORTEX, OVERRIDES("regions[0].material={kappa=0}"), "only a part");
    text_problem_refused(VORTEX, OVERRIDES("material.kappa=0", "regions[0].material={kappa=1e6}"), "only a part");
    text_problem_refused("lattice = { type = \"sc\"; constant = 1e-9; cells = (1, 1, 1); };"
                         "material = { mu_s = 1; kappa = 1; };",
                         NULL, "this key is for a mesh");
    workspace_write("case.cfg", CELL);
    assert_exit("spinpass dynamics case.cfg --set 'dynamics={duration=1e-12; temperature=300}'", 2);
    expect_text("stderr", "heat would excite the fourth component");
    assert_exit("spinpass rate case.cfg --temperature 300", 2);
    expect_text("stderr", "would enter the prefactor");
}
