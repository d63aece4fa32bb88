// An OVF file, read as a vector field and as a scalar one.
#include "fuzz.h"

#include "formats/ovf.h"

#include <math.h>

static void require_finite(const sp_ovf_segment *segment, int components) {
    for (int axis = 0; axis < 3; axis++)
        require(isfinite(segment->step[axis]) && segment->step[axis] >= 0, "steps are lengths");
    for (int k = 0; k < components * segment->nodes[0] * segment->nodes[1] * segment->nodes[2]; k++)
        require(isfinite(segment->values[k]), "values are finite");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of(data, size);
    for (int components = 1; components <= 3; components += 2) {
        sp_ovf ovf;
        sp_error error = {0};
        require_verdict(sp_ovf_parse_components(text, size, "m.ovf", components, &ovf, &error), &error);
        for (int k = 0; k < ovf.count; k++)
            require_finite(&ovf.segments[k], components);
        sp_ovf_free(&ovf);
    }
    free(text);
    return 0;
}
