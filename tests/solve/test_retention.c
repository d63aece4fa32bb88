// The retention time, against exact rates and against what must not change it.
#include "base/constants.h"
#include "solve/rate/landscape.h"
#include "support/back_ends.h"
#include "support/workspace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

TestSuite(cpu, .init = workspace_enter, .fini = workspace_leave, .timeout = 300);
TestSuite(cuda, .init = workspace_enter, .fini = workspace_leave, .timeout = 300);

static const double GAMMA = 1.76085963023e11, B_K = 0.5, KV = 2.7e-21; // of spin.cfg

#define FLIP "initial = { type = \"uniform\"; m = (0, 0, 1); }; final = { type = \"uniform\"; m = (0, 0, -1); };"

#define WALL(through) "{ type = \"wall\"; from = (0, 0, -1); to = (0, 0, 1); width = 3e-10; through = (" through "); }"

static double lifetime(const char *flags) {
    char command[512];
    snprintf(command, sizeof command, "spinpass rate %s -o out --force --json ${ON:-}", flags);
    assert_exit(command, 0);
    return workspace_number("retention.lifetime_s");
}

// Brown's Fokker-Planck equation for an axial spin: the mean time from z = 1 to the bottom of the other well is
// 2 tau_N int dz exp(-sigma z^2) / (1 - z^2) int_z^1 exp(sigma y^2) dy, with tau_N = sigma (1 + a^2) / (a gamma B_K).
static double browns_passage_time(double sigma, double alpha) {
    enum { STEPS = 200000 };
    const double step = 1.9 / STEPS;
    double inner = 0, outer = 0;
    for (int k = 0; k < STEPS; k++) {
        const double z = 1 - (k + 0.5) * step, weight = exp(sigma * z * z) * step;
        outer += (inner + weight / 2) * exp(-sigma * z * z) / (1 - z * z) * step;
        inner += weight;
    }
    return 2 * sigma * (1 + alpha * alpha) / (alpha * GAMMA * B_K) * outer;
}

TEST_BACK_ENDS(an_axial_spin_has_browns_exact_time) {
    workspace_choose(backend);
    const double exact = browns_passage_time(KV / (SP_BOLTZMANN * 10), 0.01);
    cr_expect_float_eq(lifetime("spin.cfg --set 'field[0]=0' --set material.alpha=0.01 --temperature 10") / exact, 1,
                       0.05);
    cr_expect(workspace_number("retention.log10_range_s.0") < log10(exact));
    cr_expect(workspace_number("retention.log10_range_s.1") > log10(exact));
    expect_text("stdout", "\"weaker\": null");
}

// The exact rates are the least eigenvalues of the Fokker-Planck equation, found with NumPy for K V = 20 kT. Langer's
// rate alone is 5 to 55 times too high in the last three.
Test(cpu, a_nearly_free_ring_holds_at_any_damping) {
    static const struct {
        double field, alpha, rate;
    } cases[] = {
        {0.002, 1, 218.34}, {0.01, 1, 252.02}, {0.01, 0.01, 12.723}, {0.05, 0.01, 345.60}, {0.01, 0.001, 1.6609}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        char flags[256];
        snprintf(flags, sizeof flags, "spin.cfg --temperature %.9g --set 'field[0]=%g' --set material.alpha=%g",
                 KV / (20 * SP_BOLTZMANN), cases[k].field, cases[k].alpha);
        cr_expect_float_eq(lifetime(flags) * cases[k].rate, 1, 0.15, "case %zu", k);
    }
}

static void expect_factors_to_make_the_rate(void) {
    static const char *const factors[] = {"harmonic_Hz", "spin_waves", "soft_modes", "flat_top",
                                          "turnover",    "copies",     "other_ways"};
    double rate = exp(-workspace_number("retention.stability_factor"));
    for (size_t k = 0; k < sizeof factors / sizeof *factors; k++)
        rate *= workspace_number("retention.factors.%s", factors[k]);
    expect_figure("retention.rate_Hz", rate, 1e-9);
}

// Thermal dynamics gives 1.44 +- 0.17 ns.
Test(cpu, a_cubic_spin_leaves_over_four_saddles) {
    workspace_write("cubic.cfg", "lattice = { type = \"sc\"; constant = 3e-10; cells = (1, 1, 1); }; temperature = 1.3;"
                                 "material = { mu_s = 2; Kc1 = 4; alpha = 0.5; };"
                                 "initial = { type = \"uniform\"; m = (0, 0, 1); };"
                                 "final = { type = \"uniform\"; m = (1, 0, 0); };");
    const double one = lifetime("cubic.cfg --multiplicity 1"), all = lifetime("cubic.cfg");
    cr_expect_float_eq(one / all, 4, 1e-9);
    cr_expect(all > 1.44e-9 / 2 && all < 1.44e-9 * 2);
    expect_figure("multiplicity", 4, 1e-9);
    expect_figure("retention_of_final.lifetime_s", all, 1e-3);
    expect_factors_to_make_the_rate();

    // A detour through a third well, which is a copy of each end under the other's symmetries.
    const double detour = lifetime("cubic.cfg --set 'via=({type=\"uniform\"; m=(0,1,0)})'");
    cr_expect_float_eq(detour / all, 1, 0.1);
    expect_figure("retention_of_final.lifetime_s", detour, 1e-3);

    assert_exit("sed -i 's/final = .*//' cubic.cfg", 0);
    cr_expect_float_eq(lifetime("cubic.cfg -n 8") / all, 1, 1e-3);
    cr_expect(workspace_has("out/saddles") && workspace_has("out/rate.json"));
    expect_text("stdout", "\"retention_of_final\": null");
    assert_exit("spinpass rate out --json", 0);
    expect_figure("retention.lifetime_s", all, 1e-3);
}

TEST_BACK_ENDS(a_nucleus_can_lie_in_any_atom_of_a_ring) {
    workspace_choose(backend);
    workspace_write(
        "ring.cfg",
        "lattice = { type = \"square\"; constant = 3e-10; cells = (40, 1, 1); periodic = (true, false, false); };"
        "material = { mu_s = 2; J = 10; Ku1 = 1; alpha = 1; }; field = (2, 0, -5); temperature = 5;" FLIP);
    const double short_ring = lifetime("ring.cfg");
    expect_text("stdout", "\"weaker\": \"initial\"");
    cr_expect_float_eq(short_ring / lifetime("ring.cfg --set 'lattice.cells[0]=80'"), 2, 0.02);
    cr_expect_float_eq(lifetime("ring.cfg --set 'lattice={vectors=((2,0,0),(0,1,0),(0,0,1)); basis=((0,0,0),(0.5,0,0));"
                                "constant=3e-10; cells=(20,1,1); periodic=(true,false,false)}'") /
                           short_ring,
                       1, 0.1);
}

// The skyrmion has two unlike pinning sites, 7.5 kT apart, and changes its size between them.
TEST_BACK_ENDS(a_pinned_skyrmion_lasts_as_long_from_any_site_and_in_any_unit_cell) {
    skip_if_sanitized();
    workspace_choose(backend);
    workspace_write(
        "film.cfg",
        "lattice = { type = \"square\"; constant = 3e-10; cells = (12, 12, 1); periodic = (true, true, false); };"
        "material = { mu_s = 2; J = 10; D_interfacial = 7; Ku1 = 6.6; alpha = 0.5; }; temperature = 2;"
        "initial = { type = \"skyrmion\"; radius = 5e-10; };\n"
        "final = { type = \"uniform\"; m = (0, 0, 1); };");
    const double deep = lifetime("film.cfg --set 'initial.center=(1.5e-10,1.5e-10,0)'");
    cr_expect_float_eq(lifetime("film.cfg") / deep, 1, 0.05);
    cr_expect_float_eq(lifetime("film.cfg --set 'lattice={vectors=((2,0,0),(0,1,0),(0,0,1)); basis=((0,0,0),(0.5,0,0));"
                                "constant=3e-10; cells=(6,12,1); periodic=(true,true,false)}'") /
                           deep,
                       1, 0.05);

    // Here the collapse starts from the shallowest site, so that no path passes the deepest.
    const double other = lifetime("film.cfg --set material.Ku1=4.6");
    cr_expect_float_eq(lifetime("film.cfg --set material.Ku1=4.6 --set 'initial.center=(1.5e-10,1.5e-10,0)'") / other,
                       1, 0.05);

    assert_exit("sed -i /final/d film.cfg", 0);
    lifetime("film.cfg --set material.Ku1=6.2 --temperature 8 -n 32");
    cr_expect_gt(workspace_number("retention.stability_factor"), 30);
    expect_text("stdout", "unlike pinning site");
}

// Two unlike spins, which are lost once they are antiparallel. A path turns one first, and its reversed image the
// other.
Test(cpu, ends_that_are_copies_last_equally_long) {
    workspace_write("pair.cfg",
                    "lattice = { vectors = ((2, 0, 0), (0, 1, 0), (0, 0, 1)); basis = ((0, 0, 0), (0.4, 0, 0));"
                    "constant = 3e-10; cells = (1, 1, 1); }; temperature = 1; path = { explore = false; };"
                    "material = { mu_s = 2; J = -0.3; Ku1 = (1.5, 2.5); alpha = 1; };" FLIP);
    const double soft_first =
        lifetime("pair.cfg --set 'via=({type=\"wall\"; from=(0,0,-1); to=(0,0,1); through=(1,0,0); width=1e-11})'");
    expect_figure("retention_of_final.lifetime_s", soft_first, 1e-3);
    expect_figure("retention.ways.0.share", 1, 1e-3);
    expect_text("stdout", "\"weaker\": null");
    const double hard_first =
        lifetime("pair.cfg --set 'via=({type=\"wall\"; from=(0,0,1); to=(0,0,-1); through=(1,0,0); width=1e-11})'");
    cr_expect_float_eq(hard_first / soft_first, 1, 1e-3);
}

// The same for two unlike layers of a ring.
Test(cpu, a_periodic_sample_has_reversed_paths_too) {
    workspace_write("rows.cfg",
                    "mesh = { cells = (2, 1, 1); cell_size = (2e-9, 2e-9, 1e-9); periodic = (true, false, false); };"
                    "demag = false; temperature = 10; path = { explore = false; };"
                    "material = { Ms = 1e6; A = 1e-11; Ku1 = 3e5; alpha = 1; };"
                    "layers = ({ thickness = 1e-9; spacer = 1e-9; coupling = -6e-5; }, { thickness = 1.3e-9; });" FLIP);
    const double lower_first =
        lifetime("rows.cfg --set 'via=({type=\"wall\"; normal=(0,0,1); from=(0,0,-1); to=(0,0,1); "
                 "through=(1,0,0); width=1e-11})'");
    expect_figure("retention_of_final.lifetime_s", lower_first, 1e-3);
    const double upper_first =
        lifetime("rows.cfg --set 'via=({type=\"wall\"; normal=(0,0,1); from=(0,0,1); to=(0,0,-1); "
                 "through=(1,0,0); width=1e-11})'");
    cr_expect_float_eq(upper_first / lower_first, 1, 1e-3);
}

// Thermal dynamics gives 30 +- 3 ns. The well between the two turns is 2.5 kT deep, and half go back from it.
Test(cpu, a_shallow_well_at_a_corner_counts) {
    workspace_write("pair.cfg", "lattice = { type = \"sc\"; constant = 3e-10; cells = (2, 1, 1); }; temperature = 1.18;"
                                "material = { mu_s = 2; J = 0.4; Ku1 = 1; alpha = 0.2; }; field = (3, 0, 0);" FLIP);
    cr_expect_float_eq(log(lifetime("pair.cfg") / 3e-8), 0, log(1.5));
    expect_figure("retention.factors.other_ways", 0.5, 0.02);
}

// Thermal dynamics gives 0.69 +- 0.10 ns at this damping, and 1.24 +- 0.17 ns at a third of it.
TEST_BACK_ENDS(a_wall_with_mass_comes_back_from_the_end_of_a_chain) {
    skip_if_sanitized();
    workspace_choose(backend);
    workspace_write(
        "chain.cfg",
        "lattice = { type = \"sc\"; constant = 3e-10; cells = (20, 1, 1); }; temperature = 10.3;"
        "material = { mu_s = 2; J = 5; Ku1 = 1; Ku1_second = -1; u_axis_second = (0, 1, 0); alpha = 0.03; };" FLIP);
    cr_expect_float_eq(log(lifetime("chain.cfg") / 0.69e-9), 0, log(2));
    assert_exit("spinpass rate out --set material.alpha=0.01 --json $ON", 0);
    cr_expect_float_eq(log(workspace_number("retention.lifetime_s") / 1.24e-9), 0, log(2));
}

// Thermal dynamics gives 1.6 +- 0.2 ns, which is four times the theory's.
Test(cpu, the_range_widens_where_entropy_takes_the_barrier) {
    workspace_write("film.cfg",
                    "mesh = { cells = (3, 3, 1); cell_size = (5e-9, 5e-9, 1e-9); }; temperature = 465;"
                    "material = { Ms = 1e6; A = 1e-11; Ku1 = 8e5; alpha = 0.1; }; field = (0.1, 0, -0.05);" FLIP);
    lifetime("film.cfg --constants cell");
    cr_expect_gt(workspace_number("retention.log10_range_s.1"), log10(1.6e-9));
    cr_expect_lt(workspace_number("retention.free_barrier_kT"), 1);
    expect_text("stdout", "entropy leaves only");
}

// Each layer has two saddles on its ring, which an axis that is a little tilted makes unlike. They must share the ring.
Test(cpu, unlike_saddles_on_one_ring_count_once) {
    skip_if_sanitized();
    workspace_write(
        "stack.cfg",
        "mesh = { cells = (10, 3, 1); cell_size = (2.3e-9, 2.3e-9, 1e-9); }; temperature = 300;"
        "material = { Ms = 767e3; A = 16.8e-12; Ku1 = 618e3; u_axis = (0.037, -0.0056, 0.967); alpha = 1; };"
        "layers = ({ thickness = 1.42e-9; spacer = 8e-10; coupling = -2.86e-4; }, { thickness = 1.39e-9; });"
        "field = (-0.024, -0.0075, -0.016); initial = { type = \"uniform\"; m = (0, 0, 1); staggered = true; };");
    const double unlike = lifetime("stack.cfg -n 16");
    cr_expect_float_eq(lifetime("stack.cfg -n 16 --set 'material.u_axis=(0,0,1)' --set 'field=(0,0,-0.016)'") / unlike,
                       1, 0.3);
}

// Among these grains a skyrmion can collapse in several neighbouring cells. The valleys of any one saddle cover them
// all.
Test(cpu, saddles_in_one_patch_count_once) {
    skip_if_sanitized();
    workspace_write(
        "grains.cfg",
        "mesh = { cells = (18, 18, 1); cell_size = (3e-9, 3e-9, 1e-9); }; demag = false; temperature = 30;"
        "material = { Ms = 1e6; A = 13e-12; Ku1 = 4e5; D_interfacial = 2.6e-3; alpha = 0.1; };"
        "grains = { size = 1e-8; seed = 1; scatter = { Ku1 = 0.1; }; };"
        "initial = { type = \"skyrmion\"; radius = 9e-9; }; final = { type = \"uniform\"; m = (0, 0, 1); };");
    const double by_all = lifetime("grains.cfg");
    cr_expect_float_eq(by_all / lifetime("grains.cfg --set path.explore=false"), 1, 0.2);
}

// A second path has come across the same saddle in another place of a film, and a third across a higher one.
Test(cpu, the_lowest_paths_point_stands_for_a_region) {
    sp_harmonic_point *points = calloc(4, sizeof *points);
    cr_assert_not_null(points);
    const double heights_kT[] = {0, 30, 29.9, 32};
    int through[3][2] = {{0, 1}, {0, 2}, {0, 3}};
    sp_route routes[3][SP_DIRECTIONS] = {0};
    for (int path = 0; path < 3; path++)
        routes[path][SP_FORWARD] = (sp_route){through[path], .count = 2};
    for (int p = 0; p < 4; p++)
        points[p] = (sp_harmonic_point){.is_saddle = p > 0,
                                        .matters = true,
                                        .energy_J = heights_kT[p] * SP_BOLTZMANN,
                                        .modes = {[1].spans_region = p > 0, [2].spans_region = p > 0},
                                        .mode_count = 3};
    sp_join_regions(&(sp_analysis){
        .landscape = &(sp_landscape){{.temperature = 1}, points, .count = 4, .routes = routes, .paths = 3}});
    cr_expect_arr_eq(through, ((int[3][2]){{0, 1}, {0, 1}, {0, 3}}), sizeof through);
    free(points);
}

static void expect_discs_prefactor_to_stay(const char *on_finer_mesh) {
    lifetime("disc.cfg");
    const double coarse = workspace_number("retention.prefactor_Hz");
    lifetime(on_finer_mesh);
    cr_expect_float_eq(log(workspace_number("retention.prefactor_Hz") / coarse), 0, log(1.6));
}

// The wall turns in the disc and its helicity by itself, both nearly freely on the finer mesh.
Test(cpu, a_disc_has_one_prefactor_on_any_mesh) {
    skip_if_sanitized();
    workspace_write("disc.cfg", "mesh = { cells = (10, 10, 1); cell_size = (3e-9, 3e-9, 1e-9); }; temperature = 300;"
                                "geometry = { shape = \"cylinder\"; size = (30e-9, 30e-9, 1e-9); };"
                                "material = { Ms = 1.2e6; A = 15e-12; Ku1 = 1.2e6; alpha = 1; };" FLIP);
    expect_discs_prefactor_to_stay("disc.cfg --set 'mesh.cells=(15,15,1)' --set 'mesh.cell_size=(2e-9,2e-9,1e-9)'");
}

// With DMI the wall's turn about the disc holds it on the ridge, but for the slight wells that the mesh adds.
Test(cpu, a_ring_gives_one_prefactor_at_weak_damping) {
    skip_if_sanitized();
    workspace_write("disc.cfg",
                    "mesh = { cell_size = (2.5e-9, 2.5e-9, 1e-9); }; temperature = 300; path = { explore = false; };"
                    "geometry = { shape = \"cylinder\"; diameter = 30e-9; thickness = 1e-9; };"
                    "material = { Ms = 1.2e6; A = 15e-12; Ku1 = 1.2e6; D_interfacial = 1e-3; alpha = 0.01; };" FLIP);
    expect_discs_prefactor_to_stay("disc.cfg --set 'mesh.cell_size=(1.7e-9,1.7e-9,1e-9)'");
}

// The saddle's ring is a cosine, which is at most 1.18 times as wide as its parabola. No stiffer mode shares in it.
Test(cpu, a_stiff_mode_is_no_ring) {
    workspace_write("spring.cfg",
                    "mesh = { cells = (1, 1, 1); cell_size = (4e-9, 4e-9, 2e-9); }; demag = false; temperature = 579;"
                    "material = { Ms = 8e5; A = 1e-11; Ku1 = 8e5; alpha = 1; }; field = (0.05, 0, -0.1);"
                    "layers = ({ thickness = 6e-9; cells = 3; },"
                    "          { thickness = 6e-9; cells = 3; material = { Ku1 = 1e5; }; });" FLIP);
    lifetime("spring.cfg --constants cell");
    cr_expect_float_eq(workspace_number("retention.factors.soft_modes"), 1.15, 0.15);
}

// One spin falls into the field, and the other would have to climb against it.
Test(cpu, a_state_is_lost_in_a_deep_well) {
    workspace_write(
        "pair.cfg",
        "mesh = { cells = (2, 1, 1); cell_size = (3e-9, 3e-9, 3e-9); }; demag = false;"
        "material = { Ms = 4e5; A = 0; Ku1 = 1e5; alpha = 0.5; }; field = (0, 0, 0.25);"
        "initial = { type = \"wall\"; from = (0, 0, -1); through = (1, 0, 0); to = (0, 0, 1); width = 1e-10; };"
        "final = { type = \"wall\"; from = (0, 0, 1); through = (1, 0, 0); to = (0, 0, -1); width = 1e-10; };"
        "via = ({ type = \"uniform\"; m = (0.01, 0, 1); });");
    // Brown's rate against a field of h = 1/2 of the anisotropy's, with sigma = K V / kT.
    const double sigma = KV / (SP_BOLTZMANN * 2.5),
                 rate = 0.4 * GAMMA * B_K * sqrt(sigma / SP_PI) * 0.75 * 0.5 * exp(-sigma / 4);
    cr_expect_float_eq(lifetime("pair.cfg --temperature 2.5") * rate, 1, 0.1);
    expect_figure("retention.well_J", -2 * KV, 1e-6);
    cr_expect_gt(workspace_number("combined.forward.langer.log10_lifetime_s"), 60);
}

// A wall diffuses along the wire, so each stretch adds the same time. Its helicity is free, and precession cannot help.
TEST_BACK_ENDS(a_flat_top_is_crossed_by_diffusion) {
    skip_if_sanitized();
    workspace_choose(backend);
    workspace_write("wire.cfg",
                    "mesh = { cells = (60, 1, 1); cell_size = (1e-9, 2e-9, 2e-9); }; demag = false;"
                    "material = { Ms = 1e6; A = 10e-12; Ku1 = 0.4e6; alpha = 0.1; }; temperature = 100;"
                    "via = ({ type = \"wall\"; from = (0, 0, -1); through = (0, 1, 0); to = (0, 0, 1); });" FLIP);
    const double times[] = {lifetime("wire.cfg"), lifetime("wire.cfg --set 'mesh.cells[0]=120'"),
                            lifetime("wire.cfg --set 'mesh.cells[0]=180'")};
    cr_expect_float_eq((times[2] - times[1]) / (times[1] - times[0]), 1, 0.05);
    cr_expect_gt(times[1], 2 * times[0]);
    expect_text("stdout", "\"htst\": null");
    expect_text("stdout", "\"warnings\": []");
    cr_expect_float_eq(lifetime("wire.cfg --set 'mesh.cells[0]=180' --set path.images=9 --set material.alpha=0.01") /
                           times[2],
                       10 / 1.01, 0.3);
}

// The way-points make the wall turn its helicity over in mid-chain, so that the path's top is a ripple athwart its way,
// of 0.03 to 2 kT. The wall is free to do so anywhere or not at all, and the lifetime is that of the straight path.
// So it is if both paths are known.
TEST_BACK_ENDS(a_ripple_athwart_a_flat_top_does_not_decide_the_lifetime) {
    skip_if_sanitized();
    workspace_choose(backend);
    workspace_write("chain.cfg",
                    "lattice = { type = \"sc\"; constant = 3e-10; cells = (24, 1, 1); }; temperature = 3.4;"
                    "material = { mu_s = 2; J = 5; Ku1 = 1; u_axis_second = (0, 1, 0); alpha = 0.1; };"
                    "via = (" WALL("1, 0, 0") "," WALL("0, 1, 0") "," WALL("-1, 0, 0") ");" FLIP);
    static const double hardnesses[] = {0.003, 0.2};
    for (int k = 0; k < 2; k++) {
        char flags[256];
        const int length = snprintf(flags, sizeof flags, "chain.cfg --set material.Ku1_second=%g", -hardnesses[k]);
        const double turned = lifetime(flags), top = workspace_number("stability_factor");
        expect_figure("retention_of_final.lifetime_s", turned, 0.02);
        snprintf(flags + length, sizeof flags - length, " --set path.explore=true");
        const double both = lifetime(flags);
        snprintf(flags + length, sizeof flags - length, " --set 'via=(%s)'", WALL("1, 0, 0"));
        const double straight = lifetime(flags);
        cr_expect_float_eq(turned / straight, 1, 0.1);
        cr_expect_float_eq(both / straight, 1, 0.1);
        cr_expect_gt(top, workspace_number("stability_factor") + 0.02);
    }
}

// Mirrored if x is -1.
static void write_honeycomb(int x, const char *more) {
    char config[2048];
    snprintf(config, sizeof config,
             "lattice = { vectors = ((%d, 0, 0), (%g, 0.8660254037844386, 0), (0, 0, 1));"
             "constant = 2.500450533591563e-10;"
             "basis = ((0.0, 0.0, 0.0), (0.3333333333333333, 0.3333333333333333, 0.0)); cells = (17, 7, 1); };"
             "material = { mu_s = 2.5615168135414654; J = -12.872471149562104; Ku1 = 1.8047536834298517;"
             "alpha = 0.1; }; field = (%.17g, 1.414505758392371, -3.604035030932391); temperature = 34.9796;"
             "initial = { type = \"uniform\"; m = (0, 0, 1); staggered = true; };"
             "final = { type = \"uniform\"; m = (0, 0, -1); staggered = true; }; %s",
             x, 0.5 * x, 1.1499580856192837 * x, more);
    workspace_write("honeycomb.cfg", config);
}

// The ripples of this wall's way, along it and athwart, are under 0.01 kT, and each run refines others. The image
// that is highest may be one of the rest. Across the whole top of 60.5 rad, with the whole ring of its helicity, it
// takes 71 microseconds.
Test(cpu, an_antiferromagnets_wall_lasts_as_long_in_a_mirror) {
    skip_if_sanitized();
    for (int x = -1; x <= 1; x += 2) {
        write_honeycomb(x, "");
        cr_expect_float_eq(lifetime("honeycomb.cfg") / 71e-6, 1, 0.1);
        expect_figure("retention_of_final.lifetime_s", 71e-6, 0.1);
    }
}

#define WALL_THROUGH(direction)                                                                                        \
    "{ type = \"wall\"; normal = (0.866, -0.5, 0); from = (0, 0, -1); to = (0, 0, 1); staggered = true;"               \
    "width = 6e-10; center = (4e-10, 0, 0); through = (" direction ", 0); }"

// The way-points turn the wall's helicity, so the top ripple lies athwart. This wall alone has 86% of the rate above.
Test(cpu, a_trough_is_not_crossed_along_the_ring_of_its_helicity) {
    skip_if_sanitized();
    write_honeycomb(1, "via = (" WALL_THROUGH("0.776, -0.63") "," WALL_THROUGH("0.63, 0.776") "," WALL_THROUGH(
                           "-0.776, 0.63") ");");
    cr_expect_float_eq(lifetime("honeycomb.cfg") / (71e-6 / 0.86), 1, 0.1);
}

// As it shrinks, this skyrmion has to slip off its centre, and the walk across its top ends there. The time is that of
// thermal dynamics in tests/benchmarks/lifetimes.json, with an error of 15%.
Test(cpu, a_top_whose_valley_forks_is_crossed_along_its_unstable_mode) {
    workspace_write("film.cfg",
                    "lattice = { type = \"sc\"; constant = 3e-10; cells = (9, 9, 1); periodic = (true, true, false); };"
                    "material = { mu_s = 2; J = 10; D_interfacial = 6; Ku1 = 2; alpha = 0.3; };"
                    "field = (0, 0, 22); temperature = 4.98; initial = { type = \"skyrmion\"; radius = 6e-10; };"
                    "final = { type = \"uniform\"; m = (0, 0, 1); };");
    cr_expect_float_eq(log(lifetime("film.cfg") / 1.29e-9), 0, log(1.5));
}

// However rounding leaves the curvature along the free helicity.
Test(cpu, a_free_wall_diffuses_at_the_weakest_damping) {
    skip_if_sanitized();
    workspace_write("strip.cfg",
                    "mesh = { cells = (80, 6, 1); cell_size = (2e-9, 2e-9, 1e-9); }; demag = false;"
                    "material = { Ms = 1e6; A = 15e-12; Ku1 = 3e5; alpha = 0.1; }; temperature = 300;" FLIP);
    const double damped = lifetime("strip.cfg --method stochastic --error 0.3");
    cr_expect_float_eq(lifetime("strip.cfg --method stochastic --error 0.3 --set material.alpha=0.001") / damped,
                       100 / 1.01, 15);
}

// Brown's rate for the whole grain is the limit of small grains, on any mesh.
TEST_BACK_ENDS(the_constants_are_as_measured_unless_a_cells_are_asked_for) {
    workspace_choose(backend);
    const char *axial = "spin.cfg --set 'field[0]=0' --set material.alpha=0.5 --temperature 10";
    char flags[512];
    const double spin = lifetime(axial);
    snprintf(flags, sizeof flags, "%s --set 'mesh={cells=(3,3,3); cell_size=(1e-9,1e-9,1e-9)}' --set material.A=5e-12",
             axial);
    cr_expect_float_eq(lifetime(flags) / spin, 1, 0.05);
    expect_factors_to_make_the_rate();
    const double measured = workspace_number("retention.lifetime_s"),
                 waves = workspace_number("retention.factors.spin_waves");
    cr_expect_lt(waves, 0.8);
    assert_exit("spinpass rate out --constants cell --temperature 10 $ON", 0);
    expect_figure("retention.lifetime_s", measured * waves, 1e-6);
    assert_exit("spinpass rate out --check-mesh --temperature 10 $ON", 0);
    expect_figure("mesh_check.lifetime_ratio", 1, 0.05);
    assert_exit("sed -i /^final/d spin.cfg", 0);
    lifetime("spin.cfg --set material.alpha=0.5 --set material.A=1e-11 --temperature 10 --set 'mesh={cells=(2,1,1); "
             "cell_size=(1.5e-9,3e-9,3e-9)}' -n 4 "
             "--check-mesh");
    cr_expect(workspace_has("out/saddles"));
    expect_figure("mesh_check.lifetime_ratio", 1, 0.05);
}

Test(cpu, a_config_that_can_have_no_rate_is_refused_before_its_run) {
    assert_exit("spinpass rate spin.cfg --method dense --set 'current.slonczewski={J=-1e10; p=(0,0,1)}'", 2);
    expect_text("stderr", "has a `current`");
    assert_exit("sed /temperature/d spin.cfg >cold.cfg && spinpass rate cold.cfg", 2);
    expect_text("stderr", "--temperature 300");
    assert_exit("spinpass rate spin.cfg --check-mesh", 2);
    cr_expect_not(workspace_has("spin.out") || workspace_has("cold.out"));
    assert_exit("spinpass rate spin.cfg && cp spin.out/rate.json first.json", 0);
    assert_exit("spinpass rate spin.cfg --temperature 4", 2);
    assert_exit("cmp first.json spin.out/rate.json && spinpass rate spin.cfg --temperature 4 --resume --json", 0);
    expect_figure("temperature_K", 4, 1e-12);
}

// The radial collapse lies 2.4 kT above the chimeras, behind a ripple of the ridge. Its walks must not count them
// again.
Test(cpu, a_saddle_does_not_count_the_ridge_of_a_lower_one) {
    skip_if_sanitized();
    assert_exit(
        "spinpass new pdfeir_skyrmion >log && spinpass rate pdfeir_skyrmion.cfg --set 'field[2]=3.2' --temperature 30 "
        "--set material.alpha=1 --set 'lattice.cells=(20,20,1)' --method stochastic --error 0.5 --threads 1 --json",
        0);
    cr_expect_gt(workspace_number("retention.ways.0.share"), 0.9);
    cr_expect_gt(workspace_number("retention.ways.1.share"), 0);
    // The chimera swings about its tear. Taken for a translation, that made the rate several times too small.
    json_t *report = workspace_json("pdfeir_skyrmion.out/rate.json");
    const json_t *zero_modes = json_object_get(json_array_get(json_object_get(report, "points"), 1), "zero_modes");
    cr_expect(json_is_array(zero_modes) && json_array_size(zero_modes) == 0);
    json_decref(report);
}

// The groove holds it across, and so leaves that translation over, which is none of the sample's.
Test(cpu, a_skyrmion_moves_freely_along_a_groove) {
    skip_if_sanitized();
    workspace_write(
        "groove.cfg",
        "lattice = { type = \"square\"; constant = 3e-10; cells = (24, 24, 1); periodic = (true, true, false); };"
        "material = { mu_s = 2; J = 10; D_interfacial = 4.5; Ku1 = 2; alpha = 0.5; };"
        "regions = ({ shape = \"box\"; size = (1.2e-9, 1, 1); material = { Ku1 = 0; }; });"
        "field = (0, 0, 13); temperature = 1.5; path = { explore = false; };"
        "initial = { type = \"skyrmion\"; radius = 8e-10; }; final = { type = \"uniform\"; m = (0, 0, 1); };");
    const double integrated = lifetime("groove.cfg --threads 1");
    cr_expect_float_eq(fabs(workspace_number("points.0.zero_modes.0.cells.1")), 1, 0.01);
    cr_expect_float_eq(log(integrated / workspace_number("langer.lifetime_s")), 0, 0.3);
}
