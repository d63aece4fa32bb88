#include "solve/eigen/davidson.h"

#include "solve/device/precondition.h"
#include "solve/eigen/symmetric.h"

#include <gsl/gsl_cblas.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_ITERATIONS = 1000, LEAST_ROOM = 32 };

typedef struct {
    sp_solver *solver;
    const sp_modes *modes;
    const sp_motion_problem *problem;
    int size, room;  // of the basis
    sp_block fields; // basis | H basis | A basis | three blocks of `count`
    double *numbers;
    sp_projection p;
} subspace;

enum { BASIS, WITH_H, WITH_A, WORK };

static void *field(const subspace *s, int block, int index) {
    return sp_block_field(&s->fields, block * s->room + index);
}

static void confine(const subspace *s, int block, int first, int count) {
    for (int turn = 0; turn < 2 && s->problem->confining[turn]; turn++)
        for (int k = first; k < first + count; k++) {
            const sp_turn_job job = {field(s, block, k), s->modes->m, field(s, block, k),
                                     .factors = s->problem->confining[turn]};
            sp_turn(s->solver, SP_DOUBLE, &job, 1);
        }
}

// Takes in the `added` fields that follow the basis.
static void extend(subspace *s, int added) {
    sp_hessian_job products[added];
    sp_turn_job turns[added];
    confine(s, BASIS, s->size, added);
    for (int k = 0; k < added; k++, s->size++) {
        const void *v = field(s, BASIS, s->size);
        products[k] = sp_modes_product(s->modes, v, field(s, WITH_H, s->size));
        turns[k] = (sp_turn_job){field(s, WITH_A, s->size), s->modes->m, v, .factors = s->problem->factors};
    }
    sp_hessian(s->solver, SP_DOUBLE, products, added);
    confine(s, WITH_H, s->size - added, added);
    sp_turn(s->solver, SP_DOUBLE, turns, added);
    for (int mode = 0; s->problem->shifts && mode < s->modes->count; mode++)
        for (int k = 0; k < added && s->problem->shifts[mode] != 0; k++) {
            const void *e = sp_modes_vector(s->modes, mode);
            const double more = s->problem->shifts[mode] * sp_field_dot(s->solver, e, products[k].v);
            sp_sum(s->solver, SP_DOUBLE, &(sp_sum_job){products[k].out, NULL, {products[k].out, e}, {1, more}}, 1,
                   NULL);
        }
}

static void copy_to_basis(subspace *s, const void *first, int count) {
    if (count < 1)
        return;
    sp_sum_job copies[count];
    for (int k = 0; k < count; k++)
        copies[k] = (sp_sum_job){
            field(s, BASIS, s->size + k), s->modes->m, {(const char *)first + k * s->fields.field_bytes}, {1}};
    sp_sum(s->solver, SP_DOUBLE, copies, count, NULL);
    extend(s, count);
}

// out[i][j] = sum_k a[i][k] b[k][j], or with b[j][k] if `transposed`.
static void multiply(int rows, int inner, int columns, const double *a, const double *b, bool transposed, double *out) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, transposed ? CblasTrans : CblasNoTrans, rows, columns, inner, 1, a, inner,
                b, transposed ? inner : columns, 0, out, columns);
}

// Solves the projected equation. The weights of the basis in each x, and then in each dx, go to `weights`.
static bool solve_within(subspace *s, double *weights) {
    const int size = s->size, square = s->room * s->room;
    double *grams = s->numbers, *vectors = grams + 3 * square, *scratch = vectors + square;
    const void *basis = field(s, BASIS, 0);
    const sp_gram_job jobs[] = {{basis, basis}, {basis, field(s, WITH_H, 0)}, {field(s, WITH_A, 0), basis}};
    sp_gram(s->solver, SP_DOUBLE, jobs, 3, size, size, grams);
    if (!sp_solver_running(s->solver))
        return false;
    sp_projection *p = &s->p;
    *p = (sp_projection){.count = s->problem->count,
                         .a = scratch + square,
                         .x = scratch + 2 * square,
                         .dx = scratch + 3 * square,
                         .h = scratch + 4 * square,
                         .rates = scratch + 4 * square + s->room};
    p->rank = sp_symmetric_pencil(size, grams + size * size, grams, SP_DEPENDENT, p->h, vectors);
    if (p->rank < s->problem->count)
        return false;
    multiply(p->rank, size, size, vectors, grams + 2 * size * size, false, scratch);
    multiply(p->rank, size, p->rank, scratch, vectors, true, p->a);
    if (!s->problem->solve(s->solver, p))
        return false;
    multiply(s->problem->count, p->rank, size, p->x, vectors, false, weights);
    multiply(s->problem->count, p->rank, size, p->dx, vectors, false, weights + s->problem->count * size);
    return true;
}

// Leaves the preconditioned residuals in the second block of work. True if the wanted ones are small.
static bool find_corrections(subspace *s, const double *weights) {
    const int count = s->problem->count;
    if (count < 1)
        return true;
    sp_sum_job sums[count];
    sp_precondition_job smoothings[count];
    sp_gram_job products[count];
    for (int k = 0; k < count; k++) {
        void *residual = field(s, WORK, k), *correction = field(s, WORK, count + k);
        sums[k] = (sp_sum_job){residual, NULL, {residual, correction}, {1, 1}};
        smoothings[k] = (sp_precondition_job){correction, field(s, WORK, 2 * count + k), residual, s->modes->m, 0};
        products[k] = (sp_gram_job){residual, correction};
    }
    sp_combine(s->solver, SP_DOUBLE, field(s, WORK, 0), count, field(s, WITH_H, 0), s->size, weights);
    sp_combine(s->solver, SP_DOUBLE, field(s, WORK, count), count, field(s, WITH_A, 0), s->size,
               weights + count * s->size);
    sp_sum(s->solver, SP_DOUBLE, sums, count, NULL);
    sp_precondition(s->solver, SP_DOUBLE, SP_ROUGH_INVERSE, smoothings, count);
    double squares[count];
    sp_gram(s->solver, SP_DOUBLE, products, count, 1, 1, squares);
    if (!sp_wait(s->solver))
        return false;
    bool small = true;
    for (int k = 0; k < s->problem->wanted; k++) {
        double length = 0, pull = 0;
        for (int i = 0; i < s->p.rank; i++) {
            length = hypot(length, s->p.x[k * s->p.rank + i]);
            pull = hypot(pull, s->p.h[i] * s->p.x[k * s->p.rank + i]);
        }
        small = small && sqrt(fabs(squares[k]) * sp_precondition_shift(s->solver)) <=
                             s->problem->relative * pull + s->problem->absolute * length;
    }
    return small;
}

// A full basis starts again from the solutions, their changes since the last such start, and the corrections.
static void restart(subspace *s, double *weights) {
    const int count = s->problem->count, size = s->size;
    for (int k = 0; k < count; k++)
        for (int i = 0; i < size; i++)
            weights[(count + k) * size + i] = i < count ? 0 : weights[k * size + i];
    sp_combine(s->solver, SP_DOUBLE, field(s, WITH_H, 0), 2 * count, field(s, BASIS, 0), size, weights);
    s->size = 0;
    copy_to_basis(s, field(s, WITH_H, 0), 2 * count);
}

// The modes, a random field for every two solutions, and where A takes all those.
static void start(subspace *s, int random) {
    copy_to_basis(s, sp_modes_vector(s->modes, 0), s->modes->count);
    for (int k = 0; k < random; k++)
        sp_field_randomise(s->solver, field(s, WORK, k), SP_MAX_MODES + k);
    copy_to_basis(s, field(s, WORK, 0), random);
    copy_to_basis(s, field(s, WITH_A, 0), s->size);
}

static int room_for(int modes, int count) {
    return (int)fmax(fmax(3 * count, 2 * modes + count), LEAST_ROOM);
}

int sp_davidson_field_count(int modes, int count) {
    return WORK * room_for(modes, count) + 3 * count;
}

bool sp_davidson_solve(sp_solver *solver, const sp_modes *modes, const sp_motion_problem *problem, double *rates) {
    const int count = problem->count, room = room_for(modes->count, count);
    subspace s = {.solver = solver,
                  .modes = modes,
                  .problem = problem,
                  .room = room,
                  .fields = sp_block_allocate(solver, SP_DOUBLE, sp_davidson_field_count(modes->count, count)),
                  .numbers = sp_solver_allocate(solver, 9 * room * room + 2 * room, sizeof(double))};
    double weights[2 * count * room];
    start(&s, count / 2);
    bool converged = false;
    for (int iteration = 0; s.numbers && iteration < MAX_ITERATIONS && solve_within(&s, weights); iteration++) {
        converged = find_corrections(&s, weights);
        if (converged || !sp_solver_report(solver, solver->progress.force_T))
            break;
        if (s.size + count > room)
            restart(&s, weights);
        copy_to_basis(&s, field(&s, WORK, count), count);
    }
    for (int k = 0; converged && k < problem->wanted; k++)
        rates[k] = s.p.rates[k];
    sp_block_release(solver, &s.fields);
    free(s.numbers);
    return converged;
}
