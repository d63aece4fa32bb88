// Topology decides first: Bloch points, a skyrmion that is lost or moves, vortices. Otherwise the saddle's shape does.
#include "model/measure/mechanism.h"

#include "model/measure/background.h"
#include "model/measure/defects.h"
#include "model/measure/skyrmions.h"
#include "model/measure/twist.h"
#include "model/problem/charge.h"
#include "model/problem/sublattice.h"

#include <stdlib.h>
#include <string.h>

static const double SKYRMION = 2. / 3; // of a charge: a vortex has 1/2, and a canted edge takes a little from 1
static const double SINGULAR = 60;     // degrees between neighbours, which a core passes as it reverses
static const double SHORTENED = 0.5;   // or with kappa, this fourth component
static const double COLLINEAR = 0.85;  // |<n>| of a domain; across a wall it is pi / 4 at most
static const double COHERENT =
    0.35; // the spread of the spins' progress over its mean, for a wall as wide as the sample
static const double WALL_REMAINS = 0.75; // |<n>| around a tear, where a collapse would leave a domain
static const double NUCLEUS = 0.25;      // of the whole change
static const double ARRIVED = 0.9;       // of a spin's way
static const double MOVED = 0.2;         // of a cell
enum { CORE_REACH = 5, CORE_SITES = 4 }; // cells from a singularity; the sites that it holds itself

// All is measured on the order parameter n, in which opposed sublattices or layers point the same way.
typedef struct {
    const sp_problem *problem;
    const double *const *images;
    int last;
    int8_t *signs;   // NULL where n is m
    double *scratch; // a host field
    sp_error *error; // which loops over the images poll
} step;

const char *sp_mechanism_words(sp_mechanism mechanism) {
    static const char *const WORDS[SP_MECHANISMS] = {"rotation", "wall",   "nucleation",  "vortex", "collapse",
                                                     "chimera",  "escape", "Bloch point", "hop"};
    return WORDS[mechanism];
}

static inline sp_vector order_at(const step *s, int image, int64_t site) {
    const sp_vector m = sp_direction_load(&s->problem->grid, s->images[image], site);
    return sp_vector_mix(s->signs ? s->signs[site] : 1, m, 0, m);
}

static const double *order_of(const step *s, int image) {
    if (!s->signs && !s->problem->grid.has_fourth)
        return s->images[image];
#pragma omp parallel for if (s->problem->grid.sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < s->problem->grid.sites; site++)
        sp_vector_store(s->scratch, s->problem->grid.sites, site, order_at(s, image, site));
    return s->scratch;
}

static double cosine_between(const step *s, int a, int b, int64_t site) {
    return sp_vector_dot(order_at(s, a, site), order_at(s, b, site));
}

static double chord_squared(const step *s, int a, int b, int64_t site) {
    return sp_chord_squared(s->images[a], s->images[b], s->problem->grid.sites, site);
}

static bool any_inner_image(const step *s, bool (*has)(const sp_problem *problem, const double *n)) {
    for (int image = 1; image < s->last && sp_goes_on(s->error); image++)
        if (has(s->problem, order_of(s, image)))
            return true;
    return false;
}

// A mesh's layers may each lose a skyrmion by themselves. A lattice counts as one.
static int layer_count(const step *s) {
    return sp_grid_is_lattice(&s->problem->grid)
               ? 1
               : s->problem->grid.cells[2] * sp_grid_sites_per_cell(&s->problem->grid);
}

static double charge_of(const step *s, int image, int layer) {
    sp_problem film = *s->problem;
    const int64_t sites = film.grid.sites / layer_count(s);
    film.sublattice = NULL;
    film.grid.sites = film.hamiltonian.sites = sites;
    film.hamiltonian.kind_of += layer * sites;
#pragma omp parallel for if (sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < sites; site++)
        sp_vector_store(s->scratch, sites, site, order_at(s, image, layer * sites + site));
    return sp_topological_charge(&film, s->scratch);
}

// The layer whose ends differ most in charge, by a skyrmion; -1 if none does.
static int layer_that_changes(const step *s) {
    int found = -1;
    double most = 0.5;
    for (int layer = 0; layer < layer_count(s); layer++) {
        const double before = charge_of(s, 0, layer), after = charge_of(s, s->last, layer);
        if (fabs(after - before) > most && fmax(fabs(before), fabs(after)) > SKYRMION) {
            most = fabs(after - before);
            found = layer;
        }
    }
    return found;
}

// Charge can leave without a singularity only if spins on the edge turn over.
static bool edge_turns_over(const step *s) {
    const int64_t sites = s->problem->grid.sites;
    bool turns = false;
#pragma omp parallel for reduction(|| : turns) if (sites > SP_WORTH_THREADS)
    for (int64_t site = 0; site < sites; site++) {
        const bool is_on_edge = !turns && sp_is_near_edge(s->problem, site, 1);
        for (int image = 1; is_on_edge && image < s->last; image++)
            turns = turns || fmin(cosine_between(s, 0, image, site), cosine_between(s, s->last, image, site)) < 0;
    }
    return turns;
}

// The sum of |n_i - n_j|^2 over the links within a layer.
static double roughness(const step *s, int image, int layer) {
    const sp_hamiltonian *h = &s->problem->hamiltonian;
    const int64_t sites = h->sites / layer_count(s);
    double sum = 0;
    for (int64_t site = layer * sites; site < (layer + 1) * sites; site++) {
        const sp_kind *kind = &h->kinds[h->kind_of[site]];
        for (int k = 0; k < kind->link_count; k++) {
            const int64_t other = site + h->links[kind->first_link + k].offset;
            if (other / sites == layer)
                sum += 2 - 2 * sp_vector_dot(order_at(s, image, site), order_at(s, image, other));
        }
    }
    return sum;
}

// A skyrmion that shrinks loses its core with its charge. One whose wall tears keeps the core for a while, or even
// comes to rest with it.
static bool core_outlasts_charge(const step *s, int layer) {
    const sp_grid *grid = &s->problem->grid;
    const bool forwards = roughness(s, 0, layer) > roughness(s, s->last, layer);
    const int empty = forwards ? s->last : 0, way = forwards ? 1 : -1;
    const double from = charge_of(s, s->last - empty, layer), to = charge_of(s, empty, layer);
    int image = s->last - empty + way;
    while (image != empty && sp_goes_on(s->error) && fabs(charge_of(s, image, layer) - to) > fabs(from - to) / 2)
        image += way;
    const int64_t sites = grid->sites / layer_count(s), first = layer * sites;
    int64_t tear = first, core = 0, resting = 0;
    for (int64_t site = first; site < first + sites; site++)
        if (chord_squared(s, image - way, image, site) > chord_squared(s, image - way, image, tear))
            tear = site;
    const sp_vector origin = sp_grid_offset(grid, (sp_vector){0}, tear);
    const double reach = CORE_REACH * fmax(grid->cell_size[0], grid->cell_size[1]);
    sp_vector background = {0}, around = {0};
    double near = 0;
    for (int64_t site = first; site < first + sites; site++)
        background = sp_vector_mix(1, background, 1, order_at(s, empty, site));
    for (int64_t site = first; site < first + sites; site++)
        if (sp_vector_length(sp_grid_wrap(grid, sp_grid_offset(grid, origin, site))) < reach) {
            around = sp_vector_mix(1, around, 1, order_at(s, empty, site));
            near += sp_vector_length(order_at(s, empty, site));
            core += cosine_between(s, empty, image, site) < -0.5;
            resting += sp_vector_dot(sp_vector_unit(background), order_at(s, empty, site)) < -0.5;
        }
    core += sp_vector_length(around) < WALL_REMAINS * near ? resting : 0;
    return core > CORE_SITES * (sp_grid_is_lattice(grid) ? grid->cells[2] : 1);
}

// With kappa, a singularity is smooth, and shows in the length of m.
static bool is_singular(const sp_problem *problem, const double *m) {
    for (int64_t site = 0; problem->grid.has_fourth && site < problem->grid.sites; site++)
        if (fabs(sp_spin_load(&problem->grid, m, site).n) > SHORTENED)
            return true;
    return sp_widest_twist(problem, m).degrees > SINGULAR;
}

// A vortex's core reverses in place through a Bloch point, which in a thin film lies between two images.
static bool core_reverses(const step *s) {
    if (!sp_has_vortex(s->problem, order_of(s, 0)) || !sp_has_vortex(s->problem, order_of(s, s->last)))
        return false;
    for (int layer = 0; layer < layer_count(s); layer++)
        if (fabs(charge_of(s, 0, layer) - charge_of(s, s->last, layer)) > SKYRMION)
            for (int image = 1; image < s->last && sp_goes_on(s->error); image++)
                if (is_singular(s->problem, s->images[image]))
                    return true;
    return false;
}

static sp_skyrmions skyrmions_of(const step *s, int image) {
    const double *n = order_of(s, image);
    const sp_vector background = sp_background(&s->problem->grid, n);
    return sp_vector_length(background) > 0 && isfinite(sp_topological_charge(s->problem, s->images[image]))
               ? sp_find_skyrmions(s->problem, n, background)
               : (sp_skyrmions){0};
}

static bool has_one_at(const sp_grid *grid, const sp_skyrmions *skyrmions, sp_vector place) {
    for (int k = 0; k < skyrmions->count; k++)
        if (sp_vector_length(sp_grid_wrap(grid, sp_vector_mix(1, skyrmions->items[k].position, -1, place))) <
            MOVED * grid->cell_size[0])
            return true;
    return false;
}

// Whether all skyrmions last through the saddle, and one ends in another place.
static bool skyrmion_hops(const step *s, int saddle) {
    const sp_skyrmions before = skyrmions_of(s, 0), between = skyrmions_of(s, saddle), after = skyrmions_of(s, s->last);
    bool hops = false;
    for (int k = 0; k < before.count && between.count == before.count && after.count == before.count; k++)
        hops = hops || !has_one_at(&s->problem->grid, &after, before.items[k].position);
    free(before.items);
    free(between.items);
    free(after.items);
    return hops;
}

// Whether the spins that move from an end to the saddle already form a wall there.
static bool starts_from_wall(const step *s, int end, int saddle) {
    sp_vector sum = {0};
    double total = 0;
    for (int64_t site = 0; site < s->problem->grid.sites; site++) {
        const double weight = chord_squared(s, end, saddle, site);
        sum = sp_vector_mix(1, sum, weight, order_at(s, end, site));
        total += weight;
    }
    return sp_vector_length(sum) < COLLINEAR * total;
}

// How far each spin has come at the saddle, from 0 at an end to 1 at the other, weighted by how much it changes.
typedef struct {
    double mean, spread;
} progress;

static double progress_at(const step *s, int end, int saddle, int64_t site, double *weight) {
    const sp_hamiltonian *h = &s->problem->hamiltonian;
    *weight = h->kinds[h->kind_of[site]].moment * chord_squared(s, 0, s->last, site);
    const double done = asin(fmin(1, sqrt(chord_squared(s, end, saddle, site)) / 2));
    const double left = asin(fmin(1, sqrt(chord_squared(s, s->last - end, saddle, site)) / 2));
    return *weight > 0 ? done / (done + left) : 0;
}

static progress progress_from(const step *s, int end, int saddle) {
    double total = 0, sum = 0, squares = 0;
    for (int64_t site = 0; site < s->problem->grid.sites; site++) {
        double weight, p = progress_at(s, end, saddle, site, &weight);
        total += weight;
        sum += weight * p;
        squares += weight * p * p;
    }
    if (total == 0)
        return (progress){0};
    return (progress){sum / total, sqrt(fmax(0, squares / total - pow(sum / total, 2)))};
}

// Whether a whole cross-section has arrived, other than one of a tip.
static bool domain_spans_sample(const step *s, int end, int saddle) {
    const sp_grid *grid = &s->problem->grid;
    for (int axis = 0; axis < 3; axis++) {
        double *weights = s->scratch, *sums = s->scratch + grid->cells[axis], widest = 0;
        memset(s->scratch, 0, 2 * sizeof *s->scratch * grid->cells[axis]);
        for (int64_t site = 0; site < grid->sites; site++) {
            int cell[3];
            sp_grid_cell(grid, site, cell);
            double weight, p = progress_at(s, end, saddle, site, &weight);
            weights[cell[axis]] += weight;
            sums[cell[axis]] += weight * p;
            widest = fmax(widest, weights[cell[axis]]);
        }
        for (int k = 0; k < grid->cells[axis]; k++)
            if (weights[k] > widest / 2 && sums[k] > ARRIVED * weights[k])
                return true;
    }
    return false;
}

// Seen from the end that the saddle is nearer to.
static sp_mechanism name_by_shape(const step *s, int saddle) {
    const int end = progress_from(s, 0, saddle).mean <= 0.5 ? 0 : s->last;
    const progress p = progress_from(s, end, saddle);
    if (starts_from_wall(s, end, saddle))
        return SP_MECHANISM_WALL;
    if (p.spread <= COHERENT * p.mean)
        return SP_MECHANISM_ROTATION;
    return p.mean < NUCLEUS && !domain_spans_sample(s, end, saddle) ? SP_MECHANISM_NUCLEATION : SP_MECHANISM_WALL;
}

static sp_mechanism name_of(const step *s, int saddle) {
    if (any_inner_image(s, sp_has_bloch_point) || core_reverses(s))
        return SP_MECHANISM_BLOCH_POINT;
    const int layer = layer_that_changes(s);
    if (layer < 0 && skyrmion_hops(s, saddle))
        return SP_MECHANISM_HOP;
    if (layer < 0)
        return any_inner_image(s, sp_has_vortex) ? SP_MECHANISM_VORTEX : name_by_shape(s, saddle);
    if (edge_turns_over(s))
        return SP_MECHANISM_ESCAPE;
    return core_outlasts_charge(s, layer) ? SP_MECHANISM_CHIMERA : SP_MECHANISM_COLLAPSE;
}

bool sp_mechanism_name(const sp_problem *problem, const double *const *images, int count, int saddle,
                       sp_mechanism *mechanism, sp_error *error) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    int8_t *signs = sp_sublattice_signs(h, error);
    double *scratch = sp_allocate(sp_host_field_size(h), sizeof *scratch, error);
    const bool ok = signs && scratch;
    if (ok) {
        const bool opposed =
            sp_sublattices_oppose(h, signs, images[0]) || sp_sublattices_oppose(h, signs, images[count - 1]);
        *mechanism = name_of(&(step){problem, images, count - 1, opposed ? signs : NULL, scratch, error}, saddle);
    }
    free(signs);
    free(scratch);
    return ok && sp_goes_on(error);
}
