// The private temporary folder through which `warpsim run` and the libraries that it preloads talk,
// so that a program's environment gains nothing but the loader's variables. The libraries are
// loaded through links in the folder, which is how they find it.
#pragma once

#include "base/vector.h"
#include "runtime/run_options.h"

// The file that the command writes first.
#define RUN_FOLDER_OPTIONS "options"
// Any process creates this file to say that warpsim could not do its job.
#define RUN_FOLDER_FAILURE_MARK "failed"

typedef VECTOR(char *) Paths;

// The command's side.

// The folder's path is fit for the loader's variables. run_folder_remove frees it.
char *run_folder_create(Error *error);
void run_folder_remove(char *folder);

// `options->trace_path` must be absolute. With `replace_trace`, the first trace overwrites it.
bool run_folder_write_options(const char *folder, const RunOptions *options, bool replace_trace,
                              Error *error);
bool run_folder_has_failure(const char *folder);
// In the order of their creation. The caller frees each, and the vector.
Paths run_folder_traces(const char *folder);

// A simulating process's side.

// What the options point to is never freed. They have no trace descriptor.
bool run_folder_read_options(const char *folder, RunOptions *options, Error *error);
// Creates this process's trace, at or beside `wanted`, and lists it. Returns -1 on failure.
int run_folder_create_trace(const char *folder, const char *wanted, Error *error);
