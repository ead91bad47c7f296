// The special registers.
#pragma once

#include "cuda-sim/exec/opcode.h"

typedef struct SpecialRegister {
    const char *name;
    unsigned bytes, detail;
    // The instruction that reads it, with `detail` as its offset. NULL for one that the launch
    // fixes, which lies `detail` bytes into the constant bank.
    const Opcode *reader;
} SpecialRegister;

// Ends with an empty row.
extern const SpecialRegister special_registers[];
