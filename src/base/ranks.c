#include "base/ranks.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE = 1 << 30 }; // MPI counts bytes in an int

// It goes before each message. An empty order dismisses, and a reply that has a status tells of that failure.
typedef struct {
    uint64_t size;
    int64_t status;
} envelope;

bool sp_ranks_join(sp_ranks *ranks, sp_error *error) {
    *ranks = (sp_ranks){0};
    if (!sp_team_join(&ranks->team, error))
        return false;
    ranks->followers = sp_allocate(ranks->team.size, sizeof *ranks->followers, error);
    return ranks->followers != NULL;
}

static bool post(sp_ranks *ranks, int to, spinpass_status status, const char *bytes, size_t size) {
    sp_team *team = &ranks->team;
    const envelope head = {size, status};
    bool sent = team->send(team, to, &head, sizeof head, &ranks->link);
    for (size_t done = 0; sent && done < size; done += PIECE)
        sent = team->send(team, to, bytes + done, size - done < PIECE ? size - done : PIECE, &ranks->link);
    return sent;
}

// The rank whose message has come, or -1. A text is ended by a zero.
static int fetch(sp_ranks *ranks, envelope *head, sp_message *message) {
    sp_team *team = &ranks->team;
    int from;
    if (!team->receive(team, &from, head, sizeof *head, &ranks->link) || from < 0)
        return -1;
    const size_t size = head->size;
    *message = (sp_message){sp_allocate(size + 1, 1, &ranks->link), size};
    bool whole = message->bytes != NULL;
    for (size_t done = 0; whole && done < size; done += PIECE)
        whole = team->await(team, from, message->bytes + done, size - done < PIECE ? size - done : PIECE, &ranks->link);
    if (!whole)
        free(message->bytes);
    return whole ? from : -1;
}

static void forget(sp_message *message) {
    free(message->bytes);
    *message = (sp_message){0};
}

static void reply(sp_ranks *ranks, spinpass_status status, const char *bytes, size_t size) {
    forget(&ranks->order);
    post(ranks, 0, status, bytes, size);
}

static void hear_order(sp_ranks *ranks) {
    envelope head;
    sp_message message;
    if (ranks->dismissed || fetch(ranks, &head, &message) < 0)
        return;
    ranks->dismissed = message.size == 0;
    if (ranks->dismissed)
        forget(&message);
    else
        ranks->order = message;
}

static bool is_any_busy(const sp_ranks *ranks) {
    bool busy = false;
    for (int rank = 1; rank < ranks->team.size; rank++)
        busy = busy || ranks->followers[rank].busy;
    return busy;
}

static void hear_replies(sp_ranks *ranks, sp_error *failure) {
    envelope head;
    sp_message message;
    for (int rank; is_any_busy(ranks) && (rank = fetch(ranks, &head, &message)) >= 0;) {
        if (head.status != SPINPASS_OK) {
            sp_error_set(failure, (spinpass_status)head.status, "on rank %d: %s", rank, message.bytes);
            forget(&message);
        }
        ranks->followers[rank].reply = message;
        ranks->followers[rank].busy = false;
    }
}

bool sp_ranks_listen(sp_ranks *ranks) {
    if (ranks->team.rank > 0)
        hear_order(ranks);
    else
        hear_replies(ranks, &ranks->failure);
    if (ranks->link.status != SPINPASS_OK)
        sp_error_set(&ranks->failure, ranks->link.status, "%s", ranks->link.message);
    return !ranks->dismissed && ranks->failure.status == SPINPASS_OK;
}

void sp_ranks_order(sp_ranks *ranks, int rank, const void *data, size_t size) {
    forget(&ranks->followers[rank].reply);
    ranks->followers[rank].busy = post(ranks, rank, SPINPASS_OK, data, size);
}

sp_message sp_ranks_take_reply(sp_ranks *ranks, int rank) {
    const sp_message message = ranks->followers[rank].reply;
    ranks->followers[rank].reply = (sp_message){0};
    return message;
}

bool sp_ranks_await(sp_ranks *ranks) {
    while (sp_ranks_listen(ranks) && !ranks->order.bytes)
        sp_team_pause();
    return sp_ranks_listen(ranks);
}

void sp_ranks_answer(sp_ranks *ranks, const void *data, size_t size) {
    reply(ranks, SPINPASS_OK, data, size);
}

// Those that are busy refuse their orders, which is no failure.
static void dismiss_others(sp_ranks *ranks) {
    for (int rank = 1; rank < ranks->team.size; rank++)
        post(ranks, rank, SPINPASS_OK, NULL, 0);
    while (is_any_busy(ranks) && ranks->link.status == SPINPASS_OK) {
        sp_team_pause();
        hear_replies(ranks, &(sp_error){0});
    }
    for (int rank = 1; rank < ranks->team.size; rank++)
        forget(&ranks->followers[rank].reply);
}

static void refuse_orders(sp_ranks *ranks, const sp_error *failure) {
    const spinpass_status status = failure->status != SPINPASS_OK ? failure->status : SPINPASS_INTERRUPTED;
    while (ranks->link.status == SPINPASS_OK && (sp_ranks_await(ranks) || ranks->order.bytes))
        reply(ranks, status, failure->message, strlen(failure->message));
}

void sp_ranks_leave(sp_ranks *ranks, const sp_error *failure) {
    if (ranks->team.rank == 0)
        dismiss_others(ranks);
    else
        refuse_orders(ranks, failure);
    if (ranks->team.size > 1 && ranks->link.status == SPINPASS_OK)
        ranks->team.leave(&ranks->team, &ranks->link);
    forget(&ranks->order);
    free(ranks->followers);
    ranks->followers = NULL;
    ranks->team = SP_ALONE;
    ranks->dismissed = false;
}
