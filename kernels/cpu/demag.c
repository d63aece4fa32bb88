// The demag convolution with FFTW, in three passes that never store or transform a row of padding:
// rows go to wave vectors kx; each strip of kx is transformed in y and z, multiplied and brought back while it is in
// the cache; rows return to x. Every piece of work uses the same plan, whichever thread runs it.
#include "cpu/variant.h"
#include "fftw_room.h"

#include <fftw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FFTW(name) FOR_REAL(fftwf_##name, fftw_##name)

// The kx in a strip, their reals, and the rows that are transformed together.
enum { LINES = 8, STRIP = 2 * LINES, ROWS = 8 };
enum { PAIRS = SP_TENSOR_COMPONENTS / 2 };

struct cpu_demag {
    int64_t nx, ny, nz, px, py, pz;
    int64_t planes, channels; // a channel is one component of one plane
    bool folded;
    int64_t strips, row_groups;
    int64_t spectrum_size, work_size; // reals, for a job and for a thread
    int batch;                        // jobs whose spectra are held at once
    size_t bytes;
    int64_t room_found_at; // the device's bytes in use when FFTW was last known to have room
    // A strip is worked on as planes ordered (kx, ky), since FFTW is twice as fast on contiguous lines. A plane is cut
    // into py blocks of STRIP reals. Folded: (strip, block, kz, pair, STRIP), with two components in the place of each
    // complex number. Matrices: (strip, block, kz, target, source, STRIP).
    real *tensor;
    real *spectra; // (job, strip, channel, z, y, STRIP)
    real *work; // for each thread: ROWS rows and their transforms, or a strip's (channel, z) planes, a spare one, and
                // two columns
    FFTW(plan) x_forward, x_back, y_forward, y_back, z_forward, z_back;
};

static int64_t tensor_index(const cpu_demag *d, int64_t strip, int64_t kz, int64_t block) {
    if (!d->folded)
        return ((strip * d->py + block) * d->pz + kz) * d->channels * d->channels * STRIP;
    return ((strip * d->py + block) * (d->pz / 2 + 1) + kz) * PAIRS * STRIP;
}

// The first entry of a wave vector; the others follow STRIP apart.
static real *tensor_at(const cpu_demag *d, int64_t kx, int64_t ky, int64_t kz) {
    const int64_t place = kx % LINES * d->py + ky;
    return d->tensor + tensor_index(d, kx / LINES, kz, place / LINES) + 2 * (place % LINES);
}

// Unfolds it in ky.
static void arrange_tensor(cpu_demag *d, const double *folded) {
    for (int64_t c = 0; c < SP_TENSOR_COMPONENTS; c++)
        for (int64_t kz = 0; kz <= d->pz / 2; kz++)
            for (int64_t ky = 0; ky <= d->py / 2; ky++)
                for (int64_t kx = 0; kx <= d->px / 2; kx++, folded++) {
                    const int64_t entry = c / 2 * STRIP + c % 2;
                    tensor_at(d, kx, (d->py - ky) % d->py, kz)[entry] =
                        (real)(c == SP_XY || c == SP_YZ ? -*folded : *folded);
                    tensor_at(d, kx, ky, kz)[entry] = (real)*folded;
                }
}

static void arrange_matrices(cpu_demag *d, const double *matrices) {
    for (int64_t line = 0; line < d->pz * d->py; line++)
        for (int64_t kx = 0; kx <= d->px / 2; kx++)
            for (int64_t entry = 0; entry < d->channels * d->channels; entry++) {
                const int64_t source = entry / d->channels, target = entry % d->channels;
                real *pair = tensor_at(d, kx, line % d->py, line / d->py) + (target * d->channels + source) * STRIP;
                pair[0] = (real)*matrices++;
                pair[1] = (real)*matrices++;
            }
}

// In a thread's work space, the transformed rows come first, then the real ones.
static real *real_rows(const cpu_demag *d, real *work) {
    return work + ROWS * d->strips * STRIP;
}

static void make_plans(cpu_demag *d) {
    FFTW(complex) *work = (FFTW(complex) *)d->work;
    const ptrdiff_t plane = d->py * LINES, column = d->pz * LINES, row = d->strips * LINES;
    const FFTW(iodim64) x = {d->px, 1, 1}, y = {d->py, 1, 1}, z = {d->pz, LINES, LINES};
    const FFTW(iodim64) rows_forward = {ROWS, d->px, row}, rows_back = {ROWS, row, d->px};
    const FFTW(iodim64) y_lines = {LINES, d->py, d->py};
    const FFTW(iodim64) z_lines[] = {{d->channels, column, column}, {LINES, 1, 1}};
    FFTW(make_planner_thread_safe)();
    d->x_forward = FFTW(plan_guru64_dft_r2c)(1, &x, 1, &rows_forward, real_rows(d, d->work), work, FFTW_ESTIMATE);
    d->x_back = FFTW(plan_guru64_dft_c2r)(1, &x, 1, &rows_back, work, real_rows(d, d->work), FFTW_ESTIMATE);
    d->y_forward = FFTW(plan_guru64_dft)(1, &y, 1, &y_lines, work + plane, work, FFTW_FORWARD, FFTW_ESTIMATE);
    d->y_back = FFTW(plan_guru64_dft)(1, &y, 1, &y_lines, work, work + plane, FFTW_BACKWARD, FFTW_ESTIMATE);
    d->z_forward =
        FFTW(plan_guru64_dft)(1, &z, 2, z_lines, work, work + d->channels * column, FFTW_FORWARD, FFTW_ESTIMATE);
    d->z_back =
        FFTW(plan_guru64_dft)(1, &z, 2, z_lines, work + d->channels * column, work, FFTW_BACKWARD, FFTW_ESTIMATE);
}

// FFTW also allocates while it transforms, so this is asked again whenever the device holds more.
static bool fftw_can_work(cpu_device *device, cpu_demag *d) {
    sp_device *base = &device->base;
    if (base->bytes > d->room_found_at && !sp_fftw_has_room(&device->hamiltonian->long_range, device->threads)) {
        snprintf(base->failure, sizeof base->failure,
                 "out of memory: no room is left for the Fourier transforms on top of %.3g MB",
                 (double)base->bytes / 1e6);
        return false;
    }
    d->room_found_at = base->bytes > d->room_found_at ? base->bytes : d->room_found_at;
    return true;
}

static cpu_demag *open_demag(cpu_device *device) {
    const sp_long_range *range = &device->hamiltonian->long_range;
    const int *n = range->cells, *p = range->padded;
    cpu_demag d = {.nx = n[0], .ny = n[1], .nz = n[2], .px = p[0], .py = p[1], .pz = p[2]};
    d.planes = range->planes;
    d.channels = 3 * d.planes;
    d.folded = range->folded;
    d.strips = (2 * (d.px / 2 + 1) + STRIP - 1) / STRIP;
    d.row_groups = (d.ny * d.nz + ROWS - 1) / ROWS;
    d.spectrum_size = d.strips * d.channels * d.nz * d.ny * STRIP;
    d.work_size = STRIP * (int64_t)fmax(2.0 * ROWS * (double)d.strips,
                                        (double)((d.channels * d.nz + 1) * d.py + 2 * d.channels * d.pz));
    const double cache_bytes = 5e5 * device->threads;
    d.batch = (int)fmin(64, fmax(1, cache_bytes / (double)(d.spectrum_size * sizeof(real))));
    const int64_t tensor_size = tensor_index(&d, d.strips, 0, 0);
    d.bytes = (size_t)(tensor_size + d.batch * d.spectrum_size + device->threads * d.work_size) * sizeof(real);

    cpu_demag *opened = device->base.allocate(&device->base, sizeof d);
    d.tensor = device->base.allocate(&device->base, d.bytes);
    if (!opened)
        return NULL;
    if (d.tensor && fftw_can_work(device, &d)) {
        d.spectra = d.tensor + tensor_size;
        d.work = d.spectra + d.batch * d.spectrum_size;
        if (d.folded)
            arrange_tensor(&d, range->tensor);
        else
            arrange_matrices(&d, range->matrices);
        make_plans(&d);
    }
    *opened = d;
    return opened;
}

void cpu_demag_close(cpu_device *device) {
    cpu_demag *d = device->demag[PRECISION];
    if (!d)
        return;
    const FFTW(plan) plans[] = {d->x_forward, d->x_back, d->y_forward, d->y_back, d->z_forward, d->z_back};
    for (int k = 0; k < 6 && plans[k]; k++)
        FFTW(destroy_plan)(plans[k]);
    device->base.release(&device->base, d->tensor, d->bytes);
    device->base.release(&device->base, d, sizeof *d);
}

static real *strip_row(const cpu_demag *d, real *spectrum, int64_t strip, int64_t channel, int64_t row) {
    return spectrum + ((strip * d->channels + channel) * d->nz * d->ny + row) * STRIP;
}

static void rows_forward(const cpu_demag *d, const real *in, const real *scale, real *spectrum, int64_t channel,
                         int64_t first, real *work) {
    const int64_t rows = smaller(ROWS, d->ny * d->nz - first);
    real *padded = real_rows(d, work);
    memset(work, 0, (size_t)(2 * d->strips * ROWS * STRIP) * sizeof(real));
    for (int64_t r = 0; r < rows; r++)
#pragma omp simd
        for (int64_t x = 0; x < d->nx; x++)
            padded[r * d->px + x] = scale[(first + r) * d->nx + x] * in[(first + r) * d->nx + x];
    FFTW(execute_dft_r2c)(d->x_forward, padded, (FFTW(complex) *)work);
    for (int64_t strip = 0; strip < d->strips; strip++)
        for (int64_t r = 0; r < rows; r++)
            memcpy(strip_row(d, spectrum, strip, channel, first + r), work + (r * d->strips + strip) * STRIP,
                   STRIP * sizeof(real));
}

static void rows_back(const cpu_demag *d, real *out, real *spectrum, int64_t channel, int64_t first, real *work) {
    const int64_t rows = smaller(ROWS, d->ny * d->nz - first);
    for (int64_t strip = 0; strip < d->strips; strip++)
        for (int64_t r = 0; r < ROWS; r++) // a short group repeats its last row
            memcpy(work + (r * d->strips + strip) * STRIP,
                   strip_row(d, spectrum, strip, channel, first + smaller(r, rows - 1)), STRIP * sizeof(real));
    FFTW(execute_dft_c2r)(d->x_back, (FFTW(complex) *)work, real_rows(d, work));
    for (int64_t r = 0; r < rows; r++)
        memcpy(out + (first + r) * d->nx, real_rows(d, work) + r * d->px, (size_t)d->nx * sizeof(real));
}

// These two take one block at every kz, ordered (channel, kz, STRIP), with its channels `volume` apart.
static inline void apply_tensor(const cpu_demag *d, int64_t strip, int64_t block, real *waves, int64_t volume) {
    const lane_mask even = even_lanes();
    for (int64_t kz = 0; kz < d->pz; kz++) {
        const real *tensor = d->tensor + tensor_index(d, strip, smaller(kz, d->pz - kz), block);
        for (int64_t lane = 0; lane < STRIP; lane += LANES) {
            lanes K[SP_TENSOR_COMPONENTS];
            UNROLLED for (int64_t pair = 0; pair < PAIRS; pair++) {
                const lanes both = load(tensor + pair * STRIP + lane);
                K[2 * pair] = lanes_select(even, both, swap_pairs(both));
                K[2 * pair + 1] = lanes_select(even, swap_pairs(both), both);
            }
            const int64_t at = kz * STRIP + lane;
            vec_store(waves, volume, at, tensor_field(K, 1, 2 * kz > d->pz ? -1 : 1, vec_load(waves, volume, at)));
        }
    }
}

// (a + i b)(x + i y) = (a x - b y) + i (b x + a y): the sums of K m and of K times m with its parts swapped hold all
// four.
static void apply_matrices(const cpu_demag *d, int64_t strip, int64_t block, real *waves, int64_t volume) {
    const int64_t channels = d->channels;
    if (channels <= 0)
        return;
    const lane_mask even = even_lanes();
    lanes m[channels], swapped[channels];
    for (int64_t kz = 0; kz < d->pz; kz++)
        for (int64_t lane = 0; lane < STRIP; lane += LANES) {
            real *at = waves + kz * STRIP + lane;
            const real *K = d->tensor + tensor_index(d, strip, kz, block) + lane;
            for (int64_t source = 0; source < channels; source++) {
                m[source] = load(at + source * volume);
                swapped[source] = swap_pairs(m[source]);
            }
            for (int64_t target = 0; target < channels; target++) {
                lanes like = splat(0), unlike = splat(0);
                for (int64_t source = 0; source < channels; source++, K += STRIP) {
                    like += load(K) * m[source];
                    unlike += load(K) * swapped[source];
                }
                store(at + target * volume, lanes_select(even, like - swap_pairs(like), unlike + swap_pairs(unlike)));
            }
        }
}

// Between a spectrum's rows, ordered (y, kx), and a plane, ordered (kx, y).
static inline void transpose(const cpu_demag *d, real *rows, real *plane, bool into_plane) {
    const int64_t ny = d->ny, py = d->py;
    for (int64_t y = 0; y < ny; y++)
        UNROLLED for (int64_t line = 0; line < LINES; line++) {
            real *in_rows = rows + y * STRIP + 2 * line, *in_plane = plane + 2 * (line * py + y);
            memcpy(into_plane ? in_plane : in_rows, into_plane ? in_rows : in_plane, 2 * sizeof(real));
        }
}

static inline void multiply(const cpu_demag *d, int64_t strip, int64_t block, real *waves, int64_t volume) {
    if (d->folded)
        apply_tensor(d, strip, block, waves, volume);
    else
        apply_matrices(d, strip, block, waves, volume);
}

// One block of every plane, as a column of its own: at the planes' long strides, FFTW would allocate buffers, and take
// several times as long.
static void convolve_column(const cpu_demag *d, int64_t strip, int64_t block, real *planes, real *column) {
    const int64_t plane = d->py * STRIP, height = d->pz * STRIP;
    real *waves = column + d->channels * height;
    for (int64_t c = 0; c < d->channels; c++) {
        for (int64_t z = 0; z < d->nz; z++)
            memcpy(column + c * height + z * STRIP, planes + (c * d->nz + z) * plane, sizeof(real[STRIP]));
        memset(column + c * height + d->nz * STRIP, 0, (size_t)(d->pz - d->nz) * sizeof(real[STRIP]));
    }
    FFTW(execute_dft)(d->z_forward, (FFTW(complex) *)column, (FFTW(complex) *)waves);
    multiply(d, strip, block, waves, height);
    FFTW(execute_dft)(d->z_back, (FFTW(complex) *)waves, (FFTW(complex) *)column);
    for (int64_t c = 0; c < d->channels; c++)
        for (int64_t z = 0; z < d->nz; z++)
            memcpy(planes + (c * d->nz + z) * plane, column + c * height + z * STRIP, sizeof(real[STRIP]));
}

static void convolve_strip(const cpu_demag *d, real *spectrum, int64_t strip, real *work) {
    const int64_t plane = d->py * STRIP, volume = d->nz * plane;
    real *spare = work + d->channels * volume;
    memset(spare, 0, (size_t)plane * sizeof(real));
    for (int64_t c = 0; c < d->channels; c++)
        for (int64_t z = 0; z < d->nz; z++) {
            transpose(d, strip_row(d, spectrum, strip, c, z * d->ny), spare, true);
            FFTW(execute_dft)(d->y_forward, (FFTW(complex) *)spare, (FFTW(complex) *)(work + c * volume + z * plane));
        }
    for (int64_t block = 0; block < d->py; block++)
        if (d->pz > 1)
            convolve_column(d, strip, block, work + block * STRIP, spare + plane);
        else
            multiply(d, strip, block, work + block * STRIP, volume);
    for (int64_t c = 0; c < d->channels; c++)
        for (int64_t z = 0; z < d->nz; z++) {
            FFTW(execute_dft)(d->y_back, (FFTW(complex) *)(work + c * volume + z * plane), (FFTW(complex) *)spare);
            transpose(d, strip_row(d, spectrum, strip, c, z * d->ny), spare, false);
        }
}

// The jobs whose spectra are held. To the threads they are one job, so that a thread keeps to a spectrum if it can.
typedef struct {
    const cpu_demag *d;
    demag_reader *reader;
    const void *jobs;
    int first, copies; // each copy in a job counts as a job
    const real *scale;
    int64_t stride;
    bool convolved;
} batch;

static void transform_rows(const void *context, cpu_task task) {
    const batch *b = context;
    const cpu_demag *d = b->d;
    const int64_t groups = d->channels * d->row_groups, job = task.piece / groups;
    const int64_t channel = task.piece % groups / d->row_groups, row = task.piece % d->row_groups * ROWS;
    const int64_t cells = d->nx * d->ny * d->nz, site = channel % d->planes * cells;
    const int64_t start = channel / d->planes * b->stride + (b->first + job) % b->copies * d->planes * cells + site;
    const demag_job fields = b->reader(b->jobs, (b->first + (int)job) / b->copies);
    real *spectrum = d->spectra + job * d->spectrum_size, *work = d->work + task.thread * d->work_size;
    if (b->convolved)
        rows_back(d, fields.out + start, spectrum, channel, row, work);
    else
        rows_forward(d, fields.in + start, b->scale + site, spectrum, channel, row, work);
}

static void convolve(const void *context, cpu_task task) {
    const cpu_demag *d = context;
    convolve_strip(d, d->spectra + task.piece / d->strips * d->spectrum_size, task.piece % d->strips,
                   d->work + task.thread * d->work_size);
}

void cpu_demag_field(cpu_device *device, demag_reader *reader, const void *jobs, int count, const real *scale) {
    if (!device->demag[PRECISION])
        device->demag[PRECISION] = open_demag(device);
    if (device->base.failure[0] || !fftw_can_work(device, device->demag[PRECISION]))
        return;
    const cpu_demag *d = device->demag[PRECISION];
    const int64_t stride = device->base.stride, visits = 8 * count * stride;
    const int copies = sp_demag_copies(device->hamiltonian);
    for (int first = 0; first < count * copies; first += d->batch) {
        const int64_t held = smaller(d->batch, count * copies - first);
        batch jobs_held = {d, reader, jobs, first, copies, scale, stride, false};
        const cpu_work rows = {transform_rows, &jobs_held, 1, held * d->channels * d->row_groups, BY_JOB, visits};
        sp_cpu_share(device, rows);
        sp_cpu_share(device, (cpu_work){convolve, d, 1, held * d->strips, BY_JOB, visits});
        jobs_held.convolved = true;
        sp_cpu_share(device, rows);
    }
}
