// What a sweep knows of its points, and what it should do next.
//
// Some points, the anchors, start from the config's own guess, and the rest from a neighbour's path. Where two
// neighbours may lie on different branches, each is tried from the other, and the lower barrier stays. A point that
// explores also starts from its neighbour's rivals.
#pragma once

#include "sweep/axes.h"
#include "sweep/order.h"

enum { SP_OWN_GUESS = -1, SP_NO_SOURCE = -2, SP_OWN_GUESS_SIDE = 2 * SP_MOST_AXES };

// What the point's own folder does not tell. Checkpoints hold these.
typedef struct {
    int64_t source;         // the point whose path its result started from, or one of the two above
    uint64_t tried, higher; // a bit for each side: it was tried from there; that gave a higher barrier
    int64_t evaluations;    // of all its orders
    sp_vanishing vanishing; // between it and the next point on the first axis
} sp_point_record;

typedef struct {
    json_t *entry;    // in the point's result
    const char *name; // NULL if that has none
    double forward;   // joules
    int branch;
} sp_point_mechanism;

typedef struct {
    sp_point_record record;
    sp_point_status status;
    json_t *result, *rate; // parts of its files, for the sweep's own; NULL until there are any
    bool rate_converged;
    char *failure;                             // of its run or its rate
    bool machine_failed;                       // rather than its input
    double forward, backward, terms[SP_TERMS]; // joules; the terms are those of the forward barrier
    double miss; // radians, by which its saddle is off its first guess; NAN for the config's own
    int saddle_image, images;
    sp_point_mechanism *mechanisms; // lowest first; none unless it has a barrier
    int mechanism_count;
    int parent_side, depth; // towards the nearest anchor, and the steps to it
    bool written;           // by an order under way
    int readers;
    bool locating, rating;
} sp_sweep_point;

typedef enum { SP_TARGET_KT, SP_TARGET_EV, SP_TARGET_LIFETIME } sp_target_quantity;

typedef struct {
    sp_target_quantity quantity; // the forward barrier in either unit, or the retention time in seconds
    double value;
} sp_target;

static inline bool sp_asks_for_rates(const spinpass_job *job, const sp_target *target) {
    return job->rates || (target && target->quantity == SP_TARGET_LIFETIME);
}

typedef struct {
    sp_axes *axes;
    const sp_target *target; // NULL unless the axis is sought
    bool explores;           // whether each run looks for other mechanisms
    int runs;                // second tries included
    bool rates, alone;       // whether to find rates; whether there is only one rank
    sp_rate_options rate_flags;
    sp_sweep_point *points;
} sp_plan;

// NULL if the grid ends there, or that point is being written.
static inline const sp_sweep_point *sp_plan_beside(const sp_plan *plan, int point, int side) {
    const int other = sp_axes_neighbour(plan->axes, point, side);
    return other >= 0 && !plan->points[other].written ? &plan->points[other] : NULL;
}

static inline bool sp_point_is(const sp_sweep_point *point, sp_point_status status) {
    return point && point->status == status;
}

// A sought axis has two more sides, for the paths at the ends of its range: points 0 and 1.
enum { SP_FIRST_END_SIDE = 2 };

static inline bool sp_has_side(uint64_t bits, int side) {
    return bits >> side & 1;
}

// Makes the points, which are to be released with free.
bool sp_plan_open(sp_plan *plan, sp_error *error);

// Whether it is to find rates, or has some from before it was resumed.
bool sp_plan_has_rates(const sp_plan *plan);

// An order with no source yet.
sp_order sp_plan_order(const sp_plan *plan, sp_order_kind kind, int point);

// False unless the point is due for its rate.
bool sp_plan_rate_order(const sp_plan *plan, int point, sp_order *order);

bool sp_wants_own_guess(const sp_sweep_point *point);

// The next order for a rank whose last was at the point `last`, or -1. False if there is none until another has ended.
bool sp_plan_next(sp_plan *plan, int last, sp_order *order);

// The caller has already read the point's new result, if it has one.
void sp_plan_note(sp_plan *plan, const sp_reply *reply);

// jumps.c

// Whether the barrier changes towards a side as no one mechanism's would.
bool sp_plan_jumps(const sp_plan *plan, int point, int side);

// Whether a point and the next on an axis each know only one mechanism, and their barriers show that it is not the
// same.
bool sp_plan_breaks(const sp_plan *plan, int point, int axis);
