// The command `export`: the path of a result folder, in the formats of other programs.
#include "api/task/task.h"

#include "io/export.h"

typedef struct {
    const char *name;
    const char *files[3]; // at the top of the folder; the first is the one to open
    bool (*write)(const sp_saved_path *path, const char *folder, sp_error *error);
} format;

static const format formats[] = {
    [SP_FORMAT_VTK] = {"vtk", {SP_SERIES_FILE, SP_SERIES_FOLDER}, sp_export_vtk},
    [SP_FORMAT_OVF] = {"ovf", {SP_CHAIN_FILE}, sp_export_ovf},
};

bool sp_command_export(sp_task *task) {
    const format *chosen = &formats[task->job->format];
    const char *folder = task->config_path;
    sp_error *error = &task->error;
    sp_saved_path path = {0};
    const bool done = sp_task_extend_run(task, chosen->files, 0, (sp_workload){.kind = SP_NO_SOLVER}) &&
                      sp_saved_path_open(&path, folder, &task->problem, error) &&
                      chosen->write(&path, task->output.draft, error) &&
                      sp_output_commit_extension(&task->output, error);
    json_object_update_new(task->result.report, json_pack("{ss ss si}", "export_format", chosen->name, "file",
                                                          chosen->files[0], "images", path.count));
    free(path.images);
    return done;
}
