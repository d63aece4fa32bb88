#include "io/report.h"

#include "base/constants.h"
#include "formats/file.h"
#include "io/folder/output.h"
#include "io/path_files.h"
#include "model/measure/topology.h"

#include <math.h>
#include <string.h>

const char *const sp_term_names[SP_TERMS] = {SP_ENERGIES(SP_ENERGY_NAME)};
const char *const sp_stage_names[SP_COST_STAGES] = {"ends", "band", "saddle", "check"};

json_t *sp_json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *sp_json_numbers(const double *values, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, sp_json_number(values[i]));
    return list;
}

json_t *sp_json_text(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    char ascii[SP_MESSAGE_LENGTH];
    snprintf(ascii, sizeof ascii, "%s", text);
    for (char *byte = ascii; *byte; byte++)
        if ((unsigned char)*byte > 127)
            *byte = '?';
    return json_string(ascii);
}

const json_t *sp_json_find(const json_t *json, const char *key) {
    for (;;) {
        const size_t length = strcspn(key, ".");
        if (json_is_array(json) && length > 0 && strspn(key, "0123456789") == length)
            json = json_array_get(json, strtoul(key, NULL, 10));
        else
            json = json_object_getn(json, key, length);
        if (!key[length])
            return json;
        key += length + 1;
    }
}

double sp_json_figure(const json_t *json, const char *key) {
    const json_t *value = sp_json_find(json, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

json_t *sp_report_read(const char *folder, char **text) {
    char *read = sp_file_read_in(folder, SP_RESULT_FILE, &(size_t){0}, &(sp_error){0});
    json_t *report = read ? json_loads(read, 0, NULL) : NULL;
    if (text)
        *text = read;
    else
        free(read);
    if (json_is_string(json_object_get(report, "status")))
        return report;
    json_decref(report);
    return NULL;
}

static const char *const OUTCOMES[] = {[SP_CONVERGED] = "converged",
                                       [SP_NOT_CONVERGED] = "not_converged",
                                       [SP_NO_BARRIER] = "no_barrier",
                                       [SP_INTERRUPTED] = "interrupted"};

sp_outcome sp_stored_outcome(const json_t *stored) {
    const char *status = json_string_value(json_object_get(stored, "status"));
    for (sp_outcome outcome = 0; status && outcome <= SP_INTERRUPTED; outcome++)
        if (strcmp(status, OUTCOMES[outcome]) == 0)
            return outcome;
    return status ? SP_NOT_CONVERGED : SP_INTERRUPTED;
}

static void set_number(json_t *object, const char *key, double value) {
    json_object_set_new(object, key, sp_json_number(value));
}

static void set_integer(json_t *object, const char *key, int64_t value) {
    json_object_set_new(object, key, json_integer(value));
}

// Returns the child, which the object now owns.
static json_t *add_child(json_t *object, const char *key, json_t *child) {
    return json_object_set_new(object, key, child) == 0 ? child : NULL;
}

void sp_report_outcome(json_t *report, sp_outcome outcome, sp_reason reason, const char *explanation) {
    static const char *const reasons[] = {[SP_REASON_ITERATIONS] = "iterations",
                                          [SP_REASON_HIGHER_ORDER] = "higher_order",
                                          [SP_REASON_SAME_ENDS] = "same_ends",
                                          [SP_REASON_UNSTABLE_END] = "unstable_end",
                                          [SP_REASON_MONOTONIC] = "monotonic",
                                          [SP_REASON_FLAT_MODE] = "flat_mode",
                                          [SP_REASON_NO_CROSSING] = "no_crossing",
                                          [SP_REASON_NO_SADDLE] = "no_saddle",
                                          [SP_REASON_TOO_MANY_MINIMA] = "too_many_minima",
                                          [SP_REASON_MODES] = "modes",
                                          [SP_REASON_TIME_STEP] = "time_step",
                                          [SP_REASON_FEW_ANCESTORS] = "few_ancestors",
                                          [SP_REASON_NO_EVENT] = "no_event",
                                          [SP_REASON_STALLED] = "stalled"};
    json_object_set_new(report, "status", json_string(OUTCOMES[outcome]));
    json_object_set_new(report, "reason", reasons[reason] ? json_string(reasons[reason]) : json_null());
    json_object_set_new(report, "explanation", *explanation ? sp_json_text(explanation) : json_null());
}

void sp_report_observables(json_t *report, const sp_observables *observables) {
    json_t *energy = add_child(report, "energy_J", json_object());
    set_number(energy, "total", observables->total_J);
    for (int term = 0; term < SP_TERMS; term++)
        set_number(energy, sp_term_names[term], observables->term_J[term]);
    json_object_set_new(report, "m", sp_json_numbers(observables->mean_m, 3));
    set_number(report, "max_torque_T", observables->max_torque_T);
}

void sp_report_topology(json_t *report, const sp_problem *problem, const double *m) {
    const sp_topology found = sp_topology_of(problem, m);
    if (problem->grid.two_sublattices)
        json_object_set_new(report, "neel", sp_json_numbers(sp_mean_neel(problem, m, problem->grid.sites).c, 3));
    set_number(report, "charge", found.charge);
    json_t *list = add_child(report, "skyrmions", found.skyrmions.known ? json_array() : json_null());
    for (int k = 0; k < found.skyrmions.count; k++) {
        const sp_skyrmion *one = &found.skyrmions.items[k];
        json_array_append_new(list, json_pack("{si sf so}", "charge", one->charge, "radius_m", one->radius,
                                              "position_m", sp_json_numbers(one->position.c, 3)));
    }
    json_object_set_new(report, "hopf_index",
                        isfinite(found.hopf_index) ? json_integer(lround(found.hopf_index)) : json_null());
    free(found.skyrmions.items);
}

void sp_report_topology_of_points(json_t *report, const sp_problem *problem, const sp_path *path) {
    const json_t *saddles = json_object_get(report, "saddles"), *minima = json_object_get(report, "minima");
#pragma omp parallel for schedule(dynamic) if (problem->grid.sites > SP_WORTH_THREADS)
    for (int k = -path->saddle_count; k < path->minimum_count; k++) {
        const int index = k < 0 ? k + path->saddle_count : k;
        sp_report_topology(json_array_get(k < 0 ? saddles : minima, index), problem,
                           path->images[(k < 0 ? path->saddles : path->minima)[index].image].m);
    }
}

static void report_lattice(json_t *sample, const sp_problem *problem) {
    set_integer(sample, "basis_atoms", problem->grid.atoms);
    json_t *vectors = add_child(sample, "vectors_m", json_array()), *shells = add_child(sample, "shells", json_array());
    for (int axis = 0; axis < 3; axis++)
        json_array_append_new(vectors, sp_json_numbers(problem->grid.vectors[axis].c, 3));
    for (const sp_shell *shell = problem->shells; shell < problem->shells + problem->shell_count; shell++)
        json_array_append_new(shells,
                              json_pack("{sf sf sf sf sf sf sf sf sf}", "distance_m", shell->distance, "neighbours",
                                        (double)shell->bonds / problem->grid.atoms, "exchange_J", shell->J,
                                        "D_interfacial_J", shell->D_interfacial, "D_bulk_J", shell->D_bulk,
                                        "biquadratic_J", shell->biquadratic, "D_d2d_J", shell->D_d2d, "three_site_J",
                                        shell->three_site, "four_site_J", shell->four_site));
}

static void report_layers(json_t *sample, const sp_grid *grid) {
    json_t *layers = add_child(sample, "layers", json_array());
    for (const sp_layer *layer = grid->layers; layer < grid->layers + grid->cells[2]; layer++)
        json_array_append_new(layers, json_pack("{sf sf}", "thickness_m", layer->thickness, "height_m", layer->height));
}

void sp_report_sample(json_t *report, const sp_problem *problem) {
    const sp_hamiltonian *hamiltonian = &problem->hamiltonian;
    const int *cells = hamiltonian->cells;
    const bool *periodic = problem->grid.periodic;
    json_t *sample = add_child(report, "sample", json_object());
    json_object_set_new(sample, "cells", json_pack("[iii]", cells[0], cells[1], cells[2]));
    json_object_set_new(sample, "cell_size_m", sp_json_numbers(problem->grid.cell_size, 3));
    json_object_set_new(sample, "periodic", json_pack("[bbb]", periodic[0], periodic[1], periodic[2]));
    set_integer(sample, "sites", hamiltonian->sites);
    set_integer(sample, "magnetic_sites", hamiltonian->magnetic_sites);
    json_object_set_new(sample, "demag", json_boolean(hamiltonian->long_range.padded[0] > 0));
    if (sp_grid_is_lattice(&problem->grid))
        report_lattice(sample, problem);
    if (problem->grid.two_sublattices)
        set_integer(sample, "sublattices", 2);
    if (problem->grid.layers)
        report_layers(sample, &problem->grid);
    if (problem->lengths.wall_width > 0)
        set_number(sample, "wall_width_m", problem->lengths.wall_width);
    if (problem->lengths.exchange_length > 0)
        set_number(sample, "exchange_length_m", problem->lengths.exchange_length);
    if (problem->lengths.core_size > 0)
        set_number(sample, "core_size_m", problem->lengths.core_size);
}

void sp_report_warnings(json_t *report, const sp_warnings *warnings) {
    json_t *list = add_child(report, "warnings", json_array());
    for (int i = 0; i < warnings->count; i++)
        json_array_append_new(list, sp_json_text(warnings->text[i]));
}

json_t *sp_json_barrier(const sp_path *path, double temperature) {
    const int top = sp_highest_saddle(path);
    if (top < 0)
        return json_null();
    const double forward = sp_path_barrier(path).forward_J, backward = sp_path_barrier(path).backward_J;
    json_t *barrier = json_object();
    set_number(barrier, "forward_J", forward);
    set_number(barrier, "backward_J", backward);
    set_number(barrier, "forward_eV", forward / SP_ELEMENTARY_CHARGE);
    set_number(barrier, "backward_eV", backward / SP_ELEMENTARY_CHARGE);
    if (temperature > 0) {
        set_number(barrier, "forward_kT", forward / (SP_BOLTZMANN * temperature));
        set_number(barrier, "backward_kT", backward / (SP_BOLTZMANN * temperature));
    }
    json_t *terms = add_child(barrier, "forward_terms_J", json_object());
    for (int term = 0; term < SP_TERMS; term++)
        set_number(terms, sp_term_names[term],
                   path->images[top].observables.term_J[term] - path->images->observables.term_J[term]);
    return barrier;
}

void sp_report_point(json_t *entry, const sp_stationary_point *point, double above_initial_J, double max_torque_T) {
    set_number(entry, "energy_above_initial_J", above_initial_J);
    set_number(entry, "max_torque_T", max_torque_T);
    if (point->eigenvalue_count > 0) {
        set_integer(entry, "negative_modes", point->negative_modes);
        set_integer(entry, "zero_modes", point->zero_modes);
        json_object_set_new(entry, "eigenvalues_T", sp_json_numbers(point->eigenvalues_T, point->eigenvalue_count));
    }
}

static json_t *points_json(const sp_path *path, const sp_stationary_point *points, int count) {
    json_t *list = json_array();
    for (const sp_stationary_point *point = points; point - points < count; point++) {
        json_t *entry = json_object();
        set_integer(entry, "image", point->image);
        sp_report_point(entry, point, sp_energy_above_initial(path, point->image),
                        path->images[point->image].observables.max_torque_T);
        const bool top = point->image == sp_highest_saddle(path);
        json_object_set_new(entry, "file",
                            top ? json_string(SP_SADDLE_FILE) : json_sprintf(SP_IMAGE_FILE, point->image));
        json_array_append_new(list, entry);
    }
    return list;
}

void sp_report_points(json_t *report, const sp_path *path) {
    json_object_set_new(report, "saddles", points_json(path, path->saddles, path->saddle_count));
    json_object_set_new(report, "minima", points_json(path, path->minima, path->minimum_count));
}

void sp_report_cost(json_t *report, int iterations, double seconds, json_t *evaluations) {
    json_object_set_new(
        report, "cost",
        json_pack("{si sf so}", "iterations", iterations, "seconds", seconds, "field_evaluations", evaluations));
}

void sp_report_staged_cost(json_t *report, int iterations, double seconds, const int64_t *evaluations) {
    json_t *by_stage = json_object();
    for (int stage = 0; stage < SP_COST_STAGES; stage++)
        set_integer(by_stage, sp_stage_names[stage], evaluations[stage]);
    sp_report_cost(report, iterations, seconds, by_stage);
}

void sp_report_path(json_t *report, const sp_path *path, double temperature, double seconds) {
    if (temperature > 0)
        set_number(report, "temperature_K", temperature);
    json_object_set_new(report, "barrier", sp_json_barrier(path, temperature));
    set_integer(report, "images", path->image_count);
    sp_report_points(report, path);
    sp_report_staged_cost(report, path->iterations, seconds, path->evaluations);
}

void sp_report_sensitivities(json_t *report, const sp_sensitivities *found) {
    json_t *list = add_child(report, "sensitivities", json_array());
    for (const sp_sensitivity *item = found->items; item < found->items + found->count; item++)
        json_array_append_new(list, json_pack("{ss sf ss? so so}", "key", item->key, "value", item->value, "unit",
                                              item->unit, "forward_J_per_unit", sp_json_number(item->forward),
                                              "backward_J_per_unit", sp_json_number(item->backward)));
}
