// The list of energy terms. Each is one file in terms/; docs/architecture.md says what it holds.
#pragma once

// clang-format off
// The energies that results report. Those of the terms below come before the Zeeman energy.
#define SP_ENERGIES(ENERGY) \
    ENERGY(SP_EXCHANGE, "exchange") \
    ENERGY(SP_DMI, "dmi") \
    ENERGY(SP_ANISOTROPY, "anisotropy") \
    ENERGY(SP_ZEEMAN, "zeeman") \
    ENERGY(SP_DEMAG, "demag")

// TERM(its name, the sites of its stencil, the energy that it is reported in, what the caller passes on).
// The first two make up a link, which the solvers know too, and share one pass over a site's neighbours.
#define SP_LINK_TERMS(TERM, ...) \
    TERM(exchange, 2, SP_EXCHANGE, __VA_ARGS__) \
    TERM(dmi, 2, SP_DMI, __VA_ARGS__)

#define SP_STENCIL_TERMS(TERM, ...) \
    TERM(biquadratic, 2, SP_EXCHANGE, __VA_ARGS__) \
    TERM(three_site, 3, SP_EXCHANGE, __VA_ARGS__) \
    TERM(uniaxial, 1, SP_ANISOTROPY, __VA_ARGS__) \
    TERM(second_uniaxial, 1, SP_ANISOTROPY, __VA_ARGS__) \
    TERM(cubic, 1, SP_ANISOTROPY, __VA_ARGS__) \
    TERM(eighth_cubic, 1, SP_ANISOTROPY, __VA_ARGS__) \
    TERM(magnetoelastic, 1, SP_ANISOTROPY, __VA_ARGS__) \
    TERM(anisotropic_exchange, 2, SP_EXCHANGE, __VA_ARGS__) \
    TERM(four_site, 4, SP_EXCHANGE, __VA_ARGS__) \
    TERM(kappa, 1, SP_EXCHANGE, __VA_ARGS__) \
    // the end of the list
// clang-format on

#define SP_ENERGY_INDEX(index, name) index,
typedef enum { SP_ENERGIES(SP_ENERGY_INDEX) SP_TERMS } sp_term;

#define SP_STENCIL_INDEX(name, ...) SP_STENCIL_##name,
typedef enum { SP_STENCIL_TERMS(SP_STENCIL_INDEX, ) } sp_stencil_term;

// The energies' names as a list, and as columns of a table's header.
#define SP_ENERGY_NAME(index, name) name,
#define SP_ENERGY_COLUMN(index, name) name "_J,"
