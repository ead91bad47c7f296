// Has the dynamic loader put warpsim's CUDA libraries into every program that starts from now on.
#pragma once

#include "base/error.h"

// Links the libraries into the run folder, and adds them to LD_PRELOAD and LD_LIBRARY_PATH.
bool preload_arrange(const char *folder, const char *program, Error *error);
