#include "direct_energy.h"

#include "model/geometry/vector.h"

static sp_vector vector(const double c[3]) {
    return (sp_vector){{c[0], c[1], c[2]}};
}

static double squared_along(const double axis[3], sp_vector m) {
    return pow(sp_vector_dot(vector(axis), m), 2);
}

static double fourth_at(const sp_hamiltonian *hamiltonian, const double *m, int64_t site) {
    return hamiltonian->components == 4 ? m[3 * hamiltonian->sites + site] : 0;
}

// Adds the share of the stencil's first site, whose fourth component is n.
static void add_stencil(const sp_stencil *s, const sp_vector m[SP_MOST_SITES], double n, double terms[SP_TERMS]) {
    const double a = squared_along(s->axes[0], m[0]), b = squared_along(s->axes[1], m[0]),
                 c = squared_along(s->axes[2], m[0]), *K = s->K;
    switch (s->term) {
    case SP_STENCIL_biquadratic:
        terms[SP_EXCHANGE] -= K[0] * pow(sp_vector_dot(m[0], m[1]), 2) / 2;
        break;
    case SP_STENCIL_three_site: // of the three products, the one that has this site twice
        terms[SP_EXCHANGE] -= K[0] * sp_vector_dot(m[0], m[1]) * sp_vector_dot(m[0], m[2]);
        break;
    case SP_STENCIL_uniaxial:
        terms[SP_ANISOTROPY] -= K[0] * a + K[1] * a * a;
        break;
    case SP_STENCIL_second_uniaxial:
        terms[SP_ANISOTROPY] -= K[0] * a;
        break;
    case SP_STENCIL_cubic:
        terms[SP_ANISOTROPY] += K[0] * (a * b + b * c + c * a) + K[1] * a * b * c;
        break;
    case SP_STENCIL_eighth_cubic:
        terms[SP_ANISOTROPY] += K[0] * (pow(a * b, 2) + pow(b * c, 2) + pow(c * a, 2));
        break;
    case SP_STENCIL_magnetoelastic:
        terms[SP_ANISOTROPY] += K[0] * a + K[1] * b + K[2] * c;
        break;
    case SP_STENCIL_anisotropic_exchange:
        for (int k = 0; k < 3; k++)
            terms[SP_EXCHANGE] -=
                K[k] * sp_vector_dot(vector(s->axes[k]), m[0]) * sp_vector_dot(vector(s->axes[k]), m[1]) / 2;
        break;
    case SP_STENCIL_four_site:
        terms[SP_EXCHANGE] -= K[0] * sp_vector_dot(m[0], m[1]) * sp_vector_dot(m[2], m[3]) / 4;
        break;
    case SP_STENCIL_kappa:
        terms[SP_EXCHANGE] += K[0] * n * n;
        break;
    }
}

sp_stencil stencil_at(const sp_hamiltonian *hamiltonian, int64_t site, sp_stencil_term term) {
    const sp_kind *kind = &hamiltonian->kinds[hamiltonian->kind_of[site]];
    for (int64_t s = kind->first_stencil; s < kind->first_stencil + kind->stencil_count; s++)
        if (hamiltonian->stencils[s].term == term)
            return hamiltonian->stencils[s];
    return (sp_stencil){0};
}

void direct_energy(const sp_hamiltonian *hamiltonian, const double field[3], const double *m, double terms[SP_TERMS]) {
    for (int term = 0; term < SP_TERMS; term++)
        terms[term] = 0;
    for (int64_t site = 0; site < hamiltonian->sites; site++) {
        const sp_kind *kind = &hamiltonian->kinds[hamiltonian->kind_of[site]];
        sp_vector own = sp_vector_load(m, hamiltonian->sites, site);
        for (int s = 0; s < kind->stencil_count; s++) {
            const sp_stencil *stencil = &hamiltonian->stencils[kind->first_stencil + s];
            sp_vector spins[SP_MOST_SITES] = {own};
            for (int k = 1; k < stencil->sites; k++)
                spins[k] = sp_vector_load(m, hamiltonian->sites, site + stencil->offset[k - 1]);
            add_stencil(stencil, spins, fourth_at(hamiltonian, m, site), terms);
        }
        terms[SP_ZEEMAN] -= kind->moment * sp_vector_dot(vector(field), own);
        if (hamiltonian->field_map)
            terms[SP_ZEEMAN] -=
                kind->moment * sp_vector_dot(sp_vector_load(hamiltonian->field_map, hamiltonian->sites, site), own);
        for (int l = 0; l < kind->link_count; l++) { // each end of a link takes half its energy
            const sp_link *link = &hamiltonian->links[kind->first_link + l];
            sp_vector other = sp_vector_load(m, hamiltonian->sites, site + link->offset);
            sp_vector difference = sp_vector_mix(1, own, -1, other);
            const double beyond = fourth_at(hamiltonian, m, site) - fourth_at(hamiltonian, m, site + link->offset);
            terms[SP_EXCHANGE] += link->J * (sp_vector_dot(difference, difference) + beyond * beyond) / 4;
            terms[SP_DMI] -= sp_vector_dot(vector(link->D), sp_vector_cross(own, other)) / 2;
        }
    }
}
