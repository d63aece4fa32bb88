#include "sweep/root.h"

#include <math.h>
#include <stddef.h>

// The ends, the middle and the quarters.
enum { MOST_BLIND_TRIALS = 5 };

// An interval is closed at these parts of its values: one with a figure at both ends, and one without. Around 0 it is
// at a part of the range.
static const double JUMP_WIDTH = 1e-4, EDGE_WIDTH = 1e-3, LEAST_WIDTH = 1e-6;

typedef struct {
    const sp_root_trial *trials;
    int count;
    bool whole, stalled;
} history;

static bool has_figure(const sp_root_trial *trial) {
    return isfinite(trial->miss);
}

// Among the first so many; -1 if none has a figure.
static int best_of(const sp_root_trial *trials, int count) {
    int best = -1;
    for (int k = 0; k < count; k++)
        if (has_figure(&trials[k]) && (best < 0 || fabs(trials[k].miss) < fabs(trials[best].miss)))
            best = k;
    return best;
}

// The trial with a figure that is nearest to another, but for one; NULL if there is none.
static const sp_root_trial *nearest_to(const history *h, const sp_root_trial *own, const sp_root_trial *except) {
    const sp_root_trial *nearest = NULL;
    for (const sp_root_trial *t = h->trials; t < h->trials + h->count; t++)
        if (t != own && t != except && has_figure(t) &&
            (!nearest || fabs(t->value - own->value) < fabs(nearest->value - own->value)))
            nearest = t;
    return nearest;
}

// The trial with the next larger value; -1 if there is none.
static int above(const history *h, int own) {
    int next = -1;
    for (int k = 0; k < h->count; k++)
        if (h->trials[k].value > h->trials[own].value && (next < 0 || h->trials[k].value < h->trials[next].value))
            next = k;
    return next;
}

// Newton's step along a power law, E = c |x - x0|^p, for which E / E' is a line of slope 1 / p. The rest of a miss, a
// lifetime's prefactor, has no known slope. It goes by its secant, and moves the barrier that is wanted.
static double newton(const sp_root_trial *a, const sp_root_trial *b) {
    const double drift = b ? ((a->miss - a->barrier) - (b->miss - b->barrier)) / (a->value - b->value) : 0;
    double root = 1, step = 0;
    if (b && a->slope * b->slope > 0)
        root = fmax(-2, fmin(2, (a->barrier / a->slope - b->barrier / b->slope) / (a->value - b->value)));
    for (int pass = 0; pass < 8; pass++)
        step = a->barrier / a->slope * expm1(root * log1p(-(a->miss + drift * step) / a->barrier)) / root;
    return a->value + step;
}

// The x at which y is 0, by the secant. A third point bends that to a parabola in y.
static double zero_of(const double x[3], const double y[3]) {
    const double first = (x[0] - x[1]) / (y[0] - y[1]), bend = (first - (x[1] - x[2]) / (y[1] - y[2])) / (y[0] - y[2]);
    return x[0] - y[0] * (first - (isfinite(bend) ? y[1] * bend : 0));
}

// A barrier goes about as a power of a size, so this is in logarithms wherever it can be. `c` may be NULL.
static double secant(const sp_root_trial *a, const sp_root_trial *b, const sp_root_trial *c) {
    const sp_root_trial *trials[] = {a, b, c};
    double x[3], y[3], log_x[3], log_y[3];
    for (int k = 0; k < 3; k++) {
        x[k] = trials[k] ? trials[k]->value : NAN;
        y[k] = trials[k] ? trials[k]->miss : NAN;
        log_x[k] = log(x[k] / x[0]);
        log_y[k] = trials[k] ? log1p(y[k] / (trials[k]->barrier - y[k])) : NAN;
    }
    const double in_logarithms = zero_of(log_x, log_y);
    return isfinite(in_logarithms) ? x[0] * exp(in_logarithms) : zero_of(x, y);
}

// A step must stay inside the interval, and while the steps gain nothing, every other one halves it.
static double next_between(const history *h, const sp_root_trial *near, const sp_root_trial *far) {
    const sp_root_trial *second = nearest_to(h, near, NULL);
    const double low = fmin(near->value, far->value), high = fmax(near->value, far->value);
    double next = isfinite(near->slope) ? newton(near, second)
                  : second              ? secant(near, second, nearest_to(h, near, second))
                                        : NAN;
    if (!has_figure(near) || !(next > low && next < high) || (h->stalled && h->count % 2))
        next = (low + high) / 2;
    return h->whole ? fmax(low + 1, fmin(high - 1, round(next))) : next;
}

// Towards a trial without a figure. One slope is not enough to tell, as it may be that of a cusp.
static bool leaves_target(const history *h, const sp_root_trial *near, const sp_root_trial *far) {
    const sp_root_trial *second = nearest_to(h, near, NULL);
    const double away = near->miss * (far->value - near->value);
    return second && away * (near->miss - second->miss) / (near->value - second->value) > 0 &&
           !(away * near->slope < 0);
}

static bool is_closed(const history *h, const sp_root_trial *near, const sp_root_trial *far) {
    const double width = fabs(near->value - far->value), part = has_figure(far) ? JUMP_WIDTH : EDGE_WIDTH;
    if (h->whole)
        return width <= 1;
    return h->stalled &&
           width <= fmax(part * fabs(near->value), LEAST_WIDTH * fabs(h->trials[1].value - h->trials[0].value));
}

// How much an interval promises, in ascending order.
typedef enum { NOTHING, BLIND, CLOSED_EDGE, EDGE, CROSSING } promise;

static promise promise_of(const history *h, const sp_root_trial *near, const sp_root_trial *far) {
    if (has_figure(far))
        return (near->miss < 0) != (far->miss < 0) ? CROSSING : NOTHING;
    if (has_figure(near))
        return leaves_target(h, near, far) ? NOTHING : is_closed(h, near, far) ? CLOSED_EDGE : EDGE;
    return h->count < MOST_BLIND_TRIALS && best_of(h->trials, h->count) < 0 && !is_closed(h, near, far) ? BLIND
                                                                                                        : NOTHING;
}

// Of equal intervals, the widest.
static promise choose_interval(const history *h, sp_root *root) {
    const sp_root_trial *t = h->trials;
    promise most = NOTHING;
    double widest = 0;
    for (int low = t[1].value < t[0].value, high; (high = above(h, low)) >= 0; low = high) {
        const bool high_is_near = !has_figure(&t[low]) || fabs(t[high].miss) < fabs(t[low].miss);
        const int near = high_is_near ? high : low, far = high_is_near ? low : high;
        const promise own = promise_of(h, &t[near], &t[far]);
        if (own > most || (own == most && own != NOTHING && t[high].value - t[low].value > widest)) {
            most = own;
            widest = t[high].value - t[low].value;
            root->near = near;
            root->far = far;
        }
    }
    return most;
}

sp_root sp_root_of(const sp_root_trial *trials, int count, bool whole) {
    const int best = best_of(trials, count), earlier = count > 3 ? best_of(trials, count - 2) : -1;
    if (best >= 0 && fabs(trials[best].miss) <= trials[best].tolerance)
        return (sp_root){SP_ROOT_MET, best, .far = -1};
    const history h = {trials, count, whole, earlier >= 0 && fabs(trials[best].miss) > fabs(trials[earlier].miss) / 2};
    sp_root root = {.stalled = h.stalled};
    const promise found = choose_interval(&h, &root);
    if (found == NOTHING)
        return (sp_root){best < 0 ? SP_ROOT_NO_FIGURE : SP_ROOT_OUTSIDE, best, .far = -1};
    if (is_closed(&h, &trials[root.near], &trials[root.far]))
        root.state = found == CROSSING ? SP_ROOT_JUMPED : SP_ROOT_CUT_OFF;
    else
        root.next = next_between(&h, &trials[root.near], &trials[root.far]);
    return root;
}
