#include "solve/sampling/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool sp_ranks_join(sp_ranks *ranks, sp_error *error) {
    *ranks = (sp_ranks){0};
    return sp_team_join(&ranks->team, error);
}

bool sp_ranks_prepare(sp_ranks *ranks, int tally_size, sp_error *error) {
    ranks->reply_bytes = sizeof *ranks->reply + tally_size * sizeof(double);
    ranks->reply = sp_allocate(1, ranks->reply_bytes, error);
    return ranks->reply != NULL;
}

void sp_ranks_order(sp_ranks *ranks, int rank, sp_share_order order) {
    ranks->awaited += ranks->team.send(&ranks->team, rank, &order, sizeof order, &ranks->link) && order.runs > 0;
}

int sp_ranks_collect(sp_ranks *ranks) {
    int from = -1;
    if (ranks->awaited == 0 ||
        !ranks->team.receive(&ranks->team, &from, ranks->reply, ranks->reply_bytes, &ranks->link))
        return -1;
    ranks->awaited -= from >= 0;
    return from;
}

bool sp_ranks_are_dismissed(sp_ranks *ranks) {
    sp_share_order order = {0};
    int from = -1;
    if (!ranks->dismissed && !ranks->team.receive(&ranks->team, &from, &order, sizeof order, &ranks->link))
        ranks->dismissed = true;
    if (order.runs > 0)
        ranks->order = order;
    ranks->dismissed |= from >= 0 && order.runs == 0;
    return ranks->dismissed;
}

bool sp_ranks_await(sp_ranks *ranks) {
    while (!sp_ranks_are_dismissed(ranks) && ranks->order.runs == 0)
        sp_team_pause();
    return !ranks->dismissed;
}

static void reply(sp_ranks *ranks, const sp_share_reply *message, size_t bytes) {
    ranks->order.runs = 0;
    ranks->dismissed |= !ranks->team.send(&ranks->team, 0, message, bytes, &ranks->link);
}

void sp_ranks_answer(sp_ranks *ranks, const double *tally) {
    memcpy(ranks->reply->tally, tally, ranks->reply_bytes - sizeof *ranks->reply);
    reply(ranks, ranks->reply, ranks->reply_bytes);
}

static void dismiss_others(sp_ranks *ranks) {
    for (int rank = 1; rank < ranks->team.size; rank++)
        sp_ranks_order(ranks, rank, (sp_share_order){0});
    while (ranks->awaited > 0 && ranks->link.status == SPINPASS_OK)
        if (sp_ranks_collect(ranks) < 0)
            sp_team_pause();
}

static void decline_orders(sp_ranks *ranks, const sp_error *failure) {
    sp_share_reply refusal = {failure->status != SPINPASS_OK ? failure->status : SPINPASS_INTERRUPTED, ""};
    snprintf(refusal.failure, sizeof refusal.failure, "%.511s", failure->message);
    while (ranks->link.status == SPINPASS_OK && (sp_ranks_await(ranks) || ranks->order.runs > 0))
        reply(ranks, &refusal, sizeof refusal);
}

void sp_ranks_leave(sp_ranks *ranks, const sp_error *failure) {
    if (ranks->team.rank == 0)
        dismiss_others(ranks);
    else
        decline_orders(ranks, failure);
    if (ranks->team.size > 1 && ranks->link.status == SPINPASS_OK)
        ranks->team.leave(&ranks->team, &ranks->link);
    free(ranks->reply);
    ranks->reply = NULL;
}
