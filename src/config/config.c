#include "config/stages.h"

#include "formats/file.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_CONFIG = 1 << 20 }; // bytes

static bool name_sources(sp_config *config, const char *name, const char *const *overrides, int override_count,
                         sp_error *error) {
    config->sources = sp_allocate(override_count + 1, sizeof *config->sources, error);
    if (!config->sources)
        return false;
    config->source_count = override_count + 1;
    config->sources[0] = sp_format(error, "%s", name);
    for (int i = 0; i < override_count; i++)
        config->sources[i + 1] = sp_format(error, "--set %s", overrides[i]);
    return error->status == SPINPASS_OK;
}

static sp_config *parse(const char *name, const char *text, const sp_file_places *places, const char *const *overrides,
                        int override_count, sp_error *error) {
    sp_config *config = sp_allocate(1, sizeof *config, error);
    if (config && name_sources(config, name, overrides, override_count, error))
        config->root = sp_setting_add(NULL, NULL, SP_GROUP, (sp_origin){config->sources[0], 0}, error);
    bool ok = config && config->root && sp_config_parse_text(config->root, text, error) &&
              sp_config_migrate(config->root, text, error);
    for (int i = 0; ok && i < override_count; i++)
        ok = sp_config_override(config->root, overrides[i], (sp_origin){config->sources[i + 1], 0}, error);
    if (ok && sp_config_check(config->root, places, error))
        return config;
    sp_config_free(config);
    return NULL;
}

sp_config *sp_config_parse(const char *name, const char *text, const char *directory, const char *const *overrides,
                           int override_count, sp_error *error) {
    return parse(name, text, &(sp_file_places){.directory = directory}, overrides, override_count, error);
}

sp_config *sp_config_read(const char *path, const char *const *overrides, int override_count, sp_error *error) {
    return sp_config_read_with((sp_held_files){0}, path, overrides, override_count, error);
}

sp_config *sp_config_read_with(sp_held_files held, const char *path, const char *const *overrides, int override_count,
                               sp_error *error) {
    size_t size = 0;
    struct stat status;
    const bool huge = stat(path, &status) == 0 && status.st_size > LARGEST_CONFIG; // and so not worth reading
    char *text = huge ? NULL : sp_file_read(path, &size, error), *directory = sp_format(error, "%s", path);
    sp_config *config = NULL;
    if (huge || (text && (strlen(text) != size || size > LARGEST_CONFIG)))
        sp_error_set(error, SPINPASS_BAD_INPUT,
                     "%s is not a config: that is text of at most 1 MiB, saved as UTF-8 (not UTF-16)", path);
    else if (text && directory)
        config = parse(path, text, &(sp_file_places){dirname(directory), held}, overrides, override_count, error);
    free(directory);
    free(text);
    return config;
}

void sp_config_free(sp_config *config) {
    if (!config)
        return;
    if (config->root)
        sp_setting_clear(config->root);
    free(config->root);
    for (int i = 0; i < config->source_count; i++)
        free(config->sources[i]);
    free(config->sources);
    free(config);
}
