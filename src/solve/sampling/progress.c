#include "solve/sampling/progress.h"

#include "base/constants.h"
#include "solve/sampling/orbit.h"

#include <stdlib.h>

enum { PARTS = 4 };                     // into which the way between two images is cut
static const double DEEP_WELL = 7;      // kT; no trial could be waited for in one
static const double TOO_HIGH = 15;      // kT above the lowest top, from where a path adds nothing
static const double FINISH = 2. / 3;    // of the way from the top to the well behind it
static const double LEAST_CLIMB = 10;   // kT for a whole path, so that a level stretch counts too
static const double WELL_ALIGNED = 0.5; // the cosine between a path and the gradient of its ruler

static sp_vector centre_of_texture(const sp_courses *all, const double *reference, const double *m) {
    const sp_grid *grid = &all->problem->grid;
    sp_vector centre = {{0}};
    double total = 1e-300;
    for (int64_t site = 0; site < grid->sites; site++) {
        const double gap = sp_chord_squared(m, reference, grid->sites, site), weight = all->weights[site] * gap * gap;
        if (weight > 0)
            centre = sp_vector_mix(1, centre, weight, sp_grid_offset(grid, (sp_vector){{0}}, site));
        total += weight;
    }
    return sp_vector_mix(1 / total, centre, 0, centre);
}

static double shift_of(const sp_courses *all, const sp_ruler *ruler, const double *m) {
    const sp_grid *grid = &all->problem->grid;
    const sp_vector cells =
        sp_grid_in_cells(grid, sp_vector_mix(1, centre_of_texture(all, ruler->reference, m), -1, ruler->origin));
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += grid->periodic[axis] ? 0 : pow(cells.c[axis] / grid->cells[axis], 2);
    return sum;
}

static double reading_of(const sp_courses *all, const sp_ruler *ruler, const double *m) {
    if (ruler->kind == SP_SHIFT)
        return shift_of(all, ruler, m);
    const int64_t sites = all->problem->grid.sites;
    double sum = 0;
    for (int64_t site = 0; site < sites; site++) {
        const double gap = sp_chord_squared(m, ruler->reference, sites, site);
        sum += all->weights[site] * (ruler->floor > 0 ? gap * gap / (gap + ruler->floor) : gap);
    }
    return ruler->kind == SP_FROM_START ? sum : -sum;
}

// The derivative of a site's part in a distance.
static double rise_of(const sp_ruler *ruler, double gap) {
    return ruler->floor > 0 ? 1 - pow(ruler->floor / (gap + ruler->floor), 2) : 1;
}

// But for a positive factor, the ruler's derivative by a spin is w times this times the reference. `centre` is the
// texture's.
static double pull_on(const sp_courses *all, const sp_ruler *ruler, const double *m, sp_vector centre, int64_t site) {
    const sp_grid *grid = &all->problem->grid;
    const double gap = sp_chord_squared(m, ruler->reference, grid->sites, site);
    if (ruler->kind != SP_SHIFT)
        return (ruler->kind == SP_FROM_START ? -1 : 1) * rise_of(ruler, gap);
    const sp_vector moved = sp_grid_in_cells(grid, sp_vector_mix(1, centre, -1, ruler->origin)),
                    ahead = sp_grid_in_cells(grid, sp_grid_offset(grid, centre, site));
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += grid->periodic[axis] ? 0 : moved.c[axis] * ahead.c[axis] / pow(grid->cells[axis], 2);
    return -gap * sum;
}

static sp_vector centre_for(const sp_courses *all, const sp_ruler *ruler, const double *m) {
    return ruler->kind == SP_SHIFT ? centre_of_texture(all, ruler->reference, m) : ruler->origin;
}

// The energy's slope along the direction across the ruler's gradient. Precession moves the ruler at gamma times that.
static double speed_of(const sp_courses *all, const sp_ruler *ruler, const double *m, const double *gradient) {
    const int64_t sites = all->problem->grid.sites;
    const sp_vector centre = centre_for(all, ruler, m);
    double slope = 0, squared = 1e-300;
    for (int64_t site = 0; site < sites; site++) {
        const double pull = sqrt(all->weights[site]) * pull_on(all, ruler, m, centre, site);
        const sp_vector across =
            sp_vector_cross(sp_vector_load(ruler->reference, sites, site), sp_vector_load(m, sites, site));
        slope += pull * sp_vector_dot(across, sp_vector_load(gradient, sites, site));
        squared += pull * pull * sp_vector_dot(across, across);
    }
    return slope / sqrt(squared);
}

// Along that direction; 0 where it has none. Times kT, it is the variance of a smoothed state's slope.
static double stiffness_across(const sp_courses *all, const sp_ruler *ruler, const sp_engine *engine, const double *m) {
    sp_solver *solver = engine->single;
    const int64_t sites = all->problem->grid.sites;
    const sp_vector centre = centre_for(all, ruler, m);
    double *tilt = sp_solver_allocate(solver, 3 * sites, sizeof *tilt);
    for (int64_t k = 0; tilt && k < 3 * sites; k++)
        tilt[k] = ruler->reference[k] * pull_on(all, ruler, m, centre, k % sites);
    const double stiffness = tilt ? fmax(sp_stiffness_along(solver, m, tilt, true, engine->smoothing), 0) : 0;
    free(tilt);
    return stiffness;
}

// The length of a distance's gradient on the spheres, in the metric of a path.
static double steepness_of(const sp_courses *all, const sp_ruler *ruler, const double *m) {
    const int64_t sites = all->problem->grid.sites;
    double sum = 0;
    for (int64_t site = 0; site < sites; site++) {
        const double gap = sp_chord_squared(m, ruler->reference, sites, site), factor = 2 * rise_of(ruler, gap);
        sum += all->weights[site] * factor * factor * gap * fmax(1 - gap / 4, 0);
    }
    return sqrt(sum);
}

// The mean over the climb.
static double alignment_of(const sp_courses *all, const sp_course *course, const sp_ruler *ruler) {
    double sum = 0, climbed = 0;
    for (int k = 0; k < course->top; k++) {
        const double *from = course->states.items[k].m, *to = course->states.items[k + 1].m;
        const double rise = fmax(course->marks[k + 1].energy - course->marks[k].energy, 0),
                     most = (course->marks[k + 1].distance_rad - course->marks[k].distance_rad) *
                            (steepness_of(all, ruler, from) + steepness_of(all, ruler, to)) / 2;
        sum += most > 0 ? rise * (reading_of(all, ruler, to) - reading_of(all, ruler, from)) / most : 0;
        climbed += rise;
    }
    return sum / climbed;
}

static sp_ruler distance_ruler(const sp_courses *all, const sp_course *course, int kind) {
    const sp_trials *states = &course->states;
    sp_ruler ruler = {kind, states->items[kind == SP_FROM_START ? 0 : states->count - 1].m, .floor = 0};
    double reversed = 0;
    for (int64_t site = 0; site < all->problem->grid.sites; site++)
        reversed += 4 * all->weights[site];
    ruler.floor = fabs(reading_of(all, &ruler, states->items[course->top].m)) < reversed / 10 ? 0.5 : 0;
    return ruler;
}

// A texture can wander without coming nearer to its end, so the distance is taken from the plainer state. If that
// hardly changes on the way up, the texture is on its way to an edge.
static void choose_rulers(const sp_courses *all, sp_course *course, bool ends_plainer) {
    const sp_thermal_trial *states = course->states.items, *well = &states[course->states.count - 1];
    const sp_ruler from_start = distance_ruler(all, course, SP_FROM_START),
                   to_end = distance_ruler(all, course, SP_TO_END),
                   shift = {SP_SHIFT, well->m, .origin = centre_of_texture(all, well->m, states->m)};
    const bool leaves =
        reading_of(all, &from_start, well->m) > 1.2 * reading_of(all, &from_start, states[course->top].m);
    course->finish = ends_plainer || !leaves ? to_end : from_start;
    course->ruler = !ends_plainer                                           ? from_start
                    : alignment_of(all, course, &to_end) > WELL_ALIGNED     ? to_end
                    : reading_of(all, &shift, states[course->top].m) > 0.01 ? shift
                                                                            : from_start;
}

// The states and their marks, from the path's first minimum on. `exchange` receives each one's, in kT.
static void sample_path(sp_course *course, sp_solver *solver, const sp_path *path, double kT, double *exchange,
                        sp_error *error) {
    enum { FROM, TO, POINT, FIELDS };
    sp_block fields = sp_block_allocate(solver, SP_DOUBLE, FIELDS);
    void *from = sp_block_field(&fields, FROM), *to = sp_block_field(&fields, TO),
         *point = sp_block_field(&fields, POINT);
    const double per_kT = solver->problem->hamiltonian.mean_moment / kT;
    int first = 0;
    for (int k = path->minimum_count - 1; k >= 0; k--)
        first = path->minima[k].eigenvalue_count > 0 && path->minima[k].image < path->saddles->image
                    ? path->minima[k].image
                    : first;
    double distance = 0, start = NAN;
    for (int image = first; image < path->image_count - 1 && !sp_solver_failed(solver); image++) {
        sp_upload(solver, from, path->images[image].m);
        sp_upload(solver, to, path->images[image + 1].m);
        const double length = sp_gap_between(solver, from, to, NULL).length;
        for (int part = image > first; part <= PARTS; part++) {
            sp_interpolate(solver, SP_DOUBLE, &(sp_interpolate_job){point, from, to, (double)part / PARTS}, 1);
            const sp_evaluation evaluation = sp_evaluate_one(solver, point);
            double *m = sp_field_download(solver, point);
            start = isnan(start) ? sp_energy_of(&evaluation) : start;
            exchange[course->states.count] = evaluation.energy[SP_EXCHANGE] * per_kT;
            course->marks[course->states.count] = (sp_waymark){(sp_energy_of(&evaluation) - start) * per_kT,
                                                               .distance_rad = distance + length * part / PARTS};
            if (m)
                sp_trials_add(&course->states, (sp_thermal_trial){.m = m}, error);
            free(m);
        }
        distance += length;
    }
    sp_block_release(solver, &fields);
}

// Only the images count here, since the geodesic between two lies above the path.
static void cut_at_deep_well(sp_course *course) {
    const sp_waymark *marks = course->marks;
    const int last = course->states.count - 1;
    int end = PARTS;
    for (; end < last; end += PARTS) {
        course->top = marks[end].energy > marks[course->top].energy ? end : course->top;
        if (marks[end].energy < marks[course->top].energy - DEEP_WELL && marks[end].energy < marks[end + PARTS].energy)
            break;
    }
    for (int later = end; later <= last; later += PARTS)
        course->ends_early |= marks[later].energy > marks[course->top].energy;
    while (course->states.count > end + 1)
        sp_trials_drop(&course->states, course->states.count - 1);
}

// The path is smoothed as the trials will be.
static bool calibrate(const sp_courses *all, sp_course *course, sp_engine *engine) {
    sp_engine_gather(engine);
    for (int k = 0; k < course->states.count; k++)
        sp_engine_take(engine, &course->states.items[k]);
    if (sp_engine_move(engine, &(sp_case){0}, 0, 0, engine->smoothing) < 0)
        return false;
    const int last = course->states.count - 1;
    course->finish_reading = (1 - FINISH) * reading_of(all, &course->finish, sp_engine_smoothed(engine, course->top)) +
                             FINISH * reading_of(all, &course->finish, sp_engine_smoothed(engine, last));
    sp_waymark *marks = course->marks;
    marks->reading = reading_of(all, &course->ruler, sp_engine_smoothed(engine, 0));
    for (int k = 1; k <= last; k++) {
        const double *m = sp_engine_smoothed(engine, k), way = marks[k].distance_rad - marks[k - 1].distance_rad;
        marks[k].reading = fmax(reading_of(all, &course->ruler, m), marks[k - 1].reading);
        marks[k].stiffness_T = stiffness_across(all, &course->ruler, engine, course->states.items[k].m);
        marks[k].progress = marks[k - 1].progress + fmax(fabs(marks[k].energy - marks[k - 1].energy),
                                                         LEAST_CLIMB * way / marks[last].distance_rad);
        if (k <= course->top ||
            reading_of(all, &course->finish, sp_engine_smoothed(engine, k - 1)) < course->finish_reading)
            course->finish_progress = marks[k].progress;
    }
    marks->stiffness_T = marks[1].stiffness_T;
    return true;
}

static void free_course(sp_course *course) {
    sp_trials_clear(&course->states);
    free(course->marks);
}

static bool lay_course(sp_courses *all, sp_engine *engine, const sp_paths *paths, int index, double kT,
                       sp_error *error) {
    const sp_path *path = &paths->items[index];
    sp_course *course = &all->courses[all->count++];
    const size_t most = (size_t)path->image_count * PARTS;
    *course = (sp_course){index, .states.size = sp_host_field_size(&all->problem->hamiltonian),
                          .marks = sp_allocate(most, sizeof *course->marks, error)};
    double *exchange = sp_allocate(most, sizeof *exchange, error);
    if (course->marks && exchange)
        sample_path(course, engine->single, path, kT, exchange, error);
    const bool sampled =
        sp_solver_finish(engine->single, error) && error->status == SPINPASS_OK && course->states.count > 0;
    if (sampled) {
        cut_at_deep_well(course);
        choose_rulers(all, course, exchange[course->states.count - 1] < exchange[0] - 1);
    }
    free(exchange);
    if (sampled && course->marks[course->top].energy > all->courses->marks[all->courses->top].energy + TOO_HIGH) {
        free_course(&all->courses[--all->count]);
        return true;
    }
    return sampled &&
           (calibrate(all, course, engine) ||
            (sp_solver_finish(engine->solver, error) &&
             sp_fail(error, SPINPASS_INTERRUPTED, "The rate was interrupted, and the folder is unchanged.")));
}

bool sp_courses_lay(sp_courses *all, sp_engine *engine, const sp_paths *paths, double temperature, sp_error *error) {
    const sp_problem *problem = engine->single->problem;
    const sp_hamiltonian *h = &problem->hamiltonian;
    *all = (sp_courses){problem, sp_allocate(h->sites, sizeof *all->weights, error),
                        .courses = sp_allocate(paths->count, sizeof *all->courses, error)};
    // The kinetic energy must not count too much, lest trials advance by that alone; nor where damping outweighs
    // precession.
    all->kinetic_weight = fmin(sp_gyration(h) / sp_mobility(h), 1) * h->mean_moment / (SP_BOLTZMANN * temperature);
    const sp_scales *scales = &engine->single->scales;
    all->least_stiffness_T = scales->local / 8 * exp(-2 * engine->smoothing * scales->local / scales->stiffest);
    bool laid = all->weights && all->courses;
    for (int64_t site = 0; laid && site < h->sites; site++)
        all->weights[site] = sp_site_can_move(h, site) ? h->kinds[h->kind_of[site]].moment / h->mean_moment : 0;
    for (int k = 0; laid && k < paths->count; k++)
        laid = lay_course(all, engine, paths, k, SP_BOLTZMANN * temperature, error);
    return laid;
}

void sp_courses_free(sp_courses *all) {
    for (int k = 0; k < all->count; k++)
        free_course(&all->courses[k]);
    free(all->courses);
    free(all->weights);
}

// Before the start, the slope is that of the whole climb.
static sp_headway headway_at(const sp_course *course, double reading) {
    const sp_waymark *low = course->marks, *high = low + course->states.count - 1;
    if (reading >= high->reading)
        return (sp_headway){high->progress, high->distance_rad, high->stiffness_T, .finished = false};
    if (reading < low->reading) {
        const sp_waymark *top = low[course->top].reading > low->reading ? &low[course->top] : high;
        return (sp_headway){top->progress * (reading - low->reading) / (top->reading - low->reading + 1e-30), 0,
                            low->stiffness_T, .finished = false};
    }
    while (high - low > 1) {
        const sp_waymark *middle = low + (high - low) / 2;
        *(middle->reading <= reading ? &low : &high) = middle;
    }
    const double part = (reading - low->reading) / (high->reading - low->reading);
    return (sp_headway){low->progress + part * (high->progress - low->progress),
                        low->distance_rad + part * (high->distance_rad - low->distance_rad),
                        fmax(low->stiffness_T, high->stiffness_T), .finished = false};
}

sp_headway sp_headway_of(const sp_courses *all, const double *m, const double *gradient) {
    sp_headway best = {.progress = -INFINITY};
    for (const sp_course *course = all->courses; course < all->courses + all->count; course++) {
        const double reading = reading_of(all, &course->ruler, m);
        sp_headway own = headway_at(course, reading);
        const double speed = gradient ? fmax(speed_of(all, &course->ruler, m, gradient), 0) : 0;
        own.past_top = own.distance_rad >= course->marks[course->top].distance_rad;
        own.progress += all->kinetic_weight * speed * speed / (2 * (own.stiffness_T + all->least_stiffness_T));
        const bool finished = best.finished || (course->finish.kind == course->ruler.kind
                                                    ? reading
                                                    : reading_of(all, &course->finish, m)) >= course->finish_reading;
        best = own.progress > best.progress ? own : best;
        best.finished = finished;
    }
    return best;
}
