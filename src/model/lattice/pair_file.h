// Files of pairs, in our columns or in Spirit's.
#pragma once

#include "config/setting.h"
#include "model/geometry/grid.h"

// A row, in meV, with a Cartesian D, and a symmetric tensor in the order xx, yy, zz, xy, xz, yz.
enum {
    SP_FROM,
    SP_TO,
    SP_DA,
    SP_DB,
    SP_DC,
    SP_J,
    SP_DX,
    SP_DY,
    SP_DZ,
    SP_BIQUADRATIC,
    SP_TENSOR,
    SP_PAIR_VALUES = SP_TENSOR + 6
};

// In Spirit's tables a row `adds` to the earlier ones for its pair. Returning false, with an error, ends the reading.
typedef bool sp_pair_taker(void *context, const double *row, bool adds, sp_origin origin, sp_error *error);

bool sp_pair_file_read(const sp_setting *path, const sp_grid *grid, sp_pair_taker *take, void *context,
                       sp_warnings *warnings, sp_error *error);
