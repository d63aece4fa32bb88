// What `rate` asks of a config, for a sweep to check before it runs anything.
#pragma once

#include "api/task.h"

// Fails as bad input if the task's problem has kappa, or a current flows in it, or one is `varied`.
bool sp_rate_applies(sp_task *task, bool varied);
