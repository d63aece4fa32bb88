#include "rig.h"

#include "back_ends.h"
#include "text_problem.h"

#include <stdio.h>
#include <stdlib.h>

static const char MESH[] =
    "mesh = { cells = (5, 4, 3); cell_size = (2e-9, 2.5e-9, 3e-9); }; field = (0.2, -0.3, 0.4);"
    "material = { Ms = 8e5; A = 2e-12; D_interfacial = 1e-3; D_bulk = -7e-4; Ku1 = 4e5; Ku2 = -2e5; u_axis = (1, 2, 3);"
    "             Kc1 = 3e5; Kc2 = -9e5; c_axis1 = (1, 2, 2); c_axis2 = (2, 1, -2); };";

// The couplings are weak, so that the dipoles' field is not lost among them.
static const char LATTICE[] =
    "field = (0.2, -0.3, 0.4); demag = true;"
    "material = { mu_s = 3; J = (0.09, -0.04, 0.02); D_interfacial = (0.03, -0.01); D_bulk = (-0.02, 0, 0.01);"
    "             biquadratic = (0.04, -0.03); Ku1 = 0.07; Ku2 = -0.03; u_axis = (1, 2, 3); Kc1 = 0.05; Kc2 = -0.1; };";

static const sp_kind *kind_at(const test_rig *rig, int64_t site) {
    return &rig->problem.hamiltonian.kinds[rig->problem.hamiltonian.kind_of[site]];
}

double rig_weight(const test_rig *rig, int64_t site) {
    return kind_at(rig, site)->moment / rig->problem.hamiltonian.mean_moment;
}

double rig_root(const test_rig *rig, int64_t site) {
    return kind_at(rig, site)->pinned ? 0 : sqrt(rig_weight(rig, site));
}

double rig_inverse_root(const test_rig *rig, int64_t site) {
    const double root = rig_root(rig, site);
    return root > 0 ? 1 / root : 0;
}

sp_spin rig_at(const test_rig *rig, const double *field, int64_t site) {
    return sp_spin_load(&rig->problem.grid, field, site);
}

void rig_set(const test_rig *rig, double *field, int64_t site, sp_spin value) {
    sp_spin_store(&rig->problem.grid, field, site, value);
}

double rig_dot(const test_rig *rig, const double *a, const double *b) {
    long double sum = 0;
    for (int64_t i = 0; i < rig->size; i++)
        sum += a[i] * b[i];
    return (double)sum;
}

void rig_wait(test_rig *rig) {
    if (!rig->device->wait(rig->device))
        cr_assert_fail("%s: %s", rig->name, rig->device->failure);
}

static void *send_field(test_rig *rig, void *field, const double *host) {
    void *in_double = rig->precision == SP_DOUBLE ? field : rig->doubles.memory;
    rig->device->upload(rig->device, in_double, host);
    if (in_double != field)
        rig->operations->convert(rig->device, &(sp_convert_job){field, in_double}, 1);
    return field;
}

void *rig_output(const test_rig *rig, int index) {
    return sp_block_field(&rig->outputs, index);
}

void *rig_put(test_rig *rig, int index, const double *host) {
    return send_field(rig, rig_output(rig, index), host);
}

void *rig_poison(test_rig *rig, int index) {
    for (int64_t i = 0; i < rig->size; i++)
        rig->got[i] = NAN;
    return rig_put(rig, index, rig->got);
}

static void digest(test_rig *rig, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    rig->digest = (rig->digest ^ (rig->digest >> 29) ^ bits) * 0x100000001b3U;
}

static const double *in_double(test_rig *rig, const void *field) {
    if (rig->precision == SP_DOUBLE)
        return field;
    rig->device->operations[SP_DOUBLE]->convert(rig->device, &(sp_convert_job){rig->doubles.memory, field}, 1);
    return (const double *)rig->doubles.memory;
}

const double *rig_get(test_rig *rig, const void *field) {
    rig->device->download(rig->device, rig->got, in_double(rig, field));
    rig_wait(rig);
    for (int64_t i = 0; i < rig->size; i++)
        digest(rig, rig->got[i]);
    return rig->got;
}

// A download from a shifted address shows the padding. This looks at both its ends.
static bool padding_is_zero(test_rig *rig, const void *field) {
    const int64_t sites = rig->sites, padding = rig->device->stride - sites;
    const int64_t shifts[2] = {padding < sites ? padding : sites, padding};
    const double *start = in_double(rig, field);
    for (int k = 0; k < 2; k++) {
        rig->device->download(rig->device, rig->got, start + shifts[k]);
        for (int64_t i = 0; i < rig->size; i++)
            if (i % sites + shifts[k] >= sites && rig->got[i] != 0)
                return false;
    }
    return true;
}

// Criterion sends a message for every assertion, so only failures are asserted.
void rig_expect_field(test_rig *rig, const char *what, const void *field, double tolerance) {
    if (!padding_is_zero(rig, field))
        cr_expect_fail("%s: %s is not zero past the last site", rig->name, what);
    const double *got = rig_get(rig, field);
    double largest = 0;
    for (int64_t i = 0; i < rig->size; i++)
        largest = fmax(largest, fabs(rig->expected[i]));
    for (int64_t i = 0; i < rig->size; i++)
        if (!(fabs(got[i] - rig->expected[i]) <= tolerance * largest)) {
            cr_expect_fail("%s: %s, site %ld, component %ld: %.15g, not %.15g; the largest is %g", rig->name, what,
                           (long)(i % rig->sites), (long)(i / rig->sites), got[i], rig->expected[i], largest);
            return;
        }
}

void rig_expect_number(test_rig *rig, const char *what, double got, double expected, double allowed) {
    digest(rig, got);
    if (!(fabs(got - expected) <= allowed))
        cr_expect_fail("%s: %s is %.15g, not %.15g within %g", rig->name, what, got, expected, allowed);
}

static sp_spin random_vector(const test_rig *rig, unsigned short seed[3]) {
    sp_spin v = {0};
    for (int c = 0; c < 3; c++)
        v.m.c[c] = 2 * erand48(seed) - 1;
    if (rig->problem.grid.has_fourth)
        v.n = 2 * erand48(seed) - 1;
    return v;
}

static void draw_site(test_rig *rig, int64_t site, unsigned short seed[3]) {
    const double tiny_angle = rig->precision == SP_SINGLE ? 1e-4 : 1e-9;
    sp_spin m[RIG_STATES];
    for (int k = 0; k < RIG_STATES; k++) {
        // The bias keeps clear of opposite spins, which have no one great circle.
        m[k] = sp_spin_mix(1, random_vector(rig, seed), 1, (sp_spin){{{0.9, -1.1, 1}}, 0});
        m[k] = k == 3 ? sp_spin_mix(1, m[0], tiny_angle, random_vector(rig, seed)) : m[k];
        m[k] = k == 4 ? m[0] : sp_spin_unit(m[k]);
        if (k < 3 && site % 2)
            m[k] = (sp_spin){{{-m[k].m.c[1], m[k].m.c[2], -m[k].m.c[0]}}, m[k].n};
        if (k == 2 && site % 3 == 0) // beyond a right angle from state 0
            m[k] = sp_spin_mix(-0.8, m[0], 0.6 / hypot(m[0].m.c[0], m[0].m.c[1]),
                               (sp_spin){{{m[0].m.c[1], -m[0].m.c[0]}}, 0});
        rig_set(rig, rig->state[k].host, site, rig_weight(rig, site) > 0 ? m[k] : (sp_spin){0});
    }
    for (int k = 0; k < RIG_TANGENTS; k++) {
        const sp_spin v = random_vector(rig, seed);
        const double root = rig_root(rig, site);
        rig_set(rig, rig->tangent[k].host, site, sp_spin_mix(root, v, -root * sp_spin_dot(m[0], v), m[0]));
    }
}

// The host's copies are rounded as the device's are, so both start from the same numbers.
static void make_operands(test_rig *rig) {
    const int64_t length = rig->size;
    operand *all[RIG_STATES + RIG_TANGENTS];
    for (int k = 0; k < RIG_STATES + RIG_TANGENTS; k++) {
        all[k] = k < RIG_STATES ? &rig->state[k] : &rig->tangent[k - RIG_STATES];
        *all[k] = (operand){rig->work + (k + 1) * length, sp_block_field(&rig->operands, k)};
    }
    unsigned short seed[3] = {1, 2, 3};
    for (int64_t site = 0; site < rig->sites; site++)
        draw_site(rig, site, seed);
    for (int k = 0; k < RIG_STATES + RIG_TANGENTS; k++) {
        for (int64_t i = 0; i < length && rig->precision == SP_SINGLE; i++)
            all[k]->host[i] = (float)all[k]->host[i];
        send_field(rig, all[k]->device, all[k]->host);
    }
}

void rig_open(test_rig *rig, sp_solver_options options, sp_precision precision, const char *const *overrides,
              int jobs) {
    *rig = (test_rig){.precision = precision, .jobs = jobs, .tolerance = precision == SP_SINGLE ? 1e-5 : 1e-13};
    snprintf(rig->name, sizeof rig->name, "%s, %d jobs", precision == SP_SINGLE ? "single" : "double", jobs);
    for (int k = 0; overrides && overrides[k]; k++)
        snprintf(rig->name + strlen(rig->name), sizeof rig->name - strlen(rig->name), ", %s", overrides[k]);
    const bool is_lattice = overrides && overrides[0] && strstr(overrides[0], "lattice=") == overrides[0];
    rig->problem = text_problem(is_lattice ? LATTICE : MESH, overrides);
    rig->sites = rig->problem.hamiltonian.sites;
    rig->size = (int64_t)sp_grid_field_size(&rig->problem.grid);
    rig->solver = open_solver(&rig->problem, options);
    rig->device = rig->solver->device;
    rig->operations = rig->device->operations[precision];
    rig->operands = sp_block_allocate(rig->solver, precision, RIG_STATES + RIG_TANGENTS);
    rig->outputs = sp_block_allocate(rig->solver, precision, 2 * jobs + RIG_TANGENTS);
    rig->others = sp_block_allocate(rig->solver, precision == SP_SINGLE ? SP_DOUBLE : SP_SINGLE, jobs);
    rig->doubles = sp_block_allocate(rig->solver, SP_DOUBLE, 2);
    rig->expected = sp_solver_allocate(rig->solver, 3 + RIG_STATES + RIG_TANGENTS, rig->size * sizeof(double));
    rig_wait(rig);
    rig->got = rig->expected + rig->size;
    rig->work = rig->got + rig->size;
    make_operands(rig);
}

void rig_close(test_rig *rig) {
    sp_block_release(rig->solver, &rig->operands);
    sp_block_release(rig->solver, &rig->outputs);
    sp_block_release(rig->solver, &rig->others);
    sp_block_release(rig->solver, &rig->doubles);
    sp_solver_close(rig->solver);
    sp_problem_free(&rig->problem);
    free(rig->expected);
}
