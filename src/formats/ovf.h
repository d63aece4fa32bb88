// Reading OVF files of versions 0.99, 1.0 and 2.0.
#pragma once

#include "base/error.h"

// Binary data starts with one of these, which shows its byte order.
#define SP_OVF_CHECK_4 1234567.0
#define SP_OVF_CHECK_8 123456789012345.0

// A field on a rectangular mesh.
typedef struct {
    int nodes[3];
    double step[3]; // metres; 0 where the file does not tell
    double *values; // ordered (component, site)
    int components; // 1, 3 or 4
    char unit[32];  // of the values, as the file spells it; may be empty
} sp_ovf_segment;

typedef struct {
    sp_ovf_segment *segments;
    int count;
} sp_ovf;

// Reads every segment of a field of spins. A failure leaves nothing to free.
bool sp_ovf_read(const char *path, sp_ovf *ovf, sp_error *error);

// Spins have three components, or four.
enum { SP_SCALAR_OR_SPINS = -1, SP_SPINS };

// The same for a file's contents, which must have a NUL after them: a field of 1 or 3 components, or one of those
// above.
bool sp_ovf_parse(const char *data, size_t size, const char *name, int components, sp_ovf *ovf, sp_error *error);

void sp_ovf_free(sp_ovf *ovf);
