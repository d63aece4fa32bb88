// Random numbers that depend only on a seed, a site and a step, so that a run repeats however it is shared out.
#pragma once

#include "site/vector.h"

SITE void mix(words *a, words *b, int bits) {
    *a += *b;
    *b = (*b << bits | *b >> (32 - bits)) ^ *a;
}

// Threefry 4x32 with 12 rounds (Salmon, Moraes, Dror and Shaw, SC11), which turns a counter into random bits.
SITE void threefry(words x[4], uint32_t seed, uint32_t stream) {
    const int bits[8][2] = {{10, 26}, {11, 21}, {13, 27}, {23, 5}, {6, 20}, {17, 11}, {25, 10}, {18, 20}};
    const uint32_t key[5] = {seed, stream, 0, 0, 0x1BD11BDAU ^ seed ^ stream};
    x[0] += key[0];
    x[1] += key[1];
    UNROLLED for (int group = 1; group <= 3; group++) {
        UNROLLED for (int k = 0; k < 4; k++) {
            const int *turns = bits[(4 * (group - 1) + k) % 8];
            mix(&x[0], &x[k % 2 ? 3 : 1], turns[0]);
            mix(&x[2], &x[k % 2 ? 1 : 3], turns[1]);
        }
        UNROLLED for (int k = 0; k < 4; k++) x[k] += key[(group + k) % 5] + (k == 3 ? group : 0);
    }
}

// Between 0 and 1, and never 0.
SITE lanes uniform(words bits) {
    return (lanes_of_words(bits >> 1) + (real)0.5) * (real)0x1p-31;
}

// Three standard normal numbers, by Box and Muller's transformation.
SITE vec gaussian(uint32_t seed, uint32_t stream, uint64_t step, int64_t site) {
    words x[4] = {words_from((uint32_t)site), words_of(0), words_of((uint32_t)step), words_of((uint32_t)(step >> 32))};
    threefry(x, seed, stream);
    const lanes radius = lanes_sqrt((real)-2 * lanes_log(uniform(x[0]))), angle = (real)(2 * M_PI) * uniform(x[1]);
    return vec_of(radius * lanes_cos(angle), radius * lanes_cos(angle - (real)M_PI_2),
                  lanes_sqrt((real)-2 * lanes_log(uniform(x[2]))) * lanes_cos((real)(2 * M_PI) * uniform(x[3])));
}
