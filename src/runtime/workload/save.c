#include "runtime/workload/save.h"

#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool are_one_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

// The files need not exist yet.
static bool lead_to_one_file(const char *a, const char *b) {
    char *a_folder = file_path_beside(a, "."), *b_folder = file_path_beside(b, ".");
    bool same = are_one_file(a, b) ||
                (strcmp(basename(a), basename(b)) == 0 && are_one_file(a_folder, b_folder));
    free(a_folder);
    free(b_folder);
    return same;
}

// NULL if the file can be written.
static const char *why_not_writable(const char *path) {
    struct stat file;
    if (stat(path, &file) == 0) {
        if (S_ISDIR(file.st_mode)) return "it is a folder";
        return access(path, W_OK) == 0 ? NULL : strerror(errno);
    }
    if (errno != ENOENT) return strerror(errno);
    char *folder = file_path_beside(path, ".");
    const char *obstacle = access(folder, W_OK) == 0 ? NULL : strerror(errno);
    free(folder);
    return obstacle;
}

static const char *why_not_saved(const Workload *workload, const WorkloadSave *save,
                                 const char *trace_path) {
    FOR_EACH (input, &workload->reader.inputs)
        if (are_one_file(save->path, *input)) return "this run reads it";
    if (lead_to_one_file(save->path, trace_path)) return "the trace goes there";
    for (const WorkloadSave *earlier = workload->saves.items; earlier < save; earlier++)
        if (lead_to_one_file(save->path, earlier->path)) return "an earlier save goes there";
    return why_not_writable(save->path);
}

bool workload_check_saves(const Workload *workload, const char *trace_path, Error *error) {
    FOR_EACH (save, &workload->saves) {
        const char *obstacle = why_not_saved(workload, save, trace_path);
        if (obstacle)
            return fail(error, "%s: %s: cannot write %s: %s", workload->reader.path, save->what,
                        save->path, obstacle);
    }
    return true;
}

bool workload_save(const Workload *workload, Error *error) {
    FOR_EACH (save, &workload->saves) {
        uint64_t bytes = workload_buffer_bytes(save->buffer);
        FILE *file = fopen(save->path, "wbe");
        bool written = file && fwrite((void *)save->buffer->address, 1, bytes, file) == bytes;
        if (file && fclose(file) != 0) written = false;
        if (!written)
            return fail(error, "%s: cannot write %s: %s", save->what, save->path, strerror(errno));
    }
    return true;
}
