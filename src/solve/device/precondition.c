#include "solve/device/precondition.h"

#include "solve/device/polynomial.h"
#include "solve/device/strong_links.h"

#include <math.h>
#include <stdlib.h>

// The shifts that have a polynomial in L0 rise by sqrt(2), from the least to a few times the stiffest exchange.
enum { MOST_SHIFTS = 40 };
static const double EFFORTS[] = {SP_ROUGH_INVERSE, SP_CLOSE_INVERSE};
// They serve if a step of Richardson's iteration leaves no more than this part of any error.
static const double SERVES = 0.6;
enum { TRIAL_STEPS = 10 };
enum { MOST_TOGETHER = 64 }; // jobs, whose plans lie on the stack

struct sp_fitted_inverses {
    double least_shift;
    int count;
    sp_polynomial at[MOST_SHIFTS][2]; // rough and close
};

double sp_precondition_shift(const sp_solver *solver) {
    return 0.5 * solver->scales.local;
}

double sp_texture_stiffening(const sp_solver *solver) {
    return fmax(0, solver->scales.competing - sp_precondition_shift(solver));
}

static void plan_in_all_links(const sp_solver *solver, double effort, double stiffening, sp_polynomial *plan) {
    const double shift = sp_precondition_shift(solver), bound = solver->scales.exchange_max;
    const double degree = effort * sqrt(1 + bound / (shift + fmax(stiffening, 0)));
    sp_polynomial_for_inverse(shift + stiffening, bound, (int)ceil(sp_clamp(degree, 2, SP_MAX_DEGREE)), plan);
}

// That of the nearest shift. Beyond the last, exchange hardly matters and the inverse falls as 1 / shift.
static void plan_in_strong_links(const sp_solver *solver, double effort, double stiffening, sp_polynomial *plan) {
    const sp_fitted_inverses *fitted = solver->fitted;
    const double place = 2 * log2((sp_precondition_shift(solver) + stiffening) / fitted->least_shift);
    const sp_polynomial *nearest = &fitted->at[lround(fmin(fmax(place, 0), fitted->count - 1))][effort > EFFORTS[0]];
    const double scale = exp2(fmin(0, fitted->count - 1 - place) / 2);
    plan->steps = nearest->steps;
    for (int k = 0; k < plan->steps; k++) {
        const double own = k == plan->steps - 1 ? scale : 1;
        plan->step[k] =
            (sp_step){own * nearest->step[k].of_current, own * nearest->step[k].of_source, own * nearest->step[k].of_L};
    }
}

static void apply_together(sp_solver *solver, sp_precision precision, double effort, bool strong,
                           const sp_precondition_job *jobs, int count) {
    if (count < 1)
        return;
    sp_polynomial plans[count];
    int most_steps = 0;
    for (int j = 0; j < count; j++) {
        (strong ? plan_in_strong_links : plan_in_all_links)(solver, effort, jobs[j].stiffening, &plans[j]);
        most_steps = (int)fmax(most_steps, plans[j].steps);
    }
    sp_chebyshev_job jobs_of_step[count];
    for (int k = 0; k < most_steps; k++) {
        int active = 0;
        for (int j = 0; j < count; j++) {
            if (k >= plans[j].steps)
                continue;
            const bool into_out = (plans[j].steps - k) % 2 == 1;
            const sp_step *step = &plans[j].step[k];
            void *last = into_out ? jobs[j].scratch : jobs[j].out;
            jobs_of_step[active++] = (sp_chebyshev_job){
                .out = into_out ? jobs[j].out : jobs[j].scratch,
                .current = k > 0 ? last : NULL,
                .source = k == 0 || step->of_source != 0 ? jobs[j].source : NULL,
                .onto = k == plans[j].steps - 1 ? jobs[j].m : NULL,
                .of_current = step->of_current,
                .of_source = step->of_source,
                .of_exchange = -step->of_L,
                .diagonal_shift = solver->scales.diagonal_shift,
                .strong = strong,
            };
        }
        sp_chebyshev(solver, precision, jobs_of_step, active);
    }
}

// A job's steps go back and forth between three fields, so only as many jobs go together as stay in the cache.
static void apply(sp_solver *solver, sp_precision precision, double effort, bool strong,
                  const sp_precondition_job *jobs, int count) {
    const int64_t cache = solver->device->cache_bytes;
    const double fitting = cache > 0 ? (double)cache / (3 * (double)sp_field_bytes(solver, precision)) : count;
    const int together = (int)sp_clamp(fitting, 1, MOST_TOGETHER);
    for (int first = 0; first < count; first += together)
        apply_together(solver, precision, effort, strong, jobs + first,
                       together < count - first ? together : count - first);
}

void sp_precondition(sp_solver *solver, sp_precision precision, double effort, const sp_precondition_job *jobs,
                     int count) {
    apply(solver, precision, effort, solver->fitted != NULL, jobs, count);
}

void sp_invert_exchange(sp_solver *solver, sp_precision precision, double effort, const sp_precondition_job *job) {
    apply(solver, precision, effort, false, job, 1);
}

typedef struct {
    sp_dispersion dispersion;
    double shift;
} shifted;

static double shifted_exchange(double x, const void *data) {
    const shifted *s = data;
    return s->shift + sp_dispersion_at(&s->dispersion, x);
}

// Each has the error 1 / cosh(2 effort) of Chebyshev's, and at least the degree of that for the next larger shift.
// False if one takes twice the degree of that in L.
static bool fit_inverses(sp_solver *solver, sp_fitted_inverses *fitted) {
    const double stiffest = solver->scales.exchange_max;
    fitted->least_shift = fmax(sp_precondition_shift(solver) / sqrt(2), stiffest / (SP_MAX_DEGREE * SP_MAX_DEGREE));
    fitted->count = (int)sp_clamp(2 * log2(8 * stiffest / fitted->least_shift), 1, MOST_SHIFTS);
    shifted s = {.dispersion = sp_dispersion_measure(solver, fitted->least_shift)};
    for (int close = 0; close < 2; close++)
        for (int k = fitted->count - 1, degree = 2; k >= 0; k--) {
            s.shift = fitted->least_shift * exp2(k / 2.0);
            const double most = fmin(4 + 2 * EFFORTS[close] * sqrt(stiffest / s.shift), SP_MAX_DEGREE);
            while (!(sp_polynomial_fit(shifted_exchange, &s, s.dispersion.bound, degree, &fitted->at[k][close]) <=
                     1 / cosh(2 * EFFORTS[close]))) {
                degree += 1 + degree / 8;
                if (degree > most)
                    return false;
            }
        }
    return true;
}

// The part that is left of an error e by the last of some steps e -= P (shift + L) e.
static double slowest_decay(sp_solver *solver) {
    enum { ERROR, PRODUCT, CORRECTION, SCRATCH, NO_STATE, FIELDS };
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, FIELDS);
    void *error = block.memory, *product = sp_block_field(&block, PRODUCT);
    void *correction = sp_block_field(&block, CORRECTION), *no_state = sp_block_field(&block, NO_STATE);
    sp_field_randomise(solver, product, 1); // and then without the sites that cannot move
    sp_chebyshev(solver, SP_DOUBLE, &(sp_chebyshev_job){error, .source = product, no_state, .of_current = 1}, 1);
    double left = INFINITY;
    for (int step = 0; step < TRIAL_STEPS; step++) {
        sp_field_normalise(solver, error, no_state);
        const sp_chebyshev_job job = {product,           .source = error,
                                      no_state,          solver->fitted->least_shift,
                                      .of_exchange = -1, solver->scales.diagonal_shift};
        sp_chebyshev(solver, SP_DOUBLE, &job, 1);
        const sp_precondition_job inverse = {correction, sp_block_field(&block, SCRATCH), product, no_state,
                                             solver->fitted->least_shift - sp_precondition_shift(solver)};
        sp_precondition(solver, SP_DOUBLE, SP_CLOSE_INVERSE, &inverse, 1);
        sp_sum(solver, SP_DOUBLE, &(sp_sum_job){error, NULL, {error, correction}, {1, -1}}, 1, NULL);
        left = sqrt(sp_field_dot(solver, error, error));
    }
    sp_block_release(solver, &block);
    return left;
}

void sp_preconditioner_choose(sp_solver *solver) {
    solver->fitted = sp_strong_links_open(solver) ? sp_solver_allocate(solver, 1, sizeof *solver->fitted) : NULL;
    if (solver->fitted && !(fit_inverses(solver, solver->fitted) && slowest_decay(solver) <= SERVES)) {
        free(solver->fitted);
        solver->fitted = NULL;
    }
}
