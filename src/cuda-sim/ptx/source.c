#include "cuda-sim/ptx/source.h"

#include "base/bits.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool ptx_source_open(PtxSource *source, const char *name, const char *text, size_t length,
                     Error *error) {
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (length >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0) {
        text += mark;
        length -= mark;
    }
    *source = (PtxSource){.name = name, .text = text, .line = 1, .error = error};
    if (length > PTX_MAX_TEXT_BYTES)
        return fail_at(source, ((PtxPosition){1, 1}), "a module may hold at most %d MiB of text",
                       PTX_MAX_TEXT_BYTES >> 20);
    while (length && !text[length - 1])
        length--;
    source->length = strnlen(text, length);
    source->has_inner_nul = source->length < length;
    return true;
}

size_t ptx_source_read(PtxSource *source, char *buffer, size_t capacity) {
    size_t count = min_u64(capacity, source->length - source->buffered);
    memcpy(buffer, source->text + source->buffered, count);
    source->buffered += count;
    return count;
}

void ptx_source_locate_error(const PtxSource *source, PtxPosition position) {
    error_prepend(source->error, "%s:%u:%u: ", source->name, position.line, position.column);
}
