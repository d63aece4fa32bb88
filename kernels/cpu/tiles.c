#include "cpu/tiles.h"

#include <omp.h>
#include <stdatomic.h>

enum { LARGEST_TILE = 2048 };

int64_t sp_cpu_tile_count(const sp_device *device) {
    return (device->stride + LARGEST_TILE - 1) / LARGEST_TILE;
}

// Tiles are as equal as can be: a short one would leave its thread waiting.
static cpu_tile tile_at(const sp_device *device, int64_t index) {
    const int64_t groups = device->stride / CPU_SITE_GROUP, tiles = sp_cpu_tile_count(device);
    return (cpu_tile){index, groups * index / tiles * CPU_SITE_GROUP, groups * (index + 1) / tiles * CPU_SITE_GROUP};
}

// How far a thread's share has got. Each has a cache line to itself.
typedef struct {
    _Alignas(64) atomic_int_fast64_t steps_taken;
} progress;

// A task is a job on a tile. A share is a run of them, counted tile by tile, which may start and end within a tile.
static void do_share(const cpu_device *device, const cpu_work *work, int share, int shares, progress *of) {
    const int64_t jobs = work->jobs, tasks = jobs * sp_cpu_tile_count(&device->base);
    const int64_t first = tasks * share / shares, end = tasks * (share + 1) / shares;
    const int64_t first_tile = first / jobs, tiles = (end + jobs - 1) / jobs - first_tile;
    const unsigned mode = cpu_flush_denormals();
    for (int64_t step = 0; (step = shares > 1 ? of[share].steps_taken++ : step) < jobs * tiles; step++) {
        const int64_t place = device->backwards ? jobs * tiles - 1 - step : step;
        const int64_t job = work->order == BY_JOB ? place / tiles : place % jobs;
        const int64_t tile = first_tile + (work->order == BY_JOB ? place % tiles : place / jobs);
        if (tile * jobs + job >= first && tile * jobs + job < end)
            work->run(work->context, (int)job, tile_at(&device->base, tile));
    }
    cpu_restore_denormals(mode);
}

void sp_cpu_share(cpu_device *device, cpu_work work) {
    if (work.jobs == 0)
        return;
    device->backwards = !device->backwards; // an operation starts where the last one ended, which is still in the cache
    const int threads = cpu_threads_for(device, work.site_visits);
    if (threads == 1) { // even a team of one costs a system call
        do_share(device, &work, 0, 1, NULL);
        return;
    }
    progress of[threads];
    for (int share = 0; share < threads; share++)
        atomic_init(&of[share].steps_taken, 0);
#pragma omp parallel num_threads(threads)
    {
        // Cores differ in speed, so a thread that has finished helps the next.
        const int own = omp_get_thread_num(), team = omp_get_num_threads();
        do_share(device, &work, own, team, of);
        do_share(device, &work, (own + 1) % team, team, of);
    }
}
