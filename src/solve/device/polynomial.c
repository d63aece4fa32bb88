#include "solve/device/polynomial.h"

#include "base/constants.h"

#include <lapacke.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

// The first roots of Chebyshev's polynomial in Leja's order: each as far as can be from those before it, or with a
// power of 2 its square from theirs. In any simpler order, rounding errors would grow from step to step.
static void order_roots(int degree, int power, double *roots) {
    const int count = degree / power;
    double distances[SP_MAX_DEGREE];
    for (int k = 0; k < count; k++) {
        roots[k] = cos(SP_PI * (k + 0.5) / degree);
        distances[k] = 1;
    }
    for (int k = 1; k < count; k++) {
        int furthest = k;
        for (int j = k; j < count; j++) {
            distances[j] *= 2 * fabs(roots[j] - roots[k - 1]) * (power == 2 ? 2 * (roots[j] + roots[k - 1]) : 1);
            furthest = distances[j] > distances[furthest] ? j : furthest;
        }
        const double root = roots[furthest];
        roots[furthest] = roots[k];
        distances[furthest] = distances[k];
        roots[k] = root;
    }
}

// The step u = of_current u + of_source r + of_A (shift + L) u.
static void add_step(sp_polynomial *p, double of_current, double of_source, double of_A, double shift) {
    p->step[p->steps++] = (sp_step){of_current + of_A * shift, of_source, of_A};
}

// With A = shift + L, Richardson's iteration for A u = r from u = 0 is u += (r - A u) / theta, with theta at each root
// in turn, mapped onto the spectrum of A. The roots come in pairs about its middle c, so with u = (2c - A) v a pair of
// steps is
//   v = ((A - theta) (A - theta') v + r) / (theta theta'),
// which reads r only once. An odd degree leaves the root c for the end.
void sp_polynomial_for_inverse(double shift, double bound, int degree, sp_polynomial *polynomial) {
    const double half_width = bound / 2, middle = shift + half_width;
    double roots[SP_MAX_DEGREE], start = 1;
    order_roots(degree, 2, roots);
    polynomial->steps = 0;
    for (int pair = 0; pair < degree / 2; pair++) {
        const double low = middle - half_width * roots[pair], high = middle + half_width * roots[pair];
        if (pair == 0) {
            start = 1 / (low * high);
            continue;
        }
        add_step(polynomial, -start, 0, start / high, shift);
        add_step(polynomial, -1, 1 / (low * high), 1 / low, shift);
        start = 1;
    }
    add_step(polynomial, 2 * middle * start, 0, -start, shift);
    if (degree % 2 == 1)
        add_step(polynomial, 1, 1 / middle, -1 / middle, shift);
}

// Newton's form in t = 1 - 2 L / bound, p = c_0 + 2 (t - z_0) (c_1 + 2 (t - z_1) (c_2 + ...)), with the roots z.
double sp_polynomial_fit(double (*f)(double x, const void *data), const void *data, double bound, int degree,
                         sp_polynomial *polynomial) {
    const int nodes = 3 * degree + 1;
    double roots[SP_MAX_DEGREE], t[nodes], values[nodes], c[nodes];
    double(*terms)[nodes] = malloc(degree * sizeof *terms);
    order_roots(degree, 1, roots);
    for (int j = 0; terms && j < nodes; j++) {
        t[j] = cos(SP_PI * j / (nodes - 1));
        values[j] = f(bound * (1 - t[j]) / 2, data);
        c[j] = 1;
        for (int k = 0; k < degree; k++)
            terms[k][j] = k == 0 ? values[j] : terms[k - 1][j] * 2 * (t[j] - roots[k - 1]);
    }
    const bool solved = terms && LAPACKE_dgels(LAPACK_COL_MAJOR, 'N', nodes, degree, 1, *terms, nodes, c, nodes) == 0;
    free(terms);
    if (!solved)
        return INFINITY;
    polynomial->steps = 0;
    for (int k = degree - 2; k >= 0; k--) {
        const double factor = k == degree - 2 ? c[k + 1] : 1;
        add_step(polynomial, 2 * (1 - roots[k]) * factor, c[k], -4 * factor / bound, 0);
    }
    double error = 0;
    for (int j = 0; j < nodes; j++) {
        double p = c[degree - 1];
        for (int k = degree - 2; k >= 0; k--)
            p = c[k] + 2 * (t[j] - roots[k]) * p;
        error = fmax(error, isfinite(p) ? fabs(p * values[j] - 1) : INFINITY);
    }
    return error;
}
