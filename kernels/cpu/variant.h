// What the files that are compiled for each precision and instruction set offer one another.
#pragma once

#include "cpu/lanes.h"
#include "cpu/share.h"
#include "site/demag_job.h"

#define cpu_demag_field CPU_NAME(sp_cpu_demag_field)
#define cpu_demag_close CPU_NAME(sp_cpu_demag_close)
#define cpu_gram CPU_NAME(sp_cpu_gram)
#define cpu_combine CPU_NAME(sp_cpu_combine)

// out = the demag field of the moments scale * in.
void cpu_demag_field(cpu_device *device, demag_reader *reader, const void *jobs, int count, const real *scale);
void cpu_demag_close(cpu_device *device);

void cpu_gram(sp_device *base, const sp_gram_job *jobs, int count, int a_fields, int b_fields, double *results);
void cpu_combine(sp_device *base, void *out, int out_fields, const void *in, int in_fields, const double *weights);

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}
