// A problem on a back end, as the solvers see it.
//
// Inside src/solve, energies are in mean moments times tesla, and lengths are radians, weighted by moment. What a
// folder offers to the commands (sp_solve_...) is on the host, in SI units and double precision.
// A failure sticks in the device, so only loops need to ask `sp_solver_running`.
#pragma once

#include "backend.h"
#include "base/ranks.h"
#include "model/problem/problem.h"
#include "solve/outcome.h"
#include "solve/thresholds.h"

#include <stdio.h>

typedef enum { SP_BACKEND_AUTO, SP_BACKEND_CUDA, SP_BACKEND_CPU } sp_backend_choice;

typedef struct sp_mode_memory sp_mode_memory;

typedef struct {
    sp_backend_choice backend;
    bool double_only;            // --precision double
    bool energy_only;            // it needs no scales, and so opens sooner
    int threads;                 // 0: as many as OpenMP offers
    int gpu;                     // which of the machine's to take, counting round
    int runs, batch;             // `auto` reckons with so many runs, on so many states at once; may be 0
    double evaluations;          // and with about so many of those in a run
    sp_mode_memory *mode_memory; // may be NULL
    sp_ranks *ranks;             // with which it shares its work (orders.h); may be NULL
    // Called every iteration, and may be NULL. Returning false interrupts the solver, which keeps what it has.
    bool (*on_progress)(const sp_progress *progress, void *context);
    void *context;
} sp_solver_options;

// Bounds on the Hessian, in tesla, from which every step size and tolerance is derived.
typedef struct {
    double diagonal_shift; // the least that makes the exchange operator L positive; see sp_chebyshev_job
    double exchange_max;   // L has none larger
    double local;          // the stiffness of a smooth mode: anisotropy, demag, field and DMI
    double physical;       // the same, without the floor that keeps it positive
    double competing;      // that of a texture whose size is set by competing exchange; 0 if exchange does not compete
    double stiffest;       // no eigenvalue is larger
    int64_t free_sites;
} sp_scales;

enum { SP_MAX_DEPTH = 8 };

// How many steps the optimisers remember: fewer, and so more iterations, if memory is short.
typedef struct {
    int band_depth, search_depth;
} sp_memory_plan;

typedef struct sp_queue sp_queue;
typedef struct sp_fitted_inverses sp_fitted_inverses;

// The context of one computation. Those that go together (together.h) share the problem and the device.
typedef struct {
    const sp_problem *problem;
    sp_solver_options options;
    sp_device *device;
    const char *backend;    // "cuda" or "cpu"
    char choice[640];       // why `auto` took it; "" if it was named
    sp_precision precision; // of the iterations that need not be in double
    sp_scales scales;
    sp_fitted_inverses *fitted; // see precondition.h; NULL if it takes all links
    double exchange_offset_J;   // see sp_exchange_offset
    sp_memory_plan memory;
    sp_cost_stage stage; // to which field evaluations are charged
    int64_t evaluations[SP_COST_STAGES];
    sp_progress progress;
    double told_s, silence_s; // when the caller last heard of the progress, and the longest that it should wait
    bool interrupted;
    sp_queue *queue; // where its operations wait for those of other contexts; NULL if it runs alone
    bool has_news;   // its progress has yet to be told with theirs
} sp_solver;

// The problem must outlive the solver.
sp_solver *sp_solver_open(const sp_problem *problem, const sp_solver_options *options, sp_error *error);
void sp_solver_close(sp_solver *solver);

static inline bool sp_solver_failed(const sp_solver *solver) {
    return solver->device->failure[0] != 0;
}

void sp_solver_fail(sp_solver *solver, const char *cause);
// Host memory whose lack, like the device's, stops the solver.
void *sp_solver_allocate(sp_solver *solver, size_t count, size_t size);
// Waits for the device; false after a failure or an interruption.
bool sp_solver_running(sp_solver *solver);
// The same, after telling the user.
bool sp_solver_report(sp_solver *solver, double force_T);
// The same for work that has its own name.
bool sp_solver_tell(sp_solver *solver, const char *stage, double force_T);
// For the inside of an iteration that may be long: the same, if the user has not been told for a while.
bool sp_solver_poll(sp_solver *solver);
// In all stages together.
int64_t sp_solver_evaluations(const sp_solver *solver);
// Turns a failure of the device into an error.
bool sp_solver_finish(sp_solver *solver, sp_error *error);

static inline double sp_clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}
