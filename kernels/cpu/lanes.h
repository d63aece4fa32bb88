// `lanes` on the CPU: one SIMD register of neighbouring sites, as wide as the instruction set of this compilation.
#pragma once

#include "site/precision.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__AVX512F__)
#define REGISTER_BYTES 64
#elif defined(__AVX2__)
#define REGISTER_BYTES 32
#else
#define REGISTER_BYTES 16
#endif

#define SITE static inline __attribute__((always_inline))

#define UNROLLED _Pragma("GCC unroll 8")
#define ROLLED _Pragma("GCC unroll 1")

#define LINK_COUNT(table, kind) ((kind)->link_count)

enum { LANES = REGISTER_BYTES / sizeof(real) };

typedef real lanes __attribute__((vector_size(REGISTER_BYTES)));
typedef real loose_lanes __attribute__((vector_size(REGISTER_BYTES), aligned(sizeof(real))));
typedef other_real other_lanes __attribute__((vector_size(LANES * sizeof(other_real)), aligned(sizeof(other_real))));
typedef FOR_REAL(int32_t, int64_t) lane_mask __attribute__((vector_size(REGISTER_BYTES)));
typedef uint32_t words __attribute__((vector_size(LANES * sizeof(uint32_t))));
typedef double wide_lanes __attribute__((vector_size(REGISTER_BYTES)));

// glibc's vector versions of these are several times faster, but it announces them only under -ffast-math.
#if defined(__x86_64__) && defined(__GLIBC__) && __GLIBC_MINOR__ >= 35 && !defined(__clang__)
__attribute__((simd("notinbranch"))) double atan2(double, double);
__attribute__((simd("notinbranch"))) real FOR_REAL(cosf, cos)(real);
__attribute__((simd("notinbranch"))) real FOR_REAL(expf, exp)(real);
__attribute__((simd("notinbranch"))) real FOR_REAL(logf, log)(real);
#endif

SITE lanes splat(real value) {
    return value - (lanes){0};
}

SITE lanes load(const real *from) {
    return *(const loose_lanes *)from;
}

SITE lanes load_beside(const real *from, int32_t offset) {
    return load(from + offset);
}

SITE lanes load_other(const other_real *from) {
    return __builtin_convertvector(*(const other_lanes *)from, lanes);
}

SITE void store(real *to, lanes value) {
    *(loose_lanes *)to = value;
}

SITE lanes lanes_select(lane_mask mask, lanes chosen, lanes otherwise) {
    return (lanes)((mask & (lane_mask)chosen) | (~mask & (lane_mask)otherwise));
}

// How the lanes differ from their kind: by a bit for each link that they lack, or else by a factor on each.
typedef struct {
    bool blended;
    lane_mask lacking;
    const real *factors; // (link, lane)
} link_set;

SITE link_set load_link_set(const int32_t *from) {
    typedef int32_t stored __attribute__((vector_size(LANES * sizeof(int32_t)), aligned(sizeof(int32_t))));
    return (link_set){.lacking = __builtin_convertvector(*(const stored *)from, lane_mask)};
}

SITE lanes add_if_linked(lanes sum, link_set set, int link, lanes term) {
    if (set.blended) {
        const lanes factor = load(set.factors + (int64_t)link * LANES);
        return lanes_select(factor != splat(0), sum + factor * term, sum);
    }
    return lanes_select((set.lacking & (int32_t)(1U << link % 32)) == 0, sum + term, sum);
}

SITE lanes lanes_is_positive(lanes x) {
    return lanes_select(x > splat(0), splat(1), splat(0));
}

#define EACH_LANE(expression)                                                                                          \
    real result[LANES];                                                                                                \
    _Pragma("omp simd") for (int k = 0; k < LANES; k++) result[k] = (expression);                                      \
    return load(result)

SITE lanes lanes_sqrt(lanes x) {
    EACH_LANE(FOR_REAL(sqrtf, sqrt)(x[k]));
}

SITE lanes lanes_inverse_sqrt(lanes x) {
    return (real)1 / lanes_sqrt(x);
}

SITE lanes lanes_sin(lanes x) {
    EACH_LANE(FOR_REAL(sinf, sin)(x[k]));
}

SITE lanes lanes_cos(lanes x) {
    EACH_LANE(FOR_REAL(cosf, cos)(x[k]));
}

// For y > 0. In single precision, a call to the library would take a quarter of an iteration of the band.
SITE lanes lanes_atan2(lanes y, lanes x) {
#if SP_BITS == 32
    // atan t = t + t^3 q(t^2) on [0, 1], with q fitted for the least relative error, which is 2e-8.
    const real q[] = {0.00292068867F, -0.0163679137F, 0.0432118376F, -0.0755221232F,
                      0.106660037F,   -0.142110551F,  0.199937728F,  -0.333331527F};
    const real quarter_turn = 1.57079633F;
    const lanes size = lanes_select(x < splat(0), -x, x);
    const lane_mask steep = y > size;
    const lanes t = lanes_select(steep, size, y) / lanes_select(steep, y, size), squared = t * t;
    lanes sum = splat(q[0]);
    UNROLLED for (int k = 1; k < 8; k++) {
        sum = sum * squared + q[k];
    }
    const lanes small = t + t * squared * sum, acute = lanes_select(steep, quarter_turn - small, small);
    return lanes_select(x < splat(0), 2 * quarter_turn - acute, acute);
#else
    EACH_LANE(atan2(y[k], x[k]));
#endif
}

SITE lanes lane_numbers(void) {
    EACH_LANE((real)k);
}

SITE lanes lanes_exp(lanes x) {
    EACH_LANE(FOR_REAL(expf, exp)(x[k]));
}

SITE lanes lanes_log(lanes x) {
    EACH_LANE(FOR_REAL(logf, log)(x[k]));
}

// From one offset where `way` is positive, from the other where it is negative, and from the site itself where it is 0.
SITE lanes load_either(const real *from, lanes way, int32_t positive, int32_t negative) {
    EACH_LANE(from[k + (way[k] > 0 ? positive : 0) + (way[k] < 0 ? negative : 0)]);
}

SITE words words_of(uint32_t value) {
    return value + (words){0};
}

// Counts up from lane to lane.
SITE words words_from(uint32_t first) {
    return first + __builtin_convertvector(lane_numbers(), words);
}

SITE lanes lanes_of_words(words below_two_to_31) {
    EACH_LANE((real)(int32_t)below_two_to_31[k]);
}

SITE lanes swap_pairs(lanes x) {
    lanes swapped;
    for (int k = 0; k < LANES; k++)
        swapped[k] = x[k ^ 1];
    return swapped;
}

SITE lane_mask even_lanes(void) {
    return swap_pairs(lane_numbers()) > lane_numbers();
}

// Running sums, in double, and maxima.
typedef struct {
    wide_lanes sum[MAX_SUMS];
    lanes max[MAX_MAXIMA];
} tally;

SITE void tally_add(tally *totals, int index, lanes value) {
#if SP_BITS == 32
    // Widened as a whole: GCC 12 takes half a register apart to convert it.
    typedef double widened __attribute__((vector_size(2 * REGISTER_BYTES)));
    const union {
        widened whole;
        wide_lanes half[2];
    } wide = {__builtin_convertvector(value, widened)};
    totals->sum[index] += wide.half[0] + wide.half[1];
#else
    totals->sum[index] += value;
#endif
}

SITE void tally_max(tally *totals, int index, lanes value) {
    totals->max[index] = lanes_select(value > totals->max[index], value, totals->max[index]);
}

SITE double tally_sum(const tally *totals, int index) {
    double sum = 0;
    for (int k = 0; k < REGISTER_BYTES / (int)sizeof(double); k++)
        sum += totals->sum[index][k];
    return sum;
}

SITE double tally_maximum(const tally *totals, int index) {
    real maximum = 0;
    for (int k = 0; k < LANES; k++)
        maximum = totals->max[index][k] > maximum ? totals->max[index][k] : maximum;
    return maximum;
}
