// The loops of the CPU back end around the physics in site/.
#include "cpu/kinds.h"
#include "cpu/variant.h"
#include "site/leg.h"
#include "site/motion.h"
#include "site/sphere.h"

static void make_table(sp_device *device, const sp_hamiltonian *h, cpu_table_memory *memory) {
    memory->bytes = cpu_table_bytes(h, device->stride);
    memory->block = device->allocate(device, memory->bytes);
    if (!memory->block)
        return;
    cpu_table_fill(memory->block, h, device->stride);
    const cpu_table table = cpu_table_in(memory->block, h, device->stride);
    memory->blend_bytes = cpu_table_blend(&table, h->has_cut_cells, NULL);
    if (memory->blend_bytes > 0 && (memory->blends = device->allocate(device, memory->blend_bytes)))
        cpu_table_blend(&table, h->has_cut_cells, memory->blends);
}

static bool find_table(cpu_device *device, bool strong, cpu_table *table) {
    const sp_hamiltonian *h = strong ? device->base.strong : device->hamiltonian;
    cpu_table_memory *memory = &device->tables[strong][PRECISION];
    if (!memory->block)
        make_table(&device->base, h, memory);
    if (device->base.failure[0])
        return false;
    *table = cpu_table_in(memory->block, h, device->base.stride);
    return true;
}

typedef void tile_loop(cpu_table table, const void *jobs, int job, int64_t begin, int64_t end, double *partial);

typedef struct {
    tile_loop *loop;
    cpu_table table;
    const void *jobs;
    int64_t tiles;
    double *partials;
    int values; // in a partial result
} tiling;

static void do_tile(const void *context, cpu_task task) {
    const tiling *t = context;
    const cpu_tile tile = cpu_tile_at(t->table.sites.stride, task.piece);
    t->loop(t->table, t->jobs, task.job, tile.begin, tile.end,
            t->partials + (task.job * t->tiles + task.piece) * t->values);
}

static void for_tiles(sp_device *base, tile_loop *loop, cpu_order order, bool strong, const void *jobs, int count,
                      int sums, int maxima, double *results) {
    cpu_device *device = (cpu_device *)base;
    const int64_t tiles = cpu_tile_count(base->stride);
    const int values = sums + maxima;
    double *partials = sp_cpu_partials(device, (size_t)(count * tiles * values + 1));
    tiling all = {loop, .jobs = jobs, tiles, partials, values};
    if (!find_table(device, strong, &all.table))
        return;
    sp_cpu_share(device, (cpu_work){do_tile, &all, count, tiles, order, count * base->stride});
    for (int64_t job = 0; results && job < count; job++)
        for (int k = 0; k < values; k++) {
            double total = 0;
            for (int64_t task = job * tiles; task < (job + 1) * tiles; task++)
                total = k < sums ? total + partials[task * values + k] : fmax(total, partials[task * values + k]);
            results[job * values + k] = total;
        }
}

// Defines NAME_tile, which applies NAME_site to every site of a tile.
#define TILE_LOOP(name, sums, maxima)                                                                                  \
    static void name##_tile(cpu_table table, const void *jobs, int index, int64_t begin, int64_t end,                  \
                            double *partial) {                                                                         \
        const sp_##name##_job job = ((const sp_##name##_job *)jobs)[index];                                            \
        tally totals = {0};                                                                                            \
        for (int64_t site = begin; site < end; site += LANES)                                                          \
            name##_site(&table.sites, &job, site, &totals);                                                            \
        for (int k = 0; k < (sums); k++)                                                                               \
            partial[k] = tally_sum(&totals, k);                                                                        \
        for (int k = 0; k < (maxima); k++)                                                                             \
            partial[(sums) + k] = tally_maximum(&totals, k);                                                           \
    }

// These define run_NAME, for all sites of all jobs: without results, or with so many sums and maxima for each job.
#define PLAIN(name, order)                                                                                             \
    TILE_LOOP(name, 0, 0)                                                                                              \
    static void run_##name(sp_device *device, const sp_##name##_job *jobs, int count) {                                \
        for_tiles(device, name##_tile, order, false, jobs, count, 0, 0, NULL);                                         \
    }
#define REDUCING(name, order, result, sums, maxima)                                                                    \
    TILE_LOOP(name, sums, maxima)                                                                                      \
    static void run_##name(sp_device *device, const sp_##name##_job *jobs, int count, sp_##result *results) {          \
        for_tiles(device, name##_tile, order, false, jobs, count, sums, maxima, (double *)results);                    \
    }

// NOLINTBEGIN(readability-non-const-parameter): all tile loops have one type
REDUCING(evaluate, BY_JOB, evaluation, SP_TERMS, 1)
PLAIN(hessian, BY_JOB)
REDUCING(tangent, BY_PIECE, separation, 2, 2)
REDUCING(sum, BY_PIECE, norm, 1, 1)
PLAIN(move, BY_PIECE)
PLAIN(interpolate, BY_PIECE)
PLAIN(leg, BY_PIECE)
TILE_LOOP(chebyshev, 0, 0)
PLAIN(turn, BY_PIECE)
REDUCING(advance, BY_JOB, advance, 3, 1)
PLAIN(convert, BY_PIECE)
// NOLINTEND(readability-non-const-parameter)

static void evaluate(sp_device *device, const sp_evaluate_job *jobs, int count, sp_evaluation *results) {
    cpu_table table;
    if (find_table((cpu_device *)device, false, &table) && table.sites.has_demag)
        cpu_demag_field((cpu_device *)device, demag_of_state, jobs, count, table.sites.weight);
    run_evaluate(device, jobs, count, results);
}

static void hessian(sp_device *device, const sp_hessian_job *jobs, int count) {
    cpu_table table;
    if (find_table((cpu_device *)device, false, &table) && table.sites.has_demag)
        cpu_demag_field((cpu_device *)device, demag_of_change, jobs, count, table.sites.root);
    run_hessian(device, jobs, count);
}

static void chebyshev(sp_device *device, const sp_chebyshev_job *jobs, int count) {
    for_tiles(device, chebyshev_tile, BY_JOB, count > 0 && jobs->strong, jobs, count, 0, 0, NULL);
}

static void advance(sp_device *device, const sp_advance_job *jobs, int count, sp_advance *results) {
    cpu_table table;
    if (find_table((cpu_device *)device, false, &table) && table.sites.has_demag)
        cpu_demag_field((cpu_device *)device, demag_of_stage, jobs, count, table.sites.weight);
    run_advance(device, jobs, count, results);
}

static void close_variant(cpu_device *device) {
    cpu_demag_close(device);
    for (int strong = 0; strong < 2; strong++) {
        const cpu_table_memory *memory = &device->tables[strong][PRECISION];
        device->base.release(&device->base, memory->blends, memory->blend_bytes);
        device->base.release(&device->base, memory->block, memory->bytes);
    }
}

#if SP_COMPONENTS == 4
#define VARIANT CPU_NAME(sp_cpu_four)
#else
#define VARIANT CPU_NAME(sp_cpu)
#endif

const cpu_variant VARIANT = {
    {evaluate, hessian, run_tangent, run_sum, run_move, run_interpolate, run_leg, chebyshev, run_turn, advance,
     run_convert, cpu_gram, cpu_combine},
    close_variant,
};
