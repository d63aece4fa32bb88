// LOBPCG (Knyazev, SIAM J. Sci. Comput. 23, 517): the best vectors X within the span of the last ones, their last
// changes P, and their preconditioned residuals W.
#include "solve/eigen/modes.h"

#include "solve/device/fourth.h"
#include "solve/device/precondition.h"
#include "solve/eigen/symmetric.h"

#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

// The fields form three banks, which take turns as the basis, its products with H, and spare room. The basis is X, P
// and W without gaps; only modes that are still converging have a P and a W. The effective field comes after the banks.
enum { BANKS = 3, PARTS = 3 };

enum { ROUGH_ITERATIONS = 150 };
static const double ROUGH_MODES = 5e-3;         // a relative accuracy that only serves to guide a state
static const double DEPENDENT_IN_SINGLE = 1e-4; // see SP_DEPENDENT
// Inner products that are carried over are measured again once their rounding errors may have grown by this factor.
static const double MAX_DRIFT = 100;

// The iteration in one precision.
typedef struct {
    sp_solver *solver;
    sp_modes *modes;
    sp_block fields;
    const void *m;
    int basis, products, spare;                          // banks
    int known;                                           // the number of X's and P's, once there are any
    double inner[2][2 * SP_MAX_MODES][2 * SP_MAX_MODES]; // their products, plain and through H: the lower half
    double drift;                                        // the growth of their errors since they were measured
    int active[SP_MAX_MODES], active_count;
    double converged_at[SP_MAX_MODES]; // the eigenvalue; NAN for a mode that is active
} lobpcg;

static lobpcg lobpcg_in(sp_solver *solver, sp_modes *modes, sp_block fields, const void *m) {
    return (lobpcg){solver, modes, fields, m, .basis = 0, .products = 1, .spare = 2};
}

static void *field(const lobpcg *s, int bank, int index) {
    return sp_block_field(&s->fields, bank * PARTS * s->modes->count + index);
}

int sp_modes_field_count(int count) {
    return BANKS * PARTS * count + 1;
}

static void *effective_field(const sp_block *fields, int count) {
    return sp_block_field(fields, sp_modes_field_count(count) - 1);
}

sp_modes sp_modes_open(sp_solver *solver, int count, int extra) {
    const int all =
        (int)fmin(count + extra, (solver->problem->hamiltonian.components - 1.0) * (double)solver->scales.free_sites);
    return (sp_modes){.count = all,
                      .extra = all > count ? all - count : 0,
                      .fields = sp_block_allocate(solver, SP_DOUBLE, sp_modes_field_count(all))};
}

void sp_modes_close(sp_solver *solver, sp_modes *modes) {
    sp_block_release(solver, &modes->fields);
}

void *sp_modes_vector(const sp_modes *modes, int index) {
    return sp_block_field(&modes->fields, index);
}

void sp_modes_move_to(sp_solver *solver, sp_modes *modes, const void *m) {
    const sp_evaluate_job job = sp_evaluate_job_for(solver, m, sp_block_field(&modes->fields, modes->count),
                                                    effective_field(&modes->fields, modes->count));
    modes->m = m;
    sp_evaluate(solver, SP_DOUBLE, &job, 1, NULL);
}

sp_hessian_job sp_modes_product(const sp_modes *modes, const void *v, void *out) {
    return (sp_hessian_job){modes->m, effective_field(&modes->fields, modes->count), v, out};
}

static void multiply(const lobpcg *s, int first, int count) {
    sp_hessian_job jobs[SP_MAX_MODES];
    for (int k = 0; k < count; k++)
        jobs[k] = (sp_hessian_job){s->m, effective_field(&s->fields, s->modes->count), field(s, s->basis, first + k),
                                   field(s, s->products, first + k)};
    sp_hessian(s->solver, s->fields.precision, jobs, count);
}

// The basis's inner products, plain and through H. Mostly, only those with its new fields need sums over the sites.
// Double precision has the last word, and so measures them all.
static bool project(lobpcg *s, int size, double products[2][size][size]) {
    const int known = s->fields.precision == SP_SINGLE && s->drift < MAX_DRIFT ? s->known : 0, rows = size - known;
    s->drift = known > 0 ? s->drift : 1;
    const sp_gram_job jobs[] = {{field(s, s->basis, 0), field(s, s->basis, known)},
                                {field(s, s->basis, 0), field(s, s->products, known)}};
    double grams[2][rows][size];
    sp_gram(s->solver, s->fields.precision, jobs, 2, size, rows, grams[0][0]);
    if (!sp_wait(s->solver))
        return false;
    for (int h = 0; h < 2; h++)
        for (int j = 0; j < size; j++)
            for (int i = 0; i <= j; i++)
                products[h][j][i] = products[h][i][j] = j < known ? s->inner[h][j][i] : grams[h][j - known][i];
    return true;
}

// The inner products of the first `known` combinations.
static void carry_over(lobpcg *s, int size, double products[2][size][size], const double *weights) {
    for (int h = 0; h < 2; h++)
        for (int j = 0; j < s->known; j++) {
            double row[size];
            for (int i = 0; i < size; i++)
                row[i] = cblas_ddot(size, products[h][i], 1, weights + j * size, 1);
            for (int i = 0; i <= j; i++)
                s->inner[h][j][i] = cblas_ddot(size, row, 1, weights + i * size, 1);
        }
    double cancellation = 1;
    for (int j = 0; j < s->known; j++) {
        double terms = 0;
        for (int i = 0; i < size; i++)
            terms += fabs(weights[j * size + i]) * sqrt(fabs(products[0][i][i]));
        cancellation = fmax(cancellation, terms * terms / (fabs(s->inner[0][j][j]) + 1e-300));
    }
    s->drift *= cancellation;
}

// Short sums need no GEMM, and those of several contexts go in one launch.
static void combine(const lobpcg *s, int to, int from, int size, const double *weights) {
    if (size > SP_SUM_TERMS) {
        sp_combine(s->solver, s->fields.precision, field(s, to, 0), s->known, field(s, from, 0), size, weights);
        return;
    }
    sp_sum_job sums[2 * SP_SUM_TERMS] = {0};
    for (int k = 0; k < s->known; k++) {
        sums[k].out = field(s, to, k);
        for (int i = 0; i < size; i++) {
            sums[k].in[i] = field(s, from, i);
            sums[k].weight[i] = weights[k * size + i];
        }
    }
    sp_sum(s->solver, s->fields.precision, sums, s->known, NULL);
}

// Rayleigh-Ritz: replaces X and P, and their products with H, by the best combinations of the basis.
static bool improve(lobpcg *s) {
    const int count = s->modes->count, size = s->known > 0 ? s->known + s->active_count : count;
    if (count < 1)
        return false;
    double inner[2][size][size], values[size], weights[(size + count) * size];
    const double dependent = s->fields.precision == SP_SINGLE ? DEPENDENT_IN_SINGLE : SP_DEPENDENT;
    if (!project(s, size, inner) ||
        sp_symmetric_pencil(size, inner[1][0], inner[0][0], dependent, values, weights) < count)
        return false;
    memcpy(s->modes->values, values, count * sizeof *values);
    for (int k = 0; k < s->active_count; k++)
        for (int i = 0; i < size; i++)
            weights[(count + k) * size + i] = i < count ? 0 : weights[s->active[k] * size + i];
    s->known = count + s->active_count;
    if (s->fields.precision == SP_SINGLE)
        carry_over(s, size, inner, weights);
    const int basis = s->basis, products = s->products;
    combine(s, s->spare, basis, size, weights);
    combine(s, basis, products, size, weights);
    s->basis = s->spare;
    s->products = basis;
    s->spare = products;
    return true;
}

// Fills W with the preconditioned residuals of the modes that have not converged, which become the active ones.
// Residuals are measured through the preconditioner, since their short waves hardly affect an eigenvalue. Without
// `all`, a converged mode is skipped while its eigenvalue stays. Returns whether one was skipped.
static bool find_corrections(lobpcg *s, double relative, double absolute, bool all) {
    const sp_precision precision = s->fields.precision;
    const int count = s->modes->count;
    const double *values = s->modes->values, shift = sp_precondition_shift(s->solver);
    const double texture = relative >= ROUGH_MODES ? sp_texture_stiffening(s->solver) : 0;
    const double least = texture > 0 ? texture : -0.4 * shift;
    sp_sum_job residuals[SP_MAX_MODES];
    sp_precondition_job corrections[SP_MAX_MODES] = {0};
    sp_gram_job products[SP_MAX_MODES];
    int measured = 0;
    for (int k = 0; k < count; k++) {
        if (!all && fabs(values[k] - s->converged_at[k]) < relative * fabs(values[k]) + absolute)
            continue;
        void *residual = field(s, s->spare, measured), *correction = field(s, s->basis, s->known + measured);
        residuals[measured] =
            (sp_sum_job){residual, NULL, {field(s, s->products, k), field(s, s->basis, k)}, {1, -values[k]}};
        // The preconditioner stands for (H - eigenvalue)^-1. Any softer, it would starve the modes with short waves.
        corrections[measured] = (sp_precondition_job){correction, field(s, s->spare, count + measured), residual, s->m,
                                                      fmax(-values[k], least)};
        products[measured] = (sp_gram_job){residual, correction};
        s->active[measured++] = k;
    }
    double squares[SP_MAX_MODES];
    sp_sum(s->solver, precision, residuals, measured, NULL);
    sp_precondition(s->solver, precision, SP_CLOSE_INVERSE, corrections, measured);
    sp_gram(s->solver, precision, products, measured, 1, 1, squares);
    s->active_count = 0;
    if (!sp_wait(s->solver))
        return false;
    for (int job = 0; job < measured; job++) {
        // An eigenvalue's error is below residual^2 / gap, so a mode far below the extra vectors can finish early.
        const int k = s->active[job];
        const double allowed = relative * fabs(values[k]) + absolute;
        const double gap = s->modes->extra > 0 ? values[count - 1] - values[k] : 0;
        const double residual = sqrt(fabs(squares[job]) * (shift + corrections[job].stiffening));
        s->converged_at[k] = residual <= fmax(allowed, 0.03 * sqrt(allowed * gap)) ? values[k] : NAN;
        if (!isnan(s->converged_at[k]))
            continue;
        if (s->active_count < job)
            sp_field_copy(s->solver, corrections[s->active_count].out, precision, corrections[job].out, precision);
        s->active[s->active_count++] = k;
    }
    return measured < count;
}

static bool iterate(lobpcg *s, double relative, double absolute, int max_iterations) {
    sp_solver *solver = s->solver;
    const int count = s->modes->count;
    sp_sum_job projections[SP_MAX_MODES];
    for (int k = 0; k < count; k++)
        projections[k] = (sp_sum_job){field(s, s->basis, k), s->m, {field(s, s->basis, k)}, {1}};
    sp_sum(solver, s->fields.precision, projections, count, NULL);
    multiply(s, 0, count);
    for (int iteration = 0; improve(s); iteration++) {
        if (find_corrections(s, relative, absolute, iteration == 0) && s->active_count == 0)
            find_corrections(s, relative, absolute, true);
        if (s->active_count == 0)
            return sp_solver_running(solver);
        if (iteration == max_iterations || !sp_solver_report(solver, solver->progress.force_T))
            break;
        multiply(s, s->known, s->active_count);
    }
    return false;
}

static void keep_vectors(const lobpcg *s) {
    for (int k = 0; k < s->modes->count; k++)
        if (field(s, s->basis, k) != sp_modes_vector(s->modes, k))
            sp_field_copy(s->solver, sp_modes_vector(s->modes, k), SP_DOUBLE, field(s, s->basis, k),
                          s->fields.precision);
}

bool sp_modes_refine(sp_solver *solver, sp_modes *modes, double relative, double absolute, int max_iterations) {
    lobpcg s = lobpcg_in(solver, modes, modes->fields, modes->m);
    const bool converged = iterate(&s, relative, absolute, max_iterations);
    keep_vectors(&s);
    return converged;
}

// The iteration in single precision lives in the room of the two banks that do not hold the vectors.
static lobpcg start_in_single(sp_solver *solver, sp_modes *modes) {
    const int count = modes->count, own = sp_modes_field_count(count);
    const sp_block fields = {sp_block_field(&modes->fields, PARTS * count), modes->fields.field_bytes / 2, own + 1,
                             SP_SINGLE};
    void *m = sp_block_field(&fields, own);
    sp_field_copy(solver, m, SP_SINGLE, modes->m, SP_DOUBLE);
    sp_field_copy(solver, effective_field(&fields, count), SP_SINGLE, effective_field(&modes->fields, count),
                  SP_DOUBLE);
    for (int k = 0; k < count; k++)
        sp_field_copy(solver, sp_block_field(&fields, k), SP_SINGLE, sp_modes_vector(modes, k), SP_DOUBLE);
    return lobpcg_in(solver, modes, fields, m);
}

// Turns white noise into guesses. A mode of a few cells, such as the translation of a collapsing skyrmion, is all but
// absent from noise that fills a large sample, and the extended modes might converge without it. So the noise is made
// loudest where exchange exerts a torque, and then smoothed.
static void shape_guesses(const lobpcg *s, int first) {
    void *torque = field(s, s->products, 0);
    sp_chebyshev(s->solver, s->fields.precision,
                 &(sp_chebyshev_job){.out = torque, .current = s->m, .onto = s->m, .of_exchange = 1}, 1);
    const double squared = sp_field_dot_in(s->solver, s->fields.precision, torque, torque);
    const double loudness = squared > 0 ? 6 * sqrt((double)s->solver->scales.free_sites / squared) : 0;
    sp_precondition_job smoothing[SP_MAX_MODES];
    for (int k = first; k < s->modes->count; k++) {
        void *guess = field(s, s->basis, k), *noise = field(s, s->basis, s->modes->count + k);
        sp_turn(s->solver, s->fields.precision, &(sp_turn_job){noise, s->m, torque, .factors = guess}, 1);
        sp_sum(s->solver, s->fields.precision, &(sp_sum_job){noise, NULL, {noise, guess}, {loudness, 1}}, 1, NULL);
        smoothing[k - first] = (sp_precondition_job){guess, field(s, s->spare, k), noise, s->m, 0};
    }
    sp_precondition(s->solver, s->fields.precision, SP_CLOSE_INVERSE, smoothing, s->modes->count - first);
}

bool sp_modes_solve(sp_solver *solver, sp_modes *modes, int guessed, double relative, double absolute,
                    int max_iterations) {
    for (int k = guessed; k < modes->count; k++)
        sp_field_randomise(solver, sp_modes_vector(modes, k), k);
    if (guessed < modes->count) // a core that is about to open is as faint in noise as any other mode of a few cells
        sp_add_seed(solver, sp_modes_vector(modes, guessed), modes->m);
    lobpcg s = solver->precision == SP_SINGLE ? start_in_single(solver, modes)
                                              : lobpcg_in(solver, modes, modes->fields, modes->m);
    shape_guesses(&s, guessed);
    if (solver->precision == SP_SINGLE) {
        // With a margin, so that double precision only has to confirm it.
        iterate(&s, 0.9 * relative, fmax(0.9 * absolute, sp_torque_noise(solver, SP_SINGLE) / 4), ROUGH_ITERATIONS);
        keep_vectors(&s);
    }
    return sp_modes_refine(solver, modes, relative, absolute, max_iterations);
}

bool sp_modes_find(sp_solver *solver, sp_modes *modes, const void *m, int count, double relative) {
    *modes = sp_modes_open(solver, count, sp_extra_vectors_for(count));
    sp_modes_move_to(solver, modes, m);
    return sp_modes_solve(solver, modes, 0, relative, 1e-10 * solver->scales.local + sp_torque_noise(solver, SP_DOUBLE),
                          3000);
}
