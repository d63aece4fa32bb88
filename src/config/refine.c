// A config on a finer mesh.
#include "config/setting.h"

static void let_files_stretch(sp_setting *group) {
    sp_setting *resample = sp_setting_find(group, "resample");
    if (resample)
        resample->number = 1;
    for (sp_setting *child = group->first; child; child = child->next)
        let_files_stretch(child);
}

// An axis of one cell is a thin film's or a wire's, and stays so; so do the layers of a stack.
void sp_config_halve_cells(sp_config *config) {
    const sp_setting *mesh = sp_setting_find(config->root, "mesh");
    for (int axis = 0; axis < (sp_setting_first(config->root, "layers") ? 2 : 3); axis++) {
        sp_setting *cells = sp_setting_item(sp_setting_find(mesh, "cells"), axis);
        const double factor = cells->number > 1 ? 2 : 1;
        cells->number *= factor;
        sp_setting_item(sp_setting_find(mesh, "cell_size"), axis)->number /= factor;
    }
    let_files_stretch(config->root);
}
