#include "io/path_files.h"

#include "formats/csv.h"
#include "io/states/ovf_write.h"
#include "model/measure/topology.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

const char *const sp_path_file_names[] = {
    SP_PATH_TABLE, "profile.csv", "convergence.csv", "images", SP_SADDLE_FILE, SP_MECHANISMS_FOLDER, NULL};

#define TERM_CELL(index, name) term[index],

// clang-format off
#define PATH_COLUMNS "image,distance_rad,energy_above_initial_J,total_J," SP_ENERGIES(SP_ENERGY_COLUMN) \
    "slope_J_per_rad,force_T,mx,my,mz,charge,skyrmions,radius_m,x_m,y_m,hopf_index"
// clang-format on

static bool write_path_table(const char *folder, const sp_problem *problem, const sp_path *path,
                             const sp_topology *topologies, sp_error *error) {
    const bool has_neel = problem->grid.two_sublattices;
    sp_file table;
    if (!sp_csv_create(&table, folder, SP_PATH_TABLE, has_neel ? PATH_COLUMNS ",nx,ny,nz" : PATH_COLUMNS, error))
        return false;
    for (int i = 0; i < path->image_count; i++) {
        const sp_path_image *image = &path->images[i];
        const double *term = image->observables.term_J, *m = image->observables.mean_m;
        const sp_skyrmions *all = &topologies[i].skyrmions;
        const sp_skyrmion largest = all->count > 0 ? all->items[0] : (sp_skyrmion){0, NAN, {{NAN, NAN, NAN}}};
        const sp_vector n = has_neel ? sp_mean_neel(problem, image->m, problem->grid.sites) : (sp_vector){0};
        // clang-format off
        const double row[] = {i, image->distance_rad, sp_energy_above_initial(path, i), image->observables.total_J,
                              SP_ENERGIES(TERM_CELL)
                              image->slope_J_per_rad, image->force_T, m[0], m[1], m[2], topologies[i].charge,
                              all->known ? (double)all->count : NAN, largest.radius, largest.position.c[0],
                              largest.position.c[1], topologies[i].hopf_index, n.c[0], n.c[1], n.c[2]};
        // clang-format on
        sp_csv_row(&table, row, (int)(sizeof row / sizeof *row) - (has_neel ? 0 : 3));
    }
    return sp_file_commit(&table, error);
}

static bool write_profile_table(const char *folder, const sp_profile *profile, sp_error *error) {
    sp_file table;
    if (!sp_csv_create(&table, folder, "profile.csv", "distance_rad,energy_above_initial_J", error))
        return false;
    for (int i = 0; i < profile->count; i++)
        sp_csv_row(&table, profile->rows[i], 2);
    return sp_file_commit(&table, error);
}

bool sp_profile_table_read(const char *folder, sp_profile *profile, sp_error *error) {
    size_t size = 0, lines = 1;
    char *text = sp_file_read_in(folder, "profile.csv", &size, error);
    for (size_t i = 0; text && i < size; i++)
        lines += text[i] == '\n';
    *profile = (sp_profile){.rows = text ? sp_allocate(lines, sizeof *profile->rows, error) : NULL};
    for (char *at = text && profile->rows ? strchr(text, '\n') : NULL; at && strchr(at, ','); at = strchr(at, '\n')) {
        profile->rows[profile->count][0] = strtod(at, NULL);
        profile->rows[profile->count++][1] = strtod(strchr(at, ',') + 1, &at);
    }
    free(text);
    return profile->rows != NULL;
}

static bool write_convergence_table(const char *folder, const sp_path *path, sp_error *error) {
    sp_file table;
    if (!sp_csv_create(&table, folder, "convergence.csv", "iteration,barrier_J,force_T,images", error))
        return false;
    for (int i = 0; i < path->convergence_count; i++) {
        const sp_convergence_row *row = &path->convergence[i];
        sp_csv_row(&table, (double[]){row->iteration, row->barrier_J, row->force_T, row->images}, 4);
    }
    return sp_file_commit(&table, error);
}

bool sp_positions_file_write(const char *folder, const sp_problem *problem, sp_error *error) {
    const int64_t sites = problem->grid.sites;
    double *positions = sp_allocate(3 * sites, sizeof *positions, error);
    for (int64_t site = 0; positions && site < sites; site++)
        sp_vector_store(positions, sites, site, sp_grid_offset(&problem->grid, (sp_vector){0}, site));
    const bool written =
        positions && sp_ovf_write(folder, SP_POSITIONS_FILE, problem, positions, "positions", "m", error);
    free(positions);
    return written;
}

double *sp_fills_of(const sp_problem *problem, sp_error *error) {
    const sp_hamiltonian *h = &problem->hamiltonian;
    double *fills = sp_allocate(h->sites, sizeof *fills, error);
    for (int64_t site = 0; fills && site < h->sites; site++)
        fills[site] = h->kinds[h->kind_of[site]].moment > 0 ? sp_site_fill(h, site) : 0;
    return fills;
}

bool sp_fill_file_write(const char *folder, const sp_problem *problem, sp_error *error) {
    double *fills = sp_fills_of(problem, error);
    const bool written = fills && sp_ovf_write_scalar(folder, SP_FILL_FILE, problem, fills, "fill", error);
    free(fills);
    return written;
}

// Also measures the images, which takes about as long as writing them.
static bool write_images(const char *folder, const sp_problem *problem, const sp_path *path, sp_topology *topologies,
                         sp_error *error) {
    const locale_t locale = uselocale((locale_t)0);
#pragma omp parallel for schedule(dynamic)
    for (int image = 0; image < path->image_count; image++) {
        const locale_t threads_own = uselocale(locale);
        char name[64];
        snprintf(name, sizeof name, SP_IMAGE_FILE, image);
        sp_error failure = {0};
        if (!sp_ovf_write(folder, name, problem, path->images[image].m, "m", "1", &failure)) {
#pragma omp critical(sp_write_images)
            sp_error_set(error, failure.status, "%s", failure.message);
        }
        topologies[image] = sp_topology_of(problem, path->images[image].m);
        uselocale(threads_own);
    }
    return error->status == SPINPASS_OK;
}

bool sp_path_files_write(const char *folder, const sp_problem *problem, const sp_path *path, const sp_profile *profile,
                         sp_error *error) {
    const int top = sp_highest_saddle(path);
    char *images = sp_format(error, "%s/images", folder);
    sp_topology *topologies = sp_allocate(path->image_count, sizeof *topologies, error);
    const bool written =
        images && topologies && sp_folder_create(images, error) &&
        write_images(folder, problem, path, topologies, error) &&
        (top < 0 || sp_ovf_write(folder, SP_SADDLE_FILE, problem, path->images[top].m, "m", "1", error)) &&
        write_path_table(folder, problem, path, topologies, error) && write_profile_table(folder, profile, error) &&
        write_convergence_table(folder, path, error);
    free(images);
    for (int image = 0; topologies && image < path->image_count; image++)
        free(topologies[image].skyrmions.items);
    free(topologies);
    return written;
}
