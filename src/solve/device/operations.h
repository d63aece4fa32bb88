// The back end's operations, which backend.h describes. The first two count what they cost.
#pragma once

#include "solve/device/solver.h"

void sp_evaluate(sp_solver *solver, sp_precision precision, const sp_evaluate_job *jobs, int count,
                 sp_evaluation *results);
void sp_hessian(sp_solver *solver, sp_precision precision, const sp_hessian_job *jobs, int count);
void sp_tangent(sp_solver *solver, sp_precision precision, const sp_tangent_job *jobs, int count,
                sp_separation *results);
void sp_sum(sp_solver *solver, sp_precision precision, const sp_sum_job *jobs, int count, sp_norm *results);
void sp_move(sp_solver *solver, sp_precision precision, const sp_move_job *jobs, int count);
void sp_interpolate(sp_solver *solver, sp_precision precision, const sp_interpolate_job *jobs, int count);
void sp_leg_states(sp_solver *solver, sp_precision precision, const sp_leg_job *jobs, int count);
void sp_chebyshev(sp_solver *solver, sp_precision precision, const sp_chebyshev_job *jobs, int count);
void sp_turn(sp_solver *solver, sp_precision precision, const sp_turn_job *jobs, int count);
void sp_advance_stage(sp_solver *solver, sp_precision precision, const sp_advance_job *jobs, int count,
                      sp_advance *results);
void sp_convert(sp_solver *solver, sp_precision precision, const sp_convert_job *jobs, int count);
void sp_gram(sp_solver *solver, sp_precision precision, const sp_gram_job *jobs, int count, int a_fields, int b_fields,
             double *results);
void sp_combine(sp_solver *solver, sp_precision precision, void *out, int out_fields, const void *in, int in_fields,
                const double *weights);
void sp_upload(sp_solver *solver, void *field, const double *host);
void sp_download(sp_solver *solver, double *host, const void *field);
bool sp_wait(sp_solver *solver);
