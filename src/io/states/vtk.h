// VTK's XML files, as ParaView reads them. Lengths are metres from the centre of the sample.
#pragma once

#include "model/geometry/grid.h"

#include <stdio.h>

// A lattice is points, in the order of an OVF file. A mesh is a rectilinear grid, with a sheet of vacuum for each
// spacer. `fills` is NULL unless the mesh has cut cells.
const char *sp_vtk_extension(const sp_grid *grid);
void sp_vtk_write(FILE *stream, const sp_grid *grid, const double *m, const double *fills,
                  double energy_above_initial_J);

// A .pvd file, which lists such files by time. A name is relative to it, and must need no escapes in XML.
void sp_vtk_series_begin(FILE *stream);
void sp_vtk_series_add(FILE *stream, double time, const char *name);
void sp_vtk_series_end(FILE *stream);
