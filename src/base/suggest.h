// Finds the known name nearest to a misspelt one.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct Suggestion {
    const char *misspelt; // the only member to set
    const char *nearest;  // NULL until a candidate is close enough to be what was meant
    size_t distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *candidate);

// Appends "; did you mean 'NAME'?" if any candidate was close.
void suggestion_append(const Suggestion *suggestion, Error *error);
