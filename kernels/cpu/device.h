// The state of the CPU back end, shared by its files.
#pragma once

#include "backend.h"

enum { CPU_SITE_GROUP = 64 }; // four of the widest registers

typedef struct cpu_demag cpu_demag;

// A site table, and the blends that it points to.
typedef struct {
    void *block, *blends;
    size_t bytes, blend_bytes;
} cpu_table_memory;

typedef struct {
    sp_device base;
    const sp_hamiltonian *hamiltonian;
    int threads;
    cpu_table_memory tables[2][SP_PRECISIONS]; // of all links and of the strong, made at first use
    cpu_demag *demag[SP_PRECISIONS];           // likewise
    double *partials;                          // one result a tile, added up in order afterwards
    size_t partial_count;
} cpu_device;

// The code for one precision, instruction set and number of components.
typedef struct {
    sp_operations operations;
    void (*close)(cpu_device *device);
} cpu_variant;

// The operations' names carry the variant: sp_cpu_avx2_32, for one.
#define CPU_PASTE(prefix, set, bits) prefix##_##set##_##bits
#define CPU_EXPAND(prefix, set, bits) CPU_PASTE(prefix, set, bits)
#define CPU_NAME(prefix) CPU_EXPAND(prefix, SP_INSTRUCTIONS, SP_BITS)

// NULL if the device has failed.
double *sp_cpu_partials(cpu_device *device, size_t count);

// The far tail of a texture underflows in single precision, and denormal numbers are slow.
static inline unsigned cpu_flush_denormals(void) {
#ifdef __x86_64__
    const unsigned mode = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(mode | 0x8040U);
    return mode;
#else
    return 0;
#endif
}

static inline void cpu_restore_denormals(unsigned mode) {
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(mode);
#else
    (void)mode;
#endif
}
