// What the fuzzers share. Besides the sanitizers' findings, they stop at a broken promise.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *promise) {
    if (holds)
        return;
    fprintf(stderr, "Broken: %s\n", promise);
    abort();
}

// Input is either taken, or refused as bad with a message; it is never the machine's fault.
static inline void require_verdict(bool taken, const sp_error *error) {
    require(taken ? error->status == SPINPASS_OK : error->status == SPINPASS_BAD_INPUT && *error->message,
            error->message);
}

// The input with a NUL after it, to be released with free.
static inline char *text_of(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    require(text, "there is memory");
    return memcpy(text, data, size);
}
