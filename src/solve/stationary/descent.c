#include "solve/stationary/descent.h"

#include "solve/device/fourth.h"
#include "solve/device/together.h"

#include <math.h>

enum { MAX_PUSHES = 6 };
enum { HOPS_A_SITE = 2 }; // on a plateau; a texture so small that it takes more is pinned
enum { PATIENCE = 200 };  // iterations, after which a descent that crawls follows its valley
// A ripple is at most this part as high as its parabola is one period on.
static const double RIPPLE = 0.1;
// A state that slides on and on at full stride may stride by this part of that way, up to so many radians.
static const double STRIDE_OF_SLIDE = 5e-3, LONGEST_STRIDE = 0.2;
// Radians, after which a descent may hop down a gentle slope: one that falls by under so many flat ways in a hop.
static const double LONG_WAY = 20, GENTLE = 3;

typedef struct {
    sp_solver *solver;
    const sp_known *known;
    const sp_point *saddle;
    double barrier, height;
    sp_descent *descent;
    void *last_rest;
    double rest_energy;
    int iterations, hops;
    int idle_hops;   // on a plateau, which took it no further from the saddle
    double furthest; // than this
    bool trapped;
    double lowest, ripple;    // the energy so far, and the height of a ripple that has the saddle's curvature
    double turn, turn_a_mark; // of spins since the last state of the trail, and between two of them
    double way, slide;        // their turn in all, and since a step last fell short
} fall;

// A full trail drops every other state.
static void mark_trail(fall *f, const void *m) {
    sp_descent *descent = f->descent;
    if (descent->trail_count == SP_MAX_TRAIL) {
        for (int k = 0; k < SP_MAX_TRAIL / 2; k++) {
            sp_block_release(f->solver, &descent->trail[2 * k]);
            descent->trail[k] = descent->trail[2 * k + 1];
        }
        descent->trail_count /= 2;
        f->turn_a_mark *= 2;
    }
    sp_block *mark = &descent->trail[descent->trail_count++];
    *mark = sp_block_allocate(f->solver, f->known->precision, 1);
    sp_field_copy(f->solver, mark->memory, mark->precision, m, SP_DOUBLE);
    f->turn = 0;
}

// A state that is level with a known minimum may also lie a little way along its two softest modes.
int sp_known_minimum(sp_solver *solver, const sp_known *known, const sp_point *saddle, double barrier,
                     const sp_point *point) {
    for (int k = 0; k < known->count; k++) {
        const sp_minimum *minimum = &known->minima[k];
        if (!minimum->point)
            continue;
        const double above = fabs(point->energy - minimum->point->energy), flat = SP_FLAT * barrier;
        if (above > SP_SAME_MINIMUM_ENERGY * (saddle->energy - minimum->point->energy))
            continue;
        const sp_gap gap = sp_gap_between(solver, point->m, minimum->point->m, NULL);
        const double parabola = fmax(fabs(minimum->spectrum->changes[0]), fabs(minimum->spectrum->changes[1]));
        const bool level = above < flat && minimum->spectrum->count > 0 && gap.max_angle < SP_A_CELL_AWAY &&
                           RIPPLE * parabola * gap.max_angle * gap.max_angle < flat;
        if (level ||
            gap.length < SP_SAME_MINIMUM_DISTANCE * sp_gap_between(solver, saddle->m, minimum->point->m, NULL).length)
            return k;
    }
    return SP_NEW_MINIMUM;
}

// The ground is level with the saddle, and nowhere rises by more than is flat, not even on a ripple like the saddle's,
// which a hop would pass unseen.
static bool is_on_plateau(const fall *f, double energy) {
    return !f->trapped && fabs(f->saddle->energy - energy) < SP_FLAT * f->height &&
           energy + f->ripple - f->lowest < SP_FLAT * f->barrier;
}

static void note_rest(fall *f, const sp_minimiser *minimiser) {
    sp_field_copy(f->solver, f->last_rest, SP_DOUBLE, sp_minimiser_state(minimiser), SP_DOUBLE);
    f->rest_energy = minimiser->energy;
}

// On a plateau, such as a wall's in a long wire, there is no slope to fall down. The state then hops on, the way that
// it has come.
static bool hop(fall *f, sp_minimiser *minimiser) {
    void *m = sp_minimiser_state(minimiser), *back = sp_minimiser_extra(minimiser);
    const double turn = sp_gap_between(f->solver, m, f->last_rest, back).max_angle;
    if (f->hops++ > 0 && turn < SP_PUSH / 10) // the last hop slid back, so this is a minimum after all
        return false;
    const sp_move_job job = {sp_minimiser_next_state(minimiser), m, {back}, {-SP_PUSH / (turn + 1e-300)}};
    note_rest(f, minimiser);
    sp_move(f->solver, SP_DOUBLE, &job, 1);
    sp_minimiser_jump(minimiser, true);
    f->turn += SP_PUSH;
    return true;
}

// Down a long and gentle slope, steps only crawl, since the valley bends. Hops are faster, and a ripple that has not
// held the state so far is flat. The first hop that ends higher is taken back. True if the state was moved.
static bool coast(fall *f, sp_minimiser *minimiser) {
    const double flat = SP_FLAT * f->barrier, drop = f->rest_energy - minimiser->energy;
    const bool on_floor = fabs(minimiser->trial.energy - minimiser->energy) < flat / 10;
    if (f->trapped || f->way < LONG_WAY || !on_floor)
        return false;
    const double turn = sp_gap_between(f->solver, sp_minimiser_state(minimiser), f->last_rest, NULL).max_angle;
    if (turn < SP_PUSH / 2)
        return false;
    if (turn > 2 * SP_PUSH || drop > GENTLE * flat) {
        note_rest(f, minimiser);
        return false;
    }
    f->trapped = drop <= 0 || !hop(f, minimiser);
    if (f->trapped)
        sp_minimiser_place(f->solver, minimiser, f->last_rest, SP_DOUBLE);
    return true;
}

static void note_step(fall *f, sp_minimiser *minimiser) {
    const double turn = sp_minimiser_turn(minimiser);
    f->turn += turn;
    f->way += turn;
    f->slide = turn > minimiser->stride / 3 ? f->slide + turn : 0;
    minimiser->max_stride = sp_clamp(STRIDE_OF_SLIDE * f->slide, SP_STRIDE, LONGEST_STRIDE);
}

// A wall gets ever further from the saddle, however its wire bends. A skyrmion does not, but soon crosses the sample.
// Any other plateau is a closed valley of zero modes.
static bool is_out_of_time(const fall *f) {
    const sp_grid *grid = &f->solver->problem->grid;
    const double sites = fmax(grid->cells[0], fmax(grid->cells[1], grid->cells[2])) * sp_grid_sites_per_cell(grid);
    return f->idle_hops > HOPS_A_SITE * (10 + sites) ||
           (f->known->iterations > 0 && f->iterations + f->hops > f->known->iterations);
}

// Stops at a known minimum, or where the torque vanishes.
static sp_flow_order watch_fall(sp_solver *solver, sp_minimiser *minimiser, double torque, void *data) {
    fall *f = data;
    sp_descent *descent = f->descent;
    void *m = sp_minimiser_state(minimiser);
    descent->point = (sp_point){m, minimiser->energy, torque};
    note_step(f, minimiser);
    if (minimiser->trial.state == SP_REJECTED)
        return SP_FLOW_ON;
    const bool at_rest = torque <= sp_stability_tolerance(solver, f->barrier);
    f->lowest = fmin(f->lowest, minimiser->energy);
    const bool on_plateau = is_on_plateau(f, minimiser->energy);
    descent->reached = sp_known_minimum(solver, f->known, f->saddle, f->barrier, &descent->point);
    if (descent->reached == SP_NEW_MINIMUM && (at_rest || f->turn > f->turn_a_mark) &&
        sp_fold(solver, sp_minimiser_next_state(minimiser), m, NULL)) {
        sp_minimiser_jump(minimiser, true);
        return SP_FLOW_FROM_THERE;
    }
    if (descent->reached != SP_NEW_MINIMUM || (at_rest && !on_plateau))
        return SP_FLOW_NO_MORE;
    if (is_out_of_time(f))
        return SP_FLOW_NO_MORE;
    if (f->turn > f->turn_a_mark && minimiser->energy < f->saddle->energy + SP_RESOLUTION * f->barrier)
        mark_trail(f, m);
    if (!on_plateau && coast(f, minimiser))
        return SP_FLOW_FROM_THERE;
    if (!on_plateau)
        return ++f->iterations > PATIENCE ? SP_FLOW_OR_FOLLOW_VALLEY : SP_FLOW_ON;
    sp_minimisers_find_directions(solver, &minimiser, 1);
    if (!at_rest && minimiser->predicted_decrease >= 1e-4 * SP_FLAT * f->height)
        return SP_FLOW_ON;
    const double distance = sp_gap_between(solver, m, f->saddle->m, NULL).length;
    f->idle_hops += distance <= f->furthest;
    f->furthest = fmax(f->furthest, distance);
    f->trapped = !hop(f, minimiser);
    return SP_FLOW_FROM_THERE;
}

static bool descend_from(sp_solver *solver, const sp_known *known, const sp_saddle *saddle, double offset, double peak,
                         double barrier, sp_descent *descent) {
    const int minimiser_fields = sp_minimiser_field_count(solver->memory.search_depth);
    descent->end = sp_block_allocate(solver, SP_DOUBLE, 1);
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, minimiser_fields + 1);
    fall f = {solver,
              known,
              &saddle->point,
              barrier,
              saddle->height,
              descent,
              .last_rest = sp_block_field(&block, minimiser_fields),
              .rest_energy = saddle->point.energy,
              .lowest = saddle->point.energy,
              .ripple = RIPPLE * fabs(saddle->spectrum.changes[saddle->spectrum.path_mode]),
              .turn_a_mark = 0.9};
    sp_minimiser minimiser = sp_minimiser_in(&block, 0, solver->memory.search_depth);
    // The stride starts small, or a step could jump back over the ridge.
    minimiser.stride = 0.3 * fabs(offset) * peak;
    minimiser.stiffening = 2 * fabs(saddle->spectrum.values[saddle->spectrum.path_mode]);
    const sp_move_job start = {sp_minimiser_state(&minimiser), saddle->point.m, {saddle->mode}, {offset}};
    sp_move(solver, SP_DOUBLE, &start, 1);
    sp_field_copy(solver, f.last_rest, SP_DOUBLE, saddle->point.m, SP_DOUBLE);
    sp_verdict verdict = SP_UNSTABLE;
    // Symmetry can bring a fall to rest on another saddle.
    for (int push = 0; push < MAX_PUSHES && verdict == SP_UNSTABLE; push++) {
        if (push > 0) {
            sp_push(solver, sp_minimiser_next_state(&minimiser), sp_minimiser_state(&minimiser), descent->end.memory);
            sp_minimiser_jump(&minimiser, true);
        }
        const int64_t before = solver->evaluations[solver->stage];
        const bool landed = sp_flow(solver, &minimiser, sp_stability_tolerance(solver, barrier), watch_fall, &f);
        descent->evaluations += solver->evaluations[solver->stage] - before;
        if (!landed || is_out_of_time(&f))
            verdict = SP_UNDECIDED;
        else if (descent->reached != SP_NEW_MINIMUM)
            verdict = SP_STABLE;
        else
            verdict =
                sp_stability_check(solver, &descent->point, NULL, barrier, &descent->spectrum, descent->end.memory);
    }
    sp_field_copy(solver, descent->end.memory, SP_DOUBLE, sp_minimiser_state(&minimiser), SP_DOUBLE);
    descent->point.m = descent->end.memory;
    sp_block_release(solver, &block);
    return verdict == SP_STABLE;
}

typedef struct {
    const sp_known *known;
    const sp_saddle *saddle;
    double offset, peak, barrier;
    sp_descent *descents;
    bool failed;
} pair;

static void descend_one_way(sp_solver *solver, int side, void *data) {
    pair *p = data;
    const sp_saddle *saddle = p->saddle;
    // A point that is flat along its mode and level with where that leads lies in a minimum's valley of zero modes.
    const bool flat = saddle->spectrum.changes[saddle->spectrum.path_mode] > -SP_FLAT * p->barrier;
    if (!p->failed && (!descend_from(solver, p->known, saddle, side ? p->offset : -p->offset, p->peak, p->barrier,
                                     &p->descents[side]) ||
                       (flat && saddle->point.energy - p->descents[side].point.energy < SP_FLAT * p->barrier)))
        p->failed = true;
}

bool sp_descend_both_ways(sp_solver *solver, const sp_known *known, const sp_saddle *saddle, double room,
                          double barrier, sp_descent descents[2]) {
    const double curvature = fabs(saddle->spectrum.values[saddle->spectrum.path_mode]) + 1e-300;
    const double peak = sp_field_normalise(solver, saddle->mode, saddle->point.m);
    const double length = fmin(sqrt(0.2 * SP_RESOLUTION * saddle->height / curvature), fmin(0.1 / peak, room / 10));
    descents[0] = descents[1] = (sp_descent){0};
    pair both = {known, saddle, length, peak, barrier, .descents = descents};
    // Only a small sample leaves the device idle, and has memory to spare.
    sp_together(solver, 2, solver->device->stride < 1e5 ? sp_width_for(solver, 80) : 1, descend_one_way, &both);
    return !both.failed;
}

void sp_descent_free(sp_solver *solver, sp_descent *descent) {
    for (int k = 0; k < descent->trail_count; k++)
        sp_block_release(solver, &descent->trail[k]);
    sp_block_release(solver, &descent->end);
}
