#include "formats/file.h"
#include "io/states/ovf_write.h"
#include "model/geometry/vector.h"
#include "model/problem/charge.h"
#include "model/states/states.h"
#include "support/direct_energy.h"
#include "support/text_problem.h"
#include "support/workspace.h"

#include <criterion/criterion.h>

#define FILM                                                                                                           \
    "mesh = { cells = (41, 41, 1); cell_size = (1e-9, 1e-9, 1e-9); }; demag = false;"                                  \
    "material = { Ms = 580e3; A = 15e-12; Ku1 = 0.8e6; };"
#define SKYRMION FILM "initial = { type = \"skyrmion\"; radius = 8e-9; };"
#define WALL FILM "initial = { type = \"wall\"; from = (0, 0, 1); to = (0, 0, -1); };"
#define FROM_FILE FILM "initial = { type = \"file\"; path = \"m.ovf\"; };"

TestSuite(states, .init = workspace_enter, .fini = workspace_leave);

// x and y count cells from the centre of the film.
static sp_vector at(const sp_problem *p, const double *m, int x, int y) {
    return sp_vector_load(m, p->hamiltonian.sites, 20 + x + 41 * (20 + y));
}

static void expect_near(sp_vector m, double x, double y, double z, double tolerance) {
    cr_expect(sp_vector_length(sp_vector_mix(1, m, -1, (sp_vector){{x, y, z}})) <= tolerance,
              "(%g, %g, %g), not (%g, %g, %g)", m.c[0], m.c[1], m.c[2], x, y, z);
}

static double energy(sp_problem p, sp_term term) {
    double terms[SP_TERMS];
    direct_energy(&p.hamiltonian, p.field, p.initial.m, terms);
    sp_problem_free(&p);
    return terms[term];
}

static double charge(sp_problem p) {
    double Q = sp_topological_charge(&p, p.initial.m);
    sp_problem_free(&p);
    return Q;
}

Test(states, a_skyrmion_has_its_radius_core_and_helicity_in_any_material) {
    const char *const materials[] = {"material.Ku1=0.8e6", "material.Ku1=0", "material.Ku1=-1e5", "material.A=0"};
    for (int i = 0; i < 4; i++) {
        sp_problem p =
            text_problem(SKYRMION, OVERRIDES(materials[i], "initial.center[0]=2 nm", "initial.helicity=90 deg"));
        expect_near(at(&p, p.initial.m, 2, 0), 0, 0, -1, 1e-12);
        expect_near(at(&p, p.initial.m, 10, 0), 0, 1, 0, 1e-12);
        expect_near(at(&p, p.initial.m, -20, -20), 0, 0, 1, 0.05);
        sp_problem_free(&p);
    }
    sp_problem far = text_problem(SKYRMION, OVERRIDES("initial.center[0]=1 mm"));
    expect_near(at(&far, far.initial.m, 20, 0), 0, 0, 1, 0);
    sp_problem_free(&far);
}

Test(states, the_default_helicity_has_the_lowest_dmi_energy) {
    const char *const dmi[][2] = {{"material.D_interfacial=3e-3", "material.D_bulk=0"},
                                  {"material.D_interfacial=-3e-3", "material.D_bulk=0"},
                                  {"material.D_interfacial=0", "material.D_bulk=3e-3"},
                                  {"material.D_interfacial=1e-3", "material.D_bulk=-2e-3"}};
    for (int i = 0; i < 8; i++) {
        const char *overrides[] = {dmi[i / 2][0], dmi[i / 2][1], i % 2 ? "initial.core=1" : "initial.core=-1", NULL,
                                   NULL};
        double chosen = energy(text_problem(SKYRMION, overrides), SP_DMI);
        cr_expect_lt(chosen, 0);
        for (int degrees = 0; degrees < 360; degrees += 15) {
            char helicity[64];
            snprintf(helicity, sizeof helicity, "initial.helicity=%d deg", degrees);
            overrides[3] = helicity;
            cr_expect_geq(energy(text_problem(SKYRMION, overrides), SP_DMI), chosen * (1 + 1e-12));
        }
    }
}

Test(states, topological_charge) {
    const char *periodic = "mesh.periodic=(true,true,false)", *corner = "initial.center=(20e-9,-19e-9,0)";
    cr_expect_float_eq(charge(text_problem(SKYRMION, OVERRIDES(periodic))), -1, 1e-12);
    cr_expect_float_eq(charge(text_problem(SKYRMION, OVERRIDES(periodic, corner, "initial.core=1"))), 1, 1e-12);
    cr_expect_float_eq(charge(text_problem(SKYRMION, OVERRIDES(periodic, "mesh.cells[2]=4",
                                                               "geometry={shape=\"box\"; size=(1,1,2e-9)}"))),
                       -1, 1e-12);
    cr_expect_float_eq(charge(text_problem(SKYRMION, OVERRIDES("initial={type=\"vortex\"}", "material.A=1e-12",
                                                               "geometry={shape=\"cylinder\"; size=(4e-8,4e-8,1)}"))),
                       0.5, 1e-9);
    cr_expect_eq(charge(text_problem(WALL, OVERRIDES("initial.through=(1,0,0)"))), 0);
}

Test(states, a_skyrmion_wraps_round_periodic_axes) {
    const char *periodic = "mesh.periodic=(true,true,false)";
    double middle = energy(text_problem(SKYRMION, OVERRIDES(periodic)), SP_EXCHANGE);
    double edge = energy(text_problem(SKYRMION, OVERRIDES(periodic, "initial.center=(19e-9,-60e-9,0)")), SP_EXCHANGE);
    cr_expect_float_eq(edge / middle, 1, 1e-12);
}

Test(states, vortex) {
    sp_problem p = text_problem(FILM "initial = { type = \"vortex\"; };"
                                     "final = { type = \"vortex\"; core = -1; circulation = -1; };",
                                OVERRIDES("material.A=1e-12"));
    expect_near(at(&p, p.initial.m, 0, 0), 0, 0, 1, 0);
    expect_near(at(&p, p.initial.m, 20, 0), 0, 1, 0, 1e-12);
    expect_near(at(&p, p.final.m, 0, 0), 0, 0, -1, 0);
    expect_near(at(&p, p.final.m, 0, 20), 1, 0, 0, 1e-12);
    sp_problem_free(&p);
}

Test(states, wall) {
    sp_problem p =
        text_problem(WALL, OVERRIDES("initial.through=(2,0,0)", "initial.normal=(0,3,0)", "initial.center[1]=2 nm"));
    for (int y = -20; y <= 20; y++) {
        double s = (y - 2) * 1e-9 / sqrt(15e-12 / 0.8e6);
        expect_near(at(&p, p.initial.m, 5, y), 1 / cosh(s), 0, -tanh(s), 1e-12);
    }
    sp_problem_free(&p);
    p = text_problem(WALL, OVERRIDES("initial.to=(0,1,0)", "initial.width=0.5 nm"));
    expect_near(at(&p, p.initial.m, 0, 0), 0, sqrt(0.5), sqrt(0.5), 1e-12);
    expect_near(at(&p, p.initial.m, 20, 0), 0, 1, 0, 1e-12);
    sp_problem_free(&p);
    text_problem_refused(WALL, NULL, "add through");
    text_problem_refused(WALL, OVERRIDES("initial.through=(0,0,1)"), "initial.through: this is parallel");
}

Test(states, pinned_sites_follow_the_initial_state) {
    sp_problem p = text_problem(SKYRMION "regions = ({ shape = \"box\"; size = (1e-9, 1e-9, 1e-9); pinned = true; });"
                                         "final = { type = \"uniform\"; m = (0, 0, 5); relax = false; };"
                                         "via = ({ type = \"uniform\"; m = (1, 0, 0); });",
                                NULL);
    cr_assert(p.via_count == 1 && p.initial.relax && !p.final.relax && !p.via[0].relax);
    expect_near(at(&p, p.final.m, 0, 0), 0, 0, -1, 1e-15);
    expect_near(at(&p, p.via[0].m, 0, 0), 0, 0, -1, 1e-15);
    expect_near(at(&p, p.final.m, 1, 0), 0, 0, 1, 0);
    sp_problem_free(&p);
}

// Saves the skyrmion in A/m, as other programs do.
static void save_skyrmion(const char *path, const char *const *overrides) {
    sp_problem p = text_problem(SKYRMION, overrides);
    for (int64_t i = 0; i < 3 * p.hamiltonian.sites; i++)
        p.initial.m[i] *= 580e3;
    cr_assert(sp_ovf_write(NULL, path, &p, p.initial.m, "M", "A/m", &(sp_error){0}));
    sp_problem_free(&p);
}

Test(states, a_file_gives_a_state_and_an_outline) {
    const char *disc = "geometry={shape=\"cylinder\"; size=(3e-8,3e-8,1)}";
    save_skyrmion("m.ovf", OVERRIDES(disc));
    text_problem_refused(FROM_FILE, NULL, "zero vector in cell (0, 0, 0)");
    text_problem_refused(FROM_FILE, OVERRIDES("initial.segment=1"), "initial.segment: m.ovf has 1 segments");
    text_problem_refused(FROM_FILE, OVERRIDES("mesh.cells[0]=40"), "resample = true");

    sp_problem original = text_problem(SKYRMION, OVERRIDES(disc)), p;
    sp_warnings warnings = {0};
    sp_error error = {0};
    cr_assert(
        text_problem_try(FROM_FILE "geometry = { shape = \"file\"; path = \"m.ovf\"; };", NULL, &p, &warnings, &error));
    cr_expect(p.hamiltonian.magnetic_sites == original.hamiltonian.magnetic_sites && warnings.count == 0);
    p.grid.cell_size[1] *= 2;
    double *read = sp_problem_read_state(&p, "m.ovf", &warnings, &error);
    cr_assert(read && warnings.count == 1 && strstr(warnings.text[0], "step sizes"));
    for (int64_t i = 0; i < 3 * p.hamiltonian.sites; i++)
        cr_expect(fabs(p.initial.m[i] - original.initial.m[i]) < 1e-15 && read[i] == p.initial.m[i]);
    free(read);
    sp_problem_free(&p);
    sp_problem_free(&original);
}

Test(states, resampling_interpolates) {
    save_skyrmion("m.ovf", OVERRIDES("mesh={cells=(25,25,2); cell_size=(1.64e-9,1.64e-9,0.5e-9)}"));
    sp_problem fine = text_problem(SKYRMION, NULL), p = text_problem(FROM_FILE, OVERRIDES("initial.resample=true"));
    for (int x = -20; x <= 20; x++) { // the nearest node would be wrong by up to 0.2
        sp_vector exact = at(&fine, fine.initial.m, x, 3);
        expect_near(at(&p, p.initial.m, x, 3), exact.c[0], exact.c[1], exact.c[2], 0.03);
    }
    sp_problem_free(&p);
    sp_problem_free(&fine);
}

Test(states, a_path_from_a_folder_or_a_chain) {
    sp_error error = {0};
    cr_assert(sp_folder_create("run/images", &error));
    FILE *chain = fopen("chain.ovf", "wb");
    for (int i = 0; i < 4; i++) { // image i has its core i cells to the right
        char *path = sp_format(&error, "run/images/image_%03d.ovf", i),
             *center = sp_format(&error, "initial.center[0]=%d nm", i);
        save_skyrmion(path, OVERRIDES(center));
        size_t size = 0;
        char *data = sp_file_read(path, &size, &error);
        fwrite(data, 1, size, chain);
        free(data);
        free(center);
        free(path);
    }
    fclose(chain);
    for (int source = 0; source < 2; source++) {
        sp_problem p = text_problem(FILM, OVERRIDES(source ? "path.from=run" : "path.from=chain.ovf"));
        cr_assert(p.via_count == 2 && p.initial.relax && p.final.relax);
        const double *images[] = {p.initial.m, p.via[0].m, p.via[1].m, p.final.m};
        for (int i = 0; i < 4; i++)
            expect_near(at(&p, images[i], i, 0), 0, 0, -1, 1e-12);
        sp_problem_free(&p);
    }
    sp_problem p = text_problem(FROM_FILE, OVERRIDES("path.from=run", "initial.path=chain.ovf", "initial.segment=2"));
    expect_near(at(&p, p.initial.m, 2, 0), 0, 0, -1, 1e-12);
    sp_problem_free(&p);
    text_problem_refused(FILM, OVERRIDES("path.from=run/images/image_000.ovf"), "one image");
    text_problem_refused(FILM, OVERRIDES("path.from=."), "no images/image_000.ovf");
    text_problem_refused(FILM, OVERRIDES("path.from=run", "via={type=\"vortex\"}"), "keep one");
}
