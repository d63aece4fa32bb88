// One state that goes downhill by preconditioned L-BFGS, either freely or across an axis.
//
// A relaxation has no axis, an image of the band has the path's tangent, and a saddle has its unstable mode. A step
// that raises the energy is taken back and shortened, so the worst case is a slow steepest descent. Any number of
// minimisers of one precision and depth go through each call as a batch, in this order:
//
//     sp_minimisers_evaluate, (write the axes), sp_minimisers_update_gradients, sp_minimisers_find_directions,
//     sp_minimisers_step.
#pragma once

#include "solve/device/fields.h"

#define SP_STRIDE 0.035

// The last step, until it has been judged.
typedef struct {
    enum { SP_NO_TRIAL, SP_ON_TRIAL, SP_REJECTED } state;
    int rejections;
    double energy, descent; // where it started, and the slope there along the direction
    double fraction;        // of the direction that was taken
    double stiffening;
    sp_norm direction;
} sp_trial;

// Inner products of the remembered steps s and changes of gradient y.
typedef struct {
    int count, newest;
    double s_y[SP_MAX_DEPTH][SP_MAX_DEPTH]; // for s no newer than y
    double s_gradient[SP_MAX_DEPTH], s_axis[SP_MAX_DEPTH];
    double alpha[SP_MAX_DEPTH];
    double of_s[SP_MAX_DEPTH], of_axis; // the direction is -z + sum of_s[i] s_i + of_axis axis; see lbfgs.c
} sp_history;

typedef struct {
    sp_block fields;
    int depth;    // steps remembered; 0 leaves only the fields that velocity projection needs
    bool flipped; // the two states have changed places
    bool swapped; // so have the gradient and the extra field

    // Set by the owner.
    bool has_axis;
    double stiffening;         // tesla: the weight of |step|^2 / 2 in the merit function
    double max_length;         // of a step; 0 for no limit
    double stride, max_stride; // radians in a step of sp_minimisers_flow; the first grows to the second
    double angle_limit;        // of any site in one step
    void *field;               // receives the effective field, which Hessian products need; may be NULL

    // Found by the calls below.
    bool evaluated;
    sp_evaluation evaluation;
    double energy;
    double axis_length;
    double slope;                            // along the axis, per radian
    double extra_on_axis, extra_on_gradient; // inner products of the extra field
    double force;                            // the largest across the axis on any site, in tesla
    double predicted_decrease;               // the energy that is left to gain across the axis, as estimated

    double trust; // the part of angle_limit that the next step may use
    sp_trial trial;
    sp_history history;
} sp_minimiser;

int sp_minimiser_field_count(int depth);
// Number `index` of the minimisers that a block has room for.
sp_minimiser sp_minimiser_in(const sp_block *block, int index, int depth);

void *sp_minimiser_state(const sp_minimiser *minimiser);
void *sp_minimiser_gradient(const sp_minimiser *minimiser);
void *sp_minimiser_axis(const sp_minimiser *minimiser); // any length will do
// While a step is on trial, this holds the gradient that it started from. It is the owner's at depth 0.
void *sp_minimiser_extra(const sp_minimiser *minimiser);

// To move a minimiser by other means, write its new state here and then call sp_minimiser_jump.
void *sp_minimiser_next_state(const sp_minimiser *minimiser);
void sp_minimiser_jump(sp_minimiser *minimiser, bool forget);
void sp_minimiser_place(sp_solver *solver, sp_minimiser *minimiser, const void *m, sp_precision precision);

// The largest turn of any spin in the last step.
double sp_minimiser_turn(const sp_minimiser *minimiser);

// Finds energies and gradients, for those that have moved.
void sp_minimisers_evaluate(sp_solver *solver, sp_minimiser *const *minimisers, int count);
// Judges the last step and learns from it; finds slopes. It does the call above too, without a wait of its own.
void sp_minimisers_update_gradients(sp_solver *solver, sp_minimiser *const *minimisers, int count);
// Chooses the next direction; finds forces and predicted decreases, which are infinite after a rejected step.
// If this is interrupted, no step follows, and it can be repeated.
void sp_minimisers_find_directions(sp_solver *solver, sp_minimiser *const *minimisers, int count);
void sp_minimisers_step(sp_solver *solver, sp_minimiser *const *minimisers, int count);
// A step that keeps to the path of steepest descent, where Newton's would cut across country to another minimum.
void sp_minimisers_flow(sp_solver *solver, sp_minimiser *const *minimisers, int count);
