// Four-spin and tensor exchange, DMI of any symmetry, strain and maps of axes, against sums done by hand.
#include "base/constants.h"
#include "support/direct_energy.h"
#include "support/expect_warning.h"
#include "support/text_problem.h"
#include "support/workspace.h"

#include <criterion/criterion.h>

TestSuite(materials, .init = workspace_enter, .fini = workspace_leave);

static const char atoms[] =
    "lattice = { type = \"hexagonal\"; constant = 3e-10; cells = (4, 4, 1); periodic = (true, true, false); };"
    "material = { mu_s = 2; }; initial = { type = \"random\"; seed = 3; };";
static const char cells[] = "mesh = { cells = (3, 3, 3); cell_size = (1e-9, 2e-9, 3e-9); }; material = { Ms = 8e5; };"
                            "demag = false; initial = { type = \"random\"; seed = 3; };";

// Joules, with -J n_i . n_j for a lattice's link.
static double energy(const char *config, const char *const *overrides) {
    sp_problem p = text_problem(config, overrides);
    const sp_hamiltonian *h = &p.hamiltonian;
    double terms[SP_TERMS];
    direct_energy(h, p.field, p.initial.m, terms);
    double sum = terms[SP_EXCHANGE] + terms[SP_DMI] + terms[SP_ANISOTROPY];
    for (int64_t site = 0; h->heisenberg && site < h->sites; site++)
        for (int l = 0; l < h->kinds[h->kind_of[site]].link_count; l++)
            sum -= h->links[h->kinds[h->kind_of[site]].first_link + l].J / 2;
    sp_problem_free(&p);
    return sum;
}

#define MEV(...) (energy(atoms, OVERRIDES(__VA_ARGS__)) / SP_MEV)
#define JOULES(...) energy(cells, OVERRIDES(__VA_ARGS__))
#define expect_same(a, b) cr_expect_float_eq((a) / (b), 1, 1e-11, "%.12g is not %.12g", (double)(a), (double)(b))

#define UP "initial={type=\"uniform\"; m=(0,0,1)}"
#define OBLIQUE "initial={type=\"uniform\"; m=(2,3,6)}" // of length 7
#define HONEYCOMB "lattice.basis=((0,0,0),(0.333,0.333,0))"

static sp_vector spin(const sp_problem *p, int a, int b) {
    return sp_vector_load(p->initial.m, p->grid.sites, (a + 4) % 4 + 4 * ((b + 4) % 4));
}

static double ring(sp_vector i, sp_vector j, sp_vector k, sp_vector l) {
    return sp_vector_dot(i, j) * sp_vector_dot(k, l) + sp_vector_dot(i, l) * sp_vector_dot(j, k) -
           sp_vector_dot(i, k) * sp_vector_dot(j, l);
}

Test(materials, four_site_sums_over_each_rhombus_once) {
    sp_problem p = text_problem(atoms, NULL);
    double squares = 0, others = 0;
    for (int site = 0; site < 16; site++) {
        const int a = site % 4, b = site / 4;
        squares += ring(spin(&p, a, b), spin(&p, a + 1, b), spin(&p, a + 1, b + 1), spin(&p, a, b + 1));
        others += ring(spin(&p, a, b), spin(&p, a + 1, b), spin(&p, a, b + 1), spin(&p, a - 1, b + 1)) +
                  ring(spin(&p, a, b), spin(&p, a, b + 1), spin(&p, a - 1, b + 2), spin(&p, a - 1, b + 1));
    }
    sp_problem_free(&p);
    expect_same(MEV("material.four_site=1"), -squares - others);
    expect_same(MEV("material.four_site=1", "lattice.type=square"), -squares);
    expect_same(MEV("material.four_site=(1, 0.5)", UP), -3 * 16 * 1.5);
    expect_same(MEV("material.four_site=1", UP, "vacancies.sites=({cell=(1,1,0)})"), -(3 * 16 - 12));
    expect_same(MEV("material.four_site=1", UP, "lattice.periodic=(false,false,false)"), -(9 + 6 + 6));
    expect_same(MEV("material.four_site=1", UP, "regions=({shape=\"box\"; size=(1,1,1); material={four_site=2}})"),
                -6 * 16);
    // In fcc, 48 rhombi of 60 degrees and 12 squares meet at an atom.
    expect_same(MEV("material.four_site=1", UP, "lattice.type=fcc", "lattice.cells=(1,1,1)",
                    "lattice.periodic=(true,true,true)"),
                -(48 + 12));
}

Test(materials, four_site_warns_where_there_is_no_rhombus) {
    expect_warning(atoms, OVERRIDES(HONEYCOMB, "material.four_site=1"), "four_site does nothing in shell 1");
}

#define QUADRUPLETS "i j da_j db_j dc_j k da_k db_k dc_k l da_l db_l dc_l Q\n"

Test(materials, quadruplets_make_up_the_other_terms) {
    workspace_write("q.cfg", "mu_s 2\nn_interaction_quadruplets 3\n" QUADRUPLETS "0  0 1 0 0  0 1 1 0  0 0 1 0  2\n"
                             "0\t0 0 1 0  0 1 0 0  0 1 1 0  2\n0  0 1 1 0  0 1 0 0  0 0 1 0  -2\nllg_damping 0.3\n");
    expect_same(MEV("lattice.type=square", "quadruplets={path=\"q.cfg\"; scale=0.5}"),
                MEV("lattice.type=square", "material.four_site=1"));
    workspace_write(
        "q.csv",
        "i,j,da_j,db_j,dc_j,k,da_k,db_k,dc_k,l,da_l,db_l,dc_l,Q,Remarks\n0,0,1,0,0,0,0,0,0,0,1,0,0,3,a bond\n");
    expect_same(MEV("quadruplets.path=q.csv"), MEV("pairs.table=({cell=(1,0,0); biquadratic=3})"));
    expect_same(MEV(HONEYCOMB, "quadruplets.table=({j=1; l=1; cell_j=(-1,0,0); cell_k=(0,0,0); cell_l=(-1,0,0); Q=3})"),
                MEV(HONEYCOMB, "pairs.table=({j=1; cell=(-1,0,0); biquadratic=3})"));
}

Test(materials, bad_quadruplets_are_refused) {
    static const char *const tables[][2] = {{QUADRUPLETS, "no quadruplets"},
                                            {QUADRUPLETS "0 0 1 0 0 1 1 1 0 0 0 1 0 2", "q.csv:2: k is 1"},
                                            {QUADRUPLETS "0 0 0.5 0 0 0 1 1 0 0 0 1 0 2", "da_j is 0.5"},
                                            {QUADRUPLETS "0 0 1 0 0 0 1 1 0 0 0 1 0 2e-22", "is in meV"}};
    for (int t = 0; t < 4; t++) {
        workspace_write("q.csv", tables[t][0]);
        text_problem_refused(atoms, OVERRIDES("quadruplets.path=q.csv"), tables[t][1]);
    }
}

Test(materials, a_pair_has_any_tensor) {
    const double T[3][3] = {{1, 0.75, -0.5}, {0.25, 2, 3}, {1.5, -1, -4}};
    sp_problem p = text_problem(atoms, NULL);
    double expected = 0;
    for (int site = 0; site < 16; site++)
        for (int k = 0; k < 9; k++)
            expected -=
                spin(&p, site % 4, site / 4).c[k / 3] * T[k / 3][k % 3] * spin(&p, site % 4 + 1, site / 4).c[k % 3];
    sp_problem_free(&p);
    expect_same(MEV("pairs.table=({cell=(1,0,0); J=1; J_tensor=(0, 1, -5, 0.5, 0.5, 1); D=(2, 1, 0.25)})"), expected);
    workspace_write("p.csv", "i j da db dc Jxx Jxy Jxz Jyx Jyy Jyz Jzx Jzy Jzz\n"
                             "0 0 1 0 0  1 .75 -.5  .25 2 3  1.5 -1 -4\n0 0 -1 0 0  1 .25 1.5  .75 2 -1  -.5 3 -4\n");
    expect_same(MEV("pairs={path=\"p.csv\"; counted_twice=true}"), 2 * expected);
    workspace_write("p.csv", "i,j,da,db,dc,J,Jyy,Jzz,Jxy,Jxz,Jyz,Dx,Dy,Dz\n0,0,1,0,0,1,1,-5,.5,.5,1,2,1,.25\n");
    expect_same(MEV("pairs.path=p.csv"), expected);
    expect_same(MEV("pairs={path=\"p.csv\"; own_columns_only=true}"),
                MEV("pairs.table=({cell=(1,0,0); J=1; D=(2, 1, 0.25)})"));
    text_problem_refused(atoms, OVERRIDES("pairs.table=({cell=(1,0,0); J_tensor=(1, 2, 3)})"), "give six numbers");
    workspace_write("p.csv", "i,j,da,db,dc,Jzx\n0,0,1,0,0,1\n");
    text_problem_refused(atoms, OVERRIDES("pairs.path=p.csv"), "go only with those");
}

Test(materials, counted_twice_doubles_only_the_pairs_of_shells) {
    expect_same(MEV("lattice.counted_twice=true", "material={mu_s=2; J=(3,-1); D_interfacial=1; biquadratic=0.5; "
                                                  "three_site=1; four_site=1; Ku1=1}"),
                MEV("material={mu_s=2; J=(6,-2); D_interfacial=2; biquadratic=1; three_site=1; four_site=1; Ku1=1}"));
}

// Along a, a spiral about the axis b has the density -D_ab sin(q h) / h.
Test(materials, the_dmi_tensor_holds_every_symmetry) {
    expect_same(JOULES("material={Ms=8e5; D_xx=1e-3; D_yy=1e-3; D_zz=1e-3}"), JOULES("material.D_bulk=1e-3"));
    expect_same(JOULES("material={Ms=8e5; D_xy=-1e-3; D_yx=1e-3}"), JOULES("material.D_interfacial=1e-3"));
    expect_same(JOULES("material={Ms=8e5; D_xy=-1e-3; D_yx=-1e-3}"), JOULES("material.D_d2d=1e-3"));
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++) {
            char key[32], state[128];
            snprintf(key, sizeof key, "material.D_%c%c=1e-3", "xyz"[a], "xyz"[b]);
            snprintf(state, sizeof state,
                     "initial={type=\"spiral\"; direction=(%d,%d,%d); axis=(%d,%d,%d); period=2e-8; chirality=1}",
                     a == 0, a == 1, a == 2, b == 0, b == 1, b == 2);
            const double h = (a + 1) * 1e-9;
            expect_same(JOULES(key, state), -18 * 6e-27 * 1e-3 * sin(2 * SP_PI * h / 2e-8) / h);
        }
}

Test(materials, an_antiskyrmion_starts_as_the_mirror_image_of_a_skyrmion) {
    const char *film = "mesh={cells=(16,16,1); cell_size=(1e-9,1e-9,1e-9)}";
    const char *anti = "initial={type=\"antiskyrmion\"; radius=4e-9}";
    const double skyrmion = JOULES(film, "material.D_interfacial=1e-3", "initial={type=\"skyrmion\"; radius=4e-9}");
    cr_expect_lt(skyrmion, 0);
    expect_same(JOULES(film, "material.D_d2d=1e-3", anti), skyrmion);
    expect_same(JOULES(film, "material.D_d2d=-1e-3", anti), skyrmion);
    expect_same(JOULES(film, "material={Ms=8e5; D_xx=1e-3; D_yy=-1e-3}", anti), skyrmion);
}

// A triangle acts as an exchange of 2 y on each side, and a rhombus leaves long waves alone.
Test(materials, a_spirals_period_allows_for_higher_order_exchange) {
    const char *spiral = "initial={type=\"spiral\"}", *open = "lattice.cells=(8,8,1)";
    sp_problem plain = text_problem(atoms, OVERRIDES(open, spiral, "material={mu_s=2; J=14; D_bulk=1}"));
    sp_problem higher =
        text_problem(atoms, OVERRIDES(open, spiral, "material={mu_s=2; J=10; three_site=1; four_site=2; D_bulk=1}"));
    cr_expect_lt(sp_widest_turn(plain.initial.m, higher.initial.m, 64), 1e-12);
    sp_problem_free(&plain);
    sp_problem_free(&higher);
}

Test(materials, strain_acts_along_the_cubic_axes) {
    const double volume = 27 * 6e-27;
    const char *strained = "material={Ms=8e5; B1=3e6; B2=-5e6; strain_xx=\"0.1 %\"; strain_yy=2e-3; strain_zz=-3e-3; "
                           "strain_xy=\"400 ppm\"; strain_xz=5e-4; strain_yz=-6e-4}";
    expect_same(JOULES(strained, OBLIQUE) / volume,
                (3e3 * (4 + 2 * 9 - 3 * 36) - 2 * 5e2 * (4 * 6 + 5 * 12 - 6 * 18)) / 49);
    // To a crystal that is turned by 45 degrees, a stretch along x and a squeeze along y are a shear.
    expect_same(JOULES("material={Ms=8e5; B1=3e6; B2=-5e6; strain_xx=1e-3; strain_yy=-1e-3; c_axis1=(1,1,0); "
                       "c_axis2=(-1,1,0)}",
                       OBLIQUE) /
                    volume,
                -5e3 * (4 - 9) / 49);
    sp_problem p = text_problem(cells, OVERRIDES("material={Ms=8e5; A=1e-11; B1=-1e7; B2=-1e7; strain_zz=0.01}"));
    expect_same(p.lengths.wall_width, 1e-8);
    sp_problem_free(&p);
    text_problem_refused(cells, OVERRIDES("material.B1=1e6", "material.c_axis1=(1,1,0)"), "make them perpendicular");
    text_problem_refused(cells, OVERRIDES("material.strain_xx=0.5"), "\"0.5 %\"");
    expect_warning(cells, OVERRIDES("material.strain_xy=0.01"), "does nothing without B1 or B2");
}

Test(materials, a_strained_region_counts_by_its_part_of_a_cut_cell) {
    const char *disc = "regions=({shape=\"cylinder\"; size=(2.5e-9, 4e-9, 1e-8); material={Ku1=1e4}})";
    expect_same(JOULES(disc, "regions[0].material={B1=-1e7; strain_zz=1e-3}"), JOULES(disc));
}

static void write_axes(const char *path, const char *values) {
    char text[256];
    snprintf(text, sizeof text,
             "# OOMMF OVF 2.0\n# xnodes: 2\n# ynodes: 1\n# znodes: 1\n# valuedim: 3\n# valueunits: A/m A/m A/m\n"
             "# Begin: Data Text\n%s\n# End: Data Text\n",
             values);
    workspace_write(path, text);
}

Test(materials, a_map_gives_an_axis) {
    const char *two = "mesh.cells=(2,1,1)", *map = "maps=({constant=\"u_axis\"; path=\"a.ovf\"})";
    write_axes("a.ovf", "0 5 0  0 0 -2");
    write_axes("b.ovf", "1 0 1  1 1 0");
    expect_same(JOULES(two, map, "material.Ku1=1e5", OBLIQUE), -6e-22 * (9 + 36) / 49);
    expect_same(MEV("lattice.cells=(2,1,1)", map, "material.Ku1=1", OBLIQUE), -(9. + 36) / 49);
    // The squares of m along the axes are (9, 32, 8) / 49 in one cell, and (36, 12.5, 0.5) / 49 in the other.
    expect_same(JOULES(two, "material.Kc1=1e5", OBLIQUE,
                       "maps=({constant=\"c_axis1\"; path=\"a.ovf\"}, {constant=\"c_axis2\"; path=\"b.ovf\"})"),
                6e-22 * (9 * 32 + 32 * 8 + 8 * 9 + 36 * 12.5 + 12.5 * 0.5 + 0.5 * 36) / (49 * 49));
    text_problem_refused(cells, OVERRIDES(two, "material.Kc1=1e5", "maps=({constant=\"c_axis1\"; path=\"a.ovf\"})"),
                         "make them perpendicular");
    text_problem_refused(cells, OVERRIDES(two, map, "maps[0].relative=true"), "only a direction");
    write_axes("a.ovf", "0 5 0  0 0 0");
    text_problem_refused(cells, OVERRIDES(two, map), "zero vector inside the magnet");
}

// One spin, whose barrier is -B1 strain_zz V.
Test(materials, a_barrier_is_sensitive_to_strain) {
    assert_exit("spinpass run spin.cfg --set 'field=(0,0.001,0)' --set material.Ku1=0 --set material.B1=-1e7 "
                "--set material.strain_zz=0.01 --backend cpu --json",
                0);
    const double barrier = workspace_number("barrier.forward_J");
    expect_figure("sensitivities.3.value", -1e7, 1e-12);
    expect_figure("sensitivities.3.forward_J_per_unit", barrier / -1e7, 0.01);
    expect_figure("sensitivities.5.forward_J_per_unit", barrier / 0.01, 0.01);
}
