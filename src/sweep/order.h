// A piece of a sweep's work, and what came of it. Both are plain data, which travel between ranks.
#pragma once

#include "api/start.h"

typedef enum {
    SP_STOP,
    SP_RUN,    // a point's first run
    SP_RETRY,  // another, from elsewhere, which is kept if it is better
    SP_LOCATE, // the value at which the barrier vanishes, between the first source and the point
    SP_RATE,
} sp_order_kind;

// In ascending order of worth.
typedef enum { SP_PENDING, SP_FAILED, SP_UNCONVERGED, SP_VANISHED, SP_FOUND } sp_point_status;

typedef struct {
    sp_order_kind kind;
    int point;
    double value;                               // on the first axis, which only the leader knows if it is sought
    bool in_attempt;                            // the points are in that folder of the sweep's
    int sources[SP_MOST_SOURCES], source_count; // the nearest first; none for the config's own guess
    double weights[SP_MOST_SOURCES];
    sp_point_status status; // the point's so far, and its forward barrier in joules
    double barrier;
    int mechanisms;                          // how many it has so far
    double source_barriers[SP_MOST_SOURCES]; // the smaller of each one's two
    sp_rate_options rate_flags;              // a temperature of 0 stands for each point's own
} sp_order;

typedef struct {
    double value;      // NAN until it is located
    double between[2]; // the last value with a barrier, and the first without
} sp_vanishing;

typedef struct {
    sp_order order;
    bool interrupted, machine_failed;
    bool replaced, differs; // of a retry: its result was kept; it found a higher barrier
    int64_t evaluations;
    sp_vanishing vanishing;
    char failure[512]; // empty unless there is no result
} sp_reply;

// Two barriers within this part of each other are those of one path.
#define SP_SAME_BARRIER 1e-4

static inline sp_point_status sp_status_of(sp_outcome outcome) {
    static const sp_point_status statuses[] = {[SP_CONVERGED] = SP_FOUND,
                                               [SP_NOT_CONVERGED] = SP_UNCONVERGED,
                                               [SP_NO_BARRIER] = SP_VANISHED,
                                               [SP_INTERRUPTED] = SP_PENDING};
    return statuses[outcome];
}
