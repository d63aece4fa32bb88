// The ranks of a launcher. MPI lies in the module libspinpass_mpi.so, which is loaded only under a launcher.
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct sp_team sp_team;

struct sp_team {
    int rank, size;
    int local_rank, local_size; // on this machine
    int sharers;                // the ranks that may run on its cores, itself included
    // These return false if MPI failed. Receiving does not wait: `from` is -1 if no message has come.
    bool (*send)(sp_team *team, int to, const void *data, size_t size, sp_error *error);
    bool (*receive)(sp_team *team, int *from, void *data, size_t size, sp_error *error);
    bool (*await)(sp_team *team, int from, void *data, size_t size, sp_error *error);
    bool (*compare)(sp_team *team, uint64_t value, bool *all_same, sp_error *error); // all call it
    bool (*leave)(sp_team *team, sp_error *error);                                   // waits for all the others
    void *own;                                                                       // the module's
};

#define SP_ALONE ((sp_team){.size = 1, .local_size = 1, .sharers = 1})

// Without a launcher, the team is this process alone, and has no functions.
bool sp_team_join(sp_team *team, sp_error *error);

// The cores that mpirun could use but has bound no rank to, if each rank has as many as this one.
int sp_team_idle_cores(const sp_team *team);
#define SP_IDLE_CORES "mpirun has bound the ranks so that %d cores stay idle; mpirun --bind-to none lets them use all"

// Ranks share the cores that they have in common, unless their threads are `given`.
int sp_team_threads(const sp_team *team, bool given);

// For a rank that waits: spinning would take a core from one that works.
void sp_team_pause(void);

typedef bool sp_team_joiner(sp_team *team, sp_error *error);
__attribute__((visibility("default"))) sp_team_joiner sp_mpi_join; // in the module
