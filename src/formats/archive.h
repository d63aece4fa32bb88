// Arrays by name in a stream, with an index in JSON.
//
// Each sp_transfer function writes or reads, as the archive does, so one description of a state serves both ways. What
// is missing or out of range marks the archive as damaged, after which nothing more is read.
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    json_t *index; // for each name: its type as NumPy has it, its length, and its first byte
    bool reading, damaged;
    int64_t size;      // of the stream; so far, while it is written
    uint64_t checksum; // the CRC-32 of what has been written
    sp_error *error;   // for a failure of the machine, or an interruption of the reading
} sp_archive;

// A name in an archive, which may have others under it.
typedef struct {
    sp_archive *archive;
    char name[128];
} sp_place;

// Writes or reads all that some work needs to go on.
typedef void sp_transfer(sp_place top, void *work);

// An archive ends with its index, and a word that says where that begins.
void sp_archive_write_index(sp_archive *archive);
void sp_archive_read_index(sp_archive *archive);

// An archive in memory. Release the bytes with free; they are NULL after a failure.
bool sp_archive_pack(char **bytes, size_t *size, sp_transfer *transfer, void *work, sp_error *error);
bool sp_archive_unpack(char *bytes, size_t size, sp_transfer *transfer, void *work, sp_error *error);

sp_place sp_place_in(sp_place parent, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The length of the array there; -1 if there is none.
int64_t sp_place_length(sp_place place);

// Marks an archive that is read as damaged unless this holds. False after any failure.
bool sp_require(sp_place place, bool holds);

// Bytes without a name.
void sp_archive_append(sp_archive *archive, const void *data, size_t size);

bool sp_transfer_bytes(sp_place place, void *bytes, int64_t count);
bool sp_transfer_text(sp_place place, char *text, int64_t room);
// Those from the index `first` on are written. Those that are read are added.
void sp_transfer_warnings(sp_place place, sp_warnings *warnings, int first);
// They are written as floats if `narrow`, and read from either type.
bool sp_transfer_reals(sp_place place, double *values, int64_t count, bool narrow);

// A member of a struct, and its range unless that is from -INFINITY to INFINITY. A table ends with {0}.
typedef struct {
    const char *name;
    size_t offset, size;
    enum { SP_DOUBLES, SP_WHOLE_DOUBLE, SP_INTEGER } type; // an integer may be a bool, an enum, an int or an int64_t
    double least, most;
} sp_member;

// clang-format off
#define SP_MEMBER(of, member, ...) {#member, offsetof(of, member), sizeof((of *)0)->member, __VA_ARGS__}
// clang-format on
#define SP_REALS(of, member) SP_MEMBER(of, member, SP_DOUBLES, -INFINITY, INFINITY)
#define SP_COUNT(of, member, most) SP_MEMBER(of, member, SP_INTEGER, 0, most)
#define SP_FLAG(of, member) SP_COUNT(of, member, 1)

// For `count` structs that lie `stride` bytes apart: an array for each member, under its name.
bool sp_transfer_members(sp_place place, const sp_member *table, void *first, int64_t count, size_t stride);
#define sp_transfer_structs(place, table, first, count) sp_transfer_members(place, table, first, count, sizeof *(first))
