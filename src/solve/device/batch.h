// An operation of the back end on a batch of jobs, as a value that can wait in a queue and be joined with others.
#pragma once

#include "solve/device/solver.h"

typedef enum {
    SP_EVALUATE,
    SP_HESSIAN,
    SP_TANGENT,
    SP_SUM,
    SP_MOVE,
    SP_INTERPOLATE,
    SP_LEG,
    SP_CHEBYSHEV,
    SP_TURN,
    SP_ADVANCE,
    SP_CONVERT,
    SP_GRAM,
    SP_COMBINE,
} sp_operation;

typedef struct {
    sp_operation operation;
    sp_precision precision;
    const void *jobs;
    int count;
    size_t job_bytes;
    void *results; // may be NULL
    size_t result_bytes;
    int fields[2]; // of the two blocks of a Gram matrix or a combination; for a Chebyshev step, its `strong`
} sp_batch;

// Hands the batch to the device, or to the queue of a context that runs together with others.
void sp_submit(sp_solver *solver, sp_batch batch);

// Keeps a copy of the batch.
void sp_queue_add(sp_solver *context, sp_batch batch);
// Lets the other contexts run, and returns when the queue's results have arrived.
void sp_queue_wait(sp_queue *queue);
