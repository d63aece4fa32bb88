// A config's text: the pass ahead of libconfig, and the tree that comes of it.
#include "fuzz.h"

#include "config/stages.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of(data, size);
    sp_error error = {0};
    sp_setting root = {.type = SP_GROUP, .origin = {"config", 0}};
    require_verdict(sp_config_parse_text(&root, text, &error), &error);
    sp_setting_clear(&root);
    free(text);
    return 0;
}
