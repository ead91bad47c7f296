#include "cuda-sim/exec/code_map.h"

#define MAX_INSTRUCTIONS (1u << 23)
#define MAX_LITERAL_ROWS (1u << 19)
#define ROW_BYTES (WARP_SIZE * sizeof(uint32_t))

bool code_map_init(CodeMap *map, Error *error) {
    *map = (CodeMap){0};
    if (!reservation_init(&map->instruction_space, MAX_INSTRUCTIONS * sizeof(Instruction), error) ||
        !reservation_init(&map->literal_space, MAX_LITERAL_ROWS * ROW_BYTES, error)) {
        code_map_free(map);
        return false;
    }
    map->instructions = map->instruction_space.start;
    map->literals = map->literal_space.start;
    return true;
}

void code_map_free(CodeMap *map) {
    reservation_free(&map->instruction_space);
    reservation_free(&map->literal_space);
    map_free(&map->literal_rows_by_value);
    arena_free(&map->arena);
}

Instruction *code_map_append(CodeMap *map, size_t count, Error *error) {
    if (!reservation_commit(&map->instruction_space, (map->count + count) * sizeof(Instruction))) {
        error_set(error, "the kernels in use have more than %u machine instructions",
                  MAX_INSTRUCTIONS);
        return NULL;
    }
    map->count += count;
    return map->instructions + map->count - count;
}

bool code_map_literal(CodeMap *map, uint64_t value, unsigned rows, Operand *operand, Error *error) {
    uint32_t words[2] = {(uint32_t)value, (uint32_t)(value >> 32)};
    size_t key_bytes = rows * sizeof(uint32_t);
    uint32_t *row = map_get(&map->literal_rows_by_value, words, key_bytes);
    if (!row) {
        if (!reservation_commit(&map->literal_space, (map->literal_rows + rows) * ROW_BYTES))
            return fail(error, "the kernels in use have more than %u literals", MAX_LITERAL_ROWS);
        row = map->literals + (size_t)map->literal_rows * WARP_SIZE;
        map->literal_rows += rows;
        for (unsigned word = 0; word < rows * WARP_SIZE; word++)
            row[word] = words[word >= WARP_SIZE];
        map_put(&map->literal_rows_by_value, arena_copy(&map->arena, words, 1, key_bytes),
                key_bytes, row);
    }
    *operand = (Operand){(uint32_t)(row - map->literals), BANK_LITERAL, rows};
    return true;
}
