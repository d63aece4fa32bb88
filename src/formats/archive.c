#include "formats/archive.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "all files take numbers as they lie in memory");

sp_place sp_place_in(sp_place parent, const char *format, ...) {
    char *end = strchr(parent.name, '\0');
    if (*parent.name)
        *end++ = '/';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(end, parent.name + sizeof parent.name - 1 - end, format, arguments);
    va_end(arguments);
    return parent;
}

typedef struct {
    const char *type;
    json_int_t length, start;
} entry;

static entry entry_at(const sp_place *place) {
    entry e;
    const bool sound =
        json_unpack(json_object_get(place->archive->index, place->name), "[sII]", &e.type, &e.length, &e.start) == 0 &&
        e.length >= 0 && e.length <= place->archive->size;
    return sound ? e : (entry){"", .length = -1};
}

int64_t sp_place_length(sp_place place) {
    return entry_at(&place).length;
}

bool sp_require(sp_place place, bool holds) {
    sp_archive *archive = place.archive;
    archive->damaged = archive->damaged || (archive->reading && !holds);
    return !archive->damaged && archive->error->status == SPINPASS_OK;
}

// The advice sends what is written to the disk at once, and frees the cache of what has arrived. So the disk works
// alongside, and the same few pages serve a file of any size.
void sp_archive_append(sp_archive *archive, const void *data, size_t size) {
    const size_t piece = (size_t)4 << 20;
    for (size_t done = 0; done < size; done += piece) {
        const unsigned char *start = (const unsigned char *)data + done;
        const size_t length = size - done < piece ? size - done : piece, before = archive->size;
        archive->checksum = crc32_z(archive->checksum, start, length);
        archive->size += (int64_t)fwrite(start, 1, length, archive->stream);
        if (archive->size / piece > before / piece)
            posix_fadvise(fileno(archive->stream), 0, 0, POSIX_FADV_DONTNEED);
    }
}

static int append_text(const char *text, size_t size, void *archive) {
    sp_archive_append(archive, text, size);
    return 0;
}

void sp_archive_write_index(sp_archive *archive) {
    const int64_t start = archive->size;
    if (json_dump_callback(archive->index, append_text, archive, JSON_COMPACT) != 0)
        sp_error_set(archive->error, SPINPASS_MACHINE_FAILED, "out of memory");
    json_decref(archive->index);
    sp_archive_append(archive, &start, sizeof start);
}

void sp_archive_read_index(sp_archive *archive) {
    int64_t start;
    if (fseek(archive->stream, archive->size - (int64_t)sizeof start, SEEK_SET) == 0 &&
        fread(&start, sizeof start, 1, archive->stream) == 1 && fseek(archive->stream, start, SEEK_SET) == 0)
        archive->index = json_loadf(archive->stream, JSON_DISABLE_EOF_CHECK, NULL);
    archive->damaged = !archive->index;
}

bool sp_archive_pack(char **bytes, size_t *size, sp_transfer *transfer, void *work, sp_error *error) {
    *bytes = NULL;
    sp_archive archive = {open_memstream(bytes, size), .error = error};
    if (!archive.stream)
        return sp_fail(error, SPINPASS_MACHINE_FAILED, "out of memory");
    archive.index = json_object();
    transfer((sp_place){.archive = &archive}, work);
    sp_archive_write_index(&archive);
    const bool whole = !ferror(archive.stream);
    if (fclose(archive.stream) != 0 || !whole)
        sp_error_set(error, SPINPASS_MACHINE_FAILED, "out of memory");
    if (error->status == SPINPASS_OK)
        return true;
    free(*bytes);
    *bytes = NULL;
    return false;
}

bool sp_archive_unpack(char *bytes, size_t size, sp_transfer *transfer, void *work, sp_error *error) {
    sp_archive archive = {fmemopen(bytes, size, "rb"), .reading = true, .size = (int64_t)size, .error = error};
    if (!archive.stream)
        return sp_fail(error, SPINPASS_MACHINE_FAILED, "out of memory");
    sp_archive_read_index(&archive);
    transfer((sp_place){.archive = &archive}, work);
    json_decref(archive.index);
    fclose(archive.stream);
    return sp_require((sp_place){.archive = &archive}, true) ||
           sp_fail(error, SPINPASS_MACHINE_FAILED, "a message between the ranks is damaged");
}

// The type's digit is its size.
static bool transfer(sp_place place, const char *type, void *data, int64_t count) {
    sp_archive *archive = place.archive;
    const size_t size = (size_t)count * (type[1] - '0');
    if (!sp_require(place, true) || !data)
        return false;
    if (archive->reading) {
        const entry e = entry_at(&place);
        return sp_goes_on(archive->error) && sp_require(place, e.length == count && strcmp(e.type, type) == 0 &&
                                                                   fseek(archive->stream, e.start, SEEK_SET) == 0 &&
                                                                   fread(data, 1, size, archive->stream) == size);
    }
    json_t *e = json_pack("[sII]", type, (json_int_t)count, (json_int_t)archive->size);
    sp_archive_append(archive, data, size);
    return json_object_set_new(archive->index, place.name, e) == 0 ||
           sp_fail(archive->error, SPINPASS_MACHINE_FAILED, "out of memory");
}

bool sp_transfer_bytes(sp_place place, void *bytes, int64_t count) {
    return transfer(place, "u1", bytes, count);
}

bool sp_transfer_text(sp_place place, char *text, int64_t room) {
    const int64_t length = place.archive->reading ? sp_place_length(place) : (int64_t)strlen(text);
    if (!sp_require(place, length >= 0 && length < room))
        return false;
    text[length] = '\0';
    return sp_transfer_bytes(place, text, length);
}

void sp_transfer_warnings(sp_place place, sp_warnings *warnings, int first) {
    char text[SP_MESSAGE_LENGTH];
    for (int k = first; !place.archive->reading && k < warnings->count; k++)
        sp_transfer_text(sp_place_in(place, "%d", k - first), warnings->text[k], sizeof text);
    for (int k = 0; place.archive->reading && sp_place_length(sp_place_in(place, "%d", k)) >= 0; k++)
        if (sp_transfer_text(sp_place_in(place, "%d", k), text, sizeof text))
            sp_warn(warnings, "%s", text);
}

bool sp_transfer_reals(sp_place place, double *values, int64_t count, bool narrow) {
    const bool reading = place.archive->reading;
    if (reading ? strcmp(entry_at(&place).type, "f4") != 0 : !narrow)
        return transfer(place, "f8", values, count);
    float *floats = sp_allocate(count, sizeof *floats, place.archive->error);
    for (int64_t k = 0; floats && !reading && k < count; k++)
        floats[k] = (float)values[k];
    const bool done = floats && transfer(place, "f4", floats, count);
    for (int64_t k = 0; done && reading && k < count; k++)
        values[k] = floats[k];
    free(floats);
    return done;
}

// Every number of a struct takes eight bytes.
typedef union {
    double real;
    int64_t integer;
} number;

// An int keeps its sign. The way back is to drop the high bytes.
static void widen(number *to, const char *member, size_t size) {
    if (size == sizeof(int))
        to->integer = *(const int *)member;
    else
        memcpy(to, member, size);
}

static bool is_in_range(const sp_member *member, number n) {
    const double value = member->type == SP_INTEGER ? (double)n.integer : n.real;
    return member->least == -INFINITY ||
           (value >= member->least && value <= member->most && (member->type == SP_DOUBLES || value == floor(value)));
}

static void transfer_member(sp_place place, const sp_member *member, char *first, int64_t count, size_t stride) {
    const bool reading = place.archive->reading;
    const int64_t each = (int64_t)((member->size + sizeof(number) - 1) / sizeof(number));
    number *numbers = sp_allocate(count * each, sizeof *numbers, place.archive->error);
    for (int64_t k = 0; numbers && !reading && k < count; k++)
        widen(numbers + k * each, first + k * stride + member->offset, member->size);
    bool sound = numbers && transfer(place, member->type == SP_INTEGER ? "i8" : "f8", numbers, count * each);
    for (int64_t k = 0; sound && reading && k < count * each; k++)
        sound = is_in_range(member, numbers[k]);
    for (int64_t k = 0; sp_require(place, sound) && sound && reading && k < count; k++)
        memcpy(first + k * stride + member->offset, numbers + k * each, member->size);
    free(numbers);
}

bool sp_transfer_members(sp_place place, const sp_member *table, void *first, int64_t count, size_t stride) {
    for (const sp_member *member = table; member->name && sp_require(place, true); member++)
        transfer_member(sp_place_in(place, "%s", member->name), member, first, count, stride);
    return sp_require(place, true);
}
