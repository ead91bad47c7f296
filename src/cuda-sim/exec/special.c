#include "cuda-sim/exec/special.h"

#include "cuda-sim/exec/block.h"
#include "cuda-sim/exec/handler.h"

#include <stddef.h>

enum { LANES_BELOW = 1, LANE_ITSELF = 2, LANES_ABOVE = 4 };

DEFINE_HANDLER(thread_index) {
    write_row(operand_row(warp, instruction->operands[0]),
              grid_thread_index(warp->block->grid, warp->index, instruction->offset), lanes);
}

DEFINE_HANDLER(block_index) {
    write_uniform(warp, instruction->operands[0], warp->block->index[instruction->offset], lanes);
}

DEFINE_HANDLER(lane_index) {
    uint32_t values[WARP_SIZE];
    FOR_EACH_LANE (lane)
        values[lane] = lane;
    write_row(operand_row(warp, instruction->operands[0]), values, lanes);
}

DEFINE_HANDLER(lane_mask) {
    uint32_t values[WARP_SIZE];
    FOR_EACH_LANE (lane) {
        LaneMask itself = lane_bit[lane], below = itself - 1;
        values[lane] = (instruction->offset & LANES_BELOW ? below : 0) |
                       (instruction->offset & LANE_ITSELF ? itself : 0) |
                       (instruction->offset & LANES_ABOVE ? ~(below | itself) : 0);
    }
    write_row(operand_row(warp, instruction->operands[0]), values, lanes);
}

DEFINE_HANDLER(warp_index) {
    write_uniform(warp, instruction->operands[0], warp->slot, lanes);
}

DEFINE_HANDLER(sm_index) {
    write_uniform(warp, instruction->operands[0], warp->executor->sm_index, lanes);
}

static uint64_t clock_now(const Warp *warp) {
    return warp->executor->cycle + warp->block->grid->clock_offset;
}

DEFINE_HANDLER(clock_cycles) {
    warp->has_polled = true;
    write_uniform(warp, instruction->operands[0], clock_now(warp) >> instruction->offset, lanes);
}

DEFINE_HANDLER(clock_nanoseconds) {
    warp->has_polled = true;
    uint64_t nanoseconds = clock_now(warp) * 1000 / warp->block->grid->clock_mhz;
    write_uniform(warp, instruction->operands[0], nanoseconds >> instruction->offset, lanes);
}

#define READER(name, slots, kind) (&(const Opcode){"mov", "", slots, HANDLER(name), kind})
#define FIXED(member) offsetof(LaunchConstants, member)

const SpecialRegister special_registers[] = {
    {"%tid.x", 4, 0, READER(thread_index, "r", KIND_COMPUTE)},
    {"%tid.y", 4, 1, READER(thread_index, "r", KIND_COMPUTE)},
    {"%tid.z", 4, 2, READER(thread_index, "r", KIND_COMPUTE)},
    {"%ctaid.x", 4, 0, READER(block_index, "r", KIND_COMPUTE)},
    {"%ctaid.y", 4, 1, READER(block_index, "r", KIND_COMPUTE)},
    {"%ctaid.z", 4, 2, READER(block_index, "r", KIND_COMPUTE)},
    {"%ntid.x", 4, FIXED(block[0])},
    {"%ntid.y", 4, FIXED(block[1])},
    {"%ntid.z", 4, FIXED(block[2])},
    {"%nctaid.x", 4, FIXED(grid[0])},
    {"%nctaid.y", 4, FIXED(grid[1])},
    {"%nctaid.z", 4, FIXED(grid[2])},
    {"%laneid", 4, 0, READER(lane_index, "r", KIND_COMPUTE)},
    {"%lanemask_eq", 4, LANE_ITSELF, READER(lane_mask, "r", KIND_COMPUTE)},
    {"%lanemask_lt", 4, LANES_BELOW, READER(lane_mask, "r", KIND_COMPUTE)},
    {"%lanemask_le", 4, LANES_BELOW | LANE_ITSELF, READER(lane_mask, "r", KIND_COMPUTE)},
    {"%lanemask_gt", 4, LANES_ABOVE, READER(lane_mask, "r", KIND_COMPUTE)},
    {"%lanemask_ge", 4, LANES_ABOVE | LANE_ITSELF, READER(lane_mask, "r", KIND_COMPUTE)},
    {"%warpid", 4, 0, READER(warp_index, "r", KIND_COMPUTE)},
    {"%nwarpid", 4, FIXED(warps_per_sm)},
    {"%smid", 4, 0, READER(sm_index, "r", KIND_COMPUTE)},
    {"%nsmid", 4, FIXED(sm_count)},
    {"%gridid", 8, FIXED(launch)},
    {"%dynamic_smem_size", 4, FIXED(dynamic_shared_bytes)},
    {"%clock", 4, 0, READER(clock_cycles, "i", KIND_CLOCK)},
    {"%clock_hi", 4, 32, READER(clock_cycles, "i", KIND_CLOCK)},
    {"%clock64", 8, 0, READER(clock_cycles, "i", KIND_CLOCK)},
    {"%globaltimer", 8, 0, READER(clock_nanoseconds, "r", KIND_CLOCK)},
    {"%globaltimer_lo", 4, 0, READER(clock_nanoseconds, "r", KIND_CLOCK)},
    {"%globaltimer_hi", 4, 32, READER(clock_nanoseconds, "r", KIND_CLOCK)},
    {0},
};
