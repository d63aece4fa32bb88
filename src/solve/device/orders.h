// Work that the first rank gives to the solver of another. Orders and replies travel as archives.
#pragma once

#include "formats/archive.h"
#include "solve/device/solver.h"

// The ranks that this one can give work to, which are numbered from 1.
int sp_follower_count(const sp_solver *solver);

// If the rank is still at an earlier order, this waits, and drops that reply.
void sp_give_order(sp_solver *solver, int rank, sp_transfer *transfer, void *work);
// Reads its reply, whose evaluations count as the solver's own. False after a short wait if there is none yet.
bool sp_take_reply(sp_solver *solver, int rank, sp_transfer *transfer, void *work);

// On the other ranks. Waits for an order, and reads it; false if the rank is dismissed, interrupted or has failed.
// The order stays until it has its reply.
bool sp_take_order(sp_solver *solver, sp_transfer *transfer, void *work);
// Unless the solver has stopped.
void sp_give_reply(sp_solver *solver, sp_transfer *transfer, void *work);
