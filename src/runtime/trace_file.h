// Gives a trace its file.
#pragma once

#include "base/error.h"

#define TRACE_SUFFIX ".jsonl.gz"

// Opens `wanted` for writing. Unless `replace`, an existing file is left alone and the first free
// name of NAME.2.jsonl.gz, NAME.3.jsonl.gz and so on is taken. Returns the descriptor, with the
// name in `path` for the caller to free(), or -1.
int trace_file_create(const char *wanted, bool replace, char **path, Error *error);
