#include "sweep/plan.h"

#include "sweep/branches.h"
#include "sweep/target.h"

#include <stdlib.h>

// An anchor's run is the dearest, but lets ranks work apart, and finds a branch that the last one's path would miss.
enum { POINTS_AN_ANCHOR = 8 };

static int sides(const sp_plan *plan) {
    return 2 * plan->axes->count;
}

// The first point, the last, and others evenly between, whatever the number of ranks.
static bool is_anchor(const sp_plan *plan, int point) {
    const int count = plan->axes->points, gaps = count < 2 * POINTS_AN_ANCHOR ? 1 : count / POINTS_AN_ANCHOR - 1;
    return !plan->axes->continues || plan->target || count == 1 || point * gaps % (count - 1) < gaps;
}

// Each point's parent is its neighbour towards the nearest anchor, so its start does not depend on who is quicker.
bool sp_plan_open(sp_plan *plan, sp_error *error) {
    const int count = sp_axes_room(plan->axes);
    plan->points = sp_allocate(count, sizeof *plan->points, error);
    int *queue = sp_allocate(count, sizeof *queue, error), tail = 0;
    for (int k = 0; plan->points && queue && k < count; k++) {
        plan->points[k] = (sp_sweep_point){{.source = SP_NO_SOURCE, .vanishing = {NAN, {NAN, NAN}}},
                                           .parent_side = is_anchor(plan, k) ? SP_OWN_GUESS_SIDE : -1};
        if (is_anchor(plan, k) && k < plan->axes->points)
            queue[tail++] = k;
    }
    for (int head = 0; head < tail; head++)
        for (int side = 0; side < sides(plan); side++) {
            const int child = sp_axes_neighbour(plan->axes, queue[head], side);
            if (child >= 0 && plan->points[child].parent_side < 0) {
                plan->points[child].parent_side = side ^ 1;
                plan->points[child].depth = plan->points[queue[head]].depth + 1;
                queue[tail++] = child;
            }
        }
    free(queue);
    return tail > 0;
}

bool sp_plan_has_rates(const sp_plan *plan) {
    bool any = plan->rates;
    for (int k = 0; !any && k < plan->axes->points; k++)
        any = plan->points[k].rate != NULL;
    return any;
}

// Lagrange's weights, for the polynomial through the sources.
static void weigh(const sp_axis *axis, sp_order *order) {
    for (int k = 0; k < order->source_count; k++) {
        order->weights[k] = 1;
        for (int j = 0; j < order->source_count; j++)
            if (j != k)
                order->weights[k] *= (sp_axis_value(axis, order->point) - sp_axis_value(axis, order->sources[j])) /
                                     (sp_axis_value(axis, order->sources[k]) - sp_axis_value(axis, order->sources[j]));
    }
}

// Paths can be extrapolated image by image if one came from the other, and kept its form.
static bool follows_on(const sp_plan *plan, int point, int side) {
    const sp_sweep_point *own = &plan->points[point], *other = sp_plan_beside(plan, point, side);
    return sp_point_is(other, SP_FOUND) && own->record.source == other - plan->points && own->images == other->images &&
           own->saddle_image == other->saddle_image && sp_are_namesakes(own->mechanisms, other->mechanisms) &&
           !sp_plan_jumps(plan, point, side);
}

sp_order sp_plan_order(const sp_plan *plan, sp_order_kind kind, int point) {
    const sp_sweep_point *own = &plan->points[point];
    return (sp_order){kind,
                      point,
                      sp_axis_value(plan->axes->axes, point),
                      .status = own->status,
                      .barrier = own->forward,
                      .mechanisms = own->mechanism_count};
}

static sp_order order_from(const sp_plan *plan, sp_order_kind kind, int point, int side) {
    sp_order order = sp_plan_order(plan, kind, point);
    for (int at = point; side != SP_OWN_GUESS_SIDE && order.source_count < SP_MOST_SOURCES;) {
        if (at != point &&
            !(kind == SP_LOCATE ? sp_point_is(sp_plan_beside(plan, at, side), SP_FOUND) : follows_on(plan, at, side)))
            break;
        at = sp_axes_neighbour(plan->axes, at, side);
        order.source_barriers[order.source_count] = fmin(plan->points[at].forward, plan->points[at].backward);
        order.sources[order.source_count++] = at;
    }
    for (; order.source_count > 0; order.source_count--) { // a long stride after short ones would magnify their noise
        weigh(&plan->axes->axes[side / 2], &order);
        if (fabs(order.weights[0]) < 4 || kind == SP_LOCATE)
            break;
    }
    return order;
}

// A point starts from its parent's path, or from its own guess if that has no barrier.
static bool can_run(const sp_plan *plan, int point) {
    const sp_sweep_point *own = point >= 0 && point < plan->axes->points ? &plan->points[point] : NULL;
    if (!sp_point_is(own, SP_PENDING) || own->written)
        return false;
    const sp_sweep_point *parent =
        own->parent_side == SP_OWN_GUESS_SIDE ? NULL : sp_plan_beside(plan, point, own->parent_side);
    return own->parent_side == SP_OWN_GUESS_SIDE || (parent && parent->status != SP_PENDING);
}

// The points nearest to an anchor come first, as most waits on them, and of those the nearest to the rank's last, whose
// modes it remembers. A rank that is alone keeps nobody waiting.
static bool next_run(const sp_plan *plan, int last, sp_order *order) {
    int point = -1, least = INT32_MAX;
    for (int k = 0; k < plan->axes->points; k++) {
        const int lateness = (plan->alone ? 0 : plan->points[k].depth * 2 * SP_MOST_POINTS) + abs(k - last);
        if (lateness < least && can_run(plan, k)) {
            least = lateness;
            point = k;
        }
    }
    if (point < 0)
        return false;
    const int side = plan->points[point].parent_side;
    *order = order_from(plan, SP_RUN, point,
                        side != SP_OWN_GUESS_SIDE && sp_point_is(sp_plan_beside(plan, point, side), SP_FOUND)
                            ? side
                            : SP_OWN_GUESS_SIDE);
    return true;
}

// Where two stretches of the first axis meet, one is tried from the other; if that disagrees, the other way too.
// A mechanism that was found late is carried back in the same way.
static bool wants_retry(const sp_plan *plan, int point, int side) {
    const sp_sweep_point *own = &plan->points[point], *other = sp_plan_beside(plan, point, side);
    if (!sp_point_is(other, SP_FOUND) || sp_has_side(own->record.tried, side))
        return false;
    const bool other_tried = sp_has_side(other->record.tried, side ^ 1);
    return own->status != SP_FOUND || sp_plan_jumps(plan, point, side) || sp_has_side(other->record.higher, side ^ 1) ||
           (side == 0 && !other_tried) || (other->mechanism_count > own->mechanism_count && side < 2);
}

// After a long stride, the neighbour's path may be a worse guide than the config's. Where the states change their
// kind, its ends may even fall into one minimum.
bool sp_wants_own_guess(const sp_sweep_point *point) {
    return (point->status < SP_FOUND || point->miss > 0.2) && !sp_has_side(point->record.tried, SP_OWN_GUESS_SIDE);
}

// A point that others are yet to start from stays as it is.
static bool is_awaited(const sp_plan *plan, int point) {
    for (int side = 0; side < sides(plan); side++) {
        const int other = sp_axes_neighbour(plan->axes, point, side);
        if (other >= 0 && plan->points[other].status == SP_PENDING)
            return true;
    }
    return false;
}

static bool next_retry(const sp_plan *plan, sp_order *order) {
    for (int k = 0; k < plan->axes->points && plan->axes->continues; k++) {
        const sp_sweep_point *point = &plan->points[k];
        if (point->status == SP_PENDING || point->written || point->readers > 0 || is_awaited(plan, k))
            continue;
        int side = 0;
        while (side < sides(plan) && !wants_retry(plan, k, side))
            side++;
        if (side < sides(plan) || sp_wants_own_guess(point)) {
            *order = order_from(plan, SP_RETRY, k, side < sides(plan) ? side : SP_OWN_GUESS_SIDE);
            return true;
        }
    }
    return false;
}

bool sp_plan_rate_order(const sp_plan *plan, int point, sp_order *order) {
    const sp_sweep_point *own = &plan->points[point];
    *order = (sp_order){.kind = SP_RATE, .point = point, .rate_flags = plan->rate_flags};
    return plan->rates && own->status == SP_FOUND && !own->rate && !own->failure && !own->rating;
}

// These wait until no path can change any more.
static bool next_post_processing(const sp_plan *plan, sp_order *order) {
    for (int k = 0; k < plan->axes->points; k++)
        if (plan->points[k].written)
            return false;
    for (int k = 0; k < plan->axes->points; k++) {
        const sp_sweep_point *point = &plan->points[k], *next = sp_plan_beside(plan, k, 1);
        const bool ends = point->status == SP_FOUND && sp_point_is(next, SP_VANISHED),
                   begins = point->status == SP_VANISHED && sp_point_is(next, SP_FOUND);
        if ((ends || begins) && plan->axes->continues && !point->locating && isnan(point->record.vanishing.value)) {
            *order = order_from(plan, SP_LOCATE, ends ? k + 1 : k, ends ? 0 : 1);
            return true;
        }
        if (sp_plan_rate_order(plan, k, order))
            return true;
    }
    return false;
}

static sp_sweep_point *lower_of(const sp_plan *plan, const sp_order *order) {
    return &plan->points[order->point < order->sources[0] ? order->point : order->sources[0]];
}

static void mark(sp_plan *plan, const sp_order *order, bool under_way) {
    for (int k = 0; k < order->source_count; k++)
        plan->points[order->sources[k]].readers += under_way ? 1 : -1;
    if (order->kind == SP_LOCATE)
        lower_of(plan, order)->locating = under_way;
    else if (order->kind == SP_RATE)
        plan->points[order->point].rating = under_way;
    else
        plan->points[order->point].written = under_way;
}

bool sp_plan_next(sp_plan *plan, int last, sp_order *order) {
    const bool found =
        plan->target ? sp_seek_next(plan, order)
                     : next_run(plan, last, order) || next_retry(plan, order) || next_post_processing(plan, order);
    if (found)
        mark(plan, order, true);
    return found;
}

// What the neighbours learnt from a point's earlier result no longer holds.
static void forget(sp_plan *plan, int point) {
    sp_point_record *own = &plan->points[point].record;
    own->tried &= UINT64_C(1) << SP_OWN_GUESS_SIDE;
    own->higher = 0;
    own->vanishing.value = NAN;
    for (int side = 0; side < sides(plan); side++) {
        const int other = sp_axes_neighbour(plan->axes, point, side);
        sp_point_record *record = other >= 0 ? &plan->points[other].record : &(sp_point_record){0};
        record->tried &= ~(UINT64_C(1) << (side ^ 1));
        record->higher &= ~(UINT64_C(1) << (side ^ 1));
        record->source = record->source == point ? SP_NO_SOURCE : record->source;
        record->vanishing.value = side == 0 ? NAN : record->vanishing.value;
    }
}

void sp_plan_note(sp_plan *plan, const sp_reply *reply) {
    const sp_order *order = &reply->order;
    sp_point_record *record = &plan->points[order->point].record;
    mark(plan, order, false);
    record->evaluations += reply->evaluations;
    if (reply->interrupted || order->kind == SP_RATE)
        return;
    if (order->kind == SP_LOCATE) {
        lower_of(plan, order)->record.vanishing = reply->vanishing;
        return;
    }
    plan->runs++;
    if (order->kind == SP_RUN || reply->replaced) {
        forget(plan, order->point);
        record->source = order->source_count > 0 ? order->sources[0] : SP_OWN_GUESS;
    }
    record->tried |= (uint64_t)(order->source_count == 0) << SP_OWN_GUESS_SIDE;
    if (plan->target && order->source_count > 0 && order->sources[0] < 2)
        record->tried |= UINT64_C(1) << (SP_FIRST_END_SIDE + order->sources[0]);
    for (int side = 0; side < sides(plan) && order->source_count > 0; side++)
        if (sp_axes_neighbour(plan->axes, order->point, side) == order->sources[0]) {
            record->tried |= UINT64_C(1) << side;
            record->higher |= (uint64_t)reply->differs << side;
        }
}
