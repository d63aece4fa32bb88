// The keys of a material, which the files of the energy terms declare.
#pragma once

#include "every_term.h"
#include "terms.h"

#define SP_KEYS_OF_TERM(name, sites, energy, CONSTANT, AXIS) name##_KEYS(CONSTANT, AXIS)

// What joins the two sublattices of a mesh. These add to the links, so they need no term of their own.
// clang-format off
#define sublattice_KEYS(CONSTANT, AXIS) sublattice_exchange_KEYS(CONSTANT, AXIS) sublattice_dmi_KEYS(CONSTANT, AXIS)
#define sublattice_exchange_KEYS(CONSTANT, AXIS) \
    CONSTANT(afmex_cell, SP_MESH_ONLY, SP_ENERGY_PER_LENGTH, &sp_range_not_positive, \
             "homogeneous exchange between two sublattices; below 0, it gives each cell both") \
    CONSTANT(afmex_nn, SP_MESH_ONLY, SP_ENERGY_PER_LENGTH, &sp_range_not_positive, \
             "inhomogeneous exchange between the two sublattices") \
    CONSTANT(latcon, SP_MESH_ONLY, SP_LENGTH, &sp_range_latcon, "the lattice constant that goes with `afmex_cell`")
#define sublattice_dmi_KEYS(CONSTANT, AXIS) \
    CONSTANT(dmi_vector_x, SP_MESH_ONLY, SP_ENERGY_PER_VOLUME, NULL, \
             "of the homogeneous DMI d . (m_1 x m_2), which cants two sublattices, the x component of d") \
    CONSTANT(dmi_vector_y, SP_MESH_ONLY, SP_ENERGY_PER_VOLUME, NULL, "its y component") \
    CONSTANT(dmi_vector_z, SP_MESH_ONLY, SP_ENERGY_PER_VOLUME, NULL, "its z component")
// clang-format on

// CONSTANT(key, the samples that have it, its dimension and range on a mesh, help); on a lattice it is an energy.
// AXIS(key, default, help).
#define SP_TERM_KEYS(CONSTANT, AXIS)                                                                                   \
    SP_LINK_TERMS(SP_KEYS_OF_TERM, CONSTANT, AXIS)                                                                     \
    SP_STENCIL_TERMS(SP_KEYS_OF_TERM, CONSTANT, AXIS) sublattice_KEYS(CONSTANT, AXIS)

// With the moments, these are all that maps and grains may vary.
#define SP_MATERIAL_KEYS(CONSTANT, AXIS)                                                                               \
    CONSTANT(Ms, SP_MESH_ONLY, ) CONSTANT(mu_s, SP_LATTICE_ONLY, ) SP_TERM_KEYS(CONSTANT, AXIS)

#define SP_KEY_NAME(key, ...) #key,
#define SP_SKIP(...)
