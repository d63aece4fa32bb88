#include "cpu/share.h"

#include <omp.h>
#include <stdatomic.h>

enum { LEAST_SHARED_VISITS = 8192 }; // waking the threads costs more than less work does

// How far a share has got. Each has a cache line to itself.
typedef struct {
    _Alignas(64) atomic_int_fast64_t steps_taken;
} progress;

typedef struct {
    const cpu_work *work;
    bool backwards;
    int count;
    progress *of;
} shares;

// A lone thread only has to count.
static int64_t step_after(shares all, int share, int64_t step) {
    return all.of ? atomic_fetch_add(&all.of[share].steps_taken, 1) : step + 1;
}

// A share is a run of tasks, counted piece by piece, which may start and end within a piece.
static void work_on(shares all, int share, int thread) {
    const cpu_work *work = all.work;
    const int64_t jobs = work->jobs, tasks = jobs * work->pieces;
    const int64_t first = tasks * share / all.count, end = tasks * (share + 1) / all.count;
    const int64_t first_piece = first / jobs, pieces = (end + jobs - 1) / jobs - first_piece;
    const unsigned mode = cpu_flush_denormals();
    for (int64_t step = step_after(all, share, -1); step < jobs * pieces; step = step_after(all, share, step)) {
        const int64_t place = all.backwards ? jobs * pieces - 1 - step : step;
        const int64_t job = work->order == BY_JOB ? place / pieces : place % jobs;
        const int64_t piece = first_piece + (work->order == BY_JOB ? place % pieces : place / jobs);
        if (piece * jobs + job >= first && piece * jobs + job < end)
            work->run(work->context, (cpu_task){(int)job, piece, thread});
    }
    cpu_restore_denormals(mode);
}

void sp_cpu_share(cpu_device *device, cpu_work work) {
    if (work.jobs == 0)
        return;
    device->backwards = !device->backwards; // an operation starts where the last one ended, which is still in the cache
    if (device->threads == 1 || work.site_visits < LEAST_SHARED_VISITS) { // even a team of one costs a system call
        work_on((shares){&work, device->backwards, 1, NULL}, 0, 0);
        return;
    }
    progress of[device->threads];
    for (int share = 0; share < device->threads; share++)
        atomic_init(&of[share].steps_taken, 0);
#pragma omp parallel num_threads(device->threads)
    {
        const shares all = {&work, device->backwards, omp_get_num_threads(), of};
        const int thread = omp_get_thread_num();
        work_on(all, thread, thread);
        work_on(all, (thread + 1) % all.count, thread); // cores differ in speed, so it helps the next
    }
}
