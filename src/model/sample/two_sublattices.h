// Antiferromagnets and ferrimagnets on a mesh, whose cells each hold a site of both sublattices.
#pragma once

#include "model/problem/problem.h"
#include "model/sample/sample.h"

bool sp_has_two_sublattices(const sp_setting *root);

// Refuses a `second_sublattice` on a mesh that has none, or with a constant that belongs to both.
bool sp_second_sublattice_check(const sp_setting *group, sp_error *error);

// Refuses the coupling of sublattices in a sample that has only one.
bool sp_one_sublattice_check(const sp_sample *sample, sp_error *error);

// The ferromagnet whose lengths are those of the Neel vector. Where the moments cancel, Ms stays, since 0 is vacuum.
sp_material sp_neel_material(const sp_material *first, const sp_material *second);

// Gives an outlined problem its Hamiltonian, its signs and its lengths. `first` is the sample of the first sublattice
// alone, whose constants this changes.
bool sp_two_sublattices_lower(const sp_setting *root, sp_sample *first, sp_problem *problem, sp_texture_scales *scales,
                              sp_warnings *warnings, sp_error *error);
