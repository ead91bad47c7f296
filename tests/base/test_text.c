#include "base/text.h"
#include "support/unit.h"

#include <stdlib.h>

static void check_printable(const char *text, size_t most, const char *expected) {
    char *shown = text_printable(text, most);
    CHECK_STRING(shown, expected);
    free(shown);
}

// The edges of table 3-7 of the Unicode standard.
TEST(only_well_formed_utf8_has_a_length) {
    CHECK_EQUAL(utf8_character_bytes("\x7f"), 1);
    CHECK_EQUAL(utf8_character_bytes("\xc2\x80"), 2);
    CHECK_EQUAL(utf8_character_bytes("\xe0\xa0\x80"), 3);
    CHECK_EQUAL(utf8_character_bytes("\xed\x9f\xbf"), 3);
    CHECK_EQUAL(utf8_character_bytes("\xf0\x90\x80\x80"), 4);
    CHECK_EQUAL(utf8_character_bytes("\xf4\x8f\xbf\xbf"), 4);
    const char *ill_formed[] = {"\x80",     "\xc1\xbf",         "\xe0\x9f\xbf",     "\xed\xa0\x80",
                                "\xe2\x82", "\xf0\x8f\xbf\xbf", "\xf4\x90\x80\x80", "\xff",
                                NULL};
    for (const char **text = ill_formed; *text; text++)
        CHECK_EQUAL(utf8_character_bytes(*text), 0);
}

TEST(printable_text_has_no_controls) {
    check_printable("a\033[2J\n\x7f\xc2\x9b\xe9 é", 99, "a?[2J???? é");
}

TEST(printable_text_is_cut_between_characters) {
    check_printable("ééééé", 5, "ééééé");
    check_printable("éééééé", 5, "éé...");
    check_printable("abcd", 3, "...");
}
