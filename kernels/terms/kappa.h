// Bloch points on S^3 (Kuchkin et al., arXiv:2508.19784). A spin is a unit vector (m, n) of four components, so m can
// shorten at a singularity. That costs E = kappa n^2. Exchange sees all four components, and every other term only m.

// clang-format off
#define kappa_KEYS(CONSTANT, AXIS) \
    CONSTANT(kappa, SP_MESH_ONLY, SP_ENERGY_PER_VOLUME, &sp_range_not_negative, \
             "above 0, m may shorten at this cost, which gives a Bloch point a core of the size sqrt(A / kappa)")
// clang-format on

#ifdef LOWERING
static sp_stencil kappa_lower(const sp_cluster *at, const sp_material *mean) {
    const double kappa = at->size * mean->kappa;
    return (sp_stencil){.K = {kappa}, .stiffness = kappa};
}
#endif

#ifdef SITE
SITE vec kappa_field_change(const site_stencil *s, const vec m[1], const vec v[1]) {
    (void)m;
    return scale(splat(-2 * s->K[0]), beyond_space(v[0]));
}

SITE vec kappa_field(const site_stencil *s, const vec m[1], lanes *energy) {
    const vec n = beyond_space(m[0]);
    *energy = s->K[0] * dot(n, n);
    return kappa_field_change(s, m, m);
}
#endif
