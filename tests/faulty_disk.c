// For LD_PRELOAD. It counts the calls that change the disk. The process is killed at call number KILL_AT, and from call
// FULL_AT on there is no room for anything new. With COUNT_CALLS, their number is printed at the end.
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define ORIGINAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static _Atomic long calls;

static bool has_come(const char *setting, long call) {
    const char *number = getenv(setting);
    return number && call >= strtol(number, NULL, 10);
}

static bool is_full(void) {
    const long call = ++calls;
    if (has_come("KILL_AT", call))
        raise(SIGKILL);
    return has_come("FULL_AT", call);
}

static int no_room(void) {
    errno = ENOSPC;
    return -1;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int fclose(FILE *stream) {
    const bool fails = __fwriting(stream) && is_full();
    if (fails)
        __fpurge(stream);
    const int status = ORIGINAL(fclose)(stream);
    return fails ? no_room() : status;
}

int mkdir(const char *path, mode_t mode) {
    return is_full() ? no_room() : ORIGINAL(mkdir)(path, mode);
}

int rename(const char *from, const char *to) {
    is_full();
    return ORIGINAL(rename)(from, to);
}

int remove(const char *path) {
    is_full();
    return ORIGINAL(remove)(path);
}

int unlink(const char *path) {
    is_full();
    return ORIGINAL(unlink)(path);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

__attribute__((destructor)) static void tell_count(void) {
    if (getenv("COUNT_CALLS"))
        printf("{\"calls\": %ld}\n", calls);
}
