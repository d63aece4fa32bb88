#include "formats/ovf.h"

#include "base/memory.h"
#include "formats/decimal.h"
#include "formats/file.h"
#include "formats/quantity.h"

#include <byteswap.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_LENGTH = 64 };

// "# Key: value ## comment", in lower case and without blanks.
typedef struct {
    char key[WORD_LENGTH], value[WORD_LENGTH];
    const char *written; // the value as it stands in the file
} header_line;

typedef struct {
    double nodes[3], step[3];
    double mesh_unit; // metres; 0 if unknown
    double dimension, multiplier;
    bool irregular;
    const char *unit; // in the file
} header;

static const header empty_header = {.dimension = 3, .multiplier = 1, .unit = ""};

typedef struct {
    const char *at, *end, *name;
    sp_error *error;
    int wanted, components; // by the caller, and in this segment
    double usable_bytes;
} reader;

#define reject(r, format, ...) sp_fail((r)->error, SPINPASS_BAD_INPUT, "%s: " format, (r)->name, __VA_ARGS__)

static void squeeze(const char *from, const char *to, char word[WORD_LENGTH]) {
    int length = 0;
    for (; from < to && length < WORD_LENGTH - 1; from++)
        if (!isspace((unsigned char)*from) && *from != '#')
            word[length++] = (char)tolower((unsigned char)*from);
    word[length] = '\0';
}

static header_line read_line(reader *r) {
    const char *start = r->at, *end = start;
    while (end < r->end && *end != '\r' && *end != '\n')
        end++;
    end += strspn(end, "\r");
    r->at = end + (*end == '\n');
    const char *comment = memmem(start, r->at - start, "##", 2);
    end = comment ? comment : r->at;
    const char *colon = memchr(start, ':', end - start);
    header_line line = {.written = colon ? colon + 1 + strspn(colon + 1, " \t{\"") : ""};
    squeeze(start, colon ? colon : end, line.key);
    squeeze(colon ? colon : end, end, line.value);
    if (colon)
        memmove(line.value, line.value + 1, strlen(line.value));
    return line;
}

// NAN unless the whole value is a number.
static double line_number(const header_line *line) {
    const char *end = NULL;
    double number = sp_decimal_read(line->value, &end);
    return *end || end == line->value ? NAN : number;
}

static void note_line(header *h, const header_line *line) {
    int axis = line->key[0] - 'x';
    bool of_axis = axis >= 0 && axis < 3;
    if (of_axis && strcmp(line->key + 1, "nodes") == 0) {
        h->nodes[axis] = line_number(line);
    } else if (of_axis && strcmp(line->key + 1, "stepsize") == 0) {
        h->step[axis] = fabs(line_number(line));
    } else if (strcmp(line->key, "valuedim") == 0) {
        h->dimension = line_number(line);
    } else if (strcmp(line->key, "valuemultiplier") == 0 && isnormal(line_number(line))) {
        h->multiplier = line_number(line);
    } else if (strcmp(line->key, "valueunit") == 0 || strcmp(line->key, "valueunits") == 0) {
        h->unit = line->written;
    } else if (strcmp(line->key, "meshtype") == 0) {
        h->irregular = strcmp(line->value, "irregular") == 0;
    } else if (strcmp(line->key, "pointcount") == 0 && h->nodes[0] == 0) {
        h->irregular = true;
    } else if (strcmp(line->key, "meshunit") == 0) {
        char one_unit[WORD_LENGTH + 2];
        snprintf(one_unit, sizeof one_unit, "1 %s", line->value);
        if (!*line->value || !sp_quantity_read(one_unit, SP_LENGTH, &h->mesh_unit))
            h->mesh_unit = 0;
    }
}

static double decode(const char *bytes, int width, bool swapped) {
    union {
        uint64_t whole;
        float single;
        double full;
    } number = {.whole = 0};
    memcpy(&number, bytes, width == 4 ? 4 : 8);
    if (swapped)
        number.whole = bswap_64(number.whole) >> (width == 4 ? 32 : 0);
    return width == 4 ? number.single : number.full;
}

static bool read_binary(reader *r, int width, int64_t sites, double *values) {
    double check = width == 4 ? SP_OVF_CHECK_4 : SP_OVF_CHECK_8;
    bool swapped = decode(r->at, width, false) != check;
    if (decode(r->at, width, swapped) != check)
        return reject(r, "the binary %d data lacks its check number; was the file copied as text?", width);
    r->at += width;
    for (int64_t i = 0; i < sites; i++)
        for (int c = 0; c < r->components; c++, r->at += width)
            values[c * sites + i] = decode(r->at, width, swapped);
    return true;
}

// Stops at a number or at the line that ends the data.
static void skip_separators(reader *r) {
    for (;;) {
        r->at += strspn(r->at, " \t\r\n,");
        if (*r->at != '#')
            return;
        reader ahead = *r;
        header_line line = read_line(&ahead);
        if (strcmp(line.key, "end") == 0)
            return;
        *r = ahead;
    }
}

static bool read_text(reader *r, int64_t sites, double *values) {
    for (int64_t i = 0; i < sites; i++) {
        for (int c = 0; c < r->components; c++) {
            const char *start = r->at;
            values[c * sites + i] = sp_decimal_read(start, &r->at);
            if (r->at == start && (*start == '#' || start == r->end))
                return reject(r, "the data is cut short: it holds %lld of the header's %lld vectors", (long long)i,
                              (long long)sites);
            if (r->at == start || !strchr(" \t\r\n,#", *r->at))
                return reject(r, "vector %lld holds something that is not a number", (long long)i);
            skip_separators(r);
        }
    }
    return true;
}

static bool check_header(reader *r, const header *h, int width) {
    if (h->irregular)
        return reject(
            r, "%s",
            "its mesh is irregular, and OOMMF cannot convert that; save the field again on a rectangular mesh, "
            "which in a MIF file is SetOptions { vector_field_output_meshtype rectangular }");
    if (h->dimension != 1 && r->components == 1)
        return reject(r, "it has %g values a node; give a scalar field (valuedim 1)", h->dimension);
    if (h->dimension != r->components)
        return reject(r, "it is a scalar or other field of %g values a node; give a vector field (valuedim 3)",
                      h->dimension);
    for (int axis = 0; axis < 3; axis++)
        if (!(h->nodes[axis] >= 1 && h->nodes[axis] <= INT_MAX && h->nodes[axis] == floor(h->nodes[axis])))
            return reject(r, "the header needs a whole number of at least 1 for %cnodes", "xyz"[axis]);
    double count = r->components * h->nodes[0] * h->nodes[1] * h->nodes[2];
    if ((width ? (count + 1) * width : 2 * count - 1) > (double)(r->end - r->at))
        return reject(r, "the data is cut short: the header promises %.0f x %.0f x %.0f vectors", h->nodes[0],
                      h->nodes[1], h->nodes[2]);
    const double bytes = count * sizeof(double) + (double)(r->end - r->at);
    if (bytes > r->usable_bytes)
        return reject(r, "its %.3g values need %.3g GB of memory, and there is %.3g GB; save it on a coarser mesh",
                      count, bytes / 1e9, r->usable_bytes / 1e9);
    return true;
}

static bool read_data(reader *r, const header *h, const char *format, sp_ovf_segment *segment) {
    int width = strcmp(format, "binary4") == 0 ? 4 : strcmp(format, "binary8") == 0 ? 8 : 0;
    if (!width && strcmp(format, "text") != 0 && strcmp(format, "csv") != 0)
        return reject(r, "the data format \"%s\" is unknown; save it as text, binary 4 or binary 8", format);
    const bool scalar = r->wanted == SP_SCALAR_OR_SPINS && h->dimension == 1;
    segment->components = r->components = r->wanted > 0 ? r->wanted : scalar ? 1 : h->dimension == 4 ? 4 : 3;
    if (!check_header(r, h, width))
        return false;
    int64_t sites = 1;
    for (int axis = 0; axis < 3; axis++) {
        segment->nodes[axis] = (int)h->nodes[axis];
        const double step = h->step[axis] * h->mesh_unit;
        segment->step[axis] = isfinite(step) ? step : 0;
        sites *= segment->nodes[axis];
    }
    snprintf(segment->unit, sizeof segment->unit, "%.*s", (int)strcspn(h->unit, " \t\r\n}\"#"), h->unit);
    segment->values = sp_allocate(r->components * sites, sizeof(double), r->error);
    if (!width)
        skip_separators(r);
    if (!segment->values ||
        !(width ? read_binary(r, width, sites, segment->values) : read_text(r, sites, segment->values)))
        return false;
    r->at += strspn(r->at, " \t\r\n");
    header_line line = read_line(r);
    if (strcmp(line.key, "end") != 0)
        return reject(r,
                      "no \"# End: Data\" follows the header's %lld vectors: the file is cut short, its node "
                      "counts are wrong, or its numbers have decimal commas",
                      (long long)sites);
    for (int64_t i = 0; i < r->components * sites; i++) {
        segment->values[i] *= h->multiplier;
        if (!isfinite(segment->values[i]))
            return reject(r, "vector %lld is not finite", (long long)(i % sites));
    }
    return true;
}

static sp_ovf_segment *add_segment(sp_ovf *ovf, sp_error *error) {
    sp_ovf_segment *segments = sp_reallocate(ovf->segments, ovf->count + 1, sizeof *segments, error);
    if (!segments)
        return NULL;
    ovf->segments = segments;
    segments[ovf->count] = (sp_ovf_segment){0};
    return &segments[ovf->count++];
}

static bool read_segments(reader *r, sp_ovf *ovf) {
    r->at += strspn(r->at, "\ufeff \t\r\n");
    header_line line = read_line(r);
    if (strstr(line.value, "v0.0") || strncmp(line.key, "svf", strlen("svf")) == 0) // its older name
        return reject(r, "%s",
                      "this is OVF 0.0, a list of points with no mesh, which is not read; save the field again as OVF "
                      "1.0 or 2.0 on a rectangular mesh");
    if (strncmp(line.key, "oommf", strlen("oommf")) != 0)
        return reject(r, "%s", "this is not an OVF file, whose first line starts with \"# OOMMF\"");
    header h = empty_header;
    h.irregular = strstr(line.value, "irregular") != NULL;
    double promised = 1;
    while (r->at < r->end) {
        line = read_line(r);
        note_line(&h, &line);
        if (strcmp(line.key, "segmentcount") == 0)
            promised = fmax(line_number(&line), 1);
        if (strcmp(line.key, "begin") == 0 && strncmp(line.value, "data", strlen("data")) == 0) {
            sp_ovf_segment *segment = add_segment(ovf, r->error);
            if (!segment || !read_data(r, &h, line.value + strlen("data"), segment))
                return false;
            h = empty_header;
        }
    }
    return ovf->count >= promised ||
           reject(r, "the file is cut short: it holds the data of %d of its %.0f segments", ovf->count, promised);
}

bool sp_ovf_parse(const char *data, size_t size, const char *name, int components, sp_ovf *ovf, sp_error *error) {
    *ovf = (sp_ovf){0};
    if (read_segments(&(reader){data, data + size, name, error, components, .usable_bytes = sp_usable_bytes()}, ovf))
        return true;
    sp_ovf_free(ovf);
    return false;
}

bool sp_ovf_read(const char *path, sp_ovf *ovf, sp_error *error) {
    *ovf = (sp_ovf){0};
    size_t size = 0;
    char *data = sp_file_read(path, &size, error);
    bool ok = data && sp_ovf_parse(data, size, path, SP_SPINS, ovf, error);
    free(data);
    return ok;
}

void sp_ovf_free(sp_ovf *ovf) {
    for (int i = 0; i < ovf->count; i++)
        free(ovf->segments[i].values);
    free(ovf->segments);
    *ovf = (sp_ovf){0};
}
