// Tables of numbers, as CSV.
#pragma once

#include "formats/file.h"

// If this succeeds, sp_file_commit must follow.
bool sp_csv_create(sp_file *table, const char *folder, const char *name, const char *header, sp_error *error);

// 17 digits give back the same double. A figure that was not computed leaves its cell empty.
void sp_csv_row(const sp_file *table, const double *values, int count);
