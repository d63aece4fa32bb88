// A team on MPI.
#include "base/team.h"

#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    MPI_Comm ranks;
    bool started_mpi; // and so must end it
} state;

static bool check(int status, const char *doing, sp_error *error) {
    char cause[MPI_MAX_ERROR_STRING] = "";
    return status == MPI_SUCCESS || (MPI_Error_string(status, cause, &(int){0}),
                                     sp_fail(error, SPINPASS_MACHINE_FAILED, "MPI failed while %s: %s", doing, cause));
}

static bool send_to(sp_team *team, int to, const void *data, size_t size, sp_error *error) {
    return check(MPI_Send(data, (int)size, MPI_BYTE, to, 0, ((state *)team->own)->ranks), "sending", error);
}

static bool await(sp_team *team, int from, void *data, size_t size, sp_error *error) {
    MPI_Comm ranks = ((state *)team->own)->ranks;
    return check(MPI_Recv(data, (int)size, MPI_BYTE, from, 0, ranks, MPI_STATUS_IGNORE), "receiving", error);
}

static bool receive(sp_team *team, int *from, void *data, size_t size, sp_error *error) {
    MPI_Comm ranks = ((state *)team->own)->ranks;
    MPI_Status status;
    int came = 0;
    *from = -1;
    if (!check(MPI_Iprobe(MPI_ANY_SOURCE, 0, ranks, &came, &status), "receiving", error) || !came)
        return error->status == SPINPASS_OK;
    *from = status.MPI_SOURCE;
    return await(team, *from, data, size, error);
}

// A bit in which two values differ is set in one, and in the complement of the other.
static bool compare(sp_team *team, uint64_t value, bool *all_same, sp_error *error) {
    uint64_t own[2] = {value, ~value}, any[2] = {0};
    const int status = MPI_Allreduce(own, any, 2, MPI_UINT64_T, MPI_BOR, ((state *)team->own)->ranks);
    *all_same = (any[0] & any[1]) == 0;
    return check(status, "starting", error);
}

static bool leave(sp_team *team, sp_error *error) {
    state *own = team->own;
    const bool left = check(MPI_Comm_free(&own->ranks), "ending", error) &&
                      (!own->started_mpi || check(MPI_Finalize(), "ending", error));
    free(own);
    return left;
}

// A launcher may bind each rank to cores of its own, several to one socket, or none at all.
static bool count_sharers(sp_team *team, MPI_Comm machine, sp_error *error) {
    cpu_set_t own, both, *all = sp_allocate(team->local_size, sizeof own, error);
    if (pthread_getaffinity_np(pthread_self(), sizeof own, &own) != 0)
        memset(&own, 0xff, sizeof own); // more cores than a set can hold
    const bool gathered =
        all && check(MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, machine), "starting", error);
    team->sharers = 0;
    for (int rank = 0; gathered && rank < team->local_size; rank++) {
        CPU_AND(&both, &own, &all[rank]);
        team->sharers += CPU_COUNT(&both) > 0;
    }
    free(all);
    return gathered;
}

static bool find_place(sp_team *team, MPI_Comm ranks, sp_error *error) {
    MPI_Comm machine;
    return check(MPI_Comm_set_errhandler(ranks, MPI_ERRORS_RETURN), "starting", error) &&
           check(MPI_Comm_rank(ranks, &team->rank), "starting", error) &&
           check(MPI_Comm_size(ranks, &team->size), "starting", error) &&
           check(MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine), "starting", error) &&
           check(MPI_Comm_rank(machine, &team->local_rank), "starting", error) &&
           check(MPI_Comm_size(machine, &team->local_size), "starting", error) && count_sharers(team, machine, error) &&
           check(MPI_Comm_free(&machine), "starting", error);
}

bool sp_mpi_join(sp_team *team, sp_error *error) {
    int started = 0, ended = 0;
    if (!check(MPI_Initialized(&started), "starting", error) || !check(MPI_Finalized(&ended), "starting", error))
        return false;
    if (ended)
        return sp_fail(
            error, SPINPASS_BAD_INPUT,
            "MPI starts only once in a process; for several commands on all ranks, start it yourself before the first");
    state *own = sp_allocate(1, sizeof *own, error);
    if (own && (started || check(MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0}), "starting", error)) &&
        check(MPI_Comm_dup(MPI_COMM_WORLD, &own->ranks), "starting", error) && find_place(team, own->ranks, error)) {
        own->started_mpi = !started;
        team->send = send_to;
        team->receive = receive;
        team->await = await;
        team->compare = compare;
        team->leave = leave;
        team->own = own;
        return true;
    }
    free(own);
    return false;
}
