// ln(H / c) is the integral of 1 / (c + t) - 1 / (H + t) over t, which the trapezoid rule in ln t gives to rounding.
// Lanczos's recurrence extends the continued fraction of z . (H + t)^-1 z for every t at once. What is still missing is
// at most |residual|^4 / |direction|^2 / (lowest eigenvalue + t), in the terms of conjugate gradients. That tells when
// to stop.
#include "solve/rate/lanczos.h"

#include "solve/device/together.h"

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
    sp_block fields;      // state, field, frame | modes
    const sp_block *work; // three blocks of probes
    const sp_low_modes *low;
    sp_estimates *samples;
    double edge, nodes[NODES];
} quadrature;

enum { STATE, FIELD, FRAME, MODES };

static void *probe_field(const quadrature *q, int block, int index) {
    return sp_block_field(q->work, block * (q->work->count / 3) + index);
}

// `host` is room for a field.
static void load_point(quadrature *q, double *host) {
    sp_solver *solver = q->solver;
    const sp_frame *frame = &q->low->frame;
    q->edge = sp_edge_of(q->low);
    for (int n = 0; n < NODES; n++)
        q->nodes[n] = q->edge * FIRST_NODE * exp(n * NODE_SPACING);
    q->fields = sp_block_allocate(solver, q->precision, MODES + q->low->count);
    void *m = sp_block_field(&q->fields, STATE);
    sp_field_upload(solver, m, q->precision, frame->m);
    const sp_evaluate_job state =
        sp_evaluate_job_for(solver, m, sp_block_field(&q->fields, FRAME), sp_block_field(&q->fields, FIELD));
    sp_evaluate(solver, q->precision, &state, 1, NULL);
    sp_field_upload(solver, sp_block_field(&q->fields, FRAME), q->precision, frame->e);
    for (int k = 0; k < q->low->count; k++) {
        sp_frame_to_field(frame, sp_low_mode(q->low, k), host);
        sp_field_upload(solver, sp_block_field(&q->fields, MODES + k), q->precision, host);
    }
}

// Leaves the probes of these colours, less their parts along the low modes, in the second block.
static void load_probes(const quadrature *q, const void *pattern, const int32_t *colours, int count) {
    sp_solver *solver = q->solver;
    const int modes = q->low->count;
    sp_turn_job turns[MOST_AT_ONCE];
    for (int k = 0; k < count; k++)
        turns[k] = (sp_turn_job){probe_field(q, 1, k), sp_block_field(&q->fields, STATE),
                                 sp_block_field(&q->fields, FRAME), pattern, colours[k] + 1};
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
static double probes_that_fit(const sp_solver *solver) {
    const double cache = (double)solver->device->cache_bytes;
    return cache > 0 ? cache / (3 * (double)sp_field_bytes(solver, solver->precision))
                     : 1e7 / (double)solver->problem->grid.sites;
}

int sp_probes_at_once(const sp_solver *solver) {
    return (int)sp_clamp(probes_that_fit(solver), 1, MOST_AT_ONCE);
}

// A batch of probes goes through all points of one precision.
typedef struct {
    const sp_probe_set *probes;
    quadrature points[SP_POINTS_AT_ONCE];
    sp_block pattern;                 // each coordinate's colour, counted from 1, with its sign
    sp_block work[SP_POINTS_AT_ONCE]; // for each context
    int point_count, width;
    int first, count; // of the probes
} batch;

static void sample_points(sp_solver *context, int index, void *data) {
    const batch *b = data;
    for (int point = index; point < b->point_count && sp_solver_running(context); point += b->width) {
        quadrature q = b->points[point];
        q.solver = context;
        q.work = &b->work[index];
        load_probes(&q, b->pattern.memory, b->probes->colours + b->first, b->count);
        iterate(&q, b->probes, b->count, q.samples + b->first);
    }
}

static void sample_batches(sp_solver *solver, batch *b, sp_precision precision, double *host) {
    const int most = sp_probes_at_once(solver);
    for (int64_t i = 0; i < 2 * solver->problem->grid.sites; i++)
        host[i] = (b->probes->colour_of[i] + 1) * b->probes->signs[i];
    b->pattern = sp_block_allocate(solver, precision, 1);
    sp_field_upload(solver, b->pattern.memory, precision, host);
    b->width = (int)sp_clamp(probes_that_fit(solver) / most, 1, fmin(b->point_count, sp_width_for(solver, 3 * most)));
    for (int k = 0; k < b->width; k++)
        b->work[k] = sp_block_allocate(solver, precision, 3 * most);
    for (; b->first < b->probes->count && sp_solver_report(solver, solver->progress.force_T); b->first += most) {
        b->count = (int)fmin(most, b->probes->count - b->first);
        sp_together(solver, b->width, b->width, sample_points, b);
    }
    for (int k = 0; k < b->width; k++)
        sp_block_release(solver, &b->work[k]);
    sp_block_release(solver, &b->pattern);
}

void sp_sample_log_determinants(sp_solver *solver, const sp_probed_points *points, const sp_probe_set *probes) {
    double *host = sp_solver_allocate(solver, sp_host_field_size(&solver->problem->hamiltonian), sizeof *host);
    for (sp_precision precision = 0; host && precision < SP_PRECISIONS; precision++) {
        batch b = {.probes = probes};
        for (int k = 0; k < points->count; k++)
            if (precision_for(solver, &points->low[k], probes) == precision) {
                b.points[b.point_count] =
                    (quadrature){solver, precision, .low = &points->low[k], .samples = points->samples[k]};
                load_point(&b.points[b.point_count++], host);
            }
        if (b.point_count > 0)
            sample_batches(solver, &b, precision, host);
        for (int k = 0; k < b.point_count; k++)
            sp_block_release(solver, &b.points[k].fields);
    }
    free(host);
}
