// The scalar constants of a material, by their keys. EACH is a macro that makes something of one name.
#pragma once

// Energies of one site, which are per volume on a mesh. An sp_kind has a member of each name.
#define SP_ON_SITE_CONSTANTS(EACH) EACH(Ku1) EACH(Ku2) EACH(Kc1) EACH(Kc2)

// All of a mesh's, which maps and grains may vary.
#define SP_MESH_CONSTANTS(EACH) EACH(Ms) EACH(A) EACH(A2) SP_ON_SITE_CONSTANTS(EACH) EACH(D_interfacial) EACH(D_bulk)
