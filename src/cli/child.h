// Runs a program so that whoever started warpsim cannot tell that warpsim stands in between.
#pragma once

#include "base/error.h"

#include <sys/wait.h>

// Waits for the program, forwarding the signals that are meant to end it.
bool child_run(const char *path, const char *const *arguments, int *wait_status, Error *error);

// Returns the exit status in `wait_status`, or dies of its signal.
int child_pass_on_status(int wait_status);
