// The tree of a config's settings. Once checked, it holds every default, in each key's own unit, and the files that it
// names.
#pragma once

#include "config/config.h"

typedef enum { SP_NUMBER, SP_BOOLEAN, SP_TEXT, SP_LIST, SP_GROUP } sp_setting_type;

#define SP_IMAGE_FILE "images/image_%03d.ovf"
#define SP_SNAPSHOT_FILE "snapshots/m_%04d.ovf"

// A file, or the result folder of a run or of a dynamics.
typedef enum { SP_ONE_FILE, SP_IMAGES, SP_SNAPSHOTS } sp_input_kind;

// Where something was written: a line of a file, or an override (line 0).
typedef struct {
    const char *source;
    int line;
} sp_origin;

typedef struct sp_setting sp_setting;
struct sp_setting {
    char *name; // NULL in a list
    sp_setting_type type;
    double number; // 0 or 1 for a boolean
    char *text;
    sp_input *inputs; // the file that the text names, or the images of the result folder
    int input_count;
    sp_input_kind input_kind;
    sp_origin origin;
    sp_setting *parent, *first, *next;
};

struct sp_config {
    sp_setting *root;
    char **sources; // what the origins point to: the file's name, then the overrides
    int source_count;
    const sp_config *original; // of a copy, which keeps the mesh that was fitted to that; else NULL
    bool halved;               // but with cells of half the size
};

// These accept a NULL group. What is absent reads as NULL, 0 or false.
sp_setting *sp_setting_find(const sp_setting *group, const char *name);
sp_setting *sp_setting_first(const sp_setting *group, const char *list_name);
int sp_setting_count(const sp_setting *list);
sp_setting *sp_setting_item(const sp_setting *list, int index);
double sp_setting_number(const sp_setting *group, const char *name);
double sp_setting_number_or(const sp_setting *group, const char *name, double otherwise);
bool sp_setting_flag(const sp_setting *group, const char *name);
bool sp_setting_is(const sp_setting *group, const char *name, const char *choice);

// Leaves `vector` alone, and returns false, if the key is absent.
bool sp_setting_vector(const sp_setting *group, const char *name, double vector[3]);
bool sp_setting_components(const sp_setting *list, double vector[3]);

typedef struct {
    char text[512];
} sp_label;

// Appends, as far as there is room.
void sp_label_add(sp_label *label, const char *format, ...) __attribute__((format(printf, 2, 3)));

sp_label sp_origin_label(sp_origin origin);           // disc.cfg:4
sp_label sp_setting_key(const sp_setting *setting);   // regions[0].material.Ms
sp_label sp_setting_label(const sp_setting *setting); // disc.cfg:4: regions[0].material.Ms

// Bad input, with the setting's label ahead of the message.
void sp_setting_error(const sp_setting *setting, sp_error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define sp_setting_fail(...) (sp_setting_error(__VA_ARGS__), false)

// Puts the setting's label ahead of a failure that is already in `error`.
void sp_setting_blame(const sp_setting *setting, sp_error *error);

// Appends an empty setting, which its parent then owns. `parent` and `name` may be NULL.
sp_setting *sp_setting_add(sp_setting *parent, const char *name, sp_setting_type type, sp_origin origin,
                           sp_error *error);

// Drops the value, keeping the name and the place in the tree.
void sp_setting_clear(sp_setting *setting);
