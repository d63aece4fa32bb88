// An OVF file or a picture, as voxels that are stretched over the mesh. Lines run along the mesh's axes.
#include "model/geometry/field_file.h"
#include "model/shapes/picture.h"
#include "model/shapes/solid.h"

#include <stdlib.h>
#include <string.h>

// What fills a voxel in part, in voxels from its middle: all below a plane across the shares' gradient. Where they have
// none the normal is 0, and it is all but a cube in the middle, with faces at `distance`.
typedef struct {
    sp_vector normal;
    double distance;
} cut;

typedef struct {
    sp_solid solid;
    sp_grid mesh;
    int nodes[3];
    float *shares;   // x fastest
    int32_t *cut_of; // for each voxel; NULL if all are full or empty
    cut *cuts;
} voxels;

static double voxel_size(const voxels *v, int axis) {
    return v->mesh.cell_size[axis] * v->mesh.cells[axis] / v->nodes[axis];
}

// In voxels from the mesh's corner. A file counts the sheets of a stack, whatever their thicknesses.
static double place_along(const voxels *v, int axis, double position) {
    if (axis < 2 || !v->mesh.layers)
        return position / voxel_size(v, axis) + 0.5 * v->nodes[axis];
    int sheet = 0;
    while (sheet + 1 < v->mesh.cells[2] &&
           position > v->mesh.layers[sheet].height + v->mesh.layers[sheet].thickness / 2)
        sheet++;
    return (sheet + 0.5) * v->nodes[2] / v->mesh.cells[2];
}

static int node_at(const voxels *v, int axis, double place) {
    return (int)fmin(fmax(place, 0), v->nodes[axis] - 1);
}

static int64_t index_of(const voxels *v, const int node[3]) {
    return node[0] + v->nodes[0] * (node[1] + (int64_t)v->nodes[1] * node[2]);
}

// Returns the voxel, and the point's offset from its middle.
static int64_t locate(const voxels *v, sp_vector point, double shift, sp_vector *offset) {
    int node[3];
    for (int axis = 0; axis < 3; axis++) {
        const double place = place_along(v, axis, point.c[axis]);
        node[axis] = node_at(v, axis, place + shift);
        offset->c[axis] = place - node[axis] - 0.5;
    }
    return index_of(v, node);
}

// The part of a line through a voxel that its cut leaves empty.
static sp_chord gap_in(const voxels *v, int64_t voxel, const sp_line *line) {
    const cut *c = &v->cuts[v->cut_of[voxel]];
    sp_chord gap = {-0.5, 0.5};
    if (sp_vector_dot(c->normal, c->normal) > 0)
        return sp_chord_below(gap, line, sp_vector_mix(-1, c->normal, 0, c->normal), -c->distance);
    for (int face = 0; face < 6; face++) {
        sp_vector normal = {{0}};
        normal.c[face / 2] = face % 2 ? 1 : -1;
        gap = v->nodes[face / 2] > 1 ? sp_chord_below(gap, line, normal, c->distance) : gap;
    }
    return gap;
}

static bool contains(const sp_solid *solid, sp_vector point) {
    const voxels *v = (const voxels *)solid;
    sp_vector offset;
    const int64_t voxel = locate(v, point, 1e-9, &offset);
    if (v->shares[voxel] == 0 || v->shares[voxel] == 1)
        return v->shares[voxel] == 1;
    const sp_chord gap = gap_in(v, voxel, &(sp_line){{{0, offset.c[1], offset.c[2]}}, {{1, 0, 0}}, 0});
    return gap.from >= gap.to || offset.c[0] < gap.from - 1e-9 || offset.c[0] > gap.to + 1e-9;
}

// From the middle of the voxel, within the row. Chords that touch are joined.
static int append(double middle, double from, double to, double *ends, int count) {
    if (count == 0 || from >= to || ends[count - 1] != middle + from)
        return sp_chord_append((sp_chord){middle + from, middle + to}, ends, count);
    ends[count - 1] = middle + to;
    return count;
}

static int cross(const sp_solid *solid, const sp_line *line, double *ends, bool *grazes) {
    const voxels *v = (const voxels *)solid;
    const int along = sp_line_axis(line), nodes = v->nodes[along];
    sp_line inner = {.direction = line->direction, .margin = SP_SLACK};
    sp_vector start = line->origin;
    start.c[along] = -INFINITY;
    int64_t voxel = locate(v, start, 0, &inner.origin);
    inner.origin.c[along] = 0;
    for (int axis = 0; axis < 3; axis++)
        *grazes = *grazes || (0.5 - fabs(inner.origin.c[axis])) * voxel_size(v, axis) <= line->margin;
    const int64_t stride = index_of(v, (int[]){along == 0, along == 1, along == 2});
    int count = 0;
    for (int node = 0; node < nodes; node++, voxel += stride) {
        const float share = v->shares[voxel];
        if (share == 0)
            continue;
        const double middle = node - 0.5 * (nodes - 1);
        const sp_chord gap = share < 1 ? gap_in(v, voxel, &inner) : (sp_chord){0};
        count = append(middle, -0.5, gap.from < gap.to ? gap.from : 0.5, ends, count);
        if (gap.from < gap.to)
            count = append(middle, gap.to, 0.5, ends, count);
    }
    for (int i = 0; i < count; i++)
        ends[i] = ends[i] * voxel_size(v, along) - line->origin.c[along];
    return count;
}

// Down the gradient by Sobel's stencil, with the file's edges continued. Slight tilts are dropped.
static sp_vector normal_at(const voxels *v, int64_t voxel) {
    const int64_t row = voxel / v->nodes[0], at[3] = {voxel % v->nodes[0], row % v->nodes[1], row / v->nodes[1]};
    sp_vector sum = {{0}};
    for (int i = 0; i < 27; i++) {
        const int step[3] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
        int node[3];
        for (int axis = 0; axis < 3; axis++)
            node[axis] = node_at(v, axis, at[axis] + step[axis]);
        const double weight = 1 << (!step[0] + !step[1] + !step[2]);
        sum = sp_vector_mix(1, sum, -weight * v->shares[index_of(v, node)], (sp_vector){{step[0], step[1], step[2]}});
    }
    const double least = 1e-3 * fmax(sp_vector_length(sum), 1);
    for (int axis = 0; axis < 3; axis++)
        sum.c[axis] = fabs(sum.c[axis]) < least ? 0 : sum.c[axis];
    return sum;
}

// The volume of the unit cube's part n . r <= d, from a corner, for k positive components of n:
// the sum over corners c of (-1)^|c| max(d - n . c, 0)^k / (k! n_1 ... n_k).
static double volume_below(const double *n, int k, double d) {
    double sum = 0;
    for (int corner = 0; corner < 1 << k; corner++) {
        double depth = d, term = 1;
        for (int i = 0; i < k; i++)
            depth -= corner >> i & 1 ? n[i] : 0;
        for (int i = 0; i < k; i++)
            term *= (corner >> i & 1 ? -depth : depth) / ((i + 1) * n[i]);
        sum += depth > 0 ? term : 0;
    }
    return sum;
}

static cut cut_at(const voxels *v, int64_t voxel) {
    const sp_vector normal = normal_at(v, voxel);
    double n[3], total = 0;
    int k = 0, dimensions = 0;
    for (int axis = 0; axis < 3; axis++) {
        dimensions += v->nodes[axis] > 1;
        total += fabs(normal.c[axis]);
        if (normal.c[axis] != 0)
            n[k++] = fabs(normal.c[axis]);
    }
    if (k == 0)
        return (cut){normal, pow(1 - v->shares[voxel], 1 / fmax(dimensions, 1)) / 2};
    qsort(n, k, sizeof *n, sp_compare_ends); // so that turned voxels round alike
    double d = total / 2;
    for (int halving = 2; halving < 40; halving++)
        d += ldexp(volume_below(n, k, d) < v->shares[voxel] ? total : -total, -halving);
    return (cut){normal, d - total / 2};
}

static bool find_cuts(voxels *v, sp_error *error) {
    const int64_t all = (int64_t)v->nodes[0] * v->nodes[1] * v->nodes[2];
    int32_t count = 0;
    for (int64_t voxel = 0; voxel < all; voxel++)
        count += v->shares[voxel] > 0 && v->shares[voxel] < 1;
    if (count == 0)
        return true;
    if (!(v->cut_of = sp_allocate(all, sizeof *v->cut_of, error)) ||
        !(v->cuts = sp_allocate(count, sizeof *v->cuts, error)))
        return false;
    for (int64_t voxel = 0; voxel < all && (voxel % 65536 != 0 || sp_goes_on(error)); voxel++)
        if (v->shares[voxel] > 0 && v->shares[voxel] < 1)
            v->cuts[v->cut_of[voxel] = --count] = cut_at(v, voxel);
    return sp_goes_on(error);
}

static void release(sp_solid *solid) {
    voxels *v = (voxels *)solid;
    free(v->shares);
    free(v->cut_of);
    free(v->cuts);
}

sp_solid *sp_voxels_read(const sp_setting *shape, const sp_grid *mesh, sp_warnings *warnings, sp_error *error) {
    voxels *v = sp_allocate(1, sizeof *v, error);
    if (!v)
        return NULL;
    v->mesh = *mesh;
    v->shares = sp_setting_is(shape, "shape", "png")
                    ? sp_picture_shares(sp_setting_find(shape, "path"), v->nodes, error)
                    : sp_field_shares(shape, mesh, v->nodes, warnings, error);
    if (!v->shares || !find_cuts(v, error)) {
        release(&v->solid);
        free(v);
        return NULL;
    }
    const int longest = (int)fmax(fmax(v->nodes[0], v->nodes[1]), v->nodes[2]);
    v->solid = (sp_solid){.cross = cross,
                          .contains = contains,
                          .release = release,
                          .most_ends = 2 * longest + 2,
                          .ragged = v->cuts != NULL};
    return &v->solid;
}
