// Says what the grammar expected, in words for someone who has never seen the grammar.
#include "base/bits.h"
#include "cuda-sim/ptx/parser.h"

#include <ctype.h>

// Where these tokens may come, the phrase says more than a list of all that may. The first row that
// fits is taken.
static const struct {
    const char *tokens[2], *phrase;
} summaries[] = {
    {{"VERSION_DIRECTIVE"}, "a module to start with its version, such as '.version 8.0',"},
    {{"LOC"}, "an instruction, a label, a declaration or '}'"},
    {{"ENTRY"}, "a directive such as .entry, .func or .global"},
    {{"TARGET"}, "the module's target, such as '.target sm_80',"},
    {{"HEX_FLOAT", "a name"}, "a name or a number"},
    {{"HEX_FLOAT"}, "a number"},
    {{"ATTRIBUTE", "ALIGN"}, "a type or the variable's name"},
    {{"ALIGN"}, "a state space, such as .param or .reg,"},
    {{"SHIFT"}, "the rest of the expression"},
};

static bool is_expected(const char *const *expected, const char *token) {
    while (*expected && strcmp(*expected, token) != 0)
        expected++;
    return *expected != NULL;
}

static void append_expected(Error *error, const char *const *expected) {
    for (size_t i = 0; i < ARRAY_LENGTH(summaries); i++) {
        const char *const *tokens = summaries[i].tokens;
        if (is_expected(expected, tokens[0]) && (!tokens[1] || is_expected(expected, tokens[1]))) {
            error_append(error, "%s", summaries[i].phrase);
            return;
        }
    }
    for (const char *separator = ""; *expected; expected++) {
        if (isupper((unsigned char)**expected)) continue; // a name that only the grammar knows
        error_append(error, "%s%s", separator, *expected);
        separator = " or ";
    }
}

void ptx_report_syntax_error(const PtxSource *source, const char *const *expected) {
    PtxToken found = ptx_source_latest(source);
    error_set(source->error, "expected ");
    append_expected(source->error, expected);
    if (!found.length)
        error_append(source->error, " but the text ends here");
    else if (found.text[0] == '"') // whose bytes may not be fit to print
        error_append(source->error, " but found a string");
    else
        error_append(source->error, " but found '%.*s'", TOKEN_TEXT(found));
    ptx_source_locate_error(source, found.position);
}
