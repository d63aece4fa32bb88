// Where the images sit along the path. There are no springs: when the spacing has drifted too far, it is solved for.
#pragma once

#include "solve/band/chain.h"

enum { SP_MOST_ADDED = 240 }; // images, beyond those asked for

typedef struct {
    int images;    // at least this many
    int open_gaps; // at least this many in each stretch between minima that are not yet joined
    bool adaptive; // more, where spins turn too far between images
    double slack;  // 1 or more: how uneven the spacing may get. 0 spaces the images in any case
} sp_spacing;

// Spaces the free images between the others, given current gaps. Returns whether anything moved.
bool sp_chain_space(sp_solver *solver, sp_chain *chain, sp_spacing spacing);

// With kappa, seeds the free images or else only folds them, so that no gap between two of them crosses n = 0.
void sp_chain_mend_fourth(sp_solver *solver, sp_chain *chain, bool seed);
