#include "base/constants.h"
#include "config/options/synonyms.h"
#include "config/setting.h"
#include "formats/decimal.h"
#include "formats/file.h"
#include "io/states/ovf_write.h"
#include "support/text_problem.h"
#include "support/workspace.h"

#include <criterion/criterion.h>
#include <math.h>

#define MESH "mesh = { cells = (4, 3, 1); cell_size = (2e-9, 2e-9, 1e-9); };\n"
#define BASE MESH "material = { Ms = 8e5; A = 1.3e-11; };\n"
#define COUNT(array) (sizeof(array) / sizeof *(array))

TestSuite(config, .init = workspace_enter, .fini = workspace_leave);

Test(config, defaults) {
    sp_problem p = text_problem(BASE, NULL);
    cr_expect(p.path.images == 16 && p.path.adaptive && p.path.optimizer == SP_OPTIMIZER_AUTO);
    cr_expect(p.path.max_iterations == 0 && p.path.tolerance == 0 && p.temperature == 0);
    cr_expect(!p.grid.periodic[0] && p.field[2] == 0 && !p.initial.m && !p.final.m && p.via_count == 0);
    cr_expect(p.hamiltonian.long_range.padded[0] > 0 && !p.hamiltonian.long_range.tensor);
    sp_problem_free(&p);
}

Test(config, reads_text_as_people_type_and_save_it) {
    const char *const texts[] = {
        BASE "field = (1000, 10, -0.5);\n",
        BASE "field = [1000, 010, -0.5];\n",
        BASE "field = (1e3, +10., -.5,);;\n",
        BASE "field : [1000L, \"10 T\", \"-500 mT\", /* ] */ ] # no line end",
        BASE "field\u00a0= (1E+3, 10, \u22120.5) demag = TRUE // \"unclosed /*",
        "\ufeff# \u00b5\r\nfield = (1e3,\r\n10, -0.5);\r\n" BASE,
        "# old line ends\rtemperature = 300 field = (1e3, 10, -0.5);\r" BASE,
    };
    for (size_t i = 0; i < COUNT(texts); i++) {
        sp_problem p = text_problem(texts[i], NULL);
        cr_expect(p.field[0] == 1e3 && p.field[1] == 10 && p.field[2] == -0.5, "%s", texts[i]);
        sp_problem_free(&p);
    }
}

Test(config, a_large_integer_keeps_its_value) {
    sp_problem p =
        text_problem(BASE "dynamics = { duration = 1e-9; current_scale = [100000000000, 100000000000L]; };", NULL);
    cr_expect(p.dynamics.cases[0].current_scale == 1e11 && p.dynamics.cases[1].current_scale == 1e11);
    sp_problem_free(&p);
}

Test(config, names_the_line_the_key_and_the_cause) {
    const char *const cases[][2] = {
        {BASE "/* one\ntwo */ /* open\nfield = (0, 0, 1);", "config:4: the comment"},
        {BASE "temperature = 0,5;", "decimal comma"},
        {BASE "temperature = \"0,5 K\";", "decimal comma"},
        {BASE "field = (0, 0, 0,5);", "config:3: field: give three values as (x, y, z), with a decimal point"},
        {BASE "field = 1;", "field: give three values"},
        {BASE "field = (0 0 1);", "comma is missing"},
        {BASE "field = (0, , 1);", "value is missing"},
        {BASE "field = (0, 0, 1;\ndemag = true;", "config:3: field: a list is still open"},
        {BASE "field = (0, 0, 1];", "does not match"},
        {BASE "field = (0, 0, nan);", "nan is not a finite number"},
        {BASE "field = (0, 0, 1e999);", "not a finite number"},
        {BASE "field = (0, 0, \"inf\");", "field[2]: cannot read"},
        {BASE "field = (0, 0, 1e300);", "out of range"},
        {BASE "field = (0, 0, 50 mT);", "needs quotes"},
        {BASE "field = (0, 0, 2*3);", "no arithmetic"},
        {BASE "field = (0, 0, \"5 nm\");", "with T or Oe"},
        {BASE "\n\ntemprature = 3;", "config:5: temprature: unknown key; did you mean temperature?"},
        {BASE "images = 3;", "did you mean path.images?"},
        {BASE "path.images = 3;", "a = { b = 1; }"},
        {BASE "path = {\nimages = 2;\n};", "config:4: path.images: 2 is out of range; give at least 3"},
        {BASE "path = { images = 3.5; };", "whole number"},
        {BASE "path = { images = 4294967312; };", "at most"},
        {BASE "path = {\n images = 4;\n", "config:3: the bracket"},
        {BASE "path = { optimizer = vp; };", "double quotes"},
        {BASE "path = { optimizer = 'vp'; };", "straight double quotes"},
        {BASE "path = { optimizer = \u201cvp\u201d; };", "straight double quotes"},
        {BASE "path = { optimizer = \"vp; };\n", "closing \" is missing"},
        {BASE "path = { from = \"C:\\new\\run.out\"; };", "backslash"},
        {BASE "path = { from = \"absent\"; };", "path.from: cannot find ./absent"},
        {BASE "path = { from = \"C:\\\\run.out\"; };", "not a backslash"},
        {BASE "path = 3;", "give a group"},
        {BASE "demag = 1;", "true or false"},
        {BASE "demag true;", "= is missing"},
        {BASE "demag = true;\ndemag = \"false\";", "config:4: duplicate"},
        {BASE "@include \".\"", "not supported"},
        {BASE "field = ((((((((((((((((((((", "too deeply"},
        {BASE "initial = { type = \"skyrmoin\"; };", "did you mean \"skyrmion\"?"},
        {BASE "initial = { radius = 1e-9; };", "config:3: initial: type is missing"},
        {BASE "initial = { type = \"vortex\"; radius = 1e-9; };", "does not apply to type = \"vortex\""},
        {BASE "initial = { type = \"vortex\"; core = 0; };", "1 or -1"},
        {BASE "via = ({ type = \"vortex\"; },\n{ type = \"uniform\"; m = (0, 0, 0); });", "config:4: via[1].m: a zero"},
        {MESH "material = { ms = 1; };", "did you mean Ms?"},
        {MESH "material = { Ms = 1; Ku = 1; };", "did you mean Ku1?"},
        {MESH "material = { Ms = -1; };", "at least 0 A/m"},
        {"", "config: material is missing"},
        {"material = { Ms = 1e6; };", "mesh: cells is missing"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        text_problem_refused(cases[i][0], NULL, cases[i][1]);
}

Test(config, other_programs_names_are_translated) {
    const char lattice[] =
        "lattice = { type = \"sc\"; constant = 3e-10; cells = (2, 2, 2); }; material = { mu_s = 1; };";
    const char *const cases[][3] = {
        {BASE, "material.Dind=1e-3", "did you mean D_interfacial?"},
        {BASE, "material.MSAT=1e6", "did you mean Ms?"},
        {BASE, "Aex=1e-11", "did you mean material.A?"},
        {BASE, "material.B_ext=(0,0,1)", "did you mean field?"},
        {BASE, "material.D=1e-3", "opposite to Oxs_DMI_Cnv_z's"},
        {BASE, "mesh.cell=(1e-9,1e-9,1e-9)", "did you mean cell_size?"},
        {BASE, "regions={shape=\"box\"; size=(1,1,1); material={AnisU=(1,0,0)}}", "did you mean u_axis?"},
        {BASE, "current.slonczewski={J=1e11; Pol=0.5}", "did you mean polarization?"},
        {BASE, "geometry.shape=circle", "did you mean \"cylinder\"?"},
        {BASE, "material.wavelength=1", "unknown key; the keys here are Ms, A"},
        {BASE, "boundaries={id=1; exchange_scale=-0.1}", "layers.coupling"},
        {BASE, "grains={size=1e-8; exchange_scale=-1}", "layers.coupling"},
        {lattice, "material.jij=10", "did you mean J?"},
        {lattice, "pairs.table={cell=(1,0,0); Dij=1}", "did you mean D?"},
        {lattice, "n_basis_cells=(1,1,1)", "did you mean lattice.cells?"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        text_problem_refused(cases[i][0], OVERRIDES(cases[i][1]), cases[i][2]);
}

Test(config, every_synonym_leads_to_a_key) {
    for (const sp_synonym *row = sp_key_synonyms; row->theirs; row++) {
        sp_label key = {""};
        sp_label_add(&key, "%s", row->ours);
        const sp_option *option = &sp_config_option;
        for (char *rest = key.text; option && rest;) {
            const sp_section *section = option->section;
            const char *name = strsep(&rest, ".");
            for (int i = 0; (option = sp_section_option(section, i)); i++)
                if (strcmp(option->name, name) == 0 &&
                    (!option->sample || !row->sample || option->sample == row->sample))
                    break;
        }
        cr_expect(option, "%s is no key", row->ours);
    }
}

Test(config, a_bare_number_in_another_unit_is_refused_with_the_remedy) {
    const char lattice[] =
        "lattice = { type = \"sc\"; constant = 3e-10; cells = (2, 2, 2); }; material = { mu_s = 1; };";
    const char *const cases[][4] = {
        {BASE, "material.A=13", "material.A: 13 is out of range; give at most 1e-07 J/m. A bare number is in J/m",
         "\"13 pJ/m\""},
        {BASE, "material.A=1.3e-6", "in J/m", "\"1.3e-06 erg/cm\""},
        {BASE, "material.Ms=0.58", "0, or a size of at least 10 A/m", "\"0.58 MA/m\" or \"0.58 T\""},
        {BASE, "material.D_interfacial=-3", "in J/m^2", "\"-3 mJ/m^2\""},
        {BASE, "material.gamma=2.211e5", "in rad/(s T)", "\"221100 m/(A s)\""},
        {BASE, "mesh.cell_size[2]=0.4", "mesh.cell_size[2]: ", "\"0.4 nm\""},
        {BASE, "layers={thickness=1e-9; coupling=-1}", "layers[0].coupling: ", "\"-1 mJ/m^2\""},
        {BASE, "geometry={shape=\"box\"; size=(60,60,1)}", "in m", "\"60 nm\""},
        {BASE, "geometry={shape=\"box\"; size=(1,1,1); rotation=45}", "in rad", "\"45 deg\""},
        {BASE, "initial={type=\"skyrmion\"; radius=9}", "initial.radius: ", "\"9 nm\""},
        {BASE, "initial={type=\"vortex\"; center=(0.5,0,0)}", "initial.center[0]: ", "\"0.5 nm\""},
        {BASE, "field[2]=8e4", "in T", "\"80000 A/m\""},
        {BASE, "dynamics.duration=1", "in s", "\"1 ns\""},
        {BASE, "dynamics={duration=1e-9; pulses={field=(0,0,1); frequency=10}}", "in Hz", "\"10 GHz\""},
        {lattice, "lattice.constant=2.7", "in m", "\"2.7 angstrom\""},
        {lattice, "material.J=(1, -1e-21)", "material.J[1]: ", "\"-1e-21 J\""},
        {lattice, "material.Ku1=1e-24", "in meV", "\"1e-24 J\""},
        {lattice, "material.mu_s=2e-23", "in mu_B", "\"2e-23 J/T\""},
        {lattice, "pairs.table={cell=(1,0,0); D=(0,0,1e-22)}", "in meV", "\"1e-22 J\""}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        text_problem_refused(cases[i][0], OVERRIDES(cases[i][1]), cases[i][2]);
        text_problem_refused(cases[i][0], OVERRIDES(cases[i][1]), cases[i][3]);
    }
}

Test(config, unusual_magnets_are_no_mistake) {
    sp_problem p = text_problem(BASE, OVERRIDES("mesh.cell_size=(\"1 mm\", \"1 mm\", \"5 mm\")", "material.Ms=300",
                                                "material.A=1e-8", "material.Ku1=1e-3", "material.gamma=221100 m/(A s)",
                                                "field=(1e-20, 0, 2000)", "dynamics.duration=1 ms"));
    cr_expect_float_eq(p.hamiltonian.kinds[0].gamma / 1.76e11, 1, 1e-3);
    sp_problem_free(&p);
    p = text_problem("lattice = { type = \"square\"; constant = \"1 um\"; cells = (2, 2, 1); }; material = { mu_s = "
                     "3e7; Ku1 = 1e6; };"
                     "pairs = { table = { cell = (1, 0, 0); J = 1e-6; D = (6e-17, 1, 0); }; };",
                     NULL);
    sp_problem_free(&p);
}

Test(config, every_truncation_is_read_or_refused) {
    const char text[] =
        BASE "/* c */ via = ({ type = \"uniform\"; m = [0, \u22121, \"1\"]; }); # \n path={from=\"\\\\\"}";
    for (size_t length = 0; length < sizeof text; length++) {
        char *part = strndup(text, length);
        sp_error error = {0};
        sp_config *config = sp_config_parse("config", part, ".", NULL, 0, &error);
        cr_expect_eq(error.status, config ? SPINPASS_OK : SPINPASS_BAD_INPUT);
        sp_config_free(config);
        free(part);
    }
}

Test(config, units_give_the_bits_of_the_si_number) {
    const struct {
        const char *text;
        sp_dimension dimension;
        double value;
    } cases[] = {
        {"0.6 nm", SP_LENGTH, 0.6e-9},
        {" 2.7\u00c5 ", SP_LENGTH, 2.7e-10},
        {"1.1e-1 \u00b5m", SP_LENGTH, 1.1e-7},
        {"3e-9", SP_LENGTH, 3e-9},
        {"500 Oe", SP_FIELD, 0.05},
        {"-1.3 kG", SP_FIELD, -0.13},
        {"\u221250 mT", SP_FIELD, -0.05},
        {"1 kA/m", SP_FIELD, 1e3 * SP_MU_0},
        {"0.86 MA/m", SP_MAGNETISATION, 0.86e6},
        {"580 emu/cc", SP_MAGNETISATION, 580e3},
        {"13 pJ/m", SP_ENERGY_PER_LENGTH, 13e-12},
        {"1.3 uerg/cm", SP_ENERGY_PER_LENGTH, 13e-12},
        {"3.2 mJ/m^2", SP_ENERGY_PER_AREA, 3.2e-3},
        {"3erg/cm\u00b2", SP_ENERGY_PER_AREA, 3e-3},
        {"8 Merg/cm3", SP_ENERGY_PER_VOLUME, 8e5},
        {"180 deg", SP_ANGLE, SP_PI},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        double value = 0;
        cr_expect(sp_quantity_read(cases[i].text, cases[i].dimension, &value), "%s", cases[i].text);
        cr_expect_eq(value, cases[i].value, "%s", cases[i].text);
    }
    const char *const wrong[] = {"", "nm", "2 mT", "2 NM", "1 000 nm", "0x10 nm", "nan nm", "2 nm nm"};
    for (size_t i = 0; i < COUNT(wrong); i++)
        cr_expect_not(sp_quantity_read(wrong[i], SP_LENGTH, &(double){0}), "%s", wrong[i]);
}

Test(config, numbers_are_written_short_and_exact) {
    sp_decimal stiffness = sp_decimal_of(1.3e-11), sum = sp_decimal_of(0.1 + 0.2);
    cr_expect_str_eq(stiffness.text, "1.3e-11");
    cr_expect_str_eq(sum.text, "0.30000000000000004");
}

Test(config, overrides) {
    sp_problem p = text_problem(BASE "regions = ({ shape = \"box\"; size = (1, 1, 1); });",
                                OVERRIDES("path.images=24", "field[2]=50 mT", "path.optimizer=vp", "demag = false",
                                          "mesh.periodic[1]=true", "mesh.cells=[2,2,1]", "regions[0].material.Ms=1e5",
                                          "initial={type=\"uniform\"; m=(1,0,0)}", "initial.relax=false",
                                          "temperature=1", "temperature=300"));
    cr_expect(p.path.images == 24 && p.path.optimizer == SP_OPTIMIZER_VP && p.temperature == 300);
    cr_expect(p.field[0] == 0 && p.field[2] == 0.05 && !p.grid.periodic[0] && p.grid.periodic[1]);
    cr_expect(p.hamiltonian.sites == 4 && p.hamiltonian.long_range.padded[0] == 0);
    cr_expect(p.initial.m[0] == 1 && !p.initial.relax);
    cr_expect_float_eq(p.hamiltonian.mean_moment, 1e5 * 4e-27, 1e-35);
    sp_problem_free(&p);
}

Test(config, bad_overrides) {
    const char *const cases[][2] = {
        {"path.imags=3", "--set path.imags=3: path.imags: unknown key; did you mean images?"},
        {"path.images=many", "--set path.images=many: path.images: cannot read"},
        {"path.images", "KEY=VALUE"},
        {"=3", "KEY=VALUE"},
        {"field[-1]=3", "KEY=VALUE"},
        {"field[3]=1", "field has 3 items"},
        {"via[0].core=1", "via has 0 items"},
        {"field.z=1", "not a group"},
        {"field=(0,0", "never closed"},
        {"field=0,0,1", "three values"},
        {"field=(0,0,1); demag=false", "one value"},
        {"temperature=", "cannot read"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        text_problem_refused(BASE, OVERRIDES(cases[i][0]), cases[i][1]);
}

static sp_problem read_and_save(const char *path, const char *override, const char *folder) {
    sp_error error = {0};
    sp_problem problem = {0};
    sp_config *config = sp_config_read(path, &override, override != NULL, &error);
    bool ok = config &&
              sp_problem_build(config, SP_NEED_INITIAL | SP_NEED_FINAL, &problem, &(sp_warnings){0}, &error) &&
              sp_folder_create(folder, &error) && sp_config_save(config, folder, &error);
    cr_assert(ok, "%s", error.message);
    sp_config_free(config);
    return problem;
}

Test(config, a_saved_folder_reruns_alone_to_the_same_bits) {
    sp_error error = {0};
    sp_problem source = text_problem(BASE "initial = { type = \"vortex\"; };", NULL);
    const char *const files[] = {"a b/\u00e9 \"m\".ovf", "a b/old/images/image_000.ovf",
                                 "a b/old/images/image_001.ovf"};
    cr_assert(sp_folder_create("a b/old/images", &error));
    for (size_t i = 0; i < COUNT(files); i++)
        cr_assert(sp_ovf_write(NULL, files[i], &source, source.initial.m, "m", "1", &error));
    const char text[] =
        BASE "initial = { type = \"file\"; path = \"\u00e9 \\\"m\\\".ovf\"; }; path = { from = \"old\"; };"
             "final = { type = \"skyrmion\"; radius = \"2.1 nm\"; helicity = \"33 deg\"; };";
    cr_assert(sp_file_write(NULL, "a b/case.cfg", text, strlen(text), &error));
    sp_problem first = read_and_save("a b/case.cfg", "field[0]=7 kA/m", "out");
    cr_assert(rename("a b", "gone") == 0 && rename("out", "moved") == 0);
    sp_problem second = read_and_save("moved/config.cfg", NULL, "again");

    cr_expect(second.field[0] == first.field[0] && first.field[0] > 0);
    for (int i = 0; i < 3 * 12; i++)
        cr_expect(second.initial.m[i] == source.initial.m[i] && second.final.m[i] == first.final.m[i]);
    size_t size = 0;
    char *saved = sp_file_read("moved/config.cfg", &size, &error),
         *again = sp_file_read("again/config.cfg", &size, &error);
    cr_expect_str_eq(saved, again);
    cr_expect(strstr(saved, "A = 1.3e-11;") && strstr(saved, "images = 16;") && strstr(saved, "demag = true;"));
    free(saved);
    free(again);
    sp_problem_free(&source);
    sp_problem_free(&first);
    sp_problem_free(&second);
}

Test(config, refuses_what_is_not_a_text_file) {
    sp_error error = {0};
    cr_assert(sp_file_write(NULL, "wide.cfg", "\xff\xfem\0e\0", 6, &error));
    const char *const cases[][2] = {{"wide.cfg", "UTF-8"}, {"absent.cfg", "absent.cfg"}, {".", "cannot read"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        error = (sp_error){0};
        cr_expect_null(sp_config_read(cases[i][0], NULL, 0, &error));
        cr_expect(error.status == SPINPASS_BAD_INPUT && strstr(error.message, cases[i][1]), "%s", error.message);
    }
}
