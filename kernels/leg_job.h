// A state on a leg of a first guess, as a job for the back ends. site/leg.h has the formulas.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SP_ROTATION,   // all spins turn at once
    SP_PLANE,      // a flat front replaces one state by the other
    SP_SLAB,       // two such fronts move apart, as they must along a periodic axis
    SP_BALL,       // a round one grows or shrinks
    SP_EXIT,       // the texture of one state is carried out of the sample
    SP_TO_DEFECT,  // it is carried to a weak place, and shrinks there as in a rotation
    SP_OUT_AND_IN, // each state has a texture: the one leaves, and the other enters by the same way
    SP_UNWINDING,  // it loses its winding at one point of its rim, and then shrinks
    SP_CARRY,      // both states hold one texture, which is carried from one place to the other
} sp_leg_kind;

// Which way round spins turn where the two states are nearly opposite, relative to a front's normal and to the axis.
typedef enum {
    SP_ACROSS, // by the `angle` about the axis from the normal: a Neel wall at 0, and a Bloch wall at a right angle
    SP_FIXED,  // the same from the leg's own normal, though the front is curved
    SP_VORTEX, // along the normal on one side of the centre and against it on the other, with a core between
    SP_CURL,   // round the axis
    SP_PATTERN,
} sp_sense;

// Lengths are in steps between neighbouring sites.
typedef struct {
    void *out;
    const void *states[2]; // from, and to
    const void *signs;     // of the sublattices, in a field's first component
    const void *offsets;   // from the centre to each site
    const void *pattern;   // gives each spin its way round; may be NULL
    sp_leg_kind kind;
    double t; // the part of the way

    double place, per_width; // the front is place - per_width * (a site's place along its way) widths past that site
    double outwards;         // -1 if a slab or a ball shrinks, else 1
    double axis[3], normal[3];
    sp_sense sense;
    double cosine, sine; // of the sense's angle

    int textured;     // the state whose texture leaves or unwinds
    int shifts[2][3]; // of each state, in cells
    bool periodic[3];
} sp_leg_job;

// A site takes part in a change if |from - to|^2 / 4 exceeds this.
#define SP_CHANGES 1e-3

#ifdef __CUDACC__
#define SP_EVERYWHERE __host__ __device__ inline
#else
#define SP_EVERYWHERE static inline
#endif

// The site from which a shift by whole cells leads to this one; -1 if that lies outside the grid.
SP_EVERYWHERE int64_t sp_before_shift(const int cells[3], const bool periodic[3], int64_t site, const int shift[3]) {
    int rest = (int)site, span = 1; // within SP_MAX_NUMBERS
    for (int axis = 0; axis < 3; rest /= cells[axis], span *= cells[axis++]) {
        const int cell = rest % cells[axis];
        int before = cell - shift[axis];
        if (before < 0 || before >= cells[axis]) {
            if (!periodic[axis])
                return -1;
            before = (before % cells[axis] + cells[axis]) % cells[axis];
        }
        site += (int64_t)(before - cell) * span;
    }
    return site;
}

// Where a shift finds no magnet, ever shorter ones are tried.
SP_EVERYWHERE void sp_shorten_shift(int shift[3]) {
    for (int axis = 0; axis < 3; axis++)
        shift[axis] = shift[axis] * 7 / 8;
}
