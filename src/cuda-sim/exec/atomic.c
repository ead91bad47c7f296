#include "cuda-sim/exec/atomic.h"

#include "cuda-sim/exec/access_log.h"
#include "cuda-sim/exec/arithmetic/float_format.h"
#include "cuda-sim/exec/register_bytes.h"

#include <math.h>

static float flushed(float value, bool flushes) {
    return flushes && fpclassify(value) == FP_SUBNORMAL ? copysignf(0, value) : value;
}

// Only global memory's adder flushes subnormals.
static uint64_t add_f32(uint32_t a_bits, uint32_t b_bits, bool flushes) {
    float a, b;
    memcpy(&a, &a_bits, sizeof a);
    memcpy(&b, &b_bits, sizeof b);
    float sum = flushed(flushed(a, flushes) + flushed(b, flushes), flushes);
    memcpy(&a_bits, &sum, sizeof sum);
    return isnan(sum) ? INT32_MAX : a_bits;
}

static uint64_t add_f64(uint64_t a_bits, uint64_t b_bits) {
    double a, b;
    memcpy(&a, &a_bits, sizeof a);
    memcpy(&b, &b_bits, sizeof b);
    a += b;
    memcpy(&a_bits, &a, sizeof a);
    return a_bits;
}

// f16 and bf16, single or packed.
static uint64_t add_narrow(PtxType type, uint64_t a, uint64_t b) {
    const FloatFormat *format = float_format(type);
    uint64_t packed = 0;
    for (unsigned at = 0; at < ptx_types[type].bytes * 8; at += float_width(format)) {
        double sum =
            sum_for_narrowing(float_to_double(format, a >> at), float_to_double(format, b >> at));
        packed |= float_from_double(format, sum, ROUND_NEAREST_EVEN) << at;
    }
    return packed;
}

ALWAYS_INLINE uint64_t combine(const Instruction *instruction, PtxSpace space, uint64_t old,
                               uint64_t operand, uint64_t replacement, size_t size) {
    if (has_modifier(instruction, MOD_add))
        return instruction->type == TYPE_f32          ? add_f32(old, operand, space == SPACE_GLOBAL)
               : instruction->type == TYPE_f64        ? add_f64(old, operand)
               : has_modifier(instruction, MOD_noftz) ? add_narrow(instruction->type, old, operand)
                                                      : old + operand;
    if (has_modifier(instruction, MOD_cas)) return old == operand ? replacement : old;
    if (has_modifier(instruction, MOD_exch)) return operand;
    if (has_modifier(instruction, MOD_and)) return old & operand;
    if (has_modifier(instruction, MOD_or)) return old | operand;
    if (has_modifier(instruction, MOD_xor)) return old ^ operand;
    if (has_modifier(instruction, MOD_inc)) return old >= operand ? 0 : old + 1;
    if (has_modifier(instruction, MOD_dec)) return old == 0 || old > operand ? operand : old - 1;
    uint64_t sign =
        ptx_types[instruction->type].class == CLASS_SIGNED ? single_bit(size * 8 - 1) : 0;
    return ((old ^ sign) < (operand ^ sign)) == has_modifier(instruction, MOD_min) ? old : operand;
}

ALWAYS_INLINE void apply_sized(const Instruction *shared_instruction, const Span *span,
                               LaneBytes *data, const LaneBytes *replacements, size_t size) {
    // A copy that no store can alias, so that the choice of operation leaves the loop.
    const Instruction instruction = *shared_instruction;
    bool swaps = has_modifier(&instruction, MOD_cas);
    FOR_EACH_BIT (lane, span->lanes) {
        uint8_t *place = span->host + span->offsets[lane];
        uint64_t old = 0, operand = 0, replacement = 0;
        memcpy(&old, place, size);
        memcpy(&operand, data->bytes + lane * size, size);
        if (swaps) memcpy(&replacement, replacements->bytes + lane * size, size);
        uint64_t updated = combine(&instruction, span->space, old, operand, replacement, size);
        memcpy(place, &updated, size);
        memcpy(data->bytes + lane * size, &old, size);
    }
}

void atomic_apply(const Instruction *instruction, const Span *span, LaneBytes *data,
                  const LaneBytes *replacements) {
    if (instruction->access_bytes == 4)
        apply_sized(instruction, span, data, replacements, 4);
    else if (instruction->access_bytes == 8)
        apply_sized(instruction, span, data, replacements, 8);
    else
        apply_sized(instruction, span, data, replacements, 2);
}

DEFINE_HANDLER(atomic) {
    AccessLog *log = warp->executor->log;
    const Operand *sources = instruction->operands + instruction->result_count + 1;
    warp->has_polled |= instruction->result_count > 0;
    for (const Span *span; lanes; lanes &= ~span->lanes) {
        span = next_span(warp, instruction, instruction->space, lanes);
        if (!span) return;
        if (span->space == SPACE_LOCAL) {
            warp_fault(warp, instruction, lowest_bit(lanes), FAULT_ILLEGAL_ADDRESS,
                       "atomic on local memory");
            return;
        }
        bool is_logged = span->space == SPACE_GLOBAL && log;
        LoggedAccess now, *access = is_logged ? access_log_add(log, warp, instruction, span) : &now;
        bytes_from_sources(warp, instruction, sources, &access->data);
        if (has_modifier(instruction, MOD_cas))
            bytes_from_sources(warp, instruction, sources + 1, &access->replacements);
        if (is_logged) continue;
        atomic_apply(instruction, span, &now.data, &now.replacements);
        results_from_bytes(warp->banks[BANK_REGISTER], instruction, &now.data, span->lanes);
    }
}

#define WHERE " [cta|gpu|sys] [global|shared|shared::cta] [L2::cache_hint] "
#define ATOM "atom [relaxed|acquire|release|acq_rel]" WHERE
#define RED "red [relaxed|release]" WHERE

const Opcode atomic_opcodes[] = {
    {ATOM "add u32|s32|u64|f32|f64", "=t m t l?", "m", HANDLER(atomic), KIND_ATOMIC},
    {ATOM "add noftz f16|f16x2", "=t m t l?", "m", HANDLER(atomic), KIND_ATOMIC},
    {ATOM "add noftz bf16|bf16x2", "=t m t l?", "m", HANDLER(atomic), KIND_ATOMIC, 90},
    {ATOM "min|max u32|s32|u64|s64", "=t m t l?", "m", HANDLER(atomic), KIND_ATOMIC},
    {ATOM "inc|dec u32", "=t m t l?", "m", HANDLER(atomic), KIND_ATOMIC},
    {ATOM "and|or|xor|exch b32|b64", "=t m t l?", "m", HANDLER(atomic), KIND_ATOMIC},
    {ATOM "cas b16|b32|b64", "=t m t t", "m", HANDLER(atomic), KIND_ATOMIC},
    {RED "add u32|s32|u64|f32|f64", "m t l?", "m", HANDLER(atomic), KIND_ATOMIC},
    {RED "add noftz f16|f16x2", "m t l?", "m", HANDLER(atomic), KIND_ATOMIC},
    {RED "add noftz bf16|bf16x2", "m t l?", "m", HANDLER(atomic), KIND_ATOMIC, 90},
    {RED "min|max u32|s32|u64|s64", "m t l?", "m", HANDLER(atomic), KIND_ATOMIC},
    {RED "inc|dec u32", "m t l?", "m", HANDLER(atomic), KIND_ATOMIC},
    {RED "and|or|xor b32|b64", "m t l?", "m", HANDLER(atomic), KIND_ATOMIC},
    {0},
};
