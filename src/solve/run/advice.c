#include "solve/run/advice.h"

#include "model/measure/twist.h"

void sp_path_advise(const sp_problem *problem, const sp_path *path, sp_warnings *warnings) {
    double widest = 0;
    int image = 0;
    for (int k = 0; k < path->saddle_count; k++) {
        const double degrees = sp_widest_twist(problem, path->images[path->saddles[k].image].m).degrees;
        image = degrees > widest ? path->saddles[k].image : image;
        widest = fmax(widest, degrees);
    }
    if (widest > SP_COARSE_DEGREES && !sp_grid_is_lattice(&problem->grid))
        sp_warn(warnings,
                "neighbouring spins are %.0f degrees apart at the saddle (image %d), so the barrier depends on the "
                "mesh; --check-mesh shows by how much%s",
                widest, image,
                problem->grid.has_fourth ? ". Make the cells under a third of the core's size, sqrt(A / kappa)"
                                         : ". If finer cells leave the angle as large, the saddle is a singularity, "
                                           "and material.kappa gives it a core");
}
