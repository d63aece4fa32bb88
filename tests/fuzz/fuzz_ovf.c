// An OVF file, read as a vector field, as a scalar one and as either.
#include "fuzz.h"

#include "formats/ovf.h"

#include <math.h>

static void require_finite(const sp_ovf_segment *segment) {
    const int components = segment->components;
    for (int axis = 0; axis < 3; axis++)
        require(isfinite(segment->step[axis]) && segment->step[axis] >= 0, "steps are lengths");
    for (int k = 0; k < components * segment->nodes[0] * segment->nodes[1] * segment->nodes[2]; k++)
        require(isfinite(segment->values[k]), "values are finite");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of(data, size);
    const int wanted[] = {1, 3, SP_SCALAR_OR_SPINS};
    for (int i = 0; i < 3; i++) {
        sp_ovf ovf;
        sp_error error = {0};
        require_verdict(sp_ovf_parse(text, size, "m.ovf", wanted[i], &ovf, &error), &error);
        for (int k = 0; k < ovf.count; k++)
            require_finite(&ovf.segments[k]);
        sp_ovf_free(&ovf);
    }
    free(text);
    return 0;
}
