// The .and, .or or .xor with which setp, set and lop3 combine a test and their last operand.
#pragma once

#include "cuda-sim/exec/handler.h"

ALWAYS_INLINE LaneMask combine(const Instruction *instruction, LaneMask test, LaneMask other) {
    if (has_modifier(instruction, MOD_and)) return test & other;
    if (has_modifier(instruction, MOD_or)) return test | other;
    return has_modifier(instruction, MOD_xor) ? test ^ other : test;
}
