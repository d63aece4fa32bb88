// A pair table, as far as the bonds of a lattice with two atoms.
#include "fuzz.h"

#include "model/lattice/lattice_pairs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static sp_config *config;
    static sp_problem problem = {.grid = {.cells = {4, 4, 2}, .periodic = {true, false, false}}};
    static sp_warnings warnings;
    sp_error error = {0};
    if (!config) {
        config = sp_config_parse("config",
                                 "lattice = { type = \"bcc\"; constant = 3e-10; cells = (4, 4, 2); };"
                                 "material = { mu_s = 1; }; pairs = { path = \"/dev/null\"; };",
                                 ".", NULL, 0, &error);
        require(config && sp_lattice_read_cell(sp_setting_find(config->root, "lattice"), &problem.grid, &error),
                error.message);
    }
    const sp_setting *pairs = sp_setting_find(config->root, "pairs");
    sp_input *file = sp_setting_find(pairs, "path")->inputs;
    free(file->data);
    file->data = text_of(data, size);
    file->size = size;
    for (int twice = 0; twice < 2; twice++) {
        sp_setting_find(pairs, "counted_twice")->number = twice;
        sp_bonds bonds = {0};
        error.status = SPINPASS_OK;
        warnings.count = 0;
        require_verdict(sp_bonds_add_pairs(pairs, &problem, &bonds, &warnings, &error), &error);
        free(bonds.items);
    }
    return 0;
}
