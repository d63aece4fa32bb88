// What the files that are compiled for each precision offer one another.
#pragma once

#include "cuda/device.cuh"
#include "site/precision.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <math.h>
#include <string.h>

#define VARIANT FOR_REAL(single_precision, double_precision)
#if SP_COMPONENTS == 4
#define SPINS four_components
#define SPINS_VARIANT for_four
#else
#define SPINS three_components
#define SPINS_VARIANT for_three
#endif

// The physics gets a namespace for each precision and number of components, since all end up in one module.
namespace VARIANT {
#include "cuda/lanes.cuh"

inline namespace SPINS {
#include "site/leg.h"
#include "site/motion.h"
#include "site/sphere.h"

SITE local_terms by_kind(local_rule rule, const site_table *table, const void *job, int64_t site) {
    return rule(table, table->kind_of[site], link_set{}, job, site);
}
} // namespace SPINS

#include "site/demag_job.h"

// out = the demag field of the moments scale * in.
void demag_field(cuda_device *device, demag_reader *reader, const void *jobs, int count, const real *scale);
void demag_close(cuda_device *device);

void gram(sp_device *base, const sp_gram_job *jobs, int count, int a_fields, int b_fields, double *results);
void combine(sp_device *base, void *out, int out_fields, const void *in, int in_fields, const double *weights);

inline unsigned blocks_for(int64_t threads) {
    return (unsigned)((threads + BLOCK - 1) / BLOCK);
}
} // namespace VARIANT
