// Moves any number of trials through the heat, in batches on the device. Between two moves they live on the host.
//
// The thermal field belongs to a place in the batch and to a step, and no step comes twice. So copies of one trial part
// at once, with no streams to hand out.
#pragma once

#include "solve/device/fields.h"
#include "solve/sampling/trials.h"

typedef struct {
    sp_solver *single; // of one replica; it tells the progress
    sp_problem joined;
    sp_solver *solver;
    int copies, jobs; // trials in a job, and the most jobs that move together
    int smoothing;    // steps downhill that would about relax the stiffest smooth mode
    sp_block factors, fields, exact;
    sp_advance_job *stages;
    sp_evaluate_job *evaluations;
    sp_move_job *moves;
    double *host;

    sp_thermal_trial **batch; // what the next move takes
    int count, room;
    double *moved; // for each of those, its new state, that smoothed, and the gradient there
    bool wants_gradients;

    // The next step's thermal field. Each job adds its place to the stream.
    int64_t step;
    uint32_t stream;
} sp_engine;

// The config's pulses of field are left out unless `pulsed_field`. sp_engine_close must follow, even after a failure.
bool sp_engine_open(sp_engine *engine, sp_solver *single, bool pulsed_field, sp_error *error);
void sp_engine_close(sp_engine *engine);

// Begins a batch, which holds until its trials are dropped or added to.
void sp_engine_gather(sp_engine *engine);
void sp_engine_take(sp_engine *engine, sp_thermal_trial *trial);

double sp_engine_time_step(const sp_engine *engine, const sp_case *driven);

enum { SP_NO_LOOK = -1 };

// From one time to another, and then for a look so many steps downhill. Returns the steps that each trial took. After a
// failure or an interruption that is -1, and nothing has changed.
int64_t sp_engine_move(sp_engine *engine, const sp_case *driven, double from, double until, int smoothing);

// After a move with a look: a trial of the batch without its short spin waves, which say nothing of its fate.
const double *sp_engine_smoothed(const sp_engine *engine, int index);

// The gradient at that smoothed state, as a tangent field, if the engine `wants_gradients`.
const double *sp_engine_gradient(const sp_engine *engine, int index);

// Smooths a line of states as a batch, and gives each the energy of that as its score, in joules above the host field
// `start`. False after a failure or an interruption.
bool sp_engine_weigh(sp_engine *engine, sp_trials *line, const double *start);

// The means of gamma / (1 + alpha^2), and of alpha times that. The second, times kT over the mean moment, is the
// diffusion constant of a state along any one direction, in rad^2 / s.
double sp_gyration(const sp_hamiltonian *h);
double sp_mobility(const sp_hamiltonian *h);
