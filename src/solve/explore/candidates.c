#include "solve/explore/candidates.h"

#include "base/constants.h"
#include "solve/eigen/modes.h"
#include "solve/guess/carry.h"
#include "solve/guess/fronts.h"

// A front with a vortex relaxes much further than a plain one, so it is tried unless it starts this many times higher.
static const double VORTEX_HANDICAP = 2;
// A mode lies at a soft spot if it is spread over less than this share of the sites that change.
static const double SOFT_SPOT = 0.6;

typedef struct {
    sp_solver *solver;
    sp_candidates *all;
    double energies[2]; // of the ends
    sp_texture texture;
    double width; // of the last front
} maker;

// A short band cannot span a long leg, since the geodesics between its images would leave the path. It gets the part
// around the leg's highest point, which may be next to an end.
static void leave_out_low_parts(maker *m, sp_leg *leg) {
    const double length = 1 - leg->last - leg->first, part = (double)SP_MOST_STEPS / leg->steps;
    if (length <= part)
        return;
    const int samples = (int)ceil(4 * length / part);
    double highest = -INFINITY, place = 0;
    for (int k = 0; k <= samples; k++) {
        const double t = leg->first + length * k / samples, energy = sp_leg_energy(m->solver, leg, t);
        place = energy > highest ? t : place;
        highest = fmax(highest, energy);
    }
    leg->first = sp_clamp(place - part / 2, leg->first, 1 - leg->last - part);
    leg->last = 1 - leg->first - part < 1e-9 ? 0 : 1 - leg->first - part;
}

// Symmetry makes copies of a guess, forwards or backwards, and those have the same energies.
static void add(maker *m, sp_leg leg) {
    sp_candidates *all = m->all;
    if (all->count == SP_MOST_CANDIDATES || leg.steps == 0)
        return;
    double *own = all->profiles[all->count], scale = 0;
    for (int k = 0; k < 3; k++) {
        own[k] = sp_leg_energy(m->solver, &leg, leg.first + (1 - leg.last - leg.first) * (k + 1) / 4);
        scale = fmax(scale, fabs(own[k] - m->energies[0]));
    }
    for (int other = 0; other < all->count; other++)
        for (int backwards = 0; backwards < 2; backwards++) {
            double difference = 0;
            for (int k = 0; k < 3; k++)
                difference = fmax(difference, fabs(own[k] - all->profiles[other][backwards ? 2 - k : k]));
            if (difference < SP_ALIKE * scale)
                return;
        }
    leave_out_low_parts(m, &leg);
    all->legs[all->count++] = leg;
}

static void add_fronts_along(maker *m, sp_vector normal) {
    const sp_change *change = &m->all->change;
    sp_leg plain = sp_flat_front(change, normal, m->width), other = plain;
    double energy = sp_choose_sense(m->solver, &plain, SP_ACROSS, 0.5);
    if (plain.kind == SP_SLAB && sp_choose_sense(m->solver, &other, SP_FIXED, 0.5) < energy) {
        energy = sp_leg_energy(m->solver, &other, 0.5);
        plain = other;
    }
    energy = sp_choose_width(m->solver, &plain, 0.5, energy);
    m->width = plain.width;
    add(m, plain);
    const double base = fmin(energy, (m->energies[0] + m->energies[1]) / 2);
    const bool along_axis = fabs(sp_vector_dot(normal, change->axis)) > 0.9;
    other = plain;
    if (sp_choose_sense(m->solver, &other, along_axis ? SP_CURL : SP_VORTEX, 0.5) - base <
            VORTEX_HANDICAP * (energy - base) &&
        (along_axis || fabs(sp_vector_dot(normal, change->axis)) < 0.1) && sp_is_textured(&other))
        add(m, other);
}

// One that grows from a spot of `from`, or shrinks to one of `to`.
static void add_ball(maker *m, sp_vector centre, void *offsets, bool inwards) {
    const sp_change *change = &m->all->change;
    sp_leg leg = {change, SP_BALL, .normal = {{1, 0, 0}}, centre, offsets, inwards, m->width};
    sp_upload_offsets(m->solver, change, centre, offsets);
    sp_leg_fit(&leg);
    sp_leg radial = leg;
    const double t = inwards ? 0.6 : 0.4, plain = sp_choose_sense(m->solver, &leg, SP_FIXED, t);
    add(m, sp_choose_sense(m->solver, &radial, SP_ACROSS, t) < plain ? radial : leg);
}

static void find_modes(maker *m, int end) {
    sp_solver *solver = m->solver;
    sp_modes modes = sp_modes_open(solver, SP_GUIDING_MODES, 0);
    sp_modes_move_to(solver, &modes, sp_block_field(&m->all->change.fields, SP_CHANGE_FROM + end));
    sp_modes_solve(solver, &modes, 0, 0.03, 1e-3 * solver->scales.local, 5); // rough ones will do
    for (int k = 0; k < modes.count; k++) {
        m->all->guides[end][k] = sp_block_allocate(solver, SP_DOUBLE, 2);
        sp_field_copy(solver, m->all->guides[end][k].memory, SP_DOUBLE, sp_modes_vector(&modes, k), SP_DOUBLE);
    }
    sp_modes_close(solver, &modes);
}

// Where the mode in the scratch is largest, if it is spread over little of the sites that have a weight; otherwise -1.
static int64_t soft_spot(const sp_change *change, bool anywhere) {
    const sp_hamiltonian *h = &change->problem->hamiltonian;
    double total = 0, room = 0, peak = 0;
    int64_t spot = -1;
    for (int64_t site = 0; site < h->sites; site++) {
        const sp_vector v = sp_vector_load(change->scratch, h->sites, site);
        const double weight = anywhere ? sp_site_can_move(h, site) : change->weights[site];
        const double squared = weight * sp_vector_dot(v, v);
        spot = squared > peak ? site : spot;
        peak = fmax(peak, squared);
        total += squared;
        room += weight;
    }
    return total < SOFT_SPOT * peak * room ? spot : -1;
}

// All spins turn the way of the mode or against it. If it lies at a soft spot, a front starts there, and if that is the
// background's softest, a texture collapses there.
static void add_guided_by(maker *m, int end, int mode) {
    const sp_change *change = &m->all->change;
    const sp_grid *grid = &change->problem->grid;
    const sp_block *guide = &m->all->guides[end][mode];
    for (int sense = 0; sense < 2; sense++)
        add(m, (sp_leg){change, SP_ROTATION, 4, .sense = SP_PATTERN, .angle = SP_PI * sense, .pattern = guide->memory});
    sp_download(m->solver, change->scratch, guide->memory);
    const int64_t spot = soft_spot(change, false), softest = soft_spot(change, true);
    if (softest >= 0 && mode == 0 && end != m->texture.end)
        add(m, sp_collapse_at(change, &m->texture, sp_vector_load(change->offsets, grid->sites, softest)));
    if (spot >= 0)
        add_ball(m, sp_grid_offset(grid, (sp_vector){{0}}, spot), sp_block_field(guide, 1), end == 1);
}

void sp_candidates_open(sp_solver *solver, const double *from, const double *to, sp_candidates *candidates) {
    *candidates = (sp_candidates){0};
    if (!sp_change_open(solver, from, to, &candidates->change))
        return;
    const sp_change *change = &candidates->change;
    maker m = {solver, candidates, .width = 2 * change->step};
    for (int end = 0; end < 2; end++)
        m.energies[end] = sp_leg_energy(solver, &(sp_leg){change, .kind = SP_ROTATION}, end);
    sp_find_texture(change, &m.texture);
    sp_vector normals[SP_MOST_NORMALS];
    const int count = sp_front_normals(change, true, normals);
    for (int k = 0; k < count && sp_solver_running(solver); k++) {
        add_fronts_along(&m, normals[k]);
        add(&m, sp_exit_along(change, &m.texture, normals[k]));
    }
    const sp_vector to_vacuum = sp_way_to_vacuum(change);
    add(&m, sp_exit_along(change, &m.texture, to_vacuum));
    add(&m, sp_collapse_at(change, &m.texture, to_vacuum));
    sp_leg unwinding = sp_unwinding_towards(change, (sp_vector){{1, 0, 0}}); // along a mirror plane, as a rule
    add(&m, unwinding);
    unwinding.normal = (sp_vector){{0.28, 0.96, 0}}; // and off any
    add(&m, unwinding);
    // Ends of equal energy are copies, as a rule, and then so are the guesses from their modes.
    const int ends = fabs(m.energies[0] - m.energies[1]) > sp_energy_resolution(solver) ? 2 : 1;
    for (int end = 0; end < ends && sp_solver_running(solver); end++) {
        find_modes(&m, end);
        for (int k = 0; k < SP_GUIDING_MODES && candidates->guides[end][k].memory && sp_solver_running(solver); k++)
            add_guided_by(&m, end, k);
    }
}

void sp_candidates_close(sp_solver *solver, sp_candidates *candidates) {
    sp_change_close(solver, &candidates->change);
    for (int k = 0; k < 2 * SP_GUIDING_MODES; k++)
        sp_block_release(solver, &candidates->guides[k % 2][k / 2]);
}
