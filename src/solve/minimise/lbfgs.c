// The search direction d of L-BFGS (Nocedal, Math. Comp. 35, 773), from steps s_i and changes of gradient y_i:
//
//     q = r, the gradient across the axis
//     for i from newest to oldest:  alpha_i = s_i . q / s_i . y_i,  q -= alpha_i y_i               first_loop
//     z = P q, with P the preconditioner;  d = -z                                                  two_loop_recursion
//     for i from oldest to newest:  beta_i = -y_i . d / s_i . y_i,  d += (beta_i - alpha_i) s_i    second_loop
//
// Both loops run on the host, on inner products, so the device makes two Gram matrices and a few sums at any depth.
// The merit function is E + stiffening |step|^2 / 2, so y is the change of gradient plus stiffening * s. That involves
// no other image, whose moves therefore do not spoil the history.
#include "solve/device/precondition.h"
#include "solve/minimise/minimiser_fields.h"

#include <math.h>

// The rows of the first Gram matrix.
enum { AXIS, GRADIENT, CHANGE, STEPS };

static const double DAMPING = 0.2;

// Age 0 is the newest pair.
static int slot_of(const sp_minimiser *minimiser, int age) {
    return (minimiser->history.newest - age + minimiser->depth) % minimiser->depth;
}

// The multiple of the axis in a field that has this inner product with it.
static double axis_share(const sp_minimiser *minimiser, double product) {
    return minimiser->axis_length > 0 ? product / (minimiser->axis_length * minimiser->axis_length) : 0;
}

// The extra field holds either the gradient that the step started from, or the change of gradient. This sum turns
// either into the other: they add up to the gradient now, plus the stiffening's force.
static sp_sum_job exchange_extra(const sp_minimiser *minimiser) {
    return (sp_sum_job){.out = sp_minimiser_extra(minimiser),
                        .in = {sp_minimiser_extra(minimiser), sp_minimiser_gradient(minimiser),
                               field_s(minimiser, minimiser->history.newest)},
                        .weight = {-1, 1, minimiser->trial.stiffening * minimiser->trial.fraction}};
}

// The inner products of a field with the axis, the gradient and the change of gradient.
typedef struct {
    double axis, gradient, change;
} products;

// Puts the products of a swapped minimiser in order.
static void unswap(products *of, int rows) {
    for (int row = 0; row < rows; row++)
        of[row] = (products){of[row].axis, of[row].change, of[row].gradient};
    const products gradient = of[CHANGE];
    of[CHANGE] = of[GRADIENT];
    of[GRADIENT] = gradient;
}

// Completes the pair of an accepted step. Where the energy curves down or hardly up, Powell's damping mixes in what
// the model had expected, which keeps the model positive and makes the next step up to five times as long.
static sp_sum_job learn(sp_minimiser *minimiser, const products *of) {
    sp_history *history = &minimiser->history;
    const int new = history->newest;
    const double t = minimiser->trial.fraction, expected = -minimiser->trial.descent,
                 found = of[STEPS + new].change / t;
    const double theta = found >= DAMPING * expected ? 1 : (1 - DAMPING) * expected / (expected - found);
    const double of_change = theta / t, of_start = theta - 1;
    const double start_on_axis = of[AXIS].gradient - of[AXIS].change;
    const double of_axis = -axis_share(minimiser, of_change * of[AXIS].change + of_start * start_on_axis);
    history->s_gradient[new] = minimiser->trial.descent;
    history->count++;
    for (int age = 0; age < history->count; age++) {
        const int i = slot_of(minimiser, age);
        history->s_y[i][new] =
            of_change * of[STEPS + i].change + of_start * history->s_gradient[i] + of_axis * of[STEPS + i].axis;
    }
    if (!(history->s_y[new][new] > 0))
        history->count = 0;
    // The gradient at the start is as in exchange_extra.
    return (sp_sum_job){
        .out = field_y(minimiser, new),
        .in = {sp_minimiser_extra(minimiser), of_axis ? sp_minimiser_axis(minimiser) : NULL,
               of_start ? sp_minimiser_gradient(minimiser) : NULL, of_start ? field_s(minimiser, new) : NULL},
        .weight = {of_change - of_start, of_axis, of_start, of_start * minimiser->trial.stiffening * t}};
}

void sp_minimisers_update_gradients(sp_solver *solver, sp_minimiser *const *minimisers, int count) {
    if (count <= 0)
        return;
    const int rows = minimisers[0]->depth > 0 ? STEPS + minimisers[0]->depth : CHANGE;
    sp_sum_job sums[count];
    sp_gram_job jobs[count];
    int on_trial = 0;
    for (int k = 0; k < count; k++) {
        jobs[k] = (sp_gram_job){sp_minimiser_axis(minimisers[k]), sp_minimiser_axis(minimisers[k])};
        if (minimisers[k]->trial.state == SP_ON_TRIAL)
            sums[on_trial++] = exchange_extra(minimisers[k]);
    }
    products grams[count][rows];
    sp_evaluation evaluations[count];
    sp_minimisers_queue_evaluations(solver, minimisers, count, evaluations);
    sp_sum(solver, minimisers[0]->fields.precision, sums, on_trial, NULL);
    sp_gram(solver, minimisers[0]->fields.precision, jobs, count, STEPS, rows, (double *)grams);
    if (!sp_wait(solver))
        return;
    sp_minimisers_take_evaluations(minimisers, count, evaluations);

    int judged = 0;
    for (int k = 0; k < count; k++) {
        sp_minimiser *w = minimisers[k];
        products *of = grams[k];
        if (w->swapped)
            unswap(of, rows);
        w->axis_length = w->has_axis ? sqrt(of[AXIS].axis) : 0;
        w->slope = axis_share(w, of[AXIS].gradient) * w->axis_length;
        w->extra_on_axis = of[AXIS].change;
        w->extra_on_gradient = of[GRADIENT].change;
        if (w->trial.state == SP_ON_TRIAL) {
            const sp_sum_job restore = exchange_extra(w);
            sums[judged++] =
                sp_minimiser_judge(solver, w, of[STEPS + w->history.newest].gradient) ? learn(w, of) : restore;
        }
        for (int i = 0; i < w->depth && w->trial.state != SP_REJECTED; i++) {
            w->history.s_gradient[i] = of[STEPS + i].gradient;
            w->history.s_axis[i] = of[STEPS + i].axis;
        }
    }
    sp_sum(solver, minimisers[0]->fields.precision, sums, judged, NULL);
}

// Finds the alphas, and returns the sum that makes q.
static sp_long_sum first_loop(sp_minimiser *minimiser) {
    sp_history *history = &minimiser->history;
    const double along = axis_share(minimiser, minimiser->slope * minimiser->axis_length);
    sp_long_sum q = {.out = sp_minimiser_extra(minimiser), .onto = sp_minimiser_state(minimiser)};
    sp_sum_add(&q, 1, sp_minimiser_gradient(minimiser));
    if (minimiser->has_axis)
        sp_sum_add(&q, -along, sp_minimiser_axis(minimiser));
    for (int age = 0; age < history->count; age++) {
        const int i = slot_of(minimiser, age);
        double s_q = history->s_gradient[i] - along * history->s_axis[i];
        for (int newer = 0; newer < age; newer++)
            s_q -= history->alpha[slot_of(minimiser, newer)] * history->s_y[i][slot_of(minimiser, newer)];
        history->alpha[i] = s_q / history->s_y[i][i];
        sp_sum_add(&q, -history->alpha[i], field_y(minimiser, i));
    }
    return q;
}

// Finds the weights of d, given the products of z with y_0 ..., the axis and the gradient. Its part along the axis is
// taken out, and the predicted decrease is -r . d / 2.
static void second_loop(sp_minimiser *minimiser, const double *with_z) {
    sp_history *history = &minimiser->history;
    double on_axis = with_z[minimiser->depth + AXIS], on_gradient = with_z[minimiser->depth + GRADIENT];
    if (minimiser->swapped) { // q stood in the gradient's place, so the first loop is undone
        on_gradient += axis_share(minimiser, minimiser->slope * minimiser->axis_length) * on_axis;
        for (int age = 0; age < history->count; age++)
            on_gradient += history->alpha[slot_of(minimiser, age)] * with_z[slot_of(minimiser, age)];
    }
    for (int age = history->count - 1; age >= 0; age--) {
        const int i = slot_of(minimiser, age);
        double minus_y_d = with_z[i];
        for (int older = age + 1; older < history->count; older++)
            minus_y_d -= history->of_s[slot_of(minimiser, older)] * history->s_y[slot_of(minimiser, older)][i];
        const double beta = minus_y_d / history->s_y[i][i];
        history->of_s[i] = beta - history->alpha[i];
        on_axis -= history->of_s[i] * history->s_axis[i];
        on_gradient -= history->of_s[i] * history->s_gradient[i];
    }
    history->of_axis = axis_share(minimiser, on_axis);
    minimiser->predicted_decrease = (on_gradient - history->of_axis * minimiser->slope * minimiser->axis_length) / 2;
}

static void two_loop_recursion(sp_solver *solver, sp_minimiser *const *minimisers, int count) {
    const sp_precision precision = minimisers[0]->fields.precision;
    sp_long_sum sums[count][2]; // q and r, which gives the force, go together: they read the same fields
    sp_precondition_job inverses[count];
    sp_gram_job jobs[count];
    for (int k = 0; k < count; k++) {
        sp_minimiser *w = minimisers[k];
        sums[k][0] = first_loop(w);
        sums[k][1] = sums[k][0];
        sums[k][1].count -= w->history.count;
        sums[k][1].out = NULL;
        sums[k][1].onto = NULL;
        inverses[k] = (sp_precondition_job){field_z(w), sp_minimiser_next_state(w), sp_minimiser_extra(w),
                                            sp_minimiser_state(w), w->stiffening + sp_texture_stiffening(solver)};
        jobs[k] = (sp_gram_job){field_y(w, 0), field_z(w)};
    }
    const int rows = minimisers[0]->depth + 2;
    double grams[count][rows];
    sp_norm norms[count][2];
    sp_sum_all(solver, precision, sums[0], 2 * count, norms[0]);
    sp_precondition(solver, precision, SP_ROUGH_INVERSE, inverses, count);
    sp_gram(solver, precision, jobs, count, rows, 1, grams[0]);
    if (!sp_solver_running(solver))
        return;
    for (int k = 0; k < count; k++) {
        minimisers[k]->force = sqrt(norms[k][1].max_site_squared);
        second_loop(minimisers[k], grams[k]);
    }
}

void sp_minimisers_find_directions(sp_solver *solver, sp_minimiser *const *minimisers, int count) {
    sp_minimiser *batch[count + 1];
    int moving = 0;
    for (int k = 0; k < count; k++)
        if (minimisers[k]->trial.state == SP_REJECTED)
            minimisers[k]->predicted_decrease = INFINITY;
        else
            batch[moving++] = minimisers[k];
    if (moving > 0)
        two_loop_recursion(solver, batch, moving);
    // Rounding can leave a model that points uphill. Without a history, the direction cannot.
    int again = 0;
    for (int k = 0; k < moving && !solver->interrupted; k++)
        if (!(batch[k]->predicted_decrease > 0) && batch[k]->history.count > 0) {
            batch[k]->history.count = 0;
            batch[again++] = batch[k];
        }
    if (again > 0)
        two_loop_recursion(solver, batch, again);
}

sp_long_sum sp_lbfgs_take_direction(sp_minimiser *minimiser) {
    sp_history *history = &minimiser->history;
    // A full history gives up its oldest step, which as the first term may be overwritten.
    const int new = slot_of(minimiser, history->count == 0 ? 0 : minimiser->depth - 1);
    sp_long_sum direction = {.out = field_s(minimiser, new), .onto = sp_minimiser_state(minimiser)};
    for (int age = history->count - 1; age >= 0; age--)
        sp_sum_add(&direction, history->of_s[slot_of(minimiser, age)], field_s(minimiser, slot_of(minimiser, age)));
    sp_sum_add(&direction, -1, field_z(minimiser));
    if (minimiser->has_axis)
        sp_sum_add(&direction, history->of_axis, sp_minimiser_axis(minimiser));
    history->newest = new;
    history->count -= history->count == minimiser->depth;
    return direction;
}
