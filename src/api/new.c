// The command `new`: the configs of configs/, which the build puts into the library.
#include "api/task/task.h"

#include "base/spelling.h"
#include "formats/file.h"
#include "io/report.h"

#include <string.h>

typedef struct {
    const char *name, *text;
} embedded_config;

static const embedded_config examples[] = {
#include "examples.inc"
    {NULL, NULL},
};

// An example starts with a comment whose first sentence says what it shows.
static json_t *summary_of(const char *text) {
    const char *start = text + strspn(text, "# "), *stop = strstr(start, ". ");
    const size_t line = strcspn(start, "\n");
    return json_stringn(start, stop && stop < start + line ? (size_t)(stop + 1 - start) : line);
}

static bool list_examples(sp_task *task) {
    json_t *list = json_array();
    for (const embedded_config *entry = examples; entry->name; entry++)
        json_array_append_new(list, json_pack("{ss so}", "name", entry->name, "summary", summary_of(entry->text)));
    json_object_set_new(task->result.report, "examples", list);
    return true;
}

// The name may end in .cfg.
static const embedded_config *find_example(const char *name, sp_error *error) {
    sp_spelling spelling = {.given = name};
    for (const embedded_config *entry = examples; entry->name; entry++) {
        const size_t length = strlen(entry->name);
        if (strncmp(name, entry->name, length) == 0 && (!name[length] || strcmp(name + length, ".cfg") == 0))
            return entry;
        sp_spelling_offer(&spelling, entry->name);
    }
    sp_error_set(error, SPINPASS_BAD_INPUT,
                 "there is no example '%s'; did you mean '%s'? `spinpass new` lists them all", name, spelling.nearest);
    return NULL;
}

static bool write_example(sp_task *task) {
    sp_error *error = &task->error;
    const embedded_config *entry = find_example(task->config_path, error);
    if (!entry)
        return false;
    char *path =
        task->job->output ? sp_format(error, "%s", task->job->output) : sp_format(error, "%s.cfg", entry->name);
    const bool written = path && sp_file_write_new(path, entry->text, error);
    if (written)
        json_object_set_new(task->result.report, "file", sp_json_text(path));
    free(path);
    return written;
}

bool sp_command_new(sp_task *task) {
    return task->config_path ? write_example(task) : list_examples(task);
}
