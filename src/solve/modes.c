// LOBPCG (Knyazev, SIAM J. Sci. Comput. 23, 517): the best vectors X within the span of the last ones, their last
// changes P, and their preconditioned residuals W.
#include "solve/modes.h"

#include "solve/precondition.h"
#include "solve/symmetric.h"

#include <math.h>
#include <string.h>

// The fields form three banks, which take turns as the basis, its products with H, and spare room. A bank has three
// parts of `count` fields. The effective field comes after the banks.
enum { BANKS = 3 };
enum { X, P, W, PARTS };
enum { RESIDUAL, SCRATCH }; // parts of the spare bank

enum { ROUGH_ITERATIONS = 150 };
static const double DEPENDENT_IN_SINGLE = 1e-4; // see SP_DEPENDENT

// The iteration in one precision.
typedef struct {
    sp_solver *solver;
    sp_modes *modes;
    sp_block fields;
    const void *m;
    int basis, products, spare; // banks
} lobpcg;

static lobpcg lobpcg_in(sp_solver *solver, sp_modes *modes, sp_block fields, const void *m) {
    return (lobpcg){solver, modes, fields, m, 0, 1, 2};
}

static void *field(const lobpcg *s, int bank, int part, int index) {
    return sp_block_field(&s->fields, (bank * PARTS + part) * s->modes->count + index);
}

int sp_modes_field_count(int count) {
    return BANKS * PARTS * count + 1;
}

static void *effective_field(const sp_block *fields, int count) {
    return sp_block_field(fields, sp_modes_field_count(count) - 1);
}

sp_modes sp_modes_open(sp_solver *solver, int count, int guards) {
    const int all = (int)fmin(count + guards, 2 * (double)solver->scales.free_sites);
    return (sp_modes){.count = all,
                      .guards = all > count ? all - count : 0,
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

static void multiply(const lobpcg *s, int part, int count) {
    sp_hessian_job jobs[SP_MAX_MODES];
    for (int k = 0; k < count; k++)
        jobs[k] = (sp_hessian_job){s->m, effective_field(&s->fields, s->modes->count), field(s, s->basis, part, k),
                                   field(s, s->products, part, k)};
    sp_hessian(s->solver, s->fields.precision, jobs, count);
}

// Rayleigh-Ritz: replaces X and P, and their products with H, by combinations of the first `size` fields of the basis.
static bool improve(lobpcg *s, int size) {
    sp_device *device = s->solver->device;
    const sp_operations *operations = sp_operations_in(s->solver, s->fields.precision);
    const int count = s->modes->count;
    if (count < 1 || size < 1)
        return false;
    void *basis = field(s, s->basis, X, 0), *products = field(s, s->products, X, 0);
    double grams[2 * size * size], values[size], weights[(size + count) * size];
    operations->gram(device, (sp_gram_job[]){{basis, basis}, {basis, products}}, 2, size, size, grams);
    const double dependent = s->fields.precision == SP_SINGLE ? DEPENDENT_IN_SINGLE : SP_DEPENDENT;
    if (!device->wait(device) ||
        sp_symmetric_pencil(size, grams + size * size, grams, dependent, values, weights) < count)
        return false;
    memcpy(s->modes->values, values, count * sizeof *values);
    for (int k = 0; k < count; k++)
        for (int i = 0; i < size; i++)
            weights[(count + k) * size + i] = i < count ? 0 : weights[k * size + i];
    operations->combine(device, field(s, s->spare, X, 0), 2 * count, basis, size, weights);
    operations->combine(device, basis, 2 * count, products, size, weights);
    *s = (lobpcg){s->solver, s->modes, s->fields, s->m, s->spare, s->basis, s->products};
    return true;
}

// Fills W with the preconditioned residuals of the modes that have not converged, and returns their number.
// Residuals are measured through the preconditioner, since their short waves hardly affect an eigenvalue.
static int find_corrections(const lobpcg *s, double relative, double absolute) {
    sp_device *device = s->solver->device;
    const sp_precision precision = s->fields.precision;
    const sp_operations *operations = sp_operations_in(s->solver, precision);
    const sp_modes *modes = s->modes;
    const double shift = sp_precondition_shift(s->solver);
    sp_sum_job residuals[SP_MAX_MODES];
    sp_precondition_job corrections[SP_MAX_MODES] = {0};
    sp_gram_job products[SP_MAX_MODES];
    for (int k = 0; k < modes->count; k++) {
        void *residual = field(s, s->spare, RESIDUAL, k), *correction = field(s, s->basis, W, k);
        residuals[k] = (sp_sum_job){
            residual, NULL, {field(s, s->products, X, k), field(s, s->basis, X, k)}, {1, -modes->values[k]}};
        // The preconditioner stands for (H - eigenvalue)^-1. Any softer, it would starve the modes with short waves.
        corrections[k] = (sp_precondition_job){correction, field(s, s->spare, SCRATCH, k), residual, s->m,
                                               fmax(-modes->values[k], -0.4 * shift)};
        products[k] = (sp_gram_job){residual, correction};
    }
    double squares[SP_MAX_MODES];
    operations->sum(device, residuals, modes->count, NULL);
    sp_precondition(s->solver, precision, SP_CLOSE_INVERSE, corrections, modes->count);
    operations->gram(device, products, modes->count, 1, 1, squares);
    if (!device->wait(device))
        return 0;
    int active = 0;
    for (int k = 0; k < modes->count; k++) {
        // An eigenvalue's error is below residual^2 / gap, which lets a soft mode far below the guard finish early.
        const double allowed = relative * fabs(modes->values[k]) + absolute;
        const double gap = modes->guards > 0 ? modes->values[modes->count - 1] - modes->values[k] : 0;
        if (sqrt(fabs(squares[k]) * (shift + corrections[k].stiffening)) <= fmax(allowed, 0.03 * sqrt(allowed * gap)))
            continue;
        if (active < k)
            sp_field_copy(s->solver, corrections[active].out, precision, corrections[k].out, precision);
        active++;
    }
    return active;
}

static bool iterate(lobpcg *s, double relative, double absolute, int max_iterations) {
    sp_solver *solver = s->solver;
    const int count = s->modes->count;
    sp_sum_job projections[SP_MAX_MODES];
    for (int k = 0; k < count; k++)
        projections[k] = (sp_sum_job){field(s, s->basis, X, k), s->m, {field(s, s->basis, X, k)}, {1}};
    sp_operations_in(solver, s->fields.precision)->sum(solver->device, projections, count, NULL);
    multiply(s, X, count);
    for (int iteration = 0, size = count; improve(s, size); iteration++) {
        const int active = find_corrections(s, relative, absolute);
        if (active == 0)
            return sp_solver_running(solver);
        if (iteration == max_iterations || !sp_solver_report(solver, solver->progress.force_T))
            break;
        multiply(s, W, active);
        size = 2 * count + active;
    }
    return false;
}

static void keep_vectors(const lobpcg *s) {
    for (int k = 0; k < s->modes->count; k++)
        if (field(s, s->basis, X, k) != sp_modes_vector(s->modes, k))
            sp_field_copy(s->solver, sp_modes_vector(s->modes, k), SP_DOUBLE, field(s, s->basis, X, k),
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
    sp_device *device = s->solver->device;
    const sp_operations *operations = sp_operations_in(s->solver, s->fields.precision);
    void *torque = field(s, s->products, X, 0);
    double squared = 0;
    operations->sweep(device, &(sp_sweep_job){.out = torque, .current = s->m, .onto = s->m, .of_exchange = 1}, 1);
    operations->gram(device, &(sp_gram_job){torque, torque}, 1, 1, 1, &squared);
    device->wait(device);
    const double loudness = squared > 0 ? 6 * sqrt((double)s->solver->scales.free_sites / squared) : 0;
    sp_precondition_job smoothing[SP_MAX_MODES];
    for (int k = first; k < s->modes->count; k++) {
        void *guess = field(s, s->basis, X, k), *noise = field(s, s->basis, W, k);
        operations->turn(device, &(sp_turn_job){noise, s->m, torque, guess}, 1);
        operations->sum(device, &(sp_sum_job){noise, NULL, {noise, guess}, {loudness, 1}}, 1, NULL);
        smoothing[k - first] = (sp_precondition_job){guess, field(s, s->spare, SCRATCH, k), noise, s->m, 0};
    }
    sp_precondition(s->solver, s->fields.precision, SP_CLOSE_INVERSE, smoothing, s->modes->count - first);
}

bool sp_modes_solve(sp_solver *solver, sp_modes *modes, int guessed, double relative, double absolute,
                    int max_iterations) {
    for (int k = guessed; k < modes->count; k++)
        sp_field_randomise(solver, sp_modes_vector(modes, k), k);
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

bool sp_modes_find(sp_solver *solver, sp_modes *modes, const void *m, int count) {
    *modes = sp_modes_open(solver, count, sp_guards_for(count));
    sp_modes_move_to(solver, modes, m);
    return sp_modes_solve(solver, modes, 0, 1e-6, 1e-10 * solver->scales.local + sp_torque_noise(solver, SP_DOUBLE),
                          3000);
}
