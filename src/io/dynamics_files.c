#include "io/dynamics_files.h"

#include "formats/csv.h"
#include "io/path_files.h"
#include "io/report.h"

#include <string.h>

#define REPLICAS "replicas.csv"

const char *const sp_dynamics_file_names[] = {SP_DYNAMICS_TABLE, REPLICAS, SP_STATE_FILE, "snapshots", "cases", NULL};

sp_label sp_dynamics_state_name(const sp_schedule *schedule, int case_index, int snapshot) {
    sp_label name = {""};
    if (schedule->case_count > 1)
        sp_label_add(&name, "cases/%03d/", case_index);
    if (snapshot < 0)
        sp_label_add(&name, SP_STATE_FILE);
    else
        sp_label_add(&name, SP_SNAPSHOT_FILE, snapshot);
    return name;
}

// clang-format off
#define COLUMNS "time_s,case,mx,my,mz,total_J," SP_ENERGIES(SP_ENERGY_COLUMN) \
    "Bx_T,By_T,Bz_T,slonczewski,spin_orbit,zhang_li,running,snapshot,charge"
// clang-format on

static bool write_rows(const char *folder, const sp_dynamics *d, sp_error *error) {
    const bool has_neel = d->single->grid.two_sublattices;
    sp_file table;
    if (!sp_csv_create(&table, folder, SP_DYNAMICS_TABLE, has_neel ? COLUMNS ",nx,ny,nz" : COLUMNS, error))
        return false;
    for (int64_t k = 0; k < (int64_t)d->progress.row_count; k++) {
        double cells[sizeof(sp_dynamics_row) / sizeof(double)];
        memcpy(cells, &d->rows[k], sizeof cells);
        sp_csv_row(&table, cells, (int)(sizeof cells / sizeof *cells) - (has_neel ? 0 : 3));
    }
    return sp_file_commit(&table, error);
}

static bool write_replicas(const char *folder, const sp_dynamics *d, sp_error *error) {
    const sp_schedule *schedule = &d->single->dynamics;
    sp_file table;
    if (!sp_csv_create(&table, folder, REPLICAS, "case,repeat,mx,my,mz,passage_s", error))
        return false;
    const sp_replica *replica = d->replicas;
    for (int k = 0; k < schedule->case_count && d->outcome == SP_CONVERGED; k++)
        for (int repeat = 0; repeat < schedule->repeats; repeat++, replica++)
            sp_csv_row(&table, (double[]){k, repeat, replica->m[0], replica->m[1], replica->m[2], replica->passage_s},
                       6);
    return sp_file_commit(&table, error);
}

bool sp_dynamics_tables_write(const char *folder, const sp_dynamics *d, sp_error *error) {
    return write_rows(folder, d, error) && write_replicas(folder, d, error);
}

// If some replicas have not passed, all the time waited over the number of passages is the mean of an exponential law.
static json_t *passage_json(const sp_schedule *schedule, const sp_replica *replicas, bool staggered) {
    const int count = schedule->repeats;
    int passed = 0;
    double waited = 0, squares = 0;
    for (int k = 0; k < count; k++) {
        passed += !isnan(replicas[k].passage_s);
        waited += fmin(replicas[k].passage_s, schedule->duration);
    }
    const double mean = waited / passed;
    for (int k = 0; k < count; k++)
        squares += pow(replicas[k].passage_s - mean, 2);
    const double deviation = passed == count ? sqrt(squares / (count - 1)) : mean;
    return json_pack("{si so so sb sb}", "passed", passed, "mean_time_s", sp_json_number(mean), "error_s",
                     sp_json_number(deviation / sqrt(passed)), "assumes_exponential", passed < count, "staggered",
                     staggered);
}

json_t *sp_json_case(const sp_case *driven) {
    return json_pack("{so sf sf si}", "field_T", sp_json_numbers(driven->field.c, 3), "current_scale",
                     driven->current_scale, "temperature_K", driven->temperature, "seed", driven->seed);
}

static json_t *case_json(const sp_dynamics *d, int index, const sp_dynamics_row *last) {
    const sp_schedule *schedule = &d->single->dynamics;
    const sp_label state = sp_dynamics_state_name(schedule, index, -1);
    json_t *entry = sp_json_case(&schedule->cases[index]);
    json_object_update_new(
        entry, json_pack("{sf so ss}", "time_s", last->time_s, "m", sp_json_numbers(last->m, 3), "file", state.text));
    if (d->single->grid.two_sublattices)
        json_object_set_new(entry, "neel", sp_json_numbers(last->neel, 3));
    if (schedule->has_passage && d->outcome == SP_CONVERGED)
        json_object_set_new(
            entry, "passage",
            passage_json(schedule, d->replicas + (int64_t)index * schedule->repeats, d->neel.last != NULL));
    return entry;
}

void sp_report_dynamics(json_t *report, const sp_dynamics *d, double seconds) {
    const sp_schedule *schedule = &d->single->dynamics;
    json_t *cases = json_array();
    for (int k = 0; k < schedule->case_count; k++)
        json_array_append_new(cases, json_null());
    for (int64_t k = (int64_t)d->progress.row_count - 1; k >= 0; k--) {
        const int index = (int)d->rows[k].case_index;
        if (json_is_null(json_array_get(cases, index)))
            json_array_set_new(cases, index, case_json(d, index, &d->rows[k]));
    }
    for (const char *const *key = (const char *[]){"time_s", "m", "neel", "passage", NULL}; *key; key++)
        json_object_set(report, *key, json_object_get(json_array_get(cases, 0), *key));
    json_object_update_new(report, json_pack("{si sb so}", "repeats", schedule->repeats, "has_passage",
                                             schedule->has_passage, "cases", cases));
    json_int_t steps = 0, rejected = 0;
    for (int k = 0; k < d->stepper.count; k++) {
        steps += (json_int_t)d->stepper.trajectories[k].clock.steps * d->copies;
        rejected += (json_int_t)d->stepper.trajectories[k].clock.rejected * d->copies;
    }
    json_object_set_new(report, "cost",
                        json_pack("{sI sI sf sf sI}", "steps", steps, "rejected_steps", rejected, "seconds", seconds,
                                  "stepping_seconds", d->stepping_s, "field_evaluations",
                                  (json_int_t)d->progress.evaluations));
}
