#include "solve/run/loan.h"

#include "solve/device/orders.h"
#include "solve/explore/network.h"
#include "solve/explore/race.h"
#include "solve/run/memory.h"
#include "solve/run/run.h"

// Until the run has an answer, nothing tells a hopeless guess from a hard one. So a rank then hands its guess back
// after so many evaluations.
enum { BLIND_EFFORT = 4000 };

void sp_loan_free(sp_loan *loan) {
    sp_paths_free(&loan->guesses);
    sp_paths_free(&loan->found);
    *loan = (sp_loan){0};
}

void sp_loan_add(sp_run *run) {
    sp_loan *loan = &run->loan;
    const sp_problem *problem = run->solver->problem;
    sp_error error = {0};
    sp_path guess = sp_paths_take(&run->waiting, 1);
    sp_paths_insert(&loan->guesses, loan->guesses.count, &guess, &error);
    for (int k = loan->found.count; k < run->found.count; k++) {
        const sp_path *path = &run->found.items[k];
        sp_path copy = sp_path_for(problem);
        if (sp_path_append(&copy, path, 0, path->image_count - 1, &problem->hamiltonian, &error))
            sp_paths_insert(&loan->found, loan->found.count, &copy, &error);
        sp_path_free(&copy);
    }
    loan->cheapest = run->cheapest;
    if (error.status != SPINPASS_OK)
        sp_solver_fail(run->solver, error.message);
}

static void transfer_run(sp_place top, void *run) {
    sp_exploration_transfer(top, run);
}

void sp_loan_send(sp_run *run) {
    sp_loan *loan = &run->loan;
    for (int k = 0; !loan->sent && k < loan->guesses.count && k < sp_follower_count(run->solver); k++) {
        sp_run copy = {run->solver,          .phase = SP_CHOOSING,      .waiting = {&loan->guesses.items[k], 1},
                       .found = loan->found, .blocked = run->blocked,   .races = run->races,
                       .doubt_J = INFINITY,  .cheapest = loan->cheapest};
        sp_give_order(run->solver, k + 1, transfer_run, &copy);
    }
    loan->sent = loan->guesses.count > 0;
}

static void merge(sp_run *run, sp_run *other, sp_error *error) {
    run->refined += other->refined;
    run->doubt_J = fmin(run->doubt_J, other->doubt_J);
    if (other->found.count > 0 && (run->found.count == 0 || other->cheapest < run->cheapest))
        run->cheapest = other->cheapest;
    for (int k = 0; k < other->found.count; k++)
        sp_network_add(&run->found, &other->found.items[k], run->solver->problem, error);
    if (other->failed.count > 0 && run->failed.count + run->found.count == 0)
        sp_paths_insert(&run->failed, 0, other->failed.items, error);
}

// A run that was resumed on fewer ranks has guesses that no rank has.
void sp_loan_settle(sp_run *run) {
    sp_loan *loan = &run->loan;
    const int rank = loan->guesses.count;
    sp_run other = {.solver = run->solver};
    if (rank <= sp_follower_count(run->solver) && !sp_take_reply(run->solver, rank, transfer_run, &other))
        return;
    sp_error error = {0};
    sp_path guess = sp_paths_take(&loan->guesses, rank - 1);
    if (other.refined == 0)
        sp_paths_insert(&run->waiting, 0, &guess, &error);
    else if (!sp_solver_failed(run->solver))
        merge(run, &other, &error);
    sp_path_free(&guess);
    sp_run_forget_paths(&other);
    if (loan->guesses.count == 0)
        sp_loan_free(loan);
    if (error.status != SPINPASS_OK)
        sp_solver_fail(run->solver, error.message);
}

// A guess that would pause the run, or make it begin again, is left to the first rank too.
static void refine_for_first(sp_run *run) {
    run->stage = SP_RUN_UNDER_WAY;
    run->blind_allowance = BLIND_EFFORT;
    while (sp_run_advance(run) && run->phase == SP_REFINING)
        continue;
    if (run->found.count == 0 && sp_solver_evaluations(run->solver) >= BLIND_EFFORT)
        run->refined = 0;
    sp_paths_free(&run->waiting);
    run->phase = SP_CHOOSING;
    sp_give_reply(run->solver, transfer_run, run);
}

// One has the ends of a race, or a run, or else is for other work.
typedef struct {
    sp_paths ends;
    sp_run *run;
} order;

static void read_order(sp_place top, void *data) {
    order *o = data;
    sp_paths_transfer(sp_place_in(top, "ends"), o->run->solver->problem, &o->ends);
    if (sp_path_length_at(sp_place_in(top, "waiting/0")) > 0)
        sp_exploration_transfer(top, o->run);
}

void sp_run_follow(sp_solver *solver) {
    for (bool ordered = true; ordered;) {
        sp_error error = {0};
        sp_warnings unheard = {0};
        order o = {.run = sp_run_open(solver, NULL, &unheard, &error)};
        if (!o.run)
            sp_solver_fail(solver, error.message);
        ordered = o.run && sp_take_order(solver, read_order, &o) && o.ends.count + o.run->waiting.count > 0;
        if (ordered && o.ends.count > 0)
            sp_race_for_first(solver, &o.ends);
        else if (ordered)
            refine_for_first(o.run);
        sp_paths_free(&o.ends);
        sp_run_close(o.run);
    }
}
