#include "solve/explore/disturbance.h"

#include "base/random.h"

#include <gsl/gsl_randist.h>
#include <math.h>

// These take turns. A soft pulse strikes where a mixture of modes is large.
enum { SINGLE_MODE, MIXTURE, SOFT_PULSE, ANY_PULSE, TYPES };

static int mode_count(const sp_disturbances *d) {
    return d->modes.count - d->modes.extra;
}

// Evenly in the logarithm.
static double draw_between(sp_disturbances *d, double low, double high) {
    return low * pow(high / low, gsl_rng_uniform(&d->generator));
}

sp_disturbances sp_disturbances_open(sp_solver *solver, const sp_point *minimum, const double *m, int seed, bool few) {
    sp_error error = {0};
    sp_disturbances d = {few ? sp_modes_open(solver, 3, 0)
                             : sp_modes_open(solver, SP_DISTURBED_MODES, sp_extra_vectors_for(SP_DISTURBED_MODES)),
                         m,
                         sp_solver_allocate(solver, sp_host_field_size(&solver->problem->hamiltonian), sizeof *d.field),
                         sp_random_generator(gsl_rng_taus2, seed, &error), 0};
    if (!d.generator.state)
        sp_solver_fail(solver, error.message);
    sp_modes_move_to(solver, &d.modes, minimum->m);
    sp_modes_solve(solver, &d.modes, 0, few ? 0.03 : 1e-3, (few ? 1e-3 : 1e-5) * solver->scales.local, few ? 5 : 200);
    return d;
}

void sp_disturbances_close(sp_solver *solver, sp_disturbances *disturbances) {
    sp_modes_close(solver, &disturbances->modes);
    free(disturbances->field);
    free(disturbances->generator.state);
}

// Each mode forwards and then backwards, and so round again.
static sp_sum_job single_mode(const sp_disturbances *d, int number, void *direction) {
    return (sp_sum_job){
        direction, NULL, {sp_modes_vector(&d->modes, number / 2 % mode_count(d))}, {number % 2 ? -1 : 1}};
}

// Two modes that are neighbours in the spectrum, as the members of a degenerate pair are.
static sp_sum_job mixture(sp_disturbances *d, void *direction) {
    const int first = (int)gsl_rng_uniform_int(&d->generator, mode_count(d) - 1);
    sp_sum_job job = {.out = direction};
    for (int k = 0; k < 2; k++) {
        job.in[k] = sp_modes_vector(&d->modes, first + k);
        job.weight[k] = gsl_ran_ugaussian(&d->generator);
    }
    return job;
}

// A site of any kind that can move, each kind as likely as any other: so corners and defects get their share.
static int64_t draw_any_site(sp_disturbances *d, const sp_hamiltonian *h) {
    int64_t drawn = -1;
    while (drawn < 0) {
        const int32_t kind = (int32_t)gsl_rng_uniform_int(&d->generator, h->kind_count);
        if (!sp_kind_can_move(&h->kinds[kind]))
            continue;
        for (int64_t site = 0, seen = 0; site < h->sites; site++)
            if (h->kind_of[site] == kind && gsl_rng_uniform_int(&d->generator, ++seen) == 0)
                drawn = site;
    }
    return drawn;
}

// A site, as likely as the square of a tangent field is there.
static int64_t draw_soft_site(sp_solver *solver, sp_disturbances *d, const void *tangent) {
    const int64_t sites = solver->problem->hamiltonian.sites, size = solver->problem->hamiltonian.components * sites;
    sp_download(solver, d->field, tangent);
    double total = 0;
    for (int64_t i = 0; i < size; i++)
        total += d->field[i] * d->field[i];
    double left = total * gsl_rng_uniform_pos(&d->generator);
    int64_t i = 0;
    for (; i + 1 < size && left > d->field[i] * d->field[i]; i++)
        left -= d->field[i] * d->field[i];
    return i % sites;
}

// From half a cell to half the sample.
static double draw_radius(sp_disturbances *d, const sp_grid *grid) {
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        longest = grid->cells[axis] > grid->cells[longest] ? axis : longest;
    return grid->cell_size[longest] * draw_between(d, 0.5, grid->cells[longest] / 2.0);
}

// Roughly along or against the mean magnetisation. Such a field shrinks or swells a skyrmion, reverses a vortex's core,
// or starts a droplet.
static sp_vector draw_field(sp_disturbances *d, const sp_problem *problem) {
    const int64_t sites = problem->hamiltonian.sites;
    sp_vector sum = {{0}}, noise;
    for (int64_t site = 0; site < sites; site++)
        sum = sp_vector_mix(1, sum, sp_problem_sublattice(problem, site), sp_vector_load(d->m, sites, site));
    gsl_ran_dir_3d(&d->generator, &noise.c[0], &noise.c[1], &noise.c[2]);
    const double sign = gsl_rng_uniform_int(&d->generator, 2) ? 1 : -1;
    return sp_vector_mix(sign / (sp_vector_length(sum) + 1e-300), sum, 0.3, noise);
}

// The pull of a field on a Gaussian patch. In an antiferromagnet the field is staggered.
static void pulse(sp_solver *solver, sp_disturbances *d, int64_t middle, void *direction) {
    const sp_problem *problem = solver->problem;
    const sp_grid *grid = &problem->grid;
    const sp_hamiltonian *h = &problem->hamiltonian;
    const sp_vector centre = sp_grid_offset(grid, (sp_vector){{0}}, middle);
    const double radius = draw_radius(d, grid);
    const sp_vector field = draw_field(d, problem);
    for (int64_t site = 0; site < h->sites; site++) {
        const sp_kind *kind = &h->kinds[h->kind_of[site]];
        const double r = sp_vector_length(sp_grid_wrap(grid, sp_grid_offset(grid, centre, site))) / radius;
        const double pull = kind->pinned ? 0 : sqrt(kind->moment / h->mean_moment) * exp(-r * r / 2);
        sp_spin_store(grid, d->field, site,
                      (sp_spin){sp_vector_mix(pull * sp_problem_sublattice(problem, site), field, 0, field), 0});
    }
    sp_upload(solver, direction, d->field);
}

sp_push_style sp_disturbances_next(sp_solver *solver, sp_disturbances *d, void *direction) {
    const int type = d->made % TYPES, round = d->made / TYPES;
    d->made++;
    if (type != ANY_PULSE) {
        const sp_sum_job job = type == SINGLE_MODE ? single_mode(d, round, direction) : mixture(d, direction);
        sp_sum(solver, SP_DOUBLE, &job, 1, NULL);
    }
    if (type == SOFT_PULSE)
        pulse(solver, d, draw_soft_site(solver, d, direction), direction);
    if (type == ANY_PULSE)
        pulse(solver, d, draw_any_site(d, &solver->problem->hamiltonian), direction);
    // A pulse yields less, or it would soon be a low mode.
    sp_push_style style;
    style.yielding = type >= SOFT_PULSE ? draw_between(d, 0.02, 0.2) : draw_between(d, 0.08, 1);
    style.relaxations = 1 + (int)gsl_rng_uniform_int(&d->generator, 3);
    style.stiffening = draw_between(d, 0.02, 0.5);
    return style;
}
