#include "api/task/memory.h"

#include "base/memory.h"
#include "fftw_room.h"
#include "model/demag/long_range.h"
#include "model/sample/outline.h"
#include "solve/device/memory.h"
#include "solve/dynamics/dynamics.h"
#include "solve/run/memory.h"
#include "solve/stationary/minimum.h"

#include <omp.h>

// What the CPU back end takes.
static double solver_bytes(sp_workload work, const sp_problem *outline, bool double_only) {
    const sp_hamiltonian *h = &outline->hamiltonian;
    switch (work.kind) {
    case SP_FOR_PATH:
        return sp_path_bytes(h, &outline->path, double_only, sp_usable_bytes());
    case SP_FOR_STATE:
        return sp_state_bytes(h, (int)fmax(work.fields, sp_fields_for_minimum()));
    case SP_FOR_DYNAMICS:
        return sp_dynamics_bytes(outline, double_only);
    default: // the state, its gradient, its field, and a copy of the kernel
        return 3 * (double)sp_host_field_size(h) * sizeof(double) + sp_long_range_bytes(&h->long_range);
    }
}

// A GPU is usable if it opens for a problem that has no sites.
static bool has_gpu(const sp_solver_options *options) {
    const sp_problem nothing = {.hamiltonian.cells = {1, 1, 1}};
    sp_solver *solver =
        sp_solver_open(&nothing, &(sp_solver_options){SP_BACKEND_CUDA, .gpu = options->gpu}, &(sp_error){0});
    const bool opened = solver != NULL;
    sp_solver_close(solver);
    return opened;
}

// What the solver holds besides one state, as the start of a phrase such as "16 images of 1e+06 sites".
static void name_batch(sp_workload work, const sp_problem *outline, bool double_only, sp_label *what,
                       sp_label *remedy) {
    const int replicas = outline->dynamics.case_count * outline->dynamics.repeats;
    if (work.kind == SP_FOR_PATH) {
        sp_label_add(what, "%d images of ", outline->path.images);
        sp_label_add(remedy, "reduce path.images, %sor ", double_only ? "use --precision mixed, " : "");
    } else if (work.kind == SP_FOR_DYNAMICS && replicas > 1) {
        sp_label_add(what, "%d replicas of ", replicas);
        sp_label_add(remedy, "reduce dynamics.repeats or the cases, or ");
    }
}

bool sp_workload_fits(sp_workload work, const sp_config *config, const char *name, const sp_problem *outline,
                      sp_solver_options *options, sp_error *error) {
    if (work.kind == SP_NO_SOLVER)
        return true;
    const sp_long_range *range = &outline->hamiltonian.long_range;
    const double rows =
        work.kind == SP_FOR_DYNAMICS ? (double)sp_most_rows(&outline->dynamics) * sizeof(sp_dynamics_row) : 0;
    const double paths = work.kind == SP_FOR_PATH ? sp_exploration_bytes(&outline->hamiltonian, &outline->path) : 0;
    // Whether a shape cuts cells shows only in the sample.
    sp_problem expected = *outline;
    expected.hamiltonian.has_cut_cells = sp_may_cut_cells(config->root);
    const double host = sp_problem_bytes(config, outline) + sp_cut_cell_bytes(&expected.hamiltonian, true) + rows +
                        paths + sp_fftw_bytes(range, omp_get_max_threads());
    const double grains = sp_problem_grain_bytes(config, &outline->grid); // a back end keeps a table of its own
    const double with_solver = host + grains + solver_bytes(work, &expected, options->double_only),
                 spare = sp_spare_bytes();
    if (with_solver <= spare)
        return true;
    const bool on_gpu =
        options->backend == SP_BACKEND_CUDA || (options->backend == SP_BACKEND_AUTO && has_gpu(options));
    if (on_gpu && host <= spare) {
        options->backend = SP_BACKEND_CUDA;
        return true;
    }
    const double bytes = on_gpu ? host : with_solver;
    sp_label what = {""}, remedy = {""};
    if (!on_gpu)
        name_batch(work, outline, options->double_only, &what, &remedy);
    if (paths > 0)
        sp_label_add(&remedy, "set path.explore = false, or ");
    if (grains > bytes / 4)
        sp_label_add(&remedy, "use larger grains, or ");
    if (rows > bytes / 4)
        sp_label_add(&remedy, "reduce dynamics.rows, or ");
    if (range->planes > 1 && sp_long_range_bytes(range) > bytes / 4)
        sp_label_add(
            &remedy,
            "use fewer basis atoms or cells across the layers (the dipolar kernel grows as their square), or ");
    return sp_fail(error, SPINPASS_BAD_INPUT,
                   "%s: %s%.3g sites need %.3g GB of memory for this command, and %.3g GB is left; %suse fewer cells",
                   name, what.text, (double)outline->grid.sites, bytes / 1e9, spare / 1e9, remedy.text);
}
