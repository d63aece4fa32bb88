#include "io/folder/output.h"

#include "formats/file.h"
#include "formats/tree.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool owns(const sp_output *output, const char *name) {
    return sp_record_has(&output->record, name);
}

static bool remove_if_owned(const void *context, const FTSENT *entry, const char *name, sp_error *error) {
    const sp_output *output = context;
    const bool kept = entry->fts_info == FTS_DP ? sp_folder_has(output->draft, name)
                                                : output->keeps_checkpoint && strcmp(name, SP_CHECKPOINT_FILE) == 0;
    return !kept && owns(output, name) && sp_tree_remove_entry(output, entry, name, error);
}

static bool refuse_if_owned(const void *context, const FTSENT *entry, const char *name, sp_error *error) {
    const sp_output *output = context;
    if (owns(output, name) && entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
        sp_error_set(error, SPINPASS_BAD_INPUT,
                     "%s already holds results; replace them with --force, %sor name another folder with -o",
                     output->folder, owns(output, SP_CHECKPOINT_FILE) ? "continue their run with --resume, " : "");
    return owns(output, name);
}

// For an entry of the draft.
static bool make_place(const void *context, const FTSENT *entry, const char *name, sp_error *error) {
    const sp_output *output = context;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", output->folder, name);
    return entry->fts_info == FTS_DP ||
           (sp_record_add(&output->record, name, error) && (entry->fts_info != FTS_D || sp_folder_create(path, error)));
}

static bool move_out_of_draft(const sp_output *output, const char *name, sp_error *error) {
    char *from = sp_format(error, "%s/%s", output->draft, name), *to = sp_format(error, "%s/%s", output->folder, name);
    const bool moved = from && to && (rename(from, to) == 0 || sp_system_failed("write", to, error));
    free(from);
    free(to);
    return moved;
}

static bool move_unless_last(const void *output, const FTSENT *entry, const char *name, sp_error *error) {
    return entry->fts_info == FTS_D || entry->fts_info == FTS_DP || strcmp(name, SP_RESULT_FILE) == 0 ||
           strcmp(name, SP_CHECKPOINT_FILE) == 0 || move_out_of_draft(output, name, error);
}

// Cuts the last name off a path. False if nothing is left.
static bool cut_last_name(char *path) {
    char *slash = strrchr(path, '/');
    *(slash ? slash : path) = '\0';
    return *path != '\0';
}

static bool create_folder(sp_output *output, sp_error *error) {
    char existing[PATH_MAX];
    snprintf(existing, sizeof existing, "%s", output->folder);
    struct stat status;
    while (stat(existing, &status) != 0 && cut_last_name(existing))
        continue;
    output->existed = strlen(existing);
    if (*existing && !S_ISDIR(status.st_mode))
        return sp_fail(error, SPINPASS_BAD_INPUT, "%s is a file; name a folder for the results with -o", existing);
    return sp_folder_create(output->folder, error);
}

static const char *other_remedy(const sp_output *output) {
    return output->extends ? "" : ", or name another folder with -o";
}

static bool lock(sp_output *output, sp_error *error) {
    return sp_record_open(&output->record, output->folder, error) ||
           sp_fail(error, SPINPASS_BAD_INPUT, "%s is in use by another run; wait for it%s", output->folder,
                   other_remedy(output));
}

bool sp_output_names_are_free(const sp_output *output, const char *const *names, sp_error *error) {
    for (; *names; names++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", output->folder, *names);
        struct stat status;
        if (lstat(path, &status) == 0 && !owns(output, *names))
            return sp_fail(error, SPINPASS_BAD_INPUT,
                           "%s is in the way, and %s replaces only what spinpass wrote there; move it%s", path,
                           output->extends ? "this command" : "even --force", other_remedy(output));
    }
    return true;
}

static bool name_paths(sp_output *output, const char *folder, sp_error *error) {
    *output = (sp_output){.folder = sp_format(error, "%s", folder),
                          .draft = sp_format(error, "%s/.spinpass-draft", folder),
                          .existed = strlen(folder)};
    return output->folder && output->draft;
}

static bool start_draft(sp_output *output, const char *const *names, sp_error *error) {
    return sp_output_names_are_free(output, names, error) && sp_tree_remove(output->draft, error) &&
           sp_folder_create(output->draft, error);
}

bool sp_output_claim(sp_output *output, const char *folder, const char *const *names, bool force, sp_error *error) {
    return name_paths(output, folder, error) && create_folder(output, error) && lock(output, error) &&
           (force || sp_tree_walk(folder, refuse_if_owned, output, error)) &&
           sp_output_names_are_free(output, (const char *[]){SP_RESULT_FILE, "config.cfg", "inputs", NULL}, error) &&
           start_draft(output, names, error);
}

bool sp_output_extend(sp_output *output, const char *folder, const char *const *names, sp_error *error) {
    const bool named = name_paths(output, folder, error);
    output->extends = true;
    return named && lock(output, error) && start_draft(output, names, error);
}

bool sp_output_commit_extension(sp_output *output, sp_error *error) {
    return sp_tree_walk(output->draft, make_place, output, error) &&
           sp_tree_walk(output->draft, move_unless_last, output, error);
}

bool sp_output_publish_checkpoint(sp_output *output, sp_error *error) {
    if (!sp_record_add(&output->record, SP_CHECKPOINT_FILE, error) ||
        !move_out_of_draft(output, SP_CHECKPOINT_FILE, error))
        return false;
    output->keeps_checkpoint = true;
    return true;
}

static bool remove_file(const sp_output *output, const char *name, sp_error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", output->folder, name);
    return !owns(output, name) || unlink(path) == 0 || errno == ENOENT || sp_system_failed("remove", path, error);
}

// result.json goes first.
static bool clear_result(sp_output *output, sp_error *error) {
    return remove_file(output, SP_RESULT_FILE, error) &&
           (output->keeps_checkpoint || remove_file(output, SP_CHECKPOINT_FILE, error)) &&
           sp_tree_walk(output->folder, remove_if_owned, output, error);
}

// An inner folder, of a point or an attempt, has a record of its own. It is on the outer one with a slash, which no
// other name has.
static bool owns_inner(const sp_output *output, const char *name) {
    char line[NAME_MAX + 2];
    snprintf(line, sizeof line, "%s/", name);
    return owns(output, line);
}

bool sp_output_owns_point(const sp_output *output, int point) {
    char name[32];
    snprintf(name, sizeof name, SP_POINT_FOLDER, point);
    return owns_inner(output, name);
}

// False without an error if there is no such folder with results. sp_output_release must follow.
static bool lock_inner(const sp_output *output, const char *name, sp_output *inner, sp_error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", output->folder, name);
    *inner = (sp_output){0};
    struct stat status;
    return owns_inner(output, name) && lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           name_paths(inner, path, error) && sp_folder_has(path, SP_RECORD_FILE) && lock(inner, error);
}

static bool remove_if_inner(const void *output, const FTSENT *entry, const char *name, sp_error *error) {
    if (entry->fts_info == FTS_D)
        sp_output_remove_inner(output, name, error);
    return false;
}

void sp_output_remove_inner(const sp_output *output, const char *name, sp_error *error) {
    sp_output inner;
    if (lock_inner(output, name, &inner, error) && sp_tree_remove(inner.draft, error) && clear_result(&inner, error) &&
        sp_tree_walk(inner.folder, remove_if_inner, &inner, error))
        sp_record_forget_earlier(&inner.record, error);
    inner.existed = strlen(output->folder); // so the folder goes too, if it holds nothing else
    sp_output_release(&inner);
}

static bool remove_if_point(const void *output, const FTSENT *entry, const char *name, sp_error *error) {
    return strcmp(name, SP_ATTEMPT_FOLDER) != 0 && remove_if_inner(output, entry, name, error);
}

static bool refuse_if_busy_point(const void *output, const FTSENT *entry, const char *name, sp_error *error) {
    sp_output point = {0};
    if (entry->fts_info == FTS_D && strcmp(name, SP_ATTEMPT_FOLDER) != 0)
        lock_inner(output, name, &point, error);
    sp_output_release(&point);
    return false;
}

bool sp_output_points_are_free(sp_output *output, int count, bool force, sp_error *error) {
    for (int k = 0; k < count; k++) {
        char name[32], path[PATH_MAX];
        snprintf(name, sizeof name, SP_POINT_FOLDER, k);
        snprintf(path, sizeof path, "%s/%s", output->folder, name);
        struct stat status;
        if (lstat(path, &status) != 0)
            continue;
        const bool ours = S_ISDIR(status.st_mode) && owns_inner(output, name);
        if (!ours || !force)
            return sp_fail(error, SPINPASS_BAD_INPUT, "%s is in the way%s, or name another folder with -o", path,
                           ours ? "; replace its results with --force"
                                : ", and even --force replaces only the points of an earlier sweep; move it");
    }
    return !force || sp_tree_walk(output->folder, refuse_if_busy_point, output, error);
}

bool sp_output_record_points(sp_output *output, int count, sp_error *error) {
    for (int k = 0; k < count; k++) {
        char name[32];
        snprintf(name, sizeof name, SP_POINT_FOLDER "/", k);
        if (!sp_record_add(&output->record, name, error))
            return false;
    }
    return true;
}

bool sp_output_clear_sweep(sp_output *output, sp_error *error) {
    return clear_result(output, error) && sp_tree_walk(output->folder, remove_if_point, output, error);
}

// The points of a sweep go when another kind of result replaces it. One that cannot is no reason to lose that result.
static bool clear_for_draft(sp_output *output, sp_error *error) {
    if (!clear_result(output, error))
        return false;
    if (owns(output, SP_SWEEP_TABLE) && !sp_folder_has(output->draft, SP_SWEEP_TABLE))
        sp_tree_walk(output->folder, remove_if_point, output, &(sp_error){0});
    return true;
}

// Each name is on the record while its file may exist.
bool sp_output_prepare(sp_output *output, const char *result_json, bool replaces_checkpoint, sp_error *error) {
    const bool has_attempt = owns_inner(output, SP_ATTEMPT_FOLDER) && sp_folder_has(output->folder, SP_ATTEMPT_FOLDER);
    return sp_file_write(output->draft, SP_RESULT_FILE, result_json, strlen(result_json), error) &&
           (!replaces_checkpoint || !sp_folder_has(output->draft, SP_CHECKPOINT_FILE) ||
            sp_tree_flush(output->draft, error)) &&
           (!output->keeps_checkpoint || sp_record_add(&output->record, SP_CHECKPOINT_FILE, error)) &&
           sp_tree_walk(output->draft, make_place, output, error) &&
           (!has_attempt || sp_record_add(&output->record, SP_ATTEMPT_FOLDER "/", error));
}

bool sp_output_install(sp_output *output, sp_error *error) {
    return clear_for_draft(output, error) && sp_tree_walk(output->draft, move_unless_last, output, error) &&
           move_out_of_draft(output, SP_RESULT_FILE, error) &&
           (!sp_folder_has(output->draft, SP_CHECKPOINT_FILE) ||
            move_out_of_draft(output, SP_CHECKPOINT_FILE, error)) &&
           sp_record_forget_earlier(&output->record, error);
}

bool sp_output_commit(sp_output *output, const char *result_json, sp_error *error) {
    return sp_output_prepare(output, result_json, output->keeps_checkpoint, error) && sp_output_install(output, error);
}

bool sp_output_update(sp_output *output, const char *const *names, sp_error *error) {
    while (*names && move_out_of_draft(output, *names, error))
        names++;
    return !*names;
}

void sp_output_release(sp_output *output) {
    if (output->record.locked)
        sp_tree_remove(output->draft, &(sp_error){0});
    sp_record_close(&output->record);
    // rmdir refuses a folder that holds anything.
    for (; output->folder && strlen(output->folder) > output->existed; cut_last_name(output->folder))
        rmdir(output->folder);
    free(output->folder);
    free(output->draft);
    *output = (sp_output){0};
}
