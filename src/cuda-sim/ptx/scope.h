// The names inside one function: its parameters, and what each open { } block declares. A zeroed
// PtxScopes is empty and ready. Names are borrowed, and must outlive the outermost block.
#pragma once

#include "base/suggest.h"
#include "base/vector.h"
#include "cuda-sim/ptx/source.h"

typedef struct PtxBinding {
    PtxToken name;               // for %r<N>, the stem
    const PtxVariable *variable; // one of these two
    const PtxLabel *label;
    uint32_t depth;
    uint32_t shadowed; // 1 + the index of the binding that this one hides, or 0
} PtxBinding;

typedef struct PtxScopes {
    VECTOR(PtxBinding) bindings; // outermost first
    Map names, stems;            // each gives 1 + the index of the innermost binding
    // Operands whose names may yet turn out to be labels, outermost block's first.
    VECTOR(PtxOperand *) waiting;
    size_t first_waiting[PTX_MAX_BLOCK_DEPTH];
    uint32_t depth; // 0 outside a function
    bool some_stem_ends_in_digit;
} PtxScopes;

bool ptx_scope_open(PtxScopes *scopes, const PtxSource *source, PtxPosition position);
// Gives the block's labels to the operands that wait for them. When the outermost block closes, an
// operand that still waits must be a special register.
bool ptx_scope_close(PtxScopes *scopes, const PtxSource *source);
void ptx_scopes_free(PtxScopes *scopes);

// Adds a name to the innermost block.
bool ptx_scope_bind(PtxScopes *scopes, const PtxSource *source, PtxBinding binding);

// The innermost meaning of a name, or NULL. For one of a range's names, `number` says which.
const PtxBinding *ptx_scope_find(const PtxScopes *scopes, PtxToken name, uint32_t *number);

// Takes an OPERAND_SPECIAL that will not move again. It becomes an OPERAND_LABEL if the innermost
// block or one around it defines that label, earlier or later.
void ptx_scope_await_label(PtxScopes *scopes, PtxOperand *operand);

// Both fail, with the messages that module-scope names share.
bool ptx_fail_duplicate(const PtxSource *source, PtxToken name, PtxPosition other);
bool ptx_fail_undeclared(const PtxSource *source, PtxToken name);
