// --set KEY=VALUE, with keys such as path.images, field[2] and regions[0].material.Ms.
#include "config/stages.h"

#include "formats/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *at;
    sp_setting *setting;
    const sp_option *option;
    sp_origin origin;
} cursor;

static bool reject_form(const cursor *c, sp_error *error) {
    return sp_fail(error, SPINPASS_BAD_INPUT, "%s: write KEY=VALUE, as in path.images=24 or field[2]=0.1",
                   c->origin.source);
}

// A key that the config lacks starts from its default, so that one component of it can be set.
static bool enter_key(cursor *c, sp_error *error) {
    int length = (int)strcspn(c->at, ".[= ");
    if (length == 0)
        return reject_form(c, error);
    sp_label name = {""}, key = sp_setting_key(c->setting);
    sp_label_add(&name, "%.*s", length, c->at);
    c->at += length;
    if (c->setting->type != SP_GROUP || !c->option->section)
        return sp_fail(error, SPINPASS_BAD_INPUT, "%s: %s is not a group of keys; an item of a list is written %s[0]",
                       c->origin.source, key.text, key.text);
    const sp_option *found =
        c->setting->parent ? NULL : sp_config_applicable(c->setting, c->option->section, name.text);
    found = found ? found : sp_section_find(c->option->section, name.text);
    if (!found) {
        const sp_setting *unknown = sp_setting_add(c->setting, name.text, SP_GROUP, c->origin, error);
        return unknown && sp_config_reject_key(unknown, c->option->section, error);
    }
    sp_setting *child = sp_setting_find(c->setting, name.text);
    if (!child) {
        sp_option option = *found;
        option.fallback = c->option->inherits ? NULL : option.fallback;
        child = sp_config_add_default(c->setting, &option, error);
        if (!child)
            return false;
        child->origin = c->origin;
    }
    c->setting = child;
    c->option = found;
    return true;
}

static bool enter_item(cursor *c, sp_error *error) {
    char *end = NULL;
    long index = strtol(c->at + 1, &end, 10);
    if (!isdigit((unsigned char)c->at[1]) || *end != ']')
        return reject_form(c, error);
    c->at = end + 1;
    if (index == 0 && c->option->several && c->setting->type != SP_LIST) // a list of one, written as its item
        return true;
    int count = c->setting->type == SP_LIST ? sp_setting_count(c->setting) : 0;
    if (index >= count) {
        sp_label key = sp_setting_key(c->setting);
        return sp_fail(error, SPINPASS_BAD_INPUT, "%s: %s has %d items, counted from 0; name one, or set all of it",
                       c->origin.source, key.text, count);
    }
    c->setting = sp_setting_item(c->setting, (int)index);
    return true;
}

static bool enter_whole_key(cursor *c, sp_error *error) {
    bool ok = enter_key(c, error);
    while (ok && (*c->at == '.' || *c->at == '[')) {
        bool item = *c->at == '[';
        c->at += !item;
        ok = item ? enter_item(c, error) : enter_key(c, error);
    }
    return ok;
}

// Enough of a tree for its keys to be followed.
static bool copy_keys(sp_setting *to, const sp_setting *from, sp_error *error) {
    for (const sp_setting *child = from->first; child; child = child->next) {
        sp_setting *copy = sp_setting_add(to, child->name, child->type, child->origin, error);
        if (!copy || !copy_keys(copy, child, error))
            return false;
    }
    return true;
}

// Following a key may add to the tree, so it is followed in a copy.
const sp_option *sp_config_number_option(const sp_config *config, const char *key, sp_error *error) {
    sp_label source = {""};
    sp_label_add(&source, "--vary %s", key);
    sp_setting root = {.type = SP_GROUP};
    cursor c = {key, &root, &sp_config_option, {source.text, 0}};
    bool ok = copy_keys(&root, config->root, error) && enter_whole_key(&c, error) && (!*c.at || reject_form(&c, error));
    const bool is_whole_vector = c.setting->name && c.option->vector;
    if (ok && c.option->type > SP_OPTION_POINTS)
        ok = sp_fail(error, SPINPASS_BAD_INPUT, "%s: that key is not a number, so it cannot be varied", source.text);
    if (ok && (is_whole_vector || sp_setting_count(c.setting) > 1))
        ok = sp_fail(error, SPINPASS_BAD_INPUT, "%s: that key holds several numbers; name one, as in %s[0]",
                     source.text, key);
    sp_setting_clear(&root);
    return ok ? c.option : NULL;
}

bool sp_config_override(sp_setting *root, const char *assignment, sp_origin origin, sp_error *error) {
    cursor c = {assignment + strspn(assignment, " "), root, &sp_config_option, origin};
    if (!enter_whole_key(&c, error))
        return false;
    c.at += strspn(c.at, " ");
    if (*c.at != '=')
        return reject_form(&c, error);
    const char *value = c.at + 1 + strspn(c.at + 1, " ");
    c.setting->origin = origin;
    if (*value && strchr("([{\"", *value))
        return sp_config_parse_value(c.setting, value, error);
    // The shell has taken any quotes away, so the rest is text, which the check converts to the key's type.
    sp_setting_clear(c.setting);
    c.setting->type = SP_TEXT;
    c.setting->text = sp_format(error, "%s", value);
    return c.setting->text != NULL;
}
