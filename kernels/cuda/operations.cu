// The launches of the CUDA back end around the physics in site/.
#include "cuda/reduction.cuh"

#include <type_traits>

namespace VARIANT {
inline namespace SPINS {
namespace {

// A thread takes several sites a layer or a row apart, so that it finds its neighbours there in the cache, and the cost
// of a reduction is spread. With a reduction this depends on the sample alone, so an image's sums do not depend on its
// batch. Without, a small batch takes fewer, so that it still fills the device.
struct march {
    int64_t step;
    int steps;
    unsigned columns, blocks; // of threads across a step, and in all
};

march march_for(const cuda_device *device, bool with_links, bool reduces, int jobs) {
    const int64_t row = device->hamiltonian->cells[0], layer = row * device->hamiltonian->cells[1];
    const int64_t far = device->hamiltonian->cells[2] > 1 ? layer : row, stride = device->stride;
    const int64_t step = with_links && (far % BLOCK == 0 || far > 8 * BLOCK) && far < 1 << 22 ? far : BLOCK;
    const int64_t columns = blocks_for(step), lines = (stride + step - 1) / step;
    const int64_t share = reduces ? stride / (128 * BLOCK) : with_links ? jobs * stride / (1024 * BLOCK) : 1;
    const int64_t wanted = std::clamp<int64_t>(share, 1, 8);
    const int64_t steps = std::max(wanted, lines / (65535 / columns) + 1);
    return {step, (int)steps, (unsigned)columns, (unsigned)(columns * ((lines + steps - 1) / steps))};
}

template <typename Job> using site_rule = void(const site_table *, const Job *, int64_t, tally *);

template <typename Job>
constexpr bool follows_links = std::is_same_v<Job, sp_advance_job> || std::is_same_v<Job, sp_evaluate_job> ||
                               std::is_same_v<Job, sp_hessian_job> || std::is_same_v<Job, sp_chebyshev_job>;

// Blocks that a multiprocessor should hold, and so the registers that a thread may have.
template <typename Job>
constexpr int occupancy_of_three = SP_BITS == 64 || std::is_same_v<Job, sp_leg_job>                               ? 2
                                   : std::is_same_v<Job, sp_advance_job>                                          ? 4
                                   : std::is_same_v<Job, sp_evaluate_job> || std::is_same_v<Job, sp_hessian_job>  ? 5
                                   : std::is_same_v<Job, sp_tangent_job> || std::is_same_v<Job, sp_chebyshev_job> ? 6
                                                                                                                  : 8;
template <typename Job> constexpr int occupancy = std::max(2, 3 * occupancy_of_three<Job> / SP_COMPONENTS);

// No more than a multiprocessor of this architecture has threads for.
#if __CUDA_ARCH__ == 750
constexpr int MOST_BLOCKS = 1024 / BLOCK;
#elif __CUDA_ARCH__ == 700 || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int MOST_BLOCKS = 2048 / BLOCK;
#else
constexpr int MOST_BLOCKS = 1536 / BLOCK;
#endif

// The field's long sum leaves too few loads in flight to hide the memory's latency, so a thread asks ahead for the
// spins that it will first meet at its next step.
SITE void prefetch(const void *field, int64_t stride, int64_t site) {
    for (int c = 0; c < SP_COMPONENTS && site < stride; c++)
        asm volatile("prefetch.global.L2 [%0];" ::"l"((const real *)field + c * stride + site));
}

// Jobs are the grid's fast index, so the images pass over the same sites together and share them in the cache.
// LINKS is the number of links a site, if the kernel was compiled for it.
template <typename Job, site_rule<Job> rule, int SUMS, int MAXIMA, int LINKS>
__global__ void __launch_bounds__(BLOCK, occupancy<Job> < MOST_BLOCKS ? occupancy<Job> : MOST_BLOCKS)
    over_sites(site_table table, const __grid_constant__ job_list<Job> jobs, march walk, reduction to) {
    if (LINKS > 0)
        table.links_each = LINKS;
    tally totals = {};
    const int64_t across = (int64_t)(blockIdx.y % walk.columns) * BLOCK + threadIdx.x;
    int64_t site = (int64_t)(blockIdx.y / walk.columns) * walk.steps * walk.step + across;
    follow_earlier_kernels();
    for (int k = 0; k < walk.steps && across < walk.step && site < table.stride; k++, site += walk.step) {
        if constexpr (std::is_same_v<Job, sp_evaluate_job>)
            if (k + 1 < walk.steps)
                prefetch(jobs.at[blockIdx.x].m, table.stride, site + 2 * walk.step);
        rule(&table, &jobs.at[blockIdx.x], site, &totals);
    }
    if constexpr (SUMS + MAXIMA > 0)
        reduce<SUMS, MAXIMA>(totals.sum, totals.max, to, blockIdx.x * (SUMS + MAXIMA));
}

// Films and bulk meshes have kernels of their own.
template <typename Job, site_rule<Job> rule, int SUMS, int MAXIMA> auto kernel_for(int links) {
    if constexpr (follows_links<Job>)
        if (links == 4 || links == 6)
            return links == 4 ? over_sites<Job, rule, SUMS, MAXIMA, 4> : over_sites<Job, rule, SUMS, MAXIMA, 6>;
    return over_sites<Job, rule, SUMS, MAXIMA, 0>;
}

bool find_table(cuda_device *device, site_table *table, bool strong = false) {
    const sp_hamiltonian *h = strong ? device->strong : device->hamiltonian;
    scratch &block = device->table[strong][PRECISION];
    if (!block.memory && device->ok())
        device->keep(block, site_table_bytes(h, device->stride),
                     [&](void *host) { site_table_fill(host, h, device->stride); });
    if (device->ok())
        *table = site_table_in(block.memory, h, device->stride);
    return device->ok();
}

template <typename Job, site_rule<Job> rule, int SUMS = 0, int MAXIMA = 0>
void launch(sp_device *base, const Job *jobs, int count, void *results) {
    constexpr size_t VALUES = SUMS + MAXIMA;
    static_assert(SUMS <= MAX_SUMS && MAXIMA <= MAX_MAXIMA);
    static_assert(sizeof(site_table) + sizeof(job_list<Job>) + sizeof(march) + sizeof(reduction) <= 4096);
    auto *device = static_cast<cuda_device *>(base);
    const march walk = march_for(device, follows_links<Job>, VALUES > 0, count);
    const unsigned blocks = walk.blocks;
    site_table table = {};
    job_list<Job> list;
    bool strong = false;
    if constexpr (std::is_same_v<Job, sp_chebyshev_job>)
        strong = count > 0 && jobs->strong;
    for (int first = 0; first < count && find_table(device, &table, strong); first += job_list<Job>::capacity) {
        const int batch = std::min(count - first, +job_list<Job>::capacity);
        std::copy_n(jobs + first, batch, list.at);
        reduction to = {};
        if (VALUES > 0)
            to = reduction_for(device, VALUES * batch * blocks, (double *)results + first * VALUES, batch * VALUES);
        device->launch(kernel_for<Job, rule, SUMS, MAXIMA>(table.links_each), {dim3(batch, blocks), BLOCK}, table, list,
                       walk, to);
    }
}

template <typename Job, site_rule<Job> rule> void plain(sp_device *device, const Job *jobs, int count) {
    launch<Job, rule>(device, jobs, count, nullptr);
}

template <typename Job, site_rule<Job> rule, typename Result, int SUMS>
void reducing(sp_device *device, const Job *jobs, int count, Result *results) {
    if (results)
        launch<Job, rule, SUMS, sizeof(Result) / sizeof(double) - SUMS>(device, jobs, count, results);
    else
        plain<Job, rule>(device, jobs, count);
}

void evaluate(sp_device *base, const sp_evaluate_job *jobs, int count, sp_evaluation *results) {
    auto *device = static_cast<cuda_device *>(base);
    site_table table = {};
    if (find_table(device, &table) && table.has_demag)
        demag_field(device, demag_of_state, jobs, count, table.weight);
    reducing<sp_evaluate_job, evaluate_site, sp_evaluation, SP_TERMS>(device, jobs, count, results);
}

void hessian(sp_device *base, const sp_hessian_job *jobs, int count) {
    auto *device = static_cast<cuda_device *>(base);
    site_table table = {};
    if (find_table(device, &table) && table.has_demag)
        demag_field(device, demag_of_change, jobs, count, table.root);
    plain<sp_hessian_job, hessian_site>(device, jobs, count);
}

void advance(sp_device *base, const sp_advance_job *jobs, int count, sp_advance *results) {
    auto *device = static_cast<cuda_device *>(base);
    site_table table = {};
    if (find_table(device, &table) && table.has_demag)
        demag_field(device, demag_of_stage, jobs, count, table.weight);
    reducing<sp_advance_job, advance_site, sp_advance, 3>(device, jobs, count, results);
}

} // namespace
} // namespace SPINS

cuda_variant const &SPINS_VARIANT() {
    static const cuda_variant operations = {
        {evaluate, hessian, reducing<sp_tangent_job, tangent_site, sp_separation, 2>,
         reducing<sp_sum_job, sum_site, sp_norm, 1>, plain<sp_move_job, move_site>,
         plain<sp_interpolate_job, interpolate_site>, plain<sp_leg_job, leg_site>,
         plain<sp_chebyshev_job, chebyshev_site>, plain<sp_turn_job, turn_site>, advance,
         plain<sp_convert_job, convert_site>, gram, combine},
        demag_close,
    };
    return operations;
}

} // namespace VARIANT
