// The numbers that a key accepts. What no magnet has, by orders of magnitude, was written in another unit.
#pragma once

#include "config/setting.h"

typedef struct {
    double least, most;   // of the size of a number that is not 0, in the dimension's own unit
    const char *usual[3]; // the units that a number beyond them may have been meant in
} sp_limits;

sp_limits sp_limits_of(sp_dimension dimension);

// The option's own range, within its dimension's limits.
sp_range sp_option_range(const sp_option *option);

// Its dimension's least size, or 0 for a vector, whose components may be all but 0 from rounding.
double sp_option_least(const sp_option *option);

// What is wrong with a number for this option, and the remedy; empty if nothing is.
sp_label sp_option_objection(const sp_option *option, double value);
