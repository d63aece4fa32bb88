#include "model/sample/material.h"

#include "base/constants.h"

#include <string.h>

#define TERM(name, sites, energy, ...)                                                                                 \
    {sites, energy, sizeof((const char *[]){name##_KEYS(SP_KEY_NAME, SP_SKIP) NULL}) / sizeof(char *) - 1},

sp_constant sp_constant_at(int index) {
    static const char *const names[] = {SP_MATERIAL_KEYS(SP_KEY_NAME, SP_SKIP)};
    static const struct {
        int sites;
        sp_term energy;
        int constants;
    } terms[] = {{1, SP_ZEEMAN, 2},
                 SP_LINK_TERMS(TERM, ) SP_STENCIL_TERMS(TERM, ) TERM(sublattice_exchange, 2, SP_EXCHANGE, )
                     TERM(sublattice_dmi, 2, SP_DMI, )};
    int term = 0;
    for (int rest = index; rest >= terms[term].constants; term++)
        rest -= terms[term].constants;
    return (sp_constant){names[index], terms[term].sites, terms[term].energy};
}

const char *sp_axis_name(int index) {
    static const char *const names[] = {SP_MATERIAL_KEYS(SP_SKIP, SP_KEY_NAME)};
    return names[index];
}

// NULL if the key is absent, or on failure.
static const sp_setting *of_atom(const sp_setting *key, const sp_grid *grid, int atom, sp_error *error) {
    if (!key || !sp_grid_is_lattice(grid))
        return key;
    const int count = sp_setting_count(key);
    if (count == 1 || count == grid->atoms)
        return sp_setting_item(key, count == 1 ? 0 : atom);
    sp_setting_error(key, error, "give one value, or one for each basis atom (%d), not %d", grid->atoms, count);
    return NULL;
}

bool sp_material_read(sp_material *material, const sp_setting *group, const sp_grid *grid, sp_error *error) {
    for (int i = 0; i < SP_CONSTANTS; i++) {
        const sp_constant constant = sp_constant_at(i);
        const bool by_shell = sp_grid_is_lattice(grid) && constant.sites > 1;
        const sp_setting *key = sp_setting_find(group, constant.name);
        const sp_setting *value = by_shell ? key : of_atom(key, grid, material->atom, error);
        if (value)
            material->constants[i] = by_shell ? 1 : value->number;
    }
    for (int i = 0; i < SP_AXES; i++)
        if (sp_setting_components(of_atom(sp_setting_find(group, sp_axis_name(i)), grid, material->atom, error),
                                  material->axes[i].c))
            material->axes[i] = sp_vector_unit(material->axes[i]);
    material->alpha = sp_setting_number_or(group, "alpha", material->alpha);
    material->gamma = sp_setting_number_or(group, "gamma", material->gamma);
    return error->status == SPINPASS_OK;
}

// The keys of cubic anisotropy begin with Kc.
static bool is_cubic(const sp_material *material) {
    for (int i = 0; i < SP_CONSTANTS; i++)
        if (material->constants[i] != 0 && strncmp(sp_constant_at(i).name, "Kc", 2) == 0)
            return true;
    return material->B1 != 0 || material->B2 != 0;
}

bool sp_material_check(sp_material *material, const sp_setting *to_blame, sp_error *error) {
    if (material->Ms != 0 && material->Ms < 1e-6)
        return sp_setting_fail(to_blame, error, "Ms is %g A/m; give 0 for vacuum, or at least 1e-6", material->Ms);
    if (material->mu_s < 0)
        return sp_setting_fail(to_blame, error, "mu_s is %g; give at least 0", material->mu_s);
    if (material->alpha < 0)
        return sp_setting_fail(to_blame, error, "alpha is %g; give at least 0", material->alpha);
    if (material->A2 < 0)
        return sp_setting_fail(to_blame, error, "A2 is %g J m; give at least 0", material->A2);
    if (material->A < 0 && material->A2 == 0 && material->Ms > 0)
        return sp_setting_fail(to_blame, error, "A is %g J/m; give at least 0, or A2 above 0 for frustrated exchange",
                               material->A);
    if (!is_cubic(material))
        return true;
    // Axes typed with a few digits are squared up; more than that is a mistake.
    double cosine = sp_vector_dot(material->c_axis1, material->c_axis2);
    if (fabs(cosine) > 2e-3)
        return sp_setting_fail(to_blame, error, "c_axis1 and c_axis2 are %.4g degrees apart; make them perpendicular",
                               acos(fmax(-1, fmin(cosine, 1))) * 180 / SP_PI);
    material->c_axis2 = sp_vector_unit(sp_vector_mix(1, material->c_axis2, -cosine, material->c_axis1));
    return true;
}

// The length l at which exchange balances an energy density K: A / l^2 + A2 / l^4 = K.
static double balance(const sp_material *material, double K) {
    double half = material->A / 2;
    return K > 0 ? sqrt((half + sqrt(half * half + material->A2 * K)) / K) : 0;
}

// B2 times the strain e, and for each cubic axis c what B1 adds to that: (B1 - B2) (c . e c) c c^T.
sp_matrix sp_material_strain_anisotropy(const sp_material *material) {
    const sp_material *m = material;
    const sp_matrix strain = {{{{m->strain_xx, m->strain_xy, m->strain_xz}},
                               {{m->strain_xy, m->strain_yy, m->strain_yz}},
                               {{m->strain_xz, m->strain_yz, m->strain_zz}}}};
    const sp_vector axes[] = {m->c_axis1, m->c_axis2, sp_vector_cross(m->c_axis1, m->c_axis2)};
    sp_matrix form;
    for (int row = 0; row < 3; row++) {
        form.row[row] = sp_vector_mix(m->B2, strain.row[row], 0, strain.row[row]);
        for (const sp_vector *c = axes; c < axes + 3; c++) {
            const double stretch = sp_vector_dot(*c, sp_matrix_apply(strain, *c));
            form.row[row] = sp_vector_mix(1, form.row[row], (m->B1 - m->B2) * stretch * c->c[row], *c);
        }
    }
    return form;
}

// The size of a uniaxial constant whose matrix, less its trace, has the same sum of squares.
static double strength_of(sp_matrix form) {
    double squares = 0, trace = 0;
    for (int row = 0; row < 3; row++) {
        squares += sp_vector_dot(form.row[row], form.row[row]);
        trace += form.row[row].c[row];
    }
    return sqrt(fmax(3 * squares - trace * trace, 0) / 2);
}

// The keys of anisotropy constants begin with K.
double sp_material_wall_width(const sp_material *material) {
    double K = strength_of(sp_material_strain_anisotropy(material));
    for (int i = 0; i < SP_CONSTANTS; i++)
        if (fabs(material->constants[i]) > K && sp_constant_at(i).name[0] == 'K')
            K = fabs(material->constants[i]);
    return balance(material, K);
}

double sp_material_exchange_length(const sp_material *material) {
    return balance(material, SP_MU_0 * material->Ms * material->Ms / 2);
}
