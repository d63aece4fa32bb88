// spinpass: minimum-energy paths and energy barriers of magnetic states.
//
// Make a job, give it options, call a command, read the result. The library has no global state, never prints and
// never exits. One thread at a time may use a job. What a function returns belongs to the job, and lasts until the
// job's next command.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#define SPINPASS_API __attribute__((visibility("default")))

// The first four are also the program's exit statuses.
typedef enum {
    SPINPASS_OK = 0,
    SPINPASS_MACHINE_FAILED = 1, // file system, device or memory
    SPINPASS_BAD_INPUT = 2,
    SPINPASS_NO_ANSWER = 3, // what was computed is saved, but there is no trustworthy answer
    SPINPASS_INTERRUPTED = 4,
} spinpass_status;

SPINPASS_API const char *spinpass_version(void);

// Jobs.

typedef struct spinpass_job spinpass_job;

// NULL if memory has run out.
SPINPASS_API spinpass_job *spinpass_job_new(void);
SPINPASS_API void spinpass_job_free(spinpass_job *job);

// The options are the program's flags, which spinpass_flag_text lists. A switch is "true" or "false", and "set" and
// "vary" accumulate. A command ignores those that it has no use for.
SPINPASS_API spinpass_status spinpass_job_option(spinpass_job *job, const char *name, const char *value);

// Copies an array, double[nx][ny][nz][components] with 1, 3 or 4 components. The name then stands for it, in place of
// an OVF file of that name, in the config, in "set" and in "state". A name that is given again is replaced.
SPINPASS_API spinpass_status spinpass_job_array(spinpass_job *job, const char *name, const int shape[4],
                                                const double *values);

// Why the last option or command did not return SPINPASS_OK; "" if it did.
SPINPASS_API const char *spinpass_job_error(const spinpass_job *job);

// Callbacks. They run on the thread that called the command, and their arguments last only for the call.

typedef enum { SPINPASS_NOTE = 0, SPINPASS_WARNING = 1 } spinpass_message_kind;
typedef void (*spinpass_message_callback)(spinpass_message_kind kind, const char *text, void *context);
SPINPASS_API void spinpass_job_on_message(spinpass_job *job, spinpass_message_callback callback, void *context);

// Called every iteration, and within a long one. Return 0 to go on; anything else interrupts the command, which saves
// what it has.
typedef struct spinpass_progress spinpass_progress;
typedef int (*spinpass_progress_callback)(const spinpass_progress *progress, void *context);
SPINPASS_API void spinpass_job_on_progress(spinpass_job *job, spinpass_progress_callback callback, void *context);

SPINPASS_API const char *spinpass_progress_stage(const spinpass_progress *progress);

// "iteration", "images", "barrier_J", "force_T", "time_s" or "left_s"; NaN for a figure that this stage does not have.
SPINPASS_API double spinpass_progress_number(const spinpass_progress *progress, const char *name);

// The number of images that can be seen: 0 but after an iteration of a run's band. If there are any, `shape`, which may
// be NULL, receives that of an image's array.
SPINPASS_API int spinpass_progress_band(const spinpass_progress *progress, int shape[4]);

// One of them. Any output may be NULL, and only m takes time. The figures are from before the image's last step.
SPINPASS_API spinpass_status spinpass_progress_image(const spinpass_progress *progress, int image, double *distance_rad,
                                                     double *energy_above_initial_J, double *m);

// Commands. Each takes the path of a config file.

SPINPASS_API spinpass_status spinpass_run(spinpass_job *job, const char *config);
SPINPASS_API spinpass_status spinpass_check(spinpass_job *job, const char *config);
SPINPASS_API spinpass_status spinpass_energy(spinpass_job *job, const char *config);
SPINPASS_API spinpass_status spinpass_relax(spinpass_job *job, const char *config);
SPINPASS_API spinpass_status spinpass_modes(spinpass_job *job, const char *config);
SPINPASS_API spinpass_status spinpass_search(spinpass_job *job, const char *config);
SPINPASS_API spinpass_status spinpass_dynamics(spinpass_job *job, const char *config);
SPINPASS_API spinpass_status spinpass_bench(spinpass_job *job, const char *config);

// Under an MPI launcher every rank must call this, and only rank 0 gets a result. So it is for a rate or a dynamics
// that samples.
SPINPASS_API spinpass_status spinpass_sweep(spinpass_job *job, const char *config);

// Adds rate.json to the result folder of a run or a search. A config in its place is run or searched first.
SPINPASS_API spinpass_status spinpass_rate(spinpass_job *job, const char *folder);

// Adds files for other programs to the result folder of a run.
SPINPASS_API spinpass_status spinpass_export(spinpass_job *job, const char *folder);

// Writes an example as EXAMPLE.cfg, or as the file that "output" names. With NULL, the result only lists the examples.
SPINPASS_API spinpass_status spinpass_new(spinpass_job *job, const char *example);

// Any of these, by its name.
SPINPASS_API spinpass_status spinpass_call(spinpass_job *job, const char *command, const char *operand);

// What there is, for a program that offers it all. Both count from 0, and give NULL after the last.

typedef enum {
    SPINPASS_NAME = 0,
    SPINPASS_VALUE = 1, // what follows the name, as in "CONFIG"; NULL for a switch
    SPINPASS_HELP = 2,  // one line
    SPINPASS_MORE = 3,  // a command's longer help, or a flag's letter if it has one
} spinpass_text;

SPINPASS_API const char *spinpass_command_text(int command, spinpass_text which);

// Of the flags that a command takes, or of all if it is NULL.
SPINPASS_API const char *spinpass_flag_text(const char *command, int index, spinpass_text which);

// The last command's result.

// NULL if the command left none.
SPINPASS_API const char *spinpass_result_json(const spinpass_job *job);

// One value of that JSON, by a key such as "barrier.forward_J" or "saddles.0.image". True and false are 1 and 0.
// NaN or NULL if there is no such value.
SPINPASS_API double spinpass_result_number(const spinpass_job *job, const char *key);
SPINPASS_API const char *spinpass_result_text(const spinpass_job *job, const char *key);

// NULL if the command wrote no result folder. A result that has not converged never replaces one that has: it is in the
// folder "attempt" inside that one's.
SPINPASS_API const char *spinpass_result_folder(const spinpass_job *job);

// The rows of profile.csv, as pairs of distance_rad and energy_above_initial_J. Returns their number.
SPINPASS_API int spinpass_result_profile(const spinpass_job *job, const double **rows);
// The same for an item of the JSON's "mechanisms"; 0 if there is none.
SPINPASS_API int spinpass_result_mechanism_profile(const spinpass_job *job, int mechanism, const double **rows);

// Problems: a config's Hamiltonian on a back end, for the caller's own methods, in SI units and double precision.
//
// An array is double[nx][ny][nz][components], and a batch is such arrays one after another. A cell's sites lie in turn
// along x. What lies in vacuum is not read, and is written as 0. One thread at a time may use a problem.

typedef struct spinpass_problem spinpass_problem;

// A command, with the job's "set", "backend" and "threads". The problem does not depend on the job afterwards, and is
// NULL unless all went well.
SPINPASS_API spinpass_status spinpass_problem_open(spinpass_job *job, const char *config, spinpass_problem **problem);
SPINPASS_API void spinpass_problem_free(spinpass_problem *problem);

// Why the problem's last call did not return SPINPASS_OK; "" if it did.
SPINPASS_API const char *spinpass_problem_error(const spinpass_problem *problem);

// nx, ny, nz and the components: 3, or 4 with kappa.
SPINPASS_API void spinpass_problem_shape(const spinpass_problem *problem, int shape[4]);

// Three numbers for each site, and one, and one that is 0 in vacuum and where it is pinned. Any may be NULL.
SPINPASS_API void spinpass_problem_sites(const spinpass_problem *problem, double *positions_m, double *moments_J_per_T,
                                         int *can_move);

// The config's "initial" or "final", not relaxed.
SPINPASS_API spinpass_status spinpass_problem_state(spinpass_problem *problem, const char *name, double *m);

// For each state of unit vectors: its energy, that of each term, and the array B = -(dE/dm) / moment. Any may be NULL.
SPINPASS_API spinpass_status spinpass_problem_evaluate(spinpass_problem *problem, int states, const double *m,
                                                       double *energy_J, double *terms_J, double *field_T);

// Counts from 0, and gives NULL after the last.
SPINPASS_API const char *spinpass_term_name(int term);

// H v = (m . B) v - dB[v], across m, for `each` directions v at every state in turn. Only the part of v across m
// counts, and pinned sites do not turn.
SPINPASS_API spinpass_status spinpass_problem_hessian(spinpass_problem *problem, int states, const double *m, int each,
                                                      const double *v, double *product_T);

#ifdef __cplusplus
}
#endif
