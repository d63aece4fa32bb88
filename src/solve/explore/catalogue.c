#include "solve/explore/catalogue.h"

#include "solve/device/together.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SLIDES = 4 };

// What no symmetry of the start changes.
typedef struct {
    double barrier, terms[SP_TERMS], curvature;
    double distance; // from the start
} fingerprint;

// An entry when the catalogue last settled. The two share their states until the entry gets others.
typedef struct {
    fingerprint print;
    sp_way_out way;
    int became; // counted from the first entry; -1 for none
} record;

struct sp_entry {
    fingerprint print;
    sp_way_out way;   // without states unless it is a way out
    sp_entry *became; // if refining it led to another entry
    bool busy;        // a context is examining it
    record settled;
    sp_entry *next;
};

static fingerprint fingerprint_of(sp_solver *solver, const sp_point *start, const void *m, double curvature) {
    const sp_evaluation evaluation = sp_evaluate_one(solver, m);
    fingerprint print = {.curvature = curvature, .distance = sp_gap_between(solver, m, start->m, NULL).length};
    print.barrier = sp_energy_of(&evaluation) - start->energy;
    memcpy(print.terms, evaluation.energy, sizeof print.terms);
    return print;
}

static bool have_same_top(const sp_solver *solver, const fingerprint *a, const fingerprint *b, double tolerance) {
    return fabs(a->barrier - b->barrier) <= tolerance * a->barrier &&
           fabs(a->curvature - b->curvature) <= 0.1 * fabs(a->curvature) + 1e-2 * solver->scales.local;
}

// Terms change in first order where their sum changes in second, hence the root.
static bool are_alike(const sp_solver *solver, const fingerprint *a, const fingerprint *b, double tolerance) {
    for (int term = 0; term < SP_TERMS; term++)
        if (fabs(a->terms[term] - b->terms[term]) > sqrt(SP_ALIKE) * a->barrier)
            return false;
    return have_same_top(solver, a, b, tolerance);
}

static sp_entry *find_way(const sp_solver *solver, const sp_catalogue *catalogue, const fingerprint *print) {
    for (sp_entry *entry = catalogue->first; entry; entry = entry->next)
        if (entry->way.states && are_alike(solver, &entry->print, print, SP_ALIKE))
            return entry;
    return NULL;
}

// A point that was no way out itself. The distance matters: a saddle that belongs to a mirror image of the start has
// the energy of one that belongs to the start.
static sp_entry *find_visit(const sp_solver *solver, const sp_catalogue *catalogue, const fingerprint *print) {
    for (sp_entry *entry = catalogue->first; entry; entry = entry->next)
        if (are_alike(solver, &entry->print, print, SP_FLAT) &&
            fabs(entry->print.distance - print->distance) < 1e-2 * print->distance)
            return entry;
    return NULL;
}

// Among copies the lowest is kept, and of equal ones, one that falls back to the start itself.
static bool may_replace(const fingerprint *print, const sp_entry *entry) {
    const double lower = (entry->print.barrier - print->barrier) / print->barrier;
    return lower > SP_FLAT ||
           (lower > -SP_FLAT && entry->way.shifted && print->distance < 0.99 * entry->print.distance);
}

static sp_entry *add_entry(sp_solver *solver, sp_catalogue *catalogue, const fingerprint *print) {
    sp_entry *entry = sp_solver_allocate(solver, 1, sizeof *entry);
    if (entry) {
        *entry = (sp_entry){.print = *print, .next = catalogue->first};
        catalogue->first = entry;
    }
    return entry;
}

// Converges the saddle, and slides it down its extra modes until it has none.
static bool refine(sp_solver *solver, const sp_point *start, sp_saddle *saddle) {
    sp_block way_down = sp_block_allocate(solver, SP_DOUBLE, 1);
    const double floor = start->energy + sp_energy_resolution(solver);
    sp_verdict verdict = SP_UNSTABLE;
    for (int slide = 0; slide < MAX_SLIDES && verdict == SP_UNSTABLE; slide++) {
        const double reach = sp_gap_between(solver, start->m, saddle->point.m, NULL).length / 20;
        const sp_saddle_limits limits = {floor, saddle->point.energy + 0.1 * saddle->height, reach,
                                         sp_stability_tolerance(solver, saddle->height), .rough = false};
        solver->stage = SP_COST_SADDLE;
        if (!(slide == 0 ? sp_saddle_find(solver, saddle, limits)
                         : sp_saddle_slide(solver, saddle, way_down.memory, limits, SP_FLAT * saddle->height)))
            break;
        saddle->height = saddle->point.energy - start->energy;
        verdict = sp_stability_check(solver, &saddle->point, saddle->mode, saddle->height, &saddle->spectrum,
                                     way_down.memory);
    }
    sp_block_release(solver, &way_down);
    return verdict == SP_STABLE && saddle->spectrum.changes[saddle->spectrum.path_mode] < SP_FLAT * saddle->height;
}

// Whether a fall has ended in the start, moved along a periodic axis or a zero mode.
static bool is_shifted_start(const sp_solver *solver, const sp_minimum *start, const sp_descent *fall, double barrier) {
    const bool *periodic = solver->problem->grid.periodic;
    return fabs(fall->point.energy - start->point->energy) < SP_FLAT * barrier &&
           (periodic[0] || periodic[1] || periodic[2] || sp_spectrum_zero(start->spectrum, barrier) > 0);
}

static sp_way_out describe_way(sp_solver *solver, const sp_point *start, const sp_saddle *saddle,
                               const sp_descent *back, const sp_descent *ahead) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    const bool shifted = back->reached == SP_NEW_MINIMUM;
    const void *states[2 * SP_MAX_TRAIL + 3] = {shifted ? back->point.m : start->m};
    int count = 1;
    for (int k = back->trail_count - 1; k >= 0; k--)
        states[count++] = back->trail[k].memory;
    states[count++] = saddle->point.m;
    for (int k = 0; k < ahead->trail_count; k++)
        states[count++] = ahead->trail[k].memory;
    states[count++] = ahead->point.m;
    sp_way_out way = {.states = sp_solver_allocate(solver, sp_host_field_size(h) * count, sizeof *way.states),
                      .state_count = count,
                      .saddle_index = back->trail_count + 1,
                      .shifted = shifted,
                      .barrier_J = saddle->height * h->mean_moment,
                      .beyond_J = (ahead->point.energy - start->energy) * h->mean_moment,
                      .max_torque_T = saddle->point.torque,
                      .modes = sp_spectrum_describe(&saddle->spectrum, saddle->height)};
    for (int k = 0; way.states && k < count; k++)
        sp_download(solver, way.states + sp_host_field_size(h) * k, states[k]);
    return way;
}

// It has states if one fall ends in the start and the other does not.
static sp_way_out follow_down(sp_solver *solver, const sp_minimum *start, const sp_saddle *saddle) {
    const sp_known known = {start, 1, .precision = SP_DOUBLE};
    const double barrier = saddle->height;
    const double room = sp_gap_between(solver, saddle->point.m, start->point->m, NULL).length;
    sp_descent falls[2] = {0};
    sp_way_out way = {0};
    solver->stage = SP_COST_CHECK;
    if (sp_descend_both_ways(solver, &known, saddle, room, barrier, falls)) {
        int nearness[2]; // 2 for the start, 1 for a shifted copy
        for (int k = 0; k < 2; k++)
            nearness[k] = falls[k].reached != SP_NEW_MINIMUM ? 2 : is_shifted_start(solver, start, &falls[k], barrier);
        const int back = nearness[1] > nearness[0];
        if (nearness[back] > 0 && nearness[!back] < 2 &&
            sp_gap_between(solver, falls[0].point.m, falls[1].point.m, NULL).max_angle > SP_SAME_STATE)
            way = describe_way(solver, start->point, saddle, &falls[back], &falls[!back]);
    }
    sp_descent_free(solver, &falls[0]);
    sp_descent_free(solver, &falls[1]);
    return way;
}

// Returns the way out that the saddle is or is a copy of, if any.
static sp_entry *enter(sp_solver *solver, sp_catalogue *catalogue, const sp_saddle *saddle) {
    const fingerprint print = fingerprint_of(solver, catalogue->start.point, saddle->point.m,
                                             saddle->spectrum.values[saddle->spectrum.path_mode]);
    sp_entry *entry = find_way(solver, catalogue, &print);
    if (entry && !may_replace(&print, entry))
        return entry;
    sp_way_out way = follow_down(solver, &catalogue->start, saddle);
    entry = find_way(solver, catalogue, &print); // another context may have entered a copy meanwhile
    const bool wanted = !entry || may_replace(&print, entry);
    if (!entry && way.states)
        entry = add_entry(solver, catalogue, &print);
    if (entry && wanted && way.states && !solver->interrupted) {
        way.found = entry->way.found;
        if (entry->way.states != entry->settled.way.states)
            free(entry->way.states);
        entry->way = way;
        entry->print = print;
    } else {
        free(way.states);
    }
    return entry;
}

static bool is_being_examined(const sp_solver *solver, const sp_catalogue *catalogue, const fingerprint *print) {
    for (const sp_entry *entry = catalogue->first; entry; entry = entry->next)
        if (entry->busy && are_alike(solver, &entry->print, print, SP_ALIKE))
            return true;
    return false;
}

void sp_catalogue_add(sp_solver *solver, sp_catalogue *catalogue, sp_saddle *saddle) {
    const sp_point *start = catalogue->start.point;
    const fingerprint print = fingerprint_of(solver, start, saddle->point.m, saddle->spectrum.values[0]);
    while (is_being_examined(solver, catalogue, &print))
        sp_give_way(solver);
    sp_entry *way = find_way(solver, catalogue, &print);
    if (!way || may_replace(&print, way)) {
        sp_entry *visit = find_visit(solver, catalogue, &print);
        if (!visit && (visit = add_entry(solver, catalogue, &print))) {
            visit->busy = true;
            visit->became = refine(solver, start, saddle) ? enter(solver, catalogue, saddle) : NULL;
            visit->busy = false;
        }
        way = visit && visit->became ? visit->became : way;
    }
    if (way)
        way->way.found++;
}

void sp_catalogue_settle(sp_catalogue *catalogue) {
    catalogue->settled = catalogue->first;
    for (sp_entry *entry = catalogue->first; entry; entry = entry->next) {
        if (entry->settled.way.states != entry->way.states)
            free(entry->settled.way.states);
        entry->settled = (record){entry->print, entry->way, entry->became ? 0 : -1};
        for (const sp_entry *other = catalogue->first; entry->became && other != entry->became; other = other->next)
            entry->settled.became++;
    }
}

static void transfer_record(sp_place place, const sp_hamiltonian *h, record *r) {
    typedef record T;
    // clang-format off
    const sp_member table[] = {
        SP_REALS(T, print), SP_MEMBER(T, became, SP_INTEGER, -1, 2e9), SP_COUNT(T, way.state_count, 2 * SP_MAX_TRAIL + 3),
        SP_COUNT(T, way.saddle_index, 2e9), SP_FLAG(T, way.shifted), SP_REALS(T, way.barrier_J),
        SP_REALS(T, way.beyond_J), SP_REALS(T, way.max_torque_T), SP_COUNT(T, way.found, 2e9),
        SP_COUNT(T, way.modes.eigenvalue_count, SP_MAX_EIGENVALUES), SP_REALS(T, way.modes.eigenvalues_T),
        SP_COUNT(T, way.modes.negative_modes, SP_MAX_EIGENVALUES), SP_COUNT(T, way.modes.zero_modes, SP_MAX_EIGENVALUES),
        SP_REALS(T, way.modes.changes), {0}};
    // clang-format on
    sp_way_out *way = &r->way;
    if (!sp_transfer_structs(place, table, r, 1) || way->state_count == 0 ||
        !sp_require(place, way->saddle_index > 0 && way->saddle_index < way->state_count - 1))
        return;
    const int64_t size = (int64_t)sp_host_field_size(h);
    if (place.archive->reading)
        way->states = sp_allocate(size * way->state_count, sizeof *way->states, place.archive->error);
    bool sound =
        way->states && sp_transfer_reals(sp_place_in(place, "states"), way->states, size * way->state_count, false);
    for (int k = 0; sound && place.archive->reading && k < way->state_count; k++)
        sound = sp_require(place, sp_is_state(h, way->states + size * k));
}

static sp_entry *entry_at(const sp_catalogue *catalogue, int index) {
    sp_entry *entry = index < 0 ? NULL : catalogue->first;
    for (; entry && index > 0; index--)
        entry = entry->next;
    return entry;
}

static void read_entries(sp_place place, const sp_hamiltonian *h, sp_catalogue *catalogue) {
    sp_entry **last = &catalogue->first;
    for (int k = 0; sp_place_length(sp_place_in(place, "%d/print", k)) >= 0 && sp_require(place, true); k++) {
        sp_entry *entry = *last = sp_allocate(1, sizeof *entry, place.archive->error);
        if (!entry)
            return;
        transfer_record(sp_place_in(place, "%d", k), h, &entry->settled);
        entry->print = entry->settled.print;
        entry->way = entry->settled.way;
        last = &entry->next;
    }
    catalogue->settled = catalogue->first;
    for (sp_entry *entry = catalogue->first; entry; entry = entry->next)
        entry->became = entry_at(catalogue, entry->settled.became);
}

void sp_catalogue_transfer(sp_place place, const sp_hamiltonian *h, sp_catalogue *catalogue) {
    if (place.archive->reading)
        read_entries(place, h, catalogue);
    int k = 0;
    for (sp_entry *entry = catalogue->settled; entry && !place.archive->reading; entry = entry->next)
        transfer_record(sp_place_in(place, "%d", k++), h, &entry->settled);
}

void sp_catalogue_free(sp_catalogue *catalogue) {
    while (catalogue->first) {
        sp_entry *entry = catalogue->first;
        if (entry->settled.way.states != entry->way.states)
            free(entry->settled.way.states);
        free(entry->way.states);
        catalogue->first = entry->next;
        free(entry);
    }
    catalogue->settled = NULL;
}

// Two ways that began apart may have become copies, as lower ones took their places. By now it is known where they
// lead, which tells more than the terms.
static void merge_copies(const sp_solver *solver, sp_catalogue *catalogue) {
    for (sp_entry *kept = catalogue->first; kept; kept = kept->next)
        for (sp_entry *copy = catalogue->first; copy && kept->way.states; copy = copy->next)
            if (copy != kept && copy->way.states && copy->print.barrier >= kept->print.barrier &&
                have_same_top(solver, &kept->print, &copy->print, SP_ALIKE) &&
                fabs(copy->way.beyond_J - kept->way.beyond_J) <= SP_ALIKE * kept->way.barrier_J) {
                kept->way.found += copy->way.found;
                free(copy->way.states);
                copy->way.states = NULL;
            }
}

static int by_barrier(const void *a, const void *b) {
    const double first = ((const sp_way_out *)a)->barrier_J, second = ((const sp_way_out *)b)->barrier_J;
    return (first > second) - (first < second);
}

void sp_catalogue_close(sp_solver *solver, sp_catalogue *catalogue, sp_ways_out *ways) {
    sp_catalogue_settle(catalogue); // so that each entry has one set of states
    merge_copies(solver, catalogue);
    size_t room = 1;
    double highest = 0;
    for (const sp_entry *entry = catalogue->first; entry; entry = entry->next) {
        room++;
        highest = fmax(highest, entry->way.barrier_J);
    }
    ways->ways = sp_solver_allocate(solver, room, sizeof *ways->ways);
    while (catalogue->first) {
        sp_entry *entry = catalogue->first;
        // As in a path, two minima that a level way joins count as one.
        const bool level = entry->way.barrier_J - fmin(0, entry->way.beyond_J) < SP_FLAT * highest;
        if (ways->ways && entry->way.states && !level)
            ways->ways[ways->count++] = entry->way;
        else
            free(entry->way.states);
        catalogue->first = entry->next;
        free(entry);
    }
    catalogue->settled = NULL;
    if (ways->ways)
        qsort(ways->ways, ways->count, sizeof *ways->ways, by_barrier);
}
