// Biquadratic exchange: E = -b (m_i . m_j)^2 for each pair of atoms, or of cells in coupled layers.

// clang-format off
#define biquadratic_KEYS(CONSTANT, AXIS) \
    CONSTANT(biquadratic, SP_LATTICE_ONLY, SP_ENERGY, NULL, \
             "biquadratic exchange, for each shell; positive favours collinear spins")
// clang-format on

#ifdef LOWERING
static sp_stencil biquadratic_lower(const sp_cluster *at, const sp_material *mean) {
    const double b = at->size * mean->biquadratic;
    return (sp_stencil){.K = {b}, .stiffness = 2 * fabs(b)};
}
#endif

#ifdef SITE
SITE vec biquadratic_field(const site_stencil *s, const vec m[2], lanes *energy) {
    const vec other = in_space(m[1]);
    const lanes cosine = dot(m[0], other);
    *energy = -s->K[0] * cosine * cosine;
    return scale(2 * s->K[0] * cosine, other);
}

SITE vec biquadratic_field_change(const site_stencil *s, const vec m[2], const vec v[2]) {
    const vec other = in_space(m[1]), turn = in_space(v[1]);
    const vec change = add_scaled(scale(dot(m[0], other), turn), dot(v[0], other) + dot(m[0], turn), other);
    return scale(splat(2 * s->K[0]), change);
}
#endif
