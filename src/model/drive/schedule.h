// What `dynamics` is to follow: its cases, their repeats, and its times in seconds.
#pragma once

#include "model/drive/pulse.h"

typedef struct {
    sp_vector field; // tesla
    double current_scale, temperature;
    int seed;
} sp_case;

typedef struct {
    double duration; // 0 if the config has no `dynamics`
    bool relax_first;
    sp_case *cases; // every combination: currents fastest, then fields, temperatures and seeds
    int case_count, repeats;
    sp_pulse_train pulses;
    bool has_passage;
    int error_side;      // of the threshold, for an error rate: 1 above, -1 below, or 0 if none is asked for
    sp_vector direction; // a replica has passed once its order parameter along this is below the threshold
    double threshold;
    enum { SP_ORDER_OF_INITIAL, SP_ORDER_UNIFORM, SP_ORDER_STAGGERED } order;
    int rows, snapshots;
    double tolerance; // radians
    double time_step; // 0: the solver chooses
} sp_schedule;

// Whether or not it fails, the schedule must be freed.
bool sp_schedule_read(const sp_setting *root, sp_schedule *schedule, sp_error *error);
void sp_schedule_free(sp_schedule *schedule);
