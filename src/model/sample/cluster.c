#include "model/sample/cluster.h"

#include "base/memory.h"

#include <gsl/gsl_eigen.h>

enum { BATCH = 4096 }; // stencils by which the list grows

// The stencil with these two axes, and the third at right angles.
static sp_stencil in_frame(sp_stencil stencil, sp_vector first, sp_vector second) {
    sp_vector_store(stencil.axes[0], 1, 0, first);
    sp_vector_store(stencil.axes[1], 1, 0, second);
    sp_vector_store(stencil.axes[2], 1, 0, sp_vector_cross(first, second));
    return stencil;
}

// The stencil with the eigenvectors of a symmetric matrix as axes. K are its eigenvalues, ascending, times a size > 0.
static sp_stencil on_principal_axes(sp_matrix form, double size) {
    sp_stencil stencil = {0};
    double entries[9], largest = 0, space[4][3];
    for (int k = 0; k < 9; k++) {
        entries[k] = form.row[k / 3].c[k % 3];
        largest = fmax(largest, fabs(entries[k]));
    }
    if (largest == 0)
        return stencil;
    gsl_matrix_view matrix = gsl_matrix_view_array(entries, 3, 3),
                    axes = gsl_matrix_view_array((double *)stencil.axes, 3, 3);
    gsl_vector_view values = gsl_vector_view_array(stencil.K, 3);
    gsl_eigen_symmv(&matrix.matrix, &values.vector, &axes.matrix,
                    &(gsl_eigen_symmv_workspace){3, space[0], space[1], space[2], space[3]});
    gsl_eigen_symmv_sort(&values.vector, &axes.matrix, GSL_EIGEN_SORT_VAL_ASC);
    gsl_matrix_transpose(&axes.matrix);
    gsl_vector_scale(&values.vector, size);
    return stencil;
}

#define LOWERING
#include "every_term.h"

bool sp_kinds_fit(double bytes, double spare, sp_error *error) {
    return bytes <= spare ||
           sp_fail(error, SPINPASS_BAD_INPUT,
                   "grains or maps make so many cells differ that their constants need more than the %.3g GB of memory "
                   "that is left; use fewer cells, larger grains, or maps with fewer values",
                   spare / 1e9);
}

void sp_kind_add(sp_hamiltonian *h, const sp_material *material, double moment, bool pinned) {
    h->kinds[h->kind_count++] = (sp_kind){moment,
                                          1,
                                          1,
                                          material->alpha,
                                          material->gamma,
                                          .first_link = h->link_count,
                                          .first_stencil = h->stencil_count,
                                          .pinned = pinned};
}

void sp_link_add(sp_hamiltonian *h, sp_link link) {
    h->links[h->link_count++] = link;
    h->most_links = (int)fmax(h->most_links, ++h->kinds[h->kind_count - 1].link_count);
}

static bool add_stencil(const sp_cluster *at, sp_stencil_term term, sp_stencil stencil, sp_hamiltonian *h,
                        sp_error *error) {
    if (stencil.stiffness == 0)
        return true;
    if (h->stencil_count % BATCH == 0) {
        const size_t room = h->stencil_count + BATCH;
        sp_stencil *stencils = sp_kinds_fit(2.0 * BATCH * sizeof stencil, sp_spare_bytes(), error)
                                   ? sp_reallocate(h->stencils, room, sizeof stencil, error)
                                   : NULL;
        if (!stencils)
            return false;
        h->stencils = stencils;
    }
    stencil.term = term;
    stencil.sites = at->sites;
    stencil.stiffness *= at->unit;
    for (int k = 0; k < SP_MOST_CONSTANTS; k++)
        stencil.K[k] *= at->unit;
    for (int k = 1; k < at->sites; k++)
        stencil.offset[k - 1] = (int32_t)at->offset[k];
    h->stencils[h->stencil_count++] = stencil;
    h->most_stencils = (int)fmax(h->most_stencils, ++h->kinds[h->kind_count - 1].stencil_count);
    return true;
}

// A pair that only has stencils gets a link too, since the solvers find a site's neighbours by its links.
static void add_link(const sp_cluster *at, const sp_material *mean, bool has_stencils, sp_hamiltonian *h) {
    sp_link link = {.offset = at->offset[1], .biquadratic = at->size * mean->biquadratic * at->unit};
    exchange_lower(at, mean, &link);
    dmi_lower(at, mean, &link);
    link.J *= at->unit;
    for (int c = 0; c < 3; c++)
        link.D[c] *= at->unit;
    if (has_stencils || link.J != 0 || link.D[0] != 0 || link.D[1] != 0 || link.D[2] != 0)
        sp_link_add(h, link);
}

double sp_cluster_exchange(const sp_cluster *at) {
    sp_link link;
    exchange_lower(at, at->material[0], &link);
    return link.J * at->unit;
}

#define LOWER(name, count, ...)                                                                                        \
    ok = ok && (at->sites != (count) || add_stencil(at, SP_STENCIL_##name, name##_lower(at, &mean), h, error));

bool sp_cluster_lower(const sp_cluster *at, sp_hamiltonian *h, sp_error *error) {
    sp_material mean = *at->material[0];
    for (int i = 0; i < SP_CONSTANTS; i++) {
        mean.constants[i] = 0;
        for (int k = 0; k < at->sites; k++)
            mean.constants[i] += at->share[k] * at->material[k]->constants[i];
    }
    const int64_t before = h->stencil_count;
    bool ok = true;
    SP_STENCIL_TERMS(LOWER, )
    if (at->sites == 2)
        add_link(at, &mean, h->stencil_count > before, h);
    return ok;
}
