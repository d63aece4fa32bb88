// Checks settings against the option table.
#include "config/stages.h"

#include "config/limits.h"

#include <math.h>
#include <string.h>

static void become(sp_setting *setting, sp_setting_type type, double number) {
    sp_setting_clear(setting);
    setting->type = type;
    setting->number = number;
}

static bool convert_quantity(sp_setting *setting, sp_dimension dimension, sp_error *error) {
    double value = 0;
    if (sp_quantity_read(setting->text, dimension, &value)) {
        become(setting, SP_NUMBER, value);
        return true;
    }
    if (strchr(setting->text, ','))
        return sp_setting_fail(setting, error, "\"%s\" is not one number; write a decimal point, not a decimal comma",
                               setting->text);
    sp_label units = {""};
    for (int i = 0; sp_unit_name(dimension, i); i++)
        sp_label_add(&units, "%s%s", i ? " or " : ", with no unit or with ", sp_unit_name(dimension, i));
    return sp_setting_fail(setting, error, "cannot read \"%s\"; give a finite number%s%s", setting->text, units.text,
                           *units.text ? " (prefixes such as n, m, k and M are allowed)" : " with no unit");
}

static bool check_number(sp_setting *setting, const sp_option *option, sp_error *error) {
    if (setting->type == SP_TEXT && !convert_quantity(setting, option->dimension, error))
        return false;
    if (setting->type != SP_NUMBER)
        return sp_setting_fail(setting, error, "give one number: %s", option->help);
    double value = setting->number;
    if (option->type == SP_OPTION_SIGN && fabs(value) != 1)
        return sp_setting_fail(setting, error, "give 1 or -1, not %g", value);
    if (option->type == SP_OPTION_INTEGER && value != floor(value))
        return sp_setting_fail(setting, error, "give a whole number, not %.15g", value);
    const sp_label objection = sp_option_objection(option, value);
    return !*objection.text || sp_setting_fail(setting, error, "%s", objection.text);
}

static bool check_boolean(sp_setting *setting, sp_error *error) {
    if (setting->type == SP_TEXT && (strcasecmp(setting->text, "true") == 0 || strcasecmp(setting->text, "false") == 0))
        become(setting, SP_BOOLEAN, strcasecmp(setting->text, "true") == 0);
    return setting->type == SP_BOOLEAN || sp_setting_fail(setting, error, "give true or false");
}

static bool check_points(sp_setting *list, const sp_option *option, sp_error *error) {
    if (list->type != SP_LIST || sp_setting_count(list) < 3)
        return sp_setting_fail(list, error, "give three or more points as ((x, y), (x, y), (x, y))");
    for (sp_setting *point = list->first; point; point = point->next) {
        if (point->type != SP_LIST || sp_setting_count(point) != 2)
            return sp_setting_fail(point, error, "give a point as two values, (x, y), with no decimal comma");
        if (!check_number(point->first, option, error) || !check_number(point->first->next, option, error))
            return false;
    }
    return true;
}

static bool check_group(sp_setting *group, const sp_option *option, const sp_file_places *places, sp_error *error);

// One value: a whole setting, a vector's component or a list's item.
static bool check_value(sp_setting *setting, const sp_option *option, const sp_file_places *places, sp_error *error) {
    switch (option->type) {
    case SP_OPTION_BOOLEAN:
        return check_boolean(setting, error);
    case SP_OPTION_POINTS:
        return check_points(setting, option, error);
    case SP_OPTION_CHOICE:
        return (setting->type == SP_TEXT && sp_is_among(setting->text, option->choices)) ||
               sp_config_reject_choice(setting, option, error);
    case SP_OPTION_FILE:
    case SP_OPTION_IMAGES:
        if (setting->type != SP_TEXT || !*setting->text)
            return sp_setting_fail(setting, error, "give a path in double quotes");
        return sp_config_read_inputs(setting, option->type == SP_OPTION_IMAGES, places, error);
    case SP_OPTION_GROUP:
    case SP_OPTION_LIST:
        return check_group(setting, option, places, error);
    default:
        return check_number(setting, option, error);
    }
}

// A list of one may be written as its item.
static bool wrap_in_list(sp_setting *setting, sp_error *error) {
    sp_setting *item = sp_setting_add(NULL, NULL, setting->type, setting->origin, error);
    if (!item)
        return false;
    item->parent = setting;
    item->first = setting->first;
    item->number = setting->number;
    item->text = setting->text;
    for (sp_setting *child = item->first; child; child = child->next)
        child->parent = item;
    setting->first = item;
    setting->text = NULL;
    setting->type = SP_LIST;
    return true;
}

static bool check_setting(sp_setting *setting, const sp_option *option, const sp_file_places *places, sp_error *error);

static bool check_several(sp_setting *list, const sp_option *option, const sp_file_places *places, sp_error *error) {
    if (list->type == SP_LIST && !list->first)
        return sp_setting_fail(list, error, "give at least one value: %s", option->help);
    bool bare = list->type != SP_LIST || (option->vector && list->first->type != SP_LIST);
    if (bare && !wrap_in_list(list, error))
        return false;
    sp_option single = *option;
    single.several = false;
    for (sp_setting *item = list->first; item; item = item->next)
        if (!check_setting(item, &single, places, error))
            return false;
    return true;
}

static bool check_setting(sp_setting *setting, const sp_option *option, const sp_file_places *places, sp_error *error) {
    if (option->several)
        return check_several(setting, option, places, error);
    if (!option->vector && option->type != SP_OPTION_LIST)
        return check_value(setting, option, places, error);
    int count = sp_setting_count(setting);
    if (option->vector && (setting->type != SP_LIST || count != 3))
        return sp_setting_fail(setting, error, "give three values as (x, y, z)%s",
                               count > 3 ? ", with a decimal point and no decimal comma" : "");
    if (setting->type == SP_GROUP && !wrap_in_list(setting, error))
        return false;
    if (setting->type != SP_LIST)
        return sp_setting_fail(setting, error, "give a list of groups: ( { ... }, { ... } )");
    bool zero = true;
    for (sp_setting *item = setting->first; item; item = item->next) {
        if (!check_value(item, option, places, error))
            return false;
        zero = zero && item->number == 0;
    }
    if (option->type == SP_OPTION_DIRECTION && zero)
        return sp_setting_fail(setting, error, "a zero vector has no direction; give one such as (0, 0, 1)");
    return true;
}

bool sp_config_suits(const sp_setting *group, const sp_option *option) {
    while (group->parent)
        group = group->parent;
    return option->sample != (sp_setting_find(group, "lattice") ? SP_MESH_ONLY : SP_LATTICE_ONLY);
}

const sp_option *sp_config_applicable(const sp_setting *group, const sp_section *section, const char *name) {
    const sp_setting *kind = sp_setting_find(group, sp_section_option(section, 0)->name);
    for (int i = 0; sp_section_option(section, i); i++) {
        const sp_option *option = sp_section_option(section, i);
        if (strcmp(option->name, name) == 0 && sp_config_suits(group, option) &&
            (!option->only || (kind && sp_is_among(kind->text, option->only))))
            return option;
    }
    return NULL;
}

static bool check_key(sp_setting *group, const sp_option *option, bool inherits, const sp_file_places *places,
                      sp_error *error) {
    sp_setting *setting = sp_setting_find(group, option->name);
    if (setting)
        return check_setting(setting, option, places, error);
    if (inherits)
        return true;
    if (option->required)
        return sp_setting_fail(group, error, "%s is missing; add it (%s)", option->name, option->help);
    if (!option->fallback)
        return true;
    setting = sp_config_add_default(group, option, error);
    return setting && check_setting(setting, option, places, error);
}

static bool check_group(sp_setting *group, const sp_option *option, const sp_file_places *places, sp_error *error) {
    const sp_section *section = option->section;
    const char *first_key = sp_section_option(section, 0)->name;
    if (group->type != SP_GROUP)
        return sp_setting_fail(group, error, "give a group of keys: { %s = ...; }", first_key);
    for (const sp_setting *child = group->first; child; child = child->next)
        if (!sp_section_find(section, child->name))
            return sp_config_reject_key(child, section, error);
    for (int i = 0; sp_section_option(section, i); i++) {
        const sp_option *key = sp_section_option(section, i), *chosen = sp_config_applicable(group, section, key->name);
        const sp_setting *given = sp_setting_find(group, key->name);
        if (given && !chosen && key->sample != SP_ANY_SAMPLE)
            return sp_config_reject_sample(given, key->sample, error);
        if (given && !chosen)
            return sp_setting_fail(given, error, "this key does not apply to %s = \"%s\"; remove it", first_key,
                                   sp_setting_find(group, first_key)->text);
        if (key == chosen && !check_key(group, key, option->inherits, places, error))
            return false;
    }
    return true;
}

bool sp_config_check(sp_setting *root, const sp_file_places *places, sp_error *error) {
    return check_group(root, &sp_config_option, places, error);
}
