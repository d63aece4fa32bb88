#include "model/states.h"

#include "model/field_file.h"
#include "model/overlay.h"
#include "model/trajectory.h"

#include <stdlib.h>
#include <string.h>

static const char file_remedy[] =
    "to give the sample the file's outline, add geometry = { shape = \"file\"; path = ...; }";
static const char overlay_remedy[] =
    "no state covers it, so use type = \"overlay\" and begin its states with one that has no within";

// Empties the vacuum. Takes over `m`, which may be NULL, and frees it if a magnetic site has no direction.
static double *confine(const sp_problem *problem, double *m, const char *name, const char *remedy, sp_error *error) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    for (int64_t site = 0; m && site < h->sites; site++) {
        sp_vector direction = sp_vector_load(m, h->sites, site);
        if (h->kinds[h->kind_of[site]].moment == 0) {
            sp_vector_store(m, h->sites, site, (sp_vector){{0}});
        } else if (sp_vector_dot(direction, direction) == 0) {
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

static double *from_segment(const sp_problem *problem, const sp_ovf_segment *segment, sp_resampling resampling,
                            const char *name, sp_warnings *warnings, sp_error *error) {
    return confine(problem, sp_field_from_segment(segment, &problem->grid, resampling, name, warnings, error), name,
                   file_remedy, error);
}

double *sp_problem_read_state(const sp_problem *problem, const char *path, sp_warnings *warnings, sp_error *error) {
    sp_ovf ovf;
    if (!sp_ovf_read(path, &ovf, error))
        return NULL;
    if (ovf.count > 1)
        sp_warn(warnings, "%s holds %d segments, of which the first is taken", path, ovf.count);
    double *m = from_segment(problem, ovf.segments, SP_KEEP_NODES, path, warnings, error);
    sp_ovf_free(&ovf);
    return m;
}

typedef struct {
    sp_problem *problem;
    const sp_texture_scales *scales;
    sp_warnings *warnings;
    sp_error *error;
} builder;

// An absent setting leaves the state empty.
static bool build_state(const builder *b, const sp_setting *setting, sp_state *state) {
    if (!setting)
        return true;
    state->relax = sp_setting_flag(setting, "relax");
    sp_texture_request request = {setting, &b->problem->grid, &b->problem->hamiltonian, b->scales, .error = b->error};
    state->m = sp_overlay_build(request, b->warnings);
    bool whole_file = sp_setting_is(setting, "type", "file") && !sp_setting_find(setting, "within");
    sp_label name = sp_setting_label(setting);
    state->m = confine(b->problem, state->m, name.text, whole_file ? file_remedy : overlay_remedy, b->error);
    return state->m != NULL;
}

static sp_state *add_way_point(const builder *b) {
    sp_problem *problem = b->problem;
    sp_state *via = reallocarray(problem->via, problem->via_count + 1, sizeof *via);
    if (!via) {
        sp_error_set(b->error, SPINPASS_MACHINE_FAILED, "out of memory");
        return NULL;
    }
    problem->via = via;
    via[problem->via_count] = (sp_state){0};
    return &via[problem->via_count++];
}

static bool add_images(const builder *b, const sp_setting *from, int input) {
    sp_ovf ovf;
    if (!sp_setting_ovf(from, input, &ovf, b->error))
        return false;
    sp_resampling resampling = sp_setting_flag(from->parent, "resample") ? SP_RESAMPLE_LINEAR : SP_KEEP_NODES;
    sp_label name = sp_setting_label(from);
    bool ok = true;
    for (int s = 0; ok && s < ovf.count; s++) {
        sp_state *image = add_way_point(b);
        if (image)
            image->m = from_segment(b->problem, &ovf.segments[s], resampling, name.text, b->warnings, b->error);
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
    if (problem->via_count > 0)
        return sp_setting_fail(from, b->error, "via gives a first guess too; keep one of the two");
    for (int input = 0; input < from->input_count; input++)
        if (!add_images(b, from, input))
            return false;
    if (problem->via_count < 2)
        return sp_setting_fail(from, b->error,
                               "%s holds one image, and a path needs two or more; to pass through "
                               "it, name it in via",
                               from->text);
    if (from->input_kind == SP_SNAPSHOTS)
        problem->via_count = sp_trajectory_shorten(problem->via, problem->via_count, problem->grid.sites);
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
            sp_vector_store(m, h->sites, site, sp_vector_load(problem->initial.m, h->sites, site));
}

bool sp_states_build(const sp_setting *root, const sp_texture_scales *scales, sp_problem *problem,
                     sp_warnings *warnings, sp_error *error) {
    const builder b = {problem, scales, warnings, error};
    if (!build_state(&b, sp_setting_find(root, "initial"), &problem->initial) ||
        !build_state(&b, sp_setting_find(root, "final"), &problem->final))
        return false;
    for (const sp_setting *setting = sp_setting_first(root, "via"); setting; setting = setting->next) {
        sp_state *way_point = add_way_point(&b);
        if (!way_point || !build_state(&b, setting, way_point))
            return false;
        way_point->relax = false;
    }
    const sp_setting *from = sp_setting_find(sp_setting_find(root, "path"), "from");
    if (from && !read_path(&b, from))
        return false;
    sp_hold_pinned_sites(problem, problem->final.m);
    for (int i = 0; i < problem->via_count; i++)
        sp_hold_pinned_sites(problem, problem->via[i].m);
    return true;
}
