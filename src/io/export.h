// A path read back from its result folder, an image at a time, and written for other programs.
#pragma once

#include "io/path_files.h"

#define SP_CHAIN_FILE "chain.ovf"
#define SP_SERIES_FILE "path.pvd"
#define SP_SERIES_FOLDER "vtk"

typedef struct {
    double distance_rad, energy_above_initial_J;
} sp_saved_image;

typedef struct {
    const char *folder;
    const sp_problem *problem;
    sp_saved_image *images; // to be released with free, even after a failure
    int count;
} sp_saved_path;

bool sp_saved_path_open(sp_saved_path *path, const char *folder, const sp_problem *problem, sp_error *error);

// A host field, to be released with free.
double *sp_saved_path_image(const sp_saved_path *path, int image, sp_error *error);

// Each writes into `folder`.
bool sp_export_ovf(const sp_saved_path *path, const char *folder, sp_error *error);
bool sp_export_vtk(const sp_saved_path *path, const char *folder, sp_error *error);
