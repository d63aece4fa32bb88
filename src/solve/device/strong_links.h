// Exchange L over many shells, as a function of the exchange L0 of its strongest links alone.
//
// A step with L0 reads a few neighbours where L reads dozens. And where shells compete, L goes as k^4 while L0 still
// goes as k^2, so a polynomial in L0 needs only the square root of the degree.
#pragma once

#include "solve/device/fields.h"

enum { SP_MOST_WAVES = 20 };

// L = constant + ratio(L0) L0, as measured on noise that is ever smoother.
typedef struct {
    double bound; // L0 has no larger eigenvalue
    double constant;
    int count;
    struct {
        double x, ratio; // x, the eigenvalue of L0, descends
    } waves[SP_MOST_WAVES];
} sp_dispersion;

// Gives the device the links with over half of the strongest exchange. False if that would not halve their number.
bool sp_strong_links_open(sp_solver *solver);
// After the device has closed.
void sp_strong_links_free(sp_hamiltonian *strong);

// Down to waves whose exchange is below `softest`.
sp_dispersion sp_dispersion_measure(sp_solver *solver, double softest);
// The eigenvalue of L where that of L0 is x.
double sp_dispersion_at(const sp_dispersion *dispersion, double x);
