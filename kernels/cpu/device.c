// The CPU back end's memory, and its choice of instruction set.
#include "cpu/device.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

// A register that straddles two kinds of site also loads the neighbours of the lanes it then discards, which may lie
// just outside a field.
enum { MARGIN = 64 };

enum { LARGE_BLOCK = 32 << 20 }; // bytes: more than malloc would keep for reuse

extern const cpu_variant sp_cpu_base_32, sp_cpu_base_64;
extern const cpu_variant sp_cpu_avx2_32, sp_cpu_avx2_64, sp_cpu_avx512_32, sp_cpu_avx512_64;
extern const cpu_variant sp_cpu_four_base_32, sp_cpu_four_base_64, sp_cpu_four_avx2_32, sp_cpu_four_avx2_64;

#define IN_PRECISION(name) (precision == SP_SINGLE ? &name##_32 : &name##_64)

static const cpu_variant *best_variant(const sp_hamiltonian *hamiltonian, sp_precision precision) {
    const bool four = hamiltonian->components == 4;
#ifdef __x86_64__
    if (!four && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
        return IN_PRECISION(sp_cpu_avx512);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return four ? IN_PRECISION(sp_cpu_four_avx2) : IN_PRECISION(sp_cpu_avx2);
#endif
    return four ? IN_PRECISION(sp_cpu_four_base) : IN_PRECISION(sp_cpu_base);
}

static void name_processor(char *name, size_t size) {
    char brand[49] = "CPU";
#ifdef __x86_64__
    unsigned words[12] = {0};
    for (size_t leaf = 0; leaf < 3; leaf++)
        __get_cpuid(0x80000002U + leaf, &words[4 * leaf], &words[4 * leaf + 1], &words[4 * leaf + 2],
                    &words[4 * leaf + 3]);
    memcpy(brand, words, sizeof words);
    for (size_t end = strlen(brand); end > 0 && brand[end - 1] == ' '; end--)
        brand[end - 1] = '\0';
#endif
    snprintf(name, size, "%s", brand + strspn(brand, " "));
}

static size_t with_margins(size_t bytes) {
    return (bytes / MARGIN + 3) * MARGIN;
}

// A large block comes straight from the system, zeroed and in huge pages, which are quicker to touch for the first
// time.
static char *zeroed_memory(size_t bytes) {
    if (bytes < LARGE_BLOCK) {
        char *memory = aligned_alloc(MARGIN, bytes);
        return memory ? memset(memory, 0, bytes) : NULL;
    }
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

// The system would grant more than it has, and kill the process once that is used.
static void *allocate(sp_device *device, size_t bytes) {
    const bool fits = (double)device->bytes + (double)bytes <= (double)device->capacity;
    char *memory = fits && !device->failure[0] ? zeroed_memory(with_margins(bytes)) : NULL;
    if (!memory) {
        if (!device->failure[0])
            snprintf(device->failure, sizeof device->failure, "out of memory: %.3g MB were needed on top of %.3g MB",
                     (double)bytes / 1e6, (double)device->bytes / 1e6);
        return NULL;
    }
    sp_device_count_bytes(device, (int64_t)bytes);
    return memory + MARGIN;
}

static void release(sp_device *device, void *memory, size_t bytes) {
    if (!memory)
        return;
    if (with_margins(bytes) < LARGE_BLOCK)
        free((char *)memory - MARGIN);
    else
        munmap((char *)memory - MARGIN, with_margins(bytes));
    sp_device_count_bytes(device, -(int64_t)bytes);
}

static void copy_components(const sp_device *device, double *to, int64_t to_stride, const double *from,
                            int64_t from_stride) {
    const sp_hamiltonian *h = ((const cpu_device *)device)->hamiltonian;
    for (int c = 0; c < h->components && !device->failure[0]; c++)
        memcpy(to + c * to_stride, from + c * from_stride, (size_t)h->sites * sizeof(double));
}

static void upload(sp_device *device, void *field, const double *host) {
    copy_components(device, field, device->stride, host, ((cpu_device *)device)->hamiltonian->sites);
}

static void download(sp_device *device, double *host, const void *field) {
    copy_components(device, host, ((cpu_device *)device)->hamiltonian->sites, field, device->stride);
}

static bool wait_for(sp_device *device) {
    return !device->failure[0];
}

double *sp_cpu_partials(cpu_device *device, size_t count) {
    if (count > device->partial_count) {
        release(&device->base, device->partials, device->partial_count * sizeof(double));
        device->partials = allocate(&device->base, count * sizeof(double));
        device->partial_count = count;
    }
    return device->base.failure[0] ? NULL : device->partials;
}

static void close_device(sp_device *base) {
    cpu_device *device = (cpu_device *)base;
    best_variant(device->hamiltonian, SP_SINGLE)->close(device);
    best_variant(device->hamiltonian, SP_DOUBLE)->close(device);
    release(base, device->partials, device->partial_count * sizeof(double));
    free(device);
}

sp_device *sp_cpu_open(const sp_hamiltonian *hamiltonian, int threads, int gpu) {
    (void)gpu;
    cpu_device *device = calloc(1, sizeof *device);
    if (!device)
        return NULL;
    device->base = (sp_device){
        .operations = {&best_variant(hamiltonian, SP_SINGLE)->operations,
                       &best_variant(hamiltonian, SP_DOUBLE)->operations},
        .allocate = allocate,
        .release = release,
        .upload = upload,
        .download = download,
        .wait = wait_for,
        .close = close_device,
        // An odd number of groups, so that components do not share cache sets.
        .stride = ((hamiltonian->sites + CPU_SITE_GROUP - 1) / CPU_SITE_GROUP | 1) * CPU_SITE_GROUP,
    };
    device->base.capacity = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    device->hamiltonian = hamiltonian;
    device->threads = threads > 0 ? threads : omp_get_max_threads();
    device->base.cache_bytes = device->threads * (int64_t)sysconf(_SC_LEVEL2_CACHE_SIZE);
    name_processor(device->base.name, sizeof device->base.name);
    return &device->base;
}
