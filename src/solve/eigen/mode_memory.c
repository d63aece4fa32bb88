#include "solve/eigen/mode_memory.h"

#include <math.h>
#include <stdlib.h>

static const double NEAR = 1; // radians, for any spin

void sp_mode_memory_clear(sp_mode_memory *memory) {
    for (int k = 0; k < SP_REMEMBERED_POINTS; k++)
        free(memory->points[k].fields);
    *memory = (sp_mode_memory){0};
}

// -1 if none is near.
static int nearest_point(sp_solver *solver, const void *m) {
    const sp_mode_memory *memory = solver->options.mode_memory;
    sp_block state = sp_block_allocate(solver, SP_DOUBLE, 1);
    int nearest = -1;
    double least = NEAR;
    for (int k = 0; k < SP_REMEMBERED_POINTS && memory->size == sp_grid_field_size(&solver->problem->grid); k++) {
        if (!memory->points[k].fields)
            continue;
        sp_upload(solver, state.memory, memory->points[k].fields);
        const double angle = sp_gap_between(solver, m, state.memory, NULL).max_angle;
        nearest = angle < least ? k : nearest;
        least = fmin(least, angle);
    }
    sp_block_release(solver, &state);
    return nearest;
}

int sp_modes_recall(sp_solver *solver, sp_modes *modes) {
    const sp_hamiltonian *h = &solver->problem->hamiltonian;
    const sp_mode_memory *memory = solver->options.mode_memory;
    const int point = memory && memory->applies ? nearest_point(solver, modes->m) : -1;
    const int count = point < 0 ? 0 : (int)fmin(memory->points[point].count, modes->count - 1);
    for (int k = 0; k < count; k++) {
        double *vector = memory->points[point].fields + sp_host_field_size(h) * (1 + k);
        for (int64_t site = 0; site < h->sites; site++) // the magnet's outline may have changed
            if (!sp_site_can_move(h, site))
                sp_spin_store(&solver->problem->grid, vector, site, (sp_spin){0});
        sp_upload(solver, sp_modes_vector(modes, k), vector);
    }
    return count;
}

void sp_modes_remember(sp_solver *solver, const sp_modes *modes) {
    sp_mode_memory *memory = solver->options.mode_memory;
    const size_t size = sp_grid_field_size(&solver->problem->grid);
    if (!memory)
        return;
    if (memory->size != size)
        sp_mode_memory_clear(memory);
    memory->size = size;
    const int nearest = nearest_point(solver, modes->m),
              point = nearest >= 0 ? nearest : memory->next++ % SP_REMEMBERED_POINTS;
    const int count = memory->points[point].count = modes->count - modes->extra;
    free(memory->points[point].fields);
    double *fields = memory->points[point].fields = sp_solver_allocate(solver, size * (1 + count), sizeof *fields);
    for (int k = 0; fields && k <= count; k++)
        sp_download(solver, fields + size * k, k == 0 ? modes->m : sp_modes_vector(modes, k - 1));
}
