#include "model/states/trajectory.h"

#include <stdlib.h>

static double distance(const sp_state *a, const sp_state *b, size_t size) {
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += (a->m[i] - b->m[i]) * (a->m[i] - b->m[i]);
    return sqrt(sum);
}

// From each state, goes on to the latest that is near: within a sixth of the trajectory's reach, or no further than the
// next. A longer stride could step over the mechanism.
int sp_trajectory_shorten(sp_state *states, int count, size_t size) {
    double reach = 0;
    for (int k = 1; k < count; k++)
        reach = fmax(reach, distance(&states[0], &states[k], size));
    int kept = 1;
    for (int from = 0; from < count - 1; kept++) {
        const sp_state *last = &states[kept - 1];
        const double near = fmax(reach / 6, distance(last, &states[from + 1], size));
        int to = count - 1;
        while (to > from + 1 && distance(last, &states[to], size) > near)
            to--;
        while (++from < to)
            free(states[from].m);
        states[kept] = states[to];
    }
    return kept;
}
