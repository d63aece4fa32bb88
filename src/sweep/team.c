#include "sweep/team.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

// As Open MPI, MPICH and srun tell it.
static long launched_ranks(void) {
    for (const char *const *name = (const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL};
         *name; name++) {
        const char *count = getenv(*name);
        if (count)
            return strtol(count, NULL, 10);
    }
    return 1;
}

bool sp_team_join(sp_team *team, sp_error *error) {
    *team = (sp_team){.size = 1, .local_size = 1};
    const long launched = launched_ranks();
    if (launched <= 1)
        return true;
    void *module = dlopen("libspinpass_mpi.so", RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE);
    const union {
        void *object;
        sp_team_joiner *function;
    } joiner = {module ? dlsym(module, "sp_mpi_join") : NULL};
    if (!joiner.object)
        sp_error_set(error, SPINPASS_MACHINE_FAILED,
                     "%ld ranks were started, but the MPI module was not built, or cannot be loaded (%s)", launched,
                     dlerror());
    if (module)
        dlclose(module);
    return joiner.function && joiner.function(team, error) &&
           (team->size == launched || sp_fail(error, SPINPASS_MACHINE_FAILED,
                                              "%ld ranks were started, but MPI joined %d; use the launcher of the MPI "
                                              "that spinpass was built with, or srun --mpi=pmix",
                                              launched, team->size));
}

void sp_team_pause(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}
