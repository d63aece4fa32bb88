// Each sublattice is painted as a sample of its own, on the same cells, and the two are lowered as one.
#include "model/sample/two_sublattices.h"

#include "model/sample/lengths.h"
#include "model/sample/mesh.h"

#include <stdlib.h>
#include <string.h>

bool sp_has_two_sublattices(const sp_setting *root) {
    return sp_setting_number_or(sp_setting_find(root, "material"), "afmex_cell", 0) < 0;
}

bool sp_second_sublattice_check(const sp_setting *group, sp_error *error) {
    static const char *const shared[] = {sublattice_KEYS(SP_KEY_NAME, SP_SKIP) NULL};
    for (const sp_setting *key = group->first; key; key = key->next)
        if (sp_is_among(key->name, shared))
            return sp_setting_fail(key, error, "this constant joins both sublattices; move it to material");
    const sp_setting *root = group;
    while (root->parent)
        root = root->parent;
    return sp_has_two_sublattices(root) ||
           sp_setting_fail(group, error, "the cells have one sublattice; for two, give material.afmex_cell below 0");
}

bool sp_one_sublattice_check(const sp_sample *sample, sp_error *error) {
    for (const sp_material *m = sample->materials; m < sample->materials + sample->material_count; m++)
        if (m->afmex_cell != 0 || m->afmex_nn != 0 || m->dmi_vector_x != 0 || m->dmi_vector_y != 0 ||
            m->dmi_vector_z != 0)
            return sp_fail(
                error, SPINPASS_BAD_INPUT,
                "afmex_cell, afmex_nn and dmi_vector join two sublattices, and the cells have one; for two, give the "
                "top level's material.afmex_cell below 0");
    return true;
}

// NULL if a cell can have these two materials.
static const char *objection_to(const sp_material *a, const sp_material *b) {
    if ((a->Ms > 0) != (b->Ms > 0))
        return "Ms is 0 on only one sublattice of a cell; give both a moment, or neither";
    if (a->Ms == 0)
        return NULL;
    if (!(a->afmex_cell < 0) || a->afmex_nn > 0)
        return "afmex_cell must be below 0 in every magnetic cell, and afmex_nn at most 0";
    if (!(a->latcon > 0))
        return "afmex_cell needs latcon, the lattice constant; mumax+ takes \"0.35 nm\" unless it is given";
    return a->A2 != 0 || b->A2 != 0 ? "A2 is not available with two sublattices; remove it" : NULL;
}

static bool check_cells(const sp_setting *root, const sp_sample *first, const sp_sample *second, sp_error *error) {
    for (int64_t cell = 0; cell < first->grid.sites; cell++) {
        const char *objection =
            objection_to(&first->materials[first->material_of[cell]], &second->materials[second->material_of[cell]]);
        if (objection)
            return sp_setting_fail(sp_setting_find(root, "material"), error, "%s", objection);
    }
    return true;
}

// Each sublattice couples to its like in the next layer, so that the Neel vectors have the whole coupling.
static void share_joints(sp_sample *sample) {
    for (int z = 0; sample->joints && z < sample->grid.cells[2]; z++) {
        sample->joints[z].coupling /= 2;
        sample->joints[z].biquadratic /= 2;
    }
}

// The whole borrows the outline, the joints and the boundaries of the first. Its extents are those of the cells.
static bool lower_both(sp_sample *first, const sp_sample *second, sp_problem *problem, sp_error *error) {
    const int64_t cells = first->grid.sites;
    const int32_t before = first->material_count;
    share_joints(first);
    sp_sample whole = *first;
    whole.grid = problem->grid;
    whole.material_count += second->material_count;
    whole.materials = sp_allocate(whole.material_count, sizeof *whole.materials, error);
    whole.material_of = sp_allocate(2 * cells, sizeof *whole.material_of, error);
    problem->sublattice = sp_allocate(2 * cells, sizeof *problem->sublattice, error);
    bool ok = whole.materials && whole.material_of && problem->sublattice;
    if (ok) {
        memcpy(whole.materials, first->materials, before * sizeof *whole.materials);
        memcpy(whole.materials + before, second->materials, second->material_count * sizeof *whole.materials);
        for (int64_t cell = 0; cell < cells; cell++) {
            whole.material_of[cell] = first->material_of[cell];
            whole.material_of[cells + cell] = before + second->material_of[cell];
        }
        memset(problem->sublattice, 1, cells);
        memset(problem->sublattice + cells, -1, cells);
        ok = sp_mesh_lower(&whole, &problem->hamiltonian, error);
    }
    free(whole.materials);
    free(whole.material_of);
    return ok;
}

// The keys of anisotropy constants begin with K.
sp_material sp_neel_material(const sp_material *first, const sp_material *second) {
    sp_material neel = *first;
    for (int i = 0; i < SP_CONSTANTS; i++)
        neel.constants[i] += sp_constant_at(i).name[0] == 'K' ? second->constants[i] : 0;
    neel.B1 += second->B1;
    neel.B2 += second->B2;
    neel.A += second->A - first->afmex_nn;
    neel.Ms = first->Ms == second->Ms ? first->Ms : fabs(first->Ms - second->Ms);
    return neel;
}

static bool paint_neel_vector(sp_material *material, const sp_grid *grid, double label, const void *second,
                              sp_error *error) {
    (void)grid;
    (void)error;
    *material = sp_neel_material(material, (const sp_material *)second + (int32_t)label);
    return true;
}

// Turns the first sublattice into the ferromagnet that has the same lengths.
static bool become_neel_vector(sp_sample *first, const sp_sample *second, sp_error *error) {
    double *labels = sp_allocate(first->grid.sites, sizeof *labels, error);
    bool has_net_moment = false;
    for (int64_t cell = 0; labels && cell < first->grid.sites; cell++) {
        labels[cell] = second->material_of[cell];
        has_net_moment |=
            first->materials[first->material_of[cell]].Ms != second->materials[second->material_of[cell]].Ms;
    }
    first->demag = first->demag && has_net_moment;
    for (int32_t m = 0; m < first->material_count; m++)
        first->materials[m].sites = 0;
    const bool ok = labels && sp_sample_paint(first, labels, paint_neel_vector, second->materials, error);
    for (int64_t cell = 0; ok && cell < first->grid.sites; cell++)
        first->materials[first->material_of[cell]].sites++;
    free(labels);
    return ok;
}

bool sp_two_sublattices_lower(const sp_setting *root, sp_sample *first, sp_problem *problem, sp_texture_scales *scales,
                              sp_warnings *warnings, sp_error *error) {
    sp_sample second = {0};
    const bool ok = sp_sample_build(root, &first->grid, 1, &second, &(sp_warnings){0}, error) &&
                    check_cells(root, first, &second, error) && lower_both(first, &second, problem, error) &&
                    become_neel_vector(first, &second, error);
    if (ok) {
        problem->lengths = sp_sample_lengths(first, warnings);
        *scales = sp_sample_texture_scales(first, (double[3]){0});
    }
    sp_sample_free(&second);
    return ok;
}
