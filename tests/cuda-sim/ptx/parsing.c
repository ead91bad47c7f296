#include "cuda-sim/ptx/parsing.h"

#include <string.h>

#define ITEMS_FORMAT PTX_HEADER "%s"
#define BODY_FORMAT                                                                                \
    ".version 9.0 .target sm_90 .global .u32 table[8]; "                                           \
    ".entry k { .reg .b32 %%r<20>; .reg .pred %%p<4>;\n%s\n}"

static PtxModule *latest;

// Parses a copy with no NUL after it, and frees that, so that a sanitiser sees any stray read.
const char *bytes_error(const char *text, size_t length) {
    static Error error;
    char *copy = memcpy(xcalloc(length ? length : 1, 1), text, length);
    ptx_module_free(latest);
    latest = ptx_parse("t.ptx", copy, length, &error);
    free(copy);
    return latest ? "accepted" : error.message;
}

static const char *error_of_new_text(char *text) {
    const char *message = bytes_error(text, strlen(text));
    free(text);
    return message;
}

const char *items_error(const char *items) {
    return error_of_new_text(xasprintf(ITEMS_FORMAT, items));
}

const char *body_error(const char *body) {
    return error_of_new_text(xasprintf(BODY_FORMAT, body));
}

static const PtxModule *require_accepted(const char *message) {
    CHECK_STRING(message, "accepted");
    REQUIRE(latest);
    return latest;
}

const PtxModule *parse_bytes(const char *text, size_t length) {
    return require_accepted(bytes_error(text, length));
}

const PtxModule *parse_items(const char *items) {
    return require_accepted(items_error(items));
}

const PtxFunction *parse_body(const char *body) {
    return ptx_find_function(require_accepted(body_error(body)), "k");
}
