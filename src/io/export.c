#include "io/export.h"

#include "formats/file.h"
#include "formats/table.h"
#include "io/states/ovf_write.h"
#include "io/states/vtk.h"
#include "model/states/states.h"

#include <stdlib.h>

static bool take_image(void *context, const double *values, int line, sp_error *error) {
    sp_saved_path *path = context;
    if (values[0] != path->count)
        return sp_fail(error, SPINPASS_BAD_INPUT,
                       "%s/" SP_PATH_TABLE ":%d: expected image %d; put the rows back in the order of `image`",
                       path->folder, line, path->count);
    sp_saved_image *images = sp_reallocate(path->images, path->count + 1, sizeof *images, error);
    if (!images)
        return false;
    path->images = images;
    images[path->count++] = (sp_saved_image){values[1], values[2]};
    return true;
}

bool sp_saved_path_open(sp_saved_path *path, const char *folder, const sp_problem *problem, sp_error *error) {
    static const sp_column columns[] = {{.name = "image", .required = true},
                                        {.name = "distance_rad", .required = true},
                                        {.name = "energy_above_initial_J", .required = true}};
    *path = (sp_saved_path){.folder = folder, .problem = problem};
    size_t size = 0;
    char *name = sp_format(error, "%s/" SP_PATH_TABLE, folder), *text = name ? sp_file_read(name, &size, error) : NULL;
    const bool read =
        text &&
        sp_table_read(&(sp_table_reader){columns, 3, take_image, .context = path}, text, size, name, &(sp_warnings){0},
                      error) &&
        (path->count > 0 || sp_fail(error, SPINPASS_BAD_INPUT, "%s lists no images; repeat the run", name));
    free(name);
    free(text);
    return read;
}

double *sp_saved_path_image(const sp_saved_path *path, int image, sp_error *error) {
    char *name = sp_format(error, "%s/" SP_IMAGE_FILE, path->folder, image);
    double *m = name ? sp_problem_read_state(path->problem, name, &(sp_warnings){0}, error) : NULL;
    free(name);
    return m;
}

bool sp_export_ovf(const sp_saved_path *path, const char *folder, sp_error *error) {
    sp_file file;
    if (!sp_file_create(&file, folder, SP_CHAIN_FILE, error))
        return false;
    sp_ovf_begin(file.stream, path->count);
    for (int image = 0; image < path->count && error->status == SPINPASS_OK; image++) {
        double *m = sp_saved_path_image(path, image, error);
        if (m)
            sp_ovf_add_segment(file.stream, path->problem, m, "m", "1");
        free(m);
    }
    return sp_file_commit(&file, error);
}

static void add_to_series(FILE *series, const sp_saved_path *path, int image, const double *fills, const char *folder,
                          sp_error *error) {
    const sp_grid *grid = &path->problem->grid;
    char name[64];
    snprintf(name, sizeof name, SP_SERIES_FOLDER "/image_%03d.%s", image, sp_vtk_extension(grid));
    sp_vtk_series_add(series, path->images[image].distance_rad, name);
    double *m = sp_saved_path_image(path, image, error);
    sp_file file;
    if (m && sp_file_create(&file, folder, name, error)) {
        sp_vtk_write(file.stream, grid, m, fills, path->images[image].energy_above_initial_J);
        sp_file_commit(&file, error);
    }
    free(m);
}

bool sp_export_vtk(const sp_saved_path *path, const char *folder, sp_error *error) {
    sp_file series;
    if (!sp_file_create(&series, folder, SP_SERIES_FILE, error))
        return false;
    double *fills = path->problem->hamiltonian.has_cut_cells ? sp_fills_of(path->problem, error) : NULL;
    sp_vtk_series_begin(series.stream);
    for (int image = 0; image < path->count && error->status == SPINPASS_OK; image++)
        add_to_series(series.stream, path, image, fills, folder, error);
    free(fills);
    sp_vtk_series_end(series.stream);
    return sp_file_commit(&series, error);
}
