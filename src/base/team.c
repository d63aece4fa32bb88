#include "base/team.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// 0 if it is not set.
static long setting(const char *name) {
    const char *number = getenv(name);
    return number ? strtol(number, NULL, 10) : 0;
}

static bool has_terminal(void) {
    const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    return terminal >= 0 && close(terminal) == 0;
}

// As Open MPI, MPICH and srun tell it. A command in the shell of `srun --pty` inherits the variables of all that step's
// tasks, but no other task runs it. Nor is anything that a task starts a rank, unless srun has given it a way to join.
static long launched_ranks(void) {
    const bool is_task = setting("SLURM_TASK_PID") == getpid();
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return setting("OMPI_COMM_WORLD_SIZE");
    if (!is_task && getenv("SLURM_PTY_PORT") && has_terminal())
        return 1;
    if (getenv("PMI_SIZE"))
        return setting("PMI_SIZE");
    return is_task || getenv("PMIX_RANK") ? setting("SLURM_STEP_NUM_TASKS") : 1;
}

bool sp_team_join(sp_team *team, sp_error *error) {
    *team = SP_ALONE;
    const long launched = launched_ranks();
    if (launched <= 1)
        return true;
    void *module = dlopen("libspinpass_mpi.so", RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE);
    sp_team_joiner *joiner;
    *(void **)&joiner = module ? dlsym(module, "sp_mpi_join") : NULL;
    if (!joiner)
        sp_error_set(error, SPINPASS_MACHINE_FAILED,
                     "%ld ranks were started, but the MPI module was not built, or cannot be loaded (%s)", launched,
                     dlerror());
    if (module)
        dlclose(module);
    return joiner && joiner(team, error) &&
           (team->size == launched || sp_fail(error, SPINPASS_MACHINE_FAILED,
                                              "%ld ranks were started, but MPI joined %d; use the launcher of the MPI "
                                              "that spinpass was built with, or srun --mpi=pmix",
                                              launched, team->size));
}

int sp_team_idle_cores(const sp_team *team) {
    cpu_set_t launchers;
    if (!getenv("OMPI_COMM_WORLD_SIZE") || team->sharers > 1 ||
        sched_getaffinity(getppid(), sizeof launchers, &launchers) != 0)
        return 0;
    return CPU_COUNT(&launchers) - team->local_size * omp_get_num_procs();
}

int sp_team_threads(const sp_team *team, bool given) {
    const int threads = omp_get_max_threads() / (given || getenv("OMP_NUM_THREADS") ? 1 : team->sharers);
    return threads > 1 ? threads : 1;
}

void sp_team_pause(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}
