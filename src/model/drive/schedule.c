#include "model/drive/schedule.h"

#include <stdlib.h>

static const double MOST_REPLICAS = 1e7, MOST_ROWS = 2e7;
enum { MOST_CASES = 10000 };

static const char *const VARIED[] = {"current_scale", "field", "temperature", "seed"};
enum { KEYS = sizeof VARIED / sizeof *VARIED };

static int choices(const sp_setting *dynamics, int key) {
    return (int)fmax(sp_setting_count(sp_setting_find(dynamics, VARIED[key])), 1);
}

static sp_case case_at(const sp_setting *dynamics, int index) {
    const sp_setting *items[KEYS];
    for (int key = 0; key < KEYS; index /= choices(dynamics, key++))
        items[key] = sp_setting_item(sp_setting_find(dynamics, VARIED[key]), index % choices(dynamics, key));
    sp_case chosen = {
        .current_scale = items[0]->number, .temperature = items[2]->number, .seed = (int)items[3]->number};
    sp_setting_components(items[1] ? items[1] : sp_setting_find(dynamics->parent, "field"), chosen.field.c);
    return chosen;
}

static bool read_cases(const sp_setting *dynamics, sp_schedule *schedule, sp_error *error) {
    double count = 1;
    for (int key = 0; key < KEYS; key++)
        count *= choices(dynamics, key);
    if (count > MOST_CASES || count * schedule->repeats > MOST_REPLICAS ||
        count * (schedule->rows + schedule->snapshots) > MOST_ROWS)
        return sp_setting_fail(dynamics, error,
                               "%.0f cases of %d repeats and %d rows are too many; at most %d cases, %.0e replicas and "
                               "%.0e rows in all are followed",
                               count, schedule->repeats, schedule->rows + schedule->snapshots, MOST_CASES,
                               MOST_REPLICAS, MOST_ROWS);
    schedule->cases = sp_allocate((size_t)count, sizeof *schedule->cases, error);
    bool hot = false;
    for (int k = 0; schedule->cases && k < (int)count; k++) {
        schedule->cases[schedule->case_count++] = case_at(dynamics, k);
        hot = hot || schedule->cases[k].temperature > 0;
    }
    return schedule->cases &&
           (hot || schedule->repeats * choices(dynamics, KEYS - 1) == 1 ||
            sp_setting_fail(
                dynamics, error,
                "without a thermal field all repeats and seeds are alike; give a `temperature` in this group"));
}

static bool read_error_rate(const sp_setting *asked, sp_schedule *schedule, sp_error *error) {
    const bool above = sp_setting_find(asked, "above");
    if (above == (sp_setting_find(asked, "below") != NULL))
        return sp_setting_fail(asked, error, "give either `above` or `below`");
    if (schedule->has_passage)
        return sp_setting_fail(asked, error, "it follows every replica to the end, so leave out `passage`");
    for (int k = 0; k < schedule->case_count; k++)
        if (schedule->cases[k].temperature == 0)
            return sp_setting_fail(asked, error, "it needs a thermal field; give `dynamics` a `temperature` above 0");
    schedule->error_side = above ? 1 : -1;
    schedule->threshold = sp_setting_number(asked, above ? "above" : "below");
    return true;
}

bool sp_schedule_read(const sp_setting *root, sp_schedule *schedule, sp_error *error) {
    const sp_setting *dynamics = sp_setting_find(root, "dynamics"), *passage = sp_setting_find(dynamics, "passage");
    *schedule = (sp_schedule){.duration = sp_setting_number(dynamics, "duration"),
                              .relax_first = sp_setting_flag(dynamics, "relax_first"),
                              .repeats = (int)sp_setting_number(dynamics, "repeats"),
                              .has_passage = passage != NULL,
                              .threshold = sp_setting_number(passage, "below"),
                              .rows = (int)sp_setting_number(dynamics, "rows"),
                              .snapshots = (int)sp_setting_number(dynamics, "snapshots"),
                              .tolerance = sp_setting_number(dynamics, "tolerance"),
                              .time_step = sp_setting_number(dynamics, "time_step")};
    const sp_setting *error_rate = sp_setting_find(dynamics, "error_rate"), *order = error_rate ? error_rate : passage;
    if (sp_setting_find(order, "staggered"))
        schedule->order = sp_setting_flag(order, "staggered") ? SP_ORDER_STAGGERED : SP_ORDER_UNIFORM;
    if (sp_setting_vector(order, "direction", schedule->direction.c))
        schedule->direction = sp_vector_unit(schedule->direction);
    return !dynamics || (read_cases(dynamics, schedule, error) && sp_pulses_read(dynamics, &schedule->pulses, error) &&
                         (!error_rate || read_error_rate(error_rate, schedule, error)));
}

void sp_schedule_free(sp_schedule *schedule) {
    free(schedule->cases);
    free(schedule->pulses.pulses);
}
