// How a barrier depends on the constants, against finite differences, and on the mesh.
#include "io/report.h"
#include "support/back_ends.h"
#include "support/workspace.h"

#include <math.h>
#include <string.h>

TestSuite(cpu, .init = workspace_enter, .fini = workspace_leave, .timeout = 300);
TestSuite(cuda, .init = workspace_enter, .fini = workspace_leave, .timeout = 300);

#define ENDS                                                                                                           \
    "field = (0.02, 0.05, -0.03); initial = { type = \"uniform\"; m = (0, 0, 1); };"                                   \
    "final = { type = \"uniform\"; m = (0, 0, -1); }; via = ({ type = \"uniform\"; m = (0.3, 1, 0); }); path = { "     \
    "images = 8; };"

// The region has its own Ms and A, which the top level's therefore leave alone.
static const char MESH[] = "mesh = { cells = (4, 3, 1); cell_size = (1e-9, 1e-9, 1e-9); };"
                           "material = { Ms = 5e5; A = 4e-12; A2 = 1e-31; Ku1 = 6e5; Ku2 = 5e4; Kc1 = 3e4; Kc2 = 2e4; "
                           "D_interfacial = 4e-4; D_bulk = 3e-4; D_yz = 2e-4; B2 = 8e6; strain_xz = 3e-3; };"
                           "regions = ({ shape = \"box\"; size = (2e-9, 1, 1); center = (1e-9, 0, 0); material = { Ms "
                           "= 3e5; A = 1e-12; }; });" ENDS;

static const char LATTICE[] =
    "lattice = { type = \"bcc\"; constant = 3e-10; cells = (2, 2, 2); }; demag = true;"
    "material = { mu_s = (2, 1.2); J = (3, 0.8); D_bulk = 0.4; biquadratic = 0.2; Ku1 = (0.3, 0.1); };" ENDS;

// There is no biquadratic column, and so no derivative by its factor.
static const char TABLES[] =
    "lattice = { type = \"square\"; constant = 3e-10; cells = (3, 2, 1); }; material = { mu_s = 2; Ku1 = 0.4; };"
    "pairs = { D_scale = 2; table = ({ cell = (1, 0, 0); J = 2; D = (0, 0.3, 0.1); },"
    "{ cell = (0, 1, 0); J = 3; J_tensor = (0.1, 0, 0.2, 0, 0.05, 0); }); };"
    "quadruplets = { table = ({ cell_j = (1, 0, 0); cell_k = (1, 1, 0); cell_l = (0, 1, 0); Q = 0.3; }); };" ENDS;

static void run_with(const char *key, double value, double barriers[2]) {
    char command[256];
    snprintf(command, sizeof command, "spinpass run case.cfg --force --json --backend cpu --set '%s=%.17g'", key,
             value);
    assert_exit(command, 0);
    barriers[0] = workspace_number("barrier.forward_J");
    barriers[1] = workspace_number("barrier.backward_J");
}

static void expect_derivatives(const char *config, size_t count) {
    workspace_write("case.cfg", config);
    assert_exit("spinpass run case.cfg --force $ON", 0);
    const json_t *list = json_object_get(workspace_json("stdout"), "sensitivities");
    cr_assert_eq(json_array_size(list), count);
    for (size_t k = 0; k < count; k++) {
        const json_t *item = json_array_get(list, k);
        const char *key = json_string_value(json_object_get(item, "key"));
        const double value = sp_json_figure(item, "value"), step = 1e-3 * value;
        double above[2], below[2];
        run_with(key, value + step, above);
        run_with(key, value - step, below);
        for (int way = 0; way < 2; way++) {
            const double slope = sp_json_figure(item, way ? "backward_J_per_unit" : "forward_J_per_unit");
            cr_expect_float_eq((above[way] - below[way]) / (2 * step), slope,
                               1e-4 * fabs(slope) + 1e-8 * above[way] / fabs(value), "%s: %g is not %g", key, slope,
                               (above[way] - below[way]) / (2 * step));
        }
    }
}

TEST_BACK_ENDS(sensitivities_are_the_barriers_derivatives) {
    workspace_choose(backend);
    expect_derivatives(MESH, 3 + 12);
    expect_derivatives(LATTICE, 3 + 8);
    expect_derivatives(TABLES, 3 + 6);
}

// A file keeps its node counts, and must be stretched over the finer mesh.
TEST_BACK_ENDS(the_mesh_check_is_a_run_on_half_the_cells_size) {
    workspace_choose(backend);
    workspace_write("case.cfg",
                    "mesh = { cells = (12, 2, 1); cell_size = (3e-9, 3e-9, 2e-9); }; field = (0, 0, -0.05); material = "
                    "{ Ms = 8e5; A = 1e-11; Ku1 = 1.2e6; };"
                    "initial = { type = \"uniform\"; m = (0, 0, 1); }; final = { type = \"uniform\"; m = (0, 0, -1); };"
                    "via = ({ type = \"wall\"; from = (0, 0, -1); through = (0, 1, 0); to = (0, 0, 1); });");
    assert_exit("spinpass relax case.cfg -o start && spinpass run case.cfg -o fine --set 'mesh={cells=(24,4,1); "
                "cell_size=(1.5e-9,1.5e-9,2e-9)}'",
                0);
    const double fine = sp_json_figure(workspace_json("fine/result.json"), "barrier.forward_J");
    assert_exit("spinpass run case.cfg --check-mesh --set 'geometry={shape=\"file\"; path=\"start/state.ovf\"}' $ON",
                0);
    expect_figure("mesh_check.barrier.forward_J", fine, 1e-5);
    expect_figure("mesh_check.forward_change", fine / workspace_number("barrier.forward_J") - 1, 1e-2);
    expect_text("case.out/config.cfg", "cells = (12, 2, 1)");
    assert_exit("spinpass run spin.cfg --check-mesh", 2);
    expect_text("stderr", "no finer mesh");
}
