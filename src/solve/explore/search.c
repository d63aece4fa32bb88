#include "solve/explore/search.h"

#include "config/setting.h"
#include "solve/device/together.h"
#include "solve/explore/catalogue.h"
#include "solve/explore/disturbance.h"
#include "solve/stationary/minimum.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A processor gains little from a larger batch, and an interruption would lose more.
enum { BATCH_ON_CPU = 32 };
// Raise this when a checkpoint's contents change their meaning or their names.
enum { REVISION = 1 };
// For examining a saddle: a block of modes or a minimiser, and the trails of two descents.
enum { FIELDS_TO_EXAMINE = 120 };

static void conclude(sp_ways_out *ways, sp_outcome outcome, sp_reason reason) {
    ways->outcome = outcome;
    ways->reason = reason;
}
#define end_with(ways, outcome, reason, ...)                                                                           \
    (conclude(ways, outcome, reason), snprintf((ways)->explanation, sizeof(ways)->explanation, __VA_ARGS__))

struct sp_search {
    sp_solver *solver;
    sp_warnings *warnings;
    double *m;
    int wanted, seed;
    sp_run_stage stage;
    int done;                            // the searches of whole batches
    int64_t evaluations[SP_COST_STAGES]; // until the last of those ended

    // What `begin` makes, also after a checkpoint.
    sp_block state;
    sp_point start;
    sp_spectrum spectrum;
    sp_disturbances disturbances;
    int batch; // 0 until there are disturbances

    sp_catalogue catalogue;
    sp_ways_out ways;
    bool drawing; // a context is taking the next disturbance
};

static void search_once(sp_solver *solver, int index, void *data) {
    (void)index;
    sp_search *s = data;
    while (s->drawing)
        sp_give_way(solver);
    if (solver->interrupted || sp_solver_failed(solver))
        return;
    s->drawing = true;
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 2);
    sp_saddle saddle = {.point.m = sp_block_field(&block, 0), .mode = sp_block_field(&block, 1)};
    const sp_push_style style = sp_disturbances_next(solver, &s->disturbances, saddle.mode);
    s->drawing = false;
    if (sp_climb(solver, s->catalogue.start.point, style, INFINITY, &saddle))
        sp_catalogue_add(solver, &s->catalogue, &saddle);
    s->ways.searches += sp_solver_running(solver);
    s->solver->progress.iteration = s->ways.searches;
    sp_block_release(solver, &block);
}

sp_search *sp_search_open(sp_solver *solver, double *m, int searches, int seed, sp_warnings *warnings,
                          sp_error *error) {
    sp_search *s = sp_allocate(1, sizeof *s, error);
    if (!s)
        return NULL;
    *s = (sp_search){solver, warnings, .wanted = searches, .seed = seed, .catalogue.start = {&s->start, &s->spectrum}};
    s->m = m;
    s->state = sp_block_allocate(solver, SP_DOUBLE, 1);
    s->start.m = s->state.memory;
    return s;
}

void sp_search_close(sp_search *s) {
    if (!s)
        return;
    if (s->batch > 0)
        sp_disturbances_close(s->solver, &s->disturbances);
    sp_catalogue_free(&s->catalogue);
    sp_block_release(s->solver, &s->state);
    free(s);
}

const sp_run_stage *sp_search_stage(const sp_search *s) {
    return &s->stage;
}

static void begin(sp_search *s) {
    sp_solver *solver = s->solver;
    const sp_relaxation relaxation = sp_find_minimum(solver, s->m, &s->start, &s->spectrum, s->warnings);
    end_with(&s->ways, relaxation.outcome, relaxation.reason, "%s", relaxation.explanation);
    if (!sp_solve_energy(solver, s->m, &s->ways.start, NULL, &(sp_error){0}) || relaxation.outcome != SP_CONVERGED)
        return;
    s->disturbances = sp_disturbances_open(solver, &s->start, s->m, s->seed, false);
    s->batch = sp_width_for(solver, FIELDS_TO_EXAMINE);
    if (s->batch > BATCH_ON_CPU && strcmp(solver->backend, "cpu") == 0)
        s->batch = BATCH_ON_CPU;
    if (s->stage == SP_RUN_UNDER_WAY) // the checkpoint has counted this work
        memcpy(solver->evaluations, s->evaluations, sizeof s->evaluations);
}

// Its disturbances follow from the seed and its place alone, so a checkpoint needs no generator. The factor is a prime.
static void search_batch(sp_search *s) {
    sp_solver *solver = s->solver;
    const int count = s->wanted - s->done < s->batch ? s->wanted - s->done : s->batch;
    gsl_rng_set(&s->disturbances.generator, s->seed + 2654435761UL * s->done);
    s->disturbances.made = s->done;
    solver->stage = SP_COST_SADDLE;
    sp_together(solver, count, count, search_once, s);
    if (!sp_solver_running(solver))
        return;
    sp_catalogue_settle(&s->catalogue);
    s->done += count;
    s->stage = s->done < s->wanted ? SP_RUN_UNDER_WAY : SP_RUN_FINISHED;
    memcpy(s->evaluations, solver->evaluations, sizeof s->evaluations);
}

bool sp_search_advance(sp_search *s) {
    if (s->batch == 0)
        begin(s);
    else
        search_batch(s);
    return s->batch > 0 && sp_solver_running(s->solver) && s->stage != SP_RUN_FINISHED;
}

// Whether a checkpoint's saddles belong to the minimum that this solver will relax to.
static bool transfer_signature(sp_place place, const sp_solver *solver) {
    sp_label own = {""};
    sp_label_add(&own, "%s.%d %s %d", SPINPASS_VERSION, REVISION, solver->backend, solver->options.double_only);
    sp_label found = own;
    return sp_transfer_text(place, found.text, sizeof found.text) && strcmp(found.text, own.text) == 0;
}

void sp_search_transfer(sp_place top, sp_search *s) {
    const sp_member table[] = {SP_COUNT(sp_search, done, s->wanted - 1), SP_COUNT(sp_search, evaluations, 1e18), {0}};
    if (!transfer_signature(sp_place_in(top, "signature"), s->solver) || !sp_transfer_structs(top, table, s, 1))
        return;
    sp_catalogue_transfer(sp_place_in(top, "catalogue"), &s->solver->problem->hamiltonian, &s->catalogue);
    if (top.archive->reading && s->done > 0) {
        s->stage = SP_RUN_UNDER_WAY;
        s->ways.searches = s->done;
    }
}

bool sp_search_result(sp_search *s, sp_ways_out *ways, sp_error *error) {
    sp_solver *solver = s->solver;
    *ways = s->ways;
    ways->iterations = ways->searches;
    sp_catalogue_close(solver, &s->catalogue, ways);
    if (solver->interrupted)
        end_with(ways, SP_INTERRUPTED, SP_REASON_NONE,
                 "The search was interrupted; the saddles that had been confirmed are saved, and --resume goes on.");
    else if (ways->outcome == SP_CONVERGED && ways->count == 0)
        end_with(ways, SP_NOT_CONVERGED, SP_REASON_NO_SADDLE,
                 "None of %d searches found a saddle that leads from `initial` to another minimum. It may be the only "
                 "one; otherwise ask for more searches with -n.",
                 ways->searches);
    memcpy(ways->evaluations, solver->evaluations, sizeof ways->evaluations);
    return sp_solver_finish(solver, error);
}

void sp_ways_out_free(sp_ways_out *ways) {
    for (int k = 0; k < ways->count; k++)
        free(ways->ways[k].states);
    free(ways->ways);
    *ways = (sp_ways_out){0};
}

// The start's modes and one search.
int sp_fields_for_ways_out(void) {
    return sp_modes_field_count(SP_DISTURBED_MODES + sp_extra_vectors_for(SP_DISTURBED_MODES)) + FIELDS_TO_EXAMINE;
}
