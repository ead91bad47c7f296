// The forms of mov that its operands choose, not its spelling.
#pragma once

#include "cuda-sim/exec/opcode.h"

extern const Opcode pack_opcode;   // mov.b64 whole, {low, high}
extern const Opcode unpack_opcode; // mov.b64 {low, high}, whole
