#include "api/task/ranks.h"

#include "api/task/resume.h"
#include "base/hash.h"

#include <inttypes.h>
#include <limits.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

static bool have_one_folder(sp_ranks *ranks, const char *folder) {
    if (!folder || ranks->team.size == 1)
        return true;
    char start[PATH_MAX] = "";
    if (*folder != '/' && !getcwd(start, sizeof start))
        *start = '\0';
    const uint64_t hash = sp_hash(sp_hash(SP_HASH_START, start, strlen(start)), folder, strlen(folder));
    bool same = true;
    ranks->team.compare(&ranks->team, hash, &same, &ranks->link);
    return same;
}

static void take_place(sp_task *task) {
    const sp_team *team = &task->ranks->team;
    task->options.ranks = task->ranks;
    task->silent = team->rank > 0;
    task->options.gpu = team->local_rank;
    task->options.threads = sp_team_threads(team, task->options.threads > 0);
    omp_set_num_threads(task->options.threads);
    const int idle = sp_team_idle_cores(team);
    if (idle > 0)
        sp_task_tell(task, SPINPASS_NOTE, SP_IDLE_CORES, idle);
}

void sp_task_dismiss_ranks(sp_task *task) {
    if (task->ranks)
        sp_ranks_leave(task->ranks, &task->error);
}

void sp_task_share_problem(sp_task *task) {
    if (task->ranks && task->ranks->team.size > 1 && task->ranks->fingerprint == 0) {
        task->ranks->fingerprint = sp_task_fingerprint(task);
        json_object_set_new(task->result.report, "ranks", json_integer(task->ranks->team.size));
    }
}

void sp_task_part_from_ranks(sp_task *task, int64_t evaluations) {
    const sp_ranks *ranks = task->options.ranks;
    if (!ranks || ranks->team.size == 1)
        return;
    char others[SP_MESSAGE_LENGTH] = "";
    for (int rank = 1; rank < ranks->team.size; rank++) {
        const size_t used = strlen(others);
        snprintf(others + used, sizeof others - used, ", %" PRId64, ranks->followers[rank].evaluations);
        evaluations -= ranks->followers[rank].evaluations;
        ranks->followers[rank].evaluations = 0;
    }
    sp_task_tell(task, SPINPASS_NOTE, "field evaluations by rank: %" PRId64 "%s", evaluations, others);
    sp_task_dismiss_ranks(task);
}

// A launcher ends all ranks once one has ended badly. So the others stay until the first has its result in place, and
// leave it to that to report a failure or an interruption. Hearing of progress tells their callers that this is wanted.
static void follow(sp_task *task, sp_command *command) {
    if (sp_task_progress(&task->progress, task))
        command(task);
    sp_ranks_leave(task->ranks, &task->error);
    task->error = task->ranks->link;
    task->interrupted = false;
}

// The failure of another rank stops the work as an interruption does, so that it is saved.
static bool lead(sp_task *task, sp_command *command) {
    const sp_ranks *ranks = task->ranks;
    const bool done = command(task) && sp_task_finish(task);
    sp_task_dismiss_ranks(task);
    if (ranks->failure.status != SPINPASS_OK && ranks->failure.status != SPINPASS_INTERRUPTED) {
        task->error.status = task->error.status == SPINPASS_INTERRUPTED ? SPINPASS_OK : task->error.status;
        sp_error_set(&task->error, ranks->failure.status, "%s", ranks->failure.message);
    } else if (ranks->link.status != SPINPASS_OK) {
        sp_task_tell(task, SPINPASS_WARNING, "%s", ranks->link.message);
    }
    return done;
}

bool sp_with_ranks(sp_task *task, sp_command *command) {
    sp_ranks ranks = {.team = SP_ALONE};
    sp_error error = {0};
    if (task->job->ranks_together && !sp_ranks_join(&ranks, &error))
        return sp_fail(&task->error, error.status, "%s. With --ranks apart, each works by itself", error.message);
    task->ranks = &ranks;
    if (!have_one_folder(&ranks, task->result.folder))
        sp_task_dismiss_ranks(task);
    if (ranks.team.size > 1)
        take_place(task);
    bool done = false;
    if (sp_task_follows(task))
        follow(task, command);
    else
        done = lead(task, command);
    task->ranks = task->options.ranks = NULL;
    return done;
}
