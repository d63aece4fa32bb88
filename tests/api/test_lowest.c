// A run that is given two ends finds the lowest barrier between them, and way-points choose another.
#include "support/back_ends.h"
#include "support/workspace.h"

#include <criterion/criterion.h>
#include <math.h>

#define RUN "spinpass run --threads 1 --json --force -o out "
#define ONE_GUESS " --set path.explore=false"
#define REVERSAL "initial = { type = \"uniform\"; m = (0, 0, 1); }; final = { type = \"uniform\"; m = (0, 0, -1); };\n"

TestSuite(lowest, .init = workspace_enter, .fini = workspace_leave, .timeout = 300);

static double barrier_of(const char *command) {
    assert_exit(command, 0);
    return workspace_number("barrier.forward_J");
}

static const char *name_of_lowest(void) {
    return json_string_value(
        json_object_get(json_array_get(json_object_get(workspace_json("out/result.json"), "mechanisms"), 0), "name"));
}

// A wall costs 4 sqrt(A K) for each area. Cells of a fifth of its width lower that by 0.2%.
Test(lowest, a_long_wire_reverses_by_one_wall) {
    workspace_write("wire.cfg", "mesh = { cells = (120, 1, 1); cell_size = (1e-9, 2e-9, 2e-9); }; demag = false;\n"
                                "material = { Ms = 4e5; A = 5e-12; Ku1 = 2e5; };\n" REVERSAL);
    assert_exit(RUN "wire.cfg", 0);
    expect_figure("barrier.forward_J", 4 * sqrt(5e-12 * 2e5) * 4e-18, 3e-3);
    cr_expect_str_eq(name_of_lowest(), "wall");
}

// It is 260 times as long as sqrt(A / K), and the cells ripple the wall's flat top by 1e-4.
Test(lowest, a_very_long_wire_still_reverses_by_one_wall) {
    skip_if_sanitized();
    workspace_write("wire.cfg", "mesh = { cells = (400, 1, 1); cell_size = (2.5e-9, 2e-9, 2e-9); }; demag = false;\n"
                                "material = { Ms = 1e6; A = 15e-12; Ku1 = 1e6; };\n" REVERSAL);
    assert_exit(RUN "wire.cfg", 0);
    expect_figure("barrier.forward_J", 4 * sqrt(15e-12 * 1e6) * 4e-18, 2e-2); // these cells lower it by 1.9%
    cr_expect_lt(workspace_number("cost.field_evaluations.band"), 30000);
}

// The rotation's top slides to one wall, which the rest of its band reaches only by way of two.
Test(lowest, one_guess_arrives_after_it_has_slid_to_a_wall) {
    workspace_write("strip.cfg", "mesh = { cells = (57, 5, 1); cell_size = (2.5e-9, 2.5e-9, 1e-9); };\n"
                                 "material = { Ms = 1e6; A = 15e-12; Ku1 = 1.05e6; };\n" REVERSAL);
    const double lowest = barrier_of(RUN "strip.cfg");
    assert_exit(RUN "strip.cfg" ONE_GUESS, 0);
    expect_figure("barrier.forward_J", lowest, 1e-4);
}

// Turning from x to y in the plane costs K / 4, and by way of z, which is a little easier, it costs less.
Test(lowest, the_way_may_lead_through_a_third_minimum) {
    workspace_write(
        "grain.cfg",
        "mesh = { cells = (1, 1, 1); cell_size = (1e-8, 1e-8, 1e-8); }; demag = false;\n"
        "material = { Ms = 1e6; Kc1 = 1e5; Ku1 = 2e4; };\n"
        "initial = { type = \"uniform\"; m = (1, 0, 0); }; final = { type = \"uniform\"; m = (0, 1, 0); };\n");
    assert_exit(RUN "grain.cfg", 0);
    expect_figure("barrier.forward_J", pow(1e5 - 2e4, 2) / (4 * 1e5) * 1e-24, 1e-6);
    cr_expect_eq(json_array_size(json_object_get(workspace_json("out/result.json"), "saddles")), 2);
}

// The twist along its edges is in every state, and is no texture to be carried.
Test(lowest, one_wall_as_a_way_point_gives_one_wall_in_a_strip_with_dmi) {
    workspace_write("strip.cfg", "mesh = { cells = (80, 4, 1); cell_size = (2e-9, 2e-9, 1e-9); }; demag = false;\n"
                                 "material = { Ms = 7e5; A = 18e-12; Ku1 = 6e5; D_interfacial = 2e-3; };\n" REVERSAL);
    const double lowest = barrier_of(RUN "strip.cfg");
    assert_exit(
        RUN "strip.cfg --set 'via=({type=\"wall\"; normal=(1,0,0); from=(0,0,-1); to=(0,0,1); through=(1,0,0);})'", 0);
    expect_figure("barrier.forward_J", lowest, 2e-3);
    cr_expect_lt(lowest, 4 * sqrt(18e-12 * 6e5) * 8e-18); // a wall without DMI
}

Test(lowest, a_skyrmion_on_the_edge_of_a_periodic_track_means_escape) {
    skip_if_sanitized();
    workspace_write(
        "track.cfg",
        "lattice = { type = \"hexagonal\"; constant = 2.7e-10; cells = (24, 36, 1);\n"
        "            periodic = (true, false, false); };\n"
        "material = { mu_s = 3; J = 7.36; D_interfacial = 2.78; Ku1 = 0.7; }; field = (0, 0, 5);\n"
        "initial = { type = \"skyrmion\"; radius = 1.2e-9; }; final = { type = \"uniform\"; m = (0, 0, 1); };\n");
    const double collapse = barrier_of(RUN "track.cfg" ONE_GUESS), lowest = barrier_of(RUN "track.cfg");
    cr_expect_lt(lowest, 0.9 * collapse);
    cr_expect_str_eq(name_of_lowest(), "escape");
    assert_exit(RUN "track.cfg --set 'via=({type=\"skyrmion\"; radius=1.2e-9; center=(0,4.1e-9,0);})'", 0);
    expect_figure("barrier.forward_J", lowest, 2e-3);
}

Test(lowest, frustrated_exchange_makes_a_chimera_either_way_round) {
    skip_if_sanitized();
    workspace_write(
        "film.cfg",
        "lattice = { type = \"hexagonal\"; constant = 2.7e-10; cells = (32, 32, 1);\n"
        "            periodic = (true, true, false); }; field = (0, 0, 3);\n"
        "material = { mu_s = 3; J = (28.8, -4.96, -5.38, 1.04, 1.48, 0.56, 0.32, -1.14, -0.42);\n"
        "             D_interfacial = 2; Ku1 = 0.7; };\n"
        "initial = { type = \"uniform\"; m = (0, 0, 1); }; final = { type = \"skyrmion\"; radius = 1.5e-9; };\n");
    assert_exit(RUN "film.cfg" ONE_GUESS, 0);
    const double radial = workspace_number("barrier.backward_J");
    assert_exit(RUN "film.cfg", 0);
    cr_expect_lt(workspace_number("barrier.backward_J"), 0.97 * radial);
    cr_expect_str_eq(name_of_lowest(), "chimera");
}

// In the race, a collapse slips between two images, and seems to cost a third of the escape. It costs 1.6 times as
// much.
Test(lowest, a_band_that_has_lost_its_top_does_not_end_the_race) {
    skip_if_sanitized();
    workspace_write("stack.cfg", "mesh = { cells = (16, 16, 1); cell_size = (2.741e-9, 2.741e-9, 4.623e-10); };\n"
                                 "layers = ({ thickness = 9.247e-10; material = { Ms = 598258; Ku1 = 715616; };\n"
                                 "            spacer = 4.623e-10; coupling = -2.204e-4; },\n"
                                 "          { thickness = 4.623e-10; material = { Ms = 691306; Ku1 = 852529; }; });\n"
                                 "material = { Ms = 7e5; A = 1.4096e-11; D_interfacial = -3.4583e-3; };\n"
                                 "initial = { type = \"skyrmion\"; radius = 8e-9; core = -1; staggered = true; };\n"
                                 "final = { type = \"uniform\"; m = (0, 0, 1); staggered = true; };\n");
    assert_exit(RUN "stack.cfg", 0);
    expect_figure("barrier.forward_J", 2.553e-20, 1e-3); // as from a way-point on the edge
    cr_expect_str_eq(name_of_lowest(), "escape");
}

// Both ends become vortices. Between opposite handednesses the barrier is some forty times higher.
Test(lowest, any_copy_serves_for_an_end_that_broke_a_symmetry) {
    skip_if_sanitized();
    workspace_write(
        "sphere.cfg",
        "mesh = { cells = (8, 8, 8); cell_size = (11e-9, 11e-9, 11e-9); };\n"
        "geometry = { shape = \"ellipsoid\"; size = (88e-9, 88e-9, 88e-9); };\n"
        "material = { Ms = 480e3; A = 13e-12; Kc1 = -13e3; };\n"
        "initial = { type = \"uniform\"; m = (1, 1, 1); }; final = { type = \"uniform\"; m = (1, 1, -1); };\n");
    const double volume = 4.0 / 3 * 3.1416 * pow(44e-9, 3);
    cr_expect_lt(barrier_of(RUN "sphere.cfg"), 13e3 * volume / 12); // that of a uniform grain
}

// In so small a square the vortex is barely held, and reversing its core in place costs some ninety times as much.
Test(lowest, a_vortex_reverses_its_core_by_leaving_and_entering) {
    workspace_write("square.cfg",
                    "mesh = { cells = (16, 16, 1); cell_size = (3e-9, 3e-9, 3.7e-9); };\n"
                    "material = { Ms = 857e3; A = 13e-12; };\n"
                    "initial = { type = \"vortex\"; core = 1; }; final = { type = \"vortex\"; core = -1; };\n");
    const double in_place = barrier_of(RUN "square.cfg" ONE_GUESS);
    cr_expect_lt(barrier_of(RUN "square.cfg"), in_place / 10);
    cr_expect_str_eq(name_of_lowest(), "vortex");
}
