// How much of the host's memory the process may have, in bytes.
#pragma once

// The least of the host's memory, its container's limit, and the process's own limits.
double sp_usable_bytes(void);

// The same, less what the process has already.
double sp_spare_bytes(void);

// The least memory.max of a cgroup v2 and those above it; infinite if there is none. `membership` is a file like
// /proc/self/cgroup, and `mount` the folder of the topmost group.
double sp_cgroup_bytes(const char *membership, const char *mount);
