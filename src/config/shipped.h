// The files in configs/, which the build embeds so that warpsim never has to search for them.
#pragma once

typedef struct ShippedGpu {
    const char *name; // the file's, without ".json"
    const char *json;
} ShippedGpu;

// In order of name, and ending with a row of zeros.
extern const ShippedGpu shipped_gpus[];
