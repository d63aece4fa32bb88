// stopping_run CONFIG FOLDER STAGE COUNT: a rank of a run, which is interrupted when it hears of that stage for the
// COUNTth time. The ranks that follow hear of the stage "".
#include "spinpass.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *stage;
    long count;
} moment;

static int has_come(const spinpass_progress *progress, void *context) {
    moment *m = context;
    return strcmp(spinpass_progress_stage(progress), m->stage) == 0 && --m->count == 0;
}

int main(int argc, char **argv) {
    spinpass_job *job = argc == 5 ? spinpass_job_new() : NULL;
    if (!job)
        return SPINPASS_BAD_INPUT;
    spinpass_job_option(job, "output", argv[2]);
    spinpass_job_option(job, "ranks", "together");
    spinpass_job_on_progress(job, has_come, &(moment){argv[3], strtol(argv[4], NULL, 10)});
    const spinpass_status status = spinpass_run(job, argv[1]);
    spinpass_job_free(job);
    return status == SPINPASS_INTERRUPTED ? 0 : (int)status;
}
