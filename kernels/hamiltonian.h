// The one form to which every sample is lowered: sites with links and stencils, and a long-range kernel.
//
// A field on the host is components * sites doubles, ordered (component, site). Vacuum sites hold zero vectors.
#pragma once

#include "terms.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// cuBLAS counts the numbers of one field in 32 bits. Indices into a chain of fields have 64.
#define SP_MAX_NUMBERS 2.1e9

// Of a spin: the three in space, and with 4 the one of terms/kappa.h. The operations are compiled for each number.
#ifndef SP_COMPONENTS
#define SP_COMPONENTS 3
#endif

// E = J |m_i - m_j|^2 / 2 - D . (m_i x m_j), in joules. Both ends list the link, with opposite D.
typedef struct {
    int64_t offset; // j - i, with any periodic wrap already in it
    double J;
    double D[3];
    double biquadratic; // of the same pair's stencil, for first guesses
} sp_link;

enum { SP_MOST_SITES = 4, SP_MOST_CONSTANTS = 3 }; // of a stencil

// Any other term on a few sites. Each of them lists it, with itself first. The term's file gives K and axes a meaning.
typedef struct {
    sp_stencil_term term;
    int32_t sites, offset[SP_MOST_SITES - 1]; // to the others, as a link's
    double K[SP_MOST_CONSTANTS];              // joules
    double axes[3][3];
    double stiffness; // joules: twice this bounds what it adds to the first site's row of the Hessian
} sp_stencil;

// Everything about a site but its position. Sites that agree in all of it share a kind, so a box has at most 27.
typedef struct {
    double moment;       // J/T; 0 is vacuum, which has no links and no stencils
    double fill;         // the part of its cell that lies inside; 1 unless a shape cuts it
    double extent;       // the cells' worth that the moment and the on-site terms are for; the fill, but near an edge
    double alpha, gamma; // the damping, NAN if it was not given, and the gyromagnetic ratio in rad/(s T)
    int64_t first_link, first_stencil;
    int32_t link_count, stencil_count;
    bool pinned;
} sp_kind;

static inline bool sp_kind_can_move(const sp_kind *kind) {
    return kind->moment > 0 && !kind->pinned;
}

typedef enum { SP_XX, SP_YY, SP_ZZ, SP_XY, SP_XZ, SP_YZ, SP_TENSOR_COMPONENTS } sp_tensor_component;

// B_i = sum_j K(i - j) w_j m_j, with w = moment / mean_moment, as a cyclic convolution on the padded grid. The sites
// are `planes` grids of `cells`, one after another: the atoms of a lattice's basis, or the layers of a stack.
//
// K is in tesla. What is stored is its transform, sum_r K(r) exp(-i k . r), divided by the number of padded cells, in
// one of two forms; the other pointer is NULL.
typedef struct {
    int cells[3], planes;
    int padded[3]; // padded[0] >= 2; all 0 without demag
    bool folded;   // which form it is, or will be
    // With one plane and mirrors in y and z, the transform is real; xy and yz are odd in ky, xz and yz are odd in kz,
    // and the rest is even. Only k <= padded / 2 is stored, ordered (component, kz, ky, kx).
    double *tensor;
    // Otherwise, a Hermitian matrix for each wave vector, ordered (kz, ky, kx <= padded[0] / 2, source, target, real
    // and imaginary part). Source and target count component * planes + plane.
    double *matrices;
} sp_long_range;

static inline bool sp_long_range_is_built(const sp_long_range *range) {
    return range->tensor || range->matrices;
}

typedef struct {
    int components; // of a spin
    int cells[3];
    int64_t sites; // site = x + cells[0] * (y + cells[1] * (z + cells[2] * basis atom))
    int64_t magnetic_sites;
    double filled_sites;              // the sum of their fills
    bool has_cut_cells, fourth_order; // the second: exchange and demag have the correction of docs/edges.md
    double mean_moment;               // J/T, over the magnetic sites
    int32_t *kind_of;                 // for each site
    sp_kind *kinds;
    int32_t kind_count;
    sp_link *links;
    sp_stencil *stencils;
    int64_t link_count, stencil_count;
    int most_links, most_stencils; // of any kind
    // On a lattice a link's energy is -J m_i . m_j, which is J less. Only reported energies and fields need to know.
    bool heisenberg;
    double *field_map; // three components in tesla, as a host field, that add to the applied field; may be NULL
    sp_long_range long_range;
    // With cut cells, demag gains B_i = T_i m_i. T is in tesla, ordered (sp_tensor_component, site); otherwise NULL.
    double *own_demag;
} sp_hamiltonian;

static inline bool sp_site_can_move(const sp_hamiltonian *h, int64_t site) {
    return sp_kind_can_move(&h->kinds[h->kind_of[site]]);
}

static inline double sp_site_fill(const sp_hamiltonian *h, int64_t site) {
    return h->kinds[h->kind_of[site]].fill;
}

// Several copies of a sample may follow one another. They share its kernel, and do not feel each other.
static inline int sp_demag_copies(const sp_hamiltonian *h) {
    const int *n = h->long_range.cells;
    return (int)(h->sites / ((int64_t)n[0] * n[1] * n[2] * h->long_range.planes));
}

// The number of doubles in a field on the host.
static inline size_t sp_host_field_size(const sp_hamiltonian *h) {
    return (size_t)h->components * (size_t)h->sites;
}

// Whether every site that can move has a damping.
static inline bool sp_has_damping(const sp_hamiltonian *h) {
    for (const sp_kind *kind = h->kinds; kind < h->kinds + h->kind_count; kind++)
        if (sp_kind_can_move(kind) && !(kind->alpha >= 0))
            return false;
    return true;
}
