// Tables of numbers with named columns, as programs and spreadsheets save them.
#pragma once

#include "base/error.h"
#include "formats/quantity.h"

enum { SP_MAX_COLUMNS = 64 };

typedef struct {
    const char *name;
    sp_dimension dimension; // a heading may give the unit, as in J (mRy)
    bool required;          // the others are 0 in an empty cell, and NAN if the table lacks them
    bool filled;            // it may be absent, but has no empty cell
    bool skipped;           // it may hold anything, and is read as absent
} sp_column;

// Columns that hold words for the reader.
// clang-format off
#define SP_SKIPPED(text) {.name = (text), .skipped = true}
#define SP_REMARKS \
    SP_SKIPPED("name"), SP_SKIPPED("label"), SP_SKIPPED("note"), SP_SKIPPED("notes"), SP_SKIPPED("comment"), \
    SP_SKIPPED("comments"), SP_SKIPPED("remark"), SP_SKIPPED("remarks")
// clang-format on

typedef struct {
    const sp_column *columns;
    int column_count;
    // Gets each row's values in the order of `columns`. Returning false, with an error, ends the reading.
    bool (*take_row)(void *context, const double *values, int line, sp_error *error);
    void *context;
    // NULL unless the columns depend on the file. It gets the cells of each line that may be the header, and sets
    // `columns` and their count.
    bool (*name_columns)(void *context, char *const *headings, int count, int line, sp_error *error);
} sp_table_reader;

// The column that a heading names, or -1.
int sp_table_column(const sp_table_reader *reader, const char *heading);

// Cells are separated as in the header: by semicolons, commas, tabs or blanks. `#` starts a comment, and the header may
// be one. Other columns are skipped with a warning, or refused if `warnings` is NULL. `text` has a NUL after it, and
// `name` stands for it in messages.
bool sp_table_read(const sp_table_reader *reader, const char *text, size_t size, const char *name,
                   sp_warnings *warnings, sp_error *error);
