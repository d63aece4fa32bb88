// Textures that are carried through the sample, by whole cells.
#pragma once

#include "solve/guess/leg.h"

enum { SP_MOST_SAMPLES = 4099 };

// What makes up a change, if that leaves a background as it is.
typedef struct {
    int end; // the state that has it, or more of it
    bool in_both;
    double turn;                    // the largest angle by which a shift of one cell turns a spin
    int64_t sites[SP_MOST_SAMPLES]; // all of a small one, and evenly many of a large one
    int count;                      // 0 if the change is no texture
} sp_texture;

void sp_find_texture(const sp_change *change, sp_texture *texture);

// The texture that one state has and the other lacks leaves along a direction; if both have one, the other's then
// enters. It has no steps if the change is no texture, or if no edge lies that way.
sp_leg sp_exit_along(const sp_change *change, const sp_texture *texture, sp_vector direction);

// The texture moves by this way, in metres, and shrinks there. It has no steps if that is no cell away.
sp_leg sp_collapse_at(const sp_change *change, const sp_texture *texture, sp_vector way);

// The way from the change to the nearest site that has no magnet; zero if there is none.
sp_vector sp_way_to_vacuum(const sp_change *change);

// It has no steps unless both states hold one texture, in different places.
sp_leg sp_carry(const sp_change *change);

// It has no steps unless a texture gives the two states different charges.
sp_leg sp_unwinding_towards(const sp_change *change, sp_vector side);
