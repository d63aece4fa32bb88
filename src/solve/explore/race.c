#include "solve/explore/race.h"

#include "solve/band/band.h"
#include "solve/device/orders.h"
#include "solve/device/together.h"
#include "solve/explore/candidates.h"

#include <stdlib.h>

enum { LEAST_IMAGES = 9, MOST_IMAGES = 17, ROUNDS = 3, WAY_POINT_STEPS = 12 };

// After so many iterations in all, a band stays in the race if its barrier is within this factor of the lowest, and so
// many stay at most. The best of each family has a wider margin, since mechanisms differ in how soon they settle.
// Later, a sharp top would slip between so few images.
static const struct {
    int iterations, most;
    double factor;
} rounds[ROUNDS] = {{6, 14, 2.5}, {14, 9, 1.6}, {30, 6, 1.3}};
static const double FAMILY_FACTOR = 2;

typedef struct {
    const sp_leg *leg; // during its heat
    sp_band band;      // likewise
    sp_path guess;     // after it
    int number, family, iterations;
    bool rests, out, leads;
    double rise; // of its top above the higher end
    double rank; // the rise, and a little more for a longer band: of two ways over one top, the direct one wins
    sp_evaluation top;
} runner;

typedef struct {
    sp_solver *solver;
    runner runners[2 * SP_MOST_CANDIDATES]; // the survivors of earlier heats, and then those of this one
    int survivors, started;
    int share, shares, dealt; // the candidates are dealt out to the ranks in turn
    int round;
    double base;          // the energy of the higher end
    double least[ROUNDS]; // rise, over all heats
} race;

// The top of the cubic through two images' energies and slopes lies up to about a quarter of slope times gap higher.
static void measure(const race *r, runner *own) {
    const sp_chain *chain = &own->band.chain;
    const sp_image *top = &chain->images[sp_chain_highest(chain, 1, chain->count - 2)];
    const sp_minimiser *m = &top->minimiser, *beyond = &top[m->slope > 0 ? 1 : -1].minimiser;
    const double tangent_rise = fabs(m->slope) * top[m->slope > 0 ? 0 : -1].gap.length;
    const double hidden =
        tangent_rise * tangent_rise / (4 * (fmax(0, m->energy - beyond->energy) + tangent_rise) + 1e-300);
    own->rise = m->energy + hidden - r->base;
    own->top = m->evaluation;
    double length = 0;
    for (int k = 0; k + 1 < chain->count; k++)
        length += chain->images[k].gap.length;
    own->rank = own->rise + 5 * SP_ALIKE * fabs(own->rise) * log1p(length / (1 - own->leg->first - own->leg->last));
}

static void run_round(sp_solver *solver, int index, void *data) {
    race *r = data;
    runner *own = &r->runners[r->survivors + index];
    sp_band *band = &own->band;
    for (; !own->out && !own->rests && own->iterations < rounds[r->round].iterations &&
           sp_solver_report(solver, band->force);
         own->iterations++) {
        measure(r, own);
        const double rise = fmax(fabs(own->rise), sp_energy_resolution(solver));
        band->energy_tolerance = 3e-4 * rise;
        band->climbing_tolerance = 3e-2 * rise;
        band->level = r->base + own->rise;
        band->leniency = 3e-2;
        own->rests = sp_band_iterate(solver, band);
    }
    if (own->out || !sp_solver_running(solver))
        return;
    sp_chain_find_tangents(solver, &band->chain);
    measure(r, own);
}

static int by_rank(const void *a, const void *b) {
    const runner *first = a, *second = b;
    if (first->out != second->out)
        return first->out - second->out;
    return first->rank != second->rank ? (first->rank > second->rank) - (first->rank < second->rank)
                                       : first->number - second->number;
}

static int family_of(const sp_leg *leg) {
    return leg->sense == SP_VORTEX || leg->sense == SP_CURL ? -1 : (int)leg->kind;
}

// Terms change in first order where their sum changes in second.
static bool have_one_top(const runner *a, const runner *b) {
    for (int term = 0; term < SP_TERMS; term++)
        if (fabs(a->top.energy[term] - b->top.energy[term]) > 0.03 * fabs(a->rise))
            return false;
    return fabs(a->rise - b->rise) < 2 * SP_ALIKE * fabs(a->rise);
}

static void drop(sp_solver *solver, runner *own) {
    own->out = true;
    sp_chain_close(solver, &own->band.chain);
    sp_path_free(&own->guess);
}

static void drop_losers(sp_solver *solver, race *r, runner *runners, int count) {
    qsort(runners, count, sizeof *runners, by_rank);
    double least = r->least[r->round];
    for (int k = 0; k < count && !runners[k].out; k++) // a band below its higher end has its barrier still hidden
        least = runners[k].rise > 0 ? fmin(least, runners[k].rise) : least;
    // A band whose top has slipped between two images seems far lower than it is, and must not put out all others.
    if (r->round > 0 && isfinite(r->least[r->round - 1]))
        least = fmax(least, r->least[r->round - 1] / 2);
    r->least[r->round] = least;
    for (int k = 0, kept = 0; k < count && !runners[k].out; k++) {
        runner *own = &runners[k];
        bool is_copy = false;
        own->leads = true;
        for (const runner *better = runners; better < own; better++) {
            own->leads = own->leads && better->family != own->family;
            is_copy = is_copy || (!better->out && r->round > 0 && have_one_top(better, own));
        }
        const double margin = (rounds[r->round].factor * (own->leads ? FAMILY_FACTOR : 1) - 1) * least;
        if (is_copy || !(own->rise <= least + margin) || (kept >= rounds[r->round].most && !own->leads))
            drop(solver, own);
        kept += !own->out;
    }
}

// States along a part that the race left out, so close that the guess can carry a texture from each to the next.
static void add_way_points(sp_solver *solver, const sp_leg *leg, double from, double to, sp_path *guess,
                           sp_error *error) {
    const int gaps = (int)ceil((to - from) * leg->steps / WAY_POINT_STEPS);
    for (int k = 1; k < gaps; k++)
        sp_path_add(guess, sp_field_download(solver, sp_leg_state(solver, leg, from + (to - from) * k / gaps)), error);
}

static sp_path guess_of(sp_solver *solver, const runner *own, const sp_path *ends) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    const sp_chain *chain = &own->band.chain;
    sp_error error = {0};
    sp_path guess = sp_path_for(solver->problem);
    sp_block state = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_path_append(&guess, ends, 0, 0, h, &error);
    add_way_points(solver, own->leg, 0, own->leg->first, &guess, &error);
    const int start = own->leg->first == 0 ? 0 : guess.image_count;
    for (int k = own->leg->first == 0; k < chain->count - (own->leg->last == 0); k++) {
        sp_state_copy(solver, state.memory, SP_DOUBLE, sp_minimiser_state(&chain->images[k].minimiser),
                      chain->precision);
        sp_path_add(&guess, sp_field_download(solver, state.memory), &error);
    }
    sp_block_release(solver, &state);
    add_way_points(solver, own->leg, 1 - own->leg->last, 1, &guess, &error);
    sp_path_end_as(&guess, ends, h, &error);
    for (int k = start + 1; k < start + chain->count && k < guess.image_count; k++)
        guess.images[k].raced = true;
    if (error.status != SPINPASS_OK)
        sp_solver_fail(solver, error.message);
    return guess;
}

static int images_for(const sp_leg *leg) {
    return (int)sp_clamp(leg->steps * (1 - leg->first - leg->last) + 1, LEAST_IMAGES, MOST_IMAGES);
}

// As many candidates as fit the device run in one heat. In the last round they meet the survivors of earlier heats.
static void run_heat(sp_solver *solver, race *r, const sp_leg *legs, int count, const sp_path *ends) {
    runner *heat = r->runners + r->survivors;
    const int all = r->survivors + count;
    for (int k = 0; k < count; k++)
        heat[k] = (runner){&legs[k], .number = r->started++ * r->shares + r->share, family_of(&legs[k])};
    for (int k = 0; k < count && sp_solver_poll(solver) && sp_solver_running(solver); k++)
        heat[k].band = sp_band_along(solver, &legs[k], images_for(&legs[k]));
    for (r->round = 0; r->round < ROUNDS && sp_solver_running(solver); r->round++) {
        sp_together(solver, count, count, run_round, r);
        if (sp_solver_running(solver))
            drop_losers(solver, r, r->round + 1 < ROUNDS ? heat : r->runners, r->round + 1 < ROUNDS ? count : all);
    }
    r->survivors = 0;
    for (runner *own = r->runners; own < r->runners + all; own++) {
        if (!sp_solver_running(solver))
            drop(solver, own);
        if (!own->out && !own->guess.images)
            own->guess = guess_of(solver, own, ends);
        sp_chain_close(solver, &own->band.chain);
        if (!own->out)
            r->runners[r->survivors++] = *own;
    }
}

static void keep_own_share(race *r, sp_candidates *candidates) {
    const int all = candidates->count;
    candidates->count = 0;
    for (int k = 0; k < all; k++)
        if (r->dealt++ % r->shares == r->share)
            candidates->legs[candidates->count++] = candidates->legs[k];
}

static void race_between(sp_solver *solver, race *r, const sp_path *ends) {
    sp_candidates *candidates = sp_solver_allocate(solver, 1, sizeof *candidates);
    if (!candidates)
        return;
    sp_candidates_open(solver, ends->images[0].m, ends->images[1].m, candidates);
    keep_own_share(r, candidates);
    // As much room again is left for the guesses on the host.
    const int count = candidates->count, width = sp_width_for(solver, 2 * MOST_IMAGES * sp_minimiser_field_count(2) /
                                                                          (solver->precision == SP_SINGLE ? 2.0 : 1));
    for (int first = 0; first < count && sp_solver_running(solver); first += width)
        run_heat(solver, r, candidates->legs + first, (int)fmin(width, count - first), ends);
    sp_candidates_close(solver, candidates);
    free(candidates);
}

// The lowest first.
static void hand_over(sp_solver *solver, race *r, sp_paths *guesses) {
    sp_error error = {0};
    for (runner *own = r->runners; own < r->runners + r->survivors; own++) {
        own->guess.expected_J = sp_to_joules(solver, r->base + own->rise);
        own->guess.leads = own->leads;
        int place = 0;
        while (place < guesses->count && guesses->items[place].expected_J < own->guess.expected_J)
            place++;
        sp_paths_insert(guesses, place, &own->guess, &error);
        sp_path_free(&own->guess);
    }
    if (error.status != SPINPASS_OK)
        sp_solver_fail(solver, error.message);
}

static void race_own_share(sp_solver *solver, race *r, const sp_paths *ends) {
    const sp_path_image *images = ends->items->images;
    const sp_team team = solver->options.ranks ? solver->options.ranks->team : SP_ALONE;
    *r = (race){.solver = solver,
                .share = team.rank,
                .shares = team.size,
                .base = sp_from_joules(solver, fmax(images[0].observables.total_J, images[1].observables.total_J))};
    for (int round = 0; round < ROUNDS; round++)
        r->least[round] = INFINITY;
    solver->stage = SP_COST_BAND;
    for (int k = 0; k < ends->count && sp_solver_running(solver); k++)
        race_between(solver, r, &ends->items[k]);
}

// Those that are read join the race's own.
static void transfer_survivors(sp_place top, void *data) {
    // clang-format off
    const sp_member table[] = {
        SP_COUNT(runner, number, 1e9), SP_MEMBER(runner, family, SP_INTEGER, -1, 1e9), SP_REALS(runner, rise),
        SP_REALS(runner, rank), SP_REALS(runner, top.energy), {0}};
    // clang-format on
    race *r = data;
    const bool reading = top.archive->reading;
    for (int k = 0; reading ? sp_path_length_at(sp_place_in(top, "%d/0", k)) > 0 : k < r->survivors; k++) {
        runner *own = &r->runners[reading ? r->survivors++ : k];
        sp_paths guess = reading ? (sp_paths){0} : (sp_paths){&own->guess, 1};
        sp_paths_transfer(sp_place_in(top, "%d", k), r->solver->problem, &guess);
        if (reading) {
            *own = (runner){.guess = guess.count > 0 ? sp_paths_take(&guess, 0) : (sp_path){0}};
            sp_paths_free(&guess);
        }
        sp_transfer_structs(sp_place_in(top, "%d", k), table, own, 1);
    }
}

void sp_race_for_first(sp_solver *solver, const sp_paths *ends) {
    race r;
    race_own_share(solver, &r, ends);
    sp_give_reply(solver, transfer_survivors, &r);
    for (int k = 0; k < r.survivors; k++)
        drop(solver, &r.runners[k]);
}

// They meet those of this rank, as the survivors of two heats do.
static void meet_survivors_of(sp_solver *solver, race *r, int rank) {
    while (sp_solver_running(solver) && !sp_take_reply(solver, rank, transfer_survivors, r))
        continue;
    r->round = ROUNDS - 1;
    drop_losers(solver, r, r->runners, r->survivors);
    const int all = r->survivors;
    r->survivors = 0;
    for (int k = 0; k < all; k++)
        if (!r->runners[k].out)
            r->runners[r->survivors++] = r->runners[k];
}

typedef struct {
    const sp_problem *problem;
    sp_paths ends;
} order;

static void write_order(sp_place top, void *data) {
    order *o = data;
    sp_paths_transfer(sp_place_in(top, "ends"), o->problem, &o->ends);
}

int sp_race(sp_solver *solver, const sp_paths *ends, sp_paths *guesses) {
    for (int rank = 1; rank <= sp_follower_count(solver); rank++)
        sp_give_order(solver, rank, write_order, &(order){solver->problem, *ends});
    race r;
    race_own_share(solver, &r, ends);
    for (int rank = 1; rank < r.shares; rank++)
        meet_survivors_of(solver, &r, rank);
    hand_over(solver, &r, guesses);
    return r.dealt;
}
