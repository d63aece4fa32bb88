// A walker's directions: the two-loop recursion of L-BFGS, carried out on Gram matrices so that the device is asked
// for two products and a few sums, however deep the history.
//
// Across the axis, a walker minimises E + spring |step|^2 / 2, so its y is the change of gradient plus spring * s.
// That involves the walker's own state alone: what its neighbours do does not spoil its history.
#include "solve/precondition.h"
#include "solve/walker_fields.h"

#include <math.h>

// Rows and columns of the first Gram matrix; the steps s follow as further rows.
enum { AXIS, GRADIENT, CHANGE, COLUMNS };

static const double DAMPING = 0.2;

static void *field_guess(const sp_walker *walker, int which) {
    return sp_block_field(&walker->fields, 5 + 2 * walker->depth + which);
}

// Age 0 is the newest pair.
static int slot_of(const sp_walker *walker, int age) {
    return (walker->history.newest - age + walker->depth) % walker->depth;
}

// The multiple of the axis in a field that has this inner product with it.
static double axis_share(const sp_walker *walker, double product) {
    return walker->axis_length > 0 ? product / (walker->axis_length * walker->axis_length) : 0;
}

// Completes the pair of an accepted step. Where the energy curves down or hardly up, Powell's damping mixes in what
// the model had expected, which keeps the model positive and makes the next step up to five times as long.
static sp_sum_job learn(sp_walker *walker, const double *gram, int rows) {
    sp_history *history = &walker->history;
    const int new = history->newest;
    const double t = walker->trial.fraction, expected = -walker->trial.descent;
    const double *with_change = gram + CHANGE * rows, found = with_change[COLUMNS + new] / t;
    const double theta = found >= DAMPING * expected ? 1 : (1 - DAMPING) * expected / (expected - found);
    const double of_change = theta / t, of_start = theta - 1;
    const double start_on_axis = gram[GRADIENT * rows + AXIS] - with_change[AXIS];
    const double of_axis = -axis_share(walker, of_change * with_change[AXIS] + of_start * start_on_axis);
    history->s_gradient[new] = walker->trial.descent;
    history->count++;
    for (int age = 0; age < history->count; age++) {
        const int i = slot_of(walker, age);
        history->s_y[i][new] = of_change * with_change[COLUMNS + i] + of_start * history->s_gradient[i] +
                               of_axis * gram[AXIS * rows + COLUMNS + i];
    }
    if (!(history->s_y[new][new] > 0))
        history->count = 0;
    return (sp_sum_job){.out = field_y(walker, new),
                        .in = {of_start ? field_y(walker, new) : NULL, sp_walker_extra(walker),
                               of_axis ? sp_walker_axis(walker) : NULL},
                        .weight = {of_start, of_change, of_axis}};
}

void sp_walkers_measure(sp_solver *solver, sp_walker *const *walkers, int count) {
    if (count == 0)
        return;
    const sp_operations *operations = sp_operations_in(solver, walkers[0]->fields.precision);
    const int rows = COLUMNS + walkers[0]->depth, columns = walkers[0]->depth > 0 ? COLUMNS : CHANGE;
    sp_sum_job sums[count];
    sp_gram_job products[count];
    int on_trial = 0;
    for (int k = 0; k < count; k++) {
        const sp_walker *w = walkers[k];
        const int new = w->history.newest;
        products[k] = (sp_gram_job){sp_walker_axis(w), sp_walker_axis(w)};
        if (w->trial.state == SP_ON_TRIAL)
            sums[on_trial++] = (sp_sum_job){.out = sp_walker_extra(w),
                                            .in = {sp_walker_gradient(w), field_y(w, new), field_s(w, new)},
                                            .weight = {1, -1, w->trial.spring * w->trial.fraction}};
    }
    double grams[count][columns * rows];
    operations->sum(solver->device, sums, on_trial, NULL);
    operations->gram(solver->device, products, count, rows, columns, grams[0]);
    if (!solver->device->wait(solver->device))
        return;

    int learnt = 0;
    for (int k = 0; k < count; k++) {
        sp_walker *w = walkers[k];
        const double *with_axis = grams[k] + AXIS * rows, *with_gradient = grams[k] + GRADIENT * rows;
        w->axis_length = w->has_axis ? sqrt(with_axis[AXIS]) : 0;
        w->slope = axis_share(w, with_axis[GRADIENT]) * w->axis_length;
        w->extra_on_axis = with_axis[CHANGE];
        w->extra_on_gradient = with_gradient[CHANGE];
        if (w->trial.state == SP_ON_TRIAL && sp_walker_judge(solver, w, with_gradient[COLUMNS + w->history.newest]))
            sums[learnt++] = learn(w, grams[k], rows);
        for (int i = 0; i < w->depth && w->trial.state != SP_REJECTED; i++) {
            w->history.s_gradient[i] = with_gradient[COLUMNS + i];
            w->history.s_axis[i] = with_axis[COLUMNS + i];
        }
    }
    operations->sum(solver->device, sums, learnt, NULL);
}

// The first loop: q = r - sum alpha_i y_i, with r the gradient across the axis.
static sp_long_sum first_loop(sp_walker *walker) {
    sp_history *history = &walker->history;
    const double along = axis_share(walker, walker->slope * walker->axis_length);
    sp_long_sum q = {.out = sp_walker_extra(walker), .onto = sp_walker_state(walker)};
    sp_sum_add(&q, 1, sp_walker_gradient(walker));
    if (walker->has_axis)
        sp_sum_add(&q, -along, sp_walker_axis(walker));
    for (int age = 0; age < history->count; age++) {
        const int i = slot_of(walker, age);
        double s_q = history->s_gradient[i] - along * history->s_axis[i];
        for (int newer = 0; newer < age; newer++)
            s_q -= history->alpha[slot_of(walker, newer)] * history->s_y[i][slot_of(walker, newer)];
        history->alpha[i] = s_q / history->s_y[i][i];
        sp_sum_add(&q, -history->alpha[i], field_y(walker, i));
    }
    return q;
}

// The second loop, given the products of y_0 ..., axis and gradient with the guess z, the preconditioned q.
// The direction is -(z + sum c_i s_i), less its part along the axis.
static void second_loop(sp_walker *walker, const double *with_guess) {
    sp_history *history = &walker->history;
    double on_axis = with_guess[walker->depth + AXIS], on_gradient = with_guess[walker->depth + GRADIENT];
    for (int age = history->count - 1; age >= 0; age--) {
        const int i = slot_of(walker, age);
        double y_direction = with_guess[i];
        for (int older = age + 1; older < history->count; older++)
            y_direction -= history->of_s[slot_of(walker, older)] * history->s_y[slot_of(walker, older)][i];
        history->of_s[i] = y_direction / history->s_y[i][i] - history->alpha[i];
        on_axis -= history->of_s[i] * history->s_axis[i];
        on_gradient -= history->of_s[i] * history->s_gradient[i];
    }
    history->of_axis = axis_share(walker, on_axis);
    walker->excess = (on_gradient - history->of_axis * walker->slope * walker->axis_length) / 2;
}

static void aim_batch(sp_solver *solver, sp_walker *const *walkers, int count) {
    const sp_precision precision = walkers[0]->fields.precision;
    const sp_operations *operations = sp_operations_in(solver, precision);
    sp_long_sum sums[count][2]; // q and the force go together, since they read the same fields
    sp_precondition_job guesses[count];
    sp_gram_job products[count];
    for (int k = 0; k < count; k++) {
        sp_walker *w = walkers[k];
        sums[k][0] = first_loop(w);
        sums[k][1] = sums[k][0];
        sums[k][1].count -= w->history.count;
        sums[k][1].out = NULL;
        sums[k][1].onto = NULL;
        guesses[k] = (sp_precondition_job){field_guess(w, 0), field_guess(w, 1), sp_walker_extra(w), sp_walker_state(w),
                                           w->spring};
        products[k] = (sp_gram_job){field_y(w, 0), field_guess(w, 0)};
    }
    const int rows = walkers[0]->depth + 2;
    double grams[count][rows];
    sp_norm norms[count][2];
    sp_sum_all(solver, precision, sums[0], 2 * count, norms[0]);
    sp_precondition(solver, precision, guesses, count);
    operations->gram(solver->device, products, count, rows, 1, grams[0]);
    if (!solver->device->wait(solver->device))
        return;
    for (int k = 0; k < count; k++) {
        walkers[k]->force = sqrt(norms[k][1].max_site_squared);
        second_loop(walkers[k], grams[k]);
    }
}

void sp_walkers_aim(sp_solver *solver, sp_walker *const *walkers, int count) {
    sp_walker *batch[count + 1];
    int aiming = 0;
    for (int k = 0; k < count; k++)
        if (walkers[k]->trial.state == SP_REJECTED)
            walkers[k]->excess = INFINITY;
        else
            batch[aiming++] = walkers[k];
    if (aiming > 0)
        aim_batch(solver, batch, aiming);
    // Rounding can leave a model that points uphill. Without a history, the direction cannot.
    int again = 0;
    for (int k = 0; k < aiming; k++)
        if (!(batch[k]->excess > 0) && batch[k]->history.count > 0) {
            batch[k]->history.count = 0;
            batch[again++] = batch[k];
        }
    if (again > 0)
        aim_batch(solver, batch, again);
}

sp_long_sum sp_lbfgs_take_direction(sp_walker *walker) {
    sp_history *history = &walker->history;
    // A full history gives up its oldest step, which as the first term may be overwritten.
    const int new = slot_of(walker, history->count == 0 ? 0 : walker->depth - 1);
    sp_long_sum direction = {.out = field_s(walker, new), .onto = sp_walker_state(walker)};
    for (int age = history->count - 1; age >= 0; age--)
        sp_sum_add(&direction, history->of_s[slot_of(walker, age)], field_s(walker, slot_of(walker, age)));
    sp_sum_add(&direction, -1, field_guess(walker, 0));
    if (walker->has_axis)
        sp_sum_add(&direction, history->of_axis, sp_walker_axis(walker));
    history->newest = new;
    history->count -= history->count == walker->depth;
    return direction;
}
