#include "sweep/axes.h"

#include "api/task/job.h"
#include "formats/decimal.h"
#include "formats/file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text;
    sp_dimension dimension;
    const sp_option *option; // of the last key
    sp_error *error;
} reader;

#define refuse(r, format, ...) sp_fail((r)->error, SPINPASS_BAD_INPUT, "--vary %.80s: " format, (r)->text, __VA_ARGS__)

static int count_of(const char *text, char mark) {
    int count = 0;
    for (; *text; text++)
        count += *text == mark;
    return count;
}

static const char *const KEYS_OF_THE_GUESS[] = {"initial", "final", "via", "path", NULL};
static const char *const KEYS_OF_SIZE[] = {"mesh.cells", "lattice.cells", "layers", "path.images", NULL};

static bool starts_with_any(const char *key, const char *const *starts) {
    while (*starts && strncmp(key, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts != NULL;
}

int sp_axes_count_key(const sp_axes *axes, const char *key) {
    int count = 0;
    for (const sp_axis *axis = axes->axes; axis < axes->axes + axes->count; axis++)
        for (const char *at = axis->keys; *at; at += strcspn(at, ","), at += *at == ',')
            count += strcspn(at, ",") == strlen(key) && strncmp(at, key, strlen(key)) == 0;
    for (int k = 1; k < axes->column_count; k++)
        count += strcmp(axes->columns[k].keys, key) == 0;
    return count;
}

void sp_axes_note_key(sp_axes *axes, sp_axis *axis, const char *key, const sp_option *option) {
    axis->unit = sp_unit_name(option->dimension, 0);
    axis->whole = axis->whole || sp_takes_whole_numbers(option);
    axes->continues = axes->continues && !starts_with_any(key, KEYS_OF_THE_GUESS);
    axes->resizes = axes->resizes || starts_with_any(key, KEYS_OF_SIZE);
}

static bool read_keys(reader *r, const sp_config *config, sp_axes *axes, sp_axis *axis) {
    char copy[sizeof axis->keys], *rest = copy;
    memcpy(copy, axis->keys, sizeof copy);
    for (const char *key; (key = strsep(&rest, ","));) {
        const sp_option *option = sp_config_number_option(config, key, r->error);
        if (!option)
            return false;
        if (sp_axes_count_key(axes, key) > 1)
            return refuse(r, "%s is varied twice", key);
        if (key != copy && option->dimension != r->dimension)
            return refuse(r, "%s has another unit than %s; give it a --vary of its own", key, copy);
        r->dimension = option->dimension;
        r->option = option;
        sp_axes_note_key(axes, axis, key, option);
    }
    return true;
}

// A unit on some of the numbers might have been meant for all, so only 0 may then go without.
static bool read_numbers(const reader *r, char *text, const char *mark, double *values, int count) {
    bool some_with_unit = false, some_bare = false;
    for (int k = 0; k < count; k++) {
        const char *word = strsep(&text, mark);
        double bare;
        if (!sp_quantity_read(word, r->dimension, &values[k]) || fabs(values[k]) > 1e30)
            return refuse(
                r, "cannot read '%s' as a number%s%s; write KEY=START:STOP:COUNT or KEY=A,B,C, with no decimal comma",
                word, r->dimension ? " of " : "", r->dimension ? sp_unit_name(r->dimension, 0) : "");
        const bool is_bare = sp_quantity_read(word, SP_PURE_NUMBER, &bare);
        some_with_unit = some_with_unit || !is_bare;
        some_bare = some_bare || (is_bare && bare != 0);
    }
    return !some_with_unit || !some_bare || refuse(r, "%s", "give every value its unit, or none");
}

// The values between the ends are rounded to 14 digits of the larger, so that a tenth prints as one.
static bool read_range(const reader *r, char *text, sp_axis *axis) {
    char *last = strrchr(text, ':'), *end;
    const long count = strtol(last + 1, &end, 10);
    double ends[2];
    if (count_of(text, ':') != 2 || end[strspn(end, " ")] || count < 1 || count > SP_MOST_POINTS)
        return refuse(
            r,
            "write KEY=START:STOP:COUNT, where COUNT is the number of values, from 1 to %d; LOW:HIGH is for --target",
            SP_MOST_POINTS);
    if (!read_numbers(r, text, ":", ends, 2))
        return false;
    if (count == 1 && ends[0] != ends[1])
        return refuse(r, "%s",
                      "one value cannot be both ends of the range; COUNT is the number of values, not the step");
    axis->values = sp_allocate(count, sizeof *axis->values, r->error);
    const double scale = pow(10, 13 - floor(log10(fmax(fmax(fabs(ends[0]), fabs(ends[1])), 1e-200))));
    for (; axis->values && axis->count < count; axis->count++) {
        const int k = axis->count;
        char digits[64];
        snprintf(digits, sizeof digits, "%.0fe%.0f",
                 (ends[0] + (ends[1] - ends[0]) * k / fmax((double)count - 1, 1)) * scale, -log10(scale));
        axis->values[k] = k == 0 || k == count - 1 ? ends[k > 0] : sp_decimal_read(digits, NULL) + 0.0;
    }
    return axis->values != NULL;
}

static bool read_ends(const reader *r, char *text, sp_axis *axis) {
    if (count_of(text, ':') != 1)
        return refuse(r, "%s", "with --target, write KEY=LOW:HIGH, the range in which to seek it");
    axis->count = 2;
    axis->values = sp_allocate(SP_MOST_TRIALS, sizeof *axis->values, r->error);
    return axis->values && read_numbers(r, text, ":", axis->values, 2);
}

static bool read_list(const reader *r, char *text, sp_axis *axis) {
    size_t length = strlen(text);
    if (length > 1 && strchr("([", text[0]) && strchr(")]", text[length - 1])) {
        text[length - 1] = '\0';
        text++;
    }
    axis->count = count_of(text, ',') + 1;
    axis->values = sp_allocate(axis->count, sizeof *axis->values, r->error);
    return axis->values && read_numbers(r, text, ",", axis->values, axis->count);
}

static bool check_values(const reader *r, const sp_axis *axis) {
    for (int k = 0; k < axis->count; k++) {
        if (axis->whole && axis->values[k] != round(axis->values[k]))
            return refuse(r, "the key takes whole numbers, and %g is none", axis->values[k]);
        for (int earlier = 0; earlier < k; earlier++)
            if (axis->values[earlier] == axis->values[k])
                return refuse(r, "%g comes twice; if that is a decimal comma, write a point", axis->values[k]);
    }
    return true;
}

// A value out of range fails only its own points, unless all are. That of 0 is the same in any unit, and so says
// nothing.
static bool check_range(const reader *r, const sp_axis *axis) {
    sp_label objection = {""};
    for (int k = 0; k < axis->count; k++) {
        if (axis->values[k] == 0)
            continue;
        objection = sp_option_objection(r->option, axis->values[k]);
        if (!*objection.text)
            break;
    }
    return !*objection.text || refuse(r, "%s", objection.text);
}

static bool read_axis(reader *r, const sp_config *config, sp_axes *axes, sp_axis *axis) {
    const char *equals = strchr(r->text, '=');
    for (size_t from = 0, to = 0; equals && r->text + from < equals && to + 1 < sizeof axis->keys; from++)
        if (r->text[from] != ' ')
            axis->keys[to++] = r->text[from];
    if (!equals || count_of(axis->keys, ',') >= SP_MOST_KEYS)
        return refuse(
            r, "write KEY=START:STOP:COUNT or KEY=A,B,C, as in field[2]=0:0.1:11; up to %d keys may share the values",
            SP_MOST_KEYS);
    char *values = sp_format(r->error, "%s", equals + 1 + strspn(equals + 1, " "));
    const bool read = values && read_keys(r, config, axes, axis) &&
                      (axes->sought          ? read_ends
                       : strchr(values, ':') ? read_range
                                             : read_list)(r, values, axis);
    free(values);
    if (read && (double)axes->points * axis->count > SP_MOST_POINTS)
        return refuse(r, "that makes %.0f points, and a sweep has at most %d", (double)axes->points * axis->count,
                      SP_MOST_POINTS);
    return read && check_values(r, axis) && check_range(r, axis);
}

// The first column's values, or only its ends.
static bool take_table(sp_axes *axes, const char *path, sp_error *error) {
    const sp_axis *column = axes->columns;
    if (axes->sought && (axes->scattered || column->count < 2))
        return sp_fail(error, SPINPASS_BAD_INPUT,
                       "%s: for --target, the first column must rise or fall from row to row, over two rows or more",
                       path);
    sp_axis *axis = &axes->axes[axes->count++];
    *axis = *column;
    axis->stride = 1;
    axes->points = axis->count = axes->sought ? 2 : column->count;
    axis->values = sp_allocate(sp_axes_room(axes), sizeof *axis->values, error);
    for (int k = 0; axis->values && k < axis->count; k++)
        axis->values[k] = column->values[axes->sought ? k * (column->count - 1) : k];
    return axis->values != NULL;
}

bool sp_axes_read(sp_axes *axes, const sp_config *config, const spinpass_job *job, sp_error *error) {
    *axes = (sp_axes){.points = 1, .continues = true, .sought = job->target != NULL};
    const int count = job->varied.count + (job->table != NULL);
    if (axes->sought && count != 1)
        return sp_fail(error, SPINPASS_BAD_INPUT,
                       "--target needs one --vary KEY=LOW:HIGH, or a --table in its place; give other keys with --set");
    if (count < 1 || count > SP_MOST_AXES)
        return sp_fail(error, SPINPASS_BAD_INPUT,
                       "a sweep needs from 1 to %d of --vary, as in --vary 'field[2]=0:0.1:11', of which a --table may "
                       "be one",
                       SP_MOST_AXES);
    if (job->table && !(sp_columns_read(axes, config, job->table, error) && take_table(axes, job->table, error)))
        return false;
    for (int k = 0; k < job->varied.count; k++) {
        sp_axis *axis = &axes->axes[axes->count++];
        if (!read_axis(&(reader){job->varied.texts[k], .error = error}, config, axes, axis))
            return false;
        axis->stride = axes->points;
        axes->points *= axis->count;
    }
    return true;
}

void sp_axes_free(sp_axes *axes) {
    for (int k = 0; k < axes->count; k++)
        free(axes->axes[k].values);
    for (int k = 0; k < axes->column_count; k++)
        free(axes->columns[k].values);
}

// The way up leads from the first end to the second.
static int next_in_value(const sp_axis *axis, int point, bool up) {
    const double *x = axis->values, sense = (x[1] > x[0]) == up ? 1 : -1;
    int next = -1;
    for (int k = 0; k < axis->count; k++)
        if (sense * x[k] > sense * x[point] && (next < 0 || sense * x[k] < sense * x[next]))
            next = k;
    return next;
}

int sp_axes_neighbour(const sp_axes *axes, int point, int side) {
    const sp_axis *axis = &axes->axes[side / 2];
    if (axes->sought)
        return next_in_value(axis, point, side % 2);
    if (axes->scattered && axis == axes->axes)
        return -1;
    const int step = side % 2 ? 1 : -1, place = sp_axis_place(axis, point) + step;
    return place >= 0 && place < axis->count ? point + step * axis->stride : -1;
}

int sp_axes_after(const sp_axes *axes, int point) {
    return axes->sought ? sp_axes_neighbour(axes, point, 1) : point + 1 < axes->points ? point + 1 : -1;
}

static void assign(sp_assignments *assignments, const char *key, double value, double slope) {
    const int k = assignments->count++;
    assignments->list[k] = assignments->texts[k];
    assignments->slopes[k] = slope;
    snprintf(assignments->texts[k], sizeof *assignments->texts, "%s=%s", key, sp_decimal_of(value).text);
}

void sp_axes_assign(const sp_axes *axes, int point, double first_value, sp_assignments *assignments) {
    assignments->count = 0;
    for (const sp_axis *axis = axes->axes; axis < axes->axes + axes->count; axis++) {
        const bool first = axis == axes->axes;
        char copy[sizeof axis->keys], *rest = copy;
        memcpy(copy, axis->keys, sizeof copy);
        for (const char *key; (key = strsep(&rest, ","));)
            assign(assignments, key, first ? first_value : sp_axis_value(axis, point), first);
    }
    for (int k = 1; k < axes->column_count; k++) {
        double slope;
        const double value = sp_column_value(axes, k, point, first_value, &slope);
        assign(assignments, axes->columns[k].keys, value, slope);
    }
}

sp_label sp_axes_describe(const sp_axes *axes, int point) {
    sp_label phrase = {""};
    for (const sp_axis *axis = axes->axes; axis < axes->axes + axes->count; axis++) {
        const bool is_length = axis->unit && strcmp(axis->unit, "m") == 0;
        sp_label_add(&phrase, "%s%s = %.6g", axis > axes->axes ? ", " : "", axis->keys,
                     sp_axis_value(axis, point) * (is_length ? 1e9 : 1));
        if (axis->unit)
            sp_label_add(&phrase, " %s", is_length ? "nm" : axis->unit);
    }
    return phrase;
}
