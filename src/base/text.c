#include "base/text.h"

#include <stdint.h>
#include <string.h>

size_t utf8_character_bytes(const char *text) {
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8) return 0;
    size_t length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least_code[length] || code > 0x10ffff || surrogate ? 0 : length;
}

// C0, DEL and C1, for a well-formed character.
static bool is_control(const char *character) {
    const unsigned char *bytes = (const unsigned char *)character;
    return bytes[0] < 0x20 || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

char *text_printable(const char *text, size_t most_characters) {
    static const char ellipsis[] = "...";
    char *copy = xcalloc(strlen(text) + 1, 1), *end = copy, *cut = copy;
    for (size_t count = 0; *text; count++) {
        if (count + strlen(ellipsis) == most_characters) cut = end;
        if (count == most_characters) {
            memcpy(cut, ellipsis, sizeof ellipsis);
            break;
        }
        size_t length = utf8_character_bytes(text);
        if (length && !is_control(text))
            end = mempcpy(end, text, length);
        else
            *end++ = '?';
        text += length ? length : 1;
    }
    return copy;
}
