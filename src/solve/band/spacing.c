// Images are spaced evenly in a measure that is half distance and half the largest turn of any one spin. The second
// half draws images to where few spins do much, as when a skyrmion's core flips.
#include "solve/band/spacing.h"

#include "solve/device/fourth.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// An adaptive chain has enough images that no spin turns further than this between two of them, on average.
static const double MAX_TURN = 1.0;
// An image within this part of a spacing from where it should be stays, and keeps its energy and history.
static const double NEAR_ENOUGH = 0.2;

// The images from one that is not free to the next.
typedef struct {
    int first, gaps, planned;
    bool open, between_minima;
    double measure, turn;
    double widest, narrowest;
} stretch;

static int find_stretches(const sp_chain *chain, double *measures, stretch *stretches) {
    double length = 1e-300, turn = 1e-300;
    for (int k = 0; k + 1 < chain->count; k++) {
        length += chain->images[k].gap.length;
        turn += chain->images[k].gap.max_angle;
    }
    int count = 0;
    bool open = false;
    for (int k = 0; k + 1 < chain->count; k++) {
        const sp_image *image = &chain->images[k];
        open = image->role == SP_MINIMUM ? !image->joined && image->standing != SP_UNREFINED_WAY : open;
        if (k == 0 || image->role != SP_FREE)
            stretches[count++] = (stretch){.first = k, .open = open, .narrowest = INFINITY};
        stretch *s = &stretches[count - 1];
        measures[k] = (image->gap.length / length + image->gap.max_angle / turn) / 2 + 1e-12;
        s->gaps++;
        s->between_minima = chain->images[s->first].role == SP_MINIMUM && image[1].role == SP_MINIMUM;
        s->measure += measures[k];
        s->turn += image->gap.max_angle;
        s->widest = fmax(s->widest, measures[k]);
        s->narrowest = fmin(s->narrowest, measures[k]);
    }
    return count;
}

// Shares out the gaps by measure, with a bonus that keeps a short stretch from going without.
static void plan(stretch *stretches, int count, sp_spacing spacing) {
    int total = 0;
    double turn = 0;
    for (int k = 0; k < count; k++)
        turn += stretches[k].turn;
    const double max_turn = fmax(MAX_TURN, turn / (spacing.images + SP_MOST_ADDED));
    for (int k = 0; k < count; k++) {
        // Until its saddle is found, a stretch gets the images that takes, whatever the number asked for.
        const stretch *s = &stretches[k];
        const int needed = s->open ? (int)fmax(spacing.open_gaps, 1 + s->between_minima) : 1;
        stretches[k].planned =
            spacing.adaptive ? (int)fmax(fmax(needed, 2 + s->open), ceil(s->turn / max_turn)) : needed;
        total += stretches[k].planned;
    }
    for (; count > 0 && total < spacing.images - 1; total++) {
        stretch *neediest = stretches;
        for (stretch *s = stretches; s < stretches + count; s++)
            if ((s->measure + 0.25 / count) / s->planned > (neediest->measure + 0.25 / count) / neediest->planned)
                neediest = s;
        neediest->planned++;
    }
}

static bool is_uneven(const stretch *s, double slack) {
    const double mean = s->measure / s->gaps;
    return s->widest > 1.6 * slack * mean || s->narrowest < 0.4 / slack * mean ||
           s->planned > 1.3 * slack * s->gaps + 1;
}

// An image of the new chain: an old one, or a point in the gap after one.
typedef struct {
    int old;
    double fraction;
    bool kept;
} place;

static int find_places(const stretch *s, const double *measures, place *places) {
    const double spacing = s->measure / s->planned;
    places[0] = (place){s->first, 0, true};
    double passed = 0;
    for (int k = 1, old = s->first; k < s->planned; k++) {
        while (old + 1 < s->first + s->gaps && passed + measures[old] < k * spacing)
            passed += measures[old++];
        const double behind = k * spacing - passed, ahead = measures[old] - behind;
        const int nearest = behind < ahead ? old : old + 1;
        if (fmin(behind, ahead) < NEAR_ENOUGH * spacing && nearest > s->first && nearest < s->first + s->gaps)
            places[k] = (place){nearest, 0, true};
        else
            places[k] = (place){old, fmin(1, behind / measures[old]), false};
    }
    return s->planned;
}

// New states go into the spare state of a minimiser, so every old state can still be read while they are written.
// A new image takes over the minimiser of the nearest old one if it can, since its history then still holds.
static void rebuild(sp_solver *solver, sp_chain *chain, const place *places, int count, sp_image *images) {
    bool claimed[chain->count], inherited[count];
    memset(claimed, 0, sizeof claimed);
    for (int k = 0; k < count; k++)
        claimed[places[k].old] |= places[k].kept;
    for (int k = 0; k < count; k++) {
        const int nearest = places[k].old + (places[k].fraction > 0.5);
        inherited[k] = places[k].kept || !claimed[nearest];
        claimed[nearest] = true;
        if (inherited[k])
            images[k] = chain->images[nearest];
    }
    sp_interpolate_job jobs[count];
    int moved = 0;
    for (int k = 0, unclaimed = 0; k < count; k++) {
        while (unclaimed < chain->count && claimed[unclaimed])
            unclaimed++;
        if (!inherited[k] && unclaimed < chain->count) {
            images[k] = chain->images[unclaimed];
            claimed[unclaimed] = true;
        } else if (!inherited[k]) {
            images[k] = (sp_image){.minimiser = sp_chain_take(solver, chain)};
        }
        images[k].settled = false;
        if (places[k].kept)
            continue;
        const sp_image *before = &chain->images[places[k].old];
        jobs[moved++] = (sp_interpolate_job){sp_minimiser_next_state(&images[k].minimiser),
                                             sp_minimiser_state(&before[0].minimiser),
                                             sp_minimiser_state(&before[1].minimiser), places[k].fraction};
        sp_minimiser_jump(&images[k].minimiser, !inherited[k]);
    }
    sp_interpolate(solver, chain->precision, jobs, moved);
    if (sp_solver_failed(solver))
        return;
    for (int k = 0; k < chain->count; k++)
        if (!claimed[k])
            sp_chain_give_back(chain, &chain->images[k].minimiser);
    memcpy(chain->images, images, count * sizeof *images);
    chain->count = count;
}

void sp_chain_mend_fourth(sp_solver *solver, sp_chain *chain, bool seed) {
    if (!solver->problem->grid.has_fourth)
        return;
    sp_block state = sp_block_allocate(solver, SP_DOUBLE, 1);
    for (int k = 0; k < chain->count; k++) {
        if (sp_image_is_fixed(&chain->images[k]))
            continue;
        sp_chain_get(solver, chain, k, state.memory);
        if (seed)
            sp_seed(solver, state.memory);
        if (seed || sp_fold(solver, state.memory, state.memory, NULL)) {
            sp_minimiser_place(solver, &chain->images[k].minimiser, state.memory, SP_DOUBLE);
            sp_chain_disturb(chain, k);
        }
    }
    sp_block_release(solver, &state);
}

bool sp_chain_space(sp_solver *solver, sp_chain *chain, sp_spacing spacing) {
    double measures[chain->count];
    stretch stretches[chain->count];
    const int stretch_count = find_stretches(chain, measures, stretches);
    plan(stretches, stretch_count, spacing);
    bool uneven = spacing.slack == 0;
    int count = 1;
    for (int k = 0; k < stretch_count; k++) {
        uneven = uneven || is_uneven(&stretches[k], spacing.slack);
        count += stretches[k].planned;
    }
    if (!uneven)
        return false;

    sp_chain_mend_fourth(solver, chain, false);
    place places[count];
    for (int k = 0, placed = 0; k < stretch_count; k++)
        placed += find_places(&stretches[k], measures, places + placed);
    places[count - 1] = (place){chain->count - 1, 0, true};
    sp_image *images = sp_solver_allocate(solver, count, sizeof *images);
    if (images)
        rebuild(solver, chain, places, count, images);
    free(images);
    return true;
}
