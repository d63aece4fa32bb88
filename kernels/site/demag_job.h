// Where the demag convolution reads and writes, for the operations that need it.
#pragma once

#include "backend.h"
#include "site/precision.h"

typedef struct {
    const real *in;
    real *out;
} demag_job;

typedef demag_job demag_reader(const void *jobs, int index);

static inline demag_job demag_of_state(const void *jobs, int index) {
    const sp_evaluate_job *job = (const sp_evaluate_job *)jobs + index;
    const demag_job fields = {(const real *)job->m, (real *)job->gradient};
    return fields;
}

static inline demag_job demag_of_stage(const void *jobs, int index) {
    return demag_of_state(&((const sp_advance_job *)jobs)[index].at, 0);
}

static inline demag_job demag_of_change(const void *jobs, int index) {
    const sp_hessian_job *job = (const sp_hessian_job *)jobs + index;
    const demag_job fields = {(const real *)job->v, (real *)job->out};
    return fields;
}
