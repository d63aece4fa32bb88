// Sampled rates and probabilities against exact ones, and the parts that they rest on.
#include "model/problem/copies.h"
#include "solve/sampling/engine.h"
#include "support/back_ends.h"
#include "support/text_problem.h"
#include "support/workspace.h"

#include <stdlib.h>
#include <string.h>

// A spin with B_K = 0.5 T and a barrier of 20 kT. The current is 0.3 of the critical one.
static const char SPIN[] = "mesh = { cells = (1, 1, 1); cell_size = (1e-8, 1e-8, 3.3135576e-9); }; demag = false;"
                           "material = { Ms = 1e6; Ku1 = 2.5e5; alpha = 0.2; }; temperature = 300;"
                           "initial = { type = \"uniform\"; m = (0, 0, 1); };"
                           "final = { type = \"uniform\"; m = (0, 0, -1); };"
                           "via = ({ type = \"uniform\"; m = (1, 0, 0); });"
                           "current = { slonczewski = { J = -3.0205081e11; p = (0, 0, 1); }; };";
static const double BARRIER = 20, ALPHA = 0.2, GAMMA_B_K = 1.76086e11 * 0.5;

static void enter(void) {
    workspace_enter();
    workspace_write("bit.cfg", SPIN);
}

TestSuite(cpu, .init = enter, .fini = workspace_leave, .timeout = 200);
TestSuite(cuda, .init = enter, .fini = workspace_leave, .timeout = 200);

// An axial torque acts as a field, so this is the steady density of z = m_z.
static double density(double z, double current) {
    return exp(BARRIER * (z * z - 2 * current * z));
}

static double weight_between(double low, double high, double current) {
    enum { POINTS = 4000 };
    double sum = 0;
    for (int k = 0; k < POINTS; k++)
        sum += density(low + (high - low) * (k + 0.5) / POINTS, current);
    return sum * (high - low) / POINTS;
}

// One over the mean first-passage time of Brown's equation, from z = 1 to -0.7.
static double exact_rate(double current) {
    enum { POINTS = 200 };
    double sum = 0;
    for (int k = 0; k < POINTS; k++) {
        const double z = -0.7 + 1.7 * (k + 0.5) / POINTS;
        sum += weight_between(z, 1, current) / (density(z, current) * (1 - z * z)) * 1.7 / POINTS;
    }
    return ALPHA * GAMMA_B_K / (1 + ALPHA * ALPHA) / (2 * BARRIER * sum);
}

static void expect_within_errors(double found, double error, double exact) {
    cr_expect(fabs(log(found / exact)) < 3.5 * error && error < 0.201, "%g +- %g%% is not %g", found, 100 * error,
              exact);
}

static void expect_rate(double exact) {
    expect_within_errors(workspace_number("retention.rate_Hz"), workspace_number("retention.statistical_error"), exact);
}

static void expect_probability(int index, double exact) {
    const double found = workspace_number("cases.%d.error_rate.probability", index);
    expect_within_errors(found, workspace_number("cases.%d.error_rate.error", index) / found, exact);
}

TEST_BACK_ENDS(a_rate_under_current_is_the_exact_one) {
    skip_if_sanitized();
    workspace_choose(backend);
    assert_exit("spinpass rate bit.cfg --error 0.15 $ON", 0);
    expect_rate(exact_rate(0.3));
    cr_expect_gt(workspace_number("transitions.2.states"), 8);
    cr_expect(workspace_has("bit.out/transitions/002.ovf"));
    assert_exit("spinpass rate bit.out --set 'current={}' --method sampling --error 0.2 $ON", 0);
    expect_rate(exact_rate(0));
}

// Pulses far shorter than the spin's relaxation act as their mean.
Test(cpu, a_periodic_current_has_a_rate) {
    skip_if_sanitized();
    assert_exit("spinpass rate bit.cfg --error 0.2 --json --set "
                "'current.slonczewski.pulses=({start=1e-9; scale=2; duration=4e-12; period=8e-12;})'",
                0);
    expect_rate(exact_rate(0.3));
}

// 24.6 Hz is from the Fokker-Planck equation. The orbits are oval, and Langer's rate is four times too high.
Test(cpu, a_biaxial_spin_at_weak_damping_has_its_exact_rate) {
    skip_if_sanitized();
    assert_exit("spinpass rate bit.cfg --method sampling --error 0.2 --json --set 'current={}' --set demag=true "
                "--set 'mesh.cell_size=(1.034788e-8, 2.58697e-9, 1.034788e-8)' --set material.Ku1=299047.456 "
                "--set material.alpha=0.01",
                0);
    expect_rate(24.6);
}

// After many relaxation times the well holds its steady density.
TEST_BACK_ENDS(the_tail_of_a_well_is_the_exact_one) {
    skip_if_sanitized();
    workspace_choose(backend);
    assert_exit("spinpass dynamics bit.cfg --error 0.15 $ON --set 'dynamics={duration=4e-10; temperature=300; rows=4; "
                "current_scale=(0, -1); error_rate={below=0.6};}'",
                0);
    expect_probability(0, weight_between(0.2, 0.6, 0) / weight_between(0.2, 1, 0));
    expect_probability(1, weight_between(-0.1, 0.6, -0.3) / weight_between(-0.1, 1, -0.3));
    expect_text("bit.out/dynamics.csv", "time_s,case,probability,error");
}

// 1e-9 is from the Fokker-Planck equation for 60 kT and three times the critical current. Only the damping's time
// counts, (1 + alpha^2) / (alpha gamma B_K), so a damping of 0.2 takes 1.04 / 20 of the 5 ns and 7.1695 ns that 0.01
// does.
TEST_BACK_ENDS(a_write_error_rate_is_the_exact_one) {
    workspace_choose(backend);
    assert_exit("spinpass dynamics bit.cfg --error 0.2 $ON --set 'mesh.cell_size[2]=9.9406728e-9' "
                "--set current.slonczewski.J=-9.06152436e12 --set 'current.slonczewski.pulses=({start=2.6e-10;})' "
                "--set 'dynamics={duration=6.32777e-10; temperature=300; rows=10; error_rate={above=0};}'",
                0);
    expect_probability(0, 1e-9);
    cr_expect_eq(workspace_number("transitions.0.states"), 51);
}

Test(cpu, an_event_that_no_trial_reaches_has_no_answer) {
    assert_exit("spinpass dynamics bit.cfg --json --set 'dynamics={duration=1e-11; temperature=300; rows=1; "
                "error_rate={below=-0.9};}'",
                3);
    expect_text("stdout", "no_event");
    expect_text("stderr", "no trial");
}

// Two steps leave no time to copy a trial, so even the largest runs find one event or none.
Test(cpu, an_event_that_few_trials_reach_has_no_error_bar) {
    assert_exit(
        "spinpass dynamics bit.cfg --error 0.5 --json --set 'dynamics={duration=3e-12; temperature=300; rows=1; "
        "snapshots=0; error_rate={below=0.978};}'",
        3);
    expect_text("stdout", "few_ancestors");
    expect_text("stderr", "cannot be trusted");
    cr_expect_eq(workspace_number("error_rate.trials"), 16 * 384);
}

// The first current holds the spin along x, on the barrier, and the second is 50 times the critical one.
Test(cpu, a_current_that_leaves_no_first_well_has_no_rate) {
    skip_if_sanitized();
    static const char *const currents[] = {"{J=4e12; p=(1, 0, 0);}", "{J=-5e13; p=(0, 0, 1);}"};
    for (int k = 0; k < 2; k++) {
        setenv("TORQUE", currents[k], 1);
        assert_exit("spinpass rate bit.cfg --force --error 0.5 --json --set \"current.slonczewski=$TORQUE\"", 3);
        expect_text("stdout", "stalled");
        expect_text("stdout", "\"retention\": null");
    }
}

Test(cpu, measured_constants_give_the_factor_that_a_harmonic_rate_has) {
    skip_if_sanitized();
    assert_exit("spinpass rate bit.cfg --json --set 'current={}' --set 'mesh.cells=(2, 2, 1)' "
                "--set 'mesh.cell_size=(4e-9, 4e-9, 1.3e-9)' --set material.A=6e-12 --set material.alpha=1",
                0);
    const double factor = workspace_number("retention.factors.spin_waves");
    cr_assert_lt(factor, 0.7);
    assert_exit("spinpass rate bit.out --method sampling --error 0.5 --json", 0);
    const double of_cells = workspace_number("sampling.rate_Hz");
    expect_figure("retention.rate_Hz", factor * of_cells, 0.05);
    assert_exit("spinpass rate bit.out --method sampling --error 0.5 --json --resume --constants cell", 0);
    expect_figure("retention.rate_Hz", of_cells, 1e-12);
}

static void expect_rate_at(int point, double exact) {
    expect_within_errors(workspace_number("points.%d.rate.retention.rate_Hz", point),
                         workspace_number("points.%d.rate.statistical_error", point), exact);
}

Test(cpu, a_sweep_samples_where_a_current_flows) {
    setenv("SWEEP", "spinpass sweep bit.cfg --vary current.slonczewski.J=0,-5.0341802e11 --rates --error 0.2 --json",
           1);
    assert_exit("$SWEEP", 0);
    cr_expect(isnan(workspace_number("points.0.rate.sampling.runs")));
    expect_rate_at(1, exact_rate(0.5));
    assert_exit("$SWEEP --resume --method sampling --temperature 600", 0);
    cr_expect_geq(workspace_number("points.0.rate.sampling.runs"), 12);
    cr_expect_eq(workspace_number("points.1.rate.temperature_K"), 600);
}

Test(cpu, what_cannot_be_sampled_is_refused_before_any_work) {
    static const char *const cases[][2] = {
        {"rate bit.cfg --set 'current.slonczewski.pulses=({duration=1e-9;})'", "error_rate"},
        {"rate bit.cfg --set 'current.slonczewski.pulses=({frequency=1e9;}, {frequency=1.3e9;})'", "one period"},
        {"rate bit.cfg --set material.alpha=0", "no damping"},
        {"rate bit.cfg --check-mesh", "harmonic"},
        {"sweep bit.cfg --vary temperature=200,300 --rates --set material.alpha=0", "no damping"},
        {"dynamics bit.cfg --set 'dynamics={duration=1e-9; error_rate={above=0};}'", "temperature"},
        {"dynamics bit.cfg --set 'dynamics={duration=1e-9; temperature=300; error_rate={};}'", "either"},
        {"dynamics bit.cfg --set 'dynamics={duration=1e-9; temperature=300; error_rate={above=0}; passage={below=0};}'",
         "passage"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        setenv("WORDS", cases[k][0], 1);
        assert_exit("eval spinpass $WORDS", 2);
        expect_text("stderr", cases[k][1]);
        cr_expect_not(workspace_has("bit.out"));
    }
}

Test(cpu, resampling_keeps_the_total_weight_and_the_mean_of_each) {
    enum { COUNT = 4, DRAWS = 20000 };
    double m = 1, kept[COUNT] = {0};
    const double weights[COUNT] = {1e-3, 2e-2, 0.1, 3};
    sp_thermal_trial trials[COUNT];
    for (int k = 0; k < COUNT; k++)
        trials[k] = (sp_thermal_trial){&m, weights[k], .parent = k};
    int of_the_first = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        sp_trials copies = {.size = 1};
        sp_resample(trials, COUNT, &copies, 8, 1e-3, (draw + 0.5) / DRAWS, &(sp_error){0});
        for (int k = 0; k < copies.count; k++)
            kept[copies.items[k].parent] += copies.items[k].weight / DRAWS;
        of_the_first += copies.items->parent == 0;
        if (draw % 1000 == 0)
            cr_assert_float_eq(sp_weight_of(copies.items, copies.count), 3.121, 1e-12);
        sp_trials_clear(&copies);
    }
    for (int k = 0; k < COUNT; k++)
        cr_expect_float_eq(kept[k] / weights[k], 1, 1e-3);
    cr_expect_gt(of_the_first, DRAWS / 2);
}

static double *field_of(const sp_problem *problem, sp_backend_choice backend, const double *m) {
    sp_solver *solver = sp_solver_open(problem, &(sp_solver_options){backend, .energy_only = true}, &(sp_error){0});
    cr_assert(solver);
    sp_block fields = sp_block_allocate(solver, SP_DOUBLE, 5);
    sp_upload(solver, fields.memory, m);
    const sp_evaluate_job jobs[] = {
        sp_evaluate_job_for(solver, sp_block_field(&fields, 3), sp_block_field(&fields, 4), NULL), // an empty one first
        sp_evaluate_job_for(solver, fields.memory, sp_block_field(&fields, 1), sp_block_field(&fields, 2))};
    sp_evaluate(solver, SP_DOUBLE, jobs, 2, NULL);
    double *field = sp_field_download(solver, jobs[1].field);
    cr_assert(sp_wait(solver), "%s", solver->device->failure);
    sp_block_release(solver, &fields);
    sp_solver_close(solver);
    return field;
}

static void expect_copies_apart(const sp_problem *one, int copies, sp_backend_choice backend) {
    const int64_t sites = one->grid.sites, all = sites * copies;
    sp_problem joined;
    cr_assert(sp_copies_join(one, copies, &joined, &(sp_error){0}));
    double *m = calloc(3 * all, sizeof *m), *last = calloc(3 * sites, sizeof *last);
    for (int64_t site = 0; site < all; site++) {
        const sp_vector spin = sp_vector_unit((sp_vector){{sin(1.3 * (double)site), cos(0.7 * (double)site), 0.4}});
        if (sp_site_can_move(&joined.hamiltonian, site)) {
            sp_vector_store(m, all, site, spin);
            sp_vector_store(last, sites, site % sites, spin);
        }
    }
    double *together = field_of(&joined, backend, m), *alone = field_of(one, backend, last);
    for (int64_t site = 0; site < sites; site++) {
        const sp_vector gap =
            sp_vector_mix(1, sp_vector_load(together, all, all - sites + site), -1, sp_vector_load(alone, sites, site));
        cr_assert(!sp_site_can_move(&one->hamiltonian, site) || sp_vector_length(gap) < 1e-9, "%g T at site %d of %d",
                  sp_vector_length(gap), (int)site, (int)sites);
    }
    free(m);
    free(last);
    free(together);
    free(alone);
    sp_copies_free(&joined);
}

TEST_BACK_ENDS(demag_does_not_couple_joined_copies) {
    static const char *const samples[] = {
        "mesh = { cells = (1, 1, 1); cell_size = (4e-9, 2e-9, 1e-9); };",
        "mesh = { cells = (3, 2, 2); cell_size = (4e-9, 2e-9, 1e-9); };",
        "mesh = { cells = (11, 2, 1); cell_size = (2e-9, 2e-9, 1e-9); periodic = (true, false, false); };",
        ("mesh = { cells = (3, 2, 1); cell_size = (2e-9, 2e-9, 1e-9); };"
         "layers = ({ thickness = 1e-9; spacer = 1e-9; repeat = 2; });"),
        ("mesh = { cells = (11, 2, 1); cell_size = (2e-9, 2e-9, 1e-9); periodic = (true, false, false); };"
         "layers = ({ thickness = 1e-9; spacer = 1e-9; repeat = 2; });"),
        "mesh = { cells = (5, 1, 1); cell_size = (4e-9, 2e-9, 1e-9); };",
        "mesh = { cells = (3, 4, 1); cell_size = (2e-9, 2e-9, 1e-9); periodic = (true, false, false); };",
        ("mesh = { cells = (6, 6, 1); cell_size = (2e-9, 2e-9, 1e-9); };"
         "geometry = { shape = \"cylinder\"; size = (12e-9, 12e-9, 1e-9); };")};
    for (size_t k = 0; k < sizeof samples / sizeof *samples; k++) {
        char text[512];
        snprintf(text, sizeof text,
                 "%s material = { Ms = 1e6; A = 1e-11; }; initial = { type = \"uniform\"; m = (0, 0, 1); };",
                 samples[k]);
        sp_problem problem = text_problem(text, NULL);
        cr_assert(sp_problem_add_tensor(&problem, &(sp_error){0}));
        expect_copies_apart(&problem, 2, backend);
        expect_copies_apart(&problem, 64, backend);
        sp_problem_free(&problem);
    }
}
