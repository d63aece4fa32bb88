// Rank 0 of a sweep, which hands out the orders and keeps the folder up to date. It executes orders too, on a second
// thread, so that no rank waits for its answer.
#pragma once

#include "api/task/resume.h"
#include "base/team.h"
#include "sweep/plan.h"
#include "sweep/worker.h"

#include <pthread.h>

typedef struct {
    sp_task *task;
    sp_team *team;
    sp_worker *worker;
    sp_plan plan;
    sp_resumable folder;
    struct {
        bool busy;
        int last; // the point of its last order
    } * ranks;
    int under_way;
    bool unsaved;
    double next_save_s, next_report_s;

    pthread_t thread;
    sp_order own_order;
    sp_reply own_reply;
    _Atomic double own_force_T;
    _Atomic bool own_has_replied, stopping;
} sp_leader;

// Claims the folder, and takes up an earlier sweep or clears it away. sp_leader_close must follow, even after a
// failure.
bool sp_leader_open(sp_leader *leader);
void sp_leader_close(sp_leader *leader);

// Until all is done, or the task is interrupted.
bool sp_leader_lead(sp_leader *leader);
