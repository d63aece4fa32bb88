// A config, validated and lowered to what the solvers need.
#pragma once

#include "base/error.h"
#include "config/config.h"
#include "hamiltonian.h"
#include "model/current.h"
#include "model/grid.h"
#include "model/schedule.h"

typedef enum { SP_OPTIMIZER_AUTO, SP_OPTIMIZER_VP } sp_optimizer;

typedef struct {
    int images; // both ends counted
    sp_optimizer optimizer;
    int max_iterations; // 0: the solver chooses
    bool adaptive;
    bool continued;   // the way-points are the converged path of a similar problem
    double tolerance; // tesla; 0: the solver chooses
} sp_path_settings;

typedef struct {
    double *m; // a host field of unit vectors; NULL if the config does not give this state
    bool relax;
} sp_state;

// The shortest over the sample's materials, in metres; 0 where no material has one.
typedef struct {
    double wall_width;      // sqrt(A / K), with K the strongest anisotropy constant
    double exchange_length; // sqrt(2 A / (mu0 Ms^2)); 0 without demag
} sp_length_scales;

// A lattice's neighbours at one distance, with the top-level material's constants in joules.
typedef struct {
    double distance; // metres
    int bonds;       // from all the atoms of a unit cell
    double J, D_interfacial, D_bulk, biquadratic;
} sp_shell;

typedef struct {
    sp_grid grid;
    sp_hamiltonian hamiltonian;
    double field[3];    // tesla
    double temperature; // kelvin; 0 if not given
    sp_state initial, final;
    // The way-points, or the inner images of `path.from`. Pinned sites agree with `initial` in all states.
    sp_state *via;
    int via_count;
    sp_path_settings path;
    sp_schedule dynamics;
    sp_current currents[SP_TORQUES];
    sp_length_scales lengths;
    sp_shell *shells;
    int shell_count;
    int8_t *sublattice; // 1 or -1 for each site of an antiferromagnetic lattice; otherwise NULL
} sp_problem;

static inline int sp_problem_sublattice(const sp_problem *problem, int64_t site) {
    return problem->sublattice ? problem->sublattice[site] : 1;
}

// What a command needs. Every state that the config gives is checked and built, needed or not, unless it
// needs only the sample.
enum {
    SP_NEED_INITIAL = 1,
    SP_NEED_FINAL = 2,
    SP_NEED_TENSOR = 4,
    SP_NEED_FREE_SITE = 8,
    SP_NEED_DYNAMICS = 16,
    SP_NEED_ONLY_SAMPLE = 32,
    SP_NEEDS_OF_A_PATH = SP_NEED_INITIAL | SP_NEED_FINAL | SP_NEED_FREE_SITE
};

// All input is checked before the demag tensor is computed. Without SP_NEED_TENSOR, long_range has only its padding.
// The problem keeps no reference to the config, and a failure leaves nothing to free.
bool sp_problem_build(const sp_config *config, unsigned needs, sp_problem *problem, sp_warnings *warnings,
                      sp_error *error);
void sp_problem_free(sp_problem *problem);

// The same in two steps, after either of which the problem must be freed. The first is quick for a sample of any size:
// it gives the grid, the settings, and of the Hamiltonian only its sizes.
bool sp_problem_outline(const sp_config *config, unsigned needs, sp_problem *problem, sp_error *error);
bool sp_problem_fill(const sp_config *config, unsigned needs, sp_problem *problem, sp_warnings *warnings,
                     sp_error *error);

// The least that an outline will take on the host once it is filled, and has its tensor.
double sp_problem_bytes(const sp_config *config, const sp_problem *outline);
// Of those, what its grains take.
double sp_problem_grain_bytes(const sp_config *config, const sp_grid *grid);

// Whether the config has any spin torque.
static inline bool sp_problem_has_current(const sp_problem *problem) {
    return problem->currents[SP_SLONCZEWSKI].factors || problem->currents[SP_SPIN_ORBIT].factors ||
           problem->currents[SP_ZHANG_LI].factors;
}

// Computes the demag tensor, if the problem has demag and no tensor yet.
bool sp_problem_add_tensor(sp_problem *problem, sp_error *error);

// Replaces the way-points by so many whose `m` is NULL.
bool sp_problem_reset_way_points(sp_problem *problem, int count, sp_error *error);

// Gives the pinned sites of a state, which may be NULL, their directions in `initial`.
void sp_hold_pinned_sites(const sp_problem *problem, double *m);

// Whether a host field that was read back has a unit vector on every site that can move, and none longer elsewhere.
bool sp_is_state(const sp_hamiltonian *hamiltonian, const double *m);

// Makes a state of a file's field, which it takes over and which may be NULL: it empties the vacuum, and fails if a
// magnetic site has no direction.
double *sp_problem_confine(const sp_problem *problem, double *m, const char *name, sp_error *error);

// The first segment of an OVF file as a host field of unit vectors, to be released with free.
double *sp_problem_read_state(const sp_problem *problem, const char *path, sp_warnings *warnings, sp_error *error);
