#include "cuda-sim/ptx/scope.h"

#include <ctype.h>

#define MAX_NUMBER_DIGITS 9 // of the N in %rN; enough for PTX_MAX_REGISTERS

bool ptx_fail_duplicate(const PtxSource *source, PtxToken name, PtxPosition other) {
    return fail_at(source, name.position, "'%.*s' is already defined on line %u", TOKEN_TEXT(name),
                   other.line);
}

bool ptx_fail_undeclared(const PtxSource *source, PtxToken name) {
    return fail_at(source, name.position, "'%.*s' is not declared before this use",
                   TOKEN_TEXT(name));
}

static uint32_t range_of(const PtxBinding *binding) {
    return binding->variable ? binding->variable->range : 0;
}

static Map *map_for(PtxScopes *scopes, const PtxBinding *binding) {
    return range_of(binding) ? &scopes->stems : &scopes->names;
}

static const PtxBinding *binding_at(const PtxScopes *scopes, uintptr_t place) {
    return place ? &scopes->bindings.items[place - 1] : NULL;
}

static const PtxBinding *find_in(const PtxScopes *scopes, const Map *map, const char *text,
                                 size_t length) {
    return binding_at(scopes, (uintptr_t)map_get(map, text, length));
}

// Reads the name as a stem and a number. Of the ways to split it, the one whose range is innermost
// wins, and then the one with the shortest stem.
static const PtxBinding *find_range(const PtxScopes *scopes, PtxToken name, uint32_t *number) {
    const PtxBinding *best = NULL;
    uint32_t value = 0, weight = 1;
    for (uint32_t digits = 1; digits < name.length && digits <= MAX_NUMBER_DIGITS; digits++) {
        const char *first = name.text + name.length - digits;
        if (!isdigit((unsigned char)*first)) break;
        value += weight * (*first - '0');
        weight *= 10;
        if (isdigit((unsigned char)first[-1]) && !scopes->some_stem_ends_in_digit) continue;
        const PtxBinding *found = find_in(scopes, &scopes->stems, name.text, name.length - digits);
        while (found && value >= range_of(found))
            found = binding_at(scopes, found->shadowed);
        if (!found || (best && best->depth > found->depth)) continue;
        best = found;
        *number = value;
    }
    return best;
}

const PtxBinding *ptx_scope_find(const PtxScopes *scopes, PtxToken name, uint32_t *number) {
    const PtxBinding *range = find_range(scopes, name, number);
    if (range && range->depth == scopes->depth) return range;
    const PtxBinding *plain = find_in(scopes, &scopes->names, name.text, name.length);
    if (!plain || (range && range->depth > plain->depth)) return range;
    *number = 0;
    return plain;
}

bool ptx_scope_bind(PtxScopes *scopes, const PtxSource *source, PtxBinding binding) {
    PtxToken name = binding.name;
    Map *map = map_for(scopes, &binding);
    binding.depth = scopes->depth;
    binding.shadowed = (uintptr_t)map_get(map, name.text, name.length);
    const PtxBinding *other = binding_at(scopes, binding.shadowed);
    if (other && other->depth == binding.depth)
        return ptx_fail_duplicate(source, name, other->name.position);
    if (range_of(&binding) && isdigit((unsigned char)name.text[name.length - 1]))
        scopes->some_stem_ends_in_digit = true;
    vector_push(&scopes->bindings, binding);
    map_put(map, name.text, name.length, (void *)(uintptr_t)scopes->bindings.count);
    return true;
}

void ptx_scope_await_label(PtxScopes *scopes, PtxOperand *operand) {
    vector_push(&scopes->waiting, operand);
}

bool ptx_scope_open(PtxScopes *scopes, const PtxSource *source, PtxPosition position) {
    if (scopes->depth == PTX_MAX_BLOCK_DEPTH)
        return fail_at(source, position, "blocks may nest at most %d deep", PTX_MAX_BLOCK_DEPTH);
    scopes->first_waiting[scopes->depth++] = scopes->waiting.count;
    return true;
}

static void resolve_labels(PtxScopes *scopes) {
    size_t kept = scopes->first_waiting[scopes->depth - 1];
    for (size_t i = kept; i < scopes->waiting.count; i++) {
        PtxOperand *operand = scopes->waiting.items[i];
        const char *name = operand->special;
        const PtxBinding *binding = find_in(scopes, &scopes->names, name, strlen(name));
        if (binding && binding->label && binding->depth == scopes->depth) {
            operand->kind = OPERAND_LABEL;
            operand->label = binding->label;
        } else {
            scopes->waiting.items[kept++] = operand;
        }
    }
    scopes->waiting.count = kept;
}

static bool check_waiting_are_special(const PtxScopes *scopes, const PtxSource *source) {
    FOR_EACH (operand, &scopes->waiting) {
        if ((*operand)->special[0] == '%') continue;
        PtxToken name = ptx_token_of((*operand)->special, (*operand)->position);
        ptx_fail_undeclared(source, name);
        error_append(source->error, ", and is not a label of this block or of one around it");
        Suggestion suggestion = {.misspelt = name.text};
        FOR_EACH (binding, &scopes->bindings) {
            const char *known = binding->label ? binding->label->name : binding->variable->name;
            if (!range_of(binding) && strcmp(known, name.text) != 0)
                suggestion_consider(&suggestion, known);
        }
        suggestion_append(&suggestion, source->error);
        return false;
    }
    return true;
}

// Checked as the block closes, so that it does not matter whether %r5 or %r<9> came first.
static bool check_outside_ranges(const PtxScopes *scopes, const PtxSource *source,
                                 const PtxBinding *binding) {
    uint32_t number;
    const PtxBinding *range = range_of(binding) ? NULL : find_range(scopes, binding->name, &number);
    if (!range || range->depth != binding->depth) return true;
    return fail_at(source, binding->name.position, "'%.*s' is also defined by %.*s<%u> on line %u",
                   TOKEN_TEXT(binding->name), TOKEN_TEXT(range->name), range_of(range),
                   range->name.position.line);
}

bool ptx_scope_close(PtxScopes *scopes, const PtxSource *source) {
    size_t first = scopes->bindings.count;
    bool has_labels = false;
    for (; first && scopes->bindings.items[first - 1].depth == scopes->depth; first--) {
        const PtxBinding *binding = &scopes->bindings.items[first - 1];
        if (!check_outside_ranges(scopes, source, binding)) return false;
        has_labels |= binding->label != NULL;
    }
    if (has_labels) resolve_labels(scopes);
    if (--scopes->depth == 0) {
        if (!check_waiting_are_special(scopes, source)) return false;
        // Fresh maps keep each function's look-ups in the host's cache, whatever came before it.
        map_free(&scopes->names);
        map_free(&scopes->stems);
        scopes->bindings.count = scopes->waiting.count = 0;
    }
    for (; scopes->bindings.count > first; scopes->bindings.count--) {
        const PtxBinding *binding = &vector_last(&scopes->bindings);
        map_put(map_for(scopes, binding), binding->name.text, binding->name.length,
                (void *)(uintptr_t)binding->shadowed);
    }
    return true;
}

void ptx_scopes_free(PtxScopes *scopes) {
    vector_free(&scopes->bindings);
    vector_free(&scopes->waiting);
    map_free(&scopes->names);
    map_free(&scopes->stems);
}
