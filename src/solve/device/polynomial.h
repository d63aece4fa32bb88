// Polynomials in an exchange operator L that stand for an inverse, as the steps that apply them to a field r.
#pragma once

enum { SP_MAX_DEGREE = 256 };

// u = of_current u + of_source r + of_L L u. The first step starts from u = r.
typedef struct {
    double of_current, of_source, of_L;
} sp_step;

typedef struct {
    int steps;
    sp_step step[SP_MAX_DEGREE];
} sp_polynomial;

// Chebyshev's for (shift + L)^-1, where no eigenvalue of L is above the bound. Degree k leaves a condition number of
// coth^2(k / sqrt(1 + bound / shift)).
void sp_polynomial_for_inverse(double shift, double bound, int degree, sp_polynomial *polynomial);

// Of this degree, for 1 / f(L) by least squares. Returns its largest relative error.
double sp_polynomial_fit(double (*f)(double x, const void *data), const void *data, double bound, int degree,
                         sp_polynomial *polynomial);
