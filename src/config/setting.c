#include "config/setting.h"

#include "formats/file.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

sp_setting *sp_setting_find(const sp_setting *group, const char *name) {
    sp_setting *child = group ? group->first : NULL;
    while (child && !(child->name && strcmp(child->name, name) == 0))
        child = child->next;
    return child;
}

sp_setting *sp_setting_first(const sp_setting *group, const char *list_name) {
    const sp_setting *list = sp_setting_find(group, list_name);
    return list ? list->first : NULL;
}

int sp_setting_count(const sp_setting *list) {
    int count = 0;
    for (const sp_setting *child = list ? list->first : NULL; child; child = child->next)
        count++;
    return count;
}

sp_setting *sp_setting_item(const sp_setting *list, int index) {
    sp_setting *item = list ? list->first : NULL;
    for (; item && index > 0; index--)
        item = item->next;
    return item;
}

double sp_setting_number_or(const sp_setting *group, const char *name, double otherwise) {
    const sp_setting *setting = sp_setting_find(group, name);
    return setting ? setting->number : otherwise;
}

double sp_setting_number(const sp_setting *group, const char *name) {
    return sp_setting_number_or(group, name, 0);
}

bool sp_setting_flag(const sp_setting *group, const char *name) {
    return sp_setting_number(group, name) != 0;
}

bool sp_setting_is(const sp_setting *group, const char *name, const char *choice) {
    const sp_setting *setting = sp_setting_find(group, name);
    return setting && setting->text && strcmp(setting->text, choice) == 0;
}

bool sp_setting_vector(const sp_setting *group, const char *name, double vector[3]) {
    return sp_setting_components(sp_setting_find(group, name), vector);
}

bool sp_setting_components(const sp_setting *list, double vector[3]) {
    const sp_setting *component = list ? list->first : NULL;
    if (!component)
        return false;
    for (int c = 0; c < 3; c++, component = component->next)
        vector[c] = component->number;
    return true;
}

void sp_label_add(sp_label *label, const char *format, ...) {
    size_t length = strlen(label->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label->text + length, sizeof label->text - length, format, arguments);
    va_end(arguments);
}

sp_label sp_origin_label(sp_origin origin) {
    sp_label label = {""};
    sp_label_add(&label, "%s", origin.source);
    if (origin.line)
        sp_label_add(&label, ":%d", origin.line);
    return label;
}

sp_label sp_setting_key(const sp_setting *setting) {
    if (!setting->parent)
        return (sp_label){""};
    sp_label key = sp_setting_key(setting->parent);
    if (setting->name) {
        sp_label_add(&key, "%s%s", *key.text ? "." : "", setting->name);
    } else {
        int index = 0;
        for (const sp_setting *earlier = setting->parent->first; earlier != setting; earlier = earlier->next)
            index++;
        sp_label_add(&key, "[%d]", index);
    }
    return key;
}

sp_label sp_setting_label(const sp_setting *setting) {
    sp_label label = sp_origin_label(setting->origin), key = sp_setting_key(setting);
    if (*key.text)
        sp_label_add(&label, ": %s", key.text);
    return label;
}

void sp_setting_error(const sp_setting *setting, sp_error *error, const char *format, ...) {
    char message[SP_MESSAGE_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sp_label label = sp_setting_label(setting);
    sp_error_set(error, SPINPASS_BAD_INPUT, "%s: %s", label.text, message);
}

void sp_setting_blame(const sp_setting *setting, sp_error *error) {
    sp_error cause = *error;
    error->status = SPINPASS_OK;
    sp_setting_error(setting, error, "%s", cause.message);
    error->status = cause.status;
}

sp_setting *sp_setting_add(sp_setting *parent, const char *name, sp_setting_type type, sp_origin origin,
                           sp_error *error) {
    sp_setting *setting = sp_allocate(1, sizeof *setting, error);
    if (!setting)
        return NULL;
    *setting = (sp_setting){.type = type, .origin = origin, .parent = parent};
    setting->name = name ? sp_format(error, "%s", name) : NULL;
    if (name && !setting->name) {
        free(setting);
        return NULL;
    }
    if (parent) {
        sp_setting **last = &parent->first;
        while (*last)
            last = &(*last)->next;
        *last = setting;
    }
    return setting;
}

void sp_setting_clear(sp_setting *setting) {
    while (setting->first) {
        sp_setting *child = setting->first;
        setting->first = child->next;
        sp_setting_clear(child);
        free(child->name);
        free(child);
    }
    for (int i = 0; i < setting->input_count; i++) {
        free(setting->inputs[i].path);
        free(setting->inputs[i].data);
    }
    free(setting->inputs);
    free(setting->text);
    *setting = (sp_setting){
        .name = setting->name, .origin = setting->origin, .parent = setting->parent, .next = setting->next};
}
