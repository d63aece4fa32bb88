// `--check-mesh`: the same path on cells of half the size.
#pragma once

#include "api/task/resume.h"

// Refuses a sample that has no finer mesh.
bool sp_mesh_check_applies(sp_task *task);

// Adds `mesh_check` to the report. This closes the task's solver. If it is interrupted, the result stands, and its
// checkpoint has both the answer and the finer run.
bool sp_mesh_check(sp_resumable *folder, const sp_path *path);

// The same for the path that decides a lifetime, with that path's lifetime on both meshes. It keeps no checkpoint.
bool sp_mesh_check_lifetime(sp_task *task, const sp_paths *paths, const sp_landscape *landscape);
