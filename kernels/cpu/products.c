// Products of blocks of fields. They are tall and thin, so a chunk of every field fits in the cache at once.
#include "cpu/variant.h"

#include <string.h>

// A patch of a product is as much of it as the registers hold.
enum { CHUNK = 1024, ROWS = 4, COLUMNS = 3, SPAN = ROWS * LANES };

typedef struct {
    const real *a, *b;
    int64_t a_fields, length; // of a whole field
    int64_t reals;            // in this chunk
    double *products;
} gram_chunk;

SITE void gram_patch(const gram_chunk *c, int64_t row, int rows, int64_t column, int columns) {
    const real *a = c->a + row * c->length, *b = c->b + column * c->length;
    lanes sum[COLUMNS][ROWS] = {0};
    for (int64_t k = 0; k < c->reals; k += LANES)
        for (int j = 0; j < columns; j++)
            for (int i = 0; i < rows; i++)
                sum[j][i] += load(a + i * c->length + k) * load(b + j * c->length + k);
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < rows; i++) {
            tally total = {0};
            tally_add(&total, 0, sum[j][i]);
            c->products[(column + j) * c->a_fields + row + i] += tally_sum(&total, 0);
        }
}

// Each patch is compiled for its own size.
SITE void gram_columns(const gram_chunk *c, int64_t column, int columns) {
    int64_t row = 0;
    for (; row + ROWS <= c->a_fields; row += ROWS)
        gram_patch(c, row, ROWS, column, columns);
    if (c->a_fields - row == 3)
        gram_patch(c, row, 3, column, columns);
    else if (c->a_fields - row == 2)
        gram_patch(c, row, 2, column, columns);
    else if (c->a_fields - row == 1)
        gram_patch(c, row, 1, column, columns);
}

static void gram_of_chunk(const gram_chunk *c, int b_fields) {
    int64_t column = 0;
    for (; column + COLUMNS <= b_fields; column += COLUMNS)
        gram_columns(c, column, COLUMNS);
    if (b_fields - column == 2)
        gram_columns(c, column, 2);
    else if (b_fields - column == 1)
        gram_columns(c, column, 1);
}

typedef struct {
    const sp_gram_job *jobs;
    int count, a_fields, b_fields;
    int64_t stride, components;
    double *partials;
} gram_batch;

// Each component of a job is a job of its own.
static void gram_of_tile(const void *context, cpu_task task) {
    const gram_batch *g = context;
    const cpu_tile tile = cpu_tile_at(g->stride, task.piece);
    const sp_gram_job *job = &g->jobs[task.job % g->count];
    const int64_t entries = (int64_t)g->a_fields * g->b_fields, component = task.job / g->count * g->stride;
    double *products = g->partials + (g->components * task.piece * g->count + task.job) * entries;
    memset(products, 0, entries * sizeof *products);
    for (int64_t site = tile.begin; site < tile.end; site += CHUNK) {
        const gram_chunk chunk = {(const real *)job->a + component + site,
                                  (const real *)job->b + component + site,
                                  g->a_fields,
                                  g->components * g->stride,
                                  smaller(CHUNK, tile.end - site),
                                  products};
        gram_of_chunk(&chunk, g->b_fields);
    }
}

void cpu_gram(sp_device *base, const sp_gram_job *jobs, int count, int a_fields, int b_fields, double *results) {
    cpu_device *device = (cpu_device *)base;
    const int64_t components = device->hamiltonian->components, tiles = cpu_tile_count(base->stride),
                  parts = components * tiles, entries = (int64_t)count * a_fields * b_fields;
    double *partials = sp_cpu_partials(device, (size_t)(parts * entries + 1));
    if (!partials)
        return;
    const gram_batch batch = {jobs, count, a_fields, b_fields, base->stride, components, partials};
    sp_cpu_share(
        device, (cpu_work){gram_of_tile, &batch, (int)components * count, tiles, BY_PIECE, base->stride * entries / 4});
    for (int64_t entry = 0; entry < entries; entry++)
        results[entry] = 0;
    for (int64_t part = 0; part < parts; part++)
        for (int64_t entry = 0; entry < entries; entry++)
            results[entry] += partials[part * entries + entry];
}

// Two fields of the result at a time, or the last one twice.
static void combine_registers(real *out, int out_fields, const real *in, int in_fields, int64_t length,
                              const real *weights) {
    for (int64_t j = 0; j < out_fields; j += 2) {
        const int64_t pair[2] = {j, smaller(j + 1, out_fields - 1)};
        lanes sum[2][ROWS] = {0};
        for (int64_t i = 0; i < in_fields; i++)
            for (int64_t k = 0; k < ROWS; k++)
                for (int p = 0; p < 2; p++)
                    sum[p][k] += weights[pair[p] * in_fields + i] * load(in + i * length + k * LANES);
        for (int p = 0; p < 2; p++)
            for (int64_t k = 0; k < ROWS; k++)
                store(out + pair[p] * length + k * LANES, sum[p][k]);
    }
}

typedef struct {
    real *out;
    const real *in, *weights;
    int out_fields, in_fields;
    int64_t stride, components;
} combination;

static void combine_tile(const void *context, cpu_task task) {
    const combination *c = context;
    const cpu_tile tile = cpu_tile_at(c->stride, task.piece);
    const int64_t component = task.job * c->stride;
    for (int64_t at = component + tile.begin; at < component + tile.end; at += SPAN)
        combine_registers(c->out + at, c->out_fields, c->in + at, c->in_fields, c->components * c->stride, c->weights);
}

void cpu_combine(sp_device *base, void *out, int out_fields, const void *in, int in_fields, const double *weights) {
    cpu_device *device = (cpu_device *)base;
    const int64_t entries = (int64_t)in_fields * out_fields;
    real *own_weights = (real *)sp_cpu_partials(device, (size_t)entries + 1);
    if (!own_weights)
        return;
    for (int64_t entry = 0; entry < entries; entry++)
        own_weights[entry] = (real)weights[entry];
    const int components = device->hamiltonian->components;
    const combination all = {out, in, own_weights, out_fields, in_fields, base->stride, components};
    sp_cpu_share(device, (cpu_work){combine_tile, &all, components, cpu_tile_count(base->stride), BY_PIECE,
                                    base->stride * in_fields});
}
