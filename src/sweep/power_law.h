// Near its end a barrier goes as a power of the distance from there: 3/2 at a fold, and 2 at a symmetric point.
#pragma once

#include <math.h>

// Where the power law through three barriers vanishes; NAN unless that power lies between 1 and 4.
static inline double sp_power_law_zero(const double x[3], const double barriers[3]) {
    double low = 1, high = 4, zeros[2] = {NAN, NAN};
    for (int halving = 0; halving < 50; halving++) {
        const double power = (low + high) / 2;
        for (int k = 0; k < 2; k++) // the root of a barrier is a straight line
            zeros[k] = x[0] + (x[0] - x[k + 1]) / (pow(barriers[k + 1] / barriers[0], 1 / power) - 1);
        if (fabs(zeros[0] - x[0]) > fabs(zeros[1] - x[0]))
            low = power;
        else
            high = power;
    }
    return low > 1 && high < 4 && barriers[1] > barriers[0] ? zeros[0] : NAN;
}
