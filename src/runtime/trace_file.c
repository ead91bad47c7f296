#include "runtime/trace_file.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

static char *numbered_path(const char *wanted, unsigned number) {
    if (number == 1) return xstrdup(wanted);
    size_t stem = strlen(wanted), suffix = strlen(TRACE_SUFFIX);
    if (stem > suffix && strcmp(wanted + stem - suffix, TRACE_SUFFIX) == 0) stem -= suffix;
    return xasprintf("%.*s.%u" TRACE_SUFFIX, (int)stem, wanted, number);
}

int trace_file_create(const char *wanted, bool replace, char **path, Error *error) {
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (replace ? O_TRUNC : O_EXCL);
    for (unsigned number = 1;; number++) {
        *path = numbered_path(wanted, number);
        int descriptor = open(*path, flags, 0666), cause = errno;
        if (descriptor >= 0) return descriptor;
        error_set(error, "cannot write the trace %s: %s", *path, strerror(cause));
        free(*path);
        *path = NULL;
        if (cause != EEXIST) return -1;
    }
}
