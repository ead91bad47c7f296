// Fuses a multiply with the add or subtract that alone uses it, where neither names a rounding. The
// real compiler does, so this is part of what a kernel computes.
#include "cuda-sim/lower/fusion.h"
#include "cuda-sim/lower/passes.h"

static const char *const fused_spellings[TYPE_COUNT] = {
    [TYPE_f32] = "fma.rn.f32",     [TYPE_f64] = "fma.rn.f64",   [TYPE_f16] = "fma.rn.f16",
    [TYPE_f16x2] = "fma.rn.f16x2", [TYPE_bf16] = "fma.rn.bf16", [TYPE_bf16x2] = "fma.rn.bf16x2",
};

static bool may_contract(const Op *op) {
    return fused_spellings[op->opcode.type] && !op_has(op, MOD_rn) && !op_has(op, MOD_rz) &&
           !op_has(op, MOD_rm) && !op_has(op, MOD_rp);
}

static bool contract(Lowering *lowering, const Fusion *fusion, Op *sum, unsigned side) {
    Op *product = fusion_producer(fusion, sum->operands[side]);
    if (!product || !op_is(product, "mul") || !may_contract(product) || op_has(product, MOD_sat) ||
        product->opcode.type != sum->opcode.type ||
        op_has(product, MOD_ftz) != op_has(sum, MOD_ftz) ||
        !is_read_once(fusion->function, sum->operands[side]))
        return false;
    Modifiers modifiers = sum->opcode.modifiers;
    modifiers_add(&modifiers, MOD_rn);
    if (op_is(sum, "sub"))
        modifiers_add(&modifiers, side == 1 ? MOD_negate_addend : MOD_negate_product);
    Value operands[] = {sum->operands[0], product->operands[1], product->operands[2],
                        sum->operands[3 - side]};
    ir_rewrite(lowering, sum, fused_spellings[sum->opcode.type], 1, operands,
               ARRAY_LENGTH(operands));
    sum->opcode.modifiers = modifiers;
    product->is_removed = true;
    return true;
}

void contract_multiply_adds(Lowering *lowering, Function *function) {
    if (lowering->lowerer->module->is_debug) return;
    Fusion fusion = fusion_start(lowering, function);
    FOR_EACH (op, &function->ops) {
        bool is_sum = (op_is(op, "add") || op_is(op, "sub")) && may_contract(op);
        if (is_sum && !contract(lowering, &fusion, op, 1)) contract(lowering, &fusion, op, 2);
        fusion_advance(&fusion);
    }
}
