// Moves a memory instruction's data between registers and the order that it has in memory.
#pragma once

#include "cuda-sim/exec/span.h"

// Spreads `stride`-byte values over a register, extending them as their type asks.
ALWAYS_INLINE void unpack_element(uint32_t *rows, unsigned row_count, const uint8_t *from,
                                  size_t stride, PtxType type, LaneMask lanes) {
    unsigned bytes = ptx_types[type].bytes;
    bool is_signed = ptx_types[type].class == CLASS_SIGNED;
    uint32_t low[WARP_SIZE], high[WARP_SIZE];
    if (bytes >= 4) {
        FOR_EACH_LANE (lane)
            memcpy(&low[lane], from + lane * stride, 4);
    } else {
        uint32_t sign = is_signed ? 1u << (bytes * 8 - 1) : 0;
        FOR_EACH_LANE (lane) {
            const uint8_t *value = from + lane * stride;
            low[lane] = ((bytes == 1 ? value[0] : value[0] | value[1] << 8) ^ sign) - sign;
        }
    }
    write_row(rows, low, lanes);
    if (row_count == 1) return;
    if (bytes == 8) {
        FOR_EACH_LANE (lane)
            memcpy(&high[lane], from + lane * stride + 4, 4);
    } else {
        FOR_EACH_LANE (lane)
            high[lane] = is_signed ? -(low[lane] >> 31) : 0;
    }
    write_row(rows + WARP_SIZE, high, lanes);
}

ALWAYS_INLINE void results_from_bytes_sized(uint32_t *registers, const Instruction *instruction,
                                            const LaneBytes *data, LaneMask lanes, size_t size) {
    unsigned element_bytes = ptx_types[instruction->type].bytes;
    for (size_t i = 0; i < instruction->result_count; i++) {
        Operand result = instruction->operands[i];
        unpack_element(registers + result.index, result.rows, data->bytes + i * element_bytes, size,
                       instruction->type, lanes);
    }
}

// `registers` is the frame that the instruction ran in.
ALWAYS_INLINE void results_from_bytes(uint32_t *registers, const Instruction *instruction,
                                      const LaneBytes *data, LaneMask lanes) {
    WITH_CONSTANT_SIZE(instruction->access_bytes, results_from_bytes_sized, registers, instruction,
                       data, lanes);
}

ALWAYS_INLINE void bytes_from_sources_sized(const Warp *warp, const Operand *sources, PtxType type,
                                            LaneBytes *data, size_t size) {
    size_t element_bytes = ptx_types[type].bytes;
    for (size_t at = 0; at < size; at += element_bytes) {
        const uint32_t *rows = operand_row(warp, *sources++);
        uint8_t *to = data->bytes + at;
        if (size < 4 || element_bytes < 4) {
            FOR_EACH_LANE (lane) {
                to[lane * size] = (uint8_t)rows[lane];
                if (element_bytes == 2) to[lane * size + 1] = (uint8_t)(rows[lane] >> 8);
            }
            continue;
        }
        for (size_t row = 0; row < element_bytes / 4; row++)
            FOR_EACH_LANE (lane)
                memcpy(to + lane * size + row * 4, &rows[row * WARP_SIZE + lane], 4);
    }
}

// Packs as many of `sources` as one access holds.
ALWAYS_INLINE void bytes_from_sources(const Warp *warp, const Instruction *instruction,
                                      const Operand *sources, LaneBytes *data) {
    WITH_CONSTANT_SIZE(instruction->access_bytes, bytes_from_sources_sized, warp, sources,
                       instruction->type, data);
}
