#include "solve/guess/leg.h"

#include "base/constants.h"

#include <string.h>

// A front starts and ends so many widths beyond the last site.
static const double MARGIN = 2.5;

// How far a site lies along the front's way.
static double place_of(const sp_leg *leg, int64_t site) {
    const sp_grid *grid = &leg->change->problem->grid;
    if (leg->kind == SP_BALL) {
        const sp_vector r = sp_grid_wrap(grid, sp_grid_offset(grid, leg->centre, site));
        return (leg->inwards ? -1 : 1) * sqrt(sp_vector_dot(r, r));
    }
    const double along = sp_vector_dot(sp_vector_load(leg->change->offsets, grid->sites, site), leg->normal);
    return leg->kind == SP_SLAB ? fabs(along) : along;
}

void sp_leg_fit(sp_leg *leg) {
    const int64_t sites = leg->change->problem->grid.sites;
    double least = INFINITY, most = -INFINITY;
#pragma omp parallel for reduction(min : least) reduction(max : most) if (sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < sites; site++)
        if (leg->change->weights[site] > 0.02) {
            const double place = place_of(leg, site);
            least = place < least ? place : least;
            most = place > most ? place : most;
        }
    leg->span[0] = least;
    leg->span[1] = most;
    sp_leg_set_width(leg, leg->width);
}

void sp_leg_set_width(sp_leg *leg, double width) {
    leg->width = width;
    leg->steps = leg->span[1] >= leg->span[0] ? (int)ceil((leg->span[1] - leg->span[0]) / width + 2 * MARGIN) : 0;
}

static void place_front(const sp_leg *leg, double t, sp_leg_job *job) {
    if (leg->kind == SP_ROTATION || leg->kind == SP_TO_DEFECT) { // all sites are at the same angle in the wall
        job->place = atanh(sp_clamp(-cos(SP_PI * t), -1 + 1e-12, 1 - 1e-12));
    } else if (leg->kind <= SP_BALL) {
        job->place = (leg->span[0] + t * (leg->span[1] - leg->span[0])) / leg->width + (2 * t - 1) * MARGIN;
        job->per_width = leg->change->step / leg->width;
    }
}

// The part of its shift that a texture has behind it.
static double part_of_shift(const sp_leg *leg, double t) {
    if (leg->kind == SP_OUT_AND_IN)
        return 1 - fabs(2 * t - 1);
    const double part = leg->textured ? 1 - t : t;
    return leg->kind == SP_TO_DEFECT ? fmin(1, part * leg->steps / (leg->steps - SP_STEPS_TO_SHRINK)) : part;
}

// A texture shrinks only once it has reached the defect.
static double part_of_rotation(const sp_leg *leg, double t) {
    const double steps = leg->steps * (leg->textured ? t : 1 - t) / SP_STEPS_TO_SHRINK; // from the plain state
    return leg->kind != SP_TO_DEFECT ? t : leg->textured ? fmin(steps, 1) : 1 - fmin(steps, 1);
}

static void place_texture(const sp_leg *leg, double t, sp_leg_job *job) {
    const double part = part_of_shift(leg, t);
    for (int axis = 0; axis < 3; axis++) {
        job->shifts[0][axis] = (int)round(part * leg->shift.c[axis]);
        job->shifts[1][axis] = job->shifts[0][axis] - (int)round(leg->shift.c[axis]);
        job->periodic[axis] = leg->change->problem->grid.periodic[axis];
    }
}

void *sp_leg_state(sp_solver *solver, const sp_leg *leg, double t) {
    const sp_block *fields = &leg->change->fields;
    sp_leg_job job = {.out = sp_block_field(fields, SP_CHANGE_STATE),
                      .states = {sp_block_field(fields, SP_CHANGE_FROM), sp_block_field(fields, SP_CHANGE_TO)},
                      .signs = sp_block_field(fields, SP_CHANGE_SIGNS),
                      .offsets = leg->kind == SP_BALL ? leg->offsets : sp_block_field(fields, SP_CHANGE_OFFSETS),
                      .pattern = leg->pattern,
                      .kind = leg->kind,
                      .t = t,
                      .outwards = leg->inwards ? -1 : 1,
                      .sense = leg->sense,
                      .cosine = cos(leg->angle),
                      .sine = sin(leg->angle),
                      .textured = leg->textured};
    memcpy(job.axis, leg->change->axis.c, sizeof job.axis);
    memcpy(job.normal, leg->normal.c, sizeof job.normal);
    place_front(leg, part_of_rotation(leg, t), &job);
    place_texture(leg, t, &job);
    sp_leg_states(solver, SP_DOUBLE, &job, 1);
    return job.out;
}

double sp_leg_energy(sp_solver *solver, const sp_leg *leg, double t) {
    const sp_evaluation evaluation = sp_evaluate_one(solver, sp_leg_state(solver, leg, t));
    return sp_solver_poll(solver) ? sp_energy_of(&evaluation) : INFINITY;
}
