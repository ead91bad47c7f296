#include "base/suggest.h"

#include "base/bits.h"

#include <ctype.h>
#include <string.h>

#define LONGEST_NAME 128

// Edits that turn one string into the other, ignoring case. Swapping two neighbours is one edit.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            row[j] = min_u64(above[j - 1] + differ, min_u64(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = min_u64(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void suggestion_consider(Suggestion *suggestion, const char *candidate) {
    size_t length = strlen(suggestion->misspelt), candidate_length = strlen(candidate);
    if (length > LONGEST_NAME || candidate_length > LONGEST_NAME) return;
    size_t distance = edit_distance(suggestion->misspelt, length, candidate, candidate_length);
    // A forgotten ending, such as a key's unit, is one slip however long it is.
    if (distance > 1 && length > 2 && strncasecmp(suggestion->misspelt, candidate, length) == 0)
        distance = 1;
    if (distance > max_u64(length, candidate_length) / 2) return;
    if (suggestion->nearest && distance >= suggestion->distance) return;
    suggestion->nearest = candidate;
    suggestion->distance = distance;
}

void suggestion_append(const Suggestion *suggestion, Error *error) {
    if (suggestion->nearest) error_append(error, "; did you mean '%s'?", suggestion->nearest);
}
