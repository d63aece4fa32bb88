#include "sweep/target.h"

#include "base/constants.h"
#include "formats/decimal.h"
#include "io/report.h"

#include <string.h>

// Of a barrier's target, and of a lifetime's unless its statistical error is larger.
static const double BARRIER_TOLERANCE = 1e-5, LIFETIME_TOLERANCE = 1e-3;

static const struct {
    const char *name, *noun, *unit;
} QUANTITIES[] = {[SP_TARGET_KT] = {"barrier_kT", "barrier", "kT"},
                  [SP_TARGET_EV] = {"barrier_eV", "barrier", "eV"},
                  [SP_TARGET_LIFETIME] = {"lifetime_s", "lifetime", "s"}};

// The units that no config has a use for. A year is Julian.
static const struct {
    const char *name;
    sp_target_quantity quantity;
    double size;
} UNITS[] = {{"kT", SP_TARGET_KT, 1},
             {"kBT", SP_TARGET_KT, 1},
             {"min", SP_TARGET_LIFETIME, 60},
             {"minute", SP_TARGET_LIFETIME, 60},
             {"second", SP_TARGET_LIFETIME, 1},
             {"h", SP_TARGET_LIFETIME, 3600},
             {"hour", SP_TARGET_LIFETIME, 3600},
             {"d", SP_TARGET_LIFETIME, 86400},
             {"day", SP_TARGET_LIFETIME, 86400},
             {"y", SP_TARGET_LIFETIME, 31557600},
             {"yr", SP_TARGET_LIFETIME, 31557600},
             {"year", SP_TARGET_LIFETIME, 31557600},
             {"Myr", SP_TARGET_LIFETIME, 31557600e6},
             {"Gyr", SP_TARGET_LIFETIME, 31557600e9},
             {0}};

// One of a unit, which may be in the plural; of no size if there is no such unit.
static sp_target one_of(const char *unit) {
    for (int k = 0; UNITS[k].name; k++) {
        const size_t length = strlen(UNITS[k].name);
        if (strncmp(unit, UNITS[k].name, length) == 0 && (!unit[length] || strcmp(unit + length, "s") == 0))
            return (sp_target){UNITS[k].quantity, UNITS[k].size};
    }
    sp_label one = {""};
    sp_label_add(&one, "1 %s", unit);
    double size;
    if (*unit && sp_quantity_read(one.text, SP_TIME, &size))
        return (sp_target){SP_TARGET_LIFETIME, size};
    return (sp_target){SP_TARGET_EV, *unit && sp_quantity_read(one.text, SP_ENERGY, &size) ? size / 1000 : 0};
}

// A unit after the number stands in place of the name's.
bool sp_target_read(sp_target *target, const char *text, sp_error *error) {
    char name[32] = "", number[64] = "", unit[32] = "", more;
    const int parts = sscanf(text, " %31[^= ] = %63[-+.0-9eE] %31s %c", name, number, unit, &more);
    const char *rest = NULL, *suffix = name + strcspn(name, "_");
    const double value = sp_decimal_read(number, &rest);
    sp_label given = {""};
    sp_label_add(&given, "%s%s", rest, unit); // the e of eV is taken for a digit
    *target = one_of(*given.text ? given.text : suffix + (*suffix == '_'));
    target->value *= value;
    const char *noun = QUANTITIES[target->quantity].noun;
    const bool named = suffix == name + strlen(noun) && strncmp(name, noun, strlen(noun)) == 0;
    return (parts < 4 && named && target->value > 0 && isfinite(target->value)) ||
           sp_fail(error, SPINPASS_BAD_INPUT,
                   "--target cannot be '%.80s'; give a barrier or a lifetime above 0, as in barrier_kT=25, "
                   "barrier_eV=1.5, lifetime_s=100 or 'lifetime_s=10 years'",
                   text);
}

// The barrier's derivative by a key, in joules; NAN if the run has none.
static double sensitivity_to(const sp_sweep_point *point, const char *key) {
    const json_t *list = json_object_get(point->result, "sensitivities");
    for (size_t k = 0; k < json_array_size(list); k++) {
        const char *own = json_string_value(json_object_get(json_array_get(list, k), "key"));
        if (own && strcmp(own, key) == 0)
            return sp_json_figure(json_array_get(list, k), "forward_J_per_unit");
    }
    return NAN;
}

// In joules, over all the keys that move with the axis. To a barrier in kT, heat is as a fall of dE = -E dT / T.
static double slope_of(const sp_plan *plan, int index, double kelvin) {
    const sp_sweep_point *point = &plan->points[index];
    sp_assignments keys;
    sp_axes_assign(plan->axes, index, sp_axis_value(plan->axes->axes, index), &keys);
    const double by_heat = plan->target->quantity == SP_TARGET_EV ? 0 : -point->forward / kelvin;
    double slope = 0;
    for (int k = 0; k < keys.count; k++) {
        *strchr(keys.list[k], '=') = '\0';
        if (keys.slopes[k] != 0)
            slope += keys.slopes[k] *
                     (strcmp(keys.list[k], "temperature") == 0 ? by_heat : sensitivity_to(point, keys.list[k]));
    }
    return slope;
}

// A lifetime misses by its logarithm, which is in kT too.
static sp_root_trial trial_of(const sp_plan *plan, int index) {
    const sp_sweep_point *point = &plan->points[index];
    const sp_target *target = plan->target;
    sp_root_trial trial = {sp_axis_value(plan->axes->axes, index), NAN, NAN, NAN, NAN};
    if (point->status != SP_FOUND)
        return trial;
    const double kelvin = plan->rate_flags.temperature > 0 ? plan->rate_flags.temperature
                                                           : sp_json_figure(point->result, "temperature_K"),
                 unit = target->quantity == SP_TARGET_EV ? SP_ELEMENTARY_CHARGE : SP_BOLTZMANN * kelvin;
    trial.barrier = point->forward / unit;
    trial.slope = slope_of(plan, index, kelvin) / unit;
    if (target->quantity != SP_TARGET_LIFETIME) {
        trial.miss = trial.barrier - target->value;
        trial.tolerance = BARRIER_TOLERANCE * target->value;
    } else if (point->rate && point->rate_converged) {
        trial.miss = M_LN10 * sp_json_figure(point->rate, "retention.log10_lifetime_s") - log(target->value);
        trial.tolerance = fmax(LIFETIME_TOLERANCE, sp_json_figure(point->rate, "statistical_error"));
    }
    return trial;
}

sp_root sp_target_root(const sp_plan *plan, int count, sp_root_trial *trials) {
    for (int k = 0; k < count; k++)
        trials[k] = trial_of(plan, k);
    return sp_root_of(trials, count, plan->axes->axes->whole);
}

// As "31.4 kT at field[2] = -2.1", or with why there is no figure.
static sp_label describe(const sp_plan *plan, int index) {
    const sp_target *target = plan->target;
    const double miss = trial_of(plan, index).miss, decades = miss / M_LN10 + log10(target->value);
    sp_label phrase = {""};
    if (!isfinite(miss))
        sp_label_add(&phrase, plan->points[index].status == SP_VANISHED ? "no barrier" : "no answer");
    else if (target->quantity != SP_TARGET_LIFETIME)
        sp_label_add(&phrase, "%.5g %s", target->value + miss, QUANTITIES[target->quantity].unit);
    else if (fabs(decades) > 300)
        sp_label_add(&phrase, "10^%.0f s", decades);
    else
        sp_label_add(&phrase, "%.3g s", pow(10, decades));
    sp_label_add(&phrase, " at %s", sp_axes_describe(plan->axes, index).text);
    return phrase;
}

// Why a point has no figure, after a space; empty if it has one, or no barrier.
static sp_label trouble_of(const sp_sweep_point *point) {
    const char *cause = point->failure ? point->failure
                                       : json_string_value(json_object_get(
                                             point->status == SP_FOUND ? point->rate : point->result, "explanation"));
    sp_label trouble = {""};
    if (cause && point->status != SP_VANISHED)
        sp_label_add(&trouble, " The cause: %s", cause);
    return trouble;
}

sp_outcome sp_target_outcome(const sp_plan *plan, char explanation[SP_MESSAGE_LENGTH]) {
    sp_root_trial trials[SP_MOST_TRIALS];
    const sp_root root = sp_target_root(plan, plan->axes->points, trials);
    if (root.state == SP_ROOT_MET || root.state == SP_ROOT_JUMPED)
        return SP_CONVERGED;
    static const char *const causes[] = {[SP_ROOT_SOUGHT] = "The trials did not close in on",
                                         [SP_ROOT_CUT_OFF] = "The answers end before they reach",
                                         [SP_ROOT_OUTSIDE] = "The range does not bracket",
                                         [SP_ROOT_NO_FIGURE] = "No value that was tried comes near"};
    const int first = root.far < 0 ? 0 : root.near, second = root.far < 0 ? 1 : root.far;
    sp_label nearest = {""};
    if (root.state == SP_ROOT_OUTSIDE && root.near > 1)
        sp_label_add(&nearest, " The nearest was %s.", describe(plan, root.near).text);
    snprintf(explanation, SP_MESSAGE_LENGTH, "%s a %s of %g %s: there is %.400s, and %.400s.%.400s%s%.500s",
             causes[root.state], QUANTITIES[plan->target->quantity].noun, plan->target->value,
             QUANTITIES[plan->target->quantity].unit, describe(plan, first).text, describe(plan, second).text,
             nearest.text, root.far < 0 ? " Try another range." : "",
             trouble_of(&plan->points[isfinite(trials[first].miss) ? second : first]).text);
    return SP_NOT_CONVERGED;
}

// Whole numbers can only step.
void sp_target_warn(const sp_plan *plan, sp_warnings *warnings) {
    sp_root_trial trials[SP_MOST_TRIALS];
    const sp_root root = sp_target_root(plan, plan->axes->points, trials);
    if (root.state == SP_ROOT_JUMPED && !plan->axes->axes->whole)
        sp_warn(warnings,
                "no value meets the target: the %s jumps from %s to %s, as where the mechanism, an end or the mesh "
                "changes. The solution is the side above the target",
                QUANTITIES[plan->target->quantity].noun, describe(plan, root.near).text, describe(plan, root.far).text);
}

static json_t *solution_json(const sp_plan *plan) {
    sp_root_trial trials[SP_MOST_TRIALS];
    const sp_root root = sp_target_root(plan, plan->axes->points, trials);
    const bool met = root.state == SP_ROOT_MET;
    if (!met && root.state != SP_ROOT_JUMPED)
        return json_null();
    const int index = met || trials[root.near].miss > 0 ? root.near : root.far;
    const sp_sweep_point *point = &plan->points[index];
    const sp_axis *axis = plan->axes->axes;
    return json_pack("{ss ss? sf sb so si so sO? ss? so si}", "key", axis->keys, "unit", axis->unit, "value",
                     trials[index].value, "met", met, "short_of_it",
                     met ? json_null() : json_integer(root.near + root.far - index), "point", index, "folder",
                     json_sprintf(SP_POINT_FOLDER, index), "barrier", json_object_get(point->result, "barrier"),
                     "mechanism", point->mechanisms->name, "lifetime_s",
                     sp_json_number(sp_json_figure(point->rate, "retention.lifetime_s")), "runs", plan->runs);
}

void sp_report_target(json_t *report, const sp_plan *plan, bool finished) {
    json_object_update_new(report, json_pack("{s{ss sf} so}", "target", "quantity",
                                             QUANTITIES[plan->target->quantity].name, "value", plan->target->value,
                                             "solution", finished ? solution_json(plan) : json_null()));
}
