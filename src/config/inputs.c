// The files that a config names.
#include "config/stages.h"

#include "formats/file.h"
#include "formats/tree.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static sp_label image_name(sp_input_kind kind, int image) {
    sp_label name = {""};
    sp_label_add(&name, kind == SP_SNAPSHOTS ? SP_SNAPSHOT_FILE : SP_IMAGE_FILE, image);
    return name;
}

static int count_images(const char *folder, sp_input_kind kind) {
    int count = 0;
    while (sp_folder_has(folder, image_name(kind, count).text))
        count++;
    return count;
}

static bool read_files(sp_setting *setting, const char *path, sp_error *error) {
    int count = setting->input_kind != SP_ONE_FILE ? count_images(path, setting->input_kind) : 1;
    if (count == 0)
        return sp_fail(error, SPINPASS_BAD_INPUT,
                       "%s has no images/image_000.ovf, and no snapshots; name the result folder of a run or of a "
                       "dynamics, or for one of several cases its folder in cases/",
                       path);
    setting->inputs = sp_allocate(count, sizeof *setting->inputs, error);
    if (!setting->inputs)
        return false;
    setting->input_count = count;
    for (int i = 0; i < count; i++) {
        sp_input *input = &setting->inputs[i];
        input->path = setting->input_kind != SP_ONE_FILE
                          ? sp_format(error, "%s/%s", path, image_name(setting->input_kind, i).text)
                          : sp_format(error, "%s", path);
        input->data = input->path ? sp_file_read(input->path, &input->size, error) : NULL;
        if (!input->data)
            return false;
    }
    return true;
}

sp_input *sp_held_file(sp_held_files held, const char *path) {
    for (int k = 0; k < held.count; k++)
        if (strcmp(held.files[k].path, path) == 0)
            return &held.files[k];
    return NULL;
}

static bool copy_file(sp_setting *setting, const sp_input *file, sp_error *error) {
    sp_input *copy = setting->inputs = sp_allocate(1, sizeof *copy, error);
    if (!copy)
        return false;
    setting->input_count = 1;
    *copy = (sp_input){sp_format(error, "%s", file->path), sp_allocate(file->size + 1, 1, error), file->size};
    if (copy->data)
        memcpy(copy->data, file->data, file->size);
    return copy->path && copy->data;
}

bool sp_config_read_inputs(sp_setting *setting, bool may_be_folder, const sp_file_places *places, sp_error *error) {
    const sp_input *held = sp_held_file(places->held, setting->text);
    if (held)
        return copy_file(setting, held, error);
    bool absolute = *setting->text == '/';
    char *path = sp_format(error, "%s%s%s", absolute ? "" : places->directory, absolute ? "" : "/", setting->text);
    if (!path)
        return false;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (may_be_folder && exists && S_ISDIR(status.st_mode))
        setting->input_kind = count_images(path, SP_SNAPSHOTS) > 0 ? SP_SNAPSHOTS : SP_IMAGES;
    bool ok = exists || absolute
                  ? read_files(setting, path, error)
                  : sp_fail(error, SPINPASS_BAD_INPUT, "cannot find %s; %s", path,
                            strchr(setting->text, '\\') ? "write / between folders, not a backslash as on Windows"
                                                        : "paths are relative to the config");
    if (!ok)
        sp_setting_blame(setting, error);
    free(path);
    return ok;
}

// via[2].path is saved as inputs/via2.ovf, and a folder in path.from as inputs/path.
sp_label sp_config_input_name(const sp_setting *setting) {
    sp_label key = sp_setting_key(setting->parent), name = {"inputs/"};
    for (const char *c = key.text; *c; c++)
        if (!strchr("[]", *c))
            sp_label_add(&name, "%c", *c);
    if (sp_setting_is(setting->parent, "shape", "png") || sp_setting_is(setting->parent, "shape", "stl"))
        sp_label_add(&name, ".%s", sp_setting_find(setting->parent, "shape")->text);
    else if (setting->input_kind == SP_ONE_FILE)
        sp_label_add(&name, "%s",
                     strcmp(key.text, "pairs") == 0 || strcmp(key.text, "quadruplets") == 0 ? ".csv" : ".ovf");
    return name;
}

bool sp_config_save_inputs(const sp_setting *setting, const char *folder, sp_error *error) {
    const sp_label name = sp_config_input_name(setting);
    const sp_input *inputs = setting->inputs;
    if (setting->input_kind == SP_ONE_FILE)
        return sp_file_write(folder, name.text, inputs->data, inputs->size, error);
    // The images of a longer path that was saved here before must not stay.
    char *images = sp_format(error, "%s/%s", folder, name.text);
    bool ok = images && sp_tree_remove(images, error);
    for (int i = 0; ok && i < setting->input_count; i++)
        ok = sp_file_write(images, image_name(setting->input_kind, i).text, inputs[i].data, inputs[i].size, error);
    free(images);
    return ok;
}
