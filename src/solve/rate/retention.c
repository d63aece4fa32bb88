// The mean time until a state is lost, from the master equation on the wells of all routes.
//
// With detailed balance that is a circuit: a well is a capacitor of its partition function Z, and a saddle conducts the
// equilibrium flux over it. Everything here is a logarithm, since weights span more than a double does.
#include "solve/rate/rate.h"

#include "base/constants.h"
#include "solve/rate/nearby/turnover.h"

#include <gsl/gsl_sf_bessel.h>
#include <string.h>

// A well holds the state for good if it takes this part of the lifetime to come back from it.
static const double NOT_SOON = 0.1;
// By this factor the theory has agreed with thermal dynamics; see docs/rates.md.
static const double THEORY = 2;

typedef struct {
    const sp_landscape *landscape;
    sp_direction direction;
    double temperature;
    sp_theory theory;
    int start;       // the well
    double *weights; // of each point: its Z, or its flux
    int *lengths;    // of each route, up to the well in which the state is lost
} circuit;

static const sp_route *route_of(const circuit *c, int path) {
    return &c->landscape->routes[path][c->direction];
}

// Along a periodic mode the energy is a cosine from copy to copy, of the curvature xi in kT per radian squared.
static double mode_width(const sp_landscape *landscape, const sp_harmonic_mode *mode, double temperature) {
    const double tau = sp_tau(landscape, temperature);
    if (mode->floors[0].rows)
        return sp_valley_width(mode->floors, tau) / (mode->spans_region ? mode->copies_along : 1);
    if (!mode->periodic)
        return sp_thermal_width(landscape, mode->eigenvalue_T, temperature);
    const double period = mode->range_rad / mode->copies_along;
    return period * gsl_sf_bessel_I0_scaled(fmax(mode->eigenvalue_T, 0) * pow(period / (2 * SP_PI), 2) / tau);
}

// As in theories.c, but with the integrals along the modes.
static double log_volume(const circuit *c, const sp_harmonic_point *point) {
    double sum = -point->log_determinant / 2;
    for (int k = 0; k < point->mode_count; k++)
        sum += log((k == point->unstable ? 1 : mode_width(c->landscape, &point->modes[k], c->temperature)) /
                   sp_thermal_width(c->landscape, c->landscape->scale_T, c->temperature));
    return sum;
}

// Kramers' flux is the mobility times kT, over the integral of exp(E / kT) across the top.
static double log_speed(const circuit *c, const sp_harmonic_point *saddle) {
    if (c->theory == SP_HTST)
        return log(sp_crossing_speed(c->landscape, saddle, SP_HTST, c->temperature));
    return log(saddle->mobility * sp_tau(c->landscape, c->temperature) /
               mode_width(c->landscape, &saddle->modes[saddle->unstable], c->temperature));
}

// The flux over a wide top, as a part of that in free flight, which is transition-state theory's.
static double unhindered_part(const circuit *c, const sp_harmonic_point *saddle) {
    const sp_floor *floors = saddle->modes[saddle->unstable].floors;
    const double in_flight = sp_crossing_speed(c->landscape, saddle, SP_HTST, c->temperature);
    return floors[0].brink || floors[1].brink ? fmin(1, exp(log_speed(c, saddle)) / in_flight) : 1;
}

// The slow loss of energy is a resistance in series with a wide top's. It slows only the part that precession adds:
// R^2 becomes R0^2 + f^2 (R^2 - R0^2).
static double log_turnover(const circuit *c, const sp_harmonic_point *saddle) {
    if (c->theory == SP_HTST)
        return 0;
    const double kT = SP_BOLTZMANN * c->temperature,
                 in_flight = sp_turnover_factor(saddle->losses_J[0] / kT, saddle->losses_J[1] / kT),
                 f = in_flight / (in_flight + unhindered_part(c, saddle) * (1 - in_flight)),
                 damped = fmin(1, pow(saddle->damped_mobility / saddle->mobility, 2));
    return log(damped + f * f * (1 - damped)) / 2;
}

// A multiplicity that is given stands for the first path's count.
static double log_copies(const circuit *c, int p) {
    const sp_landscape *landscape = c->landscape;
    const double copies = landscape->points[p].copies[c->direction];
    if (!(landscape->options.multiplicity > 0) || p >= landscape->listed || !landscape->points[p].is_saddle)
        return log(copies);
    sp_landscape counting = *landscape;
    counting.options.multiplicity = 0;
    return log(copies * landscape->options.multiplicity /
               sp_multiplicity(&counting, c->start, p, c->direction, c->temperature));
}

static double log_prefactor(const circuit *c, int p, int gap) {
    const sp_harmonic_point *point = &c->landscape->points[p];
    if (!sp_point_is_known(point))
        return NAN;
    return log_copies(c, p) + log_volume(c, point) + point->counterterm.value[gap] +
           (point->is_saddle ? log_speed(c, point) + log_turnover(c, point) : 0);
}

// A point of which only the energy is known borrows its prefactor: a well the start's, a saddle the highest one's.
static void weigh(const circuit *c, int gap) {
    const sp_landscape *landscape = c->landscape;
    double borrowed[2] = {log_prefactor(c, c->start, gap), NAN}, highest = -INFINITY;
    for (int p = 0; p < landscape->count; p++) {
        const sp_harmonic_point *point = &landscape->points[p];
        c->weights[p] = log_prefactor(c, p, gap);
        if (point->is_saddle && isfinite(c->weights[p]) && point->energy_J > highest && p < landscape->listed) {
            highest = point->energy_J;
            borrowed[1] = c->weights[p];
        }
    }
    for (int p = 0; p < landscape->count && isnan(borrowed[1]); p++)
        borrowed[1] = landscape->points[p].is_saddle ? c->weights[p] : NAN;
    for (int p = 0; p < landscape->count; p++)
        c->weights[p] = (isnan(c->weights[p]) ? borrowed[landscape->points[p].is_saddle] : c->weights[p]) -
                        sp_barrier_in_kT(landscape, c->start, p, c->temperature);
}

// Along one route, the time is the sum of Z / flux from each well over each later saddle.
static double passage_time(const circuit *c, const sp_route *route) {
    double time = -INFINITY, held = -INFINITY;
    for (int k = 0; k < route->count; k += 2) {
        held = sp_log_sum(held, c->weights[route->points[k]]);
        time = sp_log_sum(time, held - c->weights[route->points[k + 1]]);
    }
    return time;
}

// The way back from a well takes its Z times the resistance to the start.
static int length_until_lost(const circuit *c, const sp_route *route, double lifetime) {
    double held = -INFINITY, resistance = -INFINITY;
    for (int k = 0; k < route->count; k += 2) {
        const double well = c->weights[route->points[k]];
        if (k > 0 && (well > held + SP_DEEPER_KT || well + resistance > lifetime + log(NOT_SOON)))
            return k;
        held = sp_log_sum(held, well);
        resistance = sp_log_sum(resistance, -c->weights[route->points[k + 1]]);
    }
    return route->count;
}

static void cut_routes(const circuit *c) {
    double lifetime = INFINITY;
    for (int path = 0; path < c->landscape->paths; path++)
        lifetime = route_of(c, path)->count > 0 ? fmin(lifetime, passage_time(c, route_of(c, path))) : lifetime;
    for (int path = 0; path < c->landscape->paths; path++)
        c->lengths[path] = length_until_lost(c, route_of(c, path), lifetime);
}

// Takes out one well after another: its neighbours are joined directly, and share its Z, by their parts of its flux.
// Well 0 is the start, and the last stands for all in which the state is lost.
static double solve_circuit(int wells, double *held, double flux[wells + 1][wells + 1]) {
    for (int k = wells - 1; k > 0; k--) {
        double out = flux[k][wells];
        for (int i = 0; i < k; i++)
            out = sp_log_sum(out, flux[k][i]);
        for (int i = 0; i < k; i++) {
            const double part = flux[k][i] - out;
            held[i] = sp_log_sum(held[i], held[k] + part);
            flux[i][wells] = sp_log_sum(flux[i][wells], flux[k][wells] + part);
            for (int j = 0; j < k; j++)
                flux[i][j] = sp_log_sum(flux[i][j], flux[k][j] + part);
        }
    }
    return held[0] - flux[0][wells];
}

// With the fluxes of one path, which may be none, raised by `boost`. Routes that share a saddle share its flux.
static double log_lifetime(const circuit *c, int boosted, double boost) {
    const int count = c->landscape->count;
    int uses[count], well_of[count], wells = 0;
    double held[count];
    memset(uses, 0, sizeof uses);
    for (int path = 0; path < c->landscape->paths; path++)
        for (const int *p = route_of(c, path)->points; p < route_of(c, path)->points + c->lengths[path]; p++)
            if (uses[*p]++ == 0 && !c->landscape->points[*p].is_saddle)
                held[well_of[*p] = wells++] = c->weights[*p];
    if (wells == 0)
        return NAN;
    double flux[wells + 1][wells + 1];
    for (int k = 0; k < (wells + 1) * (wells + 1); k++)
        flux[k / (wells + 1)][k % (wells + 1)] = -INFINITY;
    for (int path = 0; path < c->landscape->paths; path++)
        for (int k = 1; k < c->lengths[path]; k += 2) {
            const int *p = route_of(c, path)->points + k;
            const int from = well_of[p[-1]], to = k + 1 < c->lengths[path] ? well_of[p[1]] : wells;
            flux[from][to] = flux[to][from] =
                sp_log_sum(flux[from][to], c->weights[*p] - log(uses[*p]) + (path == boosted ? boost : 0));
        }
    return solve_circuit(wells, held, flux);
}

// A path's share is d ln(rate) / d ln(its fluxes), so that the shares add up to 1.
static sp_way way_of(const circuit *c, int path) {
    const double boost = 1e-4;
    const int *points = route_of(c, path)->points;
    sp_way way = {fmax(0, (log_lifetime(c, path, -boost) - log_lifetime(c, path, boost)) / (2 * boost)), -1};
    for (int k = 1; k < c->lengths[path]; k += 2)
        way.saddle = way.saddle < 0 || c->weights[points[k]] < c->weights[way.saddle] ? points[k] : way.saddle;
    return way;
}

static void find_dominant(const circuit *c, sp_retention *r, sp_way *ways) {
    double most = -1;
    for (int path = 0; path < c->landscape->paths; path++) {
        const sp_way way = way_of(c, path);
        if (ways)
            ways[path] = way;
        if (way.saddle >= 0 && way.share > most + 1e-3) {
            most = way.share;
            r->path = path;
            r->saddle = way.saddle;
            const sp_route *route = route_of(c, path);
            r->well_J = c->lengths[path] < route->count ? c->landscape->points[route->points[c->lengths[path]]].energy_J
                                                        : route->well_J;
        }
    }
}

static sp_rate_factors factors_of(const circuit *c, const sp_retention *r) {
    const sp_landscape *landscape = c->landscape;
    const sp_harmonic_point *well = &landscape->points[r->minimum], *saddle = &landscape->points[r->saddle];
    sp_rate_factors f = {.harmonic = sp_log_bare_prefactor(landscape, r->minimum, r->saddle, c->theory, c->temperature),
                         .flat_top = log_speed(c, saddle) -
                                     log(sp_crossing_speed(landscape, saddle, c->theory, c->temperature)),
                         .spin_waves = saddle->counterterm.value[0] - well->counterterm.value[0],
                         .copies = log(sp_multiplicity(landscape, r->minimum, r->saddle, c->direction, c->temperature)),
                         .turnover = log_turnover(c, saddle),
                         .other_ways = c->weights[r->minimum] - c->weights[r->saddle] - r->log_lifetime};
    f.soft_modes = log_prefactor(c, r->saddle, 0) - log_prefactor(c, r->minimum, 0) -
                   (f.harmonic + f.flat_top + f.spin_waves + f.copies + f.turnover);
    return f;
}

// In units of k, from the well to the saddle. The top counts with its thermal width, up to a turn of a radian.
static double entropy_of_activation(const circuit *c, const sp_retention *r) {
    const sp_harmonic_point *well = &c->landscape->points[r->minimum], *saddle = &c->landscape->points[r->saddle];
    const sp_harmonic_mode *top = &saddle->modes[saddle->unstable];
    const double width = fmin(sp_thermal_width(c->landscape, fabs(top->eigenvalue_T), c->temperature), 1 / top->peak);
    return log(width) + log_volume(c, saddle) - log_volume(c, well) + r->factors.spin_waves;
}

// What the gap of the spin waves leaves open, widened by two standard errors and by the theory's own. That has the free
// energy E - T S to first order in T. Were it E exp(-T S / E), the next order would be (T S)^2 / 2 E.
static void find_range(const circuit *c, sp_retention *r) {
    const double height = sp_barrier_in_kT(c->landscape, r->minimum, r->saddle, c->temperature),
                 entropy = entropy_of_activation(c, r),
                 next_order = fabs(entropy) * fmin(1, fabs(entropy / height) / 2),
                 margin =
                     hypot(2 * sp_prefactor_error(c->landscape, r->minimum, r->saddle), hypot(log(THEORY), next_order));
    r->free_barrier_kT = height - entropy - (log_copies(c, r->saddle) - log_copies(c, r->minimum));
    r->log_range[0] = r->log_lifetime - margin;
    r->log_range[1] = r->log_lifetime + margin;
    for (int gap = 1; gap < SP_GAPS; gap++) {
        weigh(c, gap);
        r->log_range[0] = fmin(r->log_range[0], log_lifetime(c, -1, 0) - margin);
        r->log_range[1] = fmax(r->log_range[1], log_lifetime(c, -1, 0) + margin);
    }
}

sp_retention sp_retention_of(const sp_landscape *landscape, sp_direction direction, double temperature, sp_way *ways) {
    double weights[landscape->count];
    int lengths[landscape->paths];
    circuit c = {landscape, direction, temperature, landscape->damped ? SP_LANGER : SP_HTST, -1, weights, lengths};
    sp_retention r = {NAN, .theory = c.theory, .minimum = -1, .saddle = -1, .well_J = NAN};
    for (int path = 0; path < landscape->paths && c.start < 0; path++)
        c.start = r.minimum = route_of(&c, path)->count > 0 ? route_of(&c, path)->points[0] : -1;
    if (c.start < 0)
        return r;
    weigh(&c, 0);
    cut_routes(&c);
    find_dominant(&c, &r, ways);
    if (r.saddle < 0 || !isfinite(log_prefactor(&c, r.minimum, 0) + log_prefactor(&c, r.saddle, 0)))
        return r;
    r.log_lifetime = log_lifetime(&c, -1, 0);
    r.factors = factors_of(&c, &r);
    find_range(&c, &r);
    return r;
}
