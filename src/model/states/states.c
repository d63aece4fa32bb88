#include "model/states/states.h"

#include "model/geometry/field_file.h"
#include "model/states/overlay.h"
#include "model/states/trajectory.h"

#include <stdlib.h>
#include <string.h>

static const char file_remedy[] =
    "to give the sample the file's outline, add geometry = { shape = \"file\"; path = ...; }";
static const char overlay_remedy[] =
    "no state covers it, so use type = \"overlay\" and begin its states with one that has no within";

// The sum of the spins that a site is linked to.
static sp_spin sum_of_neighbours(const sp_problem *problem, const double *m, int64_t site) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    sp_spin sum = {0};
    for (const sp_link *link = h->links + kind->first_link; link < h->links + kind->first_link + kind->link_count;
         link++)
        sum = sp_spin_mix(1, sum, fmax(link->J, 0), sp_spin_load(&problem->grid, m, site + link->offset));
    return sp_spin_unit(sum);
}

// A staircase leaves out the cut cells whose centres lie outside. They take their neighbours' direction, a layer at a
// time.
static void fill_cut_cells(const sp_problem *problem, double *m, sp_error *error) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    double *next = sp_allocate(sp_host_field_size(h), sizeof *next, error);
    for (bool filled = next != NULL; filled;) {
        filled = false;
        for (int64_t site = 0; site < h->sites; site++) {
            sp_spin spin = sp_spin_load(&problem->grid, m, site);
            if (sp_site_fill(h, site) < 1 && sp_spin_dot(spin, spin) == 0) {
                spin = sum_of_neighbours(problem, m, site);
                filled = filled || sp_spin_dot(spin, spin) > 0;
            }
            sp_spin_store(&problem->grid, next, site, spin);
        }
        memcpy(m, next, sp_host_field_size(h) * sizeof *m);
    }
    free(next);
}

// Empties the vacuum. Takes over `m`, which may be NULL, and frees it if a magnetic site has no direction.
static double *confine(const sp_problem *problem, double *m, const char *name, const char *remedy, sp_error *error) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    if (m && h->has_cut_cells)
        fill_cut_cells(problem, m, error);
    for (int64_t site = 0; m && site < h->sites; site++) {
        sp_spin direction = sp_spin_load(&problem->grid, m, site);
        if (h->kinds[h->kind_of[site]].moment == 0) {
            sp_spin_store(&problem->grid, m, site, (sp_spin){0});
        } else if (sp_spin_dot(direction, direction) == 0) {
            int cell[3];
            sp_grid_cell(&problem->grid, site, cell);
            sp_error_set(error, SPINPASS_BAD_INPUT,
                         "%s: there is a zero vector in cell (%d, %d, %d), where the sample is magnetic; %s", name,
                         cell[0], cell[1], cell[2], remedy);
            free(m);
            return NULL;
        }
    }
    return m;
}

double *sp_problem_confine(const sp_problem *problem, double *m, const char *name, sp_error *error) {
    return confine(problem, m, name, file_remedy, error);
}

double *sp_problem_read_state(const sp_problem *problem, const char *path, sp_warnings *warnings, sp_error *error) {
    return sp_problem_confine(problem, sp_field_from_file(path, &problem->grid, warnings, error), path, error);
}

typedef struct {
    sp_problem *problem;
    const sp_texture_scales *scales;
    sp_warnings *warnings;
    sp_error *error;
} builder;

// Does nothing unless the setting is there, and is a file or is none as `file` says.
static bool build_state(const builder *b, const sp_setting *setting, bool file, sp_state *state) {
    if (!setting || sp_setting_is(setting, "type", "file") != file)
        return true;
    state->relax = sp_setting_flag(setting, "relax");
    sp_texture_request request = {setting, &b->problem->grid, &b->problem->hamiltonian, b->scales, .error = b->error};
    state->m = sp_overlay_build(request, b->warnings);
    bool whole_file = file && !sp_setting_find(setting, "within");
    sp_label name = sp_setting_label(setting);
    state->m = confine(b->problem, state->m, name.text, whole_file ? file_remedy : overlay_remedy, b->error);
    return state->m != NULL;
}

static bool build_states(const builder *b, const sp_setting *root, bool files) {
    sp_problem *problem = b->problem;
    bool ok = build_state(b, sp_setting_find(root, "initial"), files, &problem->initial) &&
              build_state(b, sp_setting_find(root, "final"), files, &problem->final);
    sp_state *way_point = problem->via;
    for (const sp_setting *setting = sp_setting_first(root, "via"); ok && setting;
         setting = setting->next, way_point++) {
        ok = build_state(b, setting, files, way_point);
        way_point->relax = false;
    }
    return ok;
}

static sp_state *add_way_point(const builder *b) {
    sp_problem *problem = b->problem;
    sp_state *via = sp_reallocate(problem->via, problem->via_count + 1, sizeof *via, b->error);
    if (!via)
        return NULL;
    problem->via = via;
    via[problem->via_count] = (sp_state){0};
    return &via[problem->via_count++];
}

static bool add_images(const builder *b, const sp_setting *from, int input) {
    sp_ovf ovf;
    if (!sp_setting_ovf(from, input, SP_SPINS, &ovf, b->error))
        return false;
    sp_resampling resampling = sp_resampling_of(from->parent, SP_RESAMPLE_LINEAR);
    sp_label name = sp_setting_label(from);
    bool ok = true;
    for (int s = 0; ok && s < ovf.count; s++) {
        sp_state *image = add_way_point(b);
        if (image)
            image->m = sp_problem_confine(b->problem,
                                          sp_field_from_segment(&ovf.segments[s], &b->problem->grid, resampling,
                                                                name.text, b->warnings, b->error),
                                          name.text, b->error);
        ok = image && image->m;
    }
    sp_ovf_free(&ovf);
    return ok;
}

static void offer_end(sp_state *end, double *m) {
    if (end->m)
        free(m);
    else
        *end = (sp_state){m, true};
}

static bool read_path(const builder *b, const sp_setting *from) {
    sp_problem *problem = b->problem;
    for (int input = 0; input < from->input_count; input++)
        if (!add_images(b, from, input))
            return false;
    if (problem->via_count < 2)
        return sp_setting_fail(from, b->error,
                               "%s holds one image, and a path needs two or more; to pass through "
                               "it, name it in via",
                               from->text);
    if (from->input_kind == SP_SNAPSHOTS)
        problem->via_count =
            sp_trajectory_shorten(problem->via, problem->via_count, sp_grid_field_size(&problem->grid));
    offer_end(&problem->initial, problem->via[0].m);
    offer_end(&problem->final, problem->via[problem->via_count - 1].m);
    problem->via_count -= 2;
    memmove(problem->via, problem->via + 1, problem->via_count * sizeof *problem->via);
    return true;
}

void sp_hold_pinned_sites(const sp_problem *problem, double *m) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    for (int64_t site = 0; m && problem->initial.m && site < h->sites; site++)
        if (h->kinds[h->kind_of[site]].pinned)
            sp_spin_store(&problem->grid, m, site, sp_spin_load(&problem->grid, problem->initial.m, site));
}

bool sp_states_build(const sp_setting *root, const sp_texture_scales *scales, sp_problem *problem,
                     sp_warnings *warnings, sp_error *error) {
    const builder b = {problem, scales, warnings, error};
    const int way_points = sp_setting_count(sp_setting_find(root, "via"));
    problem->via = sp_allocate(way_points, sizeof *problem->via, error);
    problem->via_count = problem->via ? way_points : 0;
    // Files come first: one may have a zero vector, and formulas take longer.
    if (!problem->via || !build_states(&b, root, true) || !build_states(&b, root, false))
        return false;
    const sp_setting *from = sp_setting_find(sp_setting_find(root, "path"), "from");
    if (from && !read_path(&b, from))
        return false;
    sp_hold_pinned_sites(problem, problem->final.m);
    for (int i = 0; i < problem->via_count; i++)
        sp_hold_pinned_sites(problem, problem->via[i].m);
    return true;
}
