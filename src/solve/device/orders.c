#include "solve/device/orders.h"

#include <stdlib.h>
#include <string.h>

int sp_follower_count(const sp_solver *solver) {
    const sp_ranks *ranks = solver->options.ranks;
    return ranks && ranks->team.rank == 0 ? ranks->team.size - 1 : 0;
}

static sp_message pack(sp_solver *solver, sp_transfer *transfer, void *work) {
    sp_error error = {0};
    sp_message message;
    if (!sp_archive_pack(&message.bytes, &message.size, transfer, work, &error))
        sp_solver_fail(solver, error.message);
    return message;
}

static void unpack(sp_solver *solver, sp_message message, sp_transfer *transfer, void *work) {
    sp_error error = {0};
    if (!sp_archive_unpack(message.bytes, message.size, transfer, work, &error))
        sp_solver_fail(solver, error.message);
}

static bool wait_a_little(sp_solver *solver) {
    sp_team_pause();
    solver->interrupted |= !sp_ranks_listen(solver->options.ranks);
    return sp_solver_poll(solver);
}

typedef struct {
    sp_solver *solver;
    sp_transfer *transfer;
    void *work;
} order;

static void transfer_order(sp_place top, void *data) {
    order *o = data;
    const uint64_t own = o->solver->options.ranks->fingerprint;
    uint64_t fingerprint = own;
    sp_transfer_bytes(sp_place_in(top, "fingerprint"), &fingerprint, sizeof fingerprint);
    if (fingerprint == own)
        o->transfer(top, o->work);
    else
        sp_solver_fail(o->solver, "its problem is not that of rank 0; give all the same config, files and --set");
}

void sp_give_order(sp_solver *solver, int rank, sp_transfer *transfer, void *work) {
    sp_ranks *ranks = solver->options.ranks;
    while (ranks->followers[rank].busy)
        if (!wait_a_little(solver))
            return;
    const sp_message message = pack(solver, transfer_order, &(order){solver, transfer, work});
    if (message.bytes)
        sp_ranks_order(ranks, rank, message.bytes, message.size);
    free(message.bytes);
}

typedef struct {
    sp_transfer *transfer;
    void *work;
    int64_t evaluations[SP_COST_STAGES];
} reply;

static void transfer_reply(sp_place top, void *data) {
    reply *r = data;
    sp_transfer_structs(top, ((const sp_member[]){SP_COUNT(reply, evaluations, 1e18), {0}}), r, 1);
    r->transfer(top, r->work);
}

bool sp_take_reply(sp_solver *solver, int rank, sp_transfer *transfer, void *work) {
    sp_ranks *ranks = solver->options.ranks;
    const sp_message message = sp_ranks_take_reply(ranks, rank);
    if (!message.bytes) {
        wait_a_little(solver);
        return false;
    }
    reply r = {transfer, work, {0}};
    unpack(solver, message, transfer_reply, &r);
    free(message.bytes);
    for (int stage = 0; stage < SP_COST_STAGES; stage++) {
        solver->evaluations[stage] += r.evaluations[stage];
        ranks->followers[rank].evaluations += r.evaluations[stage];
    }
    return true;
}

bool sp_take_order(sp_solver *solver, sp_transfer *transfer, void *work) {
    const sp_message *message = &solver->options.ranks->order;
    while (sp_solver_running(solver) && !message->bytes)
        wait_a_little(solver);
    if (sp_solver_running(solver))
        unpack(solver, *message, transfer_order, &(order){solver, transfer, work});
    memset(solver->evaluations, 0, sizeof solver->evaluations);
    return sp_solver_running(solver);
}

void sp_give_reply(sp_solver *solver, sp_transfer *transfer, void *work) {
    if (!sp_solver_running(solver))
        return;
    reply r = {transfer, work, {0}};
    memcpy(r.evaluations, solver->evaluations, sizeof r.evaluations);
    const sp_message message = pack(solver, transfer_reply, &r);
    if (message.bytes)
        sp_ranks_answer(solver->options.ranks, message.bytes, message.size);
    free(message.bytes);
}
