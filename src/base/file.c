#include "base/file.h"

#include "base/alloc.h"
#include "base/bits.h"
#include "base/vector.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

char *file_read(const char *path, size_t *size, Error *error) {
    FILE *file = fopen(path, "rbe");
    VECTOR(char) bytes = {0};
    while (file && !feof(file) && !ferror(file)) {
        vector_reserve(&bytes, bytes.count + 64 * KIB);
        bytes.count += fread(bytes.items + bytes.count, 1, bytes.capacity - bytes.count - 1, file);
    }
    if (!file || ferror(file)) {
        error_set(error, "cannot read %s: %s", path, strerror(errno));
        vector_free(&bytes);
    } else {
        *size = bytes.count;
        vector_push(&bytes, '\0');
    }
    if (file) fclose(file);
    return bytes.items;
}

char *file_path_beside(const char *origin, const char *path) {
    const char *slash = strrchr(origin, '/');
    if (path[0] == '/' || !slash) return xstrdup(path);
    return xasprintf("%.*s/%s", (int)(slash - origin), origin, path);
}
