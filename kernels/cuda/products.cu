// Products of blocks of fields.
//
// A Gram matrix is a few entries with a very long sum each, which one GEMM would give to a single block of threads.
// So the fields are cut into chunks, one batched GEMM takes every chunk of every image, and a kernel adds the chunks in
// double. A call to cuBLAS takes 20 microseconds, longer than the few products of one state do; those have a kernel.
#include "cuda/reduction.cuh"

namespace VARIANT {
namespace {

// Shorter chunks keep the device busy on a small sample.
int chunk_length(const cuda_device *device) {
    return device->hamiltonian->components * (device->stride >= 65536 ? SITE_GRANULE : SITE_GRANULE / 8);
}

int field_length(const cuda_device *device) {
    return (int)(device->hamiltonian->components * device->stride);
}

__global__ void point_at_chunks(const __grid_constant__ job_list<sp_gram_job> jobs, int chunks, int chunk, int total,
                                const real *products, int entries, const real **pointers) {
    const int index = (int)(blockIdx.x * BLOCK + threadIdx.x);
    follow_earlier_kernels();
    if (index >= total)
        return;
    const int64_t begin = (int64_t)(index % chunks) * chunk;
    pointers[index] = (const real *)jobs.at[index / chunks].a + begin;
    pointers[total + index] = (const real *)jobs.at[index / chunks].b + begin;
    pointers[2 * total + index] = products + (int64_t)index * entries;
}

// A warp an entry.
__global__ void add_chunks(const real *products, int chunks, double *results) {
    const int64_t entry = blockIdx.x, entries = gridDim.x, job = blockIdx.y;
    double total = 0;
    follow_earlier_kernels();
    for (int64_t chunk = threadIdx.x; chunk < chunks; chunk += 32)
        total += products[(job * chunks + chunk) * entries + entry];
    total = over_warp(total, false);
    if (threadIdx.x == 0)
        results[job * entries + entry] = total;
}

// Where each chunk of a, of b and of the products begins.
real **pointers_for(cuda_device *device, const chunk_lists::key &key) {
    chunk_lists &lists = device->chunks;
    const int chunk = chunk_length(device), chunks = field_length(device) / chunk, total = (int)key.count * chunks;
    const size_t bytes = sizeof(real *) * total * 3 * chunk_lists::COUNT;
    if (bytes > lists.pointers.bytes)
        memset(lists.keys, 0, sizeof lists.keys);
    auto *pointers = (real **)device->reserve(lists.pointers, bytes);
    if (!pointers)
        return nullptr;
    const size_t each = lists.pointers.bytes / sizeof(real *) / chunk_lists::COUNT;
    for (int k = 0; k < chunk_lists::COUNT; k++)
        if (memcmp(&lists.keys[k], &key, sizeof key) == 0)
            return pointers + k * each;
    lists.newest = (lists.newest + 1) % chunk_lists::COUNT;
    memcpy(&lists.keys[lists.newest], &key, sizeof key);
    pointers += lists.newest * each;
    device->launch(point_at_chunks, {blocks_for(total), BLOCK}, key.jobs, chunks, chunk, total,
                   (const real *)key.products, (int)key.entries, (const real **)pointers);
    return pointers;
}

void by_gemm(cuda_device *device, const sp_gram_job *jobs, int count, int a_fields, int b_fields, double *results) {
    const int length = field_length(device), chunk = chunk_length(device), chunks = length / chunk;
    const int entries = a_fields * b_fields;
    const int most = std::clamp((int)cuda_device::MAILBOX_SIZE / entries, 1, +job_list<sp_gram_job>::capacity);
    const real one = 1, zero = 0;
    for (int first = 0; first < count && device->start_blas(); first += most) {
        const int batch = std::min(count - first, most), total = batch * chunks;
        auto *products = (real *)device->reserve(device->partials, sizeof(real) * total * entries);
        chunk_lists::key key = {products, PRECISION, entries, batch};
        std::copy_n(jobs + first, batch, key.jobs.at);
        real **pointers = pointers_for(device, key);
        double *sums = device->post(results + (size_t)first * entries, (size_t)batch * entries);
        if (!device->ok())
            return;
        device->check(FOR_REAL(cublasSgemmBatched, cublasDgemmBatched)(
                          device->blas, CUBLAS_OP_T, CUBLAS_OP_N, a_fields, b_fields, chunk, &one, pointers, length,
                          pointers + total, length, &zero, pointers + 2 * (size_t)total, a_fields, total),
                      "multiplying fields");
        device->launch(add_chunks, {dim3(entries, batch), 32}, products, chunks, sums);
    }
}

constexpr int MOST_ROWS = 3, COLUMNS = 4, PACKED = 16 / sizeof(real);

struct __align__(16) pack {
    real at[PACKED];
};

// Some columns of a thin Gram matrix.
struct patch {
    const pack *a, *b;
    int columns, place; // in the results
};

template <int ROWS>
__global__ void __launch_bounds__(BLOCK)
    multiply_patches(const __grid_constant__ job_list<patch> patches, int64_t packs, reduction to) {
    const patch &own = patches.at[blockIdx.x];
    real sums[COLUMNS * ROWS] = {};
    follow_earlier_kernels();
    for (int64_t n = blockIdx.y * BLOCK + threadIdx.x; n < packs; n += (int64_t)gridDim.y * BLOCK) {
        pack a[ROWS], b[COLUMNS];
        UNROLLED for (int i = 0; i < ROWS; i++) a[i] = own.a[i * packs + n];
        UNROLLED for (int j = 0; j < COLUMNS; j++) b[j] = j < own.columns ? own.b[j * packs + n] : pack{};
        UNROLLED for (int k = 0; k < COLUMNS * ROWS * PACKED; k++) sums[k / PACKED] +=
            a[k / PACKED % ROWS].at[k % PACKED] * b[k / PACKED / ROWS].at[k % PACKED];
    }
    reduce<COLUMNS * ROWS, 0>(sums, nullptr, to, own.place, own.columns * ROWS);
}

// The rows are the fields of a, or with `transposed` of b.
void by_patches(cuda_device *device, const sp_gram_job *jobs, int count, int rows, int columns, bool transposed,
                double *results) {
    const int64_t packs = field_length(device) / PACKED;
    const auto blocks =
        (unsigned)std::clamp<int64_t>(packs / (2 * BLOCK), 1, std::clamp<int64_t>(packs / 8192, 128, 65535));
    const int each = (columns + COLUMNS - 1) / COLUMNS;
    job_list<patch> list;
    for (int done = 0; done < count * each && device->ok();) {
        int batch = 0, entries = 0;
        for (; batch < job_list<patch>::capacity && done < count * each; batch++, done++) {
            const sp_gram_job &job = jobs[done / each];
            const int first = done % each * COLUMNS;
            list.at[batch] = {(const pack *)(transposed ? job.b : job.a),
                              (const pack *)(transposed ? job.a : job.b) + first * packs,
                              std::min(columns - first, +COLUMNS), entries};
            entries += rows * list.at[batch].columns;
        }
        const reduction to = reduction_for(device, (size_t)COLUMNS * rows * batch * blocks, results, entries);
        device->launch(rows == 1   ? multiply_patches<1>
                       : rows == 2 ? multiply_patches<2>
                                   : multiply_patches<MOST_ROWS>,
                       {dim3(batch, blocks), BLOCK}, list, packs, to);
        results += entries;
    }
}

} // namespace

// One state, or the two of a pair, makes at most two jobs. A single column lies in memory as a single row does.
void gram(sp_device *base, const sp_gram_job *jobs, int count, int a_fields, int b_fields, double *results) {
    auto *device = static_cast<cuda_device *>(base);
    if (b_fields == 1 && (count <= 2 || a_fields == 1))
        by_patches(device, jobs, count, 1, a_fields, true, results);
    else if (count <= 2 && a_fields <= MOST_ROWS)
        by_patches(device, jobs, count, a_fields, b_fields, false, results);
    else
        by_gemm(device, jobs, count, a_fields, b_fields, results);
}

void combine(sp_device *base, void *out, int out_fields, const void *in, int in_fields, const double *weights) {
    auto *device = static_cast<cuda_device *>(base);
    const int length = field_length(device);
    const size_t entries = (size_t)in_fields * out_fields;
    auto *on_device = (real *)device->reserve(device->partials, entries * sizeof(real));
    auto *pinned = (real *)device->post(nullptr, entries);
    if (!device->start_blas())
        return;
    std::transform(weights, weights + entries, pinned, [](double weight) { return (real)weight; });
    device->check(cudaMemcpyAsync(on_device, pinned, entries * sizeof(real), cudaMemcpyHostToDevice, device->stream),
                  "copying weights");
    const real one = 1, zero = 0;
    device->check(FOR_REAL(cublasSgemm, cublasDgemm)(device->blas, CUBLAS_OP_N, CUBLAS_OP_N, length, out_fields,
                                                     in_fields, &one, (const real *)in, length, on_device, in_fields,
                                                     &zero, (real *)out, length),
                  "combining fields");
}

} // namespace VARIANT
