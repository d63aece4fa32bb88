#include "solve/guess/fronts.h"

#include "base/constants.h"

// Radians. No sense lies on a mirror plane, from which a band could not get away.
static const double SKEW = 0.15;

// Whether the sites that change spread along a grid's axis.
static bool extends(const sp_change *change, int axis) {
    const sp_grid *grid = &change->problem->grid;
    int first = -1, cell[3];
    for (int64_t site = 0; site < grid->sites && grid->cells[axis] > 1; site++)
        if (change->weights[site] > 0.02) {
            sp_grid_cell(grid, site, cell);
            if (first >= 0 && cell[axis] != first)
                return true;
            first = cell[axis];
        }
    return false;
}

// The normal of the planes of cells across an axis.
static sp_vector normal_across(const sp_grid *grid, int axis) {
    sp_vector normal = {{0}};
    normal.c[axis] = 1;
    if (!sp_grid_is_lattice(grid))
        return normal;
    return sp_vector_unit(sp_vector_cross(grid->vectors[(axis + 1) % 3], grid->vectors[(axis + 2) % 3]));
}

// A sample of a few layers has no diagonals through them, and a thick one those to its corners.
int sp_front_normals(const sp_change *change, bool diagonals, sp_vector normals[SP_MOST_NORMALS]) {
    const sp_grid *grid = &change->problem->grid;
    const bool long_enough[] = {extends(change, 0), extends(change, 1), extends(change, 2)};
    int count = 0, thick = 0;
    for (int axis = 0; axis < 3; axis++)
        thick += long_enough[axis] && grid->cells[axis] > 3;
    for (int code = 0; code < 27; code++) {
        const int steps[] = {code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1};
        sp_vector normal = {{0}};
        int used = 0, used_thick = 0;
        for (int axis = 0; axis < 3; axis++) {
            normal = sp_vector_mix(1, normal, steps[axis], normal_across(grid, axis));
            used += steps[axis] == 0 ? 0 : long_enough[axis] ? 1 : 9;
            used_thick += steps[axis] != 0 && grid->cells[axis] > 3;
        }
        if (used == 1 || (diagonals && used > 1 && used == thick && used_thick == thick))
            normals[count++] = sp_vector_unit(normal);
    }
    return count;
}

sp_leg sp_flat_front(const sp_change *change, sp_vector normal, double width) {
    const sp_grid *grid = &change->problem->grid;
    sp_leg leg = {change, SP_PLANE, .normal = normal, .width = width};
    sp_leg_fit(&leg);
    const sp_vector cells = sp_grid_in_cells(grid, sp_vector_mix(leg.span[1] - leg.span[0], normal, 0, normal));
    for (int axis = 0; axis < 3; axis++)
        if (grid->periodic[axis] && grid->cells[axis] > 1 && fabs(cells.c[axis]) > grid->cells[axis] - 1.5)
            leg.kind = SP_SLAB;
    if (leg.kind == SP_SLAB)
        sp_leg_fit(&leg);
    return leg;
}

double sp_choose_sense(sp_solver *solver, sp_leg *leg, sp_sense sense, double t) {
    sp_leg trial = *leg;
    double least = INFINITY;
    trial.sense = sense;
    for (int quarter = 0; quarter < 4; quarter++) {
        trial.angle = SP_PI / 2 * quarter + (sense < SP_VORTEX ? SKEW : SP_PI / 4);
        const double energy = sp_leg_energy(solver, &trial, t);
        *leg = energy < least ? trial : *leg;
        least = fmin(least, energy);
    }
    return least;
}

// By factors of 1.5, from half a step up to a quarter of the way, beyond which it would be no front.
double sp_choose_width(sp_solver *solver, sp_leg *leg, double t, double energy) {
    const double narrowest = fmin(leg->change->step, leg->change->problem->grid.cell_size[2]) / 2;
    const double widest = fmax((leg->span[1] - leg->span[0]) / 4, narrowest);
    for (int wider = 0; wider < 2; wider++)
        for (sp_leg trial = *leg;; *leg = trial) {
            sp_leg_set_width(&trial, trial.width * (wider ? 1.5 : 1 / 1.5));
            if (wider ? trial.width > widest : trial.width < narrowest)
                break;
            const double own = sp_leg_energy(solver, &trial, t);
            if (!(own < energy) && trial.width * 1.5 <= widest)
                break;
            if (!(own < energy) && wider)
                break;
            energy = own;
        }
    return energy;
}

// As neel_sense in site/leg.h, from which a leg's angle counts.
static sp_vector neel_sense_of(const sp_leg *leg) {
    const sp_vector choices[] = {leg->normal, {{1, 0, 0}}, {{0, 1, 0}}}, axis = leg->change->axis;
    sp_vector part = {{0}};
    for (int k = 0; k < 3 && sp_vector_dot(part, part) <= 0.02; k++)
        part = sp_vector_mix(1, choices[k], -sp_vector_dot(choices[k], axis), axis);
    return sp_vector_unit(part);
}

bool sp_keep_sense(sp_leg *leg) {
    const sp_change *change = leg->change;
    sp_vector sum = {{0}};
    for (int64_t site = 0; site < change->problem->grid.sites; site++)
        for (int end = 0; end < 2; end++)
            sum = sp_vector_mix(1, sum, change->weights[site], sp_order_at(change, change->states[end], site));
    const sp_vector neel = neel_sense_of(leg);
    const double along[] = {sp_vector_dot(sum, neel), sp_vector_dot(sum, sp_vector_cross(change->axis, neel))};
    leg->sense = SP_FIXED;
    leg->angle = atan2(along[1], along[0]);
    return hypot(along[0], along[1]) > 0.5;
}

bool sp_is_textured(const sp_leg *leg) {
    const sp_change *change = leg->change;
    const int64_t sites = change->problem->grid.sites;
    const sp_vector neel = neel_sense_of(leg), bloch = sp_vector_cross(change->axis, neel);
    double reach[3] = {0};
    for (int64_t site = 0; site < sites; site++)
        for (int k = 0; k < 3 && change->weights[site] > 0.5; k++)
            reach[k] =
                fmax(reach[k], fabs(sp_vector_dot(sp_vector_load(change->offsets, sites, site), k == 0   ? change->axis
                                                                                                : k == 1 ? neel
                                                                                                         : bloch)));
    return (leg->sense == SP_VORTEX ? reach[0] : fmin(reach[1], reach[2])) > 1.9 * change->step;
}
