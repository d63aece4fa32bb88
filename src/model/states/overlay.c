#include "model/states/overlay.h"

#include "model/geometry/field_file.h"
#include "model/problem/sublattice.h"
#include "model/shapes/shape.h"

#include <stdlib.h>

// Adds two directions in the stereographic projection w = across / (1 + along), in which the background is 0 and a
// core is a pole. A sum keeps the poles of both terms, and so their charges.
static sp_vector superpose(sp_vector a, sp_vector b, sp_vector background) {
    sp_vector core = sp_vector_mix(-1, background, 0, background);
    // a + background is (across, 1 + along), and half its square gives 1 + along without cancellation near the core.
    sp_vector terms[2] = {sp_vector_mix(1, a, 1, background), sp_vector_mix(1, b, 1, background)}, w = {{0}};
    for (int t = 0; t < 2; t++) {
        double square = sp_vector_dot(terms[t], terms[t]);
        if (square < 1e-24)
            return core;
        w = sp_vector_mix(1, w, 2 / square, sp_vector_mix(1, terms[t], -square / 2, background));
    }
    return sp_vector_unit(sp_vector_mix(2, w, 1 - sp_vector_dot(w, w), background));
}

static bool is_set(sp_vector m) {
    return sp_vector_dot(m, m) > 0;
}

static void scale_site(const sp_texture_request *r, int64_t site, double factor) {
    for (int c = 0; c < sp_grid_components(r->grid); c++)
        r->m[c * r->grid->sites + site] *= factor;
}

// Two sublattices on a mesh always oppose each other, so there every formula gives the Neel vector, and `staggered` is
// left to reverse layers. The states of an overlay have had their own signs.
static bool read_signs(const sp_texture_request *r, const sp_setting *state, int8_t **signs) {
    const bool staggered = sp_setting_flag(state, "staggered"),
               opposed = r->grid->two_sublattices && !sp_setting_is(state, "type", "file");
    *signs = staggered || opposed ? sp_sublattice_signs(r->hamiltonian, r->error) : NULL;
    const int64_t cells = sp_grid_cell_count(r->grid);
    const int second = sp_setting_is(state, "type", "overlay") ? 1 : -1;
    for (int64_t cell = 0; opposed && *signs && cell < cells; cell++) {
        if (!staggered)
            (*signs)[cell] = 1;
        (*signs)[cells + cell] = (int8_t)(second * (*signs)[cell]);
    }
    return !(staggered || opposed) || *signs;
}

// A soliton joins what lies beneath it, unless it is confined to a shape. Any other state replaces it.
static bool lay_over(const sp_texture_request *r, const sp_setting *state, const double *m) {
    sp_vector background;
    bool joins = sp_texture_background(state, &background) && !sp_setting_find(state, "within");
    int8_t *signs = NULL;
    if (joins && !read_signs(r, state, &signs))
        return false;
    for (int64_t site = 0; site < r->grid->sites; site++) {
        const sp_vector beneath = sp_direction_load(r->grid, r->m, site);
        sp_spin above = sp_spin_load(r->grid, m, site);
        if (joins && is_set(beneath))
            above.m = superpose(beneath, above.m, sp_vector_mix(signs ? signs[site] : 1, background, 0, background));
        if (sp_spin_dot(above, above) > 0)
            sp_spin_store(r->grid, r->m, site, above);
    }
    free(signs);
    return true;
}

// Narrows the request's sites to the state's shape, if it has one.
static bool read_within(const sp_texture_request *r, bool **inside, sp_warnings *warnings) {
    const sp_setting *shape = sp_setting_find(r->state, "within");
    if (!shape)
        return true;
    *inside = sp_shape_mask(shape, r->grid, warnings, r->error);
    if (!*inside)
        return false;
    bool covers = false;
    for (int64_t site = 0; site < r->grid->sites; site++) {
        covers = covers || (*inside)[site];
        (*inside)[site] = (*inside)[site] && (!r->within || r->within[site]);
    }
    return covers || sp_setting_fail(shape, r->error,
                                     "the shape covers no site; positions are measured from the sample's centre");
}

// The config's parser bounds the depth of this recursion.
// NOLINTBEGIN(misc-no-recursion)
static bool fill_overlay(const sp_texture_request *r, sp_warnings *warnings) {
    sp_texture_request part = *r;
    part.state = sp_setting_first(r->state, "states");
    if (!part.state)
        return sp_setting_fail(r->state, r->error, "states is empty; list them as ( { type = ...; }, { ... } )");
    for (; part.state; part.state = part.state->next) {
        double *m = sp_overlay_build(part, warnings);
        bool ok = m && lay_over(r, part.state, m);
        free(m);
        if (!ok)
            return false;
    }
    return true;
}

static bool fill(sp_texture_request *r, sp_warnings *warnings) {
    if (sp_setting_is(r->state, "type", "file")) {
        r->m = sp_field_from_setting(r->state, r->grid, SP_RESAMPLE_LINEAR, warnings, r->error);
        return r->m != NULL;
    }
    r->m = sp_allocate(sp_grid_field_size(r->grid), sizeof *r->m, r->error);
    return r->m && (sp_setting_is(r->state, "type", "overlay") ? fill_overlay(r, warnings) : sp_texture_fill(r));
}

double *sp_overlay_build(sp_texture_request request, sp_warnings *warnings) {
    int8_t *signs = NULL;
    bool *inside = NULL;
    bool ok = read_signs(&request, request.state, &signs) && read_within(&request, &inside, warnings);
    request.m = NULL;
    request.signs = signs ? signs : request.signs;
    request.within = inside ? inside : request.within;
    ok = ok && fill(&request, warnings);
    for (int64_t site = 0; ok && (signs || inside) && site < request.grid->sites; site++)
        scale_site(&request, site, (signs ? signs[site] : 1) * (inside ? inside[site] : 1.0));
    free(signs);
    free(inside);
    if (ok)
        return request.m;
    free(request.m);
    return NULL;
}
// NOLINTEND(misc-no-recursion)
