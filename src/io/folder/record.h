// The hidden file .spinpass, which lists what spinpass wrote in a folder, so that nothing else is ever replaced, and
// carries the folder's lock. On an SMB share only the descriptor that holds a lock can read or write its file.
#pragma once

#include "base/error.h"

#define SP_RECORD_FILE ".spinpass"

typedef struct {
    char *path;
    bool locked;
    int file;    // open while it is locked
    char *names; // as they were last read: a name a line, with a newline on either side
} sp_record;

// Creates the record if need be, locks it and reads it. False without an error if another run has it.
// sp_record_close must follow, even after a failure.
bool sp_record_open(sp_record *record, const char *folder, sp_error *error);

// An empty record is removed.
void sp_record_close(sp_record *record);

bool sp_record_has(const sp_record *record, const char *name);

// A name that is added is not among `names` until the record is read again.
bool sp_record_add(const sp_record *record, const char *name, sp_error *error);
bool sp_record_read(sp_record *record, sp_error *error);

// Leaves only the names that were added since it was read. This takes no room on the disk.
bool sp_record_forget_earlier(sp_record *record, sp_error *error);

// Takes back a name, if it is the last.
void sp_record_retract(sp_record *record, const char *name);
