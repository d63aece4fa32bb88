#include "api/task/arrays.h"

#include "api/task/job.h"
#include "formats/file.h"
#include "formats/ovf.h"
#include "model/geometry/spin.h"

#include <string.h>

void sp_array_shape(const sp_grid *grid, int shape[4]) {
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = sp_grid_file_nodes(grid, axis);
    shape[3] = sp_grid_components(grid);
}

void sp_array_from_field(const sp_grid *grid, const double *field, double *array) {
    const int components = sp_grid_components(grid);
    for (int64_t site = 0; site < grid->sites; site++) {
        double *vector = array + components * sp_array_place(grid, site);
        for (int c = 0; c < components; c++)
            vector[c] = field[c * grid->sites + site];
    }
}

// A job holds an array as the OVF file that a result's inputs/ will have. It has no step sizes, and so takes the
// sample's. A checkpoint's fingerprint depends on every byte.
static sp_input as_ovf(const char *name, const int shape[4], const double *values, sp_error *error) {
    static const char end[] = "\n# End: Data Binary 8\n# End: Segment\n";
    const size_t vector_bytes = shape[3] * sizeof *values;
    char start[320];
    const size_t header =
        snprintf(start, sizeof start,
                 "# OOMMF OVF 2.0\n# Segment count: 1\n# Begin: Segment\n# Begin: Header\n# meshtype: rectangular\n"
                 "# meshunit: m\n# valuedim: %d\n# xnodes: %d\n# ynodes: %d\n# znodes: %d\n# End: Header\n"
                 "# Begin: Data Binary 8\n",
                 shape[3], shape[0], shape[1], shape[2]);
    const size_t size = header + sizeof(double) + vector_bytes * shape[0] * shape[1] * shape[2] + strlen(end);
    const sp_input file = {sp_format(error, "%s", name), sp_allocate(size + 1, 1, error), size};
    if (!file.data)
        return file;
    char *next = mempcpy(mempcpy(file.data, start, header), &(double){SP_OVF_CHECK_8}, sizeof(double));
    for (int64_t z = 0; z < shape[2]; z++)
        for (int64_t y = 0; y < shape[1]; y++)
            for (int64_t x = 0; x < shape[0]; x++)
                next = mempcpy(next, values + shape[3] * (z + shape[2] * (y + shape[1] * x)), vector_bytes);
    memcpy(next, end, sizeof end);
    return file;
}

static void free_file(const sp_input *file) {
    free(file->path);
    free(file->data);
}

// The one of that name, or else a new and empty one.
static sp_input *place_for(sp_held_files *arrays, const char *name, sp_error *error) {
    sp_input *earlier = sp_held_file(*arrays, name);
    sp_input *longer = earlier ? NULL : sp_reallocate(arrays->files, arrays->count + 1, sizeof *longer, error);
    if (!longer)
        return earlier;
    arrays->files = longer;
    longer[arrays->count] = (sp_input){0};
    return &longer[arrays->count++];
}

static bool is_array(const char *name, const int shape[4], const double *values, sp_error *error) {
    if (!name || !*name || !shape || !values)
        return sp_fail(error, SPINPASS_BAD_INPUT, "an array needs a name, a shape and values");
    return (shape[0] > 0 && shape[1] > 0 && shape[2] > 0 && (shape[3] == 1 || shape[3] == 3 || shape[3] == 4) &&
            (double)shape[0] * shape[1] * shape[2] * shape[3] <= SP_MAX_NUMBERS) ||
           sp_fail(
               error, SPINPASS_BAD_INPUT,
               "%s: an array cannot have the shape (%d, %d, %d, %d); give the nodes along x, y and z, and 1, 3 or 4 "
               "components, with at most %.2g numbers in all",
               name, shape[0], shape[1], shape[2], shape[3], SP_MAX_NUMBERS);
}

spinpass_status spinpass_job_array(spinpass_job *job, const char *name, const int shape[4], const double *values) {
    sp_error *error = &job->error;
    *error = (sp_error){0};
    if (!is_array(name, shape, values, error))
        return error->status;
    const sp_input file = as_ovf(name, shape, values, error);
    sp_input *place = file.path && file.data ? place_for(&job->arrays, name, error) : NULL;
    free_file(place ? place : &file);
    if (place)
        *place = file;
    return error->status;
}

void sp_arrays_free(sp_held_files *arrays) {
    for (int k = 0; k < arrays->count; k++)
        free_file(&arrays->files[k]);
    free(arrays->files);
    *arrays = (sp_held_files){0};
}
