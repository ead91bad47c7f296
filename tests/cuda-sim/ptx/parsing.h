// Parses pieces of PTX for the front end's tests. A module lasts until the next one is parsed.
#pragma once

#include "base/vector.h"
#include "cuda-sim/ptx/module.h"
#include "support/unit.h"

// One line, so that what follows it starts at 2:1 of "t.ptx".
#define PTX_HEADER ".version 9.0 .target sm_90 .address_size 64\n"

// Each ends the test when the text is refused. The last two put PTX_HEADER first.
const PtxModule *parse_bytes(const char *text, size_t length);
const PtxModule *parse_items(const char *items);
// The body of a kernel `k`, which comes after %r<20>, %p<4> and `.global .u32 table[8]`.
const PtxFunction *parse_body(const char *body);

// The message with which the same forms are refused, or "accepted".
const char *bytes_error(const char *text, size_t length);
const char *items_error(const char *items);
const char *body_error(const char *body);
