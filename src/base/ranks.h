// Ranks that work on one result. The first gives orders, and each order gets one reply.
#pragma once

#include "base/team.h"

typedef struct {
    char *bytes; // NULL if there is no message
    size_t size;
} sp_message;

typedef struct {
    bool busy;           // it has yet to answer an order
    sp_message reply;    // to its last order, until that is taken
    int64_t evaluations; // of the field, in the replies that were taken
} sp_follower;

typedef struct {
    sp_team team;
    sp_error link;        // a failure of MPI itself
    uint64_t fingerprint; // of the problem, as this rank has read it

    // On the first rank.
    sp_follower *followers; // by rank
    sp_error failure;       // of the first that has refused an order

    // On the others.
    sp_message order; // that is yet to be answered
    bool dismissed;
} sp_ranks;

// The first rank must leave, or the others wait for ever. Those tell it of their `failure`. A rank that has left is a
// team by itself, which has nothing to leave.
bool sp_ranks_join(sp_ranks *ranks, sp_error *error);
void sp_ranks_leave(sp_ranks *ranks, const sp_error *failure);

// Takes in the messages that have come. False if the work must stop: on the first rank because another has failed or
// been interrupted, and on those because they are dismissed.
bool sp_ranks_listen(sp_ranks *ranks);

// For a rank that is not busy.
void sp_ranks_order(sp_ranks *ranks, int rank, const void *data, size_t size);
// Hands over its reply, if that has come.
sp_message sp_ranks_take_reply(sp_ranks *ranks, int rank);

// Whether there is an order to answer. It waits for one unless the rank is dismissed.
bool sp_ranks_await(sp_ranks *ranks);
void sp_ranks_answer(sp_ranks *ranks, const void *data, size_t size);
