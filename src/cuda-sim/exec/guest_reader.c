#include "cuda-sim/exec/guest_reader.h"

#include "cuda-sim/exec/access_log.h"

static bool read_byte(const GuestReader *reader, uint64_t address, uint8_t *byte) {
    Warp *warp = reader->warp;
    Span span = {.space = generic_space(address)};
    Region region = find_region(warp, address, generic_window(span.space), &span);
    uint64_t offset = address - region.origin;
    if (offset >= region.bytes) {
        Error *report = warp_fault(warp, reader->instruction, reader->lane, FAULT_ILLEGAL_ADDRESS,
                                   "out-of-bounds %s read", ptx_space_names[span.space]);
        fault_describe_address(report, warp, span.space, address - generic_window(span.space));
        return false;
    }
    if (span.space == SPACE_LOCAL) offset += reader->lane * region.bytes;
    const AccessLog *log = warp->executor->log;
    *byte = log ? access_log_peek(log, span.host + offset) : span.host[offset];
    return true;
}

bool guest_read(const GuestReader *reader, uint64_t address, void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!read_byte(reader, address + i, (uint8_t *)bytes + i)) return false;
    return true;
}

char *guest_read_string(const GuestReader *reader, uint64_t address, size_t most_bytes) {
    VECTOR(char) text = {0};
    for (uint8_t byte; text.count < most_bytes; vector_push(&text, (char)byte)) {
        if (!read_byte(reader, address + text.count, &byte)) {
            vector_free(&text);
            return NULL;
        }
        if (!byte) break;
    }
    vector_push(&text, '\0');
    return text.items;
}
