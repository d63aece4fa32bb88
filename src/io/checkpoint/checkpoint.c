#include "io/checkpoint/checkpoint.h"

#include "base/hash.h"
#include "formats/file.h"

#include <limits.h>
#include <string.h>
#include <zlib.h>

#define MAGIC "SPINPASS"
enum { FORMAT = 2, WORD = sizeof(uint64_t) };

bool sp_checkpoint_write(const char *path, uint64_t fingerprint, sp_run_stage stage, sp_transfer *transfer, void *work,
                         sp_error *error) {
    sp_file file;
    if (!sp_file_create(&file, NULL, path, error))
        return false;
    sp_archive archive = {file.stream, json_object(), .error = error};
    const sp_checkpoint_header header = {MAGIC, FORMAT, SPINPASS_VERSION, fingerprint, stage};
    sp_archive_append(&archive, &header, sizeof header);
    if (stage != SP_RUN_FINISHED)
        transfer((sp_place){.archive = &archive}, work);
    sp_archive_write_index(&archive);
    fwrite(&archive.checksum, WORD, 1, file.stream);
    file.durable = true;
    return sp_file_commit(&file, error);
}

// The file's last word is the checksum of all before it.
static bool is_whole(sp_archive *archive, uint64_t format) {
    uint64_t sum = format == 1 ? SP_HASH_START : 0, found = 0;
    unsigned char chunk[1 << 16];
    archive->size = fseek(archive->stream, -WORD, SEEK_END) == 0 ? ftell(archive->stream) : 0;
    fseek(archive->stream, 0, SEEK_SET);
    for (size_t left = archive->size, size = 1; left > 0 && size > 0 && sp_goes_on(archive->error); left -= size) {
        size = fread(chunk, 1, left < sizeof chunk ? left : sizeof chunk, archive->stream);
        sum = format == 1 ? sp_hash(sum, chunk, size) : crc32_z(sum, chunk, size);
    }
    return fread(&found, WORD, 1, archive->stream) == 1 && found == sum;
}

static bool is_sound(sp_checkpoint *checkpoint, bool holds) {
    return sp_require((sp_place){.archive = &checkpoint->archive}, holds) ||
           sp_fail(checkpoint->archive.error, SPINPASS_BAD_INPUT,
                   "%s is damaged; start again with --force in place of --resume. If the folder has images, "
                   "path.from can take them as the first guess",
                   checkpoint->path);
}

bool sp_checkpoint_open(sp_checkpoint *checkpoint, const char *path, uint64_t fingerprint, const sp_problem *problem,
                        sp_error *error) {
    *checkpoint = (sp_checkpoint){path, .archive = {fopen(path, "rbe"), .reading = true, .error = error}};
    sp_checkpoint_header *header = &checkpoint->header;
    sp_archive *archive = &checkpoint->archive;
    if (!archive->stream)
        return sp_system_failed("read", path, error);
    if (!is_sound(checkpoint, fread(header, sizeof *header, 1, archive->stream) == 1 &&
                                  memcmp(header->magic, MAGIC, sizeof header->magic) == 0))
        return false;
    if (header->format > FORMAT)
        return sp_fail(error, SPINPASS_BAD_INPUT, "%s has a newer format; resume it with spinpass %.32s or later", path,
                       header->version);
    if (!is_sound(checkpoint, is_whole(archive, header->format) && header->stage <= SP_RUN_FINISHED))
        return false;
    if (header->fingerprint != fingerprint)
        return sp_fail(error, SPINPASS_BAD_INPUT,
                       "the command or the problem has changed since %s was written, and only a run's "
                       "path.max_iterations may; resume with the same command, config, files and --set, or replace "
                       "the folder's results with --force in place of --resume",
                       path);
    if (header->format == 1)
        sp_checkpoint_migrate(checkpoint, problem);
    else
        sp_archive_read_index(archive);
    return is_sound(checkpoint, true);
}

void sp_checkpoint_close(sp_checkpoint *checkpoint) {
    if (checkpoint->archive.stream)
        fclose(checkpoint->archive.stream);
    json_decref(checkpoint->archive.index);
    checkpoint->archive = (sp_archive){0};
}

bool sp_checkpoint_read_part(sp_checkpoint *checkpoint, sp_transfer *transfer, void *work) {
    transfer((sp_place){.archive = &checkpoint->archive}, work);
    return is_sound(checkpoint, true);
}

bool sp_checkpoint_read(sp_checkpoint *checkpoint, sp_transfer *transfer, void *work) {
    const bool sound = sp_checkpoint_read_part(checkpoint, transfer, work);
    sp_checkpoint_close(checkpoint);
    return sound;
}

sp_checkpoint_header sp_checkpoint_peek(const char *folder, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    sp_checkpoint_header header = {0};
    sp_file_peek(path, &header, sizeof header);
    return header;
}
