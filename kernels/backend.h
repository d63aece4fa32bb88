// What a back end offers the solvers: a small table of operations, each on a batch of jobs.
//
// A field on a device is components * stride reals, ordered (component, site), with zeros past the last site. A state
// holds unit vectors. A tangent field holds sqrt(w) times each site's vector, with w = moment / mean moment, and zero
// on pinned sites; so the moment-weighted inner product is a plain one, fit for GEMM. Energies are in mean moments
// times tesla.
//
// Operations are queued in order. Their results reach the host by the next `wait`, which waits for the whole
// queue if no results are due. A NULL `results` asks for none.
// A failure sticks: later operations do nothing and `wait` returns false.
#pragma once

#include "hamiltonian.h"
#include "leg_job.h"

#include <stddef.h>

typedef enum { SP_SINGLE, SP_DOUBLE, SP_PRECISIONS } sp_precision;

// The energy of a state, and its gradient as a tangent field.
typedef struct {
    const void *m;
    void *gradient;
    void *field; // the effective field in tesla, which is not zero past the last site; may be NULL
    double applied[3];
} sp_evaluate_job;

typedef struct {
    double energy[SP_TERMS];
    double max_torque_squared;
} sp_evaluation;

// out = H v: the Hessian on the spheres at m, whose effective field `evaluate` gave.
typedef struct {
    const void *m, *field, *v;
    void *out;
} sp_hessian_job;

// out = forward * log_m(next) - backward * log_m(previous), where log_m(x) leads from m to x along great circles.
typedef struct {
    const void *previous, *m, *next;
    void *out; // may be NULL
    double backward, forward;
} sp_tangent_job;

typedef struct {
    double distance_squared[2];  // to the previous and to the next state
    double max_angle_squared[2]; // of any one site
} sp_separation;

enum { SP_SUM_TERMS = 7 };

// out = sum of weight[k] * in[k], for those that are not NULL. `out` may be one of the inputs.
typedef struct {
    void *out;        // may be NULL
    const void *onto; // a state onto whose tangent planes the sum is projected; may be NULL
    const void *in[SP_SUM_TERMS];
    double weight[SP_SUM_TERMS];
} sp_sum_job;

typedef struct {
    double squared;
    double max_site_squared; // without the weight
} sp_norm;

// out = m + sum of weight[k] * step[k], normalised. `out` may be m.
typedef struct {
    void *out;
    const void *m, *step[2];
    double weight[2];
} sp_move_job;

// out = the state a fraction of the way from a to b, along great circles.
typedef struct {
    void *out;
    const void *a, *b;
    double fraction;
} sp_interpolate_job;

// One step of a polynomial in the exchange operator,
//   (L u)_i = (sum_j J_ij (u_i - u_j) + diagonal_shift u_i sum_j max(-J_ij, 0)) / moment_i,
// to which kappa adds its stiffness in the fourth component:
//   out = of_current * current + of_source * source / sqrt(w) - of_exchange * L current.
// A NULL `current` stands for source / sqrt(w), and a NULL `source` for zero. The source is a tangent field; the
// iterates carry no weight until `onto` turns the last into a tangent field there.
typedef struct {
    void *out;
    const void *current, *source, *onto;
    double of_current, of_source, of_exchange, diagonal_shift;
    bool strong; // L has only the device's `strong` links; the same in all jobs of a batch
} sp_chebyshev_job;

// out = a v + b m x v, where a and b are the first two components of `factors` at each site. With a positive
// `colour` they are instead the signs of the factors of that size, and 0 for any other whole number.
typedef struct {
    void *out;
    const void *m, *v, *factors;
    int colour;
} sp_turn_job;

typedef enum { SP_SLONCZEWSKI, SP_SPIN_ORBIT, SP_ZHANG_LI, SP_TORQUES } sp_torque;

// The fields of a block that holds each site's factors in the equation of motion; site/motion.h has their meaning.
enum {
    SP_MATERIAL,                                // (gamma, alpha, xi)
    SP_INJECTIONS,                              // for each of the first two torques, p and (a0, asymmetry, b)
    SP_DRIFT = SP_INJECTIONS + 2 * SP_ZHANG_LI, // u / gamma over the distance between the neighbours, along each axis
    SP_AHEAD,                                   // the ways to those neighbours
    SP_BEHIND,
    SP_FACTOR_FIELDS
};

enum { SP_EARLIER_RATES = 5 };

// A Runge-Kutta stage: the rate dm/dt at a state, and the sum weight[0] * rate + weight[k + 1] * earlier[k].
typedef struct {
    sp_evaluate_job
        at; // its `gradient` receives the rate, as a tangent field, and its `field` that of the spin torques
    const void *factors;
    const void *earlier[SP_EARLIER_RATES], *start;
    void *next; // start + the sum, normalised; may be NULL or `start`, but not at.m
    double weight[1 + SP_EARLIER_RATES];
    double current[SP_TORQUES]; // multiplies each torque; with 0, its factors are not read
    double heat;                // sqrt(2 kT / (mean moment * time step))
    uint64_t step;              // these three choose the thermal field
    uint32_t seed, stream;
} sp_advance_job;

typedef struct {
    double m[3];            // the total of `next`, or else of at.m, with each site counted by its fill
    double max_sum_squared; // on any site
} sp_advance;

// out, in the table's precision, from a field in the other.
typedef struct {
    void *out;
    const void *in;
} sp_convert_job;

// Two blocks of fields, each contiguous.
typedef struct {
    const void *a, *b;
} sp_gram_job;

typedef struct sp_device sp_device;

typedef struct {
    void (*evaluate)(sp_device *device, const sp_evaluate_job *jobs, int count, sp_evaluation *results);
    void (*hessian)(sp_device *device, const sp_hessian_job *jobs, int count);
    void (*tangent)(sp_device *device, const sp_tangent_job *jobs, int count, sp_separation *results);
    void (*sum)(sp_device *device, const sp_sum_job *jobs, int count, sp_norm *results);
    void (*move)(sp_device *device, const sp_move_job *jobs, int count);
    void (*interpolate)(sp_device *device, const sp_interpolate_job *jobs, int count);
    void (*leg)(sp_device *device, const sp_leg_job *jobs, int count);
    void (*chebyshev)(sp_device *device, const sp_chebyshev_job *jobs, int count);
    void (*turn)(sp_device *device, const sp_turn_job *jobs, int count);
    void (*advance)(sp_device *device, const sp_advance_job *jobs, int count, sp_advance *results);
    void (*convert)(sp_device *device, const sp_convert_job *jobs, int count);
    // results[job][j][i] = a_i . b_j, for i < a_fields and j < b_fields.
    void (*gram)(sp_device *device, const sp_gram_job *jobs, int count, int a_fields, int b_fields, double *results);
    // out_j = sum_i weights[j][i] in_i, for blocks that do not overlap.
    void (*combine)(sp_device *device, void *out, int out_fields, const void *in, int in_fields, const double *weights);
} sp_operations;

struct sp_device {
    const sp_operations *operations[SP_PRECISIONS];
    void *(*allocate)(sp_device *device, size_t bytes); // zeroed
    void (*release)(sp_device *device, void *memory, size_t bytes);
    void (*upload)(sp_device *device, void *field, const double *host); // fields in double precision; both wait
    void (*download)(sp_device *device, double *host, const void *field);
    bool (*wait)(sp_device *device);
    void (*close)(sp_device *device);
    sp_hamiltonian *strong; // some links of the same sites; set by the caller, before any job asks for them
    int64_t stride;
    int64_t bytes, peak_bytes, capacity; // in use, the most so far, and all that the device has
    int64_t taken;                       // of the capacity, by others, when the device was opened
    int64_t cache_bytes;                 // a batch runs faster if its fields fit in this; 0 if larger ones always do
    char name[256];
    char failure[512]; // empty while all is well
};

// NULL only if the host is out of memory. A device that could not start says why in `failure`, and must be closed.
// The Hamiltonian must outlive the device. `gpu` counts round those that the machine has.
typedef sp_device *sp_device_opener(const sp_hamiltonian *hamiltonian, int threads, int gpu);
// Does ahead, on any thread, what the first device of a process would have to: also for GEMM, if it `multiplies`.
typedef void sp_device_warmer(int gpu, bool multiplies);

#ifdef __cplusplus
extern "C" {
#endif
sp_device_opener sp_cpu_open;
__attribute__((visibility("default"))) sp_device_opener sp_cuda_open;    // in the module libspinpass_cuda.so
__attribute__((visibility("default"))) sp_device_warmer sp_cuda_warm_up; // likewise
#ifdef __cplusplus
}
#endif

static inline void sp_device_count_bytes(sp_device *device, int64_t change) {
    device->bytes += change;
    if (device->bytes > device->peak_bytes)
        device->peak_bytes = device->bytes;
}
