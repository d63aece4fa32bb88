// Fields from OVF files, brought onto the sample's grid.
#pragma once

#include "config/setting.h"
#include "formats/ovf.h"
#include "model/geometry/spin.h"

typedef enum { SP_KEEP_NODES, SP_RESAMPLE_NEAREST, SP_RESAMPLE_LINEAR } sp_resampling;

static inline sp_resampling sp_resampling_of(const sp_setting *group, sp_resampling method) {
    return sp_setting_flag(group, "resample") ? method : SP_KEEP_NODES;
}

// A host field of unit and zero vectors, to be released with free. `name` stands for the file in messages.
// A fourth component is 0 if the file lacks it, and is dropped if the grid does.
double *sp_field_from_segment(const sp_ovf_segment *segment, const sp_grid *grid, sp_resampling resampling,
                              const char *name, sp_warnings *warnings, sp_error *error);

// The same for a group with the keys path, segment and resample; `method` applies if it asks to be resampled.
// A shape's file may be scalar.
double *sp_field_from_setting(const sp_setting *group, const sp_grid *grid, sp_resampling method, sp_warnings *warnings,
                              sp_error *error);

// The share of each of a shape file's own nodes that is filled, to be released with free.
float *sp_field_shares(const sp_setting *shape, const sp_grid *grid, int nodes[3], sp_warnings *warnings,
                       sp_error *error);

// As sp_field_from_segment, for the first segment of a file, which is not resampled.
double *sp_field_from_file(const char *path, const sp_grid *grid, sp_warnings *warnings, sp_error *error);

// A host field of the grid's spins on so many cells, stretched over this grid. Only a grid with one site in a cell may
// have others.
double *sp_field_stretch(const double *m, const int cells[3], const sp_grid *grid, sp_error *error);

bool sp_segment_has_nodes_of(const sp_ovf_segment *segment, const sp_grid *grid);

// These fail as sp_field_from_segment and sp_field_from_setting would, but make no field.
bool sp_segment_fits(const sp_ovf_segment *segment, const sp_grid *grid, sp_resampling resampling, const char *name,
                     sp_error *error);
bool sp_field_setting_fits(const sp_setting *group, const sp_grid *grid, sp_error *error);

// Parses one of the files that a setting names, as sp_ovf_parse does.
bool sp_setting_ovf(const sp_setting *setting, int input, int components, sp_ovf *ovf, sp_error *error);
