// The orbit is followed without damping, dm/dt = gamma m x g, and damping takes alpha |g| |dm| from it, to first order.
// What it has put into spin waves is missing too when it nears a saddle, though it may get that back in a later round.
// So the loss is the least sum of the two at any approach.
#include "solve/rate/nearby/turnover.h"

#include "base/constants.h"
#include "solve/device/precondition.h"
#include "solve/eigen/motion.h"
#include "solve/stationary/stability.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_integration.h>

enum { MOST_STEPS = 1000, NODES = 96 };
static const double PUSH = 0.01;     // radians: the largest turn of a spin from the saddle to the orbit's start
static const double LEFT = 0.25;     // radians: the same once it has left
static const double STEP_TURN = 0.1; // radians: the same in one step
static const double FLAT = 0.01;     // of enough_J: what a flat saddle's parabola falls by, at most, within a radian

enum { SADDLE, MODE, GAMMA, ALPHA, STATE, STAGE, FIELD, GRADIENT, SMOOTH, RATE, MEAN_RATE, TURNED, SCRATCH, PRODUCT };

typedef struct {
    sp_solver *solver;
    void *at[SP_FIELDS_FOR_ORBIT];
    double along, across; // tesla: the sizes of the curvatures along the mode e, and along m x e
    double cutoff;        // tesla; 0 for none
    double gain;          // that `smooth` leaves out, and GAMMA holds twice
    double longest_step;  // seconds
} orbit;

// On a fine mesh the shortest waves would set the time step, though they take no part. So the orbit follows
// dm/dt = P gamma m x P g, with P = cutoff / (cutoff + L). That still conserves the energy, and leaves smooth motion as
// it is, while no wave is faster than a quarter of the cutoff. The cutoff lies well above the orbit's own curvatures,
// and is high enough that the shortest wave, at cutoff^2 / L, is not slower than the orbit.
static void choose_cutoff(orbit *o) {
    const sp_scales *scales = &o->solver->scales;
    const sp_hamiltonian *h = &o->solver->problem->hamiltonian;
    const double above_orbit = fmax(4 * scales->physical, fmax(32 * o->along, 8 * o->across));
    const double cutoff = fmax(above_orbit, sqrt(scales->exchange_max * scales->physical) / 2);
    o->cutoff = 2 * cutoff < scales->exchange_max ? cutoff : 0;
    o->gain = o->cutoff > 0 ? o->cutoff : 1;
    sp_field_scale(o->solver, o->at[GAMMA], o->gain * o->gain);
    const double fastest = o->cutoff > 0 ? 2 * scales->physical + cutoff / 4 : scales->stiffest;
    o->longest_step = INFINITY;
    for (const sp_kind *kind = h->kinds; kind < h->kinds + h->kind_count; kind++)
        if (sp_kind_can_move(kind))
            o->longest_step = fmin(o->longest_step, 2 / (kind->gamma * fastest)); // stable up to 2.8
}

// out = P in / gain, at the state m.
static void smooth(const orbit *o, void *out, const void *in, const void *m) {
    if (o->cutoff == 0) {
        sp_field_copy(o->solver, out, SP_DOUBLE, in, SP_DOUBLE);
        return;
    }
    const double shift = sp_precondition_shift(o->solver);
    const sp_precondition_job job = {out, o->at[SCRATCH], in, m, .stiffening = o->cutoff - shift};
    sp_invert_exchange(o->solver, SP_DOUBLE, 1.5, &job); // to 10%
}

// Fills FIELD, GRADIENT, SMOOTH and RATE with B, g, P g / gain and dm/dt.
static void find_rate(const orbit *o, const void *m) {
    const sp_evaluate_job job = sp_evaluate_job_for(o->solver, m, o->at[GRADIENT], o->at[FIELD]);
    sp_evaluate(o->solver, SP_DOUBLE, &job, 1, NULL);
    smooth(o, o->at[SMOOTH], o->at[GRADIENT], m);
    sp_turn(o->solver, SP_DOUBLE, &(sp_turn_job){o->at[TURNED], m, o->at[SMOOTH], .factors = o->at[GAMMA]}, 1);
    smooth(o, o->at[RATE], o->at[TURNED], m);
}

// The classical step of Runge and Kutta. The rate at the state is known before it, and after.
static void take_step(const orbit *o, double span) {
    static const double PARTS[] = {0.5, 0.5, 1}, WEIGHTS[] = {1. / 3, 1. / 3, 1. / 6};
    void *state = o->at[STATE], *rate = o->at[RATE], *mean = o->at[MEAN_RATE];
    sp_sum(o->solver, SP_DOUBLE, &(sp_sum_job){.out = mean, .in = {rate}, .weight = {1. / 6}}, 1, NULL);
    for (int k = 0; k < 3; k++) {
        sp_move(o->solver, SP_DOUBLE, &(sp_move_job){o->at[STAGE], state, {rate}, {PARTS[k] * span}}, 1);
        find_rate(o, o->at[STAGE]);
        sp_sum(o->solver, SP_DOUBLE, &(sp_sum_job){.out = mean, .in = {mean, rate}, .weight = {1, WEIGHTS[k]}}, 1,
               NULL);
    }
    sp_move(o->solver, SP_DOUBLE, &(sp_move_job){state, state, {mean}, {span}}, 1);
    find_rate(o, state);
}

typedef struct {
    double power;     // that damping takes
    double slope;     // |P g|, in tesla
    double turn_rate; // of the fastest spin
    double turn;      // of the spin that is farthest from the saddle
} reading;

static reading read_orbit(const orbit *o) {
    const sp_sum_job sums[] = {{.in = {o->at[SMOOTH]}, .weight = {o->gain}}, {.in = {o->at[RATE]}, .weight = {1}}};
    sp_norm norms[2] = {0};
    sp_sum(o->solver, SP_DOUBLE, sums, 2, norms);
    sp_turn(o->solver, SP_DOUBLE, &(sp_turn_job){o->at[TURNED], o->at[STATE], o->at[GRADIENT], .factors = o->at[ALPHA]},
            1);
    double power = 0;
    sp_gram(o->solver, SP_DOUBLE, &(sp_gram_job){o->at[TURNED], o->at[RATE]}, 1, 1, 1, &power);
    const sp_gap gap = sp_gap_between(o->solver, o->at[SADDLE], o->at[STATE], NULL);
    return (reading){power, sqrt(norms[0].squared), sqrt(norms[1].max_site_squared), gap.max_angle};
}

// With a saddle's energy but not at the saddle, a state has W in the stable modes and lacks W along the unstable one.
// Then |g|^3 / (4 |H g|) is W if their curvatures are alike, and at least W / 2 if they are not.
static double energy_in_waves(const orbit *o, double slope) {
    const sp_hessian_job product = {o->at[STATE], o->at[FIELD], o->at[SMOOTH], o->at[TURNED]};
    sp_hessian(o->solver, SP_DOUBLE, &product, 1);
    smooth(o, o->at[PRODUCT], product.out, o->at[STATE]);
    return pow(slope, 3) / (4 * o->gain * o->gain * sqrt(sp_field_dot(o->solver, o->at[PRODUCT], o->at[PRODUCT])));
}

// An orbit that is too slow to be followed round is taken for a biaxial spin's or a wall's, whose angle across the mode
// makes half a turn. With a gradient of G sin(angle), that loses 2 alpha G in all, and sin^2(angle / 2) of that at
// first.
// Before it has left the saddle, the push still shows. G then follows from the curvatures, and alpha from the start.
static double estimate_loss(const orbit *o, reading start, double damped, double turn) {
    return turn > LEFT ? damped * (1 + o->across / o->along) / pow(sin(turn / 2), 2)
                       : 2 * start.power / (start.turn_rate * PUSH) * sqrt(o->across / o->along);
}

// From the saddle, pushed by so much along its mode. It nears a saddle when, having left, it slows down by more
// than the waves that the push has made could explain. An approach that is under way may take as many steps more.
static double orbit_loss(const orbit *o, double push, double enough) {
    sp_move(o->solver, SP_DOUBLE, &(sp_move_job){o->at[STATE], o->at[SADDLE], {o->at[MODE]}, {push}}, 1);
    find_rate(o, o->at[STATE]);
    const reading start = read_orbit(o);
    reading now = start;
    const double of_push = energy_in_waves(o, now.slope);
    double damped = 0, least = INFINITY, steepest = now.slope, farthest = now.turn;
    bool nearing = false;
    for (int step = 0; step < (nearing ? 2 : 1) * MOST_STEPS && sp_solver_poll(o->solver); step++) {
        const double span = fmin(o->longest_step, STEP_TURN / now.turn_rate), last_power = now.power;
        take_step(o, span);
        now = read_orbit(o);
        damped += span * (last_power + now.power) / 2;
        steepest = fmax(steepest, now.slope);
        farthest = fmax(farthest, now.turn);
        const bool has_left = farthest > LEFT, has_slowed = has_left && now.slope < 0.8 * steepest - 4 * start.slope;
        const double loss = has_slowed ? damped + fmax(energy_in_waves(o, now.slope) - of_push, 0) : INFINITY;
        nearing = loss < least;
        least = fmin(least, loss);
        if (!(damped < fmin(least, enough)))
            return least;
        if (has_left && steepest < hypot(1, 2.2 * farthest) * start.slope)
            break; // it keeps its height, and so runs round a ridge
    }
    return isinf(least) ? estimate_loss(o, start, damped, farthest) : least;
}

// Gives the mode unit length, and turns it towards `ahead`. Returns its largest vector on any site.
static double upload_saddle(const orbit *o, const double *saddle, const double *mode, const double *behind,
                            const double *ahead) {
    sp_upload(o->solver, o->at[SADDLE], saddle);
    sp_upload(o->solver, o->at[MODE], mode);
    sp_upload(o->solver, o->at[STATE], behind);
    sp_upload(o->solver, o->at[STAGE], ahead);
    const sp_tangent_job tangent = {o->at[STATE], o->at[SADDLE], o->at[STAGE], o->at[TURNED], 1, 1};
    sp_tangent(o->solver, SP_DOUBLE, &tangent, 1, NULL);
    sp_field_scale(o->solver, o->at[MODE], copysign(1, sp_field_dot(o->solver, o->at[MODE], tangent.out)));
    return sp_field_normalise(o->solver, o->at[MODE], o->at[SADDLE]);
}

static double curvature_along(const orbit *o, const void *v) {
    sp_hessian(o->solver, SP_DOUBLE, &(sp_hessian_job){o->at[SADDLE], o->at[FIELD], v, o->at[PRODUCT]}, 1);
    return sp_field_dot(o->solver, v, o->at[PRODUCT]) / sp_field_dot(o->solver, v, v);
}

static void find_curvatures(orbit *o) {
    const sp_evaluate_job job = sp_evaluate_job_for(o->solver, o->at[SADDLE], o->at[GRADIENT], o->at[FIELD]);
    sp_evaluate(o->solver, SP_DOUBLE, &job, 1, NULL);
    sp_turn(o->solver, SP_DOUBLE, &(sp_turn_job){o->at[TURNED], o->at[SADDLE], o->at[MODE], .factors = o->at[GAMMA]},
            1);
    o->along = fmax(-curvature_along(o, o->at[MODE]), 0);
    o->across = fmax(curvature_along(o, o->at[TURNED]), 0);
}

static double alpha_of(const sp_kind *kind) {
    return fmax(kind->alpha, 0);
}

static orbit orbit_in(sp_solver *solver, const sp_block *fields) {
    orbit o = {.solver = solver};
    for (int k = 0; k < fields->count; k++)
        o.at[k] = sp_block_field(fields, k);
    sp_upload_turn_factors(solver, o.at[GAMMA], NULL, sp_gamma_of);
    sp_upload_turn_factors(solver, o.at[ALPHA], NULL, alpha_of);
    return o;
}

double sp_orbit_loss(sp_solver *solver, const double *saddle, const double *mode, const double *behind,
                     const double *ahead, double enough_J) {
    const double unit_J = solver->problem->hamiltonian.mean_moment, enough = enough_J / unit_J;
    sp_block fields = sp_block_allocate(solver, SP_DOUBLE, SP_FIELDS_FOR_ORBIT);
    orbit o = orbit_in(solver, &fields);
    const double peak = upload_saddle(&o, saddle, mode, behind, ahead);
    find_curvatures(&o);
    choose_cutoff(&o);
    const bool curved = sp_mode_change(o.along, peak) > fmin(FLAT * enough, sp_barrier_guess(solver));
    const double loss = curved ? orbit_loss(&o, PUSH / peak, enough) : INFINITY;
    sp_block_release(solver, &fields);
    return unit_J * loss;
}

double sp_orbit_loss_from_brink(sp_solver *solver, const double *brink, const double *way_on, double enough_J) {
    const double unit_J = solver->problem->hamiltonian.mean_moment;
    sp_block fields = sp_block_allocate(solver, SP_DOUBLE, SP_FIELDS_FOR_ORBIT);
    orbit o = orbit_in(solver, &fields);
    sp_upload(solver, o.at[SADDLE], brink);
    sp_upload(solver, o.at[MODE], way_on);
    const double peak = sp_field_normalise(solver, o.at[MODE], o.at[SADDLE]);
    find_curvatures(&o);
    choose_cutoff(&o);
    const double loss = o.along > 0 ? orbit_loss(&o, PUSH / peak, enough_J / unit_J) : INFINITY;
    sp_block_release(solver, &fields);
    return unit_J * loss;
}

// ln A(x) = 1 / pi int_0^inf ln(1 - exp(-x (t^2 + 1/4))) / (t^2 + 1/4) dt, with t = sinh(u) / 2.
static double depopulation_integrand(double u, void *loss) {
    return 2 / SP_PI * log(-expm1(-*(const double *)loss * cosh(u) * cosh(u) / 4)) / cosh(u);
}

static double log_depopulation(double loss) {
    gsl_integration_glfixed_table *rule = gsl_integration_glfixed_table_alloc(NODES); // one of GSL's constants
    const double end = fmin(asinh(sqrt(160 / loss)), 30); // where the integrand has fallen to 1e-10 or less
    const double integral = gsl_integration_glfixed(&(gsl_function){depopulation_integrand, &loss}, 0, end, rule);
    gsl_integration_glfixed_table_free(rule);
    return integral;
}

double sp_turnover_factor(double loss_before, double loss_after) {
    if (loss_before == 0 || loss_after == 0)
        return 0;
    return exp(log_depopulation(loss_before) + log_depopulation(loss_after) -
               log_depopulation(loss_before + loss_after));
}
