#include "io/folder/record.h"

#include "formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// Some cluster file systems have no locks, which is no reason not to run. A record without links was removed by
// another run just before it let go.
static bool is_taken(int file) {
    struct stat status;
    return (flock(file, LOCK_EX | LOCK_NB) != 0 && (errno == EWOULDBLOCK || errno == EACCES)) ||
           (fstat(file, &status) == 0 && status.st_nlink == 0);
}

bool sp_record_open(sp_record *record, const char *folder, sp_error *error) {
    *record = (sp_record){.path = sp_format(error, "%s/" SP_RECORD_FILE, folder)};
    record->file = record->path ? open(record->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (record->file < 0)
        return sp_system_failed("write in", folder, error);
    record->locked = !is_taken(record->file);
    if (!record->locked)
        close(record->file);
    return record->locked && sp_record_read(record, error);
}

void sp_record_close(sp_record *record) {
    if (record->locked) {
        if (lseek(record->file, 0, SEEK_END) == 0)
            unlink(record->path);
        close(record->file);
    }
    free(record->path);
    free(record->names);
    *record = (sp_record){0};
}

bool sp_record_has(const sp_record *record, const char *name) {
    char line[PATH_MAX];
    snprintf(line, sizeof line, "\n%s\n", name);
    return record->names && strstr(record->names, line);
}

bool sp_record_add(const sp_record *record, const char *name, sp_error *error) {
    return (lseek(record->file, 0, SEEK_END) >= 0 && dprintf(record->file, "\n%s\n", name) > 0) ||
           sp_system_failed("write", record->path, error);
}

bool sp_record_read(sp_record *record, sp_error *error) {
    const off_t size = lseek(record->file, 0, SEEK_END);
    free(record->names);
    record->names = size >= 0 ? sp_allocate(size + 1, 1, error) : NULL;
    if (record->names && pread(record->file, record->names, size, 0) == size)
        return true;
    sp_system_failed("read", record->path, error);
    return false;
}

bool sp_record_forget_earlier(sp_record *record, sp_error *error) {
    const size_t earlier = strlen(record->names);
    if (!sp_record_read(record, error))
        return false;
    const off_t kept = (off_t)(strlen(record->names) - earlier);
    memmove(record->names, record->names + earlier, kept + 1);
    return (pwrite(record->file, record->names, kept, 0) == kept && ftruncate(record->file, kept) == 0) ||
           sp_system_failed("write", record->path, error);
}

void sp_record_retract(sp_record *record, const char *name) {
    char line[PATH_MAX];
    const off_t length = snprintf(line, sizeof line, "\n%s\n", name);
    const off_t rest = sp_record_read(record, &(sp_error){0}) ? (off_t)strlen(record->names) - length : -1;
    if (rest >= 0 && strcmp(record->names + rest, line) == 0 && ftruncate(record->file, rest) == 0)
        record->names[rest] = '\0';
}
