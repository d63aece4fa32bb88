// Textures of finite width in a uniform background.
#include "model/formula.h"

#include "base/constants.h"

typedef struct {
    double radius, inner_radius, length, width, chirality;
} dimensions;

// Cylindrical coordinates about the soliton's axis.
typedef struct {
    double rho, phi, z;
} position;

// The angle of m from the background, and its azimuth before the helicity is added.
typedef struct {
    double theta, phi;
} angles;

// A 360-degree wall: tan(theta / 2) = sinh(R / w) / sinh(r / w). The tail is cut off below rounding, which spares
// single precision its slow denormal numbers.
static double profile(double r, double R, double w) {
    return R == 0 || r > R + 40 * w ? 0 : 2 * atan2(-exp((R - r) / w) * expm1(-2 * R / w), -expm1(-2 * r / w));
}

static angles skyrmion(const dimensions *d, position p) {
    return (angles){profile(p.rho, d->radius, d->width), p.phi};
}

static angles antiskyrmion(const dimensions *d, position p) {
    return (angles){profile(p.rho, d->radius, d->width), -p.phi};
}

static angles skyrmionium(const dimensions *d, position p) {
    double w = fmin(d->width, (d->radius - d->inner_radius) / 4);
    return (angles){profile(p.rho, d->radius, w) + profile(p.rho, d->inner_radius, w), p.phi};
}

// A tube that ends in half an ellipsoid, whose tip is a Bloch point.
static angles bobber(const dimensions *d, position p) {
    double s = fmin(fmax(p.z / d->length, 0), 1);
    return (angles){profile(p.rho, d->radius * sqrt(s * (2 - s)), d->width), p.phi};
}

// The Hopf map of a hedgehog f(r): tan(theta / 2) exp(i phi) = (x + i y) sin f / (r cos f + i chirality z sin f).
static angles hopfion(const dimensions *d, position p) {
    double r = hypot(p.rho, p.z), f = profile(r, d->radius, d->radius / 2);
    double real = r * cos(f), imaginary = d->chirality * p.z * sin(f);
    return (angles){2 * atan2(p.rho * sin(f), hypot(real, imaginary)), p.phi - atan2(imaginary, real)};
}

typedef angles formula(const dimensions *, position);

static formula *formula_of(const sp_setting *state) {
    static const struct {
        const char *type;
        formula *at;
    } solitons[] = {{"skyrmion", skyrmion},       {"tube", skyrmion}, {"antiskyrmion", antiskyrmion},
                    {"skyrmionium", skyrmionium}, {"bobber", bobber}, {"hopfion", hopfion}};
    for (size_t s = 0; s < sizeof solitons / sizeof *solitons; s++)
        if (sp_setting_is(state, "type", solitons[s].type))
            return solitons[s].at;
    return NULL;
}

static sp_vector axis_of(const sp_setting *state) {
    return sp_setting_find(state, "axis") ? direction_of(state, "axis") : (sp_vector){{0, 0, 1}};
}

bool sp_texture_background(const sp_setting *state, sp_vector *background) {
    *background = sp_vector_mix(-sp_setting_number(state, "core"), axis_of(state), 0, (sp_vector){{0}});
    return formula_of(state) != NULL;
}

bool sp_soliton_fill(const sp_texture_request *r) {
    formula *at = formula_of(r->state);
    if (!at)
        return sp_setting_fail(r->state, r->error, "this type of state has no formula");
    sp_vector center = vector_of(r->state, "center");
    frame axes = frame_about(axis_of(r->state));
    double R = sp_setting_number(r->state, "radius"), core = sp_setting_number(r->state, "core");
    double helicity = sp_setting_number_or(r->state, "helicity", r->scales->helicity + (core < 0 ? 0 : SP_PI));
    double tail = fabs(axes.z.c[2]) == 1 ? r->scales->tail_length[core * axes.z.c[2] < 0] : INFINITY;
    dimensions d = {.radius = R,
                    .inner_radius = sp_setting_number_or(r->state, "inner_radius", R / 3),
                    .length = sp_setting_number_or(r->state, "length", R),
                    .width = fmin(tail, 2 * R / 3),
                    .chirality = sp_setting_number_or(r->state, "chirality", r->scales->helicity < 0 ? -1 : 1)};
    if (d.inner_radius >= R)
        return sp_setting_fail(sp_setting_find(r->state, "inner_radius"), r->error, "give less than radius, %g m", R);
    for (int64_t site = 0; site < r->grid->sites; site++) {
        sp_vector p = sp_grid_wrap(r->grid, sp_grid_offset(r->grid, center, site));
        double x = sp_vector_dot(p, axes.x), y = sp_vector_dot(p, axes.y);
        angles m = at(&d, (position){hypot(x, y), atan2(y, x), sp_vector_dot(p, axes.z)});
        sp_vector_store(r->m, r->grid->sites, site,
                        from_angles(&axes, sin(m.theta), m.phi + helicity, -core * cos(m.theta)));
    }
    return true;
}
