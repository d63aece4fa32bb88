// From text to settings, through libconfig.
#include "config/stages.h"

#include "formats/file.h"

#include <libconfig.h>
#include <locale.h>
#include <stdlib.h>

static bool copy_value(sp_setting *setting, const config_setting_t *parsed, sp_error *error) {
    switch (config_setting_type(parsed)) {
    case CONFIG_TYPE_FLOAT:
        setting->type = SP_NUMBER;
        setting->number = config_setting_get_float(parsed);
        return true;
    case CONFIG_TYPE_BOOL:
        setting->type = SP_BOOLEAN;
        setting->number = config_setting_get_bool(parsed);
        return true;
    case CONFIG_TYPE_STRING:
        setting->type = SP_TEXT;
        setting->text = sp_format(error, "%s", config_setting_get_string(parsed));
        return setting->text != NULL;
    default:
        setting->type = config_setting_is_group(parsed) ? SP_GROUP : SP_LIST;
    }
    sp_setting **end = &setting->first; // sp_setting_add would walk a long list for every item
    for (int i = 0; i < config_setting_length(parsed); i++) {
        const config_setting_t *element = config_setting_get_elem(parsed, i);
        sp_setting *child = sp_setting_add(NULL, config_setting_name(element), SP_GROUP, setting->origin, error);
        if (!child)
            return false;
        child->parent = setting;
        *end = child;
        end = &child->next;
        // libconfig dates a bare value by the token after it, so that keeps the line of its list.
        if (child->origin.line && (child->name || config_setting_is_group(element)))
            child->origin.line = (int)config_setting_source_line(element);
        if (!copy_value(child, element, error))
            return false;
    }
    return true;
}

// Gives `setting` the value of the text's key `name`, or of the whole text.
static bool parse(sp_setting *setting, const char *text, const char *name, sp_error *error) {
    char *tidy = sp_config_tidy(text, setting->origin, error);
    if (!tidy)
        return false;
    config_t parser;
    config_init(&parser);
    const locale_t locale = uselocale((locale_t)0);
    bool ok = config_read_string(&parser, tidy) == CONFIG_TRUE;
    uselocale(locale); // libconfig leaves the thread in the process's
    const config_setting_t *root = config_root_setting(&parser);
    if (!ok) {
        sp_label where = sp_origin_label((sp_origin){setting->origin.source, name ? 0 : config_error_line(&parser)});
        sp_error_set(error, SPINPASS_BAD_INPUT, "%s: %s; write each key once, as key = value;", where.text,
                     config_error_text(&parser));
    } else if (name && config_setting_length(root) != 1) {
        ok = sp_setting_fail(setting, error, "give one value here");
    } else {
        ok = copy_value(setting, name ? config_setting_get_member(root, name) : root, error);
    }
    config_destroy(&parser);
    free(tidy);
    return ok;
}

bool sp_config_parse_text(sp_setting *root, const char *text, sp_error *error) {
    root->origin.line = 1;
    bool ok = parse(root, text, NULL, error);
    root->origin.line = 0;
    return ok;
}

bool sp_config_parse_value(sp_setting *setting, const char *text, sp_error *error) {
    sp_setting_clear(setting);
    char *assignment = sp_format(error, "value = %s", text);
    bool ok = assignment && parse(setting, assignment, "value", error);
    free(assignment);
    return ok;
}

sp_setting *sp_config_add_default(sp_setting *group, const sp_option *option, sp_error *error) {
    sp_setting *setting = sp_setting_add(group, option->name, option->type == SP_OPTION_GROUP ? SP_GROUP : SP_LIST,
                                         (sp_origin){group->origin.source, 0}, error);
    return setting && (!option->fallback || sp_config_parse_value(setting, option->fallback, error)) ? setting : NULL;
}
