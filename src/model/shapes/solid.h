// The leaves of a shape, each in its own coordinates.
#pragma once

#include "model/shapes/shape.h"

// A point on the boundary belongs to the solid, however its position was rounded.
#define SP_SLACK 1e-10

// origin + t direction. It grazes a corner or a face that it passes within `margin`.
typedef struct {
    sp_vector origin, direction;
    double margin;
} sp_line;

// The t from `from` to `to`; empty unless from < to.
typedef struct {
    double from, to;
} sp_chord;

// Each kind of solid begins with this.
typedef struct sp_solid sp_solid;
struct sp_solid {
    // Gives the ends of the line's chords, in ascending order, and returns their number. Sets `grazes` if rounding may
    // have decided on which side of a face the line runs.
    int (*cross)(const sp_solid *solid, const sp_line *line, double *ends, bool *grazes);
    bool (*contains)(const sp_solid *solid, sp_vector point);
    double (*reach)(const sp_solid *solid, sp_vector direction); // the largest direction . r; NULL if it has no bounds
    void (*release)(sp_solid *solid);                            // what it holds; may be NULL
    int most_ends;
    bool ragged; // its surface is estimated in pieces, which do not quite meet
};

sp_solid *sp_convex_read(const sp_setting *shape, sp_error *error);
sp_solid *sp_prism_read(const sp_setting *shape, sp_error *error);
sp_solid *sp_voxels_read(const sp_setting *shape, const sp_grid *mesh, sp_warnings *warnings, sp_error *error);

// A surface is turned as it is read, so that its coordinates are along the sample's `axes`.
sp_solid *sp_surface_read(const sp_setting *shape, const sp_vector axes[3], sp_error *error);

// Of a line along x, y or z.
static inline int sp_line_axis(const sp_line *line) {
    return (line->direction.c[1] != 0) + 2 * (line->direction.c[2] != 0);
}

static inline bool sp_is_below(sp_vector point, sp_vector normal, double distance) {
    return sp_vector_dot(normal, point) <= distance + SP_SLACK / 2 * fabs(distance);
}

// The part of a chord in the half-space normal . r <= distance.
static inline sp_chord sp_chord_below(sp_chord chord, const sp_line *line, sp_vector normal, double distance) {
    const double rate = sp_vector_dot(normal, line->direction), room = distance - sp_vector_dot(normal, line->origin);
    if (fabs(rate) < 1e-13)
        return room >= -line->margin ? chord : (sp_chord){0};
    const double t = room / rate;
    if (rate > 0 && t < chord.to)
        chord.to = t;
    if (rate < 0 && t > chord.from)
        chord.from = t;
    return chord;
}

// Appends a chord's ends, unless it is empty, and returns the new count.
static inline int sp_chord_append(sp_chord chord, double *ends, int count) {
    if (chord.from < chord.to) {
        ends[count++] = chord.from;
        ends[count++] = chord.to;
    }
    return count;
}

static inline int sp_compare_ends(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}
