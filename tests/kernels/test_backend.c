// The conformance suite: what backend.h promises, on each back end and in each precision.
#include "base/constants.h"
#include "support/back_ends.h"
#include "support/conformance.h"
#include "support/text_problem.h"

#include <stdio.h>

// Vacuum that cuts cells, a second material that is in part pinned, and a third without cubic anisotropy.
static const char PATCHWORK[] =
    "regions=({shape=\"box\"; size=(5e-9, 1, 1); center=(3e-9, 0, 0); material={Ms=3e5; A=1e-12; D_bulk=4e-4}},"
    "{shape=\"box\"; size=(1, 3e-9, 1); center=(0, 3e-9, 0); pinned=true},"
    "{shape=\"box\"; size=(3e-9, 1, 1); center=(-4e-9, 0, 0); material={Ms=1.4e6; Kc1=0; Kc2=0; u_axis=(1, 0, 0)}},"
    "{shape=\"box\"; size=(3e-9, 3e-9, 1); center=(0, -2e-9, 0); material={Ms=0}})";

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef void rig_check(test_rig *rig);

static void check_energy_operations(test_rig *rig) {
    check_evaluate(rig);
    check_hessian(rig);
}

static void check_all(test_rig *rig) {
    check_energy_operations(rig);
    check_tangent(rig);
    check_interpolate(rig);
    check_move(rig);
    check_sum(rig);
    check_sweep(rig);
    check_turn(rig);
    check_convert(rig);
    check_gram(rig);
    check_combine(rig);
}

// Returns a digest of all that the back end gave, in both precisions.
static uint64_t run_on(sp_solver_options options, rig_check *check, const char *const *overrides, int jobs) {
    uint64_t digest = 0;
    for (sp_precision precision = SP_SINGLE; precision < SP_PRECISIONS; precision++) {
        test_rig rig;
        rig_open(&rig, options, precision, overrides, jobs);
        check(&rig);
        digest ^= rig.digest;
        rig_close(&rig);
    }
    return digest;
}

static uint64_t run(sp_backend_choice backend, rig_check *check, const char *const *overrides, int jobs) {
    return run_on((sp_solver_options){.backend = backend, .threads = 1}, check, overrides, jobs);
}

TEST_BACK_ENDS(every_operation) {
    run(backend, check_all, NULL, 7);
    run(backend, check_all, OVERRIDES("mesh.cells=(1, 1, 1)"), 7);
    run(backend, check_all, OVERRIDES(PATCHWORK, "mesh.periodic=(true, true, false)", "demag=false"), 7);
    run(backend, check_all, OVERRIDES(PATCHWORK, "mesh.cells=(37, 5, 1)", "demag=false"), 7);
    run(backend, check_all, OVERRIDES("mesh.cells=(32, 32, 1)"), 4); // no padding on a GPU
    run(backend, check_all, OVERRIDES(PATCHWORK, "mesh.edges=staircase"), 1);
    run(backend, check_all, OVERRIDES(PATCHWORK), MOST_JOBS);
}

TEST_BACK_ENDS(every_operation_with_four_components) {
    static const char kappa[] = "material.kappa=6e5";
    run(backend, check_all, OVERRIDES(kappa), 7);
    run(backend, check_all, OVERRIDES(kappa, PATCHWORK, "regions[0].material.kappa=2e5"), 3);
    run(backend, check_all, OVERRIDES(kappa, PATCHWORK, "mesh.cells=(37, 5, 1)", "demag=false"), 3);
    run(backend, check_all, OVERRIDES(kappa, "mesh.cells=(32, 32, 1)"), 2);
    run(backend, check_all, OVERRIDES(kappa, "mesh.cells=(3, 2, 1)"), MOST_JOBS);
    run(backend, check_energy_operations,
        OVERRIDES(kappa, "mesh.cells=(4, 3, 1)",
                  "layers=({thickness=1e-9; spacer=1e-9; coupling=-1e-3; biquadratic=4e-4}, {thickness=2e-9})"),
        2);
}

TEST_BACK_ENDS(each_term_alone) {
    static const char *const materials[] = {
        "material={Ms=8e5; A=2e-12}",
        "material={Ms=8e5; D_interfacial=1e-3}",
        "material={Ms=8e5; D_bulk=1e-3}",
        "material={Ms=8e5; kappa=6e5}",
        "material={Ms=8e5; D_d2d=1e-3; D_xz=5e-4; D_zy=-7e-4}",
        "material={Ms=8e5; B1=3e7; B2=-5e7; strain_xx=0.01; strain_zz=-0.004; strain_xy=0.003; strain_yz=0.005}",
        "material={Ms=8e5; Ku1=4e5; u_axis=(1, 2, 3)}",
        "material={Ms=8e5; Ku2=4e5; u_axis=(1, 2, 3)}",
        "material={Ms=8e5; Ku1=4e5; Ku1_second=-3e5; u_axis_second=(1, 2, 3)}",
        "material={Ms=8e5; Kc1=4e5; c_axis1=(1, 1, 0); c_axis2=(-1, 1, 1)}",
        "material={Ms=8e5; Kc2=4e6; c_axis1=(1, 1, 0); c_axis2=(-1, 1, 1)}",
        "material={Ms=8e5; Kc3=2e6; c_axis1=(1, 1, 0); c_axis2=(-1, 1, 1)}",
    };
    for (size_t k = 0; k < COUNT(materials); k++)
        run(backend, check_energy_operations, OVERRIDES(materials[k], "demag=false", "field=(0, 0, 0)"), 2);
    run(backend, check_energy_operations, OVERRIDES("material={Ms=8e5}", "demag=false"), 2);
    run(backend, check_energy_operations, OVERRIDES("material={Ms=8e5}", "field=(0, 0, 0)"), 2);
}

// A GPU has its own transforms for lengths of small prime factors that fit in shared memory, and cuFFT for the rest.
TEST_BACK_ENDS(demag_on_every_kind_of_grid) {
    static const char *const open[] = {"(9, 1, 1)",  "(1, 7, 1)",   "(1, 1, 6)",    "(7, 5, 1)",
                                       "(6, 1, 3)",  "(1, 5, 4)",   "(2, 2, 2)",    "(3, 7, 5)",
                                       "(17, 3, 2)", "(2, 3, 13)",  "(160, 2, 1)",  "(3, 105, 1)",
                                       "(2, 3, 96)", "(2, 128, 2)", "(1, 2500, 1)", "(4200, 1, 1)"};
    static const char *const periodic[][2] = {
        {"(1, 4, 3)", "(true, false, false)"},  {"(2, 3, 1)", "(true, false, false)"},
        {"(5, 2, 2)", "(true, false, false)"},  {"(4, 1, 2)", "(false, true, false)"},
        {"(3, 2, 2)", "(false, true, false)"},  {"(2, 5, 2)", "(false, true, false)"},
        {"(3, 3, 1)", "(false, false, true)"},  {"(3, 2, 2)", "(false, false, true)"},
        {"(2, 2, 5)", "(false, false, true)"},  {"(7, 3, 1)", "(true, true, false)"},
        {"(1, 1, 4)", "(true, true, false)"},   {"(3, 4, 3)", "(true, true, true)"},
        {"(11, 2, 1)", "(true, false, false)"}, {"(3, 13, 2)", "(false, true, false)"},
    };
    char cells[64], wraps[64];
    for (size_t k = 0; k < COUNT(open) + COUNT(periodic); k++) {
        const bool is_open = k < COUNT(open);
        snprintf(cells, sizeof cells, "mesh.cells=%s", is_open ? open[k] : periodic[k - COUNT(open)][0]);
        snprintf(wraps, sizeof wraps, "mesh.periodic=%s",
                 is_open ? "(false, false, false)" : periodic[k - COUNT(open)][1]);
        run(backend, check_energy_operations, OVERRIDES(cells, wraps), 2);
    }
}

#define LATTICE(keys) "lattice={constant=2.5e-10; " keys "}"
#define HEXAGONAL "type=\"hexagonal\"; "
#define HONEYCOMB HEXAGONAL "basis=((0, 0, 0), (0.333333333333333333, 0.333333333333333333, 0)); "
#define TRICLINIC                                                                                                      \
    "vectors=((1, 0.1, -0.2), (0.4, 0.9, 0.3), (-0.3, 0.2, 1.3)); basis=((0, 0, 0), (0.5, 0.3, 0.4), (0.1, 0.6, "      \
    "0.7)); "

TEST_BACK_ENDS(every_operation_on_lattices) {
    const char *const *ferrimagnet =
        OVERRIDES(LATTICE(HONEYCOMB "cells=(5, 4, 1); periodic=(true, false, false)"), "material.mu_s=(3, 1.2)",
                  "material.J=(-0.09, 0.02)", "material.Ku1=(0.07, -0.02)", "vacancies={fraction=0.1; seed=3}",
                  "pinned=({cell=(2, 1, 0); atom=1})");
    run(backend, check_all, ferrimagnet, 7);
    run(backend, check_all, ferrimagnet, MOST_JOBS);
    run(backend, check_all, OVERRIDES(LATTICE("type=\"fcc\"; cells=(3, 2, 2)")), 1);
    run(backend, check_all,
        OVERRIDES(
            LATTICE(HONEYCOMB "cells=(9, 5, 1)"),
            "grains={size=8e-10; scatter={J=0.2; biquadratic=0.2; mu_s=0.1}; random_axes=true; exchange_scale=0.5}"),
        2);
    run(backend, check_all, OVERRIDES(LATTICE(HEXAGONAL "cells=(37, 5, 1)"), "demag=false"), 3);
    run(backend, check_all,
        OVERRIDES(LATTICE(HEXAGONAL "cells=(19, 40, 1); periodic=(true, true, false)"), "demag=false",
                  "material.J=(0.1, -0.02, -0.02, 0.004, 0.006, 0.002)"),
        2);
    run(backend, check_all,
        OVERRIDES(LATTICE(TRICLINIC "cells=(3, 3, 2)"), "material={mu_s=(1, 2, 4)}",
                  "pairs={table=({i=0; j=2; cell=(1, -1, 0); J=-0.1; D=(0.02, -0.05, 0.03); biquadratic=0.04},"
                  "{i=1; j=1; cell=(0, 2, 1); J=0.07; D=(0, 0.04, 0.01)})}"),
        5);
}

TEST_BACK_ENDS(each_term_alone_on_a_lattice) {
    const char *bcc = LATTICE("type=\"bcc\"; cells=(4, 3, 3); periodic=(true, false, false)");
    static const char *const materials[] = {
        "material={mu_s=2; J=(0.1, -0.05, 0.02)}",       "material={mu_s=2; J=(-0.1)}",
        "material={mu_s=2; D_interfacial=(0.1, -0.05)}", "material={mu_s=2; D_bulk=(0.1, -0.05)}",
        "material={mu_s=2; biquadratic=(0.1, -0.05)}",   "material={mu_s=2; four_site=(0.02, -0.05)}",
    };
    for (size_t k = 0; k < COUNT(materials); k++)
        run(backend, check_energy_operations, OVERRIDES(bcc, materials[k], "demag=false", "field=(0, 0, 0)"), 2);
}

TEST_BACK_ENDS(a_stencil_of_three_sites) {
    static const char *const lattices[] = {
        LATTICE(HEXAGONAL "cells=(37, 5, 1)"),
        LATTICE(HEXAGONAL "cells=(2, 3, 1); periodic=(true, true, false)"),
        LATTICE("type=\"fcc\"; cells=(3, 2, 2); periodic=(true, false, false)"),
    };
    for (size_t k = 0; k < COUNT(lattices); k++) {
        run(backend, check_energy_operations,
            OVERRIDES(lattices[k], "material={mu_s=2; three_site=0.1}", "demag=false", "field=(0, 0, 0)"), 2);
        run(backend, check_energy_operations,
            OVERRIDES(lattices[k], "material.three_site=(0.03, -0.02)", "vacancies={fraction=0.1}",
                      "grains={size=5e-10; scatter={three_site=0.3}}"),
            2);
    }
}

// The second quadruplet has an atom twice.
TEST_BACK_ENDS(rhombi_quadruplets_and_tensors) {
    static const char *const lattices[] = {LATTICE(HEXAGONAL "cells=(19, 4, 1)"),
                                           LATTICE(HEXAGONAL "cells=(2, 3, 1); periodic=(true, true, false)")};
    static const char *const terms[] = {"material.four_site=0.03",
                                        "quadruplets.table=({cell_j=(1,0,0); cell_k=(0,1,0); cell_l=(2,-1,0); Q=0.1},"
                                        "                   {cell_j=(1,0,0); cell_k=(0,0,0); cell_l=(0,1,0); Q=-0.07})",
                                        "pairs.table=({cell=(1,0,0); J_tensor=(0.1, -0.05, 0.02, 0.03, -0.04, 0.06)},"
                                        "             {cell=(-1,1,0); J_tensor=(0, 0, 0.1, 0, 0, 0)})"};
    for (size_t k = 0; k < COUNT(lattices); k++)
        for (size_t t = 0; t < COUNT(terms); t++)
            run(backend, check_energy_operations,
                OVERRIDES(lattices[k], "material={mu_s=2}", terms[t], "demag=false", "field=(0, 0, 0)"), 2);
    run(backend, check_energy_operations,
        OVERRIDES(lattices[0], terms[0], terms[1], terms[2], "vacancies={fraction=0.1}",
                  "grains={size=5e-10; scatter={four_site=0.3}}"),
        2);
}

TEST_BACK_ENDS(dipoles_on_every_kind_of_lattice) {
    static const char *const lattices[] = {
        LATTICE("type=\"sc\"; cells=(4, 3, 2)"),
        LATTICE("type=\"square\"; cells=(5, 4, 1); periodic=(true, true, false)"),
        LATTICE(HEXAGONAL "cells=(7, 5, 1)"),
        LATTICE(HEXAGONAL "cells=(1, 9, 1)"),
        LATTICE(HEXAGONAL "cells=(5, 3, 1); periodic=(true, true, false)"),
        LATTICE(HONEYCOMB "cells=(9, 1, 1)"),
        LATTICE(HONEYCOMB "cells=(11, 2, 1); periodic=(true, false, false)"),
        LATTICE(HONEYCOMB "cells=(4, 5, 1)"),
        LATTICE(HONEYCOMB "cells=(1, 4, 1); periodic=(true, false, false)"),
        LATTICE("type=\"bcc\"; cells=(3, 2, 4)"),
        LATTICE("type=\"bcc\"; cells=(3, 4, 3); periodic=(true, true, true)"),
        LATTICE("type=\"fcc\"; cells=(1, 1, 1)"),
        LATTICE("type=\"fcc\"; cells=(2, 3, 2)"),
        LATTICE(TRICLINIC "cells=(1, 1, 6)"),
        LATTICE(TRICLINIC "cells=(3, 1, 3)"),
        LATTICE(TRICLINIC "cells=(2, 2, 5); periodic=(false, false, true)"),
    };
    for (size_t k = 0; k < COUNT(lattices); k++)
        run(backend, check_energy_operations, OVERRIDES(lattices[k], "material={mu_s=9}", "field=(0, 0, 0)"), 3);
}

// Touching layers, a bare spacer, and an antiferromagnetic and biquadratic coupling.
static const char STACK[] =
    "layers=({thickness=3e-9; cells=2}, {thickness=0.6e-9; spacer=4e-9; material={Ms=1.3e6}},"
    "{thickness=1e-9; spacer=0.8e-9; coupling=-1e-3; biquadratic=-4e-4}, {thickness=2e-9; material={Ms=4e5}})";
#define FIELD_MAP "field_map={path=\"tests/data/field_map.ovf\"; resample=true}"

TEST_BACK_ENDS(every_operation_on_stacks) {
    run(backend, check_all, OVERRIDES(STACK, "mesh.cells=(5, 4, 1)"), MOST_JOBS);
    run(backend, check_all, OVERRIDES(STACK, PATCHWORK, FIELD_MAP, "mesh.cells=(6, 3, 1)"), 7);
    run(backend, check_all, OVERRIDES(STACK, "mesh.cells=(1, 1, 1)"), 1);
    run(backend, check_all, OVERRIDES(STACK, "mesh.cells=(5, 3, 1)", "mesh.periodic=(true, true, false)"), 3);
    run(backend, check_all, OVERRIDES(STACK, "mesh.cells=(1, 6, 1)", "mesh.periodic=(true, false, false)"), 2);
    run(backend, check_all, OVERRIDES("layers=({thickness=1e-9; spacer=3e-9; repeat=11})", "mesh.cells=(3, 2, 1)"), 17);
    run(backend, check_energy_operations,
        OVERRIDES(STACK, "mesh.cells=(4, 3, 1)", "material={Ms=8e5}", "demag=false", "field=(0, 0, 0)"), 2);
}

TEST_BACK_ENDS(a_field_map_and_exchange_of_higher_order) {
    run(backend, check_energy_operations, OVERRIDES(FIELD_MAP, "material={Ms=8e5}", "demag=false"), 3);
    run(backend, check_energy_operations, OVERRIDES("material={Ms=8e5; A2=1e-30}", "demag=false", "field=(0, 0, 0)"),
        2);
    run(backend, check_all, OVERRIDES(PATCHWORK, FIELD_MAP, "material.A=-1e-12", "material.A2=1e-30"), 7);
    run(backend, check_all,
        OVERRIDES(FIELD_MAP, "material.A2=1e-30", "mesh.cells=(37, 5, 1)", "mesh.periodic=(true, true, false)",
                  "demag=false"),
        3);
}

// E = mu0 Ms^2 V / 6 in any direction.
static void check_cube(test_rig *rig) {
    for (int64_t site = 0; site < rig->sites; site++)
        rig_set(rig, rig->work, site, (sp_spin){{{2.0 / 7, -3.0 / 7, 6.0 / 7}}, 0});
    const sp_evaluate_job job = {.m = rig_put(rig, 0, rig->work), .gradient = rig_poison(rig, 1)};
    sp_evaluation result = {0};
    rig->operations->evaluate(rig->device, &job, 1, &result);
    rig_wait(rig);
    const double factor = 2 * result.energy[SP_DEMAG] / (rig->sites * SP_MU_0 * 8e5);
    rig_expect_number(rig, "the demagnetising factor", factor, 1.0 / 3, fmax(rig->tolerance / 10, 1e-10));
}

TEST_BACK_ENDS(a_cube_has_a_demagnetising_factor_of_a_third) {
    run(backend, check_cube, OVERRIDES("mesh={cells=(1, 1, 1); cell_size=(2e-9, 2e-9, 2e-9)}"), 1);
    run(backend, check_cube, OVERRIDES("mesh={cells=(15, 5, 3); cell_size=(1e-9, 3e-9, 5e-9)}"), 1);
    run(backend, check_cube, OVERRIDES("mesh={cells=(42, 42, 42); cell_size=(2e-9, 2e-9, 2e-9)}"), 1);
}

// Above 65536 sites, a GPU cuts its sums differently.
TEST_BACK_ENDS(a_large_sample_is_right_and_repeats_bit_for_bit) {
    skip_if_sanitized();
    const char *const *sample = OVERRIDES(PATCHWORK, "mesh.cells=(191, 187, 2)", "mesh.edges=staircase");
    const uint64_t first = run(backend, check_all, sample, 2);
    cr_expect_eq(run_on((sp_solver_options){.backend = backend, .threads = 3}, check_all, sample, 2), first);
    run(backend, check_energy_operations, OVERRIDES(LATTICE(HONEYCOMB "cells=(191, 187, 1)")), 2);
}

static void expect_same_bits_on_any_threads(const char *const *sample) {
    for (int jobs = 1; jobs <= 4; jobs += 3) {
        const uint64_t first = run(SP_BACKEND_CPU, check_all, sample, jobs);
        for (int threads = 2; threads <= 5; threads += 3) {
            const sp_solver_options options = {.backend = SP_BACKEND_CPU, .threads = threads};
            cr_expect_eq(run_on(options, check_all, sample, jobs), first, "%d threads, %d jobs", threads, jobs);
        }
    }
}

Test(cpu, any_number_of_threads_gives_the_same_bits) {
    skip_if_sanitized();
    expect_same_bits_on_any_threads(OVERRIDES(PATCHWORK, "mesh.cells=(47, 31, 3)"));
    expect_same_bits_on_any_threads(OVERRIDES(STACK, FIELD_MAP, "mesh.cells=(37, 25, 1)"));
    expect_same_bits_on_any_threads(OVERRIDES(LATTICE(TRICLINIC "cells=(19, 13, 6)")));
}

static void *refuse_to_allocate(sp_device *device, size_t bytes) {
    snprintf(device->failure, sizeof device->failure, "a second iteration asked for %zu bytes", bytes);
    return NULL;
}

static void check_second_iteration(test_rig *rig) {
    check_all(rig);
    const uint64_t first = rig->digest;
    const int64_t bytes = rig->device->peak_bytes = rig->device->bytes;
    rig->device->allocate = refuse_to_allocate;
    rig->digest = 0;
    check_all(rig);
    cr_expect_eq(rig->digest, first, "%s", rig->name);
    cr_expect(rig->device->bytes == bytes && rig->device->peak_bytes == bytes, "%s", rig->name);
}

TEST_BACK_ENDS(a_second_iteration_allocates_nothing_and_gives_the_same_bits) {
    run(backend, check_second_iteration, OVERRIDES(PATCHWORK, "mesh.cells=(33, 21, 2)"), 5);
    run(backend, check_second_iteration, OVERRIDES(STACK, FIELD_MAP, "mesh.cells=(17, 9, 1)"), 5);
    run(backend, check_second_iteration, OVERRIDES(LATTICE(HONEYCOMB "cells=(33, 21, 1)")), 5);
}

// AddressSanitizer would otherwise end the process at an allocation that cannot succeed.
__attribute__((visibility("default"))) const char *__asan_default_options(void) { // NOLINT
    return "allocator_may_return_null=1";
}

// After the failure, callers pass the NULL that they were given.
static void check_failure(test_rig *rig) {
    sp_device *device = rig->device;
    const sp_operations *operations = rig->operations;
    const int64_t bytes = device->bytes;
    cr_assert_null(device->allocate(device, (size_t)1 << 60));
    char cause[sizeof device->failure];
    memcpy(cause, device->failure, sizeof cause);
    cr_expect(strstr(cause, "out of memory") && strstr(cause, "MB"), "%s", cause);

    cr_expect_null(device->allocate(device, 8));
    double number = 1;
    device->upload(device, NULL, rig->work);
    operations->evaluate(device, &(sp_evaluate_job){0}, 1, &(sp_evaluation){0});
    operations->hessian(device, &(sp_hessian_job){0}, 1);
    operations->tangent(device, &(sp_tangent_job){0}, 1, &(sp_separation){0});
    operations->sum(device, &(sp_sum_job){0}, 1, &(sp_norm){0});
    operations->move(device, &(sp_move_job){0}, 1);
    operations->interpolate(device, &(sp_interpolate_job){0}, 1);
    operations->chebyshev(device, &(sp_chebyshev_job){0}, 1);
    operations->turn(device, &(sp_turn_job){0}, 1);
    operations->advance(device, &(sp_advance_job){0}, 1, &(sp_advance){0});
    operations->convert(device, &(sp_convert_job){0}, 1);
    operations->combine(device, NULL, 1, NULL, 1, &number);
    operations->gram(device, &(sp_gram_job){0}, 1, 1, 1, &number);
    device->download(device, rig->got, NULL);

    sp_error error = {0};
    cr_expect_not(sp_solver_finish(rig->solver, &error));
    cr_expect_eq(error.status, SPINPASS_MACHINE_FAILED);
    cr_expect_str_eq(error.message, cause);
    cr_expect_leq(device->bytes, bytes);
}

TEST_BACK_ENDS(a_failed_allocation_sticks_to_its_device_alone) {
    run(backend, check_failure, NULL, 1);
    run(backend, check_all, NULL, 1);
}
