// Fields from OVF files, brought onto the sample's grid.
#pragma once

#include "config/setting.h"
#include "formats/ovf.h"
#include "model/grid.h"

typedef enum { SP_KEEP_NODES, SP_RESAMPLE_NEAREST, SP_RESAMPLE_LINEAR } sp_resampling;

// A host field of unit and zero vectors, to be released with free. `name` stands for the file in messages.
double *sp_field_from_segment(const sp_ovf_segment *segment, const sp_grid *grid, sp_resampling resampling,
                              const char *name, sp_warnings *warnings, sp_error *error);

// The same for a group with the keys path, segment and resample; `method` applies if it asks to be resampled.
double *sp_field_from_setting(const sp_setting *group, const sp_grid *grid, sp_resampling method, sp_warnings *warnings,
                              sp_error *error);

// Parses one of the files that a setting names.
bool sp_setting_ovf(const sp_setting *setting, int input, sp_ovf *ovf, sp_error *error);
