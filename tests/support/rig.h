// A sample on a back end in one precision, with random operands that exist both there and on the host.
#pragma once

#include "model/geometry/spin.h"
#include "solve/device/fields.h"

enum { RIG_STATES = 5, RIG_TANGENTS = SP_SUM_TERMS };

typedef struct {
    double *host;
    void *device;
} operand;

typedef struct {
    char name[512];
    sp_problem problem;
    sp_solver *solver;
    sp_device *device;
    const sp_operations *operations;
    sp_precision precision;
    int64_t sites, size; // the second of a host field
    int jobs;            // in a batch
    double tolerance;    // of a result, over the largest value of its field
    // States 0 to 2 are unrelated, 3 is a tiny angle away from 0, and 4 equals 0.
    operand state[RIG_STATES];
    operand tangent[RIG_TANGENTS]; // at state 0, contiguous on the device
    double *expected, *got, *work; // host fields; rig_get fills `got`
    sp_block operands, outputs;
    sp_block others;  // a field a job, in the other precision
    sp_block doubles; // two fields of scratch
    uint64_t digest;  // of every bit that the back end has returned
} test_rig;

// The overrides change a small sample in which every term is on: a mesh, unless the first begins "lattice=".
void rig_open(test_rig *rig, sp_solver_options options, sp_precision precision, const char *const *overrides, int jobs);
void rig_close(test_rig *rig);

double rig_weight(const test_rig *rig, int64_t site);
double rig_root(const test_rig *rig, int64_t site); // sqrt(w), or 0 where the site cannot move
double rig_inverse_root(const test_rig *rig, int64_t site);
sp_spin rig_at(const test_rig *rig, const double *field, int64_t site);
void rig_set(const test_rig *rig, double *field, int64_t site, sp_spin value);
double rig_dot(const test_rig *rig, const double *a, const double *b);

// One of 2 * jobs + RIG_TANGENTS contiguous fields. It holds NaN after rig_poison, and a copy after rig_put.
void *rig_output(const test_rig *rig, int index);
void *rig_poison(test_rig *rig, int index);
void *rig_put(test_rig *rig, int index, const double *host);

void rig_wait(test_rig *rig);
const double *rig_get(test_rig *rig, const void *field);
// Compares the field with `expected`, and checks that it is zero past the last site.
void rig_expect_field(test_rig *rig, const char *what, const void *field, double tolerance);
void rig_expect_number(test_rig *rig, const char *what, double got, double expected, double allowed);
