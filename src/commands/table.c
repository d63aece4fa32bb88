// The table of commands, which the program and the Python package read too.
#include "api/task/task.h"

#include <string.h>

// clang-format off
static const struct {
    const char *texts[SPINPASS_MORE + 1];
    sp_command *execute;
} commands[] = {
    {{"new", "[EXAMPLE]", "write a commented config to start from, or list the examples",
      "Writes an example as EXAMPLE.cfg, and never over an existing file.\n"
      "Without a name, it lists the examples."}, sp_command_new},
    {{"check", "CONFIG", "validate a config; show the sample and the memory needed",
      "Validates the config and the files that it names, and shows the sample,\n"
      "the memory that a run needs, and any warnings. It writes nothing."}, sp_command_check},
    {{"run", "CONFIG", "find the minimum-energy path and its barrier",
      "Relaxes `initial` and `final`, finds the minimum-energy path between them,\n"
      "and writes the barrier, the path and its images to a result folder.\n"
      "Under mpirun or srun, the ranks share the candidates."}, sp_command_run_on_ranks},
    {{"rate", "CONFIG|DIR", "find how long the initial state lasts",
      "Finds the lifetime over all ways out, and adds rate.json to the result folder of a\n"
      "run or a search. A config is run first, or searched if it has no `final`."}, sp_command_rate},
    {{"sweep", "CONFIG", "find the barrier for each value of a key, or the value for a barrier",
      "One run for each value that --vary or --table gives, each from its neighbour's path.\n"
      "With --vary KEY=LOW:HIGH --target barrier_kT=25, a few runs find the key's value.\n"
      "Under mpirun or srun, the ranks share the points."}, sp_command_sweep},
    {{"search", "CONFIG", "find the saddles around the initial state",
      "Relaxes `initial`, and looks for the ways out of it, with no need of `final`. For each\n"
      "saddle, the result folder gets its state, the state beyond it and a config for `run`."}, sp_command_search},
    {{"energy", "CONFIG", "show a state's energy by term",
      "Shows the energy by term of `initial` as given, without relaxing it."}, sp_command_energy},
    {{"relax", "CONFIG", "relax the initial state",
      "Relaxes `initial`, and writes it to a result folder as state.ovf."}, sp_command_relax},
    {{"modes", "CONFIG", "find the lowest modes of a state",
      "Finds the lowest eigenvalues and eigenvectors of the Hessian at the relaxed\n"
      "`initial`, or at --state as it is. At a minimum, also the precession frequencies."}, sp_command_modes},
    {{"dynamics", "CONFIG", "follow the initial state in time",
      "Integrates the Landau-Lifshitz-Gilbert equation from `initial`, with the fields,\n"
      "currents and heat of the config's `dynamics` and `current`."}, sp_command_dynamics},
    {{"export", "DIR", "write a run's path for ParaView or Spirit",
      "Adds the path to the result folder of a run, as a VTK series for ParaView\n"
      "(path.pvd) or as one OVF file with a segment for each image (chain.ovf)."}, sp_command_export},
    {{"bench", "CONFIG", "time one iteration of the band",
      "Times whole band iterations from the first guess: the mean of 200 after 20,\n"
      "or of fewer if they take over a minute. It writes nothing."}, sp_command_bench},
};
// clang-format on

enum { COMMANDS = sizeof commands / sizeof *commands };

const char *spinpass_command_text(int command, spinpass_text which) {
    return command >= 0 && command < COMMANDS && which <= SPINPASS_MORE ? commands[command].texts[which] : NULL;
}

static bool refuse(sp_task *task) {
    return sp_fail(&task->error, SPINPASS_BAD_INPUT, "there is no command '%s'", task->config_path);
}

spinpass_status spinpass_call(spinpass_job *job, const char *command, const char *operand) {
    for (int k = 0; k < COMMANDS; k++)
        if (strcmp(command, commands[k].texts[SPINPASS_NAME]) == 0)
            return sp_task_execute(job, command, operand, commands[k].execute);
    return sp_task_execute(job, "", command, refuse);
}

#define BY_NAME(command, operand)                                                                                      \
    spinpass_status spinpass_##command(spinpass_job *job, const char *(operand)) {                                     \
        return spinpass_call(job, #command, operand);                                                                  \
    }

BY_NAME(new, example)
BY_NAME(check, config)
BY_NAME(run, config)
BY_NAME(rate, folder)
BY_NAME(sweep, config)
BY_NAME(search, config)
BY_NAME(energy, config)
BY_NAME(relax, config)
BY_NAME(modes, config)
BY_NAME(dynamics, config)
BY_NAME(export, folder)
BY_NAME(bench, config)
