// The demag convolution: the transforms forward, the tensor or the matrices, and the transforms back.
#include "cuda/spectrum.cuh"

#include <new>

namespace VARIANT {
namespace {

constexpr double SCRATCH_BYTES = 256e6; // enough work to fill the device; more images go in turns

struct convolution {
    grid g;
    bool folded, by_axes;
    int last;         // axis: z, or y in a single layer
    int64_t sizes[2]; // complex numbers for one image, in the two spaces between which the stages go
    int max_batch;
    scratch tensor; // folded, or the matrices, ordered (entry_of, wave vector)
    axis_plan axes[3];
    scratch axis_tables[3];
    padded_plans plans[MAX_BATCH + 1]; // by the number of jobs
};

__global__ void multiply(grid g, const complex *tensor, complex *spectrum) {
    const int64_t wave = (int64_t)blockIdx.x * BLOCK + threadIdx.x, waves = wave_count(g), row = wave / g.strip_width;
    complex *x = spectrum + 3 * waves * blockIdx.y + wave;
    const int kz = (int)(row / g.py), ky = (int)(row % g.py), kx = (int)(wave % g.strip_width);
    follow_earlier_kernels();
    if (wave < waves)
        apply_tensor(g, tensor + tensor_index(g, 0, folded(kz, g.pz), folded(ky, g.py), kx), kz, ky, x[0], x[waves],
                     x[2 * waves]);
}

// The matrices are Hermitian, so only the entries with source <= target are kept.
inline __host__ __device__ int64_t entry_of(int source, int target) {
    return target * (target + 1) / 2 + source;
}

constexpr int MOST_TRIPLES = 16; // of targets, in a block

// For each wave vector, (channels x channels) times (channels x images). A thread takes three targets of a few images.
// In step s, triple p reads the sources of triple s - p, and that one those of p: the same entries, which are in the
// cache.
template <int IMAGES>
__global__ void __launch_bounds__(32 * MOST_TRIPLES)
    multiply_matrices(int64_t waves, int planes, int images, const complex *matrices, const complex *in, complex *out) {
    const unsigned groups = (images + IMAGES - 1) / IMAGES;
    const int first = (int)(blockIdx.x % groups) * IMAGES, triple = (int)(blockIdx.y * blockDim.y + threadIdx.y);
    const int64_t wave = (int64_t)(blockIdx.x / groups) * blockDim.x + threadIdx.x, channels = 3 * (int64_t)planes;
    follow_earlier_kernels();
    if (wave >= waves || triple >= planes)
        return;
    complex sums[IMAGES][3] = {};
    for (int step = 0; step < planes; step++)
        UNROLLED for (int s = 0; s < 3; s++) {
            const int source = 3 * (step - triple + (step < triple ? planes : 0)) + s;
            UNROLLED for (int t = 0; t < 3; t++) {
                const int target = 3 * triple + t;
                complex K = __ldg(matrices + entry_of(min(source, target), max(source, target)) * waves + wave);
                K.y = source > target ? -K.y : K.y;
                UNROLLED for (int i = 0; i < IMAGES; i++) {
                    const complex m = in[(min(first + i, images - 1) * channels + source) * waves + wave];
                    sums[i][t] = {fma(K.x, m.x, fma(-K.y, m.y, sums[i][t].x)),
                                  fma(K.x, m.y, fma(K.y, m.x, sums[i][t].y))};
                }
            }
        }
    UNROLLED for (int i = 0; i < IMAGES; i++) {
        UNROLLED for (int t = 0; t < 3; t++) {
            if (first + i < images)
                out[((first + i) * channels + 3 * triple + t) * waves + wave] = sums[i][t];
        }
    }
}

void apply_matrices(cuda_device *device, const convolution *c, int images, const complex *in, complex *out) {
    const int each = images > 2 ? 4 : 1, planes = c->g.planes, parts = (planes + MOST_TRIPLES - 1) / MOST_TRIPLES;
    const int triples = (planes + parts - 1) / parts, width = 32 * std::max(1, BLOCK / 32 / triples);
    const int64_t waves = wave_count(c->g);
    device->launch(each == 4 ? multiply_matrices<4> : multiply_matrices<1>,
                   {dim3((waves + width - 1) / width * ((images + each - 1) / each), parts), dim3(width, triples)},
                   waves, planes, images, (const complex *)c->tensor.memory, in, out);
}

void arrange_tensor(const grid &g, const double *folded, real *to) {
    for (int c = 0; c < 2 * tensor_pairs(g); c++)
        for (int kz = 0; kz <= g.pz / 2; kz++)
            for (int ky = 0; ky <= g.py / 2; ky++)
                for (int kx = 0; kx <= g.px / 2; kx++)
                    to[2 * tensor_index(g, kx / g.strip_width, kz, ky, kx % g.strip_width) + c] = (real)*folded++;
}

// From some rows (kz, ky) of the host's matrices.
__global__ void arrange_matrices(grid g, int64_t first_row, int64_t count, const double2 *matrices, complex *to) {
    const int64_t index = (int64_t)blockIdx.x * BLOCK + threadIdx.x, channels = 3 * (int64_t)g.planes;
    const int64_t wave = index / (channels * channels), kxs = g.px / 2 + 1, kx = wave % kxs;
    const int source = (int)(index / channels % channels), target = (int)(index % channels);
    const int64_t row = kx / g.strip_width * g.pz * g.py + first_row + wave / kxs;
    follow_earlier_kernels();
    if (index < count && source <= target)
        to[entry_of(source, target) * wave_count(g) + row * g.strip_width + kx % g.strip_width] = {
            (real)matrices[index].x, (real)matrices[index].y};
}

void upload_matrices(cuda_device *device, convolution *c, const double *matrices) {
    const grid &g = c->g;
    const int channels = 3 * g.planes;
    const int64_t rows = (int64_t)g.pz * g.py, each = (int64_t)(g.px / 2 + 1) * channels * channels;
    const int64_t most = std::clamp<int64_t>((1 << 20) / each, 1, rows); // at a time
    scratch staging = {};
    device->reserve(c->tensor, entry_of(0, channels) * wave_count(g) * sizeof(complex));
    device->reserve(staging, most * each * sizeof(double2));
    for (int64_t first = 0; first < rows && device->ok(); first += most) {
        const int64_t count = std::min(most, rows - first) * each;
        device->check(cudaMemcpyAsync(staging.memory, matrices + 2 * first * each, count * sizeof(double2),
                                      cudaMemcpyHostToDevice, device->stream),
                      "copying to the GPU");
        device->launch(arrange_matrices, {blocks_for(count), BLOCK}, g, first, count, (const double2 *)staging.memory,
                       (complex *)c->tensor.memory);
    }
    device->release(device, staging.memory, staging.bytes);
}

void upload_kernel(cuda_device *device, convolution *c, const sp_long_range &range) {
    if (range.folded)
        device->keep(c->tensor, tensor_index(c->g, c->g.strips, 0, 0, 0) * sizeof(complex),
                     [&](void *host) { arrange_tensor(c->g, range.tensor, (real *)host); });
    else
        upload_matrices(device, c, range.matrices);
}

// The stages write to the two spaces in turn: x, y, z and the matrices, as far as there are those.
void size_spaces(convolution *c) {
    const grid &g = c->g;
    const int64_t lines = (int64_t)3 * g.planes * g.strips * g.strip_width;
    const int64_t after[] = {lines * g.nz * g.ny, lines * g.nz * g.py, lines * g.pz * g.py};
    const bool all_padded = !c->by_axes || !c->folded;
    c->sizes[0] = all_padded ? after[2] : after[0];
    c->sizes[1] = all_padded ? after[2] : c->last == 2 ? after[1] : 0;
    // Each turn reads all the matrices, so they are worth as much scratch again.
    const double bytes = SCRATCH_BYTES + (c->folded ? 0 : (double)c->tensor.bytes);
    const double images =
        std::min(bytes / (double)((c->sizes[0] + c->sizes[1]) * sizeof(complex)), 65535.0); // a grid's y
    c->max_batch = (int)std::clamp(images / g.copies, 1.0, 1.0 * MAX_BATCH);
}

convolution *open_convolution(cuda_device *device) {
    auto *c = new (std::nothrow) convolution();
    if (!c) {
        device->fail("preparing demag", "out of host memory");
        return nullptr;
    }
    const sp_long_range &range = device->hamiltonian->long_range;
    const int *n = range.cells, *p = range.padded;
    c->g = {n[0],
            n[1],
            n[2],
            p[0],
            p[1],
            p[2],
            range.planes,
            sp_demag_copies(device->hamiltonian),
            p[0] / 2 / STRIP + 1,
            STRIP,
            device->stride};
    c->folded = range.folded;
    c->last = p[2] > 1 ? 2 : 1;
    c->by_axes = true;
    for (int axis = 0; axis <= c->last && c->by_axes; axis++) {
        c->axes[axis] = plan_axis(device, c->g, axis, c->folded && axis == c->last, c->axis_tables[axis]);
        c->by_axes = c->axes[axis].passes > 0;
    }
    if (!c->by_axes) {
        c->g.strips = 1;
        c->g.strip_width = p[0] / 2 + 1;
    }
    upload_kernel(device, c, range);
    size_spaces(c);
    return c;
}

// From the spectrum along x, in `data`, to the same of the field. Returns the space that has it.
complex *convolve_columns(cuda_device *device, const convolution *c, int images, complex *data, complex *other) {
    const grid &g = c->g;
    const int64_t strips = (int64_t)3 * g.planes * images * g.strips, sets[] = {0, strips * g.nz, strips};
    const int inner[] = {0, STRIP, STRIP * g.py}, plain_axes = c->folded ? c->last - 1 : c->last;
    for (int axis = 1; axis <= plain_axes; axis++, std::swap(data, other))
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the last axis is at most 2
        transform_axis(device, c->axes[axis], false, sets[axis], inner[axis], data, other);
    if (c->folded) {
        convolve_axis(device, g, c->axes[c->last], (const complex *)c->tensor.memory, images, data);
    } else {
        apply_matrices(device, c, images, data, other);
        std::swap(data, other);
    }
    for (int axis = plain_axes; axis >= 1; axis--, std::swap(data, other))
        transform_axis(device, c->axes[axis], true, sets[axis], inner[axis], other, data);
    return data;
}

void convolve(cuda_device *device, convolution *c, const field_list &in, const field_list &out, int jobs,
              const real *scale) {
    const grid &g = c->g;
    const int images = jobs * g.copies;
    auto *data = (complex *)device->reserve(device->spectra[0], images * c->sizes[0] * sizeof(complex));
    auto *other = (complex *)device->reserve(device->spectra[1], images * c->sizes[1] * sizeof(complex));
    if (c->by_axes) {
        rows_forward(device, g, c->axes[0], in, images, scale, data);
        rows_back(device, g, c->axes[0], out, images, convolve_columns(device, c, images, data, other));
        return;
    }
    padded_forward(device, g, c->plans[jobs], in, images, scale, (real *)other, data);
    if (c->folded) {
        device->launch(multiply, {dim3(blocks_for(wave_count(g)), images), BLOCK}, g, (const complex *)c->tensor.memory,
                       data);
    } else {
        apply_matrices(device, c, images, data, other);
        std::swap(data, other);
    }
    padded_back(device, g, c->plans[jobs], out, images, (real *)other, data);
}

} // namespace

void demag_field(cuda_device *device, demag_reader *reader, const void *jobs, int count, const real *scale) {
    if (!device->demag[PRECISION])
        device->demag[PRECISION] = open_convolution(device);
    auto *c = (convolution *)device->demag[PRECISION];
    for (int first = 0; first < count && device->ok();) {
        const int turns = (count - first + c->max_batch - 1) / c->max_batch,
                  batch = (count - first + turns - 1) / turns;
        field_list in = {}, out = {};
        for (int k = 0; k < batch; k++) {
            const demag_job job = reader(jobs, first + k);
            in.at[k] = (real *)job.in;
            out.at[k] = job.out;
        }
        convolve(device, c, in, out, batch, scale);
        first += batch;
    }
}

void demag_close(cuda_device *device) {
    auto *c = (convolution *)device->demag[PRECISION];
    if (!c)
        return;
    for (const scratch &space : {c->tensor, c->axis_tables[0], c->axis_tables[1], c->axis_tables[2]})
        device->release(device, space.memory, space.bytes);
    for (const padded_plans &plans : c->plans)
        padded_close(device, plans);
    delete c;
}

} // namespace VARIANT
