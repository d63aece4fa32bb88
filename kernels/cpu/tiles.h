// How the CPU back end goes through the sites: in tiles, which the threads share out.
//
// A thread has the same tiles in every operation, so that what it wrote last is in its own cache. Sums are made tile by
// tile, so that they do not depend on the number of threads.
#pragma once

#include "cpu/device.h"

typedef struct {
    int64_t index;
    int64_t begin, end; // sites; multiples of CPU_SITE_GROUP
} cpu_tile;

// Jobs that follow links go one after another, since a tile shares its neighbours with the next. Others take each tile
// in turn, since they often share fields.
typedef enum { BY_JOB, BY_TILE } cpu_order;

typedef struct {
    void (*run)(const void *context, int job, cpu_tile tile);
    const void *context;
    int jobs;
    cpu_order order;
    int64_t site_visits; // a measure of the whole cost
} cpu_work;

int64_t sp_cpu_tile_count(const sp_device *device);

// Runs every job on every tile.
void sp_cpu_share(cpu_device *device, cpu_work work);
