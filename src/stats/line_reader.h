// The lines of a file that may be gzip-compressed, and may have been cut short.
#pragma once

#include "base/vector.h"

#include <zlib.h>

typedef struct LineReader {
    const char *path; // borrowed
    gzFile file;
    VECTOR(char) buffer;
    size_t next; // the first byte of the buffer not yet handed out

    // The current line, without its newline and followed by a NUL. NULL after the last.
    const char *line;
    size_t length, number;
    bool unterminated; // the file ended before the newline
} LineReader;

// Close the reader whether or not this succeeds.
bool line_reader_open(LineReader *reader, const char *path, Error *error);
bool line_reader_advance(LineReader *reader, Error *error);
void line_reader_close(LineReader *reader);
