// Text from outside (names, arguments, keys), made fit to store or to show.
#pragma once

#include "base/alloc.h"

#define UTF8_REPLACEMENT "\xef\xbf\xbd"

// The length of the well-formed UTF-8 character that starts at `text`, or 0 if none does.
size_t utf8_character_bytes(const char *text);

// A copy that is safe on a terminal: '?' stands for each control character and stray byte, and
// "..." for whatever would pass `most_characters` (at least 3). The caller frees it.
NEVER_NULL char *text_printable(const char *text, size_t most_characters);
