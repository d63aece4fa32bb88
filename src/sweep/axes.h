// The keys that a sweep varies, and the grid of its points. The first key changes fastest.
#pragma once

#include "config/limits.h"

enum { SP_MOST_AXES = 6, SP_MOST_POINTS = 10000, SP_MOST_COLUMNS = 24, SP_MOST_TRIALS = 60 };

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
    bool sought;    // the one axis has the two ends of a range, and then the values that were tried for a target
    sp_axis columns[SP_MOST_COLUMNS]; // of a table. Its first gives the first axis, and the others follow that
    int column_count;
    bool scattered; // the first column neither rises nor falls throughout, so no row is another's neighbour
} sp_axes;

// From the job's --table and each --vary. Whether or not it fails, the axes must be freed.
bool sp_axes_read(sp_axes *axes, const sp_config *config, const spinpass_job *job, sp_error *error);
void sp_axes_free(sp_axes *axes);

static inline bool sp_takes_whole_numbers(const sp_option *option) {
    return option->type == SP_OPTION_INTEGER || option->type == SP_OPTION_SIGN;
}

// Takes in what a key means for its axis or column, and for the sweep.
void sp_axes_note_key(sp_axes *axes, sp_axis *axis, const char *key, const sp_option *option);

// The most points that there will be.
static inline int sp_axes_room(const sp_axes *axes) {
    return axes->sought ? SP_MOST_TRIALS : axes->points;
}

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

// The point after another, in the order of the grid or of the values; -1 after the last. The first is 0.
int sp_axes_after(const sp_axes *axes, int point);

enum { SP_MOST_KEYS = 4, SP_MOST_ASSIGNMENTS = SP_MOST_KEYS * SP_MOST_AXES + SP_MOST_COLUMNS };

typedef struct {
    char texts[SP_MOST_ASSIGNMENTS][300], *list[SP_MOST_ASSIGNMENTS];
    double slopes[SP_MOST_ASSIGNMENTS]; // of each value, by that on the first axis
    int count;
} sp_assignments;

// KEY=VALUE for every key at a point, but with this value on the first axis.
void sp_axes_assign(const sp_axes *axes, int point, double first_value, sp_assignments *assignments);

// The same as a phrase for messages.
sp_label sp_axes_describe(const sp_axes *axes, int point);

// columns.c

bool sp_columns_read(sp_axes *axes, const sp_config *config, const char *path, sp_error *error);

// At a point, but with this value on the first axis. Between the rows it goes in straight lines.
double sp_column_value(const sp_axes *axes, int column, int point, double first_value, double *slope);
