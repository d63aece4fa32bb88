// What lies behind a spinpass_problem.
#pragma once

#include "solve/device/fields.h"

struct spinpass_problem {
    sp_problem problem;
    sp_solver *solver;
    int64_t *places; // of each site in an array
    double *host;    // a field on its way to or from the device
    sp_block work;   // as large as any call has needed
    sp_error error;
};
