#include "solve/rehearsal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double LARGEST_SHARE = 0.25; // of the sample
// A rehearsal is given up once it has cost as much as so many evaluations of the whole sample: about two plain runs.
static const double BUDGET = 2500;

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
    const sp_grid *grid = &solver->problem->grid;
    double *motion = sp_solver_allocate(solver, (size_t)grid->sites, sizeof *motion);
    if (!motion)
        return false;
    find_motion(solver->problem, initial, final, motion);
    *box = sp_box_for_motion(grid, motion);
    free(motion);
    const double share = (double)sp_volume_of(box->cells) / (double)sp_grid_cell_count(grid);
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
        sp_chain_get(part, chain, kept, state.memory);
        double *m = sp_field_download(part, state.memory);
        r->images[kept] = (sp_rehearsed_image){chain->images[kept].role, m};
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
    r->window.problem.path.max_iterations = 0;
    sp_solver *part = sp_solver_open(&r->window.problem, &options, error);
    if (!part)
        return false;
    sp_search search;
    sp_search_begin(part, &search, &r->warnings);
    const double budget = BUDGET * (double)r->window.whole->sites / (double)part->problem->hamiltonian.sites;
    while (!search.finished && (double)sp_solver_evaluations(part) < budget &&
           sp_solver_report(part, search.band.force))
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

// On a GPU the iterations are so cheap that a window saves nothing.
static bool may_rehearse(const sp_solver *solver) {
    const sp_problem *problem = solver->problem;
    return !solver->options.whole_sample && strcmp(solver->backend, "cpu") == 0 &&
           !sp_long_range_is_built(&problem->hamiltonian.long_range) && problem->initial.relax &&
           problem->final.relax && problem->path.optimizer == SP_OPTIMIZER_AUTO && !problem->path.continued;
}

void sp_rehearsal_place(sp_solver *solver, const sp_rehearsal *r, int image, const void *outside, void *to) {
    double *host = sp_field_download(solver, outside);
    if (host)
        sp_window_paste(&r->window, r->images[image].m, host);
    solver->device->upload(solver->device, to, host);
    free(host);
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
        sp_rehearsal_place(solver, r, 0, ends[0].m, ends[0].m);
        sp_rehearsal_place(solver, r, r->count - 1, ends[1].m, ends[1].m);
    }
    free(initial);
    free(final);
}

void sp_rehearsal_close(sp_rehearsal *r) {
    for (sp_rehearsed_image *image = r->images; image && image->m; image++)
        free(image->m);
    free(r->images);
    sp_mode_memory_clear(&r->modes);
    free(r->end_mode);
    sp_window_close(&r->window);
}
