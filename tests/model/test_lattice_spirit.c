// The program's results on lattices, against those of Spirit 2.2.0.
#include "formats/file.h"
#include "io/report.h"
#include "support/back_ends.h"
#include "support/workspace.h"

#include <criterion/criterion.h>
#include <math.h>

// Runs a command on a file of the repository, in a workspace that the test must leave.
static const json_t *result_of(const char *command, const char *config) {
    char *path = realpath(config, NULL);
    char *line = sp_format(&(sp_error){0}, "spinpass %s '%s' --json --backend cpu --threads 1", command, path);
    workspace_enter();
    assert_exit(line, 0);
    free(line);
    free(path);
    const json_t *result = workspace_json("stdout");
    cr_expect_eq(json_array_size(json_object_get(result, "warnings")), 0, "%s", workspace_read("stderr"));
    return result;
}

static void compare_energies(const char *config, const char *expected_path) {
    json_t *expected = json_load_file(expected_path, 0, NULL), *value = NULL;
    const json_t *terms = json_object_get(result_of("energy", config), "energy_J");
    const char *term = NULL;
    cr_assert_gt(json_object_size(json_object_get(expected, "energy_J")), 0);
    json_object_foreach(json_object_get(expected, "energy_J"), term, value) {
        cr_expect_float_eq(json_number_value(json_object_get(terms, term)), json_number_value(value),
                           json_number_value(json_object_get(expected, "tolerance")) * fabs(json_number_value(value)),
                           "%s", term);
    }
    json_decref(expected);
}

TestSuite(spirit, .fini = workspace_leave);

Test(spirit, honeycomb) {
    compare_energies("tests/data/spirit/honeycomb_basis/case.cfg", "tests/data/spirit/honeycomb_basis/expected.json");
}

Test(spirit, dipoles) {
    compare_energies("tests/data/spirit/sc_dipoles_open/case.cfg", "tests/data/spirit/sc_dipoles_open/expected.json");
}

Test(spirit, the_pdfeir_example) {
    skip_if_sanitized();
    const json_t *result = result_of("run", "configs/pdfeir_skyrmion.cfg");
    cr_expect_float_eq(json_number_value(sp_json_find(result, "barrier.forward_J")) / 2.2124356630e-20, 1, 1e-5);
    cr_expect_float_eq(json_number_value(sp_json_find(result, "barrier.backward_J")) / 2.8151222516e-20, 1, 1e-5);
}
