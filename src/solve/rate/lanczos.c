// ln(H / c) is the integral of 1 / (c + t) - 1 / (H + t) over t, which the trapezoid rule in ln t gives to rounding.
// Lanczos's recurrence extends the continued fraction of z . (H + t)^-1 z for every t at once. What is still missing is
// at most |residual|^4 / |direction|^2 / (lowest eigenvalue + t), in the terms of conjugate gradients. That tells when
// to stop.
#include "solve/rate/lanczos.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { NODES = 100, MOST_AT_ONCE = 32 };
static const double NODE_SPACING = 0.7, FIRST_NODE = 1e-13;
static const double LIKELY = 0.3; // about this part of the bound is missing; an early estimate gains by the guess

typedef struct {
    void *previous, *current, *product;
    double length_squared, previous_squared; // of those two, which are not normalised
    double pivot[NODES], residual[NODES];    // the last of T + t, and the square of the residual
    double directness[NODES];                // |residual|^2 / |direction|^2
    double sum, bound;                       // the second on what is missing; 0 once that is little enough
} recurrence;

typedef struct {
    sp_solver *solver;
    sp_precision precision;
    sp_block fields;  // state, field, frame | modes | three blocks of probes
    sp_block staging; // one field in double precision
    const sp_low_modes *low;
    int batch;
    double edge, nodes[NODES];
} quadrature;

enum { STATE, FIELD, FRAME, MODES };

static void *probe_field(const quadrature *q, int block, int index) {
    return sp_block_field(&q->fields, MODES + q->low->count + block * q->batch + index);
}

static void upload(const quadrature *q, void *field, const double *host) {
    sp_upload(q->solver, q->staging.memory, host);
    sp_field_copy(q->solver, field, q->precision, q->staging.memory, SP_DOUBLE);
}

// `host` is room for a field.
static void load_point(const quadrature *q, double *host) {
    sp_solver *solver = q->solver;
    const sp_frame *frame = &q->low->frame;
    void *m = sp_block_field(&q->fields, STATE);
    upload(q, m, frame->m);
    upload(q, sp_block_field(&q->fields, FRAME), frame->e);
    const sp_evaluate_job state =
        sp_evaluate_job_for(solver, m, probe_field(q, 0, 0), sp_block_field(&q->fields, FIELD));
    sp_evaluate(solver, q->precision, &state, 1, NULL);
    for (int k = 0; k < q->low->count; k++) {
        sp_frame_to_field(frame, sp_low_mode(q->low, k), host);
        upload(q, sp_block_field(&q->fields, MODES + k), host);
    }
}

// Leaves the probes, less their parts along the low modes, in the second block.
static void load_probes(const quadrature *q, const sp_probe_set *probes, int first, int count, double *host) {
    sp_solver *solver = q->solver;
    const int modes = q->low->count;
    sp_turn_job turns[MOST_AT_ONCE];
    for (int k = 0; k < count; k++) {
        for (int64_t i = 0; i < 2 * solver->problem->grid.sites; i++) // the factors of the frame's two axes
            host[i] = probes->colour_of[i] == probes->colours[first + k] ? probes->signs[i] : 0;
        upload(q, probe_field(q, 0, k), host);
        turns[k] = (sp_turn_job){probe_field(q, 1, k), sp_block_field(&q->fields, STATE),
                                 sp_block_field(&q->fields, FRAME), probe_field(q, 0, k)};
    }
    sp_turn(solver, q->precision, turns, count);
    double overlaps[MOST_AT_ONCE * SP_RATE_MODES] = {0};
    sp_gram(solver, q->precision, &(sp_gram_job){sp_block_field(&q->fields, MODES), probe_field(q, 1, 0)}, 1, modes,
            count, overlaps);
    sp_wait(solver);
    sp_long_sum sums[MOST_AT_ONCE];
    for (int k = 0; k < count; k++) {
        sums[k] = (sp_long_sum){.out = probe_field(q, 1, k)};
        sp_sum_add(&sums[k], 1, sums[k].out);
        for (int i = 0; i < modes; i++)
            sp_sum_add(&sums[k], -overlaps[k * modes + i], sp_block_field(&q->fields, MODES + i));
    }
    sp_sum_all(solver, q->precision, sums, count, NULL);
}

// Takes in the length of the current vector and the diagonal entry of T. Returns the bound on the error before that.
static double extend(const quadrature *q, recurrence *r, double length_squared, double diagonal) {
    const bool first = r->length_squared == 0;
    double bound = 0;
    for (int n = 0; n < NODES; n++) {
        const double t = q->nodes[n], coupling = first ? 0 : length_squared / r->pivot[n],
                     fall = first ? 0 : coupling / r->pivot[n];
        r->residual[n] = first ? length_squared : r->residual[n] * fall;
        r->directness[n] = first ? 1 : r->directness[n] / (r->directness[n] + fall);
        r->pivot[n] = diagonal + t - coupling;
        r->sum += NODE_SPACING * t * ((first ? length_squared / (q->edge + t) : 0) - r->residual[n] / r->pivot[n]);
        bound += NODE_SPACING * t * r->residual[n] * r->directness[n] / (q->edge + t);
    }
    r->previous_squared = r->length_squared;
    r->length_squared = length_squared;
    return bound;
}

// u_next = (H u - diagonal u) / |u| - |u| u_previous / |u_previous|, written over u_previous.
static sp_sum_job advance(const quadrature *q, recurrence *r, double diagonal) {
    const double length = sqrt(r->length_squared);
    const sp_sum_job job = {
        r->previous,
        sp_block_field(&q->fields, STATE),
        {r->product, r->current, r->previous_squared > 0 ? r->previous : NULL},
        {1 / length, -diagonal / length, r->previous_squared > 0 ? -length / sqrt(r->previous_squared) : 0}};
    r->previous = r->current;
    r->current = job.out;
    return job;
}

// One step of each recurrence, whose `sums` make its current vector. Returns the number that go on, which come first.
static int take_step(const quadrature *q, recurrence **active, sp_sum_job *sums, int count, double accuracy) {
    sp_solver *solver = q->solver;
    sp_hessian_job products[MOST_AT_ONCE];
    sp_gram_job grams[MOST_AT_ONCE];
    sp_norm norms[MOST_AT_ONCE];
    double diagonals[MOST_AT_ONCE];
    for (int k = 0; k < count; k++) {
        products[k] = (sp_hessian_job){sp_block_field(&q->fields, STATE), sp_block_field(&q->fields, FIELD),
                                       active[k]->current, active[k]->product};
        grams[k] = (sp_gram_job){active[k]->current, active[k]->product};
    }
    sp_sum(solver, q->precision, sums, count, norms);
    sp_hessian(solver, q->precision, products, count);
    sp_gram(solver, q->precision, grams, count, 1, 1, diagonals);
    if (!sp_wait(solver) || !sp_solver_poll(solver))
        return 0;
    int left = 0;
    for (int k = 0; k < count; k++) {
        const double diagonal = diagonals[k] / norms[k].squared;
        const double bound = norms[k].squared > 0 ? extend(q, active[k], norms[k].squared, diagonal) : 0;
        active[k]->bound = bound < accuracy ? 0 : bound;
        if (active[k]->bound != 0) {
            sums[left] = advance(q, active[k], diagonal);
            active[left++] = active[k];
        }
    }
    return left;
}

static void iterate(const quadrature *q, const sp_probe_set *probes, int count, sp_estimates *samples) {
    recurrence recurrences[MOST_AT_ONCE], *active[MOST_AT_ONCE];
    sp_sum_job sums[MOST_AT_ONCE];
    for (int k = 0; k < count; k++) {
        recurrences[k] = (recurrence){probe_field(q, 0, k), probe_field(q, 1, k), .product = probe_field(q, 2, k)};
        active[k] = &recurrences[k];
        sums[k] = (sp_sum_job){.in = {active[k]->current}, .weight = {1}};
    }
    int left = count;
    for (int depth = 0, steps = 0; depth <= probes->depth; depth++) {
        for (const int end = steps + 1 + steps / 5; left > 0 && steps < end; steps++)
            left = take_step(q, active, sums, left, probes->accuracy);
        for (int k = 0; depth == SP_DEPTHS - 1 && k < left; k++)
            active[k]->sum = NAN;
        for (int k = 0; k < count; k++)
            samples[k].at[depth] = recurrences[k].sum - LIKELY * recurrences[k].bound;
    }
}

// Single precision must resolve the softest mode that is left, and a sum over the coordinates of a probe.
static sp_precision precision_for(const sp_solver *solver, const sp_low_modes *low, const sp_probe_set *probes) {
    const bool resolves = sp_torque_noise(solver, SP_SINGLE) < 1e-2 * sp_edge_of(low) &&
                          FLT_EPSILON * probes->covered < 4 * probes->accuracy;
    return resolves ? solver->precision : SP_DOUBLE;
}

// A probe has three fields. Only as many go together as stay in the cache, or as have ten million sites.
int sp_probes_at_once(const sp_solver *solver, const sp_low_modes *low, const sp_probe_set *probes) {
    const sp_precision precision = precision_for(solver, low, probes);
    const double cache = (double)solver->device->cache_bytes;
    return (int)sp_clamp(cache > 0 ? cache / (3 * (double)sp_field_bytes(solver, precision))
                                   : 1e7 / (double)solver->problem->grid.sites,
                         1, MOST_AT_ONCE);
}

void sp_sample_log_determinant(sp_solver *solver, const sp_low_modes *low, const sp_probe_set *probes,
                               sp_estimates *samples) {
    quadrature q = {solver, precision_for(solver, low, probes), .low = low, .edge = sp_edge_of(low)};
    q.batch = sp_probes_at_once(solver, low, probes);
    q.fields = sp_block_allocate(solver, q.precision, MODES + low->count + 3 * q.batch);
    q.staging = sp_block_allocate(solver, SP_DOUBLE, 1);
    for (int n = 0; n < NODES; n++)
        q.nodes[n] = q.edge * FIRST_NODE * exp(n * NODE_SPACING);
    double *host = sp_solver_allocate(solver, 3 * low->frame.hamiltonian->sites, sizeof *host);
    if (host)
        load_point(&q, host);
    for (int first = 0; host && first < probes->count && sp_solver_report(solver, solver->progress.force_T);
         first += q.batch) {
        const int count = (int)fmin(q.batch, probes->count - first);
        load_probes(&q, probes, first, count, host);
        iterate(&q, probes, count, samples + first);
    }
    free(host);
    sp_block_release(solver, &q.staging);
    sp_block_release(solver, &q.fields);
}
