// The table of --table: a column for each key, and a row for each point.
#include "sweep/axes.h"

#include "config/limits.h"
#include "formats/decimal.h"
#include "formats/file.h"
#include "formats/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const sp_column REMARKS[] = {SP_REMARKS};
enum { REMARK_COUNT = sizeof REMARKS / sizeof *REMARKS };

typedef struct {
    sp_table_reader reader;
    sp_column wanted[REMARK_COUNT + SP_MOST_COLUMNS];
    const sp_option *options[SP_MOST_COLUMNS];
    const sp_config *config;
    const char *path;
    sp_axes *axes;
} reading;

// A key may have indices, as in field[2], and its unit may be in brackets too.
static int key_length(const char *heading) {
    const char *end = heading + strcspn(heading, " \t([");
    while (end[0] == '[' && strspn(end + 1, "0123456789") > 0)
        end += 1 + strcspn(end + 1, " \t([");
    return (int)(end - heading);
}

// A heading may have another case than its key, as Temperature has.
static void respell(char *key) {
    for (const sp_section *section = sp_config_option.section; section && *key;) {
        const size_t length = strcspn(key, ".[");
        const sp_option *found = NULL, *option;
        for (int k = 0; (option = sp_section_option(section, k)); k++)
            if (strlen(option->name) == length && (found ? strncmp : strncasecmp)(option->name, key, length) == 0)
                found = option;
        if (!found)
            return;
        memcpy(key, found->name, length);
        section = found->section;
        key += strcspn(key, ".");
        key += *key == '.';
    }
}

static bool add_column(reading *r, const char *heading, int line, sp_error *error) {
    sp_axes *axes = r->axes;
    if (axes->column_count == SP_MOST_COLUMNS)
        return sp_fail(error, SPINPASS_BAD_INPUT, "%s:%d: a table has at most %d keys", r->path, line, SP_MOST_COLUMNS);
    sp_axis *column = &axes->columns[axes->column_count];
    snprintf(column->keys, sizeof column->keys, "%.*s", key_length(heading), heading);
    respell(column->keys);
    sp_error objection = {0};
    const sp_option *option = sp_config_number_option(r->config, column->keys, &objection);
    const char *cause = strstr(objection.message, ": ");
    if (!option)
        return sp_fail(
            error, objection.status,
            "%s:%d: the heading \"%.60s\" is no key like \"material.Ms (kA/m)\"; put # before any title, and name a "
            "column \"note\" to skip it. %s",
            r->path, line, heading, cause ? cause + 2 : objection.message);
    r->options[axes->column_count++] = option;
    r->wanted[r->reader.column_count++] = (sp_column){column->keys, option->dimension, .filled = true};
    return true;
}

static bool name_columns(void *context, char *const *headings, int count, int line, sp_error *error) {
    reading *r = context;
    r->axes->column_count = 0;
    r->reader.column_count = REMARK_COUNT;
    for (int k = 0; k < count; k++)
        if (*headings[k] && sp_table_column(&r->reader, headings[k]) < 0 && !add_column(r, headings[k], line, error))
            return false;
    return true;
}

// A value is rounded to 15 digits, which its unit's factor leaves as they were typed.
static bool take_row(void *context, const double *values, int line, sp_error *error) {
    const reading *r = context;
    for (int k = 0; k < r->axes->column_count; k++) {
        sp_axis *column = &r->axes->columns[k];
        if (column->count == SP_MOST_POINTS)
            return sp_fail(error, SPINPASS_BAD_INPUT, "%s has over %d rows", r->path, SP_MOST_POINTS);
        if (!column->values && !(column->values = sp_allocate(SP_MOST_POINTS, sizeof *column->values, error)))
            return false;
        const double value = sp_decimal_rounded(values[REMARK_COUNT + k], 15);
        sp_label objection = value == 0 ? (sp_label){""} : sp_option_objection(r->options[k], value);
        if (!*objection.text && sp_takes_whole_numbers(r->options[k]) && value != round(value))
            sp_label_add(&objection, "the key takes whole numbers, and %g is none", value);
        if (*objection.text)
            return sp_fail(error, SPINPASS_BAD_INPUT, "%s:%d: %s: %s", r->path, line, column->keys, objection.text);
        column->values[column->count++] = value;
    }
    return true;
}

static bool is_monotonic(const sp_axis *column) {
    const double *x = column->values;
    for (int k = 1; k < column->count; k++)
        if (!((x[k] - x[k - 1]) * (x[1] - x[0]) > 0))
            return false;
    return true;
}

bool sp_columns_read(sp_axes *axes, const sp_config *config, const char *path, sp_error *error) {
    reading r = {{r.wanted, REMARK_COUNT, take_row, &r, name_columns}, .config = config, .path = path, .axes = axes};
    memcpy(r.wanted, REMARKS, sizeof REMARKS);
    size_t size;
    char *text = sp_file_read(path, &size, error);
    const bool read = text && sp_table_read(&r.reader, text, size, path, NULL, error);
    free(text);
    if (!read || axes->columns->count == 0)
        return sp_fail(error, SPINPASS_BAD_INPUT, "%s has no rows of values", path);
    for (int k = 0; k < axes->column_count; k++)
        sp_axes_note_key(axes, &axes->columns[k], axes->columns[k].keys, r.options[k]);
    axes->scattered = !is_monotonic(axes->columns);
    axes->continues = axes->continues && !axes->scattered;
    return true;
}

double sp_column_value(const sp_axes *axes, int column, int point, double first_value, double *slope) {
    const double *x = axes->columns->values, *y = axes->columns[column].values;
    const int rows = axes->columns->count;
    *slope = NAN;
    if (axes->scattered || rows == 1)
        return y[sp_axis_place(axes->axes, point)];
    int k = 0;
    while (k + 2 < rows && (first_value - x[k + 1]) * (x[1] - x[0]) >= 0)
        k++;
    *slope = (y[k + 1] - y[k]) / (x[k + 1] - x[k]);
    const double value = first_value == x[k + 1] ? y[k + 1] : y[k] + *slope * (first_value - x[k]);
    return axes->columns[column].whole ? round(value) : value;
}
