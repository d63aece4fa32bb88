#include "solve/eigen/motion.h"

#include "solve/eigen/davidson.h"

#include <complex.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

void sp_upload_turn_factors(sp_solver *solver, void *factors, sp_kind_factor *of_v, sp_kind_factor *of_m_cross_v) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    double *host = sp_solver_allocate(solver, sp_host_field_size(h), sizeof *host);
    for (int64_t i = 0; host && i < h->sites; i++)
        if (sp_site_can_move(h, i)) {
            host[i] = of_v ? of_v(&h->kinds[h->kind_of[i]]) : 0;
            host[h->sites + i] = of_m_cross_v(&h->kinds[h->kind_of[i]]);
        }
    sp_upload(solver, factors, host);
    free(host);
}

static double inverse_gamma(const sp_kind *kind) {
    return 1 / kind->gamma;
}

static double friction(const sp_kind *kind) {
    return kind->alpha / kind->gamma;
}

// Without damping, n and the length of m stay as they are. The motion is then confined by -m x (m x v) / |m|^2, in two
// turns, and A is m x / (gamma |m|^2). These are the factors of A and of the two turns.
static sp_block factors_with_kappa(sp_solver *solver, const void *m) {
    const sp_block factors = sp_block_allocate(solver, SP_DOUBLE, 3);
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    double *state = sp_field_download(solver, m),
           *host = sp_solver_allocate(solver, sp_host_field_size(h), sizeof *host);
    for (int k = 0; state && host && k < 3; k++) {
        for (int64_t i = 0; i < h->sites; i++) {
            const sp_vector own = sp_vector_load(state, h->sites, i);
            const double squared = fmax(sp_vector_dot(own, own), 1e-12), gamma = h->kinds[h->kind_of[i]].gamma;
            if (sp_site_can_move(h, i))
                host[h->sites + i] = k == 0 ? 1 / (gamma * squared) : k == 1 ? 1 / squared : -1;
        }
        sp_upload(solver, sp_block_field(&factors, k), host);
    }
    free(state);
    free(host);
    return factors;
}

// With z = sqrt(h) x and S = a / sqrt(h_i h_j), a solution exp(i omega t) has i S z = -z / omega. Its real and
// imaginary parts are two rows.
static bool solve_precession(const sp_solver *solver, sp_projection *p) {
    const int rank = p->rank;
    double root[rank], values[rank];
    double complex matrix[rank][rank];
    for (int i = 0; i < rank; i++)
        root[i] = sqrt(fmax(p->h[i], 1e-12 * solver->scales.local));
    for (int i = 0; i < rank; i++)
        for (int j = 0; j < rank; j++)
            matrix[j][i] = I * p->a[i * rank + j] / (root[i] * root[j]);
    if (LAPACKE_zheev(LAPACK_COL_MAJOR, 'V', 'L', rank, matrix[0], rank, values) != 0)
        return false;
    for (int k = 0; k < p->count; k += 2) {
        const double omega = p->rates[k] = p->rates[k + 1] = -1 / values[k / 2];
        double complex square = 0;
        for (int i = 0; i < rank; i++)
            square += matrix[k / 2][i] * matrix[k / 2][i] / (root[i] * root[i]);
        const double complex phase = cexp(-I * carg(square) / 2); // makes the two rows orthogonal
        for (int i = 0; i < rank; i++) {
            const double complex x = phase * matrix[k / 2][i] / root[i];
            p->x[k * rank + i] = creal(x);
            p->x[(k + 1) * rank + i] = cimag(x);
            p->dx[k * rank + i] = -omega * cimag(x);
            p->dx[(k + 1) * rank + i] = omega * creal(x);
        }
    }
    return true;
}

bool sp_precession_frequencies(sp_solver *solver, const sp_modes *modes, int count, double *omega) {
    const bool shortens = solver->problem->grid.has_fourth;
    sp_block factors = shortens ? factors_with_kappa(solver, modes->m) : sp_block_allocate(solver, SP_DOUBLE, 1);
    if (!shortens)
        sp_upload_turn_factors(solver, factors.memory, NULL, inverse_gamma);
    const int followed = (int)fmin(count + 2, (double)solver->scales.free_sites); // so that none is missed
    // A zero mode's curvature is noise, and may be negative.
    const double noise = 1e-6 * solver->scales.local + 2 * fmax(-modes->values[0], 0);
    sp_motion_problem problem = {factors.memory, 2 * followed, 2 * count, 1e-4, noise, .solve = solve_precession};
    for (int turn = 0; shortens && turn < 2; turn++)
        problem.confining[turn] = sp_block_field(&factors, 1 + turn);
    double rates[2 * count];
    const bool converged = sp_davidson_solve(solver, modes, &problem, rates);
    for (int k = 0; converged && k < count; k++)
        omega[k] = rates[2 * k];
    sp_block_release(solver, &factors);
    return converged;
}

// Solves all rows of (h + rate a) x = 0 but the first, for x_0 = 1. What is left of that row is negative below the
// growth rate, and positive above it.
static double imbalance(sp_projection *p, double rate) {
    const int rank = p->rank, rest = rank - 1;
    double matrix[rest][rest];
    lapack_int pivots[rest];
    for (int i = 1; i < rank; i++) {
        p->x[i] = -rate * p->a[i * rank];
        for (int j = 1; j < rank; j++)
            matrix[j - 1][i - 1] = (i == j ? p->h[i] : 0) + rate * p->a[i * rank + j];
    }
    if (LAPACKE_dgesv(LAPACK_COL_MAJOR, rest, 1, matrix[0], rest, pivots, p->x + 1, rest) != 0)
        return NAN;
    p->x[0] = 1;
    double sum = p->h[0];
    for (int j = 0; j < rank; j++) {
        p->dx[j] = rate * p->x[j];
        sum += p->a[j] * p->dx[j];
    }
    return sum;
}

static bool solve_growth(const sp_solver *solver, sp_projection *p) {
    double largest = 0;
    for (int k = 0; k < p->rank * p->rank; k++)
        largest = fmax(largest, fabs(p->a[k]));
    if (p->rank < 2 || p->h[0] >= 0 || largest == 0)
        return false;
    double low = 4 * solver->scales.stiffest / largest;
    for (int halvings = 0; !(imbalance(p, low) < 0); halvings++, low /= 2)
        if (halvings == 100)
            return false;
    double step = low;
    for (int bit = 0; bit < 48; bit++) {
        step /= 2;
        low += imbalance(p, low + step) < 0 ? step : 0;
    }
    p->rates[0] = low;
    return isfinite(imbalance(p, low));
}

double sp_growth_rate(sp_solver *solver, const sp_modes *modes, const double *shifts) {
    sp_block factors = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_upload_turn_factors(solver, factors.memory, friction, inverse_gamma);
    const sp_motion_problem problem = {
        factors.memory, 1, 1, 1e-5, 10 * sp_torque_noise(solver, SP_DOUBLE), solve_growth, .shifts = shifts};
    double rate = NAN;
    sp_davidson_solve(solver, modes, &problem, &rate);
    sp_block_release(solver, &factors);
    return rate;
}

double sp_crossing_stiffness(sp_solver *solver, const sp_modes *modes, int unstable) {
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 3);
    void *factors = sp_block_field(&block, 2);
    sp_upload_turn_factors(solver, factors, NULL, sp_gamma_of);
    const sp_turn_job turn = {sp_block_field(&block, 0), modes->m, sp_modes_vector(modes, unstable),
                              .factors = factors};
    const sp_hessian_job product = sp_modes_product(modes, turn.out, sp_block_field(&block, 1));
    sp_turn(solver, SP_DOUBLE, &turn, 1);
    sp_hessian(solver, SP_DOUBLE, &product, 1);
    const double stiffness = sp_field_dot(solver, product.v, product.out);
    const double noise = 1e-7 * solver->scales.local * sp_field_dot(solver, product.v, product.v);
    sp_block_release(solver, &block);
    return stiffness > noise ? stiffness : 0;
}
