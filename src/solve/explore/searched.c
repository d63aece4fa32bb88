#include "solve/explore/searched.h"

#include "solve/device/energy.h"
#include "solve/device/together.h"
#include "solve/explore/disturbance.h"

#include <stdlib.h>

enum { CLIMBS = 4, MOST_GUESSES = 2 }; // one climb of each kind of disturbance
// Parts of the promised barrier. A lower saddle is a ripple beside the end, and a higher one is the promised saddle.
static const double LEAST_HEIGHT = 0.1, MOST_HEIGHT = 0.97;

typedef struct {
    sp_point start;
    double promised; // the height of the lowest guess
    sp_push_style styles[CLIMBS];
    sp_saddle saddles[CLIMBS];
    bool found[CLIMBS];
} climbers;

static void climb(sp_solver *solver, int index, void *data) {
    climbers *c = data;
    sp_saddle *saddle = &c->saddles[index];
    c->found[index] = sp_climb(solver, &c->start, c->styles[index], c->start.energy + 1.5 * c->promised, saddle) &&
                      saddle->height > LEAST_HEIGHT * c->promised && saddle->height < MOST_HEIGHT * c->promised;
}

static bool is_new(const climbers *c, int index) {
    for (int k = 0; k < index; k++)
        if (c->found[k] && fabs(c->saddles[k].height - c->saddles[index].height) < SP_DOUBTFUL * c->promised)
            return false;
    return c->found[index];
}

// It is expected nowhere, since the rest of its way is unknown.
static void add_guess(sp_solver *solver, const sp_path *ends, const void *saddle, sp_paths *guesses) {
    sp_error error = {0};
    sp_path guess = sp_path_for(solver->problem);
    guess.expected_J = -INFINITY;
    if (sp_path_append(&guess, ends, 0, 0, &solver->problem->hamiltonian, &error) &&
        sp_path_add(&guess, sp_field_download(solver, saddle), &error) &&
        sp_path_end_as(&guess, ends, &solver->problem->hamiltonian, &error))
        sp_paths_insert(guesses, guesses->count, &guess, &error);
    sp_path_free(&guess);
    if (error.status != SPINPASS_OK)
        sp_solver_fail(solver, error.message);
}

int sp_add_searched_guesses(sp_solver *solver, const sp_path *ends, sp_paths *guesses) {
    const sp_path_image *end = &ends->images[ends->images[1].observables.total_J > ends->images->observables.total_J];
    if (guesses->count == 0 ||
        guesses->items->expected_J <= end->observables.total_J) // that guess may be as low as any
        return 0;
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 2 * CLIMBS + 1);
    climbers c = {.start.m = sp_block_field(&block, 2 * CLIMBS)};
    sp_upload(solver, c.start.m, end->m);
    sp_point_evaluate(solver, &c.start);
    c.promised = sp_from_joules(solver, guesses->items->expected_J) - c.start.energy;
    sp_disturbances disturbances = sp_disturbances_open(solver, &c.start, end->m, 1, true);
    for (int k = 0; k < CLIMBS && sp_solver_running(solver); k++) {
        c.saddles[k] = (sp_saddle){.point.m = sp_block_field(&block, 2 * k), .mode = sp_block_field(&block, 2 * k + 1)};
        c.styles[k] = sp_disturbances_next(solver, &disturbances, c.saddles[k].mode);
    }
    sp_disturbances_close(solver, &disturbances);
    if (sp_solver_running(solver))
        sp_together(solver, CLIMBS, sp_width_for(solver, 40), climb, &c);
    for (int k = 0, added = 0; k < CLIMBS && added < MOST_GUESSES && sp_solver_running(solver); k++)
        if (is_new(&c, k)) {
            add_guess(solver, ends, c.saddles[k].point.m, guesses);
            added++;
        }
    sp_block_release(solver, &block);
    return CLIMBS;
}
