// 3 x 3 matrices on the host, passed by value.
#pragma once

#include "model/geometry/vector.h"

typedef struct {
    sp_vector row[3];
} sp_matrix;

static inline sp_matrix sp_matrix_identity(void) {
    return (sp_matrix){{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
}

static inline sp_vector sp_matrix_apply(sp_matrix a, sp_vector v) {
    return (sp_vector){{sp_vector_dot(a.row[0], v), sp_vector_dot(a.row[1], v), sp_vector_dot(a.row[2], v)}};
}

static inline sp_matrix sp_matrix_transpose(sp_matrix a) {
    sp_matrix turned;
    for (int i = 0; i < 3; i++)
        turned.row[i] = (sp_vector){{a.row[0].c[i], a.row[1].c[i], a.row[2].c[i]}};
    return turned;
}

static inline sp_matrix sp_matrix_product(sp_matrix a, sp_matrix b) {
    const sp_matrix columns = sp_matrix_transpose(b);
    for (int i = 0; i < 3; i++)
        a.row[i] = sp_matrix_apply(columns, a.row[i]);
    return a;
}

static inline sp_matrix sp_matrix_negative(sp_matrix a) {
    for (int i = 0; i < 3; i++)
        a.row[i] = sp_vector_mix(-1, a.row[i], 0, a.row[i]);
    return a;
}

static inline double sp_matrix_trace(sp_matrix a) {
    return a.row[0].c[0] + a.row[1].c[1] + a.row[2].c[2];
}

static inline double sp_matrix_determinant(sp_matrix a) {
    return sp_vector_dot(a.row[0], sp_vector_cross(a.row[1], a.row[2]));
}

// The inverse's transpose. If the rows are lattice vectors, it takes a displacement to its cells along each.
static inline sp_matrix sp_matrix_reciprocal(sp_matrix a) {
    sp_matrix b;
    for (int i = 0; i < 3; i++)
        b.row[i] = sp_vector_mix(1 / sp_matrix_determinant(a), sp_vector_cross(a.row[(i + 1) % 3], a.row[(i + 2) % 3]),
                                 0, a.row[i]);
    return b;
}

// Roughly the eigenvector of a positive matrix's largest eigenvalue, by power iteration from `start`.
static inline sp_vector sp_matrix_main_axis(sp_matrix a, sp_vector start) {
    for (int step = 0; step < 30; step++)
        start = sp_vector_unit(sp_matrix_apply(a, start));
    return start;
}

// Rodrigues' formula, about a unit vector.
static inline sp_matrix sp_matrix_rotation(sp_vector axis, double angle) {
    sp_matrix a = sp_matrix_identity();
    for (int i = 0; i < 3; i++) {
        const sp_vector across = sp_vector_mix(cos(angle), a.row[i], sin(angle), sp_vector_cross(a.row[i], axis));
        a.row[i] = sp_vector_mix(1, across, (1 - cos(angle)) * axis.c[i], axis);
    }
    return a;
}
