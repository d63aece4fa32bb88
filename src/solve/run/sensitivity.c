// The sample is built again with its constants a little larger, and so regions, maps and grains respond as they would
// to --set. The energy comes by term, so one such sample serves a constant of each term.
#include "solve/run/sensitivity.h"

#include "model/build.h"
#include "model/lattice/lattice_pairs.h"
#include "model/sample/material.h"
#include "solve/device/energy.h"

#include <stdlib.h>

static const double CHANGE = 1e-6;

enum { POINTS = 3 }; // the initial state, the saddle and the final state

typedef struct {
    sp_solver *solver;
    sp_config *config; // a copy, whose constants are changed in turn
    const sp_path_image *points[POINTS];
    sp_sensitivities *found;
    sp_error *error;
} analysis;

// From the derivative of each point's energy.
static bool add(const analysis *a, const char *key, const char *unit, double value, const double slopes[POINTS]) {
    sp_sensitivity *items = sp_reallocate(a->found->items, a->found->count + 1, sizeof *items, a->error);
    if (!items)
        return false;
    a->found->items = items;
    items += a->found->count++;
    *items = (sp_sensitivity){
        .unit = unit, .value = value, .forward = slopes[1] - slopes[0], .backward = slopes[1] - slopes[2]};
    snprintf(items->key, sizeof items->key, "%.47s", key);
    return true;
}

static bool add_field(const analysis *a, int axis) {
    const sp_hamiltonian *h = &a->solver->problem->hamiltonian;
    double slopes[POINTS] = {0};
    for (int p = 0; p < POINTS; p++)
        for (int64_t site = 0; site < h->sites; site++)
            slopes[p] -= h->kinds[h->kind_of[site]].moment * a->points[p]->m[axis * h->sites + site];
    return add(a, (const char *[]){"field[0]", "field[1]", "field[2]"}[axis], "T", a->solver->problem->field[axis],
               slopes);
}

// The keys that can change a term: the constants of both sublattices, and then the factors on a lattice's tables.
enum { FIRST_SCALE = 2 * SP_CONSTANTS, KEYS = FIRST_SCALE + SP_PAIR_SCALES + 1 };

// NULL if it is absent, or belongs to another term.
static sp_setting *key_of(const analysis *a, sp_term term, int k) {
    const sp_setting *root = a->config->root;
    if (k < FIRST_SCALE) {
        const sp_constant constant = sp_constant_at(k % SP_CONSTANTS);
        const sp_setting *group = sp_setting_find(root, k < SP_CONSTANTS ? "material" : "second_sublattice");
        return constant.energy == term ? sp_setting_find(group, constant.name) : NULL;
    }
    k -= FIRST_SCALE;
    if (k == SP_PAIR_SCALES)
        return term == SP_EXCHANGE ? sp_setting_find(sp_setting_find(root, "quadruplets"), "scale") : NULL;
    return sp_pair_scales[k].energy == term && a->solver->problem->pairs_have[k]
               ? sp_setting_find(sp_setting_find(root, "pairs"), sp_pair_scales[k].key)
               : NULL;
}

// A term's constants that are not 0, counted from 0 and through the lists of a lattice; NULL after the last.
static sp_setting *constant_of(const analysis *a, sp_term term, int index) {
    for (int k = 0; k < KEYS; k++) {
        sp_setting *key = key_of(a, term, k);
        for (sp_setting *item = key && key->first ? key->first : key; item; item = key->first ? item->next : NULL)
            if (item->number != 0 && index-- == 0)
                return item;
    }
    return NULL;
}

// Other moments are the same to the field and to demag as longer spins.
static double energy_with_moments(const analysis *a, const sp_hamiltonian *changed, const double *m, double *room) {
    const sp_hamiltonian *h = &a->solver->problem->hamiltonian;
    for (int64_t site = 0; site < h->sites; site++) {
        const double moment = h->kinds[h->kind_of[site]].moment;
        for (int c = 0; c < 3; c++)
            room[c * h->sites + site] =
                moment > 0 ? m[c * h->sites + site] * (changed->kinds[changed->kind_of[site]].moment / moment) : 0;
    }
    sp_observables observables = {0};
    sp_solve_energy(a->solver, room, &observables, NULL, a->error);
    return observables.term_J[SP_ZEEMAN] + observables.term_J[SP_DEMAG];
}

// The change of each term's energy at each point. The local terms need no more than the CPU.
static bool find_changes(const analysis *a, const sp_problem *changed, bool moments, double changes[SP_DEMAG][POINTS]) {
    sp_solver *local = sp_solver_open(
        changed,
        &(sp_solver_options){.backend = SP_BACKEND_CPU, .energy_only = true, .threads = a->solver->options.threads},
        a->error);
    double *room = moments ? sp_allocate(sp_host_field_size(&changed->hamiltonian), sizeof *room, a->error) : NULL;
    for (int p = 0; p < POINTS && sp_goes_on(a->error); p++) {
        const double *before = a->points[p]->observables.term_J;
        sp_observables after = {0};
        sp_solve_energy(local, a->points[p]->m, &after, NULL, a->error);
        for (sp_term term = 0; term < SP_ZEEMAN; term++)
            changes[term][p] = after.term_J[term] - before[term];
        if (room)
            changes[SP_ZEEMAN][p] = energy_with_moments(a, &changed->hamiltonian, a->points[p]->m, room) -
                                    before[SP_ZEEMAN] - before[SP_DEMAG];
    }
    free(room);
    sp_solver_close(local);
    return a->error->status == SPINPASS_OK;
}

// Takes the constant with this index of each term. False after the last, or a failure.
static bool add_round(const analysis *a, int index) {
    sp_setting *constants[SP_DEMAG];
    double values[SP_DEMAG] = {0}, changes[SP_DEMAG][POINTS] = {{0}};
    bool any = false;
    for (sp_term term = 0; term < SP_DEMAG; term++)
        if ((constants[term] = constant_of(a, term, index))) {
            values[term] = constants[term]->number;
            constants[term]->number *= 1 + CHANGE;
            any = true;
        }
    sp_problem changed = {0};
    bool ok = any && sp_goes_on(a->error) &&
              sp_problem_build(a->config, SP_NEED_ONLY_SAMPLE, &changed, &(sp_warnings){0}, a->error) &&
              find_changes(a, &changed, constants[SP_ZEEMAN], changes);
    sp_problem_free(&changed);
    for (sp_term term = 0; term < SP_DEMAG; term++) {
        if (!constants[term])
            continue;
        for (int p = 0; p < POINTS; p++)
            changes[term][p] /= constants[term]->number - values[term];
        constants[term]->number = values[term];
        const sp_label key = sp_setting_key(constants[term]);
        const sp_option *option = ok ? sp_config_number_option(a->config, key.text, a->error) : NULL;
        ok = option && add(a, key.text, sp_unit_name(option->dimension, 0), values[term], changes[term]);
    }
    return ok;
}

bool sp_solve_sensitivities(sp_solver *solver, const sp_config *config, const sp_path *path, int saddle,
                            sp_sensitivities *found, sp_error *error) {
    sp_config *copy = sp_config_copy(config, error);
    const analysis a = {
        solver, copy, {path->images, &path->images[saddle], &path->images[path->image_count - 1]}, found, error};
    for (int axis = 0; axis < 3; axis++)
        add_field(&a, axis);
    for (int index = 0; copy && add_round(&a, index); index++)
        continue;
    free(copy);
    return error->status == SPINPASS_OK;
}
