// --set and --vary, as far as the problem. The input is l for a lattice or m for a mesh, and then arguments, each after
// a |. Those that start with ~ are for --vary.
#include "fuzz.h"

#include "api/task/job.h"
#include "model/build.h"
#include "sweep/axes.h"

enum { MOST_ARGUMENTS = 12 };

#define ENDS "initial = { type = \"uniform\"; m = (0, 0, 1); };"
static const char MESH[] = "mesh = { cells = (4, 3, 1); cell_size = (1e-9, 1e-9, 1e-9); };"
                           "material = { Ms = 5e5; A = 1e-11; Ku1 = 5e5; alpha = 0.1; };" ENDS;
static const char LATTICE[] = "lattice = { constant = 3e-10; cells = (3, 3, 1); };"
                              "material = { mu_s = 2; J = 10; alpha = 0.1; };" ENDS;

// Files outside the working directory would make a finding depend on the machine.
static bool stays_here(const char *text) {
    return !strstr(text, "path") || (!strchr(text, '/') && !strstr(text, ".."));
}

static bool is_small(const sp_setting *root) {
    double cells[3] = {1, 1, 1}, sheets = 1;
    sp_setting_vector(sp_setting_find(root, "mesh"), "cells", cells);
    sp_setting_vector(sp_setting_find(root, "lattice"), "cells", cells);
    for (const sp_setting *layer = sp_setting_first(root, "layers"); layer; layer = layer->next)
        sheets += sp_setting_number(layer, "cells") * sp_setting_number(layer, "repeat");
    return cells[0] * cells[1] * cells[2] * sheets <= 400;
}

static void build(const sp_config *config) {
    static sp_warnings warnings;
    sp_problem problem;
    sp_error error = {0};
    warnings.count = 0;
    require_verdict(sp_problem_build(config, 0, &problem, &warnings, &error), &error);
    for (int64_t k = 0; problem.initial.m && k < 3 * problem.grid.sites; k++)
        require(isfinite(problem.initial.m[k]), "a state is finite");
    sp_problem_free(&problem);
}

static void vary(const sp_config *config, char **texts, int count) {
    sp_axes axes;
    sp_error error = {0};
    const bool read = sp_axes_read(&axes, config, &(spinpass_job){.varied = {texts, count}}, &error);
    require_verdict(read, &error);
    for (int k = 0; read && k < axes.count; k++)
        for (int place = 0; place < axes.axes[k].count; place++)
            require(isfinite(axes.axes[k].values[place]), "a sweep's values are finite");
    if (read)
        sp_axes_assign(&axes, axes.points - 1, axes.axes->values[0], &(sp_assignments){0});
    sp_axes_free(&axes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of(data, size), *rest = text, *varied[MOST_ARGUMENTS];
    const char *sample = *strsep(&rest, "|") == 'l' ? LATTICE : MESH, *overrides[MOST_ARGUMENTS];
    int set_count = 0, varied_count = 0;
    for (char *argument; set_count + varied_count < MOST_ARGUMENTS && (argument = strsep(&rest, "|"));)
        if (*argument == '~')
            varied[varied_count++] = argument + 1;
        else if (stays_here(argument))
            overrides[set_count++] = argument;
    sp_error error = {0};
    sp_config *config = sp_config_parse("config", sample, ".", overrides, set_count, &error);
    require_verdict(config, &error);
    if (config && varied_count > 0)
        vary(config, varied, varied_count);
    else if (config && is_small(config->root))
        build(config);
    sp_config_free(config);
    free(text);
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

// Most changes of single bytes end at the syntax, so every second change puts an extreme in place of a number.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    static const char *const extremes[] = {"0",    "1",     "-1",    "2",      "0.5",  "1e3",   "1e6",   "-1e6", "1e9",
                                           "1e30", "-1e30", "1e-30", "1e-320", "1e-9", "1e-15", "1e-21", "1e308"};
    char *text = text_of(data, size), *changed = NULL;
    const char *number = seed % 2 ? strpbrk(text + rand_r(&seed) % (size + 1), "0123456789") : NULL;
    while (number && number > text && strchr("0123456789.e-", number[-1]))
        number--;
    const int length = number ? asprintf(&changed, "%.*s%s%s", (int)(number - text), text,
                                         extremes[rand_r(&seed) % (sizeof extremes / sizeof *extremes)],
                                         number + strspn(number, "0123456789.e-"))
                              : -1;
    const bool fits = length >= 0 && (size_t)length <= room;
    if (fits)
        memcpy(data, changed, length);
    free(changed);
    free(text);
    return fits ? (size_t)length : LLVMFuzzerMutate(data, size, room);
}

// The arguments of two inputs together.
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                                 uint8_t *out, size_t room, unsigned seed) {
    (void)seed;
    if (second_size == 0 || first_size + second_size > room)
        return 0;
    memcpy(out, first, first_size);
    memcpy(out + first_size, second + 1, second_size - 1);
    return first_size + second_size - 1;
}
