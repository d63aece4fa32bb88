// The stages from text to a checked tree, in order.
#pragma once

#include "config/setting.h"

// Rewrites text so that libconfig reads it as its author meant, with every line in its place. Release it with free.
char *sp_config_tidy(const char *text, sp_origin origin, sp_error *error);

// Fills an empty group from a whole config.
bool sp_config_parse_text(sp_setting *root, const char *text, sp_error *error);

// Replaces a setting's value by one written as in a config.
bool sp_config_parse_value(sp_setting *setting, const char *text, sp_error *error);

// Adds a key, with its default if it has one.
sp_setting *sp_config_add_default(sp_setting *group, const sp_option *option, sp_error *error);

// Applies KEY=VALUE.
bool sp_config_override(sp_setting *root, const char *assignment, sp_origin origin, sp_error *error);

// Where the files are that a config names.
typedef struct {
    const char *directory;
    sp_held_files held;
} sp_file_places;

// Checks the tree against the option table, converts units, fills in defaults and reads the files that it names.
bool sp_config_check(sp_setting *root, const sp_file_places *places, sp_error *error);

// Whether the option is for the config's type of sample: a lattice if it has that key, and otherwise a mesh.
bool sp_config_suits(const sp_setting *group, const sp_option *option);

// Fails for a key that is only for the other type of sample.
bool sp_config_reject_sample(const sp_setting *setting, sp_sample_type needs, sp_error *error);

// The option of that name that applies to the kind of group, which is the word in its first key.
const sp_option *sp_config_applicable(const sp_setting *group, const sp_section *section, const char *name);

// Fails for a key that its section lacks, suggesting the nearest one.
bool sp_config_reject_key(const sp_setting *setting, const sp_section *section, sp_error *error);

// Fails for a word that is not among the choices, suggesting the nearest one.
bool sp_config_reject_choice(const sp_setting *setting, const sp_option *option, sp_error *error);

// Reads the file or result folder that a setting names.
bool sp_config_read_inputs(sp_setting *setting, bool may_be_folder, const sp_file_places *places, sp_error *error);

// Writes them under `folder`, at a path that depends only on the key.
sp_label sp_config_input_name(const sp_setting *setting);
bool sp_config_save_inputs(const sp_setting *setting, const char *folder, sp_error *error);

// How a saved config begins.
#define SP_CONFIG_HEADING(version) "# Written by spinpass " version ", with every default filled in."

// Gives the parsed `text` the keys that it needs if an earlier release saved it.
bool sp_config_migrate(sp_setting *root, const char *text, sp_error *error);
