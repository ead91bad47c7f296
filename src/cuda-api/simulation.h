// The life of this process's simulated device and of its trace, and the lock that guards both.
#pragma once

#include "runtime/device.h"

// Called once, as the library is loaded. The device waits until it is first needed.
void simulation_prepare(int argc, char **argv);

void simulation_lock(void);
void simulation_unlock(void);

// The rest need the lock.

// Whether the process was forked from one that had a device. As on hardware, it cannot use CUDA.
bool simulation_is_inherited(void);
Device *simulation_device(void);

// Called before each launch. The first creates the trace's file, so that a process that never gets
// as far as simulating leaves no trace and replaces none.
void simulation_begin_launch(void);

// These close the trace and end the process.
_Noreturn void simulation_stop(void);
_Noreturn void simulation_fail(const Error *error);
