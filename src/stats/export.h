// A trace's launches in forms that other programs read. Both are described in docs/trace.md.
#pragma once

#include "stats/trace_reader.h"

#include <stdio.h>

bool export_csv(TraceReader *reader, FILE *out, Error *error);
bool export_json(TraceReader *reader, FILE *out, Error *error);
