#include "sweep/branches.h"

#include <string.h>

bool sp_are_namesakes(const sp_point_mechanism *a, const sp_point_mechanism *b) {
    return !a->name || !b->name || strcmp(a->name, b->name) == 0;
}

static const sp_point_mechanism *on_branch(const sp_sweep_point *point, int branch) {
    for (int k = 0; k < point->mechanism_count; k++)
        if (point->mechanisms[k].branch == branch)
            return &point->mechanisms[k];
    return NULL;
}

// A mechanism's barrier at the next point on an axis, along the straight line from the point before.
static double foretold(const sp_plan *plan, int point, int axis, const sp_point_mechanism *own) {
    const sp_axis *line = &plan->axes->axes[axis];
    const int before = sp_axes_neighbour(plan->axes, point, 2 * axis);
    const sp_point_mechanism *earlier = before >= 0 ? on_branch(&plan->points[before], own->branch) : NULL;
    if (!earlier)
        return own->forward;
    const double here = sp_axis_value(line, point),
                 stride = (sp_axis_value(line, sp_axes_neighbour(plan->axes, point, 2 * axis + 1)) - here) /
                          (here - sp_axis_value(line, before));
    return own->forward + (isfinite(stride) ? stride * (own->forward - earlier->forward) : 0);
}

// Pairs as many namesakes as it can, with the least sum of squared misses. heirs[k] is the place at the next point of
// this one's mechanism k, or -1.
static void pair_up(const sp_plan *plan, int point, int axis, int heirs[SP_MOST_MECHANISMS]) {
    const sp_sweep_point *own = &plan->points[point],
                         *next = &plan->points[sp_axes_neighbour(plan->axes, point, 2 * axis + 1)];
    const int count = (int)fmax(own->mechanism_count, next->mechanism_count);
    const bool breaks = sp_plan_breaks(plan, point, axis);
    double gain[SP_MOST_MECHANISMS][SP_MOST_MECHANISMS] = {{0}};
    for (int i = 0; i < own->mechanism_count && !breaks; i++)
        for (int j = 0; j < next->mechanism_count; j++) {
            const double highest = fmax(own->mechanisms[own->mechanism_count - 1].forward,
                                        next->mechanisms[next->mechanism_count - 1].forward),
                         miss =
                             (next->mechanisms[j].forward - foretold(plan, point, axis, &own->mechanisms[i])) / highest;
            gain[i][j] = sp_are_namesakes(&own->mechanisms[i], &next->mechanisms[j]) ? 5 - fmin(miss * miss, 4) : 0;
        }
    for (int k = 0; k < SP_MOST_MECHANISMS; k++)
        heirs[k] = k;
    for (int pair = 0; pair < count * count; pair++) {
        const int i = pair / count, j = pair % count, first = heirs[i], second = heirs[j];
        if (gain[i][second] + gain[j][first] > gain[i][first] + gain[j][second] + 1e-12) {
            heirs[i] = second;
            heirs[j] = first;
            pair = -1;
        }
    }
    for (int k = 0; k < SP_MOST_MECHANISMS; k++)
        heirs[k] = gain[k][heirs[k]] > 0 ? heirs[k] : -1;
}

static void inherit(sp_plan *plan, int point, int axis) {
    const int before = sp_axes_neighbour(plan->axes, point, 2 * axis);
    if (before < 0)
        return;
    sp_sweep_point *own = &plan->points[point];
    int heirs[SP_MOST_MECHANISMS];
    pair_up(plan, before, axis, heirs);
    for (int k = 0; k < plan->points[before].mechanism_count; k++) {
        const int branch = plan->points[before].mechanisms[k].branch;
        if (heirs[k] >= 0 && own->mechanisms[heirs[k]].branch < 0 && !on_branch(own, branch))
            own->mechanisms[heirs[k]].branch = branch;
    }
}

// Where the axes disagree, the first decides.
void sp_branches_number(sp_plan *plan) {
    for (int point = 0, branches = 0; point >= 0; point = sp_axes_after(plan->axes, point)) {
        sp_sweep_point *own = &plan->points[point];
        for (int k = 0; k < own->mechanism_count; k++)
            own->mechanisms[k].branch = -1;
        for (int axis = 0; axis < plan->axes->count; axis++)
            inherit(plan, point, axis);
        for (int k = 0; k < own->mechanism_count; k++)
            if (own->mechanisms[k].branch < 0)
                own->mechanisms[k].branch = branches++;
    }
}

bool sp_branch_changes(const sp_plan *plan, int point, int axis, sp_change_of_branch *change) {
    const int other = sp_axes_neighbour(plan->axes, point, 2 * axis + 1);
    if (other < 0 || plan->points[point].mechanism_count == 0 || plan->points[other].mechanism_count == 0)
        return false;
    const sp_point_mechanism *own = plan->points[point].mechanisms, *next = plan->points[other].mechanisms;
    const sp_axis *line = &plan->axes->axes[axis];
    int heirs[SP_MOST_MECHANISMS];
    pair_up(plan, point, axis, heirs);
    *change = (sp_change_of_branch){own, next, NAN};
    for (int k = 1; k < plan->points[point].mechanism_count && heirs[0] > 0; k++)
        if (heirs[k] == 0) { // the gap between the two branches is taken as linear
            const double here = own[k].forward - own->forward, there = next[heirs[0]].forward - next->forward;
            change->value = (there * sp_axis_value(line, point) + here * sp_axis_value(line, other)) / (here + there);
        }
    return heirs[0] != 0;
}
