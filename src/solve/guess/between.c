#include "solve/guess/between.h"

#include "solve/guess/carry.h"
#include "solve/guess/fronts.h"

// A front must be worth so many steps, of which five lie beyond the sites that change.
enum { LEAST_STEPS = 10 };

double sp_highest_energy(sp_solver *solver, const sp_leg *leg) {
    double highest = -INFINITY;
    for (int k = 1; k < 8; k++)
        highest = fmax(highest, sp_leg_energy(solver, leg, k / 8.0));
    return highest;
}

sp_leg sp_leg_between(sp_solver *solver, const sp_change *change, bool fronts) {
    sp_leg best = sp_carry(change);
    if (best.steps > 1 || !fronts)
        return best.steps > 1 ? best : (sp_leg){0};
    sp_vector normals[SP_MOST_NORMALS];
    best = (sp_leg){change, .kind = SP_ROTATION};
    sp_keep_sense(&best);
    double least = sp_highest_energy(solver, &best);
    for (int k = 0, count = sp_front_normals(change, false, normals); k < count; k++) {
        sp_leg front = sp_flat_front(change, normals[k], 2 * change->step);
        const double energy = sp_keep_sense(&front) ? sp_leg_energy(solver, &front, 0.5)
                                                    : sp_choose_sense(solver, &front, SP_ACROSS, 0.5);
        sp_choose_width(solver, &front, 0.5, energy);
        const double own = front.steps >= LEAST_STEPS ? sp_highest_energy(solver, &front) : INFINITY;
        best = own < least ? front : best;
        least = fmin(least, own);
    }
    return best;
}
