// Every function that the toolkit's own runtime exports. Defining one anywhere in this folder
// implements it; the rest return cudaErrorNotSupported.
#pragma once

typedef void EntryPoint(void);

// NULL if the runtime has no such function.
EntryPoint *entry_point_find(const char *name);

// Returns cudaErrorNotSupported, and makes it the thread's last error. Defined in errors.c, as the
// declarations here cannot meet those of NVIDIA's headers.
int entry_point_unsupported(void);
