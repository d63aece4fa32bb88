#include "solve/rehearsal.h"

#include "solve/join.h"
#include "solve/saddle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double LARGEST_SHARE = 0.25; // of the sample
enum { MAX_ITERATIONS = 1000 };

// How far each spin moves, as a chord. Way-points are not relaxed, so they are compared with `initial` as it was given.
static void find_motion(const sp_problem *problem, const double *initial, const double *final, double *motion) {
    const int64_t sites = problem->hamiltonian.sites;
    for (int64_t site = 0; site < sites; site++) {
        double squared = sp_chord_squared(initial, final, sites, site);
        for (int k = 0; k < problem->via_count; k++)
            squared = fmax(squared, sp_chord_squared(problem->initial.m, problem->via[k].m, sites, site));
        motion[site] = sqrt(squared);
    }
}

// False if nothing moves, or a window would save little.
static bool choose_box(sp_solver *solver, const double *initial, const double *final, sp_box *box) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    double *motion = sp_solver_allocate(solver, (size_t)h->sites, sizeof *motion);
    if (!motion)
        return false;
    find_motion(solver->problem, initial, final, motion);
    *box = sp_box_for_motion(h, motion);
    free(motion);
    const double share = (double)sp_volume_of(box->cells) / (double)sp_volume_of(h->cells);
    return share > 0 && share <= LARGEST_SHARE;
}

static bool cut_states(sp_window *window, const sp_problem *whole, const double *initial, const double *final,
                       sp_error *error) {
    sp_problem *part = &window->problem;
    part->initial = (sp_state){sp_window_cut(window, initial, error), true};
    part->final = (sp_state){sp_window_cut(window, final, error), true};
    if (!part->initial.m || !part->final.m || !sp_problem_reset_way_points(part, whole->via_count, error))
        return false;
    sp_hold_pinned_sites(part, part->final.m);
    for (int k = 0; k < part->via_count; k++)
        sp_hold_pinned_sites(part, part->via[k].m = sp_window_cut(window, whole->via[k].m, error));
    return error->status == SPINPASS_OK;
}

// Keeps the images, unless the path comes near the rim, which may then have shaped it.
static void keep_path(sp_solver *part, const sp_search *search, sp_rehearsal *r) {
    const sp_chain *chain = &search->band.chain;
    sp_block state = sp_block_allocate(part, SP_DOUBLE, 1);
    r->images = sp_solver_allocate(part, chain->count + 1, sizeof *r->images);
    int kept = 0;
    for (; sp_solver_running(part) && kept < chain->count; kept++) {
        double *m = sp_solver_allocate(part, 3 * (size_t)part->problem->hamiltonian.sites, sizeof *m);
        r->images[kept] = (sp_rehearsed_image){chain->images[kept].role, m};
        sp_chain_get(part, chain, kept, state.memory);
        part->device->download(part->device, m, state.memory);
        if (!sp_solver_running(part) || !sp_window_holds(&r->window, m, r->images[0].m))
            break;
    }
    r->count = kept == chain->count ? kept : 0;
    r->spacings = search->band.spacings;
    r->barrier = sp_search_barrier(part, search);
    sp_block_release(part, &state);
}

static bool search_in_window(sp_solver *solver, sp_rehearsal *r, sp_error *error) {
    sp_solver_options options = solver->options;
    options.backend = SP_BACKEND_CPU;
    options.whole_sample = true;
    options.mode_memory = &r->modes;
    r->window.problem.path.max_iterations = MAX_ITERATIONS;
    sp_solver *part = sp_solver_open(&r->window.problem, &options, error);
    if (!part)
        return false;
    sp_search search;
    sp_search_begin(part, &search, &r->warnings);
    while (!search.finished && sp_solver_report(part, search.band.force))
        sp_search_advance(part, &search);
    if (search.finished && search.outcome == SP_CONVERGED)
        keep_path(part, &search, r);
    for (int stage = 0; stage < SP_COST_STAGES; stage++)
        solver->evaluations[stage] += part->evaluations[stage];
    solver->interrupted = part->interrupted;
    const bool sound = sp_solver_finish(part, error);
    sp_chain_close(part, &search.band.chain);
    sp_solver_close(part);
    return sound;
}

// A GPU is no faster on a window than on a sample of this size.
static bool may_rehearse(const sp_solver *solver) {
    const sp_problem *problem = solver->problem;
    return !solver->options.whole_sample && strcmp(solver->backend, "cpu") == 0 &&
           !sp_long_range_is_built(&problem->hamiltonian.long_range) && problem->initial.relax &&
           problem->final.relax && problem->path.optimizer == SP_OPTIMIZER_AUTO && !problem->path.continued;
}

// to = an image within the window, and `outside` elsewhere. That host field keeps the image.
static void place(sp_solver *solver, const sp_rehearsal *r, int image, double *outside, void *to) {
    if (outside)
        sp_window_paste(&r->window, r->images[image].m, outside);
    solver->device->upload(solver->device, to, outside);
}

void sp_rehearse(sp_solver *solver, sp_point ends[2], sp_rehearsal *r) {
    if (!may_rehearse(solver))
        return;
    double *initial = sp_field_download(solver, ends[0].m), *final = sp_field_download(solver, ends[1].m);
    sp_error error = {0};
    sp_box box;
    if (sp_solver_running(solver) && choose_box(solver, initial, final, &box) &&
        !(sp_window_open(solver->problem, box, &r->window, &error) &&
          cut_states(&r->window, solver->problem, initial, final, &error) && search_in_window(solver, r, &error)))
        sp_solver_fail(solver, error.message);
    if (r->count > 0) {
        place(solver, r, 0, initial, ends[0].m);
        place(solver, r, r->count - 1, final, ends[1].m);
    }
    free(initial);
    free(final);
}

void sp_rehearsal_close(sp_rehearsal *r) {
    for (sp_rehearsed_image *image = r->images; image && image->m; image++)
        free(image->m);
    free(r->images);
    sp_mode_memory_clear(&r->modes);
    sp_window_close(&r->window);
}

static bool is_as_rehearsed(sp_solver *solver, const sp_rehearsal *r, int image, const void *m) {
    double *host = sp_field_download(solver, m);
    const bool near = host && sp_window_miss(&r->window, r->images[image].m, host) < SP_FORETOLD;
    free(host);
    return near;
}

bool sp_rehearsal_fits(sp_solver *solver, const sp_rehearsal *r, const sp_point ends[2]) {
    return r->count > 0 && is_as_rehearsed(solver, r, 0, ends[0].m) &&
           is_as_rehearsed(solver, r, r->count - 1, ends[1].m);
}

sp_band sp_rehearsal_band(sp_solver *solver, const sp_rehearsal *r, const sp_point ends[2]) {
    sp_band band = {.chain = sp_chain_open(solver, solver->precision, solver->memory.band_depth, r->count),
                    .images = solver->problem->path.images,
                    .spacings = r->spacings};
    sp_block staging = sp_block_allocate(solver, SP_DOUBLE, 1);
    double *outside = sp_field_download(solver, ends[0].m);
    for (int k = 0; k < r->count; k++) {
        place(solver, r, k, outside, staging.memory);
        sp_chain_insert(solver, &band.chain, band.chain.count, staging.memory, SP_DOUBLE);
    }
    free(outside);
    sp_block_release(solver, &staging);
    sp_chain_fix(solver, &band.chain, 0, SP_MINIMUM, &ends[0], &(sp_spectrum){0});
    sp_chain_fix(solver, &band.chain, r->count - 1, SP_MINIMUM, &ends[1], &(sp_spectrum){0});
    if (!solver->device->failure[0])
        sp_chain_survey(solver, &band.chain);
    return band;
}

static bool confirm_point(sp_solver *solver, const sp_rehearsal *r, sp_chain *chain, int index, double barrier) {
    const sp_image *image = &chain->images[index];
    const sp_role role = r->images[index].role;
    sp_block block = sp_block_allocate(solver, SP_DOUBLE, 3);
    sp_point point = {.m = sp_block_field(&block, 0)};
    void *mode = role == SP_SADDLE ? sp_block_field(&block, 1) : NULL;
    double *outside = sp_field_download(solver, chain->images[0].point.m);
    place(solver, r, index, outside, point.m);
    free(outside);
    solver->stage = SP_COST_SADDLE;
    const sp_saddle_limits limits = {-INFINITY, INFINITY, fmin(image[-1].gap.length, image->gap.length) / 2,
                                     sp_stability_tolerance(solver, barrier), 2 * SP_FORETOLD};
    if (mode)
        sp_field_copy(solver, mode, SP_DOUBLE, sp_walker_axis(&image->walker), chain->precision);
    else
        sp_relax(solver, &point, 1, SP_STRIDE);
    sp_spectrum spectrum;
    const bool holds =
        (mode ? sp_saddle_find(solver, &point, mode, limits) : point.torque <= sp_torque_tolerance(solver)) &&
        is_as_rehearsed(solver, r, index, point.m) &&
        sp_stability_check(solver, &point, mode, barrier, &spectrum, sp_block_field(&block, 2)) == SP_STABLE &&
        (!mode || spectrum.changes[spectrum.path_mode] < SP_FLAT * barrier);
    if (holds)
        sp_chain_fix(solver, chain, index, role, &point, &spectrum);
    sp_block_release(solver, &block);
    return holds;
}

void sp_rehearsal_confirm(sp_solver *solver, const sp_rehearsal *r, sp_search *search) {
    sp_chain *chain = &search->band.chain;
    const double barrier = sp_search_barrier(solver, search);
    bool holds = sp_rehearsal_fits(solver, r, (sp_point[]){chain->images[0].point, chain->images[r->count - 1].point});
    for (int k = 1; holds && k + 1 < r->count; k++)
        holds = r->images[k].role < SP_SADDLE || confirm_point(solver, r, chain, k, barrier);
    for (int k = 0; k + 1 < r->count; k++)
        if (holds)
            chain->images[k].joined = chain->images[k].role == SP_MINIMUM;
        else if (k > 0)
            sp_chain_release(solver, chain, k);
    search->polishing = holds;
    search->window_sites = holds ? r->window.problem.hamiltonian.sites : 0;
}

int sp_rehearsal_modes(sp_solver *solver, sp_modes *modes, double *highest) {
    const sp_rehearsal *r = solver->rehearsal;
    const size_t size = 3 * (size_t)r->modes.sites, whole = 3 * (size_t)solver->problem->hamiltonian.sites;
    double *host = sp_field_download(solver, modes->m);
    int point = 0, count = 0;
    while (host && point < SP_REMEMBERED_POINTS &&
           !(r->modes.points[point].fields &&
             sp_window_miss(&r->window, r->modes.points[point].fields, host) < SP_FORETOLD))
        point++;
    for (; host && point < SP_REMEMBERED_POINTS && count < fmin(r->modes.points[point].count, modes->count - 1);
         count++) {
        const double *vector = r->modes.points[point].fields + (1 + count) * size;
        if (!sp_window_holds(&r->window, vector, NULL))
            break;
        memset(host, 0, whole * sizeof *host);
        sp_window_paste(&r->window, vector, host);
        solver->device->upload(solver->device, sp_modes_vector(modes, count), host);
        *highest = r->modes.points[point].values[count];
    }
    free(host);
    return count;
}
