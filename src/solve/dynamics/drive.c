#include "solve/dynamics/drive.h"

#include "base/constants.h"
#include "model/problem/copies.h"

#include <stdlib.h>

static const int FIRST_FIELD[SP_TORQUES + 1] = {SP_INJECTIONS, SP_INJECTIONS + 2, SP_DRIFT, SP_FACTOR_FIELDS};

static void fill_material(const sp_problem *problem, double *host) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    const double *xi = problem->currents[SP_ZHANG_LI].xi;
    for (int64_t site = 0; site < h->sites; site++) {
        const sp_kind *kind = &h->kinds[h->kind_of[site]];
        if (sp_kind_can_move(kind))
            sp_vector_store(host, h->sites, site,
                            (sp_vector){{kind->gamma, fmax(kind->alpha, 0), xi ? xi[site % problem->grid.sites] : 0}});
    }
}

sp_block sp_drive_factors(sp_solver *solver, sp_precision precision) {
    const sp_problem *problem = solver->problem;
    const int64_t sites = problem->grid.sites, all = problem->hamiltonian.sites;
    int torques = SP_TORQUES;
    while (torques > 0 && !problem->currents[torques - 1].factors)
        torques--;
    const sp_block factors = sp_block_allocate(solver, precision, FIRST_FIELD[torques]);
    double *host = sp_solver_allocate(solver, sp_host_field_size(&problem->hamiltonian), sizeof *host);
    if (!host)
        return factors;
    fill_material(problem, host);
    sp_field_upload(solver, sp_block_field(&factors, SP_MATERIAL), precision, host);
    for (int k = 0; k < torques; k++)
        for (int field = FIRST_FIELD[k]; problem->currents[k].factors && field < FIRST_FIELD[k + 1]; field++) {
            sp_copies_spread(problem->currents[k].factors + 3 * sites * (field - FIRST_FIELD[k]), 3, sites,
                             (int)(all / sites), host);
            sp_field_upload(solver, sp_block_field(&factors, field), precision, host);
        }
    free(host);
    return factors;
}

sp_advance_job sp_drive_at(const sp_problem *problem, const sp_case *driven, double time, double near) {
    const sp_vector field = sp_vector_mix(1, driven->field, 1, sp_pulses_at(&problem->dynamics.pulses, time, near));
    sp_advance_job job = {.at.applied = {field.c[0], field.c[1], field.c[2]}};
    for (int k = 0; k < SP_TORQUES; k++) {
        const sp_current *current = &problem->currents[k];
        if (current->factors)
            job.current[k] =
                driven->current_scale * (current->pulses.count ? sp_pulses_at(&current->pulses, time, near).c[0] : 1);
    }
    return job;
}

double sp_drive_next_edge(const sp_problem *problem, double time) {
    double next = sp_pulses_next_edge(&problem->dynamics.pulses, time);
    for (int k = 0; k < SP_TORQUES; k++)
        next = fmin(next, sp_pulses_next_edge(&problem->currents[k].pulses, time));
    return next;
}

// Heat alone turns a whole cell's spin by at most 0.15 rad in a step.
static double thermal_step(const sp_kind *kind, double temperature) {
    const double slowing = hypot(1, kind->alpha);
    return 0.15 * 0.15 * slowing * slowing * kind->moment / kind->extent /
           (4 * kind->alpha * kind->gamma * SP_BOLTZMANN * temperature);
}

// Heun's method gains (omega dt)^4 / 8 of a mode's amplitude in a step, which must be about 1% of what damping takes.
static double heun_step(const sp_kind *kind, double stiffest, double temperature) {
    const double turn = sp_clamp(cbrt(0.08 * kind->alpha), 0.02, 0.2);
    return fmin(turn * hypot(1, kind->alpha) / (kind->gamma * stiffest), thermal_step(kind, temperature));
}

static double peak_of(const sp_current *current, const sp_case *driven) {
    return fabs(driven->current_scale) * current->peak_T *
           (current->pulses.count ? sp_pulses_peak(&current->pulses) : 1);
}

double sp_drive_torque_peak(const sp_problem *problem, const sp_case *driven) {
    double sum = 0;
    for (int k = 0; k < SP_TORQUES; k++)
        sum += peak_of(&problem->currents[k], driven);
    return sum;
}

// What a case adds to the fields for which the solver has its scales.
static double added_field(const sp_problem *problem, const sp_case *driven) {
    const sp_vector relaxed_in = {{problem->field[0], problem->field[1], problem->field[2]}};
    double added = fmax(sp_vector_length(driven->field) - sp_vector_length(relaxed_in), 0) +
                   sp_pulses_peak(&problem->dynamics.pulses);
    for (int k = 0; k < SP_TORQUES; k++)
        added += peak_of(&problem->currents[k], driven);
    return added;
}

static double highest_frequency(const sp_problem *problem) {
    double frequency = sp_pulses_frequency(&problem->dynamics.pulses);
    for (int k = 0; k < SP_TORQUES; k++)
        frequency = fmax(frequency, sp_pulses_frequency(&problem->currents[k].pulses));
    return frequency;
}

// A motion that grows from far below the tolerance must still be resolved, and so must a wave.
double sp_drive_longest_step(const sp_solver *solver, const sp_case *driven) {
    const sp_problem *problem = solver->problem;
    const sp_hamiltonian *h = &problem->hamiltonian;
    const double added = added_field(problem, driven), frequency = highest_frequency(problem);
    // The resonance of two sublattices lies at the geometric mean of a smooth field and their exchange.
    const double smooth = solver->scales.local + added,
                 resonance = problem->grid.two_sublattices ? sqrt(smooth * solver->scales.stiffest) : smooth;
    double step = (driven->temperature > 0 ? 0.03 : 0.1) / frequency;
    for (const sp_kind *kind = h->kinds; kind < h->kinds + h->kind_count; kind++)
        if (sp_kind_can_move(kind))
            step = fmin(step, driven->temperature > 0
                                  ? heun_step(kind, solver->scales.stiffest + added, driven->temperature)
                                  : hypot(1, kind->alpha) / (kind->gamma * resonance));
    return fmin(step, problem->dynamics.duration);
}

// The classical Runge-Kutta method loses (omega dt)^6 / 144 of a mode's amplitude in a step: for the stiffest, 1% of
// what damping takes. A thermal field that is constant in a step is too cold by (omega dt)^2 / 12. That is 0.1% for the
// smooth modes, since their temperature is in the exponent of a rate.
double sp_drive_sampling_step(const sp_solver *solver, const sp_case *driven) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    const double added = added_field(solver->problem, driven);
    const double smooth = solver->scales.local + added,
                 resonance = solver->problem->sublattice ? sqrt(smooth * solver->scales.stiffest) : smooth;
    double step = 0.03 / highest_frequency(solver->problem);
    for (const sp_kind *kind = h->kinds; kind < h->kinds + h->kind_count; kind++) {
        const double turn = sp_clamp(pow(1.44 * kind->alpha, 0.2), 0.1, 0.5);
        const double per_tesla = fmin(turn / (solver->scales.stiffest + added), 0.11 / resonance);
        if (sp_kind_can_move(kind))
            step = fmin(step,
                        fmin(per_tesla * hypot(1, kind->alpha) / kind->gamma, thermal_step(kind, driven->temperature)));
    }
    return step;
}
