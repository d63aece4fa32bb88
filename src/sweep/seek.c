// The orders of a sweep that solves for a target. Only the two ends can be found side by side.
#include "sweep/target.h"

// Beyond this part of the range, a neighbour's path is no better a guide than the config's guess.
static const double LONGEST_STRIDE = 0.125;

// From the path of a source, or from the config's guess if that is -1.
static bool give(const sp_plan *plan, sp_order_kind kind, int point, int source, sp_order *order) {
    *order = sp_plan_order(plan, kind, point);
    order->source_count = source >= 0;
    order->sources[0] = source;
    order->weights[0] = 1;
    return true;
}

static double distance(const sp_plan *plan, int point, int other) {
    return fabs(sp_axis_value(plan->axes->axes, point) - sp_axis_value(plan->axes->axes, other));
}

// The nearer neighbour. Where the trials stall, the two may be on different branches, and it is the lower.
static int source_of(const sp_plan *plan, int point) {
    if (point < 2 || !plan->axes->continues)
        return -1;
    sp_root_trial trials[SP_MOST_TRIALS];
    const bool stalled = sp_target_root(plan, point, trials).stalled;
    int source = -1;
    for (int side = 0; side < 2; side++) {
        const int other = sp_axes_neighbour(plan->axes, point, side);
        if (sp_point_is(sp_plan_beside(plan, point, side), SP_FOUND) &&
            (source < 0 || (stalled ? plan->points[other].forward < plan->points[source].forward
                                    : distance(plan, point, other) < distance(plan, point, source))))
            source = other;
    }
    return source >= 0 && (stalled || plan->points[source].record.source >= 0 ||
                           distance(plan, point, source) <= LONGEST_STRIDE * distance(plan, 0, 1))
               ? source
               : -1;
}

static bool can_retry(const sp_plan *plan, int point, int side) {
    return plan->axes->continues && plan->points[point].status > SP_FAILED &&
           sp_point_is(sp_plan_beside(plan, point, side), SP_FOUND) &&
           !sp_has_side(plan->points[point].record.tried, side);
}

static bool next_retry(const sp_plan *plan, sp_order *order) {
    for (int k = 0; k < plan->axes->points; k++) {
        if (sp_wants_own_guess(&plan->points[k]))
            return give(plan, SP_RETRY, k, -1, order);
        for (int side = 0; side < 2; side++)
            if (plan->points[k].status == SP_UNCONVERGED && can_retry(plan, k, side))
                return give(plan, SP_RETRY, k, sp_axes_neighbour(plan->axes, k, side), order);
    }
    return false;
}

// A jump, or the barrier's end, is believed only once the worse side has been tried from the other's path. While
// the interval is still closing, that is done at every fourth point.
static bool next_across(const sp_plan *plan, const sp_root *root, sp_order *order) {
    if (!root->stalled || (root->state == SP_ROOT_SOUGHT && plan->axes->points % 4 != 0))
        return false;
    const sp_sweep_point *near = &plan->points[root->near], *far = &plan->points[root->far];
    const int worse = far->status != SP_FOUND || far->forward > near->forward ? root->far : root->near,
              better = root->near + root->far - worse;
    return can_retry(plan, worse, sp_axes_neighbour(plan->axes, worse, 1) == better) &&
           give(plan, SP_RETRY, worse, better, order);
}

// Without exploring, a solution may lie on a higher branch than that of an end.
static bool next_from_end(const sp_plan *plan, int point, sp_order *order) {
    for (int end = 0; end < 2 && plan->axes->continues && !plan->explores; end++)
        if (end != point && plan->points[end].status == SP_FOUND &&
            !sp_has_side(plan->points[point].record.tried, SP_FIRST_END_SIDE + end))
            return give(plan, SP_RETRY, point, end, order);
    return false;
}

static bool next_rate(const sp_plan *plan, sp_order *order) {
    for (int k = 0; k < plan->axes->points; k++)
        if (sp_plan_rate_order(plan, k, order))
            return true;
    return false;
}

bool sp_seek_next(sp_plan *plan, sp_order *order) {
    bool running = false, rating = false, machine_failed = false;
    for (int k = 0; k < plan->axes->points; k++) {
        const sp_sweep_point *point = &plan->points[k];
        if (point->status == SP_PENDING && !point->written && (k < 2 || !running))
            return give(plan, SP_RUN, k, source_of(plan, k), order);
        running |= point->written;
        rating |= point->rating;
        machine_failed |= point->failure && point->machine_failed;
    }
    if (running || machine_failed)
        return false;
    if (next_retry(plan, order) || (plan->target->quantity == SP_TARGET_LIFETIME && next_rate(plan, order)))
        return true;
    sp_root_trial trials[SP_MOST_TRIALS];
    const int count = plan->axes->points;
    const sp_root root = sp_target_root(plan, count, trials);
    if (!rating &&
        (root.state == SP_ROOT_MET ? next_from_end(plan, root.near, order) : next_across(plan, &root, order)))
        return true;
    if (rating || root.state != SP_ROOT_SOUGHT || count == SP_MOST_TRIALS)
        return next_rate(plan, order);
    plan->axes->axes->values[count] = root.next;
    plan->axes->points = plan->axes->axes->count = count + 1;
    return give(plan, SP_RUN, count, source_of(plan, count), order);
}

void sp_seek_transfer(sp_place top, sp_plan *plan) {
    sp_axis *axis = plan->axes->axes;
    sp_transfer_structs(top, ((sp_member[]){SP_COUNT(sp_plan, runs, 1e9), {0}}), plan, 1);
    const sp_place place = sp_place_in(top, "trials");
    const int64_t count = top.archive->reading ? sp_place_length(place) : axis->count;
    if (!sp_require(place, count >= 2 && count <= SP_MOST_TRIALS))
        return;
    plan->axes->points = axis->count = (int)count;
    sp_transfer_reals(place, axis->values, count, false);
    for (int k = 0; k < count; k++)
        sp_require(place, isfinite(axis->values[k]));
}
