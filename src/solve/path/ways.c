#include "solve/path/ways.h"

#include <math.h>

enum { PARTS = 4, MOST_STEPS = 12 };
static const double FINEST_STEP = 0.02; // of a gap
// Radians. A gap that still rises above the top when it is this short has a ridge in it.
static const double SHORTEST = 0.2;

double sp_top_saddle_energy(const sp_chain *chain) {
    double top = -INFINITY;
    for (const sp_image *image = chain->images; image < chain->images + chain->count; image++)
        top = image->role == SP_SADDLE ? fmax(top, image->point.energy) : top;
    return top;
}

double sp_top_of_way(const sp_chain *chain, int first) {
    return chain->images[sp_chain_highest(chain, first, sp_chain_next_minimum(chain, first, 1))].minimiser.energy;
}

int sp_highest_open_way(const sp_chain *chain, double level, double top) {
    int way = -1;
    double highest = -INFINITY;
    for (int first = 0, last = 0; first + 1 < chain->count; first = last) {
        const sp_image *minimum = &chain->images[first];
        last = sp_chain_next_minimum(chain, first, 1);
        const double energy = sp_top_of_way(chain, first);
        const bool counts =
            minimum->standing == SP_DECISIVE_WAY || energy > (minimum->standing == SP_UNREFINED_WAY ? top : level);
        if (!minimum->joined && counts && energy > highest) {
            highest = energy;
            way = first;
        }
    }
    return way;
}

static double energy_on_geodesic(sp_solver *solver, sp_interpolate_job job, double fraction) {
    job.fraction = fraction;
    sp_interpolate(solver, SP_DOUBLE, &job, 1);
    const sp_evaluation evaluation = sp_evaluate_one(solver, job.out);
    return sp_energy_of(&evaluation);
}

// Moves the job to the highest point of its geodesic, which leads from an image to the next, and returns the energy
// there, with what may hide beside the highest sample. The samples close in while that could reach the top.
static double find_peak(sp_solver *solver, sp_interpolate_job *job, const sp_image *image, double top) {
    double energies[PARTS + 1] = {image[0].minimiser.energy, [PARTS] = image[1].minimiser.energy};
    for (double start = 0, step = 1.0 / PARTS;;) {
        int peak = 0;
        for (int k = 1; k <= PARTS; k++) {
            energies[k] = k < PARTS ? energy_on_geodesic(solver, *job, start + k * step) : energies[k];
            peak = energies[k] > energies[peak] ? k : peak;
        }
        job->fraction = start + peak * step;
        const int left = (int)sp_clamp(peak - 1, 0, PARTS - 2), right = left + 2;
        const double hidden = (energies[peak] - fmin(energies[left], energies[right])) / 4;
        if (energies[peak] > top || !(energies[peak] + hidden > top))
            return energies[peak] + hidden;
        if (step < FINEST_STEP)
            return top;
        energies[0] = energies[left];
        energies[PARTS] = energies[right];
        start += left * step;
        step *= 2.0 / PARTS;
    }
}

double sp_peak_of_gap(sp_solver *solver, const sp_chain *chain, int index, void *state, void *tangent) {
    sp_block fields = sp_block_allocate(solver, SP_DOUBLE, 3);
    sp_interpolate_job job = {state ? state : fields.memory, sp_block_field(&fields, 1), sp_block_field(&fields, 2), 0};
    for (int k = 0; k < 2; k++)
        sp_chain_get(solver, chain, index + k, sp_block_field(&fields, 1 + k));
    const double peak = find_peak(solver, &job, &chain->images[index], INFINITY);
    if (state) {
        sp_interpolate(solver, SP_DOUBLE, &job, 1);
        sp_tangent(solver, SP_DOUBLE, &(sp_tangent_job){job.a, state, job.b, tangent, 1, 1}, 1, NULL);
    }
    sp_block_release(solver, &fields);
    return peak;
}

// The geodesic between two images cuts across the valley's walls. If it rises above the top, its highest point is
// relaxed across it, and becomes an image once it is below.
static sp_gap_verdict check_gap(sp_solver *solver, sp_chain *chain, int index, double top, int steps,
                                const sp_block *fields) {
    sp_minimiser minimiser = sp_minimiser_in(fields, 0, 2), *one = &minimiser;
    void *from = sp_block_field(fields, fields->count - 2), *to = sp_block_field(fields, fields->count - 1);
    sp_chain_get(solver, chain, index, from);
    sp_chain_get(solver, chain, index + 1, to);
    sp_interpolate_job job = {sp_minimiser_state(one), from, to, 0};
    chain->images[index].peak = find_peak(solver, &job, &chain->images[index], top);
    if (chain->images[index].peak <= top)
        return SP_STAYS_BELOW;
    sp_interpolate(solver, SP_DOUBLE, &job, 1);
    minimiser.has_axis = true;
    for (int step = 0; step < steps && sp_solver_running(solver); step++) {
        sp_tangent(solver, SP_DOUBLE,
                   &(sp_tangent_job){from, sp_minimiser_state(one), to, sp_minimiser_axis(one), 1, 1}, 1, NULL);
        sp_minimisers_evaluate(solver, &one, 1);
        if (minimiser.energy <= top && minimiser.trial.state != SP_REJECTED && sp_solver_running(solver)) {
            sp_chain_insert(solver, chain, index + 1, sp_minimiser_state(one), SP_DOUBLE);
            sp_chain_evaluate(solver, chain);
            chain->images[index].gap = sp_gap_between(solver, from, sp_minimiser_state(one), NULL);
            chain->images[index + 1].gap = sp_gap_between(solver, sp_minimiser_state(one), to, NULL);
            return SP_SPLIT;
        }
        sp_minimisers_update_gradients(solver, &one, 1);
        sp_minimisers_find_directions(solver, &one, 1);
        sp_minimisers_step(solver, &one, 1);
    }
    return SP_RISES_ABOVE;
}

sp_gap_verdict sp_check_open_ways(sp_solver *solver, sp_chain *chain, double top, int *checked) {
    sp_block fields = sp_block_allocate(solver, SP_DOUBLE, sp_minimiser_field_count(2) + 2);
    sp_gap_verdict verdict = SP_STAYS_BELOW;
    int k = *checked;
    for (; k + 1 < chain->count && verdict == SP_STAYS_BELOW; k += verdict == SP_STAYS_BELOW) {
        sp_image *minimum = &chain->images[sp_chain_next_minimum(chain, k + 1, -1)];
        if (minimum->joined)
            continue;
        const bool hopeless = fmax(chain->images[k].minimiser.energy, chain->images[k + 1].minimiser.energy) > top ||
                              chain->images[k].gap.max_angle < SHORTEST;
        verdict = check_gap(solver, chain, k, top, hopeless ? 0 : MOST_STEPS, &fields);
        if (verdict == SP_RISES_ABOVE && sp_solver_running(solver))
            minimum->standing = SP_DECISIVE_WAY;
    }
    sp_block_release(solver, &fields);
    if (verdict != SP_SPLIT && sp_solver_running(solver)) // for all new images at once
        sp_chain_find_tangents(solver, chain);
    if (verdict == SP_SPLIT || sp_solver_running(solver))
        *checked = verdict == SP_SPLIT ? k : 0;
    return verdict;
}
