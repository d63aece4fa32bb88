#include "base/memory.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// What follows `key` on the first line that starts with it.
static bool read_after(const char *path, const char *key, char rest[PATH_MAX]) {
    FILE *file = fopen(path, "re");
    char line[PATH_MAX];
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    if (found)
        snprintf(rest, PATH_MAX, "%.*s", (int)strcspn(line + strlen(key), "\n"), line + strlen(key));
    if (file)
        fclose(file);
    return found;
}

// 0 if there is no such line, or it has a word such as "max".
static double number_after(const char *path, const char *key) {
    char rest[PATH_MAX];
    return read_after(path, key, rest) ? (double)strtoull(rest, NULL, 10) : 0;
}

double sp_cgroup_bytes(const char *membership, const char *mount) {
    char group[PATH_MAX], path[2 * PATH_MAX];
    double least = INFINITY;
    for (bool more = read_after(membership, "0::", group); more;) {
        snprintf(path, sizeof path, "%s%s/memory.max", mount, group);
        const double limit = number_after(path, "");
        least = limit > 0 ? fmin(least, limit) : least;
        char *slash = strrchr(group, '/');
        more = slash != NULL;
        if (more)
            *slash = '\0';
    }
    return least;
}

static double limit_on(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? (double)limit.rlim_cur : INFINITY;
}

// Each limit counts the memory in use in its own way.
static double bytes_beyond(double resident, double mapped, double data) {
    const double physical = fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE),
                                 sp_cgroup_bytes("/proc/self/cgroup", "/sys/fs/cgroup"));
    return fmax(0, fmin(physical - resident, fmin(limit_on(RLIMIT_AS) - mapped, limit_on(RLIMIT_DATA) - data)));
}

double sp_usable_bytes(void) {
    return bytes_beyond(0, 0, 0);
}

static double in_use(const char *key) {
    return 1024 * number_after("/proc/self/status", key);
}

double sp_spare_bytes(void) {
    return bytes_beyond(in_use("RssAnon:"), in_use("VmSize:"), in_use("VmData:"));
}
