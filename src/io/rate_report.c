#include "io/rate_report.h"

#include "base/constants.h"
#include "io/report.h"

#include <math.h>

enum { ARRHENIUS_ROWS = 41 };

const char *const sp_constants_names[] = {[SP_CONSTANTS_MEASURED] = "measured", [SP_CONSTANTS_CELL] = "cell"};
static const char *const theories[SP_THEORIES] = {[SP_HTST] = "htst", [SP_LANGER] = "langer"};

// A lifetime can be beyond the range of a double, and then only its logarithm is given.
json_t *sp_json_lifetime(double log_lifetime) {
    if (!isfinite(log_lifetime))
        return json_null();
    const bool in_range = fabs(log_lifetime) < 700;
    return json_pack("{so so sf}", "rate_Hz", sp_json_number(in_range ? exp(-log_lifetime) : NAN), "lifetime_s",
                     sp_json_number(in_range ? exp(log_lifetime) : NAN), "log10_lifetime_s", log_lifetime / M_LN10);
}

// From a minimum over a saddle; null if there is no such minimum.
static json_t *crossing_json(const sp_landscape *landscape, int minimum, int saddle, double temperature) {
    if (minimum >= landscape->listed || landscape->points[minimum].is_saddle)
        return json_null();
    const double height = sp_barrier_in_kT(landscape, minimum, saddle, temperature);
    json_t *crossing = json_pack("{so so so}", "barrier_J", sp_json_number(height * SP_BOLTZMANN * temperature),
                                 "stability_factor", sp_json_number(height), "statistical_error",
                                 sp_json_number(sp_prefactor_error(landscape, minimum, saddle)));
    for (sp_theory theory = 0; theory < SP_THEORIES; theory++) {
        const double log_prefactor = sp_log_prefactor(landscape, minimum, saddle, theory, temperature);
        json_t *figures = sp_json_lifetime(height - log_prefactor);
        if (json_is_object(figures))
            json_object_set_new(figures, "prefactor_Hz", sp_json_number(exp(log_prefactor)));
        json_object_set_new(crossing, theories[theory], figures);
    }
    return crossing;
}

static json_t *passage_json(const sp_landscape *landscape, sp_direction direction, double temperature) {
    json_t *passage = json_object();
    for (sp_theory theory = 0; theory < SP_THEORIES; theory++)
        json_object_set_new(passage, theories[theory],
                            sp_json_lifetime(sp_log_passage_time(landscape, direction, theory, temperature)));
    return passage;
}

static json_t *steps_json(const sp_landscape *landscape, double temperature) {
    json_t *steps = json_array();
    for (int p = 1; p < landscape->listed; p++)
        if (landscape->points[p].is_saddle)
            json_array_append_new(steps, json_pack("{si so so}", "saddle_image", landscape->points[p].image, "forward",
                                                   crossing_json(landscape, p - 1, p, temperature), "backward",
                                                   crossing_json(landscape, p + 1, p, temperature)));
    return steps;
}

static json_t *point_json(const sp_landscape *landscape, const sp_harmonic_point *point, double temperature) {
    static const char *const symmetries[SP_SYMMETRY_KINDS] = {[SP_TRANSLATION] = "translation",
                                                              [SP_SPIN_ROTATION] = "spin_rotation",
                                                              [SP_RIGID_ROTATION] = "rigid_rotation",
                                                              [SP_PATTERN_ROTATION] = "pattern_rotation"};
    json_t *eigenvalues = json_array(), *zero_modes = json_array();
    for (const sp_harmonic_mode *mode = point->modes; mode < point->modes + point->mode_count; mode++) {
        json_array_append_new(eigenvalues, sp_json_number(mode->eigenvalue_T));
        if (sp_mode_is_free(landscape, mode, temperature))
            json_array_append_new(zero_modes, json_pack("{ss so so so}", "kind", symmetries[mode->symmetry],
                                                        mode->symmetry == SP_TRANSLATION ? "cells" : "axis",
                                                        sp_json_numbers(mode->axis, 3), "range_rad",
                                                        sp_json_number(mode->range_rad), "eigenvalue_T",
                                                        sp_json_number(mode->eigenvalue_T)));
    }
    return json_pack("{si ss so so so}", "image", point->image, "kind", point->is_saddle ? "saddle" : "minimum",
                     "energy_above_initial_J", sp_json_number(point->energy_J - landscape->points[0].energy_J),
                     "eigenvalues_T", eigenvalues, "zero_modes", zero_modes);
}

// Even steps in 1 / T, from a barrier of 5 kT to one of 100 kT, and on to the temperature asked for.
static json_t *arrhenius_json(const sp_landscape *landscape, int top, double temperature) {
    const double height = sp_barrier_in_kT(landscape, 0, top, temperature), least = fmin(5, height),
                 most = fmax(100, height);
    json_t *rows = json_array();
    for (int k = 0; k < ARRHENIUS_ROWS && height > 0; k++) {
        const double kelvin = temperature * height / (least + (most - least) * k / (ARRHENIUS_ROWS - 1));
        json_array_append_new(
            rows,
            json_pack("{so so so so}", "temperature_K", sp_json_number(kelvin), "htst_log10_lifetime_s",
                      sp_json_number(sp_log_passage_time(landscape, SP_FORWARD, SP_HTST, kelvin) / M_LN10),
                      "langer_log10_lifetime_s",
                      sp_json_number(sp_log_passage_time(landscape, SP_FORWARD, SP_LANGER, kelvin) / M_LN10),
                      "retention_log10_lifetime_s",
                      sp_json_number(sp_retention_of(landscape, SP_FORWARD, kelvin, NULL).log_lifetime / M_LN10)));
    }
    return rows;
}

static json_t *factors_json(const sp_rate_factors *f) {
    return json_pack("{so so so so so so so}", "harmonic_Hz", sp_json_number(exp(f->harmonic)), "spin_waves",
                     sp_json_number(exp(f->spin_waves)), "soft_modes", sp_json_number(exp(f->soft_modes)), "flat_top",
                     sp_json_number(exp(f->flat_top)), "turnover", sp_json_number(exp(f->turnover)), "copies",
                     sp_json_number(exp(f->copies)), "other_ways", sp_json_number(exp(f->other_ways)));
}

// A path's reversed image adds to its share.
static json_t *ways_json(const sp_landscape *landscape, const int *numbers, const sp_way *ways) {
    json_t *list = json_array();
    for (int path = 0; path < landscape->paths && landscape->originals[path] == path; path++) {
        const sp_harmonic_point *saddle = ways[path].saddle < 0 ? NULL : &landscape->points[ways[path].saddle];
        double share = 0;
        for (int other = path; other < landscape->paths; other++)
            share += landscape->originals[other] == path ? ways[other].share : 0;
        if (saddle)
            json_array_append_new(list, json_pack("{si ss? so}", "mechanism", numbers[path], "name",
                                                  sp_point_is_known(saddle) ? sp_mechanism_words(saddle->name) : NULL,
                                                  "share", sp_json_number(share)));
    }
    return list;
}

static json_t *retention_json(const sp_landscape *landscape, sp_direction direction, const int *numbers) {
    const double temperature = landscape->options.temperature;
    sp_way ways[landscape->paths];
    const sp_retention r = sp_retention_of(landscape, direction, temperature, ways);
    json_t *retention = sp_json_lifetime(r.log_lifetime);
    if (!json_is_object(retention))
        return retention;
    const sp_harmonic_point *points = landscape->points, *saddle = &points[r.saddle];
    const double height = sp_barrier_in_kT(landscape, r.minimum, r.saddle, temperature);
    json_object_update_new(
        retention, json_pack("{s[ff] ss si ss sb sf sf so sf so so so}", "log10_range_s", r.log_range[0] / M_LN10,
                             r.log_range[1] / M_LN10, "theory", theories[r.theory], "mechanism",
                             numbers[landscape->originals[r.path]], "name", sp_mechanism_words(saddle->name),
                             "resolved", saddle->resolved, "barrier_J", height * SP_BOLTZMANN * temperature,
                             "stability_factor", height, "prefactor_Hz", sp_json_number(exp(height - r.log_lifetime)),
                             "statistical_error", sp_prefactor_error(landscape, r.minimum, r.saddle), "well_J",
                             sp_json_number(r.well_J - points[r.minimum].energy_J), "factors", factors_json(&r.factors),
                             "ways", ways_json(landscape, numbers, ways)));
    json_object_set_new(retention, "free_barrier_kT", sp_json_number(r.free_barrier_kT));
    return retention;
}

// Neither is, if they agree to a tenth and two standard errors.
static json_t *weaker_json(const sp_landscape *landscape) {
    const sp_retention initial = sp_retention_of(landscape, SP_FORWARD, landscape->options.temperature, NULL),
                       final = sp_retention_of(landscape, SP_BACKWARD, landscape->options.temperature, NULL);
    const double longer = final.log_lifetime - initial.log_lifetime;
    if (isnan(longer))
        return json_null();
    const double error = hypot(sp_prefactor_error(landscape, initial.minimum, initial.saddle),
                               sp_prefactor_error(landscape, final.minimum, final.saddle));
    return fabs(longer) > 0.1 + 2 * error ? json_string(longer > 0 ? "initial" : "final") : json_null();
}

void sp_report_rate(json_t *report, const sp_landscape *landscape, const int *numbers, double seconds) {
    const sp_rate_options *options = &landscape->options;
    const double temperature = options->temperature;
    const int top = sp_highest_point(landscape);
    json_object_update_new(
        report, json_pack("{sf ss so sb so so so}", "temperature_K", temperature, "constants",
                          sp_constants_names[options->constants], "multiplicity",
                          sp_json_number(sp_multiplicity(landscape, 0, top, SP_FORWARD, temperature)), "counted",
                          options->multiplicity == 0, "retention", retention_json(landscape, SP_FORWARD, numbers),
                          "retention_of_final", retention_json(landscape, SP_BACKWARD, numbers), "weaker",
                          weaker_json(landscape)));
    json_object_update_new(report, crossing_json(landscape, 0, top, temperature));
    json_object_set_new(report, "backward", crossing_json(landscape, landscape->listed - 1, top, temperature));
    json_object_set_new(report, "combined",
                        json_pack("{so so}", "forward", passage_json(landscape, SP_FORWARD, temperature), "backward",
                                  passage_json(landscape, SP_BACKWARD, temperature)));
    json_object_set_new(report, "steps", steps_json(landscape, temperature));

    json_t *points = json_array();
    for (int p = 0; p < landscape->listed; p++)
        json_array_append_new(points, point_json(landscape, &landscape->points[p], temperature));
    json_object_update_new(report, json_pack("{so so ss}", "points", points, "arrhenius",
                                             arrhenius_json(landscape, top, temperature), "method",
                                             landscape->dense ? "dense" : "stochastic"));
    if (!landscape->dense)
        json_object_update_new(report, json_pack("{si si}", "probes", landscape->probes, "seed", options->seed));
    json_object_set_new(
        report, "cost",
        json_pack("{sf sI}", "seconds", seconds, "field_evaluations", (json_int_t)landscape->evaluations));
}
