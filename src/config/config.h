// A config file and its overrides, checked against the option table.
#pragma once

#include "base/error.h"
#include "config/options/options.h"

#include <stdint.h>

typedef struct sp_config sp_config;

// A file as it was when the config was read: what is saved is then what was used.
typedef struct {
    char *path, *data;
    size_t size;
} sp_input;

// Files that exist only in memory. One is taken wherever its path is named, letter for letter.
typedef struct {
    sp_input *files;
    int count;
} sp_held_files;

// NULL if there is none of that name.
sp_input *sp_held_file(sp_held_files held, const char *path);

// Each override is KEY=VALUE, as after --set. Returns NULL on failure.
sp_config *sp_config_read(const char *path, const char *const *overrides, int override_count, sp_error *error);
sp_config *sp_config_read_with(sp_held_files held, const char *path, const char *const *overrides, int override_count,
                               sp_error *error);

// The same for text in memory under a name, whose file paths are relative to `directory`.
sp_config *sp_config_parse(const char *name, const char *text, const char *directory, const char *const *overrides,
                           int override_count, sp_error *error);

void sp_config_free(sp_config *config);

// A copy whose numbers may be changed. It shares the original's texts and files, and is released with free.
sp_config *sp_config_copy(const sp_config *config, sp_error *error);

// The same with a mesh's cells halved, and with leave for the files that it names to be stretched over them.
sp_config *sp_config_with_halved_cells(const sp_config *coarse, sp_error *error);

// The option of a key that holds one number, such as material.Ku1 or field[2]. Any other is bad input for --vary.
const sp_option *sp_config_number_option(const sp_config *config, const char *key, sp_error *error);

// Writes config.cfg into an existing folder, with every default and override filled in, and copies the files that it
// names to inputs/ there, so that the folder reruns anywhere to the same bits.
bool sp_config_save(const sp_config *config, const char *folder, sp_error *error);

// OVF files, by paths that need no escapes: the two ends of a path, and its first guess.
typedef struct {
    const char *initial, *final, *from;
} sp_config_route;

// Writes the config with this route in place of its own states, one level inside a folder that it was saved to.
bool sp_config_save_route(const sp_config *config, const sp_config_route *route, const char *folder, const char *name,
                          sp_error *error);

// The same for configs that ask for the same, in any release and on any machine. path.max_iterations does not count.
bool sp_config_fingerprint(const sp_config *config, uint64_t *fingerprint, sp_error *error);

// The override for the edges that release 0.1.0 had.
#define SP_STAIRCASE "mesh.edges=staircase"

// Whether the config in the file, if there is one, has those, and this config names none.
bool sp_config_inherits_staircase(const sp_config *config, const char *earlier_path);
