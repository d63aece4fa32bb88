// The keys that a sweep varies, and the grid of its points. The first key changes fastest.
#pragma once

#include "config/setting.h"

enum { SP_MOST_AXES = 6, SP_MOST_POINTS = 10000 };

typedef struct {
    char keys[256];   // one, or several that take the same value, with commas between them
    const char *unit; // NULL for a pure number
    bool whole;
    double *values;
    int count, stride;
} sp_axis;

typedef struct {
    sp_axis axes[SP_MOST_AXES];
    int count, points;
    bool continues; // a point can start from another's path: no key is one of the first guess or of the solver
    bool resizes;   // a key may change the memory that a point needs
} sp_axes;

// Each text is KEY=START:STOP:COUNT or KEY=A,B,C. Whether or not it fails, the axes must be freed.
bool sp_axes_read(sp_axes *axes, const sp_config *config, char *const *texts, int count, sp_error *error);
void sp_axes_free(sp_axes *axes);

// How often a key is varied.
int sp_axes_count_key(const sp_axes *axes, const char *key);

static inline int sp_axis_place(const sp_axis *axis, int point) {
    return point / axis->stride % axis->count;
}

static inline double sp_axis_value(const sp_axis *axis, int point) {
    return axis->values[sp_axis_place(axis, point)];
}

// A side is twice an axis, plus 1 for the way up it. -1 if the grid ends there.
int sp_axes_neighbour(const sp_axes *axes, int point, int side);

enum { SP_MOST_ASSIGNMENTS = 24 };

typedef struct {
    char texts[SP_MOST_ASSIGNMENTS][300], *list[SP_MOST_ASSIGNMENTS];
    int count;
} sp_assignments;

// KEY=VALUE for every key at a point, but with this value on the first axis.
void sp_axes_assign(const sp_axes *axes, int point, double first_value, sp_assignments *assignments);

// The same as a phrase for messages.
sp_label sp_axes_describe(const sp_axes *axes, int point);
