#include "model/states/validate.h"

#include "model/geometry/field_file.h"
#include "model/states/texture.h"

static bool validate_images(const sp_setting *from, const sp_grid *grid, sp_error *error) {
    if (sp_setting_first(from->parent->parent, "via"))
        return sp_setting_fail(from, error, "via gives a first guess too; keep one of the two");
    const sp_resampling resampling = sp_resampling_of(from->parent, SP_RESAMPLE_LINEAR);
    const sp_label name = sp_setting_label(from);
    bool ok = true;
    for (int input = 0; ok && input < from->input_count; input++) {
        sp_ovf ovf;
        ok = sp_setting_ovf(from, input, SP_SPINS, &ovf, error);
        for (int s = 0; ok && s < ovf.count; s++)
            ok = sp_segment_fits(&ovf.segments[s], grid, resampling, name.text, error);
        sp_ovf_free(&ovf);
    }
    return ok;
}

// A formula checks its keys even if it has no site to fill. Only a spiral's depend on the sample.
static bool validate_formula(const sp_setting *state, sp_error *error) {
    return sp_setting_is(state, "type", "spiral") || sp_setting_is(state, "type", "overlay") ||
           sp_texture_fill(
               &(sp_texture_request){state, &(sp_grid){0}, .scales = &(sp_texture_scales){0}, .error = error});
}

// The config's parser bounds the depth of this recursion.
// NOLINTNEXTLINE(misc-no-recursion)
static bool validate_states(const sp_setting *setting, const sp_grid *grid, sp_error *error) {
    if (sp_setting_is(setting, "type", "file") ? !sp_field_setting_fits(setting, grid, error)
                                               : sp_setting_find(setting, "type") && !validate_formula(setting, error))
        return false;
    for (const sp_setting *part = setting ? setting->first : NULL; part; part = part->next)
        if (!validate_states(part, grid, error))
            return false;
    return true;
}

bool sp_validate_inputs(const sp_setting *root, const sp_grid *grid, sp_error *error) {
    const sp_setting *from = sp_setting_find(sp_setting_find(root, "path"), "from");
    return validate_states(sp_setting_find(root, "initial"), grid, error) &&
           validate_states(sp_setting_find(root, "final"), grid, error) &&
           validate_states(sp_setting_find(root, "via"), grid, error) && (!from || validate_images(from, grid, error));
}
