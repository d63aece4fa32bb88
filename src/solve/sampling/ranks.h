// What the ranks of a sampling say to each other. The first gives orders, and each order gets one reply.
#pragma once

#include "base/team.h"

typedef struct {
    int case_index, round, index; // the third among the round's shares
    int runs, trials;             // an order without runs ends the work
} sp_share_order;

typedef struct {
    spinpass_status status;
    char failure[512];
    double tally[];
} sp_share_reply;

typedef struct {
    sp_team team;
    sp_error link; // a failure of MPI itself

    // On the first rank.
    int awaited; // replies
    sp_share_reply *reply;
    size_t reply_bytes;

    // On the others.
    sp_share_order order; // that is yet to be answered, if it has runs
    bool dismissed;
} sp_ranks;

// The first rank must leave, or the others wait for ever. Those tell it of their `failure`.
bool sp_ranks_join(sp_ranks *ranks, sp_error *error);
void sp_ranks_leave(sp_ranks *ranks, const sp_error *failure);

// For tallies of so many numbers.
bool sp_ranks_prepare(sp_ranks *ranks, int tally_size, sp_error *error);

void sp_ranks_order(sp_ranks *ranks, int rank, sp_share_order order);
// The rank whose reply has come, or -1.
int sp_ranks_collect(sp_ranks *ranks);

// Whether there is an order to answer. It waits for one unless the rank is dismissed.
bool sp_ranks_await(sp_ranks *ranks);
bool sp_ranks_are_dismissed(sp_ranks *ranks);
void sp_ranks_answer(sp_ranks *ranks, const double *tally);
