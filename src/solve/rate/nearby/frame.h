// Coordinates on the spheres, on the host: two for each site that can move, along e and m x e.
//
// A frame that is carried along a path turns no more than the spins do, so the same coordinates stand for like
// fluctuations at its minima and saddles.
#pragma once

#include "solve/device/fields.h"

typedef struct {
    const sp_hamiltonian *hamiltonian;
    int64_t size;  // the number of coordinates
    double *m, *e; // host fields in one allocation; NULL if the solver has failed
} sp_frame;

sp_frame sp_frame_at(sp_solver *solver, const double *m);
sp_frame sp_frame_copy(sp_solver *solver, const sp_frame *frame);
void sp_frame_free(sp_frame *frame);

// Parallel transport along great circles to the state m.
void sp_frame_carry(sp_frame *frame, const double *m);

// Between coordinates and a host field, whose other sites are left as they are.
void sp_frame_to_field(const sp_frame *frame, const double *coordinates, double *field);
void sp_frame_project(const sp_frame *frame, int64_t site, sp_vector v, double coordinates[2]);
void sp_frame_from_field(const sp_frame *frame, const double *field, double *coordinates);
